//! Gemini: Google Takeout lists activity, newest first. A prompt is an item's title, and its reply is HTML.

use serde_json::Value;

use super::{Chat, Said, fitting, list, text};
use crate::Format;
use crate::batch::{Sink, digest, label};
use crate::html::plain;
use crate::time::Time;

pub const HOW_TO_EXPORT: &str = "For Gemini, go to takeout.google.com and select only \"My Activity\". Under \"All \
    activity data included\" select only \"Gemini Apps\", and under \"Multiple formats\" change \"Activity records\" \
    from HTML to JSON.";

/// What stands before a prompt in English, German and Japanese.
const PROMPTED: [&str; 3] = ["Prompted", "Eingegebener Prompt:", "送信したメッセージ:"];

/// Every product's activity has this shape. The header may be the name of any site or app, so the product decides.
pub fn is_activity(item: &Value) -> bool {
    let products = item["products"].as_array().map_or(std::slice::from_ref(&item["header"]), Vec::as_slice);
    item["title"].is_string()
        && item.get("time").is_some()
        && products.iter().any(|product| text(product).contains("Gemini") || product == "Bard")
}

pub fn activity(item: &Value, sink: &mut Sink) {
    let replies = list(&item["safeHtmlItem"]).iter().map(|reply| plain(text(&reply["html"])));
    let reply = replies.filter(|reply| !reply.is_empty()).collect::<Vec<_>>().join("\n\n");
    let prompt = prompt(item, !reply.is_empty());
    if prompt.is_none() {
        sink.skip("hidden", label("", text(&item["title"])));
    }
    let Ok(Some(time)) = Time::of(item, &["time"]) else {
        return sink.skip("unreadable_time", label(text(&item["title"]), &item["time"].to_string()));
    };
    let moment = time.ms.to_string();
    let chat = Chat { format: Format::Gemini, id: conversation(item, &time), title: "", latest: Some(time) };
    let id = |role| digest(&[&moment, role, prompt.unwrap_or_default()]);
    let files: Vec<_> = list(&item["attachedFiles"]).iter().filter_map(Value::as_str).collect();
    match prompt {
        Some("") => chat.skip("no_text", &files.join(", "), sink),
        Some(words) => {
            sink.notes.files += files.len();
            chat.say(Said { id: &id("user"), role: "user", words, files, ..Said::default() }, sink);
        }
        None => {}
    }
    if !reply.is_empty() {
        chat.say(Said { id: &id("assistant"), role: "assistant", words: &reply, ..Said::default() }, sink);
    }
}

/// Other items tell of feedback, settings and visits. In a language that is not listed, a reply marks a prompt.
fn prompt(item: &Value, is_answered: bool) -> Option<&str> {
    let title = text(&item["title"]).trim_start();
    let listed = PROMPTED.iter().find_map(|prefix| title.strip_prefix(prefix));
    let is_english = text(&item["header"]).trim() == "Gemini Apps";
    let is_prefix = |words: &str| words.chars().count() <= 30 && words.split_whitespace().count() <= 4;
    let labelled =
        title.split_once([':', '：']).filter(|parts| is_prefix(parts.0) && !parts.1.starts_with('/'));
    let other = labelled.map(|parts| parts.1).or((!is_english).then_some(title));
    listed.or(other.filter(|_| is_answered)).map(str::trim)
}

/// Only later exports link to the chat. Otherwise the day stands in, since any export agrees on it.
fn conversation(item: &Value, time: &Time) -> String {
    let links = list(&item["details"]).iter().map(|detail| &detail["url"]).chain([&item["titleUrl"]]);
    let mut chats =
        links.filter_map(|link| text(link).split_once("gemini.google.com/")?.1.split_once("app/"));
    let chat = chats.find_map(|parts| parts.1.split(['?', '#', '/']).next().filter(|id| !id.is_empty()));
    let day = chrono::DateTime::from_timestamp_millis(time.ms).unwrap_or_default().date_naive();
    fitting(chat.map_or_else(|| format!("gemini:{day}"), str::to_owned))
}
