//! The way to the store. A command leaves a request here and suspends, and the host leaves the answer.

use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use super::vault::Vault;
use super::{Batch, Range, Write};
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
pub struct Port {
    exchange: Rc<Exchange>,
    pub vault: Rc<Vault>,
}

#[derive(Default)]
struct Exchange {
    request: Cell<Option<Request>>,
    answer: Cell<Option<Result<Answer>>>,
}

impl Port {
    pub fn new(vault: Rc<Vault>) -> Self {
        Self { exchange: Rc::default(), vault }
    }

    /// What the suspended command has asked for.
    pub fn take_request(&self) -> Option<Request> {
        self.exchange.request.take()
    }

    pub fn answer(&self, answer: Result<Answer>) {
        self.exchange.answer.set(Some(answer));
    }

    pub async fn read(&self, keys: Vec<Vec<u8>>) -> Result<Vec<Option<Vec<u8>>>> {
        let mut values = self.read_as_stored(keys.clone()).await?;
        for (key, value) in keys.iter().zip(&mut values) {
            value.iter_mut().try_for_each(|value| self.vault.open(key, value))?;
        }
        Ok(values)
    }

    pub async fn read_as_stored(&self, keys: Vec<Vec<u8>>) -> Result<Vec<Option<Vec<u8>>>> {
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
            Answer::Entries(mut entries)
                if entries.is_sorted_by_key(|entry| &entry.0)
                    && entries.iter().all(|entry| (&start..&end).contains(&&entry.0)) =>
            {
                entries.iter_mut().try_for_each(|(key, value)| self.vault.open(key, value))?;
                Ok(entries)
            }
            _ => Err(broken_contract("`scan` with the range's entries in ascending order")),
        }
    }

    /// The guarded key is compared by its bytes, so its value passes as it is.
    pub async fn commit(&self, mut batch: Batch) -> Result<bool> {
        for write in &mut batch.writes {
            if let Write::Put { key, value } = write
                && *key != batch.guard.key
            {
                self.vault.seal(key, value);
            }
        }
        match self.ask(Request::Commit(batch)).await? {
            Answer::Committed(done) => Ok(done),
            _ => Err(broken_contract("`commit` with true or false")),
        }
    }

    async fn ask(&self, request: Request) -> Result<Answer> {
        self.exchange.request.set(Some(request));
        poll_fn(|_| self.exchange.answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

fn broken_contract(wanted: &str) -> Error {
    Error::new(Code::StorageFailed, format!("The store must answer {wanted}."))
}
