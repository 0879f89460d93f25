//! Naming what a question takes for granted and the memory never mentions.
//!
//! Asked about a 30-gallon tank, a model that is shown a 20-gallon one will answer for that. Only
//! specific terms count: numbers, codes and names, and any unknown word when nothing was found.

use super::matches::Matches;
use super::quote::inline;
use super::ranking::Ranking;
use super::term::Term;
use crate::language;
use crate::language::classify::Want;

const SURELY_NARROW: f32 = 0.6;
/// Nothing is denied at a higher confidence. It is set so that under 2% of the answerable turns of the tuning lives are.
const NEARLY_CERTAIN: f32 = 0.08;
const MOST_NAMED: usize = 3;
const LONGEST_TERM: usize = 60;
/// A word that is this close to a stored word counts as its synonym, and so as mentioned.
const SYNONYM: f32 = 0.55;

/// The lines that say what the memory lacks, and the terms that they name.
pub fn absence(ranking: &Ranking) -> (Vec<String>, Vec<String>) {
    // A request, a remark or an overview expects no one stored answer, so nothing is denied to it.
    let (question, confidence) = (&ranking.matches.question, ranking.confidence());
    let seeks_one = question.narrowness() >= SURELY_NARROW;
    // "Which flight is BA2491?" could be a question of general knowledge, but not if the memory is full of near misses.
    let is_near_miss = confidence >= 0.5
        && language::is_question(&question.search_text)
        && question.wants(&[Want::Advice, Want::Telling, Want::Nothing]) < 0.5;
    if !seeks_one && !is_near_miss {
        return Default::default();
    }
    let found_nothing = confidence < NEARLY_CERTAIN;
    let (mut lines, absent) = (Vec::new(), unmentioned(&ranking.matches, found_nothing, confidence < 0.5));
    match (found_nothing, ranking.ranked.is_empty()) {
        (true, true) => lines.push("Nothing relevant is stored.\n".into()),
        (true, false) => {
            lines.push("Nothing relevant seems to be stored. The nearest memories follow.\n".into())
        }
        _ => {}
    }
    if !absent.is_empty() {
        let terms: Vec<_> = absent.iter().map(|term| inline(term)).collect();
        lines.push(format!("Nothing stored mentions {}.\n", terms.join(" or ")));
    }
    (lines, absent)
}

/// The question's specific terms that no visible record has, spelled as in the question. A name counts only when an
/// answer is `in_doubt`, because a question often names whom or what the answer is for.
fn unmentioned(matches: &Matches, found_nothing: bool, in_doubt: bool) -> Vec<String> {
    let mut question = matches.question.search_text.clone();
    let mut absent: Vec<String> = Vec::new();
    for quantity in language::quantities(&matches.question.search_text) {
        let said = &matches.question.search_text[quantity.span.clone()];
        let is_new = said.len() <= LONGEST_TERM && !absent.iter().any(|known| known == said);
        if is_new && !quantity.spellings.iter().any(|spelling| is_stored(matches, spelling)) {
            absent.push(said.to_owned());
        }
        question.replace_range(quantity.span, &" ".repeat(said.len()));
    }
    // The groups of a stored number need not be stored by themselves.
    for (span, digits) in language::spellings::grouped_numbers(&question) {
        if terms(matches, &digits).iter().any(|term| term.frequency > 0) {
            question.replace_range(span.clone(), &" ".repeat(span.len()));
        }
    }
    for sentence in language::sentences(&question) {
        let tokens = tokens(&question[sentence]);
        for (n, token) in tokens.iter().enumerate().filter(|(_, token)| token.len() <= LONGEST_TERM) {
            let is_number = token.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','));
            // A number says little without what it counts.
            let phrase = match tokens.get(n + 1).filter(|unit| is_number && !terms(matches, unit).is_empty())
            {
                Some(unit) if !language::is_unspaced(unit) => format!("{token} {unit}"),
                _ => (*token).to_owned(),
            };
            let parts = terms(matches, &phrase);
            // "The 3rd item" counts, and names nothing.
            let is_ordinal =
                language::is_ordinal_ending(token.trim_start_matches(|c: char| c.is_ascii_digit()));
            let is_specific = token.contains(|c| language::fold_char(c).is_ascii_digit())
                || (in_doubt
                    && n > 0
                    && token.contains(char::is_uppercase)
                    && token.contains(char::is_lowercase));
            let is_absent = match parts.as_slice() {
                [] => false,
                _ if is_ordinal => false,
                _ if is_specific => {
                    !matches.visible.slots.iter().any(|slot| parts.iter().all(|part| part.is_in(*slot)))
                }
                [only] => found_nothing && only.frequency == 0 && only.closest() < SYNONYM,
                _ => false,
            };
            if is_absent && !absent.iter().any(|known| known.contains(&phrase)) {
                absent.push(phrase);
            }
        }
    }
    absent.truncate(MOST_NAMED);
    absent
}

/// Whether some passage has all the words of a phrase, which need not be the question's.
fn is_stored(matches: &Matches, phrase: &str) -> bool {
    let (mut having, mut postings) = (matches.visible.shown.clone(), Vec::new());
    language::words(phrase, |word| {
        let mut next = vec![false; having.len()];
        for form in matches.visible.index.vocabulary.forms(&language::stem(word)) {
            form.postings.shown(&having, &mut postings);
            postings.iter().for_each(|posting| next[posting.slot as usize] = true);
        }
        having = next;
    });
    having.contains(&true)
}

/// Runs between spaces and changes of script, without the punctuation around them.
fn tokens(sentence: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    for mut rest in sentence.split_whitespace() {
        while !rest.is_empty() {
            let unspaced = language::is_unspaced(rest);
            let change = rest.char_indices().find(|(at, _)| language::is_unspaced(&rest[*at..]) != unspaced);
            let (run, after) = rest.split_at(change.map_or(rest.len(), |(at, _)| at));
            let run = run.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '+' | '#'));
            runs.push(language::without_possessive(run));
            rest = after;
        }
    }
    runs.retain(|run| !run.is_empty());
    runs
}

/// The question's terms in a phrase. A compound or a code counts by its parts, as it may be stored with a space.
fn terms<'m>(matches: &'m Matches, phrase: &str) -> Vec<&'m Term> {
    let mut stems = Vec::new();
    let mut whole = String::new();
    language::words(&phrase.replace(['-', ':'], " "), |word| {
        // A code is followed by its parts.
        if !whole.contains('.') && whole.len() > word.len() && whole.starts_with(word) && word.is_ascii() {
            stems.pop();
        }
        word.clone_into(&mut whole);
        stems.push(language::stem(word).into_owned());
    });
    let all = matches.question.words.iter().zip(&matches.terms.all);
    all.filter(|(word, _)| word.is_topic && !word.is_background && stems.contains(&word.stem))
        .map(|(_, term)| term)
        .collect()
}
