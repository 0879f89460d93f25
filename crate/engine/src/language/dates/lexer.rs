//! Turns text into the words that the date grammar knows, a sentence at a time.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use purrsist_text::languages::LANGUAGES;

use super::{Unit, Word};
use crate::language::{fold_char, is_ordinal_ending};

/// No spelling in a script without spaces is longer.
const LONGEST_UNSPACED: usize = 5;

pub(super) struct Token {
    pub word: Word,
    pub span: Range<usize>,
}

struct Vocabulary {
    words: HashMap<&'static str, Word>,
    /// One bit for each `shape` of a known word, which spares most words the search.
    shapes: Vec<u64>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut vocabulary = Vocabulary { words: HashMap::default(), shapes: vec![0; 1 << 10] };
    for dates in LANGUAGES.iter().map(|language| &language.dates) {
        let series = dates.series.iter().flat_map(|(word, members)| (1..).map(word).zip(members.split(',')));
        for (word, spellings) in dates.words.iter().copied().chain(series) {
            for spelling in spellings.split_ascii_whitespace() {
                vocabulary.words.insert(spelling, word);
                let shape = shape(spelling.rsplit('_').next().unwrap_or(spelling));
                vocabulary.shapes[shape / 64] |= 1 << (shape % 64);
            }
        }
    }
    vocabulary
});

/// A 16-bit hash that ignores ASCII case.
fn shape(word: &str) -> usize {
    usize::from(
        word.bytes().fold(0_u16, |hash, byte| hash.wrapping_mul(251).wrapping_add((byte | 0x20).into())),
    )
}

impl Vocabulary {
    fn may_know(&self, word: &str) -> bool {
        let shape = shape(word);
        self.shapes[shape / 64] & (1 << (shape % 64)) != 0
    }
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The last word, if only spaces have followed it.
    previous: &'a str,
    spelling: String,
    tokens: Vec<Token>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer { text, at: 0, previous: "", spelling: String::new(), tokens: Vec::new() }
    }

    /// The tokens of the next sentence.
    pub fn sentence(&mut self) -> Option<&[Token]> {
        self.tokens.clear();
        self.previous = "";
        if self.at == self.text.len() {
            return None;
        }
        while let Some(raw) = self.text[self.at..].chars().next() {
            let c = if raw.is_ascii() { raw } else { fold_char(raw) };
            if is_letter(raw) {
                self.word();
            } else if c.is_ascii_digit() {
                self.number();
            } else if c.is_alphabetic() {
                self.unspaced(raw);
            } else if self.ends_sentence(c) {
                self.at += raw.len_utf8();
                break;
            } else if c.is_whitespace() {
                self.at += raw.len_utf8();
            } else {
                self.push(if raw == '，' { Word::Pause } else { Word::Sign(c) }, raw.len_utf8());
            }
        }
        Some(&self.tokens)
    }

    fn ends_sentence(&self, c: char) -> bool {
        if c != '.' {
            return matches!(c, '\n' | '!' | '?' | ';' | '。');
        }
        let after_month = matches!(self.last(), Some(Word::MonthName(_) | Word::MonthOrNot(_)));
        let is_abbreviation = after_month && self.previous.len() <= 4 && {
            let next = self.text[self.at..].chars().nth(2);
            next.is_some_and(|next| next.is_ascii_digit())
        };
        !is_abbreviation && self.text[self.at..].chars().nth(1).is_none_or(char::is_whitespace)
    }

    fn last(&self) -> Option<Word> {
        self.tokens.last().map(|token| token.word)
    }

    fn push(&mut self, word: Word, length: usize) {
        self.tokens.push(Token { word, span: self.at..self.at + length });
        self.at += length;
        self.previous = "";
    }

    /// Makes the last token longer, and gives it another meaning.
    fn extend(&mut self, word: Word, length: usize) {
        self.at += length;
        if let Some(token) = self.tokens.last_mut() {
            *token = Token { word, span: token.span.start..self.at };
        }
        self.previous = "";
    }

    fn word(&mut self) {
        let word = leading_word(&self.text[self.at..]);
        let vocabulary = &*VOCABULARY;
        let mut meaning = Word::Other;
        if vocabulary.may_know(word) {
            self.spelling.clear();
            self.spelling.extend([self.previous, "_", word]);
            self.spelling.make_ascii_lowercase();
            if let Some(&phrase) = vocabulary.words.get(self.spelling.as_str()) {
                return self.extend(phrase, word.len());
            }
            let alone = &self.spelling[self.previous.len() + 1..];
            meaning = vocabulary.words.get(alone).copied().unwrap_or(Word::Other);
        }
        self.push(meaning, word.len());
        self.previous = word;
    }

    fn number(&mut self) {
        let rest = &self.text[self.at..];
        let length = rest.find(|c| !fold_char(c).is_ascii_digit()).unwrap_or(rest.len());
        let digits = rest[..length].chars().filter_map(|c| fold_char(c).to_digit(10));
        let value = digits.fold(0, |value, digit| (value * 10 + digit as i32).min(TOO_LARGE));
        let suffix = leading_word(&rest[length..]);
        if value == TOO_LARGE {
            self.push(Word::Other, length + suffix.len());
        } else if suffix.is_empty() || matches!(suffix.as_bytes(), [b'T', b'0'..=b'2', _]) {
            self.push(Word::Number(value), length);
        } else {
            let is_ordinal = is_ordinal_ending(&suffix.to_ascii_lowercase());
            self.push(if is_ordinal { Word::Ordinal(value) } else { Word::Other }, length + suffix.len());
        }
    }

    fn unspaced(&mut self, first: char) {
        let (mut word, mut length) = (Word::Other, first.len_utf8());
        let vocabulary = &*VOCABULARY;
        self.spelling.clear();
        for (offset, c) in self.text[self.at..].char_indices().take(LONGEST_UNSPACED) {
            self.spelling.push(fold_char(c));
            // A label after its number is a label, whatever word it could start: 3月初, 2023年底, 5日本来.
            let is_label = matches!(word, Word::Label(_)) && self.last().is_some_and(Word::is_number);
            if !c.is_ascii()
                && vocabulary.may_know(&self.spelling)
                && let Some(&longer) = vocabulary.words.get(self.spelling.as_str())
                && !(is_label
                    && (word == Word::Label(Unit::Day)
                        || matches!(longer, Word::PartAfter(..) | Word::PartOf(..))))
            {
                (word, length) = (longer, offset + c.len_utf8());
            }
        }
        // The numeral of a weekday stands alone: 周三十点.
        let is_weekday = matches!(
            self.tokens[..],
            [.., Token { word: Word::Label(Unit::Week) | Word::Near(Unit::Week, _), .. }, _]
        );
        let last = self.tokens.last().filter(|last| last.span.end == self.at && !is_weekday);
        match (last.map(|last| last.word), word) {
            (Some(Word::Numeral(value)), Word::Numeral(digit)) => self.extend(numeral(value, digit), length),
            (Some(Word::Uncounted | Word::Few(..)), Word::Numeral(_)) => self.extend(Word::Uncounted, length),
            _ => self.push(word, length),
        }
    }
}

/// Larger than any year, or any count of days that people write.
const TOO_LARGE: i32 = 10_000;

/// Reads one more character of a numeral such as 二十三 or 二〇二四.
fn numeral(value: i32, digit: i32) -> Word {
    match (value, digit) {
        (1..=9, 10) => Word::Numeral(value * 10),
        (_, 10) | (1000.., _) => Word::Uncounted,
        // 二〇 goes on as a year, which the grammar cannot tell from 二十 until the next digit.
        (2, 0) => Word::Numeral(-20),
        (..=-1, _) => Word::Numeral(-value * 10 + digit),
        (10..=90, _) if value % 10 == 0 => Word::Numeral(value + digit),
        // 两三天 is two or three days.
        (1..=8, _) if (1..=2).contains(&(digit - value)) => Word::Few(value, digit),
        _ => Word::Numeral(value * 10 + digit),
    }
}

/// A letter of a script that puts spaces between words.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || ('À'..'\u{e00}').contains(&c) && c.is_alphabetic()
}

fn leading_word(text: &str) -> &str {
    &text[..text.find(|c| !is_letter(c) && !c.is_ascii_digit() && c != '_').unwrap_or(text.len())]
}
