//! Cuts JSON or JSON Lines into items: each element of an outermost array, and each outermost object.
//!
//! It follows only strings and brackets. `serde_json` reads each item.

use serde_json::Value;

use crate::{Error, Result};

pub const ITEM_BYTES: usize = 64 << 20;
/// A parsed value takes tens of bytes, however short it was.
const ITEM_VALUES: usize = 2_000_000;
const DEPTH: usize = 100;

pub enum Item {
    Value { line: usize, value: Value },
    Unreadable { line: usize },
    TooLarge { line: usize },
    EndOfList,
}

#[derive(Default)]
pub struct Splitter {
    /// Line breaks so far, and before the item.
    line: usize,
    first_line: usize,
    in_list: bool,
    /// An outermost object had a line to itself, so a line's end ends an item, whole or not.
    by_line: bool,
    item: Vec<u8>,
    bytes: usize,
    values: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The item is text between JSON values, and runs to the end of its line.
    stray: bool,
}

type Visit<'a> = dyn FnMut(Item) -> Result<()> + 'a;

impl Splitter {
    pub fn push(&mut self, text: &str, last: bool, visit: &mut Visit) -> Result<()> {
        let mut rest = text.as_bytes();
        while let Some((&byte, after)) = rest.split_first() {
            let plain = if self.in_string && !self.escaped {
                rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n')).unwrap_or(rest.len())
            } else {
                0
            };
            if plain > 0 {
                self.keep(&rest[..plain])?;
                rest = &rest[plain..];
            } else {
                self.step(byte, visit)?;
                self.line += usize::from(byte == b'\n');
                rest = after;
            }
        }
        if last && self.stray {
            self.emit(visit)?;
        }
        if last && (self.in_list || self.bytes > 0) {
            return Err(Error::invalid(format!(
                "The file is cut short, or a bracket or quote is missing, after line {}. Export or download it again.",
                self.first_line + 1
            )));
        }
        Ok(())
    }

    fn step(&mut self, byte: u8, visit: &mut Visit) -> Result<()> {
        if self.bytes == 0 {
            match byte {
                // Files that were joined have a byte order mark in between.
                b' ' | b'\t' | b'\n' | b',' | 0xef | 0xbb | 0xbf => return Ok(()),
                b'[' if !self.in_list => {
                    self.in_list = true;
                    return Ok(());
                }
                b']' if self.in_list => {
                    self.in_list = false;
                    return visit(Item::EndOfList);
                }
                _ => (self.first_line, self.stray) = (self.line, !self.in_list && byte != b'{'),
            }
        }
        if byte == b'\n' && (self.stray || !self.in_list && (self.by_line || self.in_string)) {
            return self.emit(visit);
        }
        if self.stray {
            return self.keep(&[byte]);
        }
        if self.in_string {
            if byte == b'\n' {
                return Err(Error::invalid(format!(
                    "Line {} is not valid JSON: a string has no closing quote. Export the file again.",
                    self.line + 1
                )));
            }
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
            return self.keep(&[byte]);
        }
        match byte {
            b',' | b']' if self.depth == 0 => {
                self.emit(visit)?;
                return self.step(byte, visit);
            }
            b'"' => self.in_string = true,
            b',' => self.values += 1,
            b'[' | b'{' => (self.depth, self.values) = (self.depth + 1, self.values + 1),
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if self.depth > DEPTH {
            return Err(Error::limit(format!(
                "Line {} is nested over the limit of {DEPTH} levels of JSON. Flatten it.",
                self.line + 1
            )));
        }
        self.keep(&[byte])?;
        if self.depth == 0 && matches!(byte, b']' | b'}') {
            self.by_line |= !self.in_list && self.line == self.first_line;
            return self.emit(visit);
        }
        Ok(())
    }

    fn is_too_large(&self) -> bool {
        self.bytes > ITEM_BYTES || self.values > ITEM_VALUES
    }

    fn keep(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes.len());
        if !self.is_too_large() {
            self.item.extend_from_slice(bytes);
        } else if !self.in_list && !self.by_line {
            return Err(Error::limit(
                "One JSON object is over the limit of 64 MiB or 2,000,000 values. Save its list as an array, or as \
                 JSON Lines.",
            ));
        }
        Ok(())
    }

    fn emit(&mut self, visit: &mut Visit) -> Result<()> {
        let line = self.first_line + 1;
        let item = if self.is_too_large() {
            Item::TooLarge { line }
        } else {
            match parse(&mut self.item) {
                Ok(value) => Item::Value { line, value },
                Err(error) => Item::Unreadable { line: self.first_line + error.line().max(1) },
            }
        };
        let Self { line, first_line, in_list, by_line, .. } = *self;
        *self = Self { line, first_line, in_list, by_line, ..Self::default() };
        visit(item)
    }
}

fn parse(json: &mut [u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(json).or_else(|_| {
        mend_surrogates(json);
        serde_json::from_slice(json)
    })
}

/// A reply that was stopped in the middle of an emoji ends in half of one, which `serde_json` refuses.
fn mend_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match unit(json, at) {
            Some(0xd800..0xdc00) if matches!(unit(json, at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 1 + usize::from(json[at] == b'\\'),
        };
    }
}
