//! The snapshot of records: what the index holds of a run of records, in a form that loads without reading their text.
//! Entries and postings are stored as the index holds them, so loading is mostly copying.
//!
//! It is only a cache, so its form may change with any release. One from another release is made again.

use std::ops::Range;

use foldhash::HashMap;
use purrsist_scan::{Packer, Unpacker};

use super::cache::make_room;
use super::entries::{Cell, HalfKey};
use super::entry::Passage;
use super::packed::{Flag, Outline};
use super::records::Packed;
use super::{Index, Slot};
use crate::ids::{Key, OpId, Seq};
use crate::language::{self, LanguageSet, Says};
use crate::log::table::{Row, Table};
use crate::record::Moment;
use crate::time::{Time, TimeZone};

/// A snapshot has the words, stems, dates and classes that this release reads in a text. Raise the number after the
/// plus when that reading changes between releases.
pub fn release() -> &'static str {
    static RELEASE: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    RELEASE.get_or_init(|| {
        format!("{}+5.{:x}", env!("CARGO_PKG_VERSION"), crate::ids::hash(language::classify::WEIGHTS))
    })
}

/// Each id is stored as its difference from one that is usually near, which makes it short.
fn pack_op(op: OpId, near: OpId, packer: &mut Packer) {
    packer.number(op.clock ^ near.clock);
    packer.number(op.writer ^ near.writer);
}

fn unpack_op(near: OpId, from: &mut Unpacker) -> OpId {
    OpId { clock: from.number() ^ near.clock, writer: from.number() ^ near.writer }
}

impl Index {
    /// The snapshot of rows of records. A damaged row has no value.
    pub fn record_snapshot(rows: &[(u32, Option<Vec<u8>>)], zone: &dyn TimeZone) -> Vec<u8> {
        let mut index = Self::default();
        rows.iter().for_each(|(seq, value)| index.put(Row(Table::Record, *seq), value.as_deref(), zone));

        let [mut snapshot, mut labels, mut entries, mut words, mut whole] = <[Packer; 5]>::default();
        let (mut numbers, mut last) = (HashMap::default(), Moment::default());
        for (seq, value) in rows.iter().map(|(seq, value)| (Seq(*seq), value)) {
            let label = index.entries.label(seq);
            if let Some((cell, label)) = index.entries.cell(seq).zip(label) {
                let count = numbers.len() as u32;
                let number = *numbers.entry(cell.label).or_insert_with(|| {
                    labels.bytes(&label.packed);
                    count
                });
                index.pack_record(seq, number, std::mem::replace(&mut last, cell.moment), zone, &mut entries);
            }
            // Facts and summaries are also stored whole, because the index needs more of them than an entry. A damaged
            // row is stored empty.
            if !label.is_some_and(|label| label.is_verbatim()) {
                whole.number(seq.0.into());
                whole.bytes(label.and(value.as_deref()).unwrap_or_default());
            }
        }
        for word in index.vocabulary.all() {
            let stem = language::stem(&word.text);
            let kept = stem.bytes().zip(word.text.bytes()).take_while(|(a, b)| a == b).count();
            let kept = stem.floor_char_boundary(kept);
            words.text(&word.text);
            words.numbers(&[kept as u32, u8::from(word.traits).into()]);
            words.bytes(&stem.as_bytes()[kept..]);
            words.bytes(word.postings.bytes());
        }
        let parts = [release().as_bytes(), &labels.0, &entries.0, &words.0, &whole.0];
        parts.iter().for_each(|part| snapshot.bytes(part));
        snapshot.0
    }

    fn pack_record(&self, seq: Seq, label: u32, before: Moment, zone: &dyn TimeZone, packer: &mut Packer) {
        let Some((entry, (_, packed))) = self.peek(seq).zip(self.entries.packed(seq)) else { return };
        let exchange = self.threads.exchange(&entry);
        packer.numbers(&[seq.0, label, HalfKey::of(Key::of(&entry.id)).0, exchange.is_some().into()]);
        packer.number((entry.sorts_at.0 ^ before.0.0).cast_unsigned());
        pack_op(entry.op, before.1, packer);
        exchange.iter().for_each(|exchange| pack_op(*exchange, entry.op, packer));
        packer.bytes(packed);
        if !entry.text.dates.is_empty() {
            // "Yesterday" was counted from a day that depends on the time zone.
            packer.numbers(&[entry.at.day(zone).0.cast_unsigned()]);
        }
        for slot in entry.text.slots.clone() {
            let &Passage { words, tokens, traits, says, languages, names, .. } = self.passage(slot);
            packer
                .numbers(&[words, tokens, u8::from(traits).into(), languages.0, names.into()].map(u32::from));
            packer.bytes(&says.to_bytes());
        }
    }

    /// Adds the records with these numbers, which follow all that are here. If the snapshot is of another release or
    /// time zone, nothing changes.
    pub fn load_record_snapshot(&mut self, numbers: Range<u32>, bytes: &[u8], zone: &dyn TimeZone) -> bool {
        let mut snapshot = Unpacker::new(bytes);
        let is_own = snapshot.text() == release();
        let [mut labels, entries, words, mut whole] = [(); 4].map(|()| Unpacker::new(snapshot.bytes()));
        let labels: Vec<_> = std::iter::from_fn(|| labels.has_more().then(|| labels.bytes())).collect();
        let first = self.passages.len();
        let records = (is_own && snapshot.is_intact())
            .then(|| unpack_records(entries, numbers.clone(), labels.len(), zone, &mut self.passages));
        let Some(records) = records.flatten() else {
            self.passages.truncate(first);
            return false;
        };
        self.vocabulary.append(words, first as Slot..self.passages.len() as Slot);
        let labels: Vec<_> = labels.iter().map(|label| self.entries.labels.intern(label)).collect();
        for (mut record, passages) in records {
            record.cell.label = labels[record.cell.label as usize];
            self.unembedded.set(record.seq, passages > 0);
            self.link(record, None);
        }
        while whole.has_more() {
            let ([seq], row) = (whole.numbers(), whole.bytes());
            if numbers.contains(&seq) {
                self.put(Row(Table::Record, seq), Some(row), zone);
            }
        }
        true
    }
}

/// Each record with the number of its passages, which are appended. Its label is still the snapshot's own number.
fn unpack_records<'a>(
    mut from: Unpacker<'a>,
    mut numbers: Range<u32>,
    labels: usize,
    zone: &dyn TimeZone,
    passages: &mut Vec<Passage>,
) -> Option<Vec<(Packed<'a>, u32)>> {
    let (mut records, mut moment) = (Vec::with_capacity(numbers.len()), Moment::default());
    while from.has_more() {
        let [seq, label, key, has_exchange] = from.numbers();
        (numbers.contains(&seq) && (label as usize) < labels).then_some(())?;
        numbers.start = seq + 1;
        moment = (Time::from(moment.0.0 ^ from.number().cast_signed()), unpack_op(moment.1, &mut from));
        let exchange = (has_exchange == 1).then(|| unpack_op(moment.1, &mut from));
        let bytes = from.bytes();
        let outline = Outline::read(&mut Unpacker::new(bytes), moment.0);
        if outline.is(Flag::Dated) {
            (from.numbers() == [outline.at.day(zone).0.cast_unsigned()]).then_some(())?;
        }
        let cell = Cell::new(moment, label, passages.len() as Slot);
        for _ in 0..outline.passages {
            let [words, tokens, traits, languages, names] = from.numbers();
            make_room(passages, 1);
            passages.push(Passage {
                words: words as u16,
                tokens: tokens as u16,
                traits: (traits as u8).into(),
                says: Says::from_bytes(from.bytes()),
                languages: LanguageSet(languages as u16),
                names: names as u8,
                ..Passage::default()
            });
            from.is_intact().then_some(())?;
        }
        records.push((Packed { seq: Seq(seq), key: HalfKey(key), cell, exchange, bytes }, outline.passages));
    }
    from.is_intact().then_some(records)
}
