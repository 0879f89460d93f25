//! A host that drives the engine through its public commands, and holds each answer to what any input must get.

use purrsist_engine::{Code, Command, Engine, Error, MemoryStore, Output, build_graph};
use serde_json::{Value, json};
use xxhash_rust::xxh64::xxh64;

pub const DIMENSIONS: usize = 8;
/// 28 May 2026.
const NOW: i64 = 1_780_000_000_000;
/// A lane that has more jobs than this for a small memory will never be idle.
const MOST_JOBS: usize = 200;

pub struct Host {
    engine: Engine,
    pub store: MemoryStore,
    now: i64,
}

/// A stand-in for a model: the sum of a hash of each word.
pub fn embed(texts: &Value) -> Vec<u8> {
    let vector = |text: &Value| {
        let mut sum = [0.5f32; DIMENSIONS];
        for word in text.as_str().unwrap_or_default().split_whitespace() {
            let hash = xxh64(word.as_bytes(), 0).to_le_bytes();
            sum.iter_mut().zip(hash).for_each(|(value, byte)| *value += f32::from(byte.cast_signed()));
        }
        sum
    };
    texts.as_array().into_iter().flatten().flat_map(vector).flat_map(f32::to_le_bytes).collect()
}

impl Host {
    /// A handle in UTC. Two handles that write to one store need different numbers.
    pub fn open(store: MemoryStore, handle: u8) -> Self {
        Self::in_zone(store, handle, |_| 0)
    }

    pub fn in_zone(store: MemoryStore, handle: u8, offset_seconds: impl Fn(i64) -> i32 + 'static) -> Self {
        let config = r#"{"embedder":true,"segmentSize":8,"llm":{"model":"m","categories":["home","work"]}}"#;
        Self::configured(store, handle, config, offset_seconds).unwrap()
    }

    pub fn configured(
        store: MemoryStore,
        handle: u8,
        config: &str,
        offset_seconds: impl Fn(i64) -> i32 + 'static,
    ) -> Result<Self, Error> {
        let engine = Engine::new(config, [handle; 16], Box::new(offset_seconds))?;
        let mut host = Self { engine, store, now: NOW + i64::from(handle) * 3_600_000 };
        host.must("useEmbedder", json!({ "id": "hashed", "dimensions": DIMENSIONS }));
        Ok(host)
    }

    pub fn at_time_of(self, other: &Self) -> Self {
        Self { now: other.now, ..self }
    }

    /// Any input may be refused, but never as a fault of the engine's own.
    pub fn run(&mut self, op: &str, args: &str, data: Vec<u8>) -> Result<Output, Error> {
        self.now += 1;
        let command = Command { op: op.into(), args: args.into(), data, now: self.now };
        let result = self.engine.start(command).finish(&mut self.store);
        if let Err(error) = &result {
            assert_ne!(error.code, Code::Internal, "{op}: {error:?}");
        }
        result
    }

    pub fn call_with(&mut self, op: &str, args: &Value, data: Vec<u8>) -> Result<Value, Error> {
        let output = self.run(op, &args.to_string(), data)?;
        Ok(serde_json::from_str(&output.json).unwrap_or_default())
    }

    /// Null, if it is refused.
    pub fn call(&mut self, op: &str, args: Value) -> Value {
        self.call_with(op, &args, Vec::new()).unwrap_or_default()
    }

    pub fn must(&mut self, op: &str, args: Value) -> Value {
        self.call_with(op, &args, Vec::new()).unwrap_or_else(|error| panic!("{op}: {error:?}"))
    }

    /// `search`, `context` or `why`, with the vectors of its query.
    pub fn recall(&mut self, op: &str, mut args: Value) {
        let texts = self.call(op, args.clone())["need"]["texts"].take();
        let data = embed(&texts);
        args["embedded"] = if texts.is_array() { texts } else { json!([]) };
        self.call_with(op, &args, data).ok();
    }

    /// Does all that waits for vectors and graphs.
    pub fn embed_all(&mut self) {
        for lane in ["embed", "graph"] {
            assert!((0..MOST_JOBS).any(|_| self.work(lane).is_none()), "the {lane} lane is never idle");
        }
    }

    fn work(&mut self, lane: &str) -> Option<Output> {
        let args = json!({ "lane": lane }).to_string();
        let output = self.run("nextJob", &args, Vec::new()).ok()?;
        let job: Value = serde_json::from_str(&output.json).unwrap();
        let data = match job["status"].as_str()? {
            "embed" => embed(&job["texts"]),
            "graph" => build_graph(&output.data).unwrap(),
            _ => return None,
        };
        self.run("finishJob", &args, data).ok()
    }

    /// The next call to the LLM, if one is due.
    pub fn ask(&mut self) -> Option<String> {
        let job = self.call("nextJob", json!({ "lane": "llm", "flush": true, "vectors": false }));
        (job["status"] == "llm").then(|| job["call"].to_string())
    }

    pub fn answer(&mut self, reply: &Value) {
        self.must("finishJob", json!({ "lane": "llm", "reply": reply }));
    }

    /// Every record of every kind.
    pub fn list(&mut self) -> Value {
        let kinds = ["message", "fact", "summary", "document", "block"];
        self.call(
            "list",
            json!({ "options": { "kinds": kinds, "allScopes": true, "ended": true, "limit": 999 } }),
        )
    }

    pub fn export(&mut self) -> Option<String> {
        let (mut text, mut args) = (String::new(), json!({}));
        loop {
            let page = self.call("export", args);
            text += page["lines"].as_str()?;
            if page["cursor"].is_null() {
                return Some(text);
            }
            args = json!({ "cursor": page["cursor"] });
        }
    }

    /// What this handle wrote, a new one must read.
    pub fn check_reopening(&mut self) {
        let mut other = Self::open(self.store.clone(), 99).at_time_of(self);
        assert_eq!(self.list(), other.list());
    }

    /// Reads the sample's records in every way, and then changes and erases some.
    pub fn use_everything(&mut self) {
        self.recall("context", json!({ "query": "Did Ana live in Porto last week? 猫" }));
        self.recall("search", json!({ "query": "lives", "options": { "knownAt": NOW + 9, "ended": true } }));
        for item in self.list()["items"].as_array().into_iter().flatten() {
            self.call("history", json!({ "id": item["id"] }));
        }
        self.call("window", json!({ "conversation": "c", "options": { "tokens": 500 }, "embedded": [] }));
        for op in ["stats", "graph", "blocks", "conversations", "failed"] {
            self.call(op, json!({}));
        }
        self.export();
        self.call("editBlock", json!({ "name": "profile", "edit": { "insert": "Rows", "after": 1 } }));
        self.call("update", json!({ "id": "b", "changes": { "text": "Quite so." } }));
        self.call("add", json!({ "messages": "Ana plays the oboe." }));
        self.call("consolidate", json!({}));
        self.call("revert", json!({ "options": { "since": 3 } }));
        self.ask();
        self.call("delete", json!({ "id": "a" }));
        self.call("forget", json!({ "filter": { "conversation": "c" } }));
    }
}

/// What an app's own LLM function returned.
pub fn text_reply(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
