//! A device: a host with a store of its own and a scripted LLM, which exchanges operations with others.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::host::{Host, Shared};

pub struct Device {
    pub host: Host,
    key: Option<&'static str>,
    /// What `merge` has handed back.
    pub waiting: String,
}

/// "I live in X" states a home, which replaces any other. "I keep X" states a fact that replaces none.
fn answer(task: &Value) -> Value {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let facts = list(&task["messages"]).into_iter().filter(|said| said["n"].is_number()).filter_map(|said| {
        let (said_text, n) = (text(&said["text"]), &said["n"]);
        let (verb, rest) = said_text.strip_prefix("I ")?.split_once(' ')?;
        Some(json!({ "text": format!("User {verb}s {rest}"), "sources": [n] }))
    });
    let decisions = list(&task["cases"]).into_iter().map(|case| {
        let is_home = |value: &Value| text(value).contains("lives");
        match list(&case["known"]).iter().find(|known| is_home(&case["new"]) && is_home(&known["text"])) {
            Some(known) => json!({ "n": case["n"], "op": "UPDATE", "id": known["id"] }),
            None => json!({ "n": case["n"], "op": "ADD" }),
        }
    });
    json!({ "facts": facts.collect::<Value>(), "decisions": decisions.collect::<Value>(), "summary": "Talk." })
}

impl Device {
    pub fn new() -> Self {
        Self::on(Shared::default(), None)
    }

    pub fn on(store: Shared, key: Option<&'static str>) -> Self {
        let host = Host::open(&store, json!({ "llm": { "provider": "function" }, "key": key }));
        Self { host, key, waiting: String::new() }
    }

    /// As when a folder is copied, or a backup restored.
    pub fn copy(&self) -> Self {
        self.at_its_time(Self::on(Rc::new(RefCell::new(self.host.store.borrow().clone())), self.key))
    }

    /// Another handle on its store.
    pub fn reopened(&self) -> Self {
        self.at_its_time(Self::on(self.host.store.clone(), self.key))
    }

    fn at_its_time(&self, mut other: Self) -> Self {
        other.host.now = self.host.now;
        other
    }

    pub fn ok(&mut self, op: &str, args: Value) -> Value {
        self.host.ok(op, args)
    }

    /// Extracts and arbitrates until nothing waits.
    pub fn think(&mut self) {
        loop {
            let job = self.ok("nextJob", json!({ "lane": "llm", "flush": true, "vectors": false }));
            let Some(messages) = job["call"]["messages"].as_array() else { return };
            let task = serde_json::from_str(messages.last().unwrap()["content"].as_str().unwrap()).unwrap();
            let reply = json!({ "type": "text", "text": answer(&task).to_string() });
            self.ok("finishJob", json!({ "lane": "llm", "reply": reply }));
        }
    }

    /// Every operation that it has, a line each.
    pub fn operations(&mut self) -> Vec<String> {
        let (mut text, mut cursor) = (String::new(), Value::Null);
        loop {
            let page = self.ok("export", json!({ "cursor": cursor }));
            text += page["lines"].as_str().unwrap();
            cursor = page["cursor"].clone();
            if cursor.is_null() {
                let lines: Vec<_> = text.lines().map(str::to_owned).collect();
                return lines[1..lines.len() - 1].to_vec();
            }
        }
    }

    pub fn take(&mut self, operations: &[String], last: bool) {
        let text = operations.iter().fold(std::mem::take(&mut self.waiting), |text, line| text + line + "\n");
        let merged = self.ok("merge", json!({ "text": text, "last": last }));
        self.waiting = merged["waiting"].as_str().unwrap().to_owned();
    }

    pub fn items(&mut self, kinds: &[&str]) -> Vec<Value> {
        let options = json!({ "kinds": kinds, "allScopes": true, "ended": true, "limit": 10_000 });
        self.ok("list", json!({ "options": options }))["items"].as_array().unwrap().clone()
    }

    /// The texts of the records of one kind that hold.
    pub fn texts(&mut self, kind: &str) -> Vec<String> {
        let items = self.items(&[kind]).into_iter().filter(|item| item["ending"].is_null());
        items.map(|item| item["text"].as_str().unwrap().to_owned()).collect()
    }

    /// All that the API tells of its memory, less the numbers that each store gives to changes and revisions.
    pub fn state(&mut self) -> Value {
        let mut state = Vec::new();
        for item in self.items(&["message", "fact", "summary", "document", "block"]) {
            let id = json!({ "id": item["id"] });
            let around = self.host.call("around", id.clone(), Vec::new()).ok();
            state.push(json!([item, around, self.ok("history", id)]));
        }
        state.extend(["blocks", "graph", "conversations"].map(|op| self.ok(op, json!({}))));
        state.push(self.ok("blockHistory", json!({ "name": "user" })));
        state.push(self.ok("stats", json!({}))["pending"]["llm"].clone());
        let mut state = state.into();
        drop_numbers(&mut state);
        state
    }
}

fn drop_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_numbers),
        Value::Object(fields) => {
            fields.retain(|name, _| name != "change" && name != "revision");
            fields.values_mut().for_each(drop_numbers);
        }
        _ => {}
    }
}

/// Each takes what the others have, until none has anything new.
pub fn meet(devices: &mut [Device]) {
    // What one erases after a merge reaches the others in the next round.
    for _ in 0..3 {
        let all: Vec<_> = devices.iter_mut().flat_map(Device::operations).collect();
        devices.iter_mut().for_each(|device| device.take(&all, true));
    }
}
