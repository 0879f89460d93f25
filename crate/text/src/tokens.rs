//! Estimates LLM tokens for budgets, without a vocabulary.
//!
//! The costs were fitted by linear programming against js-tiktoken, then rounded up. The table gives the
//! estimate over the larger of the cl100k and o200k counts, on the texts of a few hundred tokens that they
//! were fitted on.
//!
//! | Text                                        | Lowest | Mean         |
//! |---------------------------------------------|--------|--------------|
//! | English chat: LoCoMo                        | 1.00   | 1.06         |
//! | English chat: LongMemEval                   | 0.99   | 1.13         |
//! | Moby-Dick, for its rare words               | 0.93   | 1.02         |
//! | Chinese, Japanese and Korean                | 1.02   | 1.08 to 1.27 |
//! | Software messages in 33 other languages     | 1.00   | 1.01 to 1.71 |
//! | Code and JSON                               | 1.10   | 1.30 to 1.40 |
//! | Random digits, hex, base64, emoji and Han   | 1.00   | 1.00 to 1.17 |
//!
//! Kana and rare Hangul cost more than that fit gave them, so that random runs of them hold in o200k too.

use std::sync::LazyLock;

use super::languages::chinese::tokens::CHEAP_HAN;
use super::languages::english::tokens::{COMMON_PAIRS, CONTRACTIONS, ENGLISH_MARKERS};

/// One token. Costs are kept in hundredths.
const TOKEN: usize = 100;

/// An estimate of LLM tokens that errs on the high side, in any script.
///
/// A line's cost includes its line break, whether it has one or not, so the costs of lines add up.
pub fn tokens(text: &str) -> usize {
    text.split_terminator('\n').map(|line| line_cost(line).div_ceil(TOKEN)).sum()
}

/// A beginning of the text that fits the budget, as long as may be, and ending with a whole word if that
/// costs little.
pub fn truncate(text: &str, tokens: usize) -> &str {
    let prefix = |length: usize| &text[..text.floor_char_boundary(length)];
    let fits = |length: usize| self::tokens(prefix(length)) <= tokens;
    // Doubling first keeps the work in proportion to the budget, however long the text is.
    let (mut fitting, mut too_long) = (0, tokens.saturating_mul(8).max(8));
    while fits(too_long) {
        if too_long >= text.len() {
            return text;
        }
        (fitting, too_long) = (too_long, too_long.saturating_mul(2));
    }
    while too_long - fitting > 1 {
        let middle = fitting + (too_long - fitting) / 2;
        if fits(middle) { fitting = middle } else { too_long = middle }
    }
    let cut = prefix(fitting);
    let splits_word = text[cut.len()..].starts_with(char::is_alphanumeric);
    match cut.rfind(char::is_whitespace) {
        Some(space) if splits_word && cut.len() - space < 24 && fits(space) => &cut[..space],
        _ => cut,
    }
}

fn line_cost(line: &str) -> usize {
    // A line break joins the punctuation before it.
    let mut cost = if line.ends_with(|c: char| c.is_ascii_punctuation()) { 0 } else { TOKEN };
    let mut words = Words::default();
    let mut at = 0;
    while let Some(c) = line[at..].chars().next() {
        let rest = &line.as_bytes()[at..];
        let run =
            |from: usize, like: fn(&u8) -> bool| from + rest[from..].iter().take_while(|b| like(b)).count();
        let length = match c {
            'a'..='z' | 'A'..='Z' => run(run(0, u8::is_ascii_uppercase), u8::is_ascii_lowercase),
            '0'..='9' => run(0, u8::is_ascii_digit),
            ' ' => run(0, |byte| *byte == b' '),
            '!'..='~' => run(0, u8::is_ascii_punctuation),
            _ => c.len_utf8(),
        };
        let (before, piece, after) = (&line[..at], &line[at..at + length], &line[at + length..]);
        match c {
            'a'..='z' | 'A'..='Z' => words.add(piece, before),
            '0'..='9' => cost += length.div_ceil(3) * TOKEN,
            ' ' => {
                cost += ((length - 1).div_ceil(16) + usize::from(!after.starts_with(absorbs_space))) * TOKEN
            }
            '\'' if length == 1 && is_contraction(before, after) => {}
            '!'..='~' => cost += punctuation_cost(piece.as_bytes()),
            _ => cost += character_cost(c),
        }
        at += length;
    }
    cost + if words.markers * 16 >= words.count { words.as_english } else { words.as_foreign }
}

/// The cost of a line's runs of ASCII letters, kept both ways until its language is known.
#[derive(Default)]
struct Words {
    count: usize,
    markers: usize,
    as_english: usize,
    as_foreign: usize,
}

impl Words {
    fn add(&mut self, word: &str, before: &str) {
        static FOLLOWERS: LazyLock<[u32; 32]> = LazyLock::new(|| {
            let mut followers = [0; 32];
            for group in COMMON_PAIRS.split_ascii_whitespace().map(str::as_bytes) {
                followers[usize::from(group[0] % 32)] =
                    group[2..].iter().map(|second| 1 << (second % 32)).sum();
            }
            followers
        });
        let followers = &*FOLLOWERS;
        let is_rare = |pair: &&[u8]| followers[usize::from(pair[0] % 32)] & (1 << (pair[1] % 32)) == 0;
        let rare_pairs = word.as_bytes().windows(2).filter(is_rare).count();
        let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
        // Past fourteen letters it is no word, but a code or a sequence.
        let letters = word.len().min(14);
        let mut cost = TOKEN + (word.len() - letters) * 55 + capitals.saturating_sub(1) * 25;
        cost += if before.ends_with(|c: char| c.is_ascii_alphanumeric()) { 25 } else { 0 };
        self.count += 1;
        self.markers += usize::from(ENGLISH_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(word)));
        self.as_english += cost + letters.saturating_sub(6) * 11 + rare_pairs * 150;
        self.as_foreign += cost + letters.saturating_sub(3) * 37 + rare_pairs * 70;
    }
}

/// Whether a space and this character are usually one token.
fn absorbs_space(c: char) -> bool {
    !matches!(c, '\0'..='\x1f' | '0'..='9' | '\u{530}'..='\u{58f}' | '\u{800}'..) || matches!(c, '가'..='힣')
}

fn is_contraction(before: &str, after: &str) -> bool {
    let ending = after.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    before.ends_with(char::is_alphabetic) && CONTRACTIONS.contains(&ending)
}

/// Most pairs of marks are one token, and so is a rule of many equal ones.
fn punctuation_cost(marks: &[u8]) -> usize {
    let changes = marks.windows(2).filter(|pair| pair[0] != pair[1]).count();
    TOKEN + changes.saturating_sub(1) * 72 + (marks.len() - 1 - changes) * 15
}

fn character_cost(c: char) -> usize {
    static CHEAP: LazyLock<Vec<char>> = LazyLock::new(|| CHEAP_HAN.chars().collect());
    match c {
        '，' | '。' | '、' | '！' | '？' | '：' | '；' | '（' | '）' | '「' | '」' => TOKEN,
        '“' | '”' | '‘' | '’' | '—' | '–' | '…' | '•' => TOKEN,
        // Accented Latin letters also break the word around them.
        '\u{80}'..='\u{24f}' | '\u{1ea0}'..='\u{1eff}' => 190,
        'Ͱ'..='Ͽ' => 110,
        'А'..='я' => 72,
        '\u{5d0}'..='\u{5ea}' => 122,                         // Hebrew
        '\u{620}'..='\u{652}' => 90,                          // Arabic
        '\u{900}'..='\u{9ff}' | '\u{b80}'..='\u{bff}' => 150, // Devanagari, Bengali, Tamil
        '\u{e00}'..='\u{e7f}' => 102,                         // Thai
        '\u{a00}'..='\u{dff}' | '\u{1000}'..='\u{10ff}' | '\u{1780}'..='\u{17ff}' => 205, // other Indic, Burmese, Georgian, Khmer
        'ぁ'..='ヿ' => 115,
        // The syllables of most words have one of these eight endings.
        '가'..='힣' if matches!((c as u32 - '가' as u32) % 28, 0 | 1 | 4 | 8 | 16 | 17 | 20 | 21) => 140,
        '가'..='힣' => 300,
        '\u{4e00}'..='\u{9fff}' if CHEAP.binary_search(&c).is_ok() => TOKEN,
        '\u{4e00}'..='\u{9fff}' => 250,
        '\u{1f000}'..='\u{1faff}' => 300, // emoji
        // No token is shorter than a byte.
        _ => c.len_utf8() * TOKEN,
    }
}
