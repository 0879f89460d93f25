//! The engine: one handle on one user's memory, and the table of its commands.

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
use crate::store::head::{Head, Model};
use crate::time::{Time, TimeZone};

/// Each lost race means that another writer made progress, so this is reached only under a flood.
const MOST_ATTEMPTS: usize = 500;

/// One call. `op` is the method's name in the JavaScript API, and `args` a JSON object of its parameters.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub op: String,
    pub args: String,
    /// Vectors or a graph, which JSON would carry badly.
    pub data: Vec<u8>,
    /// Epoch milliseconds.
    pub now: i64,
}

/// A command's result.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub json: String,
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
            deletions: None,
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
        // These need no index, and two of them must work on a store that cannot be loaded.
        match op.as_str() {
            "exists" => return reply(self.exists().await?),
            "destroy" => return reply(self.destroy().await?),
            "useEmbedder" => return reply(self.use_embedder(command.args()?)?),
            "focus" => return reply(command.args().map(|args| self.focus(args))?),
            _ => self.catch_up().await?,
        }
        match op.as_str() {
            "open" => reply(()),
            "add" => reply(self.add(command.args()?).await?),
            "queryTexts" => reply(self.query_texts(command.args()?)?),
            "addDocument" => reply(self.add_document(command.args()?).await?),
            "export" => reply(self.export(command.args()?).await?),
            "import" => reply(self.import(command.args()?).await?),
            "search" => reply(self.search(command.args()?, data).await?),
            "context" => reply(self.context(command.args()?, data).await?),
            "why" => reply(self.why(command.args()?, data)?),
            "get" => reply(self.get(command.args()?).await?),
            "list" => reply(self.list(command.args()?).await?),
            "conversations" => reply(self.conversations(command.args()?)?),
            "update" => reply(self.update(command.args()?).await?),
            "rewind" => reply(self.rewind(command.args()?).await?),
            "delete" => reply(self.delete(command.args()?).await?),
            "forget" => reply(self.forget(command.args()?).await?),
            "remember" => reply(self.remember(command.args()?).await?),
            "retire" => reply(self.retire(command.args()?).await?),
            "history" => reply(self.history(command.args()?).await?),
            "revert" => reply(self.revert(command.args()?).await?),
            "entities" => reply(self.graph(command.args()?)?.entities),
            "graph" => reply(self.graph(command.args()?)?),
            "failed" => reply(self.failed()),
            "retry" => reply(self.retry().await?),
            "rebuildFacts" => reply(self.rebuild_facts().await?),
            "clear" => reply(self.clear().await?),
            "stats" => reply(self.stats()),
            "nextJob" => self.next_job(command.args()?).await,
            "finishJob" => reply(self.finish_job(command.args()?, data).await?),
            "renewJob" => reply(self.renew_job(command.args()?).await?),
            "dropJob" => reply(self.drop_job(command.args()?).await?),
            _ => Err(Error::new(Code::Unsupported, format!("There is no command {op:?}."))),
        }
    }
}

impl Command {
    fn args<T: DeserializeOwned>(&self) -> Result<T> {
        parse(&self.args)
    }
}

pub(crate) fn reply(value: impl Serialize) -> Result<Output> {
    Ok(Output { json: to_json(&value), ..Output::default() })
}
