//! Finds the languages' cue words in a text, to tell what kind of question it asks or what kind of statement it makes.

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
    pub latest: bool,
    pub former: bool,
    pub earliest: bool,
    pub when: bool,
    pub amount: bool,
    pub advice: bool,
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
        let assistant = has(|cues| cues.assistant);
        Self {
            assistant,
            asker: has(|cues| cues.asker),
            next: has(|cues| cues.next),
            latest: has(|cues| cues.latest),
            former: has(|cues| cues.former) && !has(|cues| cues.latest),
            earliest: has(|cues| cues.earliest),
            when: has(|cues| cues.when),
            amount: has(|cues| cues.amount),
            advice: has(|cues| cues.advice) && !assistant && !looks_back(text, &|list| has(list)),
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

/// A request may tell a story first, so only its last sentence can make it a question about the past. Chinese
/// joins sentences with commas.
fn looks_back(text: &str, has: &dyn Fn(fn(&Cues) -> &'static str) -> bool) -> bool {
    let sentence = super::sentences(text).pop().map_or(text, |last| &text[last]);
    let last = sentence.rsplit('，').next().unwrap_or(sentence);
    has(|cues| cues.recollection) && (last.len() >= text.trim().len() || !Intent::of(last).advice)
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
    pub taste: bool,
    pub need: bool,
    pub frame: bool,
    pub number: bool,
}

impl From<Traits> for u8 {
    fn from(Traits { own, taste, need, frame, number }: Traits) -> Self {
        [number, frame, need, taste, own].iter().fold(0, |bits, bit| bits << 1 | Self::from(*bit))
    }
}

impl From<u8> for Traits {
    fn from(bits: u8) -> Self {
        let bit = |n: u8| bits >> n & 1 == 1;
        Self { own: bit(0), taste: bit(1), need: bit(2), frame: bit(3), number: bit(4) }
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
            taste: listed(|cues| cues.taste, &inflects),
            need: listed(|cues| cues.need, &inflects),
            frame: listed(|cues| cues.frame, &|cue| cue == base || inflects(cue)),
            number: term.starts_with(|c: char| c.is_ascii_digit())
                || listed(|cues| cues.numbers, &|cue| cue == term),
        }
    }

    /// Adds a term's traits. One that is only asked about states no preference.
    pub fn join(self, other: Self, asked: bool) -> Self {
        Self {
            own: self.own | other.own,
            taste: self.taste | (other.taste && !asked),
            need: self.need | other.need,
            frame: false,
            number: self.number | other.number,
        }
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
            let intent = Intent::of(request);
            assert!(intent.advice && !intent.assistant, "{request}");
        }
        for recollection in
            ["Which film did you recommend?", "The film you suggested?", "你推薦的電影叫什麼？"]
        {
            let intent = Intent::of(recollection);
            assert!(!intent.advice && intent.assistant, "{recollection}");
        }
        assert!(!Intent::of("What advice did my aunt give me?").advice);
    }

    #[test]
    fn chinese_questions_say_who_spoke_and_what_is_wanted() {
        for (question, wanted) in [
            ("你上个礼拜给我推荐的那本书叫什么？", "assistant"),
            ("您說過哪家店好吃？", "assistant former"),
            ("我跟你说过哪家店？", "asker former"),
            ("你還記得我提到的那家店嗎？", "asker"),
            ("你有什么推荐的吗？", "advice"),
            ("我对花生过敏，饿了，推荐个晚餐", "asker advice"),
            ("我之前没去日本，給我一點建議", "asker former advice"),
            ("朋友推荐的电影叫什么？", ""),
            ("我現在有幾輛車？", "asker latest amount"),
            ("第一次见面是哪天？", "earliest when"),
            ("最后一次体检是什么时候？", "latest when"),
            ("这一步之后是什么？", "next"),
            ("迷你茶几几乎没出现在照片里", ""),
        ] {
            let Intent { assistant, asker, next, latest, former, earliest, when, amount, advice } =
                Intent::of(question);
            let names = "assistant asker next latest former earliest when amount advice".split(' ');
            let kinds = names.zip([assistant, asker, next, latest, former, earliest, when, amount, advice]);
            let found: Vec<_> = kinds.filter_map(|(name, is)| is.then_some(name)).collect();
            assert_eq!(found.join(" "), wanted, "{question}");
        }
    }

    #[test]
    fn a_preference_is_known_in_any_inflection() {
        assert!(Traits::of("loved").taste && Traits::of("allergies").need && Traits::of("过敏").need);
        assert!(!Traits::of("lorry").taste);
    }
}
