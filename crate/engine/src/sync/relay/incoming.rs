//! From a reply to a commit. Nothing of a blob is read before it has opened under its own name.

use foldhash::HashSet;

use super::Session;
use super::outgoing::strike;
use super::wire::{LARGEST_BLOB, Opened, Outcome, Piece, Reply, Verb, failed};
use crate::error::{Code, Error, Result};
use crate::ids::{Key, OpId};
use crate::index::names::ERASURES;
use crate::index::{Index, Replica, Transaction};
use crate::log::operation::{Effect, Operation};
use crate::log::sync_state::{Claim, SyncState, Unsettled};
use crate::log::table::{Row, Table};
use crate::sync::merge::merge;
use crate::time::Time;

/// A clock that is further ahead of the relay's is corrected in the ids of operations, or it would win every conflict.
const SKEW_MS: i64 = 300_000;
const MOST_CLAIMS: usize = 32;

/// What must be remembered of an operation once the merge has taken it.
#[derive(Clone, Copy)]
enum About {
    Record { key: Key, adds_a_fact: bool },
    Receipt(OpId),
    Erasure,
}

impl About {
    fn of(operation: &Operation) -> Self {
        match operation {
            Operation::Addition(addition) => Self::Record { key: addition.name().key, adds_a_fact: false },
            Operation::Event(event) => {
                Self::Record { key: event.record.key, adds_a_fact: matches!(event.action, Effect::Add) }
            }
            Operation::Receipt(receipt) => Self::Receipt(receipt.op),
            Operation::Erasure(_) => Self::Erasure,
        }
    }

    fn row(self, transaction: &Transaction, index: &Index) -> Option<Row> {
        match self {
            Self::Record { key, .. } => Some(Row(Table::Record, transaction.with_key(index, key)?.0)),
            Self::Receipt(op) => Some(Row(Table::Receipt, transaction.receipt_row(index, op)?)),
            Self::Erasure => Some(ERASURES),
        }
    }
}

impl Session {
    /// The blobs that these pieces complete, and the beginning of one that they do not.
    fn join(&self, pieces: Vec<Piece>) -> (Vec<Piece>, Option<Piece>) {
        let (mut whole, mut part) = (Vec::new(), None);
        for mut piece in
            pieces.into_iter().filter(|piece| piece.size <= LARGEST_BLOB && !piece.bytes.0.is_empty())
        {
            if piece.start > 0 {
                let follows = |it: &&Piece| {
                    (it.name, it.size, it.bytes.0.len()) == (piece.name, piece.size, piece.start)
                };
                let Some(beginning) = self.download.as_ref().filter(follows) else { continue };
                piece.bytes.0 = [&beginning.bytes.0[..], &piece.bytes.0].concat();
            }
            if piece.bytes.0.len() < piece.size { part = Some(piece) } else { whole.push(piece) }
        }
        (whole, part)
    }

    /// Returns whether the reply brought this device further.
    pub(super) async fn receive(&mut self, replica: &mut Replica, reply: Reply) -> Result<bool> {
        let Some(asked) = &self.asked else { return Ok(false) };
        let (verb, uploaded) = (asked.verb, asked.uploaded.filter(|_| reply.outcome == Outcome::Done));
        let (whole, part) = self.join(reply.pieces);
        let (mut blobs, mut forged) = (self.held.clone(), Vec::new());
        let mut known: HashSet<_> = blobs.iter().map(|blob| blob.name).collect();
        for Piece { name, bytes, .. } in whole {
            match Opened::of(&asked.key, name, bytes.0) {
                Some(blob) => blobs.extend(known.insert(name).then_some(blob)),
                None => forged.push(name),
            }
        }

        let offered: Vec<_> =
            blobs.iter().zip(0..).filter_map(|(blob, n)| Some((blob.operation()?, n))).collect();
        let has_unreadable = offered.len() < blobs.len();
        let mut taken = vec![None; blobs.len()];
        offered.iter().for_each(|(operation, n)| taken[*n] = Some(About::of(operation)));
        let (mut transaction, waiting) = merge(replica, offered).await?;
        waiting.into_iter().for_each(|n| taken[n] = None);
        let (has_changed, before) = (!transaction.is_empty(), &replica.log.head);

        let mut state = transaction.head.sync.take().unwrap_or_default();
        let arrivals = || blobs.iter().zip(&taken).filter_map(|(blob, about)| Some((blob, (*about)?)));
        // Two tabs may be sent the same blobs, and the second has nothing to note.
        let is_repeat = verb == Verb::Exchange && reply.position <= state.cursor && !has_changed;
        for (blob, about) in arrivals().filter(|_| !is_repeat) {
            let row = about.row(&transaction, &replica.index);
            transaction.changes.arrived.push((blob.name, row));
            if has_changed {
                let (first, revision) = (before.next_record, transaction.head.revision);
                let unsettled =
                    state.unsettled.get_or_insert(Unsettled { first, revision, ..Unsettled::default() });
                unsettled.were_compared |= !state.is_tracked;
                unsettled.has_erasures |= matches!(about, About::Erasure);
                unsettled.has_facts |= matches!(about, About::Record { adds_a_fact: true, .. });
            }
        }
        let is_at_work = arrivals().any(|(_, about)| matches!(about, About::Receipt(_)));
        let claimed =
            arrivals().any(|(blob, _)| blob.sender_has_llm()).then_some(transaction.head.next_record);
        claim(&mut state, before.next_record..claimed.unwrap_or_default(), is_at_work, replica.now);
        let has_moved = verb == Verb::Exchange && reply.position > state.cursor;
        if verb == Verb::Exchange {
            state.cursor = reply.position;
            let ahead_ms =
                Some(replica.now.0.saturating_sub(reply.now)).filter(|ms| *ms > SKEW_MS).unwrap_or(0);
            if ahead_ms.abs_diff(state.ahead_ms) > SKEW_MS.unsigned_abs() / 10 {
                state.ahead_ms = ahead_ms;
            }
        }
        transaction.head.sync = Some(state);
        let is_taken = reply.outcome == Outcome::Done && !asked.entries.is_empty();
        if is_taken {
            strike(replica, &asked.entries, &mut transaction).await?;
        }
        if !transaction.is_empty()
            || !transaction.changes.arrived.is_empty()
            || transaction.head.sync != before.sync
        {
            replica.commit(transaction).await?;
        }

        let mut went_on = has_changed || has_moved || is_taken || uploaded.is_some() || part.is_some();
        if let Some(comparison) = &mut self.comparison {
            let count = comparison.fetched.len() + comparison.absent.len();
            // The damage may have happened on the way, so a blob is fetched once more before it is removed.
            let twice = forged.iter().filter(|name| self.refused.contains(name));
            comparison.fetched.extend(blobs.iter().map(|blob| &blob.name).chain(twice));
            comparison.absent.extend(reply.names);
            went_on |= count < comparison.fetched.len() + comparison.absent.len();
        }
        if verb == Verb::Exchange {
            (self.is_behind, self.seen) = (reply.more, (!reply.more).then_some(reply.digest));
        }
        if !forged.is_empty() {
            self.problem =
                Some(failed("The relay sent blobs that no device with this key wrote. They were refused."));
        } else if has_unreadable {
            let cause = "Another device has written what this version cannot read. Upgrade purrsist.";
            self.problem = Some(Error::new(Code::FormatTooNew, cause));
        }
        self.refused.extend(forged);
        self.held =
            blobs.into_iter().zip(taken).filter(|(_, about)| about.is_none()).map(|it| it.0).collect();
        self.download = part;
        // An erasure may have made room.
        self.is_full &= !is_taken;
        uploaded.into_iter().for_each(|end| self.uploaded(end));
        Ok(went_on)
    }
}

/// Leaves new records to the device that sent them. Earlier claims last longer while that device `is_at_work`.
fn claim(state: &mut SyncState, records: std::ops::Range<u32>, is_at_work: bool, now: Time) {
    let until = Time::from(now.0.saturating_add(Claim::MS));
    if is_at_work || !records.is_empty() {
        state.claims.retain(|claim| claim.until > now);
        state.claims.iter_mut().filter(|_| is_at_work).for_each(|claim| claim.until = until);
    }
    if !records.is_empty() {
        let joined = state.claims.pop_if(|last| last.end == records.start);
        state.claims.drain(..state.claims.len().saturating_sub(MOST_CLAIMS));
        state.claims.push(Claim {
            first: joined.map_or(records.start, |it| it.first),
            end: records.end,
            until,
        });
    }
}
