//! The count of LLM calls and tokens, kept in the store's head.

use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};

use crate::llm::{self, Outcome};
use crate::text;
use crate::time::Day;

/// Tokens are the endpoint's own figures where it gives them, and estimates where it does not.
#[apply(output)]
#[derive(Default, Deserialize)]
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
            sum.calls += call.calls;
            sum.input_tokens = sum.input_tokens.saturating_add(call.input_tokens);
            sum.output_tokens = sum.output_tokens.saturating_add(call.output_tokens);
        }
    }
}
