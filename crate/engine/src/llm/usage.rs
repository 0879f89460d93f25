//! The count of LLM calls and tokens, kept in the store's head.

use macro_rules_attribute::apply;
use serde::Deserialize;

use crate::llm;
use crate::time::Day;

/// Tokens are the endpoint's own figures where it gives them, and estimates where it does not.
#[apply(output)]
#[derive(Default, Deserialize)]
pub struct LlmUsage {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

#[apply(stored)]
#[derive(Debug, Default)]
pub struct Usage {
    pub total: LlmUsage,
    day: i32,
    that_day: LlmUsage,
}

impl Usage {
    pub fn on(&self, day: Day) -> LlmUsage {
        if self.day == day.0 { self.that_day.clone() } else { LlmUsage::default() }
    }

    /// What outlives `clear`, so that clearing does not lift a cap.
    pub fn of_latest_day(&self) -> Self {
        Self { total: LlmUsage::default(), ..self.clone() }
    }

    /// Counts a call before it is sent, so one that is cut off by a kill or a `close` counts too.
    pub fn reserve(&mut self, day: Day, prompt_tokens: usize) {
        self.change(day, [1, signed(prompt_tokens as u64), 0]);
    }

    /// Puts what a call cost in the place of its reservation. With no `cost`, it is not counted at all.
    pub fn settle(&mut self, day: Day, prompt_tokens: usize, cost: Option<llm::Usage>) {
        let reserved = signed(prompt_tokens as u64);
        let change = cost.map_or([-1, -reserved, 0], |cost| {
            [0, cost.input.map_or(0, |input| signed(input) - reserved), cost.output.map_or(0, signed)]
        });
        self.change(day, change);
    }

    fn change(&mut self, day: Day, [calls, input, output]: [i64; 3]) {
        (self.that_day, self.day) = (self.on(day), day.0);
        for sum in [&mut self.total, &mut self.that_day] {
            sum.calls = sum.calls.saturating_add_signed(calls);
            sum.input_tokens = sum.input_tokens.saturating_add_signed(input);
            sum.output_tokens = sum.output_tokens.saturating_add_signed(output);
        }
    }
}

fn signed(count: u64) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
