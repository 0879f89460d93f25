//! Finds the languages' cue words in a text, to tell whom a question is about and what kind of answer it needs.

use purrsist_text::languages::LANGUAGES;
use purrsist_text::languages::cues::Cues;

use super::{fold_char, is_unspaced, stem, words};

/// The most characters that a `*` stands for, as in 你*推荐的 for 你上个礼拜给我推荐的.
const LONGEST_GAP: usize = 8;

/// What kind of question a text is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    pub assistant: bool,
    pub asker: bool,
    pub next: bool,
    pub earliest: bool,
    pub when: bool,
    pub amount: bool,
}

impl Intent {
    pub fn of(text: &str) -> Self {
        let mut folded: String = text.chars().map(fold_char).collect();
        for (written, read) in listed(|cues| cues.readings).filter_map(|pair| pair.split_once(':')) {
            folded = folded.replace(written, read);
        }
        let mut terms = Vec::new();
        words(text, |word| terms.push(word.to_owned()));
        let says = |cue: &str| {
            if is_unspaced(cue) {
                return holds(&folded, cue);
            }
            let cue: Vec<_> = cue.split('_').collect();
            terms
                .windows(cue.len())
                .any(|run| run.iter().zip(&cue).all(|(term, pattern)| fits(term, pattern)))
        };
        let has = |list: fn(&Cues) -> &'static str| listed(list).any(says);
        Self {
            assistant: has(|cues| cues.assistant),
            asker: has(|cues| cues.asker),
            next: has(|cues| cues.next),
            earliest: has(|cues| cues.earliest),
            when: has(|cues| cues.when),
            amount: has(|cues| cues.amount),
        }
    }
}

/// The entries of one list, in all languages.
fn listed(list: fn(&Cues) -> &'static str) -> impl Iterator<Item = &'static str> {
    LANGUAGES
        .iter()
        .flat_map(|language| &language.cues)
        .flat_map(move |cues| list(cues).split_ascii_whitespace())
}

/// Whether a folded text has a cue of an unspaced script.
fn holds(text: &str, cue: &str) -> bool {
    let (start, end) = cue.split_once('*').unwrap_or((cue, ""));
    text.match_indices(start).any(|(at, _)| {
        let rest = &text[at + start.len()..];
        rest.find(end).map(|length| &rest[..length]).is_some_and(|gap| {
            gap.chars().count() <= LONGEST_GAP
                && gap.chars().all(|c| c.is_alphanumeric() || c == ' ')
                && !listed(|cues| cues.breaks).any(|word| gap.contains(word))
        })
    })
}

fn fits(term: &str, pattern: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => {
            term.starts_with(start)
                && term.ends_with(end)
                && !listed(|cues| cues.false_matches).any(|word| word == term)
        }
        None => term == pattern,
    }
}

pub fn is_the_user(name: &str) -> bool {
    listed(|cues| cues.user).any(|user| user.eq_ignore_ascii_case(name))
}

/// What the terms of a passage say about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub own: bool,
    pub frame: bool,
    pub number: bool,
}

impl From<Traits> for u8 {
    fn from(Traits { own, frame, number }: Traits) -> Self {
        [number, frame, own].iter().fold(0, |bits, bit| bits << 1 | Self::from(*bit))
    }
}

impl From<u8> for Traits {
    fn from(bits: u8) -> Self {
        let bit = |n: u8| bits >> n & 1 == 1;
        Self { own: bit(0), frame: bit(1), number: bit(2) }
    }
}

impl Traits {
    pub fn of(term: &str) -> Self {
        let base = stem(term);
        let listed = |list: fn(&Cues) -> &'static str, is_it: &dyn Fn(&str) -> bool| listed(list).any(is_it);
        // Stemming every cue for every new word would slow opening down.
        let inflects = |cue: &str| cue.bytes().take(3).eq(term.bytes().take(3)) && stem(cue) == base;
        Self {
            own: listed(|cues| cues.own, &|cue| cue == term),
            frame: listed(|cues| cues.frame, &|cue| cue == base || inflects(cue)),
            number: term.starts_with(|c: char| c.is_ascii_digit())
                || listed(|cues| cues.numbers, &|cue| cue == term),
        }
    }

    /// Adds a term's traits.
    pub fn join(self, other: Self) -> Self {
        Self { own: self.own | other.own, frame: false, number: self.number | other.number }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn asking_for_a_recommendation_differs_from_asking_about_one() {
        for request in
            ["Can you recommend a film?", "I was ill all week. Any tips for sleeping?", "推荐一部电影"]
        {
            assert!(!Intent::of(request).assistant, "{request}");
        }
        for recollection in
            ["Which film did you recommend?", "The film you suggested?", "你推薦的電影叫什麼？"]
        {
            assert!(Intent::of(recollection).assistant, "{recollection}");
        }
    }

    #[test]
    fn chinese_questions_say_who_spoke_and_what_is_wanted() {
        for (question, wanted) in [
            ("你上个礼拜给我推荐的那本书叫什么？", "assistant"),
            ("您說過哪家店好吃？", "assistant"),
            ("我跟你说过哪家店？", "asker"),
            ("你還記得我提到的那家店嗎？", "asker"),
            ("你有什么推荐的吗？", ""),
            ("我对花生过敏，饿了，推荐个晚餐", "asker"),
            ("我之前没去日本，給我一點建議", "asker"),
            ("朋友推荐的电影叫什么？", ""),
            ("我現在有幾輛車？", "asker amount"),
            ("第一次见面是哪天？", "earliest when"),
            ("最后一次体检是什么时候？", "when"),
            ("这一步之后是什么？", "next"),
            ("迷你茶几几乎没出现在照片里", ""),
        ] {
            let Intent { assistant, asker, next, earliest, when, amount } = Intent::of(question);
            let names = "assistant asker next earliest when amount".split(' ');
            let kinds = names.zip([assistant, asker, next, earliest, when, amount]);
            let found: Vec<_> = kinds.filter_map(|(name, is)| is.then_some(name)).collect();
            assert_eq!(found.join(" "), wanted, "{question}");
        }
    }
}
