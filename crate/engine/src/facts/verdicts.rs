//! Reads a model's verdicts, and catches a model that gives them blindly.
//!
//! A verdict names the old fact twice: by its id, and by copying it. A small model copies the right fact far more often
//! than it finds the right id, so the copy counts. Two tests ride along with the real cases, and no sound model fails
//! either: a decoy among the known facts, and a control case in which all stays true.

use serde_json::Value;

use super::prompt::ordinal;
use super::support::{same_words, share, stems};
use crate::ids::Seq;
use crate::record::history::{Ending, Refusal};

/// It comes first among the known facts of each case, and no news of a user's can end or repeat it.
pub const DECOY: &str = "The harbour clock has a green dial";
/// The first case of a call, because a weak model often answers no other: its known facts, and its new one.
pub const CONTROL: ([&str; 2], &str) =
    (["Odile's brother keeps goats", "Odile visited a farm"], "Odile keeps two goats");
/// A copy may be this inexact.
const COPIED: f32 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// It is given no test.
    Full,
    Tested,
    /// It has failed the control case. It gets one case at a time, and can only agree with the engine's choice.
    Weak,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Repeats(Seq),
    Ends(Seq, Ending),
    Refused(Seq, Refusal),
}

/// The known facts of one case, as the model saw them. The decoy has no number.
pub type Shown<'a> = Vec<(Option<Seq>, &'a str)>;

pub fn label(position: usize) -> String {
    char::from(b'A' + position as u8).to_string()
}

struct Decision {
    case: usize,
    target: usize,
    ending: Option<Ending>,
    /// Its id and its copy name different facts.
    is_confused: bool,
}

fn copied(old: &str, known: &Shown) -> Option<usize> {
    let words = stems(old);
    let is_near = |text: &str| {
        let own = stems(text);
        share(&words, &own).min(share(&own, &words)) >= COPIED
    };
    known.iter().position(|it| same_words(it.1, old)).or_else(|| known.iter().position(|it| is_near(it.1)))
}

/// `None` for ADD, and for what is no operation. A repeat has no ending.
fn ending_of(decision: &Value) -> Option<Option<Ending>> {
    match decision["op"].as_str()?.trim().to_ascii_uppercase().as_str() {
        "UPDATE" => Some(Some(Ending::Updated)),
        "DELETE" => Some(Some(Ending::Contradicted)),
        "NOOP" | "NONE" => Some(None),
        _ => None,
    }
}

fn read_decision(decision: &Value, cases: &[Shown], trust: Trust) -> Option<Decision> {
    let ending = ending_of(decision)?;
    let case = ordinal(&decision["n"]).map_or(Some(0), |n| n.checked_sub((trust == Trust::Tested).into()))?;
    let known = cases.get(case)?;
    let id = if decision["id"].is_null() { "" } else { decision["id"].as_str()?.trim() };
    let named = (0..known.len()).find(|n| label(*n).eq_ignore_ascii_case(id));
    let (target, is_confused) = match decision["old"].as_str().filter(|old| !old.trim().is_empty()) {
        Some(old) => {
            copied(old, known).map(|n| (n, !id.is_empty() && named != Some(n))).or(named.map(|n| (n, true)))?
        }
        None => (named?, false),
    };
    Some(Decision { case, target, ending, is_confused })
}

pub fn fails_control(decisions: &[Value]) -> bool {
    decisions.iter().filter(|decision| ending_of(decision).is_some()).any(|decision| {
        let old = decision["old"].as_str().unwrap_or_default();
        let names_one = decision["id"].as_str().is_some_and(|id| !id.is_empty());
        names_one && ordinal(&decision["n"]) == Some(0)
            || CONTROL.0.iter().any(|known| same_words(known, old))
    })
}

/// The verdicts on each case. If the model fell for a decoy, none stands. If it is weak, or confused the facts, it can
/// end only a case's `obvious` fact.
pub fn read_verdicts(
    decisions: &[Value],
    cases: &[Shown],
    obvious: &[Option<Seq>],
    trust: Trust,
) -> Vec<Vec<Verdict>> {
    let decisions: Vec<_> =
        decisions.iter().filter_map(|decision| read_decision(decision, cases, trust)).collect();
    let is_fooled = decisions.iter().any(|it| cases[it.case][it.target].0.is_none());
    let mut verdicts = vec![Vec::new(); cases.len()];
    for Decision { case, target, ending, is_confused } in decisions {
        let Some(seq) = cases[case][target].0 else { continue };
        let is_doubted = trust == Trust::Weak || trust == Trust::Tested && is_confused;
        verdicts[case].push(match ending {
            _ if is_fooled => Verdict::Refused(seq, Refusal::Decoy),
            Some(ending) if !is_doubted || obvious[case] == Some(seq) => Verdict::Ends(seq, ending),
            None if !is_doubted => Verdict::Repeats(seq),
            _ => Verdict::Refused(seq, Refusal::Unsure),
        });
    }
    verdicts
}
