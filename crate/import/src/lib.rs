//! Turns a file into batches for the engine, as its bytes arrive. `docs/import.md` describes the formats.
//!
//! Bytes go through `zip` if they are an archive, `decode` makes them text, `file` tells what the text is, `split`
//! cuts JSON into conversations, and `formats` makes records of those. Only one conversation is held at a time.

mod batch;
mod decode;
mod file;
mod formats;
mod html;
mod notes;
mod probe;
mod split;
mod time;
mod users;
mod zip;

use batch::Sink;
pub use batch::{Batch, Skip};
use file::File;
use zip::Archive;

/// The most to push between two takings of batches. Deflate can make a thousand times as much of it.
pub const PIECE_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    ChatGpt,
    Claude,
    Gemini,
    OpenWebUi,
    SillyTavern,
    ClaudeCode,
    Codex,
    Messages,
    Mem0,
    Kindle,
    Purrsist,
}

impl Format {
    const ALL: [Self; 11] = [
        Self::ChatGpt,
        Self::Claude,
        Self::Gemini,
        Self::OpenWebUi,
        Self::SillyTavern,
        Self::ClaudeCode,
        Self::Codex,
        Self::Messages,
        Self::Mem0,
        Self::Kindle,
        Self::Purrsist,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ChatGpt => "chatgpt",
            Self::Claude => "claude",
            Self::Gemini => "gemini",
            Self::OpenWebUi => "open-webui",
            Self::SillyTavern => "sillytavern",
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Messages => "messages",
            Self::Mem0 => "mem0",
            Self::Kindle => "kindle",
            Self::Purrsist => "purrsist",
        }
    }

    pub fn parse(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(|| {
            Error::invalid(format!(
                "options.format must be one of: {}.",
                Self::ALL.map(Self::name).join(", ")
            ))
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Any other format is refused.
    pub format: Option<Format>,
    pub scope: Option<String>,
    /// Whether the LLM may see the messages.
    pub infer: Option<bool>,
    /// Whose records to take from a file that names users.
    pub from_user: Option<String>,
}

/// Why a file cannot be read any further. `code` is one of the engine's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: &'static str,
    pub message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    fn invalid(message: impl Into<String>) -> Self {
        Self { code: "invalid_argument", message: message.into() }
    }

    fn limit(message: impl Into<String>) -> Self {
        Self { code: "limit_exceeded", message: message.into() }
    }

    fn unknown_format(cause: &str) -> Self {
        Self::invalid(format!(
            "This is not a purrsist export, nor a history of ChatGPT, Claude, Gemini, Open WebUI, SillyTavern, \
             Claude Code or Codex, OpenAI-style messages, Mem0's memories or Kindle's My Clippings.txt. {cause}"
        ))
    }
}

enum Source {
    /// Too few bytes to tell.
    Unknown(Vec<u8>),
    Archive(Box<Archive>),
    File(Box<File>),
    Ended,
}

/// Reads one source. Take the batches after each call, also after one that failed.
pub struct Importer {
    source: Source,
    sink: Sink,
}

impl Importer {
    pub fn new(options: Options) -> Result<Self> {
        if options.scope.as_ref().is_some_and(|scope| !(1..=batch::NAME_BYTES).contains(&scope.len())) {
            return Err(Error::invalid("options.scope must have 1 to 1024 bytes."));
        }
        Ok(Self { source: Source::Unknown(Vec::new()), sink: Sink::new(options) })
    }

    /// What a file holds before a fault still becomes batches.
    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        let result = match &mut self.source {
            Source::Unknown(start) => {
                start.extend(bytes);
                if start.len() < 4 { Ok(()) } else { self.begin() }
            }
            Source::Archive(archive) => archive.push(bytes, &mut self.sink),
            Source::File(file) => file.push(bytes, &mut self.sink),
            Source::Ended => Err(Error::invalid("The import has ended.")),
        };
        if result.is_err() {
            self.source = Source::Ended;
            self.sink.end();
        }
        result
    }

    /// What a file holds before the point where it was cut short still becomes batches.
    pub fn finish(&mut self) -> Result<Format> {
        self.begin()?;
        let result = match std::mem::replace(&mut self.source, Source::Ended) {
            Source::Archive(archive) => archive.finish(&mut self.sink),
            Source::File(file) => file.finish(&mut self.sink),
            _ => return Err(Error::invalid("The import has ended.")),
        };
        self.sink.end();
        result?;
        self.sink.users.check()?;
        self.sink.format()
    }

    /// What the user should know beside the counts, once the file has ended.
    pub fn notes(&self) -> Vec<String> {
        self.sink.notes.sentences()
    }

    pub fn next_batch(&mut self) -> Option<Batch> {
        self.sink.next_batch()
    }

    fn begin(&mut self) -> Result<()> {
        let Source::Unknown(start) = &mut self.source else { return Ok(()) };
        let start = std::mem::take(start);
        self.source =
            if zip::begins(&start) { Source::Archive(Box::default()) } else { Source::File(Box::default()) };
        self.push(&start)
    }
}

/// Reads a whole file, `piece_size` bytes at a time.
pub fn read(bytes: &[u8], piece_size: usize) -> Result<(Format, Vec<Batch>)> {
    let mut importer = Importer::new(Options::default())?;
    bytes.chunks(piece_size.max(1)).try_for_each(|piece| importer.push(piece))?;
    Ok((importer.finish()?, importer.sink.ready.into()))
}
