//! The engine: the parts of one handle on one user's memory, and running a command on them.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::json;

use super::run::Run;
use super::table::dispatch;
use crate::error::Result;
use crate::facts::settings::{LlmSettings, Settings};
use crate::ids::Ids;
use crate::index::hnsw::SEGMENT_SIZE;
use crate::index::nearest::VectorIndex;
use crate::index::{Embedding, Replica};
use crate::jobs::Jobs;
use crate::json::{parse, to_json};
use crate::limits;
use crate::recall::need::Stop;
use crate::store::port::Port;
use crate::store::vault::Vault;
use crate::sync::relay::Session;
use crate::time::{Time, TimeZone};

/// Each lost race means that another writer made progress, so this is reached only under a flood.
const MOST_ATTEMPTS: usize = 500;

/// One call. `op` is the method's name in the JavaScript API, and `args` a JSON object of its parameters.
#[derive(Clone, Debug, Default)]
pub struct Command {
    /// Such as `"add"` or `"search"`.
    pub op: String,
    /// Such as `{"query":"Where do I live?","options":{"limit":3}}`.
    pub args: String,
    /// Vectors or a graph, which JSON would carry badly.
    pub data: Vec<u8>,
    /// The time of the call, in epoch milliseconds.
    pub now: i64,
}

/// A command's result.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// What the method of the JavaScript API resolves to, or `{ "need": … }`. The crate's README describes that.
    pub json: String,
    /// The input of [`build_graph`](crate::build_graph), when a job asks for that. Otherwise empty.
    pub data: Vec<u8>,
    /// The command stored something, so other handles may want a hint.
    pub changed: bool,
    /// If it added, changed or erased records: JSON, `{ "ids": […] }`, or `{}` when they are too many to name.
    pub records: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Config {
    #[serde(default)]
    embedder: bool,
    llm: Option<LlmSettings>,
    vector_index: Option<VectorIndex>,
    cache_bytes: Option<usize>,
    segment_size: Option<usize>,
    /// No other handle will be open on the store.
    #[serde(default)]
    alone: bool,
    /// The most bytes of records in a page or a list of results.
    reply_bytes: Option<u64>,
    /// What `open` returned to the handle that this one replaces.
    deletions: Option<u32>,
    key: Option<String>,
    previous_key: Option<String>,
}

/// One handle on one user's memory. Any number of handles may share a store.
pub struct Engine {
    pub(super) replica: Replica,
    pub(super) embedder: Embedding,
    pub(super) llm: Option<Settings>,
    pub(super) jobs: Jobs,
    pub(super) session: Session,
}

impl Engine {
    /// `config` is JSON: `{ "embedder": bool, "llm": { … }, "key": text }`. `seed` must come from a secure source of
    /// randomness, and be new each time: ids and the cipher's nonces are made from it.
    pub fn new(config: &str, seed: [u8; 16], zone: Box<dyn TimeZone>) -> Result<Self> {
        let config: Config = parse(config)?;
        let llm = config.llm.map(|llm| Settings::new(llm, &*zone)).transpose()?;
        let mut replica = Replica::new(Ids::new(seed), zone, config.deletions);
        replica.log.port.vault =
            Rc::new(Vault::new(config.key.as_deref(), config.previous_key.as_deref(), &seed)?);
        (replica.log.is_alone, replica.reply_bytes) = (config.alone, config.reply_bytes.unwrap_or(u64::MAX));
        let settings = &mut replica.index.settings;
        settings.vector_index = config.vector_index.unwrap_or(settings.vector_index);
        settings.cache_bytes = config.cache_bytes.unwrap_or(settings.cache_bytes);
        Ok(Self {
            replica,
            session: Session::default(),
            embedder: Embedding { is_expected: config.embedder, model: None },
            llm,
            jobs: Jobs::new(config.segment_size.unwrap_or(SEGMENT_SIZE).max(2)),
        })
    }

    /// Starts a command. Nothing happens until the run is stepped.
    pub fn start(&mut self, command: Command) -> Run<'_> {
        let port = Port::new(self.replica.log.port.vault.clone());
        (self.replica.log.port, self.replica.log.changed) = (port.clone(), false);
        self.replica.now = Time(command.now);
        Run::new(port, async move {
            limits::ARGUMENTS.check(command.args.len())?;
            let mut attempts = 0;
            loop {
                self.replica.log.stale = false;
                let result = dispatch(self, &command).await;
                self.replica.index.trim_caches();
                attempts += 1;
                if !self.replica.log.stale || attempts == MOST_ATTEMPTS {
                    let (json, data) = match result {
                        Ok(done) => done,
                        Err(Stop::Needs(need)) => (to_json(&json!({ "need": need })), Vec::new()),
                        Err(Stop::Failed(error)) => return Err(error),
                    };
                    let records = self.replica.touched.take().map(|records| to_json(&records));
                    return Ok(Output { json, data, changed: self.replica.log.changed, records });
                }
            }
        })
    }
}
