//! UTF-8 or UTF-16 to text, a piece at a time, with every line ending as `\n`.

use crate::Error;

/// Enough to hold some ASCII in every format, whose zero bytes give UTF-16 away.
const SAMPLE_BYTES: usize = 1024;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

#[derive(Default)]
pub struct Decoder {
    encoding: Option<Encoding>,
    /// The sample, and later the start of a character.
    held: Vec<u8>,
    after_return: bool,
    /// Line breaks so far.
    lines: usize,
}

impl Decoder {
    /// The text up to the first byte that is none, and then the error.
    pub fn push(&mut self, bytes: &[u8], last: bool) -> (String, Option<Error>) {
        self.held.extend(bytes);
        if self.encoding.is_none() && self.held.len() < SAMPLE_BYTES && !last {
            return (String::new(), None);
        }
        let (text, used, is_valid) = match *self.encoding.get_or_insert_with(|| detect(&self.held)) {
            Encoding::Utf8 => utf8(&self.held),
            Encoding::Utf16(unit) => {
                let mut units: Vec<_> = self.held.as_chunks().0.iter().copied().map(unit).collect();
                units.pop_if(|unit| (0xd800..0xdc00).contains(unit));
                (String::from_utf16_lossy(&units), units.len() * 2, true)
            }
        };
        self.held.drain(..used);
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

fn detect(bytes: &[u8]) -> Encoding {
    let pairs = || bytes.as_chunks::<2>().0.iter().take(SAMPLE_BYTES / 2);
    let zeros = |side: usize| pairs().filter(|pair| pair[side] == 0).count();
    match bytes {
        [0xff, 0xfe, ..] => Encoding::Utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Encoding::Utf16(u16::from_be_bytes),
        _ if zeros(1) > zeros(0) * 2 + 1 => Encoding::Utf16(u16::from_le_bytes),
        _ if zeros(0) > zeros(1) * 2 + 1 => Encoding::Utf16(u16::from_be_bytes),
        _ => Encoding::Utf8,
    }
}

/// The whole characters, their length, and whether what follows may still become one.
fn utf8(bytes: &[u8]) -> (String, usize, bool) {
    let error = str::from_utf8(bytes).err();
    let used = error.map_or(bytes.len(), |error| error.valid_up_to());
    let text = str::from_utf8(&bytes[..used]).unwrap_or_default();
    (text.to_owned(), used, error.is_none_or(|error| error.error_len().is_none()))
}
