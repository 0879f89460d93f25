//! Finds the user's words on which a model rests a fact, and checks the fact's speaker and numbers against them.
//!
//! It does not judge whether the words mean what the model says. That is the model's work. But a fact that comes
//! with no true quote must be close to the user's own wording.

use std::ops::Range;

use purrsist_text::languages::facts::{ONE, USER_NAMES};

use super::dates::{self, Dated, SourceDate};
use super::support::{denies, share, stems};
use super::wording::{Wording, phrases};
use crate::language;
use crate::record::history::Refusal;
use crate::time::Day;

/// With no quote to be found, a message must have this share of the fact's words.
const SUPPORT: f32 = 0.4;
/// Or this share of the words of a quote that was miscopied.
const MISCOPIED: f32 = 0.7;
const QUOTE_TOKENS: usize = 100;

/// One line of a prompt.
pub struct Evidence {
    pub text: String,
    pub speaker: Option<String>,
    /// It is numbered in the prompt, so it can be a source.
    is_new: bool,
    day: Day,
    stems: Vec<String>,
}

impl Evidence {
    pub fn new(text: String, speaker: Option<&str>, is_new: bool, day: Day) -> Self {
        Self { stems: stems(&text), speaker: speaker.map(String::from), text, is_new, day }
    }
}

/// A claim that rests on the user's words.
pub struct Grounded {
    pub text: String,
    pub quote: String,
    /// Positions among the lines, the quoted one first.
    pub sources: Vec<usize>,
    /// When the sources date it before the day on which it was said.
    pub since: Option<Day>,
}

/// `cited` are the lines that the model names. They are tried first, so a wrong number loses nothing.
pub fn ground(claim: &str, quote: &str, cited: &[usize], lines: &[Evidence]) -> Result<Grounded, Refusal> {
    let new = || cited.iter().copied().chain(0..lines.len()).filter(|n| lines[*n].is_new);
    let quoted = new().find_map(|n| Some((n, locate(quote, &lines[n].text)?)));
    let guessed = || closest(quote, MISCOPIED, new(), lines);
    let (is_quoted, (first, range)) = match quoted.or_else(guessed) {
        Some(found) => (true, found),
        None => {
            (false, closest(&without_speakers(claim, lines), SUPPORT, new(), lines).ok_or(Refusal::Quote)?)
        }
    };
    let line = &lines[first];
    check_speaker(claim, line, lines)?;
    let words = stems(claim);
    let mut sources = vec![first];
    for &n in cited {
        if !sources.contains(&n) && lines[n].speaker == line.speaker && share(&words, &lines[n].stems) > 0.0 {
            sources.push(n);
        }
    }

    let said: Vec<Vec<SourceDate>> =
        sources.iter().map(|n| dates::source_dates(&lines[*n].text, lines[*n].day)).collect();
    let Dated { text, rest, days } =
        dates::resolve(claim, line.day, &said.iter().flatten().collect::<Vec<_>>());
    let (quote, seen) = (&line.text[range], &lines[..=sources.iter().copied().max().unwrap_or(first)]);
    check_numbers(&rest, is_quoted.then_some(quote), seen)?;
    if !(is_quoted || has_names(&rest, seen) && has_sign(&rest, quote)) {
        return Err(Refusal::Quote);
    }
    let days = days.or_else(|| dates::days_of_clause(&line.text, &said[0], &words));
    let past = days.filter(|days| Day::MIN < days.first && days.first < line.day && days.last <= line.day);
    let quote = language::truncate(quote.trim(), QUOTE_TOKENS).to_owned();
    Ok(Grounded { text, quote, sources, since: past.map(|days| days.first) })
}

/// A text without its spacing, case and punctuation, and for each byte of that, where its character is in the text.
fn bare(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut bare, mut places) = (String::new(), Vec::new());
    // An emoji may be all that the user answered.
    for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric() || *c >= '\u{1f000}') {
        bare.extend(c.to_lowercase().map(language::fold_char));
        places.resize(bare.len(), at..at + c.len_utf8());
    }
    (bare, places)
}

/// Where a text has a quote, which may have gaps marked by an ellipsis.
fn locate(quote: &str, text: &str) -> Option<Range<usize>> {
    let (letters, places) = bare(text);
    // "No" must not be found in "know".
    let splits_word = |at: usize| {
        let is_letter = |c: char| c.is_alphabetic() && !language::is_unspaced(c.encode_utf8(&mut [0; 4]));
        text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter)
    };
    let (mut found, mut done) = (None::<Range<usize>>, 0);
    for part in quote.replace("...", "…").split('…').map(|part| bare(part).0).filter(|part| !part.is_empty())
    {
        let matches = letters[done..].match_indices(&part).map(|(at, _)| done + at..done + at + part.len());
        let mut matches = matches.map(|own| (own.end, places[own.start].start..places[own.end - 1].end));
        let (end, range) = matches.find(|(_, range)| !splits_word(range.start) && !splits_word(range.end))?;
        (found, done) = (Some(found.map_or(range.start, |found| found.start)..range.end), end);
    }
    found
}

/// The line that has most of a text's words, if it has `enough` and the context has no more, and its sentence that does.
fn closest(
    text: &str,
    enough: f32,
    among: impl Iterator<Item = usize>,
    lines: &[Evidence],
) -> Option<(usize, Range<usize>)> {
    let mut words = stems(text);
    // Dates and numbers have checks of their own.
    words.retain(|word| !word.starts_with(char::is_numeric));
    let first_best = |best: (f32, _), next: (f32, _)| if next.0 > best.0 { next } else { best };
    let (support, n) = among.map(|n| (share(&words, &lines[n].stems), n)).reduce(first_best)?;
    let fit = |sentence: &Range<usize>| share(&words, &stems(&lines[n].text[sentence.clone()]));
    let sentence =
        language::sentences(&lines[n].text).into_iter().max_by(|a, b| fit(a).total_cmp(&fit(b)))?;
    let is_from_context = lines.iter().any(|line| !line.is_new && share(&words, &line.stems) > support);
    (support >= enough && !is_from_context).then_some((n, sentence))
}

fn without_speakers(claim: &str, lines: &[Evidence]) -> String {
    let speakers = lines.iter().filter_map(|line| line.speaker.as_deref());
    speakers.fold(claim.to_owned(), |claim, speaker| claim.replace(speaker, " "))
}

/// Refuses a fact that names another speaker, whom the quoted message does not, and not its own.
fn check_speaker(claim: &str, line: &Evidence, lines: &[Evidence]) -> Result<(), Refusal> {
    let names = |text: &str, speaker: &str| locate(speaker, text).is_some();
    let mut others = lines.iter().filter(|other| other.is_new).filter_map(|other| other.speaker.as_deref());
    let is_anothers = line.speaker.as_deref().is_some_and(|own| {
        !names(claim, own) && others.any(|other| names(claim, other) && !names(&line.text, other))
    });
    if is_anothers { Err(Refusal::Speaker) } else { Ok(()) }
}

/// Refuses a number that nobody said. But numerals are known in few languages, so a fact with a `quote` is refused only
/// when its number stands in the place of another one of the quote's, before the same word.
fn check_numbers(claim: &str, quote: Option<&str>, lines: &[Evidence]) -> Result<(), Refusal> {
    let numbers =
        |text: &str| [Wording::of(text).numbers(), Wording::of(&text.replace(',', "")).numbers()].concat();
    let (own, mut unsaid) = (numbers(claim), Wording::of(&claim.replace(',', "")).numbers());
    for line in lines {
        if !unsaid.is_empty() {
            let (said, has_one) = (numbers(&line.text), Wording::of(&line.text).has(&ONE));
            unsaid.retain(|number| !(said.contains(number) || has_one && number == "1"));
        }
    }
    if let Some(quote) = quote {
        let [claim, quote] = [claim, quote].map(|text| Wording::of(&text.replace(',', "")));
        let (stated, mut unused) = (claim.counts(), quote.counts());
        unused.retain(|(number, next)| next.is_some() && !own.contains(number));
        // "95" may be written out as 1995, and "3.5k" as 3500.
        let replaces = |(number, next): &(String, _)| {
            unused
                .iter()
                .any(|(other, after)| after == next && !number.starts_with(other) && !number.ends_with(other))
        };
        unsaid.retain(|number| {
            claim.0.contains(number) && stated.iter().any(|count| count.0 == *number && replaces(count))
        });
    }
    if unsaid.is_empty() { Ok(()) } else { Err(Refusal::Number) }
}

/// Whether some line has each of a claim's capitalised words, but for its first.
fn has_names(claim: &str, lines: &[Evidence]) -> bool {
    let claim = without_speakers(claim, lines);
    let names = claim.split(' ').skip(1).filter(|word| word.starts_with(char::is_uppercase));
    names.flat_map(stems).all(|name| lines.iter().any(|line| line.stems.contains(&name)))
}

/// Whether the clause that has most of a claim's words denies something if, and only if, the claim does.
fn has_sign(claim: &str, sentence: &str) -> bool {
    let words = stems(claim);
    let fit = |clause: &&str| share(&words, &stems(clause));
    let clause = sentence.split([',', ';', '，', '；']).max_by(|a, b| fit(a).total_cmp(&fit(b)));
    clause.is_some_and(|clause| denies(clause) == denies(claim))
}

/// A fact that says whom it is about. A model may write "User" for everyone.
pub fn about_speaker(fact: String, speaker: &str, is_in_group: bool) -> String {
    let rest = phrases(&USER_NAMES).find_map(|user| {
        let rest = fact.strip_prefix(&user)?;
        (language::is_unspaced(&user) || !rest.starts_with(char::is_alphanumeric)).then_some(rest)
    });
    match rest {
        Some(rest) => format!("{speaker}{rest}"),
        None if is_in_group && locate(speaker, &fact).is_none() => format!("{speaker}: {fact}"),
        None => fact,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_found_despite_case_punctuation_and_gaps() {
        for (quote, text, found) in [
            ("I got the job.", "omg i GOT the job!!", Some("i GOT the job")),
            (
                "сын родился ... Мишкой",
                "вчера сын родился, назвали мишкой)",
                Some("сын родился, назвали мишкой"),
            ),
            ("搬到成都", "我搬到 成都了", Some("搬到 成都")),
            ("👍", "ok 👍", Some("👍")),
            ("no", "I know, no", Some("no")),
            ("no", "I know", None),
            ("job … got", "got the job", None),
            ("...", "well...", None),
        ] {
            assert_eq!(locate(quote, text).map(|range| &text[range]), found, "{quote}");
        }
    }
}
