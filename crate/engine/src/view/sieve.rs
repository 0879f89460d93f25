//! Tests many records by their numbers, and unpacks few of them.
//!
//! Messages with one label differ only in their ids, times and places. So one of them is unpacked and stands in for the
//! rest. If the test reads times, the stand-in is given each record's own. A record whose id or place may matter is
//! tested as itself.

use foldhash::HashSet;

use super::filter::{Field, Filter, Test};
use crate::ids::Seq;
use crate::index::Index;
use crate::index::entry::Entry;
use crate::index::packed::Flag;

/// Records with one label mostly come together, so only this many stand-ins are kept.
const STAND_INS: usize = 64;

/// What a test reads of a record, besides its label.
#[derive(Default)]
pub struct Reads {
    pub times: bool,
    pub places: bool,
    /// The records that it names by id.
    pub named: HashSet<Seq>,
    /// It asks about ids in some other way.
    pub any_id: bool,
}

impl Reads {
    pub fn add(&mut self, filter: &Filter, index: &Index) {
        match filter {
            Filter::All(parts) | Filter::Any(parts) => parts.iter().for_each(|part| self.add(part, index)),
            Filter::Not(part) => self.add(part, index),
            Filter::Test(Field::At, _) => self.times = true,
            Filter::Test(Field::Document, _) => self.places = true,
            Filter::Test(Field::Id, Test::OneOf(ids)) => {
                self.named.extend(ids.iter().filter_map(|id| Some(index.find(id.as_str()?)?.seq)));
            }
            Filter::Test(field, _) => self.any_id |= *field == Field::Id,
        }
    }
}

pub fn sieve(index: &Index, reads: Reads, test: impl Fn(&Entry) -> bool) -> impl FnMut(&Seq) -> bool {
    let (entries, mut stand_ins) = (&index.entries, Vec::<Option<(u32, Entry, bool)>>::new());
    stand_ins.resize(STAND_INS, None);
    move |seq| {
        let Some(label) = entries.cell(*seq).map(|cell| cell.label) else { return false };
        let outline = (reads.times || reads.places).then(|| entries.outline(*seq)).flatten();
        if reads.any_id
            || !entries.labels.get(label).is_verbatim()
            || reads.named.contains(seq)
            || reads.places && outline.is_some_and(|outline| outline.is(Flag::Placed))
        {
            return entries.peek(*seq).is_some_and(|entry| test(&entry));
        }
        match (&mut stand_ins[label as usize % STAND_INS], outline.filter(|_| reads.times)) {
            (Some((known, _, verdict)), None) if *known == label => *verdict,
            (Some((known, entry, _)), Some(outline)) if *known == label => {
                (entry.at, entry.known_at) = (outline.at, outline.known_at);
                test(entry)
            }
            (place, _) => {
                *place = entries.peek(*seq).map(|entry| (label, entry.clone().into_owned(), test(&entry)));
                place.as_ref().is_some_and(|place| place.2)
            }
        }
    }
}
