//! How to ask this endpoint, as found by trying.
//!
//! A reply may suggest a change: a looser way to ask for JSON, or more room for a model that thinks. The change is
//! kept once a model has answered a call that had it, and undone if the endpoint goes on rejecting.

use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};

use super::Provider;

/// The room for thought starts here and doubles. It is only a ceiling, and costs nothing until it is used.
const LEAST_THOUGHT_TOKENS: u32 = 2_048;
const MOST_THOUGHT_TOKENS: u32 = 32_768;
/// The search for the most room that a server takes ends this close to it.
const SMALLEST_STEP: u32 = 128;

#[apply(stored)]
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// For the next call.
    pub(super) current: Request,
    /// That of the last call which a model answered.
    accepted: Option<Request>,
    /// The least room for thought that the server has rejected.
    too_much: Option<u32>,
    /// What the room was added to when the server last took it.
    answer_tokens: Option<u32>,
}

/// The parts of a request that differ between servers and models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    pub format: Format,
    /// The server refused the name for the reply's length that its kind usually takes.
    pub other_length_field: bool,
    /// Added to the length of each reply, because a model's thoughts count against it.
    pub thought_tokens: u32,
}

/// Ways to ask for JSON, from the strictest to the most widely understood.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Format {
    #[default]
    Schema,
    Object,
    PromptAlone,
}

impl Dialect {
    pub(super) fn is_proven(&self) -> bool {
        self.accepted.is_some()
    }

    pub(super) fn accept(&mut self, answer_tokens: u32) {
        self.accepted = Some(self.current);
        if self.too_much.is_none() {
            self.answer_tokens = Some(answer_tokens);
        }
    }

    /// The length to ask for. A server limits the sum, so once it has rejected one, all jobs ask for the same.
    pub(super) fn length(&self, answer_tokens: u32) -> u32 {
        let answer_tokens = self.too_much.and(self.answer_tokens).unwrap_or(answer_tokens);
        answer_tokens.saturating_add(self.current.thought_tokens)
    }

    pub(super) fn undo_changes(&mut self) {
        let accepted = self.accepted.unwrap_or_default();
        // If it rejects what it took before, the room was not the reason.
        self.too_much = self.too_much.filter(|_| self.current != accepted);
        self.current = accepted;
    }

    /// Like the two below, it returns whether there was anything left to try.
    pub(super) fn loosen_format(&mut self, provider: Provider) -> bool {
        self.current.format = match self.current.format {
            Format::Schema if provider == Provider::OpenAi => Format::Object,
            Format::Schema | Format::Object => Format::PromptAlone,
            Format::PromptAlone => return false,
        };
        true
    }

    pub(super) fn switch_length_field(&mut self, provider: Provider) -> bool {
        provider == Provider::OpenAi && !std::mem::replace(&mut self.current.other_length_field, true)
    }

    pub(super) fn make_room_for_thought(&mut self) -> bool {
        let before = self.current.thought_tokens;
        let doubled = before.saturating_mul(2).clamp(LEAST_THOUGHT_TOKENS, MOST_THOUGHT_TOKENS);
        let next = self.too_much.map_or(doubled, |too_much| before.midpoint(too_much).min(doubled));
        let is_more = next >= before.saturating_add(SMALLEST_STEP);
        if is_more {
            self.current.thought_tokens = next;
        }
        is_more
    }

    /// After a rejection of more room than the server has taken before, tries half way between the two.
    pub(super) fn ask_for_less_room(&mut self) -> bool {
        let taken = self.accepted.unwrap_or_default().thought_tokens;
        let rejected = self.current.thought_tokens;
        if rejected <= taken {
            return false;
        }
        self.too_much = Some(rejected);
        let next = taken.midpoint(rejected);
        let is_more = next >= taken.saturating_add(SMALLEST_STEP);
        if is_more {
            self.current.thought_tokens = next;
        }
        is_more
    }
}
