//! Kindle's `My Clippings.txt`: a book's title, a line that says what, where and when, and the text.

use serde_json::json;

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
}

impl Clippings {
    pub fn push(&mut self, text: &str, last: bool, sink: &mut Sink) -> Result<()> {
        for piece in text.split_inclusive('\n').chain(last.then_some("\n")) {
            self.clipping.push_str(piece);
            if self.clipping.len() > ITEM_BYTES {
                return Err(Error::limit("A clipping is over the limit of 64 MiB. Take it out of the file."));
            }
            if piece.ends_with('\n') {
                if trim(&self.clipping[self.line_start..]) == SEPARATOR {
                    clipping(&self.clipping[..self.line_start], sink);
                    self.clipping.clear();
                }
                self.line_start = self.clipping.len();
            }
        }
        if last {
            clipping(&self.clipping, sink);
        }
        Ok(())
    }
}

fn clipping(text: &str, sink: &mut Sink) {
    let mut lines = text.lines().map(trim).filter(|line| !line.is_empty());
    let Some(book) = lines.next().map(title) else { return };
    let heading = lines.next().filter(|line| is_heading(line));
    let Some((about, added)) = heading.and_then(|line| line.rsplit_once(['|', '｜'])) else {
        return sink.skip("unreadable", label(book, ""));
    };
    let (about, words) = (about.to_lowercase(), lines.collect::<Vec<_>>().join("\n"));
    let is_notice =
        words.starts_with('<') && words.ends_with('>') && LIMIT.iter().any(|word| words.contains(word));
    if words.is_empty() || is_notice {
        return sink.skip("no_text", label(book, heading.unwrap_or_default()));
    }
    let Some(at) = Time::parse(added) else { return sink.skip("unreadable_time", label(book, added)) };
    let is_note = NOTE.iter().any(|word| about.contains(word));
    let kind = if is_note { "note" } else { "highlight" };
    let location =
        LOCATION.iter().find_map(|word| numbers(about.split_once(word)?.1).next()?.parse::<u32>().ok());
    let place = location.map(|n| n.to_string()).or_else(|| numbers(&about).next().map(str::to_owned));
    let (title, author) = title_and_author(book);
    let document = fitting(format!("kindle:{book}"));
    let message = json!({
        "id": format!("kindle:{}", digest(&[book, kind, &place.unwrap_or_default(), &words])),
        "content": words,
        "at": at.json(),
        "place": location.map(|position| json!({ "document": document, "position": position })),
        "metadata": metadata(Format::Kindle, &[("type", kind), ("title", title), ("author", author)]),
    });
    // A highlight is the author's words, and no source of facts about the user.
    sink.message(message, &document, is_note, label(title, &words));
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
