//! How calls to the LLM have gone lately, and so what the next one should be.
//!
//! An error seldom says whether the prompt or the endpoint is at fault: a 400 may be a flagged message or a spent
//! budget. So a failure is followed by a probe, which is a small prompt with none of the user's words.
//!
//! - If the probe fails too, the endpoint is at fault. The queue waits, and only probes are sent until one is answered.
//! - If the probe is answered, the prompt was at fault. The job is halved until it is one record, which is given up
//!   after a few tries.
//!
//! All this is kept in the store's head, so it goes on where a memory is opened anew for each request.

use macro_rules_attribute::apply;

use super::backoff::{Backoff, Pause};
use super::{Dialect, Endpoint, Outcome};
use crate::error::Error;
use crate::time::Time;

/// The failures that one record may cause before it goes to the failed list.
const TRIES: u32 = 3;
/// A server's error usually passes. After this many in a row, the prompt is suspected.
const PASSING_FAILURES: u32 = 3;
/// A model that answers badly is usually tripped by the prompt. Once this many jobs in a row are given up, the model
/// is suspected.
const JOBS_BEFORE_DOUBT: u32 = 2;

#[apply(stored)]
#[derive(Debug, Default, PartialEq)]
pub struct Standing {
    /// The fingerprint of the endpoint that this is about.
    endpoint: String,
    pub dialect: Dialect,
    pub backoff: Option<Backoff>,
    /// The next call is a probe.
    pub probe: Option<Probe>,
    /// The most records in a job, after larger ones have failed.
    pub job_size: Option<usize>,
    /// The failures of the one record at the head of the queue.
    pub tries: u32,
    /// The jobs that were given up since a reply was last of use.
    given_up: u32,
    weak_until: Option<Time>,
}

#[apply(stored)]
#[derive(Debug, PartialEq)]
pub struct Probe {
    /// The size of the job that is to blame if the probe passes. Absent once the endpoint has failed a probe.
    suspect: Option<usize>,
    /// The model's replies are in doubt, so only a usable one passes. Otherwise any reply does.
    needs_json: bool,
}

/// What the queue must do after a call.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    GoOn,
    GiveUp(Error),
    /// The last so many jobs were given up for the endpoint's fault.
    Requeue(usize),
}

impl Standing {
    /// What was stored, if it is about this endpoint.
    pub fn of(stored: Option<&Self>, endpoint: &Endpoint) -> Self {
        let endpoint = endpoint.fingerprint();
        stored
            .filter(|stored| stored.endpoint == endpoint)
            .cloned()
            .unwrap_or(Self { endpoint, ..Self::default() })
    }

    /// The model has failed a control case. It is tested again after a day, since a sound one may slip too.
    pub fn distrust(&mut self, now: Time) {
        self.weak_until = Some(Time::from(now.0.saturating_add(86_400_000)));
    }

    pub fn is_weak(&self, now: Time) -> bool {
        self.weak_until.is_some_and(|until| now < until)
    }

    pub fn is_last_try(&self) -> bool {
        self.tries >= TRIES - 1
    }

    /// Learns from the outcome of a job of `size` records.
    pub fn after_job(&mut self, outcome: &Outcome, size: usize, now: Time) -> Verdict {
        let is_last_try = size == 1 && self.is_last_try();
        match outcome {
            Outcome::Adjusted | Outcome::NeedsRoom => {}
            Outcome::Json(_) => {
                // Growing back step by step finds the size that this model can answer.
                self.job_size = self.job_size.map(|size| size.saturating_add(size.div_ceil(4)));
                (self.backoff, self.tries, self.given_up) = (None, 0, 0);
            }
            Outcome::Unusable(_) if self.given_up >= JOBS_BEFORE_DOUBT && self.tries == 0 => {
                self.probe = Some(Probe { suspect: Some(size), needs_json: true });
            }
            Outcome::Unusable(error) | Outcome::Rejected(error) if is_last_try => return self.give_up(error),
            Outcome::Unusable(_) => self.blame(size),
            Outcome::Rejected(_) => self.suspect(size),
            Outcome::Broke(error) => match self.backoff.as_ref().map_or(0, |backoff| backoff.failures) + 1 {
                ..PASSING_FAILURES => self.wait(error, Pause::Growing, now),
                _ if is_last_try => return self.give_up(error),
                _ => self.suspect(size),
            },
            Outcome::Busy { .. } | Outcome::Denied(_) => self.wait_for_endpoint(outcome, now),
        }
        Verdict::GoOn
    }

    pub fn after_probe(&mut self, outcome: &Outcome, now: Time) -> Verdict {
        let Some(Probe { suspect, needs_json }) = self.probe else { return Verdict::GoOn };
        match outcome {
            Outcome::Adjusted => return Verdict::GoOn,
            Outcome::NeedsRoom => {
                self.probe = Some(Probe { suspect, needs_json: true });
                return Verdict::GoOn;
            }
            Outcome::Unusable(error) | Outcome::Rejected(error) if needs_json => {
                self.wait(error, Pause::LastingAndPaid, now)
            }
            Outcome::Json(_) | Outcome::Unusable(_) => {
                (self.probe, self.backoff) = (None, None);
                if matches!(outcome, Outcome::Json(_)) {
                    self.given_up = 0;
                }
                suspect.into_iter().for_each(|size| self.blame(size));
                return Verdict::GoOn;
            }
            Outcome::Rejected(error) | Outcome::Broke(error) => self.wait(error, Pause::Lasting, now),
            Outcome::Busy { .. } | Outcome::Denied(_) => self.wait_for_endpoint(outcome, now),
        }
        (self.probe, self.tries) = (Some(Probe { suspect: None, needs_json }), 0);
        if !needs_json || !matches!(outcome, Outcome::Unusable(_)) {
            return Verdict::GoOn;
        }
        self.job_size = None;
        Verdict::Requeue(std::mem::take(&mut self.given_up) as usize)
    }

    fn suspect(&mut self, size: usize) {
        self.probe = Some(Probe { suspect: Some(size), needs_json: false });
    }

    fn blame(&mut self, size: usize) {
        self.backoff = None;
        self.job_size = Some(size.div_ceil(2).max(1));
        self.tries = if size == 1 { self.tries + 1 } else { 0 };
    }

    fn give_up(&mut self, error: &Error) -> Verdict {
        (self.backoff, self.tries, self.given_up) = (None, 0, self.given_up.saturating_add(1));
        Verdict::GiveUp(Error::new(crate::error::Code::LlmFailed, &error.message))
    }

    fn wait_for_endpoint(&mut self, outcome: &Outcome, now: Time) {
        match outcome {
            Outcome::Busy { error, retry_after_ms: Some(ms) } => self.wait(error, Pause::Demanded(*ms), now),
            Outcome::Busy { error, .. } | Outcome::Denied(error) => self.wait(error, Pause::Growing, now),
            _ => {}
        }
    }

    fn wait(&mut self, error: &Error, pause: Pause, now: Time) {
        self.backoff = Some(Backoff::after(self.backoff.as_ref(), error.clone(), pause, now));
    }
}
