//! Finds the JSON in a model's reply: bare, fenced, after its thoughts, or amid prose.

use serde_json::Value;

use crate::json;

const THOUGHT_TAGS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")];

/// Why a reply gave no value.
pub(super) struct Missing {
    /// It ends inside a value or a thought.
    pub is_unfinished: bool,
}

/// The longest object, or array of objects, outside the model's thoughts.
///
/// A whole value inside a broken one is never taken, nor a short one beside it: part of an answer would pass
/// for all of it.
pub(super) fn find_json(reply: &str) -> Result<Value, Missing> {
    let mut rest = after_thoughts(reply.trim_start()).ok_or(Missing { is_unfinished: true })?;
    let mut longest = Vec::new();
    while let Some(start) = rest.find(['{', '[']) {
        let (bracket, inside) = rest[start..].split_at(1);
        let next = inside.trim_start().bytes().next();
        if matches!((bracket, next), ("{", Some(b'"' | b'\'' | b'}') | None) | ("[", Some(b'{' | b']'))) {
            let (value, length) = bracketed(&rest[start..]).ok_or(Missing { is_unfinished: true })?;
            if value.len() >= longest.len() {
                longest = value;
            }
            rest = &rest[start + length..];
        } else if bracket == "{" {
            // Prose, or an object with bare keys. Neither holds the answer.
            rest = bracketed(&rest[start..]).map_or("", |(_, length)| &rest[start + length..]);
        } else {
            rest = inside;
        }
    }
    json::decode(&longest).ok_or(Missing { is_unfinished: false })
}

/// An answer that was cut short, closed after its last whole list or object.
pub(super) fn beginning(reply: &str) -> Option<Value> {
    const DEEPEST: usize = 8;
    let text = after_thoughts(reply.trim_start())?;
    let text = &text[text.find('{')?..];
    let (mut open, mut last) = (Vec::new(), None);
    for (at, byte, is_quoted) in bytes_of(text) {
        match byte {
            _ if is_quoted => {}
            b'{' | b'[' if open.len() == DEEPEST => break,
            b'{' => open.push(b'}'),
            b'[' => open.push(b']'),
            b'}' | b']' => {
                last = Some((at, open.clone()));
                open.pop();
            }
            _ => {}
        }
    }
    let (end, mut closers) = last?;
    closers.reverse();
    json::decode(&[&text.as_bytes()[..end], &closers].concat())
}

/// What follows the thoughts, unless they never end.
pub(super) fn after_thoughts(reply: &str) -> Option<&str> {
    for (open, close) in THOUGHT_TAGS {
        if reply.starts_with(open) {
            return reply.split_once(close).map(|(_, answer)| answer);
        }
        // Some chat templates write the opening tag themselves. No JSON string holds a raw line break, so
        // this is not a quotation of the user.
        if let Some((_, answer)) = reply.split_once(&format!("{close}\n")) {
            return Some(answer);
        }
    }
    Some(reply)
}

/// Each byte with its position, and whether it is inside a string.
fn bytes_of(text: &str) -> impl Iterator<Item = (usize, u8, bool)> {
    let (mut in_string, mut escaped) = (false, false);
    text.bytes().enumerate().map(move |(at, byte)| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            _ => {}
        }
        (at, byte, in_string)
    })
}

/// The bytes up to the bracket that closes the first, without trailing commas, and how many were read.
fn bracketed(text: &str) -> Option<(Vec<u8>, usize)> {
    let mut value = Vec::new();
    let mut depth = 0_usize;
    for (at, byte, is_quoted) in bytes_of(text) {
        match byte {
            _ if is_quoted => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' => {
                depth -= 1;
                value.truncate(value.trim_ascii_end().len());
                value.pop_if(|last| *last == b',');
            }
            _ => {}
        }
        value.push(byte);
        if depth == 0 {
            return Some((value, at + 1));
        }
    }
    None
}
