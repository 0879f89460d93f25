//! Comparing the store with the relay, name by name: list the relay's, fetch the unknown ones, and make the outbox anew.
//!
//! A blob is removed only after it was fetched and turned out to be erased, outdated or forged. So a store that is new,
//! evicted or damaged takes nothing from the relay.

use foldhash::HashSet;
use purrsist_cipher::Key;

use super::Session;
use super::wire::{NAME_BYTES, Reply, Request, Verb};
use crate::error::Result;
use crate::index::names::ERASURES;
use crate::index::{Replica, outbox};
use crate::json::Bytes;
use crate::limits;
use crate::log::rows::PAGE;
use crate::log::sync_state::{Name, SyncState};

#[derive(Default)]
pub struct Comparison {
    /// The relay's names, in its order, up to `position`.
    names: Vec<Name>,
    position: u64,
    is_listed: bool,
    /// Those to fetch, the first at the end.
    wanted: Vec<Name>,
    pub fetched: HashSet<Name>,
    /// The relay has listed them, and then said that it has none.
    pub absent: HashSet<Name>,
}

impl Comparison {
    /// Returns whether the list has come further.
    pub fn listed(&mut self, reply: Reply) -> Result<bool> {
        let went_on = !reply.more || reply.position > self.position && !reply.names.is_empty();
        if went_on {
            self.names.extend(reply.names);
            (self.position, self.is_listed) = (reply.position, !reply.more);
        }
        limits::NUMBERS.check(self.names.len()).map(|()| went_on)
    }

    fn is_open(&self, name: &Name) -> bool {
        !self.fetched.contains(name) && !self.absent.contains(name)
    }

    fn fetch(&mut self, count: usize) -> Option<Request> {
        while self.wanted.last().is_some_and(|name| !self.is_open(name)) {
            self.wanted.pop();
        }
        let names: Vec<_> =
            self.wanted.iter().rev().copied().filter(|name| self.is_open(name)).take(count).collect();
        (!names.is_empty()).then(|| Request { verb: Verb::Get, names, ..Request::default() })
    }
}

impl Session {
    pub(super) async fn compare(&mut self, replica: &mut Replica, key: &Key) -> Result<Option<Request>> {
        let count = (self.room() / NAME_BYTES).min(2 * PAGE);
        if self.comparison.is_none() {
            (self.comparisons, self.seen, self.mismatch) = (self.comparisons + 1, None, None);
            self.held.clear();
        }
        let comparison = self.comparison.get_or_insert_default();
        let after = comparison.position;
        if !comparison.is_listed {
            return Ok(Some(Request { verb: Verb::List, after, ..Request::default() }));
        }
        if let Some(request) = comparison.fetch(count) {
            return Ok(Some(request));
        }
        let mut own = replica.names(key).await?;
        let here: HashSet<_> = own.iter().map(|named| named.1).collect();
        comparison.wanted =
            comparison.names.iter().rev().copied().filter(|name| !here.contains(name)).collect();
        let held: HashSet<_> = self.held.iter().map(|blob| blob.name).collect();
        let useless: Vec<_> =
            comparison.wanted.iter().filter(|name| !held.contains(name)).map(|name| (*name, None)).collect();
        if let Some(request) = comparison.fetch(count) {
            return Ok(Some(request));
        }
        // All that the old key could read is here now, so the relay can do without it.
        if let Some(new) = replica.log.port.vault.key.as_ref().filter(|new| new.secret() != key.secret()) {
            let next = Some(Bytes(new.pass().into()));
            return Ok(Some(Request { verb: Verb::Rekey, after, next, ..Request::default() }));
        }

        let mut transaction = replica.transaction();
        replica.empty_outbox(&mut transaction).await?;
        transaction.head.sync = Some(SyncState {
            secret: key.secret().to_owned(),
            is_tracked: true,
            cursor: after,
            digest: here.iter().fold(Name::default(), |digest, name| digest ^ *name),
            ..transaction.head.sync.take().unwrap_or_default()
        });
        let there: HashSet<_> =
            comparison.names.iter().filter(|name| !comparison.absent.contains(name)).collect();
        own.retain(|named| !there.contains(&named.1));
        // A full relay must get the erasures with the removals that they account for.
        let erasures =
            own.iter().filter(|named| named.2 == ERASURES && !useless.is_empty()).copied().collect();
        outbox::queue(own, Vec::new(), false, &mut transaction);
        outbox::queue(erasures, useless, true, &mut transaction);
        replica.commit(transaction).await?;
        // The list has not told the relay's time.
        (self.comparison, self.is_behind) = (None, true);
        Ok(None)
    }
}
