//! Waiting for an endpoint that is away, or that turns down every prompt. No job is given up for that.

use macro_rules_attribute::apply;

use crate::error::{Code, Error};
use crate::time::Time;

const FIRST_PAUSE_MS: i64 = 500;
const LONGEST_PAUSE_MS: i64 = 60_000;
/// For tries that a model answers, and so that cost money.
const LONGEST_PAID_PAUSE_MS: i64 = 3_600_000;
/// A `flush` sits out this many failures in a row, and pauses up to this long, before it gives the cause.
const FLUSH_FAILURES: u32 = 4;
const FLUSH_PAUSE_MS: i64 = 20_000;

/// A run of failures, and the pause after the last.
#[apply(stored)]
#[derive(Debug, PartialEq)]
pub struct Backoff {
    pub error: Error,
    pub failures: u32,
    since: Time,
    until: Time,
    /// The server named the time, so not even a `flush` may come sooner.
    demanded: bool,
}

/// How long to pause.
#[derive(Clone, Copy)]
pub enum Pause {
    Growing,
    /// The trouble is known to last, so a `flush` is told at once.
    Lasting,
    LastingAndPaid,
    Demanded(u64),
}

impl Backoff {
    pub fn after(earlier: Option<&Self>, error: Error, pause: Pause, now: Time) -> Self {
        let before = earlier.map_or(0, |earlier| earlier.failures);
        let (before, longest) = match pause {
            Pause::Growing | Pause::Demanded(_) => (before, LONGEST_PAUSE_MS),
            Pause::Lasting => (before.max(FLUSH_FAILURES - 1), LONGEST_PAUSE_MS),
            Pause::LastingAndPaid => (before.max(FLUSH_FAILURES - 1), LONGEST_PAID_PAUSE_MS),
        };
        let ms = match pause {
            Pause::Demanded(ms) => ms.max(100) as i64,
            _ => (FIRST_PAUSE_MS << before.min(16)).min(longest),
        };
        let demanded = matches!(pause, Pause::Demanded(_));
        Self { error, failures: before.saturating_add(1), since: now, until: Time(now.0 + ms), demanded }
    }

    /// If it is too soon for a call: how long to wait, and the cause if a `flush` should not sit that out.
    /// `insists` is for a caller who asks anew.
    pub fn pause(&self, now: Time, insists: bool) -> Option<(i64, Option<Error>)> {
        // A clock that was set back must not prolong the pause.
        if !(self.since..self.until).contains(&now) || (insists && !self.demanded) {
            return None;
        }
        let ms = self.until.0 - now.0;
        if self.error.code == Code::LlmFailed && self.failures < FLUSH_FAILURES && ms <= FLUSH_PAUSE_MS {
            return Some((ms, None));
        }
        Some((ms, Some(self.error.clone())))
    }
}
