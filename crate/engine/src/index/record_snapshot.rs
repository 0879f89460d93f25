//! The snapshot of records: what the index holds of a run of records, in a form that loads without reading their text.
//!
//! It is only a cache, so its form may change with any release. One from another release is made again.

use std::ops::Range;
use std::rc::Rc;

use purrsist_scan::{Packer, Unpacker};

use super::entry::{Entry, Indexed, Passage};
use super::{Index, Slot};
use crate::ids::{OpId, Seq};
use crate::json::to_json;
use crate::language::{LanguageSet, Says};
use crate::log::table::{Row, Table};
use crate::record::{Kind, Place, Role};
use crate::time::{Day, Days, Time, TimeZone};
use crate::{json, language};

const ROLES: [Role; 5] = [Role::User, Role::Assistant, Role::System, Role::Developer, Role::Tool];

/// A snapshot has the words, stems, dates and classes that this release reads in a text. Raise the number after the
/// plus when that reading changes between releases.
fn release() -> String {
    format!("{}+4.{:x}", env!("CARGO_PKG_VERSION"), crate::ids::hash(language::classify::WEIGHTS))
}

impl Index {
    /// The snapshot of rows of records. A damaged row has no value.
    pub fn record_snapshot(rows: &[(u32, Option<Vec<u8>>)], zone: &dyn TimeZone) -> Vec<u8> {
        let mut index = Self::default();
        rows.iter().for_each(|(seq, value)| index.put(Row(Table::Record, *seq), value.as_deref(), zone));

        let [mut snapshot, mut entries, mut words, mut whole] = <[Packer; 4]>::default();
        let mut last = None;
        for (seq, value) in rows {
            let entry = index.get(Seq(*seq));
            if let Some(entry) = entry {
                index.pack_entry(entry, last.replace(entry), zone, &mut entries);
            }
            // Facts and summaries are also stored whole, because the index needs more of them than an entry. A damaged
            // row is stored empty.
            if !entry.is_some_and(|entry| matches!(entry.kind, Kind::Message | Kind::Document)) {
                whole.number((*seq).into());
                whole.bytes(entry.and(value.as_deref()).unwrap_or_default());
            }
        }
        for word in index.vocabulary.words.iter().flatten() {
            let stem = language::stem(&word.text);
            let kept = stem.bytes().zip(word.text.bytes()).take_while(|(a, b)| a == b).count();
            let kept = stem.floor_char_boundary(kept);
            words.text(&word.text);
            words.numbers(&[kept as u32, u8::from(word.traits).into()]);
            words.bytes(&stem.as_bytes()[kept..]);
            words.bytes(word.postings.bytes());
        }
        [release().as_bytes(), &entries.0, &words.0, &whole.0].iter().for_each(|part| snapshot.bytes(part));
        snapshot.0
    }

    fn pack_entry(&self, entry: &Entry, before: Option<&Entry>, zone: &dyn TimeZone, packer: &mut Packer) {
        let Entry { seq, version, revision, bytes, text, places, op, .. } = entry;
        let role = ROLES.iter().position(|role| entry.role == Some(*role)).unwrap_or(ROLES.len()) as u32;
        let exchange = self.threads.exchange(entry);
        let flags = [
            entry.withheld,
            entry.deferred,
            text.is_question,
            entry.kind == Kind::Document,
            text.quotes_memory,
        ];
        packer.numbers(&[seq.0, *version, *revision, *bytes, role, exchange.is_some().into()]);
        packer.numbers(&flags.map(u32::from));
        // Each is stored as its difference from one that is usually near, which makes it short.
        let (earlier, exchange) =
            (before.map(|before| before.op).unwrap_or_default(), exchange.unwrap_or(*op));
        let [at, sorts_at, known_at] =
            [entry.at, entry.sorts_at, entry.known_at].map(|time| time.0.cast_unsigned());
        for wide in [at, sorts_at ^ at, known_at ^ at, text.hash] {
            packer.number(wide);
        }
        for (own, near) in [(*op, earlier), (exchange, *op)] {
            packer.number(own.clock ^ near.clock);
            packer.number(own.writer ^ near.writer);
        }
        packer.text(&entry.rare.as_ref().map(to_json).unwrap_or_default());
        packer.text(&entry.id);
        for name in [&entry.speaker, &entry.conversation, &entry.scope] {
            packer.number(name.is_some().into());
            name.iter().for_each(|name| packer.text(name));
        }
        let is_repeat = before.is_some_and(|before| before.metadata == entry.metadata);
        packer.text(&if is_repeat { String::new() } else { to_json(&entry.metadata.as_deref()) });

        packer.numbers(&[places.len(), text.dates.len(), text.slots.len()].map(|count| count as u32));
        for Place { document, position } in places {
            packer.text(document);
            packer.number(position.to_bits());
        }
        for Days { first, last } in &text.dates {
            // "Yesterday" was counted from a day that depends on the time zone.
            packer.numbers(&[*first, *last, entry.at.day(zone)].map(|day| day.0.cast_unsigned()));
        }
        for Passage { words, tokens, traits, says, languages, names, .. } in
            text.slots.clone().map(|slot| *self.passage(slot))
        {
            packer.numbers(&[
                words.into(),
                tokens.into(),
                u8::from(traits).into(),
                languages.0.into(),
                names.into(),
            ]);
            packer.bytes(&says.to_bytes());
        }
    }

    /// Adds the records with these numbers, which follow all that are here. If the snapshot is of another release or
    /// time zone, nothing changes.
    pub fn load_record_snapshot(&mut self, numbers: Range<u32>, bytes: &[u8], zone: &dyn TimeZone) -> bool {
        let mut snapshot = Unpacker::new(bytes);
        let is_own = snapshot.text() == release();
        let [mut entries, mut words, mut whole] = [(); 3].map(|()| Unpacker::new(snapshot.bytes()));
        let (first, mut outlines, mut next) = (self.passages.len(), Vec::new(), numbers.start);
        while is_own && entries.has_more() {
            let before = outlines.last().map(|(entry, _): &(Box<Entry>, _)| &**entry);
            let outline = unpack_entry(&mut entries, before, zone, &mut self.passages);
            let Some(outline) = outline.filter(|(entry, _)| (next..numbers.end).contains(&entry.seq.0))
            else {
                self.passages.truncate(first);
                return false;
            };
            next = outline.0.seq.0 + 1;
            outlines.push(outline);
        }
        if !is_own || !snapshot.is_intact() {
            self.passages.truncate(first);
            return false;
        }
        let (vocabulary, slots) = (&mut self.vocabulary, first as Slot..self.passages.len() as Slot);
        while words.has_more() {
            let (word, [kept, traits], ending, postings) =
                (words.text(), words.numbers(), words.bytes(), words.bytes());
            let id = vocabulary.ids.get(word).copied().unwrap_or_else(|| {
                let stem =
                    [word.get(..kept as usize).unwrap_or(word), str::from_utf8(ending).unwrap_or_default()];
                vocabulary.enter(word, &stem.concat(), (traits as u8).into())
            });
            if let Some(word) = &mut vocabulary.words[id as usize] {
                word.postings.append(postings, slots.clone());
            }
        }
        for (entry, exchange) in outlines {
            self.await_vectors(entry.seq, &entry.text);
            self.link(entry, exchange);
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

/// An entry and its exchange. Its passages are appended. A fact or summary is completed from its row.
fn unpack_entry(
    from: &mut Unpacker,
    before: Option<&Entry>,
    zone: &dyn TimeZone,
    passages: &mut Vec<Passage>,
) -> Option<(Box<Entry>, Option<OpId>)> {
    let [seq, version, revision, bytes, role, has_exchange] = from.numbers();
    let [withheld, deferred, is_question, is_document, quotes_memory] =
        from.numbers().map(|flag: u32| flag == 1);
    let [at, sorts_at, known_at, hash] = [(); 4].map(|()| from.number());
    let [at, sorts_at, known_at] =
        [at, sorts_at ^ at, known_at ^ at].map(|time| Time::from(time.cast_signed()));
    let mut op_near =
        |near: OpId| OpId { clock: from.number() ^ near.clock, writer: from.number() ^ near.writer };
    let op = op_near(before.map(|before| before.op).unwrap_or_default());
    let exchange = op_near(op);
    let rare = match from.bytes() {
        [] => None,
        text => Some(json::decode(text)?),
    };
    let id = from.text().into();
    let [speaker, conversation, scope] =
        [(); 3].map(|()| (from.number() == 1).then(|| Rc::from(from.text())));
    let metadata = match from.bytes() {
        [] => before?.metadata.clone(),
        text => json::decode::<Option<_>>(text)?.map(Rc::new),
    };
    let (mut places, mut dates) = (Vec::new(), Vec::new());
    let (first, counts) = (passages.len() as Slot, from.numbers::<3>());
    for (list, count) in counts.into_iter().enumerate() {
        for _ in 0..count {
            match list {
                0 => places
                    .push(Place { document: from.text().into(), position: f64::from_bits(from.number()) }),
                1 => {
                    let [first, last, today] = from.numbers().map(|day: u32| Day(day.cast_signed()));
                    dates.push((today == at.day(zone)).then_some(Days { first, last })?);
                }
                _ => {
                    let [words, tokens, traits, languages, names] =
                        from.numbers().map(|number: u32| number as u16);
                    let (traits, languages, names) =
                        ((traits as u8).into(), LanguageSet(languages), names as u8);
                    let says = Says::from_bytes(from.bytes());
                    passages.push(Passage {
                        words,
                        tokens,
                        traits,
                        says,
                        languages,
                        names,
                        ..Passage::default()
                    });
                }
            }
            from.is_intact().then_some(())?;
        }
    }
    let role = ROLES.get(role as usize).copied();
    let entry = Entry {
        seq: Seq(seq),
        id,
        op,
        kind: match (role, is_document) {
            (Some(_), _) => Kind::Message,
            (None, true) => Kind::Document,
            (None, _) => Kind::Fact,
        },
        version,
        revision,
        at,
        sorts_at,
        known_at,
        role,
        speaker,
        conversation,
        scope,
        thread: None,
        places: places.into(),
        metadata,
        withheld,
        deferred,
        rare,
        bytes,
        text: Indexed {
            slots: first..passages.len() as Slot,
            hash,
            is_question,
            quotes_memory,
            dates: dates.into(),
        },
        fact: None,
    };
    from.is_intact().then(|| (Box::new(entry), (has_exchange == 1).then_some(exchange)))
}
