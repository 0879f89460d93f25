//! Whether the user's messages bear out a fact that the model claims, and which of them do.

use purrsist_text::languages::facts::{
    CONDITION, DOUBTING, GRANTING, NEGATION, ONE, PRESENT, PRONOUNS, REPLACING,
};

use super::dates::{self, SourceDate};
use super::support::{self, share, stems};
use super::wording::{self, Wording};
use crate::language;
use crate::record::Role;
use crate::time::{Day, Days};

/// The share of a fact's words that must be in its sources.
const SUPPORT: f32 = 0.4;

struct Clause {
    wording: Wording,
    stems: Vec<String>,
    days: Option<Days>,
}

/// What one line of a prompt states. What it only asks is left out.
pub struct Evidence {
    /// `None` for a summary.
    role: Option<Role>,
    /// It is numbered in the prompt, so the model can cite it as a source.
    is_new: bool,
    day: Day,
    clauses: Vec<Clause>,
    stems: Vec<String>,
    /// All of it, questions too, with the speaker's name.
    words: Vec<String>,
    speaker: Vec<String>,
    numbers: Vec<String>,
    dates: Vec<SourceDate>,
}

impl Evidence {
    pub fn new(said: &str, role: Option<Role>, speaker: &str, is_new: bool, day: Day) -> Self {
        let dates = dates::source_dates(said, day);
        let mut clauses = Vec::new();
        for sentence in language::sentences(said) {
            let mut unasked = language::is_question(&said[sentence.clone()]);
            let mut opening_date = None;
            for range in wording::clauses(said, sentence.clone()) {
                let clause = said[range.clone()].trim().trim_end_matches(['?', '？']);
                let mut wording = Wording::of(clause);
                if unasked && (range.end == sentence.end || language::is_question(clause)) {
                    unasked = false;
                    let granted = wording.find(&GRANTING).filter(|_| !wording.opens_with(&DOUBTING));
                    let Some(granted) = granted else { continue };
                    wording = wording.part(granted.start..wording.0.len());
                } else if wording.opens_with(&CONDITION) && unasked {
                    continue;
                }
                let date =
                    dates.iter().map(|date| &date.mention).find(|date| range.contains(&date.span.start));
                // "My birthday is on 1 May" dates no event.
                let date = date.filter(|date| !(date.guessed || date.yearless && wording.has(&PRESENT)));
                let days = date.map(|date| date.days).or(opening_date);
                // "Last week, I…" dates the next clause.
                opening_date = days.filter(|_| date.is_some_and(|date| date.span.len() + 3 >= clause.len()));
                let mut own = stems(&wording.0);
                // Joined words such as "C++" are lost in a wording.
                own.extend(stems(clause).into_iter().filter(|stem| !stem.chars().all(char::is_alphanumeric)));
                own.sort_unstable();
                clauses.push(Clause { stems: own, wording, days });
            }
        }
        let whole = Wording::of(&said.replace(',', ""));
        let mut numbers = whole.numbers();
        numbers.extend(Wording::of(said).numbers());
        numbers.extend(whole.has(&ONE).then(|| "1".into()));
        Self {
            stems: together(clauses.iter().map(|clause| &clause.stems)),
            words: stems(&format!("{said} {speaker}")),
            speaker: stems(speaker),
            dates,
            role,
            is_new,
            day,
            clauses,
            numbers,
        }
    }
}

fn together<'a>(lists: impl Iterator<Item = &'a Vec<String>>) -> Vec<String> {
    let mut all: Vec<_> = lists.flatten().cloned().collect();
    all.sort_unstable();
    all
}

/// A claim that its sources bear out.
pub struct Grounded {
    pub text: String,
    /// Positions among the lines. There is at least one.
    pub sources: Vec<usize>,
    /// When the sources date it before the day on which it was said.
    pub since: Option<Day>,
    /// The stems of the claim and its sources.
    pub words: Vec<String>,
}

/// Tries the lines that the model `cited`, then the one that has most of the claim's words.
pub fn ground(claim: &str, cited: &[usize], lines: &[Evidence]) -> Option<Grounded> {
    let words = stems(claim);
    let support = |n: &usize| share(&words, &lines[*n].stems);
    let new = || (0..lines.len()).filter(|n| lines[*n].is_new && support(n) > 0.0);
    let best = new().max_by(|a, b| support(a).total_cmp(&support(b)))?;
    check(claim, new().filter(|n| cited.contains(n)).collect(), lines)
        .or_else(|| check(claim, vec![best], lines))
}

fn check(claim: &str, sources: Vec<usize>, lines: &[Evidence]) -> Option<Grounded> {
    let (start, day) = sources.first().map(|first| (*first, lines[*first].day))?;
    let own = || sources.iter().map(|n| &lines[*n]);
    let said: Vec<_> = own().flat_map(|line| &line.dates).collect();
    let dated = dates::resolve(claim, day, &said);
    let speakers = together(lines.iter().map(|line| &line.speaker));
    let mut claimed = stems(&dated.rest);
    claimed.retain(|stem| !speakers.contains(stem));
    let support = share(&claimed, &together(own().map(|line| &line.stems)));
    let fit = |clause: &Clause| share(&claimed, &clause.stems);
    let clauses = || own().flat_map(|line| &line.clauses);
    let clause = clauses().max_by(|a, b| fit(a).total_cmp(&fit(b)))?;

    let earlier = || lines[..start].iter();
    let by_assistant = earlier()
        .filter(|line| line.role == Some(Role::Assistant))
        .any(|line| line.clauses.iter().any(|clause| fit(clause) > support.max(0.7) && support < 0.7));

    // "She" may stand for a name that the user gave before.
    let refers_back = clauses().any(|clause| clause.wording.has(&PRONOUNS));
    let before = earlier().filter(|line| refers_back && line.role != Some(Role::Assistant));
    let known = together(own().chain(before).map(|line| &line.words));
    let mut names = wording::names(&dated.rest).into_iter().chain(wording::leading_name(claim));
    let has_names = names.all(|name| known.contains(&name) || speakers.contains(&name));

    let wording = Wording::of(&dated.rest.replace(',', ""));
    let has_numbers = wording.numbers().iter().all(|number| own().any(|line| line.numbers.contains(number)));

    let has_sign = if wording.has(&NEGATION) {
        let denies = |clause: &Clause| clause.wording.is_negative() || clause.wording.has(&REPLACING);
        clauses().any(|clause| fit(clause) > 0.0 && denies(clause))
    } else {
        let denied = clause.wording.after(&NEGATION).and_then(|rest| support::first_stem(&rest.0));
        wording.is_negative() || denied.is_none_or(|denied| !claimed.contains(&denied))
    };

    let past = dated
        .days
        .or(clause.days)
        .filter(|days| Day::MIN < days.first && days.first < day && days.last <= day);
    (support >= SUPPORT && has_names && has_numbers && has_sign && !by_assistant).then(|| Grounded {
        words: together([&claimed, &speakers].into_iter().chain(own().map(|line| &line.words))),
        text: dated.text,
        since: past.map(|days| days.first),
        sources: sources.clone(),
    })
}
