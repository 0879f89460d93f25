//! An entry as bytes, which is how the index holds it and how a snapshot stores it. Its label and its place in the
//! order of saying are kept apart, in a [`Cell`].

use purrsist_scan::{Packer, Unpacker};
use uuid::Uuid;

use super::entries::Cell;
use super::entry::{Entry, Indexed};
use super::labels::Label;
use crate::ids::Seq;
use crate::json::{self, to_json};
use crate::record::Place;
use crate::time::{Day, Days, Time};

/// What is needed of an entry to add it to the index. It comes first in the bytes, and reading it allocates nothing.
#[derive(Clone, Copy)]
pub struct Outline {
    pub version: u32,
    pub passages: u32,
    /// The size of its row and of that row's parts.
    pub bytes: [u32; 2],
    pub at: Time,
    pub known_at: Time,
    pub hash: u64,
    flags: u32,
}

#[derive(Clone, Copy)]
pub enum Flag {
    Withheld,
    Deferred,
    Question,
    QuotesMemory,
    Dated,
    Marked,
    Rare,
    Placed,
    /// Its id is a UUID in lower case, and is packed as 16 bytes.
    Uuid,
}

impl Outline {
    pub fn read(from: &mut Unpacker, sorts_at: Time) -> Self {
        let [flags, version, passages, row, parts] = from.numbers();
        let at = Time::from(sorts_at.0 ^ from.number().cast_signed());
        let known_at = Time::from(at.0 ^ from.number().cast_signed());
        Self { version, passages, bytes: [row, parts], at, known_at, hash: from.wide(), flags }
    }

    pub fn is(&self, flag: Flag) -> bool {
        self.flags >> flag as u32 & 1 == 1
    }

    pub fn size(&self) -> u64 {
        u64::from(self.bytes[0]) + u64::from(self.bytes[1])
    }
}

fn text_of(uuid: Uuid) -> std::rc::Rc<str> {
    (&*uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer())).into()
}

pub fn pack(entry: &Entry) -> Vec<u8> {
    let (Entry { text, places, at, .. }, mut packer) = (entry, Packer::default());
    let uuid = Uuid::try_parse(&entry.id).ok().filter(|uuid| text_of(*uuid) == entry.id);
    let flags = [
        (Flag::Withheld, entry.withheld),
        (Flag::Deferred, entry.deferred),
        (Flag::Question, text.is_question),
        (Flag::QuotesMemory, text.quotes_memory),
        (Flag::Dated, !text.dates.is_empty()),
        (Flag::Marked, !entry.marks().is_empty()),
        (Flag::Rare, entry.rare.is_some()),
        (Flag::Placed, !places.is_empty()),
        (Flag::Uuid, uuid.is_some()),
    ];
    let flags = flags.iter().map(|(flag, is_set)| u32::from(*is_set) << *flag as u32).sum();
    packer.numbers(&[flags, entry.version, text.slots.len() as u32, entry.bytes, entry.bytes_apart()]);
    // Each time is stored as its difference from one that is usually the same, which makes it short.
    packer.number((at.0 ^ entry.sorts_at.0).cast_unsigned());
    packer.number((at.0 ^ entry.known_at.0).cast_unsigned());
    packer.wide(text.hash);

    packer.bytes(uuid.as_ref().map_or(entry.id.as_bytes(), |uuid| uuid.as_bytes()));
    packer.text(&entry.rare.as_ref().map(to_json).unwrap_or_default());
    packer.numbers(&[entry.revision, places.len() as u32, text.dates.len() as u32]);
    for Place { document, position } in places {
        packer.text(document);
        packer.wide(position.to_bits());
    }
    for Days { first, last } in &text.dates {
        packer.numbers(&[first, last].map(|day| day.0.cast_unsigned()));
    }
    packer.0
}

/// The entry, less what only a fact has.
pub fn unpack(seq: Seq, cell: &Cell, label: &Label, packed: &[u8]) -> Entry {
    let (mut from, (sorts_at, op)) = (Unpacker::new(packed), cell.moment);
    let outline = Outline::read(&mut from, sorts_at);
    let id = match outline.is(Flag::Uuid) {
        true => text_of(Uuid::from_slice(from.bytes()).unwrap_or_default()),
        false => from.text().into(),
    };
    let rare = Some(from.bytes()).filter(|json| !json.is_empty()).and_then(json::decode);
    let ([revision, place_count, date_count], mut places, mut dates) =
        (from.numbers(), Vec::new(), Vec::new());
    while places.len() < place_count as usize && from.has_more() {
        places.push(Place { document: from.text().into(), position: f64::from_bits(from.wide()) });
    }
    while dates.len() < date_count as usize && from.has_more() {
        let [first, last] = from.numbers().map(|day: u32| Day(day.cast_signed()));
        dates.push(Days { first, last });
    }
    Entry {
        seq,
        id,
        op,
        kind: label.kind,
        version: outline.version,
        revision,
        at: outline.at,
        sorts_at,
        known_at: outline.known_at,
        role: label.role,
        speaker: label.speaker.clone(),
        conversation: label.conversation.clone(),
        scope: label.scope.clone(),
        thread: cell.thread(),
        places: places.into(),
        metadata: label.metadata(),
        withheld: outline.is(Flag::Withheld),
        deferred: outline.is(Flag::Deferred),
        rare,
        bytes: outline.bytes[0],
        text: Indexed {
            slots: cell.first_slot..cell.first_slot + outline.passages,
            hash: outline.hash,
            is_question: outline.is(Flag::Question),
            quotes_memory: outline.is(Flag::QuotesMemory),
            dates: dates.into(),
        },
        fact: None,
    }
}
