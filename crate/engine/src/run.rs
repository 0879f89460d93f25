//! Turns a command, written as an `async fn`, into the steps that a host answers.
//!
//! `async` serves only as a coroutine here: there is no executor and nothing to wait for. A command
//! leaves a request at its [`Port`] and suspends, and [`Run::step`] hands that request to the host.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use crate::engine::Output;
use crate::error::{Code, Error, Result};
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

/// The store's answer to a [`Step`].
#[derive(Debug)]
pub enum Answer {
    /// One for each key, in their order.
    Values(Vec<Option<Vec<u8>>>),
    /// Keys with their values. There may be fewer than the limit, but none only if the range has none.
    Entries(Vec<(Vec<u8>, Vec<u8>)>),
    /// `false` when the guard did not match, so that nothing was written.
    Committed(bool),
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
            Poll::Pending => {
                self.port.0.request.take().unwrap_or_else(|| misuse("The last step has no answer."))
            }
        }
    }

    /// Gives the store's answer to the last step.
    pub fn answer(&mut self, answer: Result<Answer>) {
        self.port.0.answer.set(Some(answer));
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

#[derive(Clone, Default)]
pub(crate) struct Port(Rc<Exchange>);

#[derive(Default)]
struct Exchange {
    request: Cell<Option<Step>>,
    answer: Cell<Option<Result<Answer>>>,
}

impl Port {
    pub async fn read(&self, keys: Vec<Vec<u8>>) -> Result<Vec<Option<Vec<u8>>>> {
        let count = keys.len();
        if count == 0 {
            return Ok(Vec::new());
        }
        match self.ask(Step::Read(keys)).await? {
            Answer::Values(values) if values.len() == count => Ok(values),
            _ => Err(broken_contract("`get` with one value for each key")),
        }
    }

    pub async fn scan(&self, range: Range) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let (start, end) = (range.start.clone(), range.end.clone());
        match self.ask(Step::Scan(range)).await? {
            Answer::Entries(entries)
                if entries.is_sorted_by_key(|entry| &entry.0)
                    && entries.iter().all(|entry| (&start..&end).contains(&&entry.0)) =>
            {
                Ok(entries)
            }
            _ => Err(broken_contract("`scan` with the range's entries in ascending order")),
        }
    }

    pub async fn commit(&self, batch: Batch) -> Result<bool> {
        match self.ask(Step::Commit(batch)).await? {
            Answer::Committed(done) => Ok(done),
            _ => Err(broken_contract("`commit` with true or false")),
        }
    }

    async fn ask(&self, step: Step) -> Result<Answer> {
        self.0.request.set(Some(step));
        poll_fn(|_| self.0.answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

fn broken_contract(wanted: &str) -> Error {
    Error::new(Code::StorageFailed, format!("The store must answer {wanted}."))
}
