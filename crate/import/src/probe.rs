//! Tells from its first items whether a file in a zip is a history. Its name cannot tell: Takeout translates names,
//! and a log is named after its session.

use crate::decode::Decoder;
use crate::formats::histories;
use crate::split::{Item, Splitter};

/// A log may begin with a few lines of a kind that is not known here.
const MOST_ITEMS: usize = 10;
/// Enough for a first message with a picture in it.
const MOST_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Probe {
    /// The file so far, to be read from its start if it is a history.
    pub held: Vec<u8>,
    decoder: Decoder,
    splitter: Splitter,
    items: usize,
}

impl Probe {
    /// Whether the file is a history, once that is known.
    pub fn push(&mut self, bytes: &[u8], last: bool) -> Option<bool> {
        self.held.extend(bytes);
        let (text, fault) = self.decoder.push(bytes, last);
        let mut is_history = false;
        let split = self.splitter.push(&text, last, &mut |item| {
            self.items += 1;
            is_history |= self.items <= MOST_ITEMS
                && matches!(item, Item::Value { value, .. } if histories::format_of(&value).is_some());
            Ok(())
        });
        let is_over = last || fault.is_some() || split.is_err();
        (is_history || is_over || self.items >= MOST_ITEMS || self.held.len() > MOST_BYTES)
            .then_some(is_history)
    }
}
