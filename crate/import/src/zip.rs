//! Reads a zip from front to back, by its local headers, and opens only its lists of conversations.
//!
//! Zip libraries start from the directory at the end, which a stream reaches last. Inflating happens here, not
//! in the host, because only the inflater knows where an entry of no stated size ends.

use crc32fast::Hasher;
use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

use crate::batch::Sink;
use crate::file::File;
use crate::{Error, Result};

const ENTRY: &[u8] = b"PK\x03\x04";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
/// The directory, and the ends of an archive that has no entries.
const ENDS: [&[u8]; 3] = [b"PK\x01\x02", b"PK\x05\x06", b"PK\x06\x06"];

/// Exports shrink about tenfold, and deflate can reach a thousandfold.
const EXPANSION: u64 = 200;
const FREE_BYTES: u64 = 32 << 20;

pub fn begins(bytes: &[u8]) -> bool {
    bytes.starts_with(ENTRY) || ENDS.iter().any(|end| bytes.starts_with(end))
}

struct Entry {
    /// `None` when it is passed over.
    file: Option<File>,
    inflater: Option<Box<InflateState>>,
    /// Its packed size and checksum, unless they follow it in a descriptor.
    stated: Option<(u64, u32)>,
    read: u64,
    checksum: Hasher,
}

#[derive(Default)]
enum State {
    #[default]
    Header,
    Data(Box<Entry>),
    Descriptor(Box<Entry>),
    Directory,
}

#[derive(Default)]
pub struct Archive {
    state: State,
    held: Vec<u8>,
    packed: u64,
    unpacked: u64,
    found: bool,
}

fn damaged() -> Error {
    Error::invalid("The zip is damaged or cut short. Download it again.")
}

fn number(bytes: &[u8], at: usize, width: usize) -> Option<u64> {
    Some(bytes.get(at..at + width)?.iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
}

/// `conversations.json` or `conversations-001.json`, in any folder.
fn is_wanted(name: &[u8]) -> bool {
    let name = name.rsplit(|byte| matches!(byte, b'/' | b'\\')).next().unwrap_or(name).to_ascii_lowercase();
    let number = name.strip_prefix(b"conversations").and_then(|rest| rest.strip_suffix(b".json"));
    number.is_some_and(|number| number.iter().all(|byte| b"-_0123456789".contains(byte)))
}

impl Archive {
    pub fn push(&mut self, bytes: &[u8], sink: &mut Sink) -> Result<()> {
        let mut held = std::mem::take(&mut self.held);
        held.extend(bytes);
        let mut rest = &held[..];
        while self.advance(&mut rest, sink)? {}
        self.held = rest.to_vec();
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.state {
            State::Directory if self.found => Ok(()),
            State::Directory => Err(Error::invalid(
                "The zip holds no conversations.json. Unpack it, and import the file or the zip that is inside.",
            )),
            _ => Err(damaged()),
        }
    }

    /// Says whether it can go on without more bytes.
    fn advance(&mut self, rest: &mut &[u8], sink: &mut Sink) -> Result<bool> {
        let (state, moved) = match std::mem::take(&mut self.state) {
            State::Header if rest.len() < 4 => (State::Header, false),
            State::Header if rest.starts_with(ENTRY) => match header(rest)? {
                Some(entry) => (State::Data(Box::new(entry)), true),
                None => (State::Header, false),
            },
            State::Header if begins(rest) => (State::Directory, true),
            State::Header => return Err(damaged()),
            State::Data(mut entry) => match (self.data(&mut entry, rest, sink)?, entry.stated) {
                (false, _) => (State::Data(entry), false),
                (true, None) => (State::Descriptor(entry), true),
                (true, Some((_, checksum))) => (self.close(*entry, checksum, sink)?, true),
            },
            State::Descriptor(entry) => match descriptor(rest)? {
                Some(checksum) => (self.close(*entry, checksum, sink)?, true),
                None => (State::Descriptor(entry), false),
            },
            State::Directory => {
                *rest = &[];
                (State::Directory, false)
            }
        };
        self.state = state;
        Ok(moved)
    }

    /// Says whether the entry's data has ended.
    fn data(&mut self, entry: &mut Entry, rest: &mut &[u8], sink: &mut Sink) -> Result<bool> {
        let Entry { file, inflater, stated, read, checksum } = entry;
        let mut write = |bytes: &[u8]| {
            let Some(file) = file.as_mut() else { return Ok(()) };
            checksum.update(bytes);
            file.push(bytes, sink)
        };
        let Some(inflater) = inflater else {
            let (length, ended) = match stated {
                Some((size, _)) if *size - *read <= rest.len() as u64 => ((*size - *read) as usize, true),
                Some(_) => (rest.len(), false),
                None => before_descriptor(rest, *read),
            };
            write(&rest[..length])?;
            (*read, *rest) = (*read + length as u64, &rest[length..]);
            return Ok(ended);
        };
        let mut output = vec![0; 32 << 10];
        loop {
            let result = inflate(inflater, rest, &mut output, MZFlush::None);
            *rest = &rest[result.bytes_consumed..];
            self.packed += result.bytes_consumed as u64;
            self.unpacked += result.bytes_written as u64;
            if self.unpacked > FREE_BYTES + self.packed * EXPANSION {
                return Err(Error::limit(format!(
                    "The zip unpacks to over the limit of {EXPANSION} times its size. If you trust it, unpack it \
                     and import conversations.json."
                )));
            }
            write(&output[..result.bytes_written])?;
            match result.status {
                Ok(MZStatus::StreamEnd) => return Ok(true),
                Ok(_) if result.bytes_consumed + result.bytes_written > 0 => {}
                Ok(_) | Err(MZError::Buf) => return Ok(false),
                Err(_) => return Err(damaged()),
            }
        }
    }

    fn close(&mut self, entry: Entry, checksum: u32, sink: &mut Sink) -> Result<State> {
        if let Some(file) = entry.file {
            if entry.checksum.finalize() != checksum {
                // Any of them may be the wrong one, and its id would keep the right one out.
                sink.discard();
                return Err(damaged());
            }
            file.finish(sink)?;
            sink.seal();
            self.found = true;
        }
        Ok(State::Header)
    }
}

/// Takes a local header, once all of it is there.
fn header(rest: &mut &[u8]) -> Result<Option<Entry>> {
    let bytes = *rest;
    let field = |at, width| number(bytes, at, width).unwrap_or(0);
    let name_end = 30 + field(26, 2) as usize;
    let Some((head, data)) = bytes.split_at_checked(name_end + field(28, 2) as usize) else {
        return Ok(None);
    };
    let (flags, method, wanted) = (field(6, 2), field(8, 2), is_wanted(&head[30..name_end]));
    let size = match field(18, 4) {
        _ if flags & 8 != 0 => None,
        0xffff_ffff => Some(zip64_size(&head[name_end..]).ok_or_else(damaged)?),
        size => Some(size),
    };
    let is_readable = flags & 1 == 0 && matches!(method, 0 | 8);
    if wanted && !is_readable {
        return Err(Error::invalid(
            "The zip has a password, or a compression other than deflate. Unpack it, and import conversations.json.",
        ));
    }
    *rest = data;
    let inflates = is_readable && method == 8 && (wanted || size.is_none());
    Ok(Some(Entry {
        file: wanted.then(File::default),
        inflater: inflates.then(|| InflateState::new_boxed(DataFormat::Raw)),
        stated: size.map(|size| (size, field(14, 4) as u32)),
        read: 0,
        checksum: Hasher::new(),
    }))
}

fn zip64_size(mut extra: &[u8]) -> Option<u64> {
    while number(extra, 0, 2)? != 1 {
        extra = extra.get(4 + number(extra, 2, 2)? as usize..)?;
    }
    number(extra, if number(extra, 2, 2)? >= 16 { 12 } else { 4 }, 8)
}

/// An entry that is not inflated ends at the descriptor that states the size so far.
fn before_descriptor(bytes: &[u8], read: u64) -> (usize, bool) {
    let ends = |(at, window): (usize, &[u8])| {
        window.starts_with(DESCRIPTOR) && number(window, 8, 4) == Some((read + at as u64) & 0xffff_ffff)
    };
    let end = bytes.windows(12).enumerate().position(ends);
    (end.unwrap_or(bytes.len().saturating_sub(11)), end.is_some())
}

/// Takes a descriptor and gives its checksum. Writers differ on when its sizes are 64 bits: what follows tells.
fn descriptor(rest: &mut &[u8]) -> Result<Option<u32>> {
    if rest.len() < 28 {
        return Ok(None);
    }
    let fields = rest.strip_prefix(DESCRIPTOR).unwrap_or(rest);
    *rest = [&fields[12..], &fields[20..]].into_iter().find(|next| begins(next)).ok_or_else(damaged)?;
    Ok(number(fields, 0, 4).map(|checksum| checksum as u32))
}
