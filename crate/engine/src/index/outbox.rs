//! The outbox: what the relay must gain and lose in order to hold this store's operations.
//!
//! It is written in the same commit as the change, and has names but no words.

use foldhash::HashSet;
use macro_rules_attribute::apply;

use super::Replica;
use super::names::Named;
use crate::error::Result;
use crate::json::{self, to_json};
use crate::log::Writes;
use crate::log::rows::PAGE;
use crate::log::sync_state::Name;
use crate::log::table::{Row, Table, unframe};

/// A row has an odd number if its commit removes something. Those are sent even to a relay that is full.
pub fn frees_room(number: u32) -> bool {
    number % 2 == 1
}

#[apply(stored)]
#[derive(Copy, Debug)]
pub struct Entry {
    pub name: Name,
    /// Where the operation would be. One is sent only if it is still there, and removed only if it is not.
    pub row: Option<Row>,
    pub removes: bool,
}

/// How one commit changes the store's set of operations.
#[derive(Default)]
pub struct Changes {
    pub before: Vec<Named>,
    pub after: Vec<Named>,
    /// The operations that came from the relay, each with the row that it belongs to.
    pub arrived: Vec<(Name, Option<Row>)>,
}

impl Changes {
    pub fn write(mut self, writes: &mut Writes) {
        let Some(state) = &mut writes.head.sync else { return };
        let set = |names: &[Named]| names.iter().map(|named| named.1).collect::<HashSet<_>>();
        let (before, after) = (set(&self.before), set(&self.after));
        state.digest = before.iter().chain(&after).fold(state.digest, |digest, name| digest ^ *name);

        let arrived: HashSet<_> = self.arrived.iter().map(|it| it.0).collect();
        self.after.retain(|(_, name, _)| !arrived.contains(name) && !before.contains(name));
        self.arrived.retain(|(name, _)| !after.contains(name));
        let gone = self.before.iter().filter(|named| !after.contains(&named.1)).map(|named| (named.1, None));
        let removals: Vec<_> = gone.collect();
        let frees = !removals.is_empty();
        queue(self.after, removals.into_iter().chain(self.arrived).collect(), frees, writes);
    }
}

/// Operations go in the order of their making, because a `clear` elsewhere takes all of a writer's up to the last that it
/// has seen. Removals go last, so that the relay is never without an operation that only changed its name.
pub fn queue(mut puts: Vec<Named>, removals: Vec<(Name, Option<Row>)>, frees: bool, writes: &mut Writes) {
    puts.sort_by_cached_key(|named| named.0);
    let puts = puts.into_iter().map(|(_, name, row)| Entry { name, row: Some(row), removes: false });
    let entries: Vec<_> =
        puts.chain(removals.into_iter().map(|(name, row)| Entry { name, row, removes: true })).collect();
    for entries in entries.chunks(PAGE) {
        let Some(state) = &mut writes.head.sync else { return };
        state.outbox_rows = (state.outbox_rows + 1) % (u32::MAX / 2);
        state.unsent += entries.len();
        let number = 2 * state.outbox_rows + u32::from(frees);
        put(number, entries, writes);
    }
}

pub fn put(number: u32, entries: &[Entry], writes: &mut Writes) {
    match entries {
        [] => writes.remove(Row(Table::Outbox, number)),
        _ => writes.put(Row(Table::Outbox, number), to_json(&entries).into_bytes()),
    }
}

/// What a damaged row held is missing from the relay, and is found when the digests differ.
pub fn decode(framed: &[u8]) -> Vec<Entry> {
    unframe(framed).and_then(json::decode).unwrap_or_default()
}

impl Replica {
    /// All rows of the outbox, by their numbers.
    pub async fn outbox(&self) -> Result<Vec<(u32, Vec<Entry>)>> {
        let mut rows = Vec::new();
        let mut visit = |number, framed: &[u8]| rows.push((number, decode(framed)));
        self.log.port.each_row(Table::Outbox, 0..u32::MAX, &mut visit).await?;
        Ok(rows)
    }

    pub async fn empty_outbox(&self, writes: &mut Writes) -> Result<()> {
        self.outbox().await?.into_iter().for_each(|(number, _)| put(number, &[], writes));
        writes.head.sync.iter_mut().for_each(|state| state.unsent = 0);
        Ok(())
    }
}
