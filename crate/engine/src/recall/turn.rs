//! Finds what a turn asks. That is often one sentence, after a story or after other messages. Those count too, but the
//! more there is of them, and the further they are from the question, the less each of their words does.

use ordered_float::OrderedFloat;

use super::words::read_words;
use crate::language;
use crate::language::classify::{Classes, SentenceKind, clauses};

/// A sentence is the question only if it scores at least this. Otherwise the whole message is searched for.
const ASKS: f32 = 0.35;
/// A sentence's score is multiplied by this for each that follows it, up to `FURTHEST` of them.
const PER_LATER_SENTENCE: f32 = 0.8;
const FURTHEST: usize = 3;
/// A sentence with at least this weight counts as a part of the question.
const PART_OF_QUESTION: f32 = 0.75;
/// This many words around the question count in full. With more, each counts for less.
const NEAR: f32 = 9.0;
/// The weight of an earlier message's words. It is less when the question has over `SELF_CONTAINED` words of its own.
const EARLIER_WEIGHT: f32 = 0.7;
const SELF_CONTAINED: f32 = 2.5;
/// The most that the background's vector counts, where the question's counts 1.
const BACKGROUND_VECTOR: f32 = 0.7;
/// How many messages before the turn are used, and how many tokens of each.
pub const EARLIER_MESSAGES: usize = 3;
const EARLIER_TOKENS: usize = 64;
/// A word of an unspaced script gives about three terms.
const UNSPACED_TERM: f32 = 0.35;

pub struct Turn {
    /// The question, with the sentences that are a part of it.
    pub text: String,
    /// The other sentences and the earlier messages, each with the weight of its words, the heaviest first.
    pub background: Vec<(String, f32)>,
    /// How much the background's vector counts beside the question's.
    pub background_weight: f32,
    /// What it wants, and its topic.
    pub classes: Classes,
}

/// How many words of substance a text has.
fn size(text: &str) -> f32 {
    let mut words = Vec::new();
    read_words(text, 1.0, &mut words);
    words.iter().map(|word| if language::is_unspaced(&word.text) { UNSPACED_TERM } else { 1.0 }).sum()
}

/// The subject and the question of a long pasted text are usually at its start or its end.
fn first_and_last_passage(text: &str) -> String {
    match language::passages(text).as_slice() {
        [first, _, .., last] => format!("{}\n{}", &text[first.clone()], &text[last.clone()]),
        _ => text.to_owned(),
    }
}

/// The position and the classes of the sentence that asks.
fn focus(sentences: &[&str]) -> Option<(usize, Classes)> {
    let scored = sentences.iter().enumerate().map(|(n, sentence)| {
        let classes = Classes::of(sentence);
        let asks = classes[SentenceKind::Question].midpoint(language::is_question(sentence).into());
        (asks * PER_LATER_SENTENCE.powi((sentences.len() - 1 - n).min(FURTHEST) as i32), n, classes)
    });
    scored
        .filter(|scored| scored.0 >= ASKS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, n, classes)| (n, classes))
}

impl Turn {
    /// `earlier` are up to [`EARLIER_MESSAGES`] messages before it, the nearest first.
    pub fn read(message: &str, earlier: &[&str]) -> Self {
        let text = first_and_last_passage(message);
        let mut turn =
            Self { classes: Classes::of(&text), text, background: Vec::new(), background_weight: 0.0 };
        turn.narrow_to_question();
        if earlier.is_empty() && turn.background.is_empty() {
            return turn;
        }
        let (own, mut passed) = (size(&turn.text).max(1.0), 0.0);
        let dependence = EARLIER_WEIGHT * (SELF_CONTAINED / own).min(1.0);
        for said in earlier.iter().map(|said| language::truncate(said, EARLIER_TOKENS)) {
            passed += size(said);
            turn.background.push((said.to_owned(), dependence * (NEAR / passed).min(1.0)));
        }
        turn.background.sort_by_cached_key(|(_, weight)| OrderedFloat(-weight));
        let words: f32 = turn.background.iter().map(|(text, weight)| size(text) * weight).sum();
        turn.background_weight = BACKGROUND_VECTOR * (words / own).min(1.0);
        turn
    }

    fn narrow_to_question(&mut self) {
        let sentences: Vec<_> = clauses(&self.text).into_iter().map(|range| &self.text[range]).collect();
        let Some((asked, classes)) = (sentences.len() > 1).then(|| focus(&sentences)).flatten() else {
            return;
        };
        let mut others: Vec<_> =
            (0..sentences.len()).filter(|n| *n != asked).map(|n| (n, size(sentences[n]))).collect();
        others.sort_by_cached_key(|(n, _)| n.abs_diff(asked));
        let dilution = (NEAR / others.iter().map(|other| other.1).sum::<f32>()).min(1.0);
        let (mut weights, mut passed) = (vec![1.0; sentences.len()], 0.0);
        for (n, size) in others {
            passed += size;
            weights[n] = dilution * (NEAR / passed).min(1.0);
        }
        let (own, background): (Vec<_>, Vec<_>) =
            sentences.into_iter().zip(weights).partition(|(_, weight)| *weight >= PART_OF_QUESTION);
        self.background = background.into_iter().map(|(text, weight)| (text.to_owned(), weight)).collect();
        self.classes = self.classes.mean(&classes);
        if !self.background.is_empty() {
            self.text = own.iter().map(|own| own.0).collect::<Vec<_>>().join(" ");
            self.classes = self.classes.mean(&Classes::of(&self.text));
        }
    }
}
