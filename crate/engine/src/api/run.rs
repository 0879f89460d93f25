//! Turns a command, written as an `async fn`, into the steps that a host answers.
//!
//! `async` serves only as a coroutine here: there is no executor and nothing to wait for. A command
//! leaves a request at its [`Port`] and suspends, and [`Run::step`] hands that request to the host.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::engine::Output;
use crate::error::{Code, Error, Result};
use crate::store::port::{Answer, Port, Request};
use crate::store::{Batch, Range, Store};

/// What a command needs next.
#[derive(Debug)]
pub enum Step {
    /// Read these keys at one instant, and answer with [`Answer::Values`].
    Read(Vec<Vec<u8>>),
    /// Read this range in ascending order, and answer with [`Answer::Entries`].
    Scan(Range),
    /// Apply this batch atomically and durably, and answer with [`Answer::Committed`].
    Commit(Batch),
    /// The command has ended, and needs no answer.
    Done(Result<Output>),
}

/// A command in progress. Dropping it abandons the command and leaves the engine usable.
#[must_use = "nothing happens until the run is stepped"]
pub struct Run<'a> {
    command: Option<Pin<Box<dyn Future<Output = Result<Output>> + 'a>>>,
    port: Port,
}

impl<'a> Run<'a> {
    pub(crate) fn new(port: Port, command: impl Future<Output = Result<Output>> + 'a) -> Self {
        Self { command: Some(Box::pin(command)), port }
    }

    /// Runs the command until it needs the store or ends.
    pub fn step(&mut self) -> Step {
        let misuse = |cause: &str| Step::Done(Err(Error::new(Code::Internal, cause)));
        let Some(command) = &mut self.command else { return misuse("The command has already ended.") };
        match command.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => {
                self.command = None;
                Step::Done(result)
            }
            Poll::Pending => match self.port.take_request() {
                Some(Request::Read(keys)) => Step::Read(keys),
                Some(Request::Scan(range)) => Step::Scan(range),
                Some(Request::Commit(batch)) => Step::Commit(batch),
                None => misuse("The last step has no answer."),
            },
        }
    }

    /// Gives the store's answer to the last step.
    pub fn answer(&mut self, answer: Result<Answer>) {
        self.port.answer(answer);
    }

    /// Answers every step from a store that blocks.
    pub fn finish(mut self, store: &mut impl Store) -> Result<Output> {
        loop {
            let answer = match self.step() {
                Step::Read(keys) => store.get(&keys).map(Answer::Values),
                Step::Scan(range) => store.scan(range).map(Answer::Entries),
                Step::Commit(batch) => store.commit(batch).map(Answer::Committed),
                Step::Done(result) => return result,
            };
            self.answer(answer);
        }
    }
}
