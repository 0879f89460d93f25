//! Where sentences end, and which of them ask.

use std::ops::Range;

use super::fold::fold;
use super::languages::entries;
use super::words::{is_unspaced_char, words};

/// The byte ranges of the sentences, trimmed, covering all that is not blank. A line break ends one too.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    while let Some(blank) = text[start..].find(|c: char| !c.is_whitespace()) {
        start += blank;
        let length = first_sentence(&text[start..]).trim_end().len();
        found.push(start..start + length);
        start += length;
    }
    found
}

/// Whether the text asks something: it has a question mark, or its last sentence has a question's words and
/// no closing mark.
pub fn is_question(text: &str) -> bool {
    // A mark with a letter straight after it is part of a URL or of code.
    let is_mark = |(at, mark): (usize, &str)| {
        mark != "?" || !text[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '.')
    };
    text.match_indices(['?', '？', '؟']).any(is_mark)
        || sentences(text).pop().is_some_and(|last| is_worded_as_question(&text[last]))
}

fn is_worded_as_question(sentence: &str) -> bool {
    let folded = fold(sentence);
    if entries(|language| language.question_ends).any(|end| folded.trim_end_matches('。').ends_with(end)) {
        return true;
    }
    if folded.trim_end_matches(is_closer).ends_with(|c| is_terminator(c) || c == ':') {
        return false;
    }
    let mut opening = Vec::new();
    words(&folded[..folded.floor_char_boundary(40)], |word| opening.push(word.to_owned()));
    let opens_with = |start: &str| start.split('_').eq(opening.iter().take(start.split('_').count()));
    entries(|language| language.question_starts).any(opens_with)
        || entries(|language| language.question_parts).any(|part| folded.contains(part))
}

fn first_sentence(text: &str) -> &str {
    let mut from = 0;
    while let Some(offset) = text[from..].find(|c| is_terminator(c) || is_line_break(c)) {
        let (before, rest) = text.split_at(from + offset);
        if rest.starts_with(is_line_break) {
            return before;
        }
        let after = rest.trim_start_matches(|c| is_terminator(c) || is_closer(c));
        from = text.len() - after.len();
        if ends_sentence(before, &text[before.len()..from], after) {
            return &text[..from];
        }
    }
    text
}

fn ends_sentence(before: &str, marks: &str, after: &str) -> bool {
    let is_certain = match marks {
        // The point of "1.打开" ends nothing.
        "." => before.ends_with(is_unspaced_char) && after.starts_with(is_unspaced_char),
        "．" => before.ends_with(is_unspaced_char),
        _ => marks.contains(['。', '｡', '！', '？', '；']) || after.starts_with(is_unspaced_char),
    };
    if is_certain {
        return true;
    }
    if !after.starts_with(char::is_whitespace) {
        return false;
    }
    if marks != "." {
        // "Really?" she asked.
        return !(marks.ends_with(is_closer) && after.trim_start().starts_with(char::is_lowercase));
    }
    let word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_list_number = word.len() == before.len() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_initial = word.len() == 1
        && word.starts_with(char::is_alphabetic)
        && entries(|language| language.first_person).all(|pronoun| pronoun != word);
    let is_contraction = before[..before.len() - word.len()].ends_with(['\'', '’']);
    let is_abbreviation = word.len() <= 6
        && entries(|language| language.abbreviations).any(|short| short.eq_ignore_ascii_case(word));
    !(is_list_number || is_initial && !is_contraction || is_abbreviation)
}

pub(super) fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '．' | '!' | '?' | '…' | '。' | '｡' | '！' | '？' | '；' | '؟' | '۔' | '।')
}

pub(super) fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | ')' | ']' | '*' | '”' | '’' | '»')
        || matches!(
            c,
            '」' | '』' | '）' | '》' | '〉' | '】' | '〕' | '〗' | '］' | '｣' | '〞' | '﹂' | '﹄'
        )
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}
