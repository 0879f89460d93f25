//! Mem0: each memory of `getAll` is a fact. Agents and runs map as they do in `purrsist/mem0`.

use serde_json::{Value, json};

use super::{fitting, list, metadata, name, text};
use crate::Format;
use crate::batch::{Sink, digest, label};
use crate::time::Time;

const EXPIRY: [&str; 2] = ["expiration_date", "expirationDate"];

pub fn fact(item: &Value, sink: &mut Sink) {
    let user = name(item, &["user_id", "userId"]);
    if !sink.admits(user.clone()) {
        return sink.skip("other_user", user.unwrap_or_default());
    }
    let words = text(&item["memory"]);
    if words.trim().is_empty() {
        return sink.skip("no_text", label(text(&item["id"]), ""));
    }
    let (at, expires_at) = match (Time::of(item, &["created_at", "createdAt"]), Time::of(item, &EXPIRY)) {
        (Ok(at), Ok(expires_at)) => (at, expires_at),
        (Err(value), _) | (_, Err(value)) => return sink.skip("unreadable_time", label(words, &value)),
    };
    // Mem0's library has no such field, and keeps the day in the metadata.
    let has_field = EXPIRY.iter().any(|field| item.get(field).is_some());
    let expires_at =
        if has_field { expires_at } else { Time::of(&item["metadata"], &EXPIRY).unwrap_or(None) };
    let user = user.unwrap_or_default();
    let mut metadata = metadata(Format::Mem0, &[("user_id", &user)]);
    if list(&item["categories"]).len() > 1 {
        metadata["categories"] = item["categories"].clone();
    }
    for (key, value) in item["metadata"].as_object().into_iter().flatten() {
        metadata[key] = value.clone();
    }
    let fact = json!({
        "id": fitting(format!("mem0:{}", name(item, &["id"]).unwrap_or_else(|| digest(&[&user, words])))),
        "at": at.as_ref().map(Time::json),
        "expiresAt": expires_at.as_ref().map(Time::end_json),
        "immutable": item["immutable"].as_bool(),
        "scope": sink.options.scope.clone().or_else(|| name(item, &["agent_id", "agentId"])),
        "conversation": name(item, &["run_id", "runId"]),
        "category": item["categories"][0].as_str().filter(|category| !category.is_empty()),
        "metadata": metadata,
    });
    sink.record(json!({ "text": words, "fact": fact }), label("", words));
}
