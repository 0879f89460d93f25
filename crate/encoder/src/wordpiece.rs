//! BERT's tokenizer, with the same ids as Hugging Face's `tokenizers` library.

use icu_normalizer::DecomposingNormalizerBorrowed;
use purrsist_bert::error::Error;
use unicode_categories::UnicodeCategories;

use crate::encoder::Tokenizer;
use crate::vocabulary::Vocabulary;

/// The reference gives up on a longer word. That also bounds the work for each word.
const LONGEST_WORD: usize = 100;
/// The reference reads these as single tokens wherever the text has them.
const MARKERS: [&str; 5] = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]"];
/// What the vocabulary puts before a piece that continues a word.
const CONTINUES: &str = "##";

pub struct WordPiece {
    pieces: Vocabulary,
    unknown: u32,
    start: u32,
    end: u32,
    lower_case: bool,
    strip_accents: bool,
}

impl WordPiece {
    /// Reads `vocab.txt`: one piece on each line, whose id is the line's index.
    pub fn new(file: &[u8]) -> Result<Self, Error> {
        str::from_utf8(file).map_err(|_| Error::new("the vocabulary is not UTF-8 text"))?;
        let pieces = Vocabulary::new(file);
        let marker =
            |name| pieces.id("", name).ok_or_else(|| Error::new(format!("the vocabulary lacks {name}")));
        let (unknown, start, end) = (marker("[UNK]")?, marker("[CLS]")?, marker("[SEP]")?);
        Ok(Self { pieces, unknown, start, end, lower_case: true, strip_accents: true })
    }

    /// For a model that tells capitals or accents apart. By default, both are folded away.
    pub fn folding(self, lower_case: bool, strip_accents: bool) -> Self {
        Self { lower_case, strip_accents, ..self }
    }

    fn push_words(&self, text: &str, ids: &mut Vec<u32>) {
        let visible = text.chars().filter(|&c| !is_invisible(c));
        let mut folded = Vec::new();
        let chars: Vec<char> = if self.strip_accents {
            DecomposingNormalizerBorrowed::new_nfd().normalize_iter(visible).collect()
        } else {
            visible.collect()
        };
        for c in chars {
            if self.strip_accents && !c.is_ascii() && c.is_mark_nonspacing() {
                continue;
            }
            if self.lower_case {
                folded.extend(c.to_lowercase());
            } else {
                folded.push(c);
            }
        }
        let mut word = String::new();
        for c in folded {
            let stands_alone = is_punctuation(c) || is_ideograph(c);
            if stands_alone || c.is_whitespace() {
                self.push_pieces(&word, ids);
                word.clear();
                if stands_alone {
                    self.push_pieces(c.encode_utf8(&mut [0; 4]), ids);
                }
            } else {
                word.push(c);
            }
        }
        self.push_pieces(&word, ids);
    }

    /// Takes the longest piece each time. A word that cannot be spelt to its end is one unknown token.
    fn push_pieces(&self, word: &str, ids: &mut Vec<u32>) {
        if word.chars().nth(LONGEST_WORD).is_some() {
            return ids.push(self.unknown);
        }
        let before = ids.len();
        let (mut rest, mut prefix) = (word, "");
        while !rest.is_empty() {
            let mut lengths = (1..=rest.len().min(self.pieces.longest)).rev();
            let Some((len, id)) =
                lengths.find_map(|len| Some((len, self.pieces.id(prefix, rest.get(..len)?)?)))
            else {
                ids.truncate(before);
                return ids.push(self.unknown);
            };
            ids.push(id);
            (rest, prefix) = (&rest[len..], CONTINUES);
        }
    }
}

impl Tokenizer for WordPiece {
    fn vocabulary(&self) -> usize {
        self.pieces.count()
    }

    fn ends(&self) -> [u32; 2] {
        [self.start, self.end]
    }

    fn split(&self, text: &str) -> Vec<u32> {
        let mut ids = Vec::new();
        let mut done = 0;
        for (at, _) in text.match_indices('[') {
            let marker = MARKERS.into_iter().find(|marker| text[at..].starts_with(marker));
            if let Some((marker, id)) = marker.and_then(|marker| Some((marker, self.pieces.id("", marker)?)))
            {
                self.push_words(&text[done..at], &mut ids);
                ids.push(id);
                done = at + marker.len();
            }
        }
        self.push_words(&text[done..], &mut ids);
        ids
    }
}

fn is_invisible(c: char) -> bool {
    match c {
        '\t' | '\n' | '\r' | ' '..='~' => false,
        _ => c == char::REPLACEMENT_CHARACTER || c.is_other(),
    }
}

fn is_punctuation(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_punctuation() } else { c.is_punctuation() }
}

/// The reference's ranges, in which extension E starts 0x100 later than in Unicode.
fn is_ideograph(c: char) -> bool {
    matches!(u32::from(c),
        0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2A6DF | 0x2A700..=0x2B81F
        | 0x2B920..=0x2CEAF | 0x2F800..=0x2FA1F)
}
