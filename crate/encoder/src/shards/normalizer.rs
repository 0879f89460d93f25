//! SentencePiece's precompiled normaliser: a double-array trie from text to its replacement.
//!
//! It is applied as Hugging Face's `tokenizers` applies it, since that is what the models were tuned with.

use purrsist_bert::error::Error;
use unicode_segmentation::UnicodeSegmentation;

/// The reference looks up a grapheme as a whole only if it has fewer bytes than this.
const SHORT_GRAPHEME: usize = 6;
/// Unicode's longest has 33 bytes. This bounds how much a damaged table can make a text grow.
const LONGEST_REPLACEMENT: usize = 64;

#[derive(Default)]
pub(crate) struct Normalizer {
    units: Vec<u32>,
    /// Each ends with a zero.
    replacements: String,
}

impl Normalizer {
    /// `table` is the trie's length, the trie and the replacements. An empty one changes no text.
    pub fn new(table: &[u8]) -> Result<Self, Error> {
        if table.is_empty() {
            return Ok(Self::default());
        }
        Self::parse(table).ok_or_else(|| Error::new("its normaliser is damaged"))
    }

    fn parse(table: &[u8]) -> Option<Self> {
        let (&len, rest) = table.split_first_chunk()?;
        let (trie, replacements) = rest.split_at_checked(u32::from_le_bytes(len) as usize)?;
        let replacements = str::from_utf8(replacements).ok()?;
        replacements.split('\0').all(|text| text.len() <= LONGEST_REPLACEMENT).then(|| Self {
            units: trie.as_chunks().0.iter().map(|&unit| u32::from_le_bytes(unit)).collect(),
            replacements: replacements.into(),
        })
    }

    pub fn apply(&self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        for grapheme in text.graphemes(true) {
            if grapheme.len() < SHORT_GRAPHEME
                && let Some(replacement) = self.replacement(grapheme)
            {
                out.push_str(replacement);
                continue;
            }
            for (at, c) in grapheme.char_indices() {
                let character = &grapheme[at..at + c.len_utf8()];
                out.push_str(self.replacement(character).unwrap_or(character));
            }
        }
        out
    }

    /// That of the shortest key with which `text` begins.
    fn replacement(&self, text: &str) -> Option<&str> {
        let unit = |at: u32| self.units.get(at as usize).copied();
        let offset = |unit: u32| (unit >> 10) << ((unit & 0x200) >> 6);
        let mut at = offset(unit(0)?);
        for byte in text.bytes().map(u32::from).take_while(|&byte| byte != 0) {
            at ^= byte;
            let node = unit(at).filter(|node| node & 0x8000_00FF == byte)?;
            at ^= offset(node);
            if node & 0x100 != 0 {
                let start = unit(at)? & 0x7FFF_FFFF;
                return self.replacements.get(start as usize..)?.split('\0').next();
            }
        }
        None
    }
}
