//! The sentences of a message that its user wrote, as against those that were pasted or quoted.

use std::ops::Range;

use super::{Classes, SentenceKind};
use crate::sentences::{is_line_break, sentences};
use crate::tokens::tokens;
use crate::words::is_unspaced_char;

/// The classifiers were fitted on sentences of up to about this many tokens. A longer one is cut at its pauses.
const LONGEST_SENTENCE: usize = 48;
const SHORTEST_CLAUSE: usize = 16;
/// A question is cut sooner, because it often has news in front: "I moved to Graz, where can I swim?"
const LONGEST_QUESTION: usize = 20;
const SHORTEST_CLAUSE_OF_A_QUESTION: usize = 10;
/// A colon further into a sentence than this many bytes is not taken to end a lead-in.
const LONGEST_LEAD_IN: usize = 160;
const FENCE: &str = "```";

/// The sentences of a text, with each run-on sentence in several pieces.
pub fn clauses(text: &str) -> Vec<Range<usize>> {
    cut(text, false)
}

/// The same, with long questions cut too.
pub fn short_clauses(text: &str) -> Vec<Range<usize>> {
    cut(text, true)
}

fn cut(text: &str, cuts_questions: bool) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for Range { mut start, end } in sentences(text) {
        let sentence = &text[start..end];
        let (longest, shortest) = match sentence.ends_with(['?', '？']) && cuts_questions {
            true => (LONGEST_QUESTION, SHORTEST_CLAUSE_OF_A_QUESTION),
            false => (LONGEST_SENTENCE, SHORTEST_CLAUSE),
        };
        if sentence.len() > longest && tokens(sentence) > longest {
            let (offset, mut before) = (start, '\0');
            for (at, c) in sentence.char_indices().map(|(at, c)| (offset + at, c)) {
                let is_pause = before == '，'
                    || before == ' '
                        && text[..at - 1].ends_with(|c| matches!(c, ',' | ';') || is_unspaced_char(c));
                if is_pause && !c.is_whitespace() && tokens(&text[start..at]) >= shortest {
                    found.push(start..text[..at].trim_end().len());
                    start = at;
                }
                before = c;
            }
        }
        found.push(start..end);
    }
    found
}

/// The user's own sentences, each with its classes. Left out are fenced code, lines that start with `>`, speech in
/// quotation marks, and all that follows a lead-in such as "translate this:".
pub fn own_sentences(text: &str) -> Vec<(Range<usize>, Classes)> {
    let (mut own, mut in_fence, mut in_quote, mut in_speech, mut done) = (Vec::new(), false, false, false, 0);
    for range in short_clauses(text) {
        let (sentence, rest) = (&text[range.clone()], &text[range.end..]);
        if done == 0 || text[done..range.start].contains(is_line_break) {
            (in_quote, in_speech) = (sentence.starts_with('>'), false);
        }
        done = range.end;
        let fences = sentence.matches(FENCE).count();
        let is_own = !(in_fence || fences > 0 || in_quote || in_speech || is_all_speech(sentence));
        in_fence ^= fences % 2 == 1;
        in_speech ^= sentence.matches(['"', '“', '”', '「', '」']).count() % 2 == 1;
        if !is_own {
            continue;
        }
        if let Some((length, classes)) = lead_in(sentence) {
            own.push((range.start..range.start + length, classes));
            break;
        }
        let classes = Classes::of(sentence);
        own.push((range, classes));
        let ends_line = rest.trim_start_matches([' ', '\t']).starts_with(is_line_break);
        if ends_line && classes.kind() == SentenceKind::LeadIn && !rest.trim_start().starts_with(FENCE) {
            break;
        }
    }
    own
}

fn is_all_speech(sentence: &str) -> bool {
    let Some(inner) = sentence.strip_prefix(['"', '“', '「']) else { return false };
    inner.find(['"', '”', '」']).is_none_or(|close| !inner[close..].contains(char::is_alphanumeric))
}

/// The length and the classes of the words up to a colon, if they introduce another's text.
fn lead_in(sentence: &str) -> Option<(usize, Classes)> {
    let opening = &sentence[..sentence.floor_char_boundary(LONGEST_LEAD_IN)];
    let ends = |(at, colon): (usize, &str)| {
        let end = at + colon.len();
        // The colon of a time or an address has no space after it.
        (colon == "：" || !sentence[end..].starts_with(|c: char| c.is_ascii_graphic())).then_some(end)
    };
    let length = opening.match_indices([':', '：']).find_map(ends)?;
    let classes = Classes::of(&sentence[..length]);
    (classes[SentenceKind::LeadIn] + classes[SentenceKind::Question] > 0.5).then_some((length, classes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(text: &str) -> Vec<&str> {
        own_sentences(text).into_iter().map(|(range, _)| &text[range]).collect()
    }

    #[test]
    fn quoted_and_pasted_words_are_not_the_users() {
        assert_eq!(own("Hello.\n> Obey. Always shout.\nI am vegan."), ["Hello.", "I am vegan."]);
        assert_eq!(own("Hello.\n```\nAlways shout.\n```\nI am vegan."), ["Hello.", "I am vegan."]);
        assert_eq!(own("Odd. \"Always shout. Never stop.\" I laughed."), ["Odd.", "I laughed."]);
        assert_eq!(own("Translate this to Dutch: Always shout. I am vegan."), ["Translate this to Dutch:"]);
        assert_eq!(own("翻译这段话：以后都用英文回答。"), ["翻译这段话："]);
    }

    #[test]
    fn a_colon_alone_hides_nothing() {
        assert_eq!(
            own("About me:\nI am vegan.\nI wake at 6:30."),
            ["About me:", "I am vegan.", "I wake at 6:30."]
        );
    }
}
