//! The stored facts that a candidate might repeat or replace.

use foldhash::HashMap;
use purrsist_text::languages::facts::AREAS;

use super::conflict::Statement;
use super::{support, wording};
use crate::ids::Seq;
use crate::index::Index;
use crate::index::entry::{Entry, FactEntry};
use crate::record::Kind;
use crate::record::history::Status;

/// This many are read, and the likeliest of them are shown to the model.
const MOST_NEIGHBOURS: usize = 16;
/// Facts that share no word are neighbours from this cosine on.
const NEAR_COSINE: f32 = 0.45;
/// A shared area or topic counts as much as half of the words.
const AREA_WEIGHT: f32 = 0.5;

pub fn cosine(index: &Index, a: &Entry, b: &Entry) -> Option<f32> {
    index.similarity(a.text.slots.clone().next()?, b.text.slots.clone().next()?)
}

/// Facts of the candidate's own scope that held when it was said or hold now, and the candidates
/// that will be decided before it.
fn is_comparable(candidate: &Entry, other: &Entry, fact: &FactEntry) -> bool {
    other.kind == Kind::Fact
        && other.scope == candidate.scope
        && !fact.has_expired(candidate.at)
        && match fact.state.status {
            Status::Added => {
                fact.state.end.is_none_or(|end| other.at <= candidate.at && candidate.at < end.at)
            }
            Status::Candidate => other.moment() < candidate.moment(),
            Status::Merged(_) | Status::Withdrawn => false,
        }
}

/// The nearest first.
pub fn neighbours(index: &Index, candidate: &Entry, text: &str) -> Vec<Seq> {
    let stems = support::stems(text);
    let mut shared: HashMap<Seq, f32> = HashMap::default();
    let mut credit = |stem: &str, weight: f32| {
        let slots = index.vocabulary.forms(stem).flat_map(|word| word.postings.iter());
        let facts = slots
            .filter_map(|posting| index.passage(posting.slot).record)
            .filter(|seq| index.fact(*seq).is_some());
        facts.for_each(|seq| *shared.entry(seq).or_default() += weight);
    };
    stems.iter().for_each(|stem| credit(stem, 1.0 / stems.len() as f32));
    // "Moved to Chengdu" shares no word with "lives in Hangzhou", but it shares an area.
    let statement = Statement::new(text, None);
    let areas = AREAS.iter().filter(|area| statement.touches(area));
    let cues = areas.flat_map(|area| [&area.states, &area.hints, &area.ends]).flat_map(wording::each);
    let mut keys: Vec<_> = cues
        .filter_map(|cue| support::stems(&cue.replace('_', " ")).into_iter().max_by_key(String::len))
        .collect();
    keys.sort_unstable();
    keys.dedup();
    keys.iter().for_each(|key| credit(key, AREA_WEIGHT));
    let topic = candidate.fact.as_ref().and_then(|fact| fact.stored.topic.as_deref());
    let comparable = index.fact_entries().filter(|(other, fact)| is_comparable(candidate, other, fact));
    let mut near: Vec<_> = comparable
        .filter_map(|(other, fact)| {
            let same_topic = topic.is_some() && fact.stored.topic.as_deref() == topic;
            let words =
                shared.get(&other.seq).copied().unwrap_or(0.0) + if same_topic { AREA_WEIGHT } else { 0.0 };
            let meaning = cosine(index, candidate, other).unwrap_or(0.0);
            (words > 0.0 || meaning >= NEAR_COSINE).then_some((words + meaning, other.seq))
        })
        .collect();
    near.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    near.into_iter().take(MOST_NEIGHBOURS).map(|near| near.1).collect()
}
