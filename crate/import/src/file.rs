//! One text file: tells from its start what it is, and hands the text on.

use serde_json::Value;

use crate::batch::{BATCH_BYTES, Batch, Sink, label};
use crate::decode::Decoder;
use crate::formats::Items;
use crate::formats::kindle::{self, Clippings};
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
        let text = self.decoder.push(bytes, false)?;
        self.read(&text, false, sink)
    }

    pub fn finish(mut self, sink: &mut Sink) -> Result<()> {
        let text = self.decoder.push(&[], true)?;
        self.read(&text, true, sink)
    }

    fn read(&mut self, text: &str, last: bool, sink: &mut Sink) -> Result<()> {
        match &mut self.reader {
            Reader::Unknown(start) => {
                start.push_str(text);
                if start.len() < SAMPLE_BYTES && !last {
                    return Ok(());
                }
                let start = std::mem::take(start);
                let start = start.trim_start_matches('\u{feff}');
                self.reader = detect(start, sink)?;
                self.read(start, last, sink)
            }
            Reader::Json(splitter, items) => {
                let read = splitter.push(text, last, &mut |item| items.read(item, sink));
                if last {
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
    let header = sample.trim_start().lines().next().and_then(|line| serde_json::from_str::<Value>(line).ok());
    if opening == "{\"purrsist\":" || header.is_some_and(|header| header["purrsist"].is_number()) {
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
    } else {
        let start = label("", sample.trim_start().lines().next().unwrap_or_default());
        Err(Error::unknown_format(&format!("It starts with {start:?}.")))
    }
}
