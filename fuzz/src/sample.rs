//! A small memory with a row of every kind, made by the engine itself.

use purrsist_engine::MemoryStore;
use serde_json::json;

use crate::host::{Host, text_reply};

/// Extracted from the message that [`moving`] adds.
pub const MOVED: &str = r#"{"facts":[{"text":"User lives in Porto now","sources":[1],"topic":"home city","category":"home","triples":[["User","lives in","Porto"]],"entities":[{"name":"Porto","aliases":["Oporto"]}]}]}"#;
pub const UPDATED: &str = r#"{"decisions":[{"n":1,"op":"UPDATE","id":"A"}]}"#;

/// One fact holds, and a message that outdates it waits for extraction.
pub fn moving() -> Host {
    let mut host = Host::open(MemoryStore::default(), 0);
    let messages = json!([
        { "id": "a", "content": "I live in Lisbon.", "speaker": "Ana", "at": "2026-05-01" },
        { "id": "b", "role": "assistant", "content": [{ "type": "text", "text": "Since when?" }], "at": "2026-05-01" },
    ]);
    let options =
        json!({ "conversation": "c", "metadata": { "tags": ["x", 1], "n": { "m": 2.5 }, "s": "Été" } });
    host.must("add", json!({ "messages": messages, "options": options }));
    host.ask().unwrap();
    host.answer(&text_reply(&MOVED.replace("Porto now", "Lisbon").replace("Porto", "Lisbon")));
    assert_eq!(host.ask(), None);
    let content = "I moved yesterday and live in Porto (Oporto) now. I no longer row. 我养了一只猫。";
    let messages = json!([{ "id": "m", "content": content, "speaker": "Ana" }]);
    host.must("add", json!({ "messages": messages, "options": { "conversation": "c" } }));
    host
}

pub fn store() -> MemoryStore {
    let mut host = moving();
    for reply in [MOVED, UPDATED] {
        host.ask().unwrap();
        host.answer(&text_reply(reply));
    }
    let options = json!({ "id": "f", "scope": "s", "expiresAt": "2030-01-01", "category": "work" });
    host.must("remember", json!({ "text": "User teaches", "options": options }));
    host.must(
        "update",
        json!({ "id": "f", "changes": { "text": "User teaches art", "metadata": { "k": 1 } } }),
    );
    host.must("editBlock", json!({ "name": "profile", "edit": { "append": "Likes tea\nHas a cat" } }));
    host.must("addDocument", json!({ "document": "d", "sections": [{ "text": "Once.", "position": 0 }] }));
    host.must("add", json!({ "messages": [{ "id": "gone", "content": "Oops" }] }));
    host.must("delete", json!({ "id": "gone" }));
    host.embed_all();
    let stats = host.must("stats", json!({}));
    assert!(stats["endedFacts"] == 1 && stats["segments"] == 1, "{stats}");
    host.store
}
