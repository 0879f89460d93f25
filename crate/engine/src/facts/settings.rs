//! The app's LLM settings, checked once.

use macro_rules_attribute::apply;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::index::Index;
use crate::llm::{Endpoint, Provider};
use crate::record::Kind;

use crate::time::{Time, TimeInput, TimeZone, parse_time};

/// The instructions and one passage must fit.
const FEWEST_PROMPT_TOKENS: usize = 1_500;
/// The defaults.
pub const PROMPT_TOKENS: usize = 2_800;
pub const BATCH_SIZE: usize = 20;

/// Whether the model is tested before it may end a fact.
#[apply(choice)]
pub enum Safeguards {
    /// It is shown a decoy with each new fact, and a control case in each call.
    Strict,
    /// Its verdicts stand, which saves those tokens.
    Light,
}

#[apply(input)]
pub struct LlmSettings {
    /// The protocol. By default, "openai", which most servers speak.
    pub provider: Option<Provider>,
    pub base_url: Option<String>,
    pub model: Option<String>,
    /// For one call. By default, two minutes.
    pub timeout_ms: Option<u32>,
    /// More fields for the request's body, such as `temperature`.
    #[cfg_attr(feature = "ts", ts(optional, type = "Record<string, unknown>"))]
    pub extra_body: Option<Map<String, Value>>,
    /// The budget of one prompt. By default, 2,800, which leaves room to answer in a context of 4,096.
    pub prompt_tokens: Option<usize>,
    /// How many of the user's messages make a batch. By default, 20.
    pub batch_size: Option<usize>,
    /// A smaller batch is sent after this long without a new message. By default, two minutes.
    pub quiet_ms: Option<u32>,
    /// Your own guidance on what to extract.
    pub instructions: Option<String>,
    /// The names by which facts are sorted.
    pub categories: Option<Vec<String>>,
    /// By default, "strict".
    pub safeguards: Option<Safeguards>,
    /// The model is shown nothing that was said before this time.
    pub since: Option<TimeInput>,
    /// Once a cap is reached, work waits for the next day in the user's time zone.
    pub max_calls_per_day: Option<u32>,
    pub max_tokens_per_day: Option<u32>,
}

/// The time from which the model may see what was said.
#[derive(Clone, Copy)]
pub struct Since(Option<Time>);

impl Since {
    pub fn shows(self, index: &Index, seq: Seq) -> bool {
        if self.shows_all() {
            return true;
        }
        let Some(entry) = index.peek(seq) else { return false };
        // A summary is dated by the last of its messages.
        let summarised = entry.receipt().filter(|_| entry.kind == Kind::Summary);
        let summarised = summarised.and_then(|receipt| index.receipts.get(receipt));
        self.includes(entry.at)
            && summarised.is_none_or(|call| call.inputs().all(|seq| self.shows(index, seq)))
    }

    pub fn includes(self, at: Time) -> bool {
        self.0.is_none_or(|since| at >= since)
    }

    pub fn shows_all(self) -> bool {
        self.0.is_none()
    }
}

pub struct Settings {
    pub endpoint: Endpoint,
    pub prompt_tokens: usize,
    pub batch_size: usize,
    pub quiet_ms: i64,
    pub instructions: Option<String>,
    pub categories: Vec<String>,
    pub safeguards: Safeguards,
    pub since: Since,
    pub max_calls_per_day: u64,
    pub max_tokens_per_day: u64,
}

impl Settings {
    pub fn new(given: LlmSettings, zone: &dyn TimeZone) -> Result<Self> {
        let settings = Self {
            endpoint: Endpoint {
                provider: given.provider.unwrap_or(Provider::OpenAi),
                base_url: given.base_url,
                model: given.model,
                timeout_ms: given.timeout_ms.unwrap_or(120_000),
                extra_body: given.extra_body.unwrap_or_default(),
            },
            prompt_tokens: given.prompt_tokens.unwrap_or(PROMPT_TOKENS),
            batch_size: given.batch_size.unwrap_or(BATCH_SIZE),
            quiet_ms: given.quiet_ms.unwrap_or(120_000).into(),
            instructions: given.instructions,
            safeguards: given.safeguards.unwrap_or(Safeguards::Strict),
            since: Since(parse_time(given.since.as_ref(), zone, "llm.since")?),
            categories: given.categories.unwrap_or_default(),
            max_calls_per_day: given.max_calls_per_day.map_or(u64::MAX, u64::from),
            max_tokens_per_day: given.max_tokens_per_day.map_or(u64::MAX, u64::from),
        };
        settings.endpoint.check()?;
        if settings.prompt_tokens < FEWEST_PROMPT_TOKENS {
            return Err(Error::invalid(format!(
                "llm.promptTokens: it must be at least {FEWEST_PROMPT_TOKENS}."
            )));
        }
        let added = settings
            .instructions
            .iter()
            .chain(&settings.categories)
            .map(|words| crate::language::tokens(words));
        if added.sum::<usize>() > settings.prompt_tokens / 5 {
            return Err(Error::invalid(
                "llm.instructions: with the categories, they take over a fifth of `promptTokens`. Raise it.",
            ));
        }
        if settings.batch_size == 0 {
            return Err(Error::invalid("llm.batchSize: it must be at least 1."));
        }
        Ok(settings)
    }
}
