//! Mem0: each memory of `getAll` is a fact. Agents and runs map as they do in `purrsist/mem0`.

use serde_json::{Value, json};

use super::{fitting, metadata, name, text};
use crate::Format;
use crate::batch::{Sink, digest, label};
use crate::time::Time;

pub fn fact(item: &Value, sink: &mut Sink) {
    let words = text(&item["memory"]);
    if words.trim().is_empty() {
        return sink.skip("no_text", label(text(&item["id"]), ""));
    }
    let time = |fields| Time::of(item, fields).map(|time| time.as_ref().map(Time::json));
    let (at, expires_at) =
        match (time(&["created_at", "createdAt"]), time(&["expiration_date", "expirationDate"])) {
            (Ok(at), Ok(expires_at)) => (at, expires_at),
            (Err(value), _) | (_, Err(value)) => return sink.skip("unreadable_time", label(words, &value)),
        };
    let user = name(item, &["user_id", "userId"]).unwrap_or_default();
    let mut metadata = metadata(Format::Mem0, &[("user_id", &user)]);
    for (key, value) in item["metadata"].as_object().into_iter().flatten() {
        metadata[key] = value.clone();
    }
    let fact = json!({
        "id": fitting(format!("mem0:{}", name(item, &["id"]).unwrap_or_else(|| digest(&[&user, words])))),
        "at": at,
        "expiresAt": expires_at,
        "immutable": item["immutable"].as_bool(),
        "scope": sink.options.scope.clone().or_else(|| name(item, &["agent_id", "agentId"])),
        "conversation": name(item, &["run_id", "runId"]),
        "category": item["categories"][0].as_str().filter(|category| !category.is_empty()),
        "metadata": metadata,
    });
    sink.record(json!({ "text": words, "fact": fact }), label("", words));
}
