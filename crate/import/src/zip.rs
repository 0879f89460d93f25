//! Reads a zip from front to back, by its local headers, and opens only its lists of conversations, its
//! histories, and the zips that may hold some.
//!
//! No library reads every layout from pushed bytes. `zip` pulls from a blocking reader, `rc-zip` needs an entry's size
//! before its data, and `async_zip` refuses a stored entry with a data descriptor, as a zip inside a zip may be.
//! Inflating happens here, not in the host, because only the inflater knows where an entry of no stated size ends.

use crc32fast::Hasher;
use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

use crate::batch::Sink;
use crate::file::File;
use crate::formats::gemini;
use crate::probe::Probe;
use crate::{Error, Format, Result};

const ENTRY: &[u8] = b"PK\x03\x04";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
/// The directory, and the ends of an archive that has no entries.
const ENDS: [&[u8]; 3] = [b"PK\x01\x02", b"PK\x05\x06", b"PK\x06\x06"];

/// Exports shrink about tenfold, and deflate can reach a thousandfold.
const EXPANSION: u64 = 200;
const FREE_BYTES: u64 = 32 << 20;
/// How many zips may lie around a zip. OpenAI's privacy portal puts one around it, and a user may add another.
const DEPTH: usize = 2;

pub fn begins(bytes: &[u8]) -> bool {
    bytes.starts_with(ENTRY) || ENDS.iter().any(|end| bytes.starts_with(end))
}

enum Content {
    PassedOver,
    /// JSON under another name, which may be a history.
    Undecided(Box<Probe>),
    Conversations(Box<File>),
    Zip(Box<Level>),
}

struct Entry {
    name: String,
    content: Content,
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
    outermost: Level,
    expansion: Expansion,
}

/// One zip, which may lie in another.
#[derive(Default)]
struct Level {
    depth: usize,
    state: State,
    held: Vec<u8>,
    found: bool,
}

/// Holds all levels to the size of the outermost, since their ratios would multiply.
#[derive(Default)]
struct Expansion {
    packed: u64,
    unpacked: u64,
    /// What inner zips have unpacked beyond their share. Bytes long past earn them nothing, or one piece could unpack
    /// to more than memory holds.
    excess: u64,
}

impl Expansion {
    fn count(&mut self, depth: usize, read: usize, written: usize) -> Result<()> {
        let (read, written) = (read as u64, written as u64);
        self.unpacked += written;
        if depth == 0 {
            self.packed += read;
            self.excess = self.excess.saturating_sub(read * EXPANSION);
        } else {
            self.excess += written;
        }
        if self.unpacked > FREE_BYTES + self.packed * EXPANSION || self.excess > FREE_BYTES {
            return Err(Error::limit(format!(
                "The zip unpacks to over the limit of {EXPANSION} times its size. If you trust it, unpack it and \
                 import conversations.json."
            )));
        }
        Ok(())
    }
}

fn damaged() -> Error {
    Error::invalid("The zip is damaged or cut short. Download it again.")
}

fn number(bytes: &[u8], at: usize, width: usize) -> Option<u64> {
    Some(bytes.get(at..at + width)?.iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
}

fn base_name(name: &str) -> String {
    name.rsplit(['/', '\\']).next().unwrap_or(name).to_ascii_lowercase()
}

fn content_of(name: &str, depth: usize) -> Content {
    let name = base_name(name);
    let number = name.strip_prefix("conversations").and_then(|rest| rest.strip_suffix(".json"));
    // ChatGPT names so what the user uploaded, which may be anybody's chats. macOS adds a "._" twin to each file.
    let is_foreign = ["file-", "file_", "files_", "._"].iter().any(|start| name.starts_with(start));
    if number.is_some_and(|number| number.bytes().all(|byte| b"-_0123456789".contains(&byte))) {
        Content::Conversations(Box::default())
    } else if name.ends_with(".zip") && !is_foreign && depth < DEPTH {
        Content::Zip(Box::new(Level { depth: depth + 1, ..Level::default() }))
    } else if (name.ends_with(".json") || name.ends_with(".jsonl")) && !is_foreign {
        Content::Undecided(Box::default())
    } else {
        Content::PassedOver
    }
}

impl Archive {
    pub fn push(&mut self, bytes: &[u8], sink: &mut Sink) -> Result<()> {
        self.outermost.push(bytes, &mut self.expansion, sink)
    }

    pub fn finish(self, sink: &mut Sink) -> Result<()> {
        self.outermost.finish()?;
        if self.outermost.found {
            return Ok(());
        }
        if sink.notes.is_takeout {
            return Err(Error::invalid(format!(
                "The Takeout zip holds no Gemini activity as JSON. {}",
                gemini::HOW_TO_EXPORT
            )));
        }
        Err(Error::invalid(format!(
            "The zip holds no conversations.json and no chat log{}. If the export came in several parts, import the one that is named \
             after conversations. Otherwise unpack it, and import the file that is inside.",
            sink.notes
                .unread_examples()
                .map(|names| format!(", but files such as {names}"))
                .unwrap_or_default()
        )))
    }
}

impl Entry {
    fn write(&mut self, bytes: &[u8], expansion: &mut Expansion, sink: &mut Sink) -> Result<()> {
        let result = match &mut self.content {
            Content::PassedOver => return Ok(()),
            Content::Undecided(_) => self.probe(bytes, false, sink),
            Content::Conversations(file) => file.push(bytes, sink),
            Content::Zip(zip) => zip.push(bytes, expansion, sink),
        };
        self.checksum.update(bytes);
        result.or_else(|error| self.pass_over(error))
    }

    fn probe(&mut self, bytes: &[u8], last: bool, sink: &mut Sink) -> Result<()> {
        let Content::Undecided(probe) = &mut self.content else { return Ok(()) };
        // A log in one of these exports is a file that the user uploaded, and may be anybody's.
        let is_upload =
            matches!(sink.detected.or(sink.options.format), Some(Format::ChatGpt | Format::Claude));
        match if is_upload { Some(false) } else { probe.push(bytes, last) } {
            None => {}
            Some(false) => self.content = Content::PassedOver,
            Some(true) => {
                let mut file = Box::<File>::default();
                file.push(&probe.held, sink)?;
                self.content = Content::Conversations(file);
            }
        }
        Ok(())
    }

    /// A zip that gives no sign of conversations may be damaged without harm to the rest.
    fn pass_over(&mut self, error: Error) -> Result<()> {
        let is_other =
            matches!(&self.content, Content::Zip(zip) if !zip.found) && !names_conversations(&self.name);
        if !is_other || error != damaged() {
            return Err(error);
        }
        self.content = Content::PassedOver;
        Ok(())
    }
}

fn names_conversations(name: &str) -> bool {
    base_name(name).starts_with("conversations")
}

impl Level {
    fn push(&mut self, bytes: &[u8], expansion: &mut Expansion, sink: &mut Sink) -> Result<()> {
        let mut held = std::mem::take(&mut self.held);
        held.extend(bytes);
        let mut rest = &held[..];
        while self.advance(&mut rest, expansion, sink)? {}
        self.held = rest.to_vec();
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        if matches!(self.state, State::Directory) { Ok(()) } else { Err(damaged()) }
    }

    /// Says whether it can go on without more bytes.
    fn advance(&mut self, rest: &mut &[u8], expansion: &mut Expansion, sink: &mut Sink) -> Result<bool> {
        let (state, moved) = match std::mem::take(&mut self.state) {
            State::Header if rest.len() < 4 => (State::Header, false),
            State::Header if rest.starts_with(ENTRY) => match header(rest, self.depth)? {
                Some(entry) => (State::Data(Box::new(entry)), true),
                None => (State::Header, false),
            },
            State::Header if begins(rest) => (State::Directory, true),
            State::Header => return Err(damaged()),
            State::Data(mut entry) => match (self.data(&mut entry, rest, expansion, sink)?, entry.stated) {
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
    fn data(
        &mut self,
        entry: &mut Entry,
        rest: &mut &[u8],
        expansion: &mut Expansion,
        sink: &mut Sink,
    ) -> Result<bool> {
        let result = self.unpack(entry, rest, expansion, sink);
        self.found |= match &entry.content {
            Content::PassedOver | Content::Undecided(_) => false,
            Content::Conversations(_) => true,
            Content::Zip(zip) => zip.found,
        };
        result
    }

    fn unpack(
        &self,
        entry: &mut Entry,
        rest: &mut &[u8],
        expansion: &mut Expansion,
        sink: &mut Sink,
    ) -> Result<bool> {
        let mut output = Vec::new();
        while let Some(inflater) = &mut entry.inflater {
            output.resize(32 << 10, 0);
            let result = inflate(inflater, rest, &mut output, MZFlush::None);
            *rest = &rest[result.bytes_consumed..];
            expansion.count(self.depth, result.bytes_consumed, result.bytes_written)?;
            entry.write(&output[..result.bytes_written], expansion, sink)?;
            match result.status {
                Ok(MZStatus::StreamEnd) => return Ok(true),
                Ok(_) if result.bytes_consumed + result.bytes_written > 0 => {}
                Ok(_) | Err(MZError::Buf) => return Ok(false),
                Err(_) => return Err(damaged()),
            }
        }
        let (length, ended) = match entry.stated {
            Some((size, _)) if size - entry.read <= rest.len() as u64 => ((size - entry.read) as usize, true),
            Some(_) => (rest.len(), false),
            None => before_descriptor(rest, entry.read),
        };
        if matches!(entry.content, Content::Zip(_)) {
            expansion.count(self.depth, length, 0)?;
        }
        entry.write(&rest[..length], expansion, sink)?;
        (entry.read, *rest) = (entry.read + length as u64, &rest[length..]);
        Ok(ended)
    }

    fn close(&mut self, mut entry: Entry, checksum: u32, sink: &mut Sink) -> Result<State> {
        if let Content::Zip(zip) = &entry.content {
            // Each file in it has a checksum of its own.
            zip.finish().or_else(|error| entry.pass_over(error))?;
        }
        entry.probe(&[], true, sink)?;
        match entry.content {
            Content::PassedOver | Content::Undecided(_) => sink.notes.unread(&entry.name),
            Content::Conversations(file) => {
                self.found = true;
                if entry.checksum.finalize() != checksum {
                    // Any of them may be the wrong one, and its id would keep the right one out.
                    sink.discard();
                    return Err(damaged());
                }
                file.finish(sink)?;
                sink.seal();
            }
            Content::Zip(_) => {}
        }
        Ok(State::Header)
    }
}

/// Takes a local header, once all of it is there.
fn header(rest: &mut &[u8], depth: usize) -> Result<Option<Entry>> {
    let bytes = *rest;
    let field = |at, width| number(bytes, at, width).unwrap_or(0);
    let name_end = 30 + field(26, 2) as usize;
    let Some((head, data)) = bytes.split_at_checked(name_end + field(28, 2) as usize) else {
        return Ok(None);
    };
    let (flags, method) = (field(6, 2), field(8, 2));
    let name = String::from_utf8_lossy(&head[30..name_end]).into_owned();
    let size = match field(18, 4) {
        _ if flags & 8 != 0 => None,
        0xffff_ffff => Some(zip64_size(&head[name_end..]).ok_or_else(damaged)?),
        size => Some(size),
    };
    let is_readable = flags & 1 == 0 && matches!(method, 0 | 8);
    let content = content_of(&name, depth);
    if !is_readable
        && !matches!(content, Content::PassedOver | Content::Undecided(_))
        && names_conversations(&name)
    {
        return Err(Error::invalid(
            "The zip has a password, or a compression other than deflate. Unpack it, and import conversations.json.",
        ));
    }
    *rest = data;
    let content = if is_readable { content } else { Content::PassedOver };
    let wanted = !matches!(content, Content::PassedOver);
    let inflates = is_readable && method == 8 && (wanted || size.is_none());
    Ok(Some(Entry {
        name,
        content,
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
