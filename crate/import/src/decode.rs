//! UTF-8 or UTF-16 to text, a piece at a time, with every line ending as `\n`.

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::Error;

/// Enough to hold some ASCII in every format, whose zero bytes give UTF-16 away.
const SAMPLE_BYTES: usize = 1024;

#[derive(Default)]
pub struct Decoder {
    decoder: Option<encoding_rs::Decoder>,
    /// The bytes that are not decoded yet.
    held: Vec<u8>,
    after_return: bool,
    /// Line breaks so far.
    lines: usize,
}

impl Decoder {
    /// The text up to the first byte that is none, and then the error.
    pub fn push(&mut self, bytes: &[u8], last: bool) -> (String, Option<Error>) {
        self.held.extend(bytes);
        if self.decoder.is_none() && self.held.len() < SAMPLE_BYTES && !last {
            return (String::new(), None);
        }
        let bytes = std::mem::take(&mut self.held);
        // The decoder follows a byte order mark, if there is one, and removes it.
        let decoder = self.decoder.get_or_insert_with(|| unmarked(&bytes).new_decoder());
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        // It is never told of the end. A file that is cut inside a character is read as far as it goes.
        let (result, read) = decoder.decode_to_string_without_replacement(&bytes, &mut text, false);
        let mut is_valid = result == DecoderResult::InputEmpty;
        if !is_valid && decoder.encoding() != UTF_8 {
            // The only fault that UTF-16 can have is half of an emoji, which is no reason to stop.
            text.push(char::REPLACEMENT_CHARACTER);
            text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
            _ = decoder.decode_to_string(&bytes[read..], &mut text, false);
            is_valid = true;
        }
        let text = self.with_line_feeds(text);
        self.lines += text.matches('\n').count();
        let fault = (!is_valid).then(|| {
            Error::invalid(format!(
                "Line {} is not UTF-8 or UTF-16. If the file is text, save it as UTF-8. If it is packed, unpack it.",
                self.lines + 1
            ))
        });
        (text, fault)
    }

    fn with_line_feeds(&mut self, text: String) -> String {
        if text.is_empty() {
            return text;
        }
        let parted = std::mem::replace(&mut self.after_return, text.ends_with('\r'));
        let text = text.strip_prefix('\n').filter(|_| parted).unwrap_or(&text);
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
    }
}

/// The encoding of a text with no byte order mark. `encoding_rs` does not guess, and `chardetng` never guesses UTF-16.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    let pairs = || bytes.as_chunks::<2>().0.iter().take(SAMPLE_BYTES / 2);
    match [0, 1].map(|side| pairs().filter(|pair| pair[side] == 0).count()) {
        [first, second] if second > first * 2 + 1 => UTF_16LE,
        [first, second] if first > second * 2 + 1 => UTF_16BE,
        _ => UTF_8,
    }
}
