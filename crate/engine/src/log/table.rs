//! Keys and framing. A row of any size is checksummed and cut into chunks that every store can hold.

use serde::{Deserialize, Serialize};

use crate::ids::hash;
use crate::limits;
use crate::store::Write;

/// Half of the smallest limit on a value among our stores.
const CHUNK: usize = 512 << 10;
/// A row starts with its length (4 bytes) and its checksum (8 bytes).
const HEADER: usize = 12;
const PARTS: u8 = b'p';

/// The order is the one in which rows must reach the index: each may refer to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[repr(u8)]
pub enum Table {
    Record = b'r',
    Erasure = b'e',
    /// Only until a store of format 1 is upgraded.
    OldTombstone = b't',
    Vectors = b'v',
    Word = b'w',
    #[serde(rename = "derivation")]
    Receipt = b'x',
    #[serde(rename = "graph")]
    Hnsw = b'y',
    RecordSnapshot = b'R',
    VectorsSnapshot = b'V',
    TailSnapshot = b'S',
    /// Only until a store of format 1 is upgraded.
    #[serde(rename = "wordSnapshot")]
    OldWordSnapshot = b'W',
    Log = b'l',
    Outbox = b'o',
}

impl Table {
    /// The tables that the index mirrors.
    pub const INDEXED: [Self; 5] = [Self::Record, Self::Vectors, Self::Word, Self::Receipt, Self::Hnsw];
    /// The tables that are made by one embedding model and mean nothing to another.
    pub const EMBEDDED: [Self; 4] = [Self::Vectors, Self::Word, Self::Hnsw, Self::VectorsSnapshot];

    /// The tables that hold this one's snapshots, that of the longest first.
    pub fn snapshots(self) -> &'static [Self] {
        match self {
            Self::Record => &[Self::RecordSnapshot, Self::TailSnapshot],
            Self::Vectors => &[Self::VectorsSnapshot],
            _ => &[],
        }
    }

    /// Whether the keys that begin with this byte are those of snapshots, words, segments or parts.
    pub fn has_large_rows(first: u8) -> bool {
        first.is_ascii_uppercase() || [Self::Word as u8, Self::Hnsw as u8, PARTS].contains(&first)
    }

    pub fn removal(self) -> Write {
        let (start, end) = self.bounds();
        Write::DeleteRange { start, end }
    }

    pub fn bounds(self) -> (Vec<u8>, Vec<u8>) {
        (vec![self as u8], vec![self as u8 + 1])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Row(pub Table, pub u32);

impl Row {
    pub fn key(self, chunk: usize) -> Vec<u8> {
        [&[self.0 as u8][..], &self.1.to_be_bytes(), &(chunk as u16).to_be_bytes()].concat()
    }

    /// The row's number and the chunk's, from a key of a known table.
    pub fn parse(key: &[u8]) -> Option<(u32, u16)> {
        let [_, a, b, c, d, e, f] = *key else { return None };
        Some((u32::from_be_bytes([a, b, c, d]), u16::from_be_bytes([e, f])))
    }

    /// Whether the row's number is within the limit. A key has no checksum, but a damaged one usually fails this.
    pub fn is_possible(self) -> bool {
        matches!(self.0, Table::Log | Table::Erasure | Table::Outbox)
            || self.1 as usize <= limits::NUMBERS.most
    }

    /// Removes every chunk.
    pub fn removal(self) -> Write {
        Write::DeleteRange { start: self.key(0), end: self.key(u16::MAX.into()) }
    }

    pub fn put(self, value: &[u8], writes: &mut Vec<Write>) {
        put_chunks(&|chunk| self.key(chunk), value, writes);
    }
}

/// A row that belongs to a record's: the record's number, and its own. Its key begins with the record's number, so even
/// a record that cannot be read is erased with all its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part(pub u32, pub u32);

impl Part {
    pub fn key(self, chunk: usize) -> Vec<u8> {
        [&[PARTS][..], &self.0.to_be_bytes(), &self.1.to_be_bytes(), &(chunk as u16).to_be_bytes()].concat()
    }

    pub fn removal(self) -> Write {
        Write::DeleteRange { start: self.key(0), end: self.key(u16::MAX.into()) }
    }

    pub fn removal_of_all(record: u32) -> Write {
        Write::DeleteRange { start: Self(record, 0).key(0), end: Self(record, u32::MAX).key(u16::MAX.into()) }
    }

    pub fn put(self, value: &[u8], writes: &mut Vec<Write>) {
        put_chunks(&|chunk| self.key(chunk), value, writes);
    }
}

fn put_chunks(key: &dyn Fn(usize) -> Vec<u8>, value: &[u8], writes: &mut Vec<Write>) {
    let (first, rest) = value.split_at(value.len().min(CHUNK - HEADER));
    let first = [&(value.len() as u32).to_le_bytes()[..], &hash(value).to_le_bytes(), first].concat();
    let chunks = std::iter::once(first).chain(rest.chunks(CHUNK).map(<[u8]>::to_vec));
    writes.extend(chunks.enumerate().map(|(chunk, value)| Write::Put { key: key(chunk), value }));
}

/// How many chunks the row that begins with `first` claims to have.
pub fn chunk_count(first: &[u8]) -> usize {
    let length = first.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize);
    length.saturating_add(HEADER).div_ceil(CHUNK)
}

/// What stands where a row's value should be, whether or not it matches its checksum.
pub fn unchecked(framed: &[u8]) -> &[u8] {
    framed.get(HEADER..).unwrap_or_default()
}

/// The value in a row's joined chunks, unless they are damaged.
pub fn unframe(framed: &[u8]) -> Option<&[u8]> {
    let (length, rest) = framed.split_first_chunk()?;
    let (checksum, value) = rest.split_first_chunk()?;
    (u32::from_le_bytes(*length) as usize == value.len() && u64::from_le_bytes(*checksum) == hash(value))
        .then_some(value)
}
