//! Waiting for an endpoint that is away or that refuses the key. No job is given up for that.

use super::NextJob;
use crate::error::{Code, Error};
use crate::llm::Outcome;
use crate::time::Time;

const FIRST_PAUSE_MS: i64 = 500;
const LONGEST_PAUSE_MS: i64 = 60_000;
/// A `flush` sits out this many failures in a row, and pauses up to this long, before it gives the cause.
const FLUSH_FAILURES: u32 = 4;
const FLUSH_PAUSE_MS: i64 = 20_000;

#[derive(Default)]
pub struct Backoff {
    failures: u32,
    obstacle: Option<Error>,
    until: Time,
    /// The server named the time, so not even a `flush` may come sooner.
    demanded: bool,
    reported: bool,
}

impl Backoff {
    pub fn obstacle(&self) -> Option<&Error> {
        self.obstacle.as_ref()
    }

    pub fn succeed(&mut self) {
        *self = Self::default();
    }

    /// Returns whether the job has failed often enough to let others go first: the fault may be its own.
    pub fn learn(&mut self, outcome: &Outcome, now: Time) -> bool {
        let (error, demand) = match outcome {
            Outcome::Unavailable { message, retry_after_ms } => {
                (Error::new(Code::LlmFailed, message), *retry_after_ms)
            }
            Outcome::Denied(message) => (Error::new(Code::LlmUnauthorized, message), None),
            _ => {
                self.succeed();
                return false;
            }
        };
        let own = (FIRST_PAUSE_MS << self.failures.min(8)).min(LONGEST_PAUSE_MS);
        let pause = demand.map_or(own, |ms| ms.clamp(100, 86_400_000) as i64);
        *self = Self {
            failures: self.failures + 1,
            obstacle: Some(error),
            until: Time(now.0 + pause),
            demanded: demand.is_some(),
            reported: false,
        };
        self.failures >= FLUSH_FAILURES - 1 && !self.demanded
    }

    /// What to answer instead of a job, if it is too soon for one.
    pub fn pause(&mut self, now: Time, flush: bool) -> Option<NextJob> {
        let (error, ms) = (self.obstacle.as_ref()?, self.until.0 - now.0);
        if ms <= 0 || (flush && self.reported && !self.demanded) {
            return None;
        }
        if error.code == Code::LlmFailed && self.failures < FLUSH_FAILURES && ms <= FLUSH_PAUSE_MS {
            return Some(NextJob::Wait { ms });
        }
        self.reported = true;
        Some(NextJob::Blocked { error: error.clone(), ms: Some(ms) })
    }
}
