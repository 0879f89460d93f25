//! A fact's dates. The engine, not the model, counts "last week" from the day of the message.

use super::wording::Wording;
use crate::time::{Day, Days, mentions};

/// A claim whose dates agree with its sources.
pub struct Dated {
    /// With each relative date written out, in brackets, which suits any language.
    pub text: String,
    /// Without its dates.
    pub rest: String,
    pub days: Option<Days>,
}

/// `said` holds the dates in the sources. A date that is none of them gives way to the sources' own if
/// they have just one. Otherwise it stays in `rest`, to be checked like any number.
pub fn resolve(claim: &str, today: Day, said: &[Days]) -> Dated {
    let (mut dated, mut done) = (Dated { text: String::new(), rest: String::new(), days: None }, 0);
    for mention in mentions(claim, || today) {
        let (before, own) = (&claim[done..mention.span.start], &claim[mention.span.clone()]);
        let last_word = before.split_whitespace().next_back().unwrap_or_default();
        let recurs = Wording::of(last_word).has(&["every each", "每"]);
        // A date with no year may be a birthday.
        if recurs || (!mention.relative && mention.yearless) {
            continue;
        }
        let agreeing = said.iter().find(|days| days.overlaps(mention.days));
        let days = match (agreeing, said) {
            (Some(days), _) if mention.relative => *days,
            (Some(_), _) => mention.days,
            (None, _) if mention.days.contains(today) && said.is_empty() => mention.days,
            (None, [only]) => *only,
            (None, _) => continue,
        };
        let is_open = days.first == Day::MIN || days.last == Day::MAX;
        dated.text += before;
        dated.rest = dated.rest + before + " ";
        if is_open || (days == mention.days && !mention.relative) {
            dated.text += own;
        } else if days.first == days.last {
            dated.text += &format!("({})", days.first);
        } else {
            dated.text += &format!("({} – {})", days.first, days.last);
        }
        dated.days = dated.days.or(agreeing.or(said.first()).map(|_| days));
        done = mention.span.end;
    }
    dated.text += &claim[done..];
    dated.rest += &claim[done..];
    dated
}

/// A fact without the dates that [`resolve`] wrote into it.
pub fn undated(fact: &str) -> String {
    let mut pieces = fact.split('(');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_date =
            |inside: &str| inside.len() >= 10 && inside.chars().all(|c| "0123456789-– ".contains(c));
        kept.push(' ');
        kept += piece.split_once(')').filter(|(inside, _)| is_date(inside)).map_or(piece, |(_, rest)| rest);
    }
    kept
}
