//! One text file: tells from its start what it is, and hands the text on.

use serde_json::Value;

use crate::batch::{BATCH_BYTES, Batch, Sink, label};
use crate::decode::Decoder;
use crate::formats::kindle::{self, Clippings};
use crate::formats::{Items, gemini};
use crate::split::{ITEM_BYTES, Splitter};
use crate::{Error, Format, Result};

const SAMPLE_BYTES: usize = 4096;

enum Reader {
    Unknown(String),
    Json(Splitter, Box<Items>),
    Kindle(Clippings),
    /// Our own export, whose lines the engine reads.
    Lines(String),
}

impl Default for Reader {
    fn default() -> Self {
        Self::Unknown(String::new())
    }
}

#[derive(Default)]
pub struct File {
    decoder: Decoder,
    reader: Reader,
}

impl File {
    pub fn push(&mut self, bytes: &[u8], sink: &mut Sink) -> Result<()> {
        self.decode(bytes, false, sink)
    }

    pub fn finish(mut self, sink: &mut Sink) -> Result<()> {
        self.decode(&[], true, sink)
    }

    fn decode(&mut self, bytes: &[u8], last: bool, sink: &mut Sink) -> Result<()> {
        let (text, fault) = self.decoder.push(bytes, last);
        self.read(&text, last && fault.is_none(), sink)?;
        let Some(fault) = fault else { return Ok(()) };
        // What is held back is still read. If it is of no format, the fault is the better explanation.
        _ = self.begin(false, sink);
        if let Reader::Lines(lines) = &mut self.reader
            && let Some(end) = lines.rfind('\n')
        {
            sink.ready.push_back(Batch::Lines { text: lines.drain(..=end).collect(), last: false });
        }
        match &mut self.reader {
            Reader::Json(_, items) => items.end_list(sink),
            Reader::Kindle(clippings) => clippings.flush(sink),
            _ => {}
        }
        Err(fault)
    }

    fn begin(&mut self, last: bool, sink: &mut Sink) -> Result<()> {
        let Reader::Unknown(start) = &mut self.reader else { return Ok(()) };
        let start = std::mem::take(start);
        // The decoder removes one mark. A file that had one before it was converted, as by iconv, has two.
        let start = start.trim_start_matches('\u{feff}');
        self.reader = detect(start, sink)?;
        self.read(start, last, sink)
    }

    fn read(&mut self, text: &str, last: bool, sink: &mut Sink) -> Result<()> {
        match &mut self.reader {
            Reader::Unknown(start) => {
                start.push_str(text);
                if start.len() < SAMPLE_BYTES && !last { Ok(()) } else { self.begin(last, sink) }
            }
            Reader::Json(splitter, items) => {
                let read = splitter.push(text, false, &mut |item| items.read(item, sink)).and_then(|()| {
                    // A log that is still being written may end in half a line, which then costs only that line.
                    let end = if last && items.is_log() { "\n" } else { "" };
                    splitter.push(end, last, &mut |item| items.read(item, sink))
                });
                if last || read.is_err() {
                    items.end_list(sink);
                }
                read
            }
            Reader::Kindle(clippings) => clippings.push(text, last, sink),
            Reader::Lines(lines) => {
                for line in text.split_inclusive('\n') {
                    lines.push_str(line);
                    if lines.len() > ITEM_BYTES {
                        return Err(Error::limit("A line of the export is over the limit of 64 MiB."));
                    }
                    if lines.len() >= BATCH_BYTES && lines.ends_with('\n') {
                        // The line that overfills a batch begins the next.
                        let cut = lines[..lines.len() - 1].rfind('\n').map_or(lines.len(), |end| end + 1);
                        sink.ready
                            .push_back(Batch::Lines { text: lines.drain(..cut).collect(), last: false });
                    }
                }
                if last {
                    sink.ready.push_back(Batch::Lines { text: std::mem::take(lines), last });
                }
                Ok(())
            }
        }
    }
}

fn detect(start: &str, sink: &mut Sink) -> Result<Reader> {
    let sample = &start[..start.floor_char_boundary(SAMPLE_BYTES)];
    let opening: String = sample.chars().filter(|c| !c.is_whitespace()).take(12).collect();
    let first = sample.trim_start().lines().next().unwrap_or_default();
    let is_header = serde_json::from_str::<Value>(first).is_ok_and(|header| header["purrsist"].is_number());
    // A damaged header is for the engine to name. One that is spread over lines is refused as JSON.
    if is_header || opening == "{\"purrsist\":" && first != "{" {
        sink.detect(Format::Purrsist)?;
        if sink.options.scope.is_some() {
            return Err(Error::invalid("A purrsist export keeps its own scopes. Leave options.scope out."));
        }
        Ok(Reader::Lines(String::new()))
    } else if kindle::begins(sample) {
        sink.detect(Format::Kindle)?;
        Ok(Reader::Kindle(Clippings::default()))
    } else if opening.starts_with(['[', '{']) {
        Ok(Reader::Json(Splitter::default(), Box::default()))
    } else if opening.is_empty() {
        Err(Error::invalid("The file is empty. Export or download it again."))
    } else if ["<html", "<!doctypehtm"].iter().any(|tag| opening.to_ascii_lowercase().starts_with(tag)) {
        Err(Error::unknown_format(&format!("It is a web page. {}", gemini::HOW_TO_EXPORT)))
    } else {
        let start = label("", first);
        Err(Error::unknown_format(&format!("It starts with {start:?}.")))
    }
}
