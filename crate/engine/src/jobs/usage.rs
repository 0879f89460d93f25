//! The count of LLM calls and tokens, kept in the store's head.

use macro_rules_attribute::apply;
use purrsist_json::FromJson;
use serde::Serialize;

use crate::engine::Engine;
use crate::error::{Code, Error};
use crate::llm::{self, Outcome};
use crate::text;
use crate::time::Day;

/// Tokens are the endpoint's own figures where it gives them, and estimates where it does not.
#[apply(output)]
#[derive(Default, FromJson)]
pub struct LlmUsage {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl LlmUsage {
    /// One call's. A call that no model answered costs nothing and is not counted.
    pub fn of(outcome: &Outcome, reported: &llm::Usage, prompt_tokens: usize) -> Self {
        let reply_tokens = match outcome {
            Outcome::Json(json) => text::tokens(&json.to_string()),
            Outcome::TooLong(_) | Outcome::Unusable(_) => 0,
            Outcome::Adjusted | Outcome::Unavailable { .. } | Outcome::Denied(_) => return Self::default(),
        };
        Self {
            calls: 1,
            input_tokens: reported.input.unwrap_or(prompt_tokens as u64),
            output_tokens: reported.output.unwrap_or(reply_tokens as u64),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, FromJson)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub total: LlmUsage,
    day: i32,
    that_day: LlmUsage,
}

impl Usage {
    pub fn on(&self, day: Day) -> LlmUsage {
        if self.day == day.0 { self.that_day.clone() } else { LlmUsage::default() }
    }

    pub fn count(&mut self, day: Day, call: &LlmUsage) {
        (self.that_day, self.day) = (self.on(day), day.0);
        for sum in [&mut self.total, &mut self.that_day] {
            sum.calls = sum.calls.saturating_add(call.calls);
            sum.input_tokens = sum.input_tokens.saturating_add(call.input_tokens);
            sum.output_tokens = sum.output_tokens.saturating_add(call.output_tokens);
        }
    }
}

impl Engine {
    /// Why a call with a prompt of this size may not be made today, if it may not.
    pub(crate) fn over_cap(&self, prompt_tokens: usize) -> Option<Error> {
        let (settings, today) = (self.llm.as_ref()?, self.head.usage.on(self.now.day(&*self.zone)));
        let tokens =
            today.input_tokens.saturating_add(today.output_tokens).saturating_add(prompt_tokens as u64);
        let caps = [
            ("maxCallsPerDay", today.calls >= settings.max_calls_per_day),
            ("maxTokensPerDay", tokens > settings.max_tokens_per_day),
        ];
        let (cap, _) = caps.into_iter().find(|(_, reached)| *reached)?;
        Some(Error::new(
            Code::LlmCapped,
            format!("llm.{cap} is reached. The work waits for tomorrow, or for a higher cap."),
        ))
    }
}
