//! Naming what a question takes for granted and the memory never mentions.
//!
//! Asked about a 30-gallon tank, a model that is shown a 20-gallon one will answer for that. Only
//! specific terms count: numbers, codes and names, and any unknown word when nothing was found.

use super::matches::Matches;
use super::term::Term;
use crate::language;

const MOST_NAMED: usize = 3;
const LONGEST_TERM: usize = 60;
/// A word that is this close to a stored word counts as its synonym, and so as mentioned.
const SYNONYM: f32 = 0.55;

/// The question's specific terms that no visible record has, spelled as in the question.
pub fn unmentioned(matches: &Matches, found_nothing: bool) -> Vec<String> {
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
                || (n > 0 && token.contains(char::is_uppercase));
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
    all.filter(|(word, _)| word.is_topic && stems.contains(&word.stem)).map(|(_, term)| term).collect()
}
