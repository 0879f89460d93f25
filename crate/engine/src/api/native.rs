//! A host for native programs: it gives the engine a clock, a seed, a store and an embedder, and blocks.
//!
//! This is the one module that looks outside, and no wasm build has it.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use purrsist_scan::hnsw;
use serde_json::{Value, json};

use super::engine::{Command, Engine, Output};
use crate::error::{Code, Error, Failure, Result};
use crate::store::Store;
use crate::time::TimeZone;

/// Turns texts into vectors, so that a search finds by meaning as well as by words.
pub trait Embedder {
    /// Names the model. A store whose vectors have another id is embedded again.
    fn id(&self) -> &str;

    /// The length of every vector.
    fn dimensions(&self) -> usize;

    /// The model's mean cosine between unrelated sentences. By default, all-MiniLM-L6-v2's.
    fn baseline(&self) -> Option<f64> {
        None
    }

    /// One vector for each text. Fail with [`Code::EmbedderFailed`].
    fn embed(&mut self, texts: &[String]) -> Result<Vec<Vec<f32>>>;
}

/// How to [open](Memory::open) a memory. By default it searches by keywords alone, and reads dates in UTC.
#[derive(Default)]
#[must_use]
pub struct Options {
    embedder: Option<Box<dyn Embedder>>,
    zone: Option<Box<dyn TimeZone>>,
}

impl Options {
    /// Adds search by meaning. [`Memory::idle`] makes the vectors.
    pub fn embedder(self, embedder: impl Embedder + 'static) -> Self {
        Self { embedder: Some(Box::new(embedder)), ..self }
    }

    /// The zone in which "yesterday" and times with no offset are read.
    pub fn time_zone(self, zone: impl TimeZone + 'static) -> Self {
        Self { zone: Some(Box::new(zone)), ..self }
    }
}

/// One user's memory in a [`Store`]. Arguments and results are the JSON of the JavaScript API.
///
/// It calls no LLM, and stays on the thread that opened it. Another thread opens a handle of its own.
pub struct Memory<S> {
    engine: Engine,
    store: S,
    embedder: Option<Box<dyn Embedder>>,
}

impl<S: Store> Memory<S> {
    /// Loads what the store holds, which may be nothing.
    pub fn open(store: S, Options { embedder, zone }: Options) -> Result<Self> {
        let engine = Engine::new("{}", seed(), zone.unwrap_or_else(|| Box::new(|_| 0)))?;
        let mut memory = Self { engine, store, embedder };
        if let Some(model) = &memory.embedder {
            let args =
                json!({ "id": model.id(), "dimensions": model.dimensions(), "baseline": model.baseline() });
            memory.ask("useEmbedder", &args, Vec::new())?;
        }
        memory.call("open", json!({}))?;
        Ok(memory)
    }

    /// Stores a text, a message or a list of them, and returns `{ ids }`. Keywords find them at once.
    pub fn add(&mut self, messages: impl Into<Value>) -> Result<Value> {
        self.call("add", json!({ "messages": messages.into() }))
    }

    /// Returns `{ results, confidence, pending }`, with the best result first.
    pub fn search(&mut self, query: &str) -> Result<Value> {
        self.call("search", json!({ "query": query }))
    }

    /// Runs any command of the engine. `op` is the method's name in the JavaScript API, and `args` an object
    /// of its parameters by name, such as `{ "query": "…", "options": { "limit": 3 } }`.
    pub fn call(&mut self, op: &str, mut args: Value) -> Result<Value> {
        if !args.is_object() {
            return Err(Error::invalid("args: it must be an object of the parameters by name."));
        }
        let mut result = self.ask(op, &args, Vec::new())?;
        // This host's model is always loaded and it has no LLM, so vectors are all that a command can need.
        if let Some(need) = result.get_mut("need") {
            let vectors = self.embed(&need["texts"]);
            args["embedded"] = if vectors.is_ok() { need["texts"].take() } else { json!([]) };
            let vectors = if need["required"] == true { vectors? } else { vectors.unwrap_or_default() };
            result = self.ask(op, &args, vectors)?;
        }
        Ok(result)
    }

    /// Makes the vectors, graphs and snapshots that are missing. Nothing does so in the background.
    pub fn idle(&mut self) -> Result<()> {
        for lane in ["embed", "graph"] {
            let lane = json!({ "lane": lane });
            if let Err(error) = self.work_off(&lane) {
                // Otherwise other handles would wait for the lease to run out.
                self.ask("dropJob", &lane, Vec::new()).ok();
                return Err(error);
            }
        }
        while self.call("snapshot", json!({}))? == true {}
        Ok(())
    }

    /// Gives the store back. Every call was durable when it returned, so dropping the memory is as safe.
    pub fn close(self) -> S {
        self.store
    }

    fn work_off(&mut self, lane: &Value) -> Result<()> {
        loop {
            let output = self.run("nextJob", lane, Vec::new())?;
            let job: Value = read(&output.json)?;
            let made = match job["status"].as_str() {
                Some("embed") => self.embed(&job["texts"])?,
                Some("graph") => hnsw::build(&output.data).unwrap_or_default(),
                Some("wait") => {
                    std::thread::sleep(Duration::from_millis(job["ms"].as_u64().unwrap_or_default()));
                    continue;
                }
                Some("blocked") => {
                    let Failure { code, message } = read(&job["error"].to_string())?;
                    return Err(Error::new(code, message));
                }
                _ => return Ok(()),
            };
            self.run("finishJob", lane, made)?;
        }
    }

    fn embed(&mut self, texts: &Value) -> Result<Vec<u8>> {
        let texts: Vec<String> = read(&texts.to_string())?;
        let Some(embedder) = self.embedder.as_mut().filter(|_| !texts.is_empty()) else {
            return Ok(Vec::new());
        };
        let (vectors, dimensions) = (embedder.embed(&texts)?, embedder.dimensions());
        let fits = |vector: &Vec<f32>| vector.len() == dimensions && vector.iter().all(|n| n.is_finite());
        if vectors.len() != texts.len() || !vectors.iter().all(fits) {
            let cause = format!("The embedder must return {dimensions} finite numbers for each text.");
            return Err(Error::new(Code::EmbedderFailed, cause));
        }
        Ok(vectors.into_iter().flatten().flat_map(f32::to_le_bytes).collect())
    }

    fn ask(&mut self, op: &str, args: &Value, data: Vec<u8>) -> Result<Value> {
        read(&self.run(op, args, data)?.json)
    }

    fn run(&mut self, op: &str, args: &Value, data: Vec<u8>) -> Result<Output> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        self.engine
            .start(Command { op: op.into(), args: args.to_string(), data, now })
            .finish(&mut self.store)
    }
}

/// Reads what the engine wrote.
fn read<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| Error::new(Code::Internal, cause.to_string()))
}

/// The standard hasher's keys come from the operating system, and differ for each state.
fn seed() -> [u8; 16] {
    let [high, low] = [0, 1].map(|n| u128::from(RandomState::new().hash_one(n)));
    (high << 64 | low).to_le_bytes()
}
