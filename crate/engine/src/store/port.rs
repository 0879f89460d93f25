//! The way to the store. A command leaves a request here and suspends, and the host leaves the answer.

use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use super::{Batch, Range};
use crate::error::{Code, Error, Result};

pub enum Request {
    Read(Vec<Vec<u8>>),
    Scan(Range),
    Commit(Batch),
}

/// The store's answer to a [`Step`](crate::Step).
#[derive(Debug)]
pub enum Answer {
    /// One for each key, in their order.
    Values(Vec<Option<Vec<u8>>>),
    /// Keys with their values. There may be fewer than the limit, but none only if the range has none.
    Entries(Vec<(Vec<u8>, Vec<u8>)>),
    /// `false` when the guard did not match, so that nothing was written.
    Committed(bool),
}

#[derive(Clone, Default)]
pub struct Port(Rc<Exchange>);

#[derive(Default)]
struct Exchange {
    request: Cell<Option<Request>>,
    answer: Cell<Option<Result<Answer>>>,
}

impl Port {
    /// What the suspended command has asked for.
    pub fn take_request(&self) -> Option<Request> {
        self.0.request.take()
    }

    pub fn answer(&self, answer: Result<Answer>) {
        self.0.answer.set(Some(answer));
    }

    pub async fn read(&self, keys: Vec<Vec<u8>>) -> Result<Vec<Option<Vec<u8>>>> {
        let count = keys.len();
        if count == 0 {
            return Ok(Vec::new());
        }
        match self.ask(Request::Read(keys)).await? {
            Answer::Values(values) if values.len() == count => Ok(values),
            _ => Err(broken_contract("`get` with one value for each key")),
        }
    }

    pub async fn scan(&self, range: Range) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let (start, end) = (range.start.clone(), range.end.clone());
        match self.ask(Request::Scan(range)).await? {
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
        match self.ask(Request::Commit(batch)).await? {
            Answer::Committed(done) => Ok(done),
            _ => Err(broken_contract("`commit` with true or false")),
        }
    }

    async fn ask(&self, request: Request) -> Result<Answer> {
        self.0.request.set(Some(request));
        poll_fn(|_| self.0.answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

fn broken_contract(wanted: &str) -> Error {
    Error::new(Code::StorageFailed, format!("The store must answer {wanted}."))
}
