//! What has been erased: which operations are void, and the tombstones that keep an import from bringing records back.
//!
//! The erasures of one commit are one row, which has the commit's revision as its number. Nothing else needs them, so
//! they are read only when records arrive from elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::operation::ErasureOp;
use super::table::{Table, unframe};
use super::{Log, format1};
use crate::error::Result;
use crate::ids::{Key, OpId};
use crate::json;

/// The most names in one operation, so that it makes a line of modest length.
const NAMES: usize = 1_000;

#[derive(Clone, Default)]
pub struct Erasures {
    /// The ids of the erasures themselves.
    known: HashSet<OpId>,
    void: HashSet<OpId>,
    /// For each writer, the clock up to which its operations were cleared.
    cleared: BTreeMap<u64, u64>,
    /// Each with its place among the operations: that of the erased addition, or of the mark.
    /// One erasure may leave a mark several times, and each counts.
    tombstones: BTreeSet<(Key, OpId, usize)>,
    /// When the user last erased a record with this key.
    erased: HashMap<Key, OpId>,
}

impl Erasures {
    pub fn add(&mut self, erasure: &ErasureOp) {
        let ErasureOp { op, records, derived, marks, cleared } = erasure;
        self.known.insert(*op);
        self.void.extend(records.iter().map(|record| record.added).chain(derived.iter().copied()));
        cleared.iter().for_each(|last| raise(&mut self.cleared, *last));
        self.tombstones.extend(marks.iter().enumerate().map(|(n, mark)| (*mark, *op, n)));
        for record in records {
            self.tombstones.insert((record.key, record.added, 0));
            let latest = self.erased.entry(record.key).or_default();
            *latest = (*latest).max(*op);
        }
    }

    pub fn has(&self, erasure: OpId) -> bool {
        self.known.contains(&erasure)
    }

    pub fn is_void(&self, op: OpId) -> bool {
        self.void.contains(&op) || self.is_cleared(op)
    }

    fn is_cleared(&self, op: OpId) -> bool {
        self.cleared.get(&op.writer).is_some_and(|clock| op.clock <= *clock)
    }

    pub fn tombstones(&self, key: Key) -> impl DoubleEndedIterator<Item = OpId> + use<'_> {
        let last = OpId { clock: u64::MAX, writer: u64::MAX };
        self.tombstones.range((key, OpId::default(), 0)..=(key, last, usize::MAX)).map(|(_, place, _)| *place)
    }

    /// Whether the user erased a record with this key after this addition, perhaps on a device that did not have it.
    pub fn erased_since(&self, key: Key, added: OpId) -> bool {
        self.erased.get(&key).is_some_and(|erasure| *erasure > added)
    }

    /// What a `clear` must name, so that it also stands for these erasures. `seen` are the operations that it removes.
    pub fn cleared_with(&self, seen: impl Iterator<Item = OpId>) -> Vec<OpId> {
        let mut cleared = self.cleared.clone();
        seen.chain(self.known.iter().chain(&self.void).copied()).for_each(|op| raise(&mut cleared, op));
        cleared.into_iter().map(|(writer, clock)| OpId { clock, writer }).collect()
    }

    /// What is left of an erasure after the clears that are known. A cleared one loses its tombstones, but what it made
    /// void stays so.
    pub fn after_clears(&self, mut erasure: ErasureOp) -> Option<ErasureOp> {
        if self.is_cleared(erasure.op) {
            erasure.derived.extend(erasure.records.drain(..).map(|record| record.added));
            erasure.derived.retain(|op| !self.is_cleared(*op));
            erasure.marks.clear();
            erasure
                .cleared
                .retain(|last| self.cleared.get(&last.writer).is_none_or(|clock| last.clock >= *clock));
        }
        Some(erasure).filter(|erasure| !erasure.is_empty())
    }
}

fn raise(clocks: &mut BTreeMap<u64, u64>, op: OpId) {
    let clock = clocks.entry(op.writer).or_default();
    *clock = op.clock.max(*clock);
}

impl ErasureOp {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.derived.is_empty() && self.marks.is_empty() && self.cleared.is_empty()
    }

    /// Cuts it into operations of a bounded size, each with an id of its own.
    pub fn split(mut self, mut next_id: impl FnMut() -> OpId) -> Vec<Self> {
        fn some<T>(names: &mut Vec<T>) -> Vec<T> {
            names.split_off(names.len().saturating_sub(NAMES))
        }

        let mut parts = Vec::new();
        while !self.is_empty() {
            parts.push(Self {
                op: next_id(),
                records: some(&mut self.records),
                derived: some(&mut self.derived),
                marks: some(&mut self.marks),
                cleared: some(&mut self.cleared),
            });
        }
        parts
    }
}

pub fn decode(row: &[u8]) -> Option<Vec<ErasureOp>> {
    json::decode(row)
}

/// Erasures for which a full store had no room. This handle honours them, and its next commit stores them.
#[derive(Default)]
pub struct Unwritten {
    /// The identity of the store that they belong to. Another handle's `clear` changes it, which discards them. It is
    /// empty after this handle's own, which left no head.
    identity: String,
    erasures: Vec<ErasureOp>,
}

impl Unwritten {
    pub fn keep(&mut self, identity: &str, erasures: Vec<ErasureOp>) {
        *self = Self { identity: identity.to_owned(), erasures };
    }

    pub fn of(&self, identity: &str) -> &[ErasureOp] {
        if self.identity == identity { &self.erasures } else { &[] }
    }
}

impl Log {
    /// Every erasure, with the number of its row. One that is not upgraded or not written yet has none.
    pub async fn erasures(&self) -> Result<Vec<(Option<u32>, ErasureOp)>> {
        let mut all: Vec<_> =
            format1::tombstones(self, 0..u32::MAX).await?.into_iter().map(|old| (None, old)).collect();
        let mut visit = |number, framed: &[u8]| {
            all.extend(
                unframe(framed).and_then(decode).into_iter().flatten().map(|erasure| (Some(number), erasure)),
            );
        };
        self.port.each_row(Table::Erasure, 0..u32::MAX, &mut visit).await?;
        all.extend(self.unwritten.of(&self.head.identity).iter().map(|erasure| (None, erasure.clone())));
        Ok(all)
    }
}
