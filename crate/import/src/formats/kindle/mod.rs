//! Kindle's `My Clippings.txt`: a book's title, a line that says what, where and when, and the text.

mod added;
mod sizes;

use std::collections::HashMap;

use serde_json::json;
use sizes::Sizes;

use super::{fitting, metadata, title};
use crate::batch::{Sink, digest, label};
use crate::split::ITEM_BYTES;
use crate::time::{Time, numbers};
use crate::{Error, Format, Result};

const SEPARATOR: &str = "==========";
const NOTE: [&str; 8] = ["note", "nota", "notiz", "notitie", "заметка", "笔记", "筆記", "メモ"];
const LOCATION: [&str; 8] = ["loc", "posi", "emplacement", "ubicaci", "мест", "позици", "位置", "위치"];
/// What stands in for the text once a publisher allows no more of a book to be copied.
const LIMIT: [&str; 6] = ["limit", "límite", "grenze", "上限", "限制", "制限"];

/// A Kindle writes a byte order mark before each clipping, not only at the start of the file.
fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

fn is_heading(line: &str) -> bool {
    line.starts_with(['-', '–', '—']) && line.contains(['|', '｜']) && numbers(line).next().is_some()
}

pub fn begins(sample: &str) -> bool {
    let mut lines = sample.lines().map(trim).filter(|line| !line.is_empty() && *line != SEPARATOR);
    lines.nth(1).is_some_and(is_heading)
}

#[derive(Default)]
pub struct Clippings {
    clipping: String,
    line_start: usize,
    /// They wait for the end of the file, since any later highlight may be a new size of an earlier one.
    sizes: Sizes,
}

impl Clippings {
    pub fn push(&mut self, text: &str, last: bool, sink: &mut Sink) -> Result<()> {
        for piece in text.split_inclusive('\n').chain(last.then_some("\n")) {
            self.clipping.push_str(piece);
            if self.clipping.len() > ITEM_BYTES {
                self.flush(sink);
                return Err(Error::limit("A clipping is over the limit of 64 MiB. Take it out of the file."));
            }
            if piece.ends_with('\n') {
                if trim(&self.clipping[self.line_start..]) == SEPARATOR {
                    self.sizes.extend(clipping(&self.clipping[..self.line_start], sink));
                    self.clipping.clear();
                    if self.sizes.bytes > ITEM_BYTES {
                        self.flush(sink);
                    }
                }
                self.line_start = self.clipping.len();
            }
        }
        if last {
            self.sizes.extend(clipping(&self.clipping, sink));
            self.flush(sink);
        }
        Ok(())
    }

    pub fn flush(&mut self, sink: &mut Sink) {
        for (clipping, earlier) in std::mem::take(&mut self.sizes).into_last_sizes() {
            store(&clipping, &earlier, sink);
        }
    }
}

struct Clipping {
    id: String,
    book: String,
    is_note: bool,
    location: Option<u32>,
    /// Its first and last location, or else page.
    span: Option<(u32, u32)>,
    at: Time,
    words: String,
}

fn kind(is_note: bool) -> &'static str {
    if is_note { "note" } else { "highlight" }
}

fn clipping(text: &str, sink: &mut Sink) -> Option<Clipping> {
    let mut lines = text.lines().map(trim).filter(|line| !line.is_empty());
    let book = lines.next().map(title)?;
    let mut skip = |reason, example| {
        sink.skip(reason, label(book, example));
        None
    };
    let heading = lines.next().filter(|line| is_heading(line));
    let Some((about, added)) = heading.and_then(|line| line.rsplit_once(['|', '｜'])) else {
        return skip("unreadable", "");
    };
    let (about, words) = (about.to_lowercase(), lines.collect::<Vec<_>>().join("\n"));
    let is_notice =
        words.starts_with('<') && words.ends_with('>') && LIMIT.iter().any(|word| words.contains(word));
    if words.is_empty() || is_notice {
        return skip("no_text", heading.unwrap_or_default());
    }
    let Some(at) = added::parse(added) else { return skip("unreadable_time", added) };
    let is_note = NOTE.iter().any(|word| about.contains(word));
    let after = |word: &&str| span(about.split_once(word)?.1);
    let located = LOCATION.iter().find_map(after);
    let place = located.map(|span| span.0.to_string()).or_else(|| numbers(&about).next().map(str::to_owned));
    // Old German Kindles shorten the word. Stored ids were made without it.
    let located = located.or_else(|| after(&"pos."));
    Some(Clipping {
        id: format!("kindle:{}", digest(&[book, kind(is_note), &place.unwrap_or_default(), &words])),
        book: book.to_owned(),
        is_note,
        location: located.map(|span| span.0),
        span: located.or_else(|| span(&about)),
        at,
        words,
    })
}

/// The first number or range in a text. Old Kindles write 1024 to 1031 as "1024-31".
fn span(text: &str) -> Option<(u32, u32)> {
    let first = numbers(text).next()?;
    let start = first.parse().ok()?;
    let last = text.split_once(first)?.1.strip_prefix(['-', '–']).and_then(|rest| numbers(rest).next());
    let end = last
        .and_then(|last| format!("{}{last}", &first[..first.len().saturating_sub(last.len())]).parse().ok());
    Some((start, end.unwrap_or(start).max(start)))
}

/// `earlier` has the sizes that the highlight had before, the oldest first.
fn store(clipping: &Clipping, earlier: &[Clipping], sink: &mut Sink) {
    let (title, author) = title_and_author(&clipping.book);
    for size in earlier {
        sink.skip("other_branch", label(title, &size.words));
    }
    // Replacing a size erases its id, so one that comes back needs another.
    let mut counts = HashMap::new();
    let mut ids: Vec<_> = earlier.iter().chain([clipping]).map(|size| size.id.clone()).collect();
    ids.dedup();
    for id in &mut ids {
        let count = counts.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            *id = format!("{id}:{count}");
        }
    }
    let document = fitting(format!("kindle:{}", clipping.book));
    let message = json!({
        "id": ids.pop(),
        "content": clipping.words,
        "at": clipping.at.json(),
        "place": clipping.location.map(|position| json!({ "document": document, "position": position })),
        "metadata": metadata(Format::Kindle, &[("type", kind(clipping.is_note)), ("title", title), ("author", author)]),
    });
    // A highlight is the author's words, and no source of facts about the user.
    let mut record = sink.message(message, Some(&document), clipping.is_note);
    if !ids.is_empty() {
        record["replaces"] = ids.into();
    }
    sink.record(record, label(title, &clipping.words));
}

/// The author is in the last brackets, which may hold others.
fn title_and_author(book: &str) -> (&str, &str) {
    let mut depth = 0;
    let opens = |c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    };
    match book.rfind(opens).filter(|at| *at > 0 && book.ends_with(')')) {
        Some(at) => (book[..at].trim_end(), &book[at + 1..book.len() - 1]),
        None => (book, ""),
    }
}
