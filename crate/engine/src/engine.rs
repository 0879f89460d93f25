//! The engine: one handle on one user's memory, and the table of its commands.

use std::pin::Pin;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::api::{parse, to_json};
use crate::error::{Code, Error, Result};
use crate::facts::settings::{LlmSettings, Settings};
use crate::ids::Ids;
use crate::index::Index;
use crate::index::graph::SEGMENT_SIZE;
use crate::jobs::Jobs;
use crate::limits;
use crate::record::Place;
use crate::run::{Port, Run};
use crate::store::Noticed;
use crate::store::head::{Head, Model};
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
    /// What the method of the JavaScript API resolves to.
    pub json: String,
    /// The input of [`build_graph`](crate::build_graph), when a job asks for that. Otherwise empty.
    pub data: Vec<u8>,
    /// The command stored something, so other handles may want a hint.
    pub changed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Config {
    #[serde(default)]
    embedder: bool,
    llm: Option<LlmSettings>,
    segment_size: Option<usize>,
    /// What `open` returned to the handle that this one replaces.
    deletions: Option<u32>,
}

/// One handle on one user's memory. Any number of handles may share a store.
pub struct Engine {
    pub(crate) port: Port,
    pub(crate) zone: Box<dyn TimeZone>,
    pub(crate) ids: Ids,
    /// The host has an embedder, though it may not have loaded yet.
    pub(crate) expects_vectors: bool,
    /// The host's embedder, once it has loaded.
    pub(crate) model: Option<Model>,
    pub(crate) llm: Option<Settings>,
    pub(crate) segment_size: usize,
    /// Where the user is reading. The passages around it get their vectors first.
    pub(crate) focus: Option<Place>,

    pub(crate) index: Index,
    pub(crate) jobs: Jobs,
    /// The head that the index is level with, and its bytes, which guard the next commit.
    pub(crate) head: Head,
    pub(crate) head_bytes: Option<Vec<u8>>,
    pub(crate) loaded: bool,
    /// The head's count of deletions when this handle first read it.
    pub(crate) deletions: Option<u32>,
    pub(crate) noticed: Noticed,

    /// The running command's time, whether it lost a race, and whether it stored anything.
    pub(crate) now: Time,
    pub(crate) stale: bool,
    pub(crate) changed: bool,
}

impl Engine {
    /// `config` is JSON: `{ "embedder": bool, "llm": { … } }`. `seed` must be random: ids are made from it.
    pub fn new(config: &str, seed: [u8; 16], zone: Box<dyn TimeZone>) -> Result<Self> {
        let config: Config = parse(config)?;
        let mut ids = Ids::new(seed);
        Ok(Self {
            port: Port::default(),
            zone,
            expects_vectors: config.embedder,
            model: None,
            llm: config.llm.map(Settings::new).transpose()?,
            segment_size: config.segment_size.unwrap_or(SEGMENT_SIZE).max(2),
            focus: None,
            index: Index::default(),
            jobs: Jobs::new(ids.token()),
            ids,
            head: Head::default(),
            head_bytes: None,
            loaded: false,
            deletions: config.deletions,
            noticed: Noticed::default(),
            now: Time::default(),
            stale: false,
            changed: false,
        })
    }

    /// Starts a command. Nothing happens until the run is stepped.
    pub fn start(&mut self, command: Command) -> Run<'_> {
        self.port = Port::default();
        (self.now, self.changed) = (Time(command.now), false);
        Run::new(self.port.clone(), async move {
            limits::ARGUMENTS.check(command.args.len())?;
            let mut attempts = 0;
            loop {
                self.stale = false;
                let result = self.perform(&command).await;
                attempts += 1;
                if !self.stale || attempts == MOST_ATTEMPTS {
                    return result.map(|output| Output { changed: self.changed, ..output });
                }
            }
        })
    }

    async fn perform(&mut self, command: &Command) -> Result<Output> {
        let Command { op, data, .. } = command;
        // These need no index, and the first three must work on a store that cannot be loaded.
        match op.as_str() {
            "exists" => return reply(self.exists().await?),
            "destroy" => return reply(self.destroy().await?),
            "doctor" => return task(self.doctor(command.args()?)).await,
            "useEmbedder" => return reply(self.use_embedder(command.args()?)?),
            "focus" => return reply(command.args().map(|args| self.focus(args))?),
            _ => self.catch_up().await?,
        }
        let task: Task<Output> = match op.as_str() {
            "open" => return reply(self.deletions),
            "changedElsewhere" => return reply(std::mem::take(&mut self.noticed.records)),
            "add" => task(self.add(command.args()?)),
            "queryTexts" => return reply(self.query_texts(command.args()?)?),
            "addDocument" => task(self.add_document(command.args()?)),
            "export" => task(self.export(command.args()?)),
            "import" => task(self.import(command.args()?)),
            "importRecords" => task(self.import_records(command.args()?)),
            "search" => task(self.search(command.args()?, data)),
            "context" => task(self.context(command.args()?, data)),
            "why" => return reply(self.why(command.args()?, data)?),
            "nearest" => return reply(self.nearest(command.args()?, data)?),
            "get" => task(self.get(command.args()?)),
            "around" => task(self.around(command.args()?)),
            "list" => task(self.list(command.args()?)),
            "conversations" => return reply(self.conversations(command.args()?)?),
            "update" => task(self.update(command.args()?)),
            "rewind" => task(self.rewind(command.args()?)),
            "delete" => task(self.delete(command.args()?)),
            "forget" => task(self.forget(command.args()?)),
            "remember" => task(self.remember(command.args()?)),
            "retire" => task(self.retire(command.args()?)),
            "blocks" => task(self.blocks(command.args()?)),
            "editBlock" => task(self.edit_block(command.args()?)),
            "blockHistory" => task(self.block_history(command.args()?)),
            "window" => task(self.window(command.args()?, data)),
            "consolidate" => task(self.consolidate(command.args()?)),
            "consolidateIfIdle" => task(self.consolidate_if_idle(command.args()?)),
            "history" => task(self.history(command.args()?)),
            "revert" => task(self.revert(command.args()?)),
            "entities" => return reply(self.graph(command.args()?)?.entities),
            "graph" => return reply(self.graph(command.args()?)?),
            "failed" => return reply(self.failed()),
            "retry" => task(self.retry()),
            "rebuildFacts" => task(self.rebuild_facts()),
            "clear" => task(self.clear()),
            "stats" => return reply(self.stats()),
            "snapshot" => task(self.snapshot()),
            "nextJob" => Box::pin(self.next_job(command.args()?)),
            "finishJob" => task(self.finish_job(command.args()?, data)),
            "renewJob" => task(self.renew_job(command.args()?)),
            "dropJob" => task(self.drop_job(command.args()?)),
            _ => return Err(Error::new(Code::Unsupported, format!("There is no command {op:?}."))),
        };
        task.await
    }
}

impl Command {
    fn args<T: DeserializeOwned>(&self) -> Result<T> {
        parse(&self.args)
    }
}

type Task<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// Awaited in place, all the commands would be compiled into one function with one large frame.
fn task<'a, T: Serialize + 'a>(command: impl Future<Output = Result<T>> + 'a) -> Task<'a, Output> {
    fn replying<'a>(command: Task<'a, impl Serialize + 'a>) -> Task<'a, Output> {
        Box::pin(async { reply(command.await?) })
    }
    replying(Box::pin(command))
}

pub(crate) fn reply(value: impl Serialize) -> Result<Output> {
    Ok(Output { json: to_json(&value), ..Output::default() })
}
