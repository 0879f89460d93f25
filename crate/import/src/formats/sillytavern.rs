//! SillyTavern: a chat is a header line, which older group chats lack, and then a line for each message.
//!
//! Neither has an id, and a branch or checkpoint copies the messages before it. So a message is known by its time and
//! words, and a chat by its first message.

use serde_json::{Value, json};

use super::{Chat, Repeats, Said, list, name, text, title};
use crate::Format;
use crate::batch::{Sink, digest};
use crate::time::{Time, numbers};

pub fn is_line(item: &Value) -> bool {
    is_header(item) || item["mes"].is_string() && item.get("is_user").is_some()
}

fn is_header(item: &Value) -> bool {
    let has_names = item["user_name"].is_string() && item["character_name"].is_string();
    let has_state = item["chat_metadata"].is_object() || !item["create_date"].is_null();
    let is_more = ["mes", "messages", "role", "content"].iter().any(|field| item.get(field).is_some());
    has_names && has_state && !is_more
}

#[derive(Default)]
pub struct Log {
    id: Option<String>,
    latest: Option<Time>,
    repeats: Repeats,
}

impl Log {
    pub fn line(&mut self, item: &Value, sink: &mut Sink) {
        if is_header(item) {
            let latest = Time::of(&dated(&item["create_date"]), &["at"]).unwrap_or(None);
            *self = Self { latest, ..Self::default() };
            return;
        }
        let (speaker, words) = (title(text(&item["name"])), text(&item["mes"]));
        let date = dated(&item["send_date"]);
        let sent = Time::of(&date, &["at"]).unwrap_or(None).map(|time| time.ms.to_string());
        let id = self.id.get_or_insert_with(|| digest(&[speaker, sent.as_deref().unwrap_or(words)]));
        let mut chat =
            Chat { format: Format::SillyTavern, id: id.clone(), title: "", latest: self.latest.clone() };
        let role = if is_set(&item["is_user"]) { "user" } else { "assistant" };
        // Counted before the skips, so that hiding a message leaves the id of its twin alone.
        let id = &self.repeats.numbered(&[role, sent.as_deref().unwrap_or(&chat.id), words]);

        if is_set(&item["is_system"]) {
            return chat.skip("hidden", words, sink);
        }
        let shown =
            name(item, &["swipe_id"]).and_then(|n| n.split('.').next()?.parse().ok()).unwrap_or(0_usize);
        for (n, swipe) in list(&item["swipes"]).iter().enumerate() {
            if n != shown && text(swipe) != words {
                chat.skip("other_branch", text(swipe), sink);
            }
        }
        if words.trim().is_empty() {
            chat.skip("no_text", speaker, sink);
        } else if chat.reaches(&date, "at", sink) {
            sink.notes.steps += usize::from(!text(&item["extra"]["reasoning"]).is_empty());
            let speaker = Some(speaker).filter(|name| !name.trim().is_empty());
            chat.say(Said { id, role, words, speaker, ..Said::default() }, sink);
            self.latest = chat.latest;
        }
    }
}

fn is_set(flag: &Value) -> bool {
    *flag == true || *flag == "true" || *flag == 1
}

/// `{ at }`, with SillyTavern's own spelling, `2024-6-5 @14h 56m 50s 68ms`, turned into a usual one. It is local time.
fn dated(date: &Value) -> Value {
    let parts: Vec<_> = numbers(text(date)).take(8).collect();
    match parts[..] {
        [year, month, day, hour, minute, second, ref ms @ ..] if text(date).contains('@') => {
            let ms = ms.first().unwrap_or(&"0");
            json!({ "at": format!("{year}-{month}-{day} {hour}:{minute}:{second}.{ms:0>3}") })
        }
        _ => json!({ "at": date }),
    }
}
