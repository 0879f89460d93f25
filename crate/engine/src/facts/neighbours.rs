//! The stored facts that a candidate might repeat or replace.

use foldhash::HashMap;

use super::settings::Since;
use super::support::stems;
use crate::ids::Seq;
use crate::index::Index;
use crate::index::entry::{Entry, FactEntry};
use crate::record::Kind;
use crate::record::history::Status;

/// This many are read, and the nearest of them are shown to the model.
const MOST_NEIGHBOURS: usize = 25;
/// What the same topic from the model counts for, and the same from the classifier. All of the words count for 1, and
/// so does a cosine of 1.
const TOPIC_WEIGHT: f32 = 0.5;
const SUBJECT_WEIGHT: f32 = 0.15;
/// A fact is obviously the one that a candidate is about from this nearness on, and with this lead over the next.
const OBVIOUS: f32 = 0.9;
const LEAD: f32 = 0.1;

/// One person's news never ends another's fact. What has no speaker is the user's, who may go by a name elsewhere.
fn have_one_speaker(index: &Index, facts: [&FactEntry; 2]) -> bool {
    let [Some(a), Some(b)] = facts.map(|fact| index.first_source(fact)) else { return true };
    a.speaker == b.speaker
        || a.speaker.is_none() != b.speaker.is_none() && !index.is_in_group(a) && !index.is_in_group(b)
}

/// Facts of the candidate's own scope that held when it was said or hold now, and the candidates
/// that will be decided before it.
fn is_comparable(candidate: &Entry, other: &Entry, fact: &FactEntry) -> bool {
    other.kind == Kind::Fact
        && other.seq != candidate.seq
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

/// For each fact, its share of a text's words, in which a word counts for less the more facts have it.
fn shared_words(index: &Index, text: &str) -> HashMap<Seq, f32> {
    let (mut shared, mut total) = (HashMap::<Seq, f32>::default(), 0.0);
    for stem in stems(text) {
        let mut facts: Vec<_> =
            index.having(&stem).filter(|seq| index.kind(*seq) == Some(Kind::Fact)).collect();
        facts.sort_unstable();
        facts.dedup();
        let rarity = (1.0 + index.facts.len() as f32 / facts.len().max(1) as f32).ln();
        facts.into_iter().for_each(|seq| *shared.entry(seq).or_default() += rarity);
        total += rarity;
    }
    shared.values_mut().for_each(|share| *share /= total);
    shared
}

/// Each with its nearness, the nearest first. However far they are, the model is asked: in a language that the embedder cannot read, a move
/// has nothing in common with a home.
pub fn neighbours(index: &Index, candidate: &Entry, text: &str, since: Since) -> Vec<(f32, Seq)> {
    let (Some(own), shared) = (candidate.fact.as_deref(), shared_words(index, text)) else {
        return Vec::new();
    };
    let topic = stems(own.stored.topic.as_deref().unwrap_or_default());
    let comparable = index.fact_entries().filter(|(other, fact)| {
        is_comparable(candidate, other, fact)
            && have_one_speaker(index, [own, fact])
            && since.shows(index, other.seq)
    });
    let nearness = |(other, fact): (&Entry, &FactEntry)| {
        let slots = candidate.text.slots.clone().next().zip(other.text.slots.clone().next());
        let cosine = slots.and_then(|(a, b)| index.similarity(a, b)).unwrap_or(0.0);
        let subject = slots.is_some_and(|(a, b)| index.passage(a).says.shares_a_topic(index.passage(b).says));
        let others = stems(fact.stored.topic.as_deref().filter(|_| !topic.is_empty()).unwrap_or_default());
        let common = others.iter().filter(|word| topic.contains(word)).count() as f32;
        let same_topic = 2.0 * common / (topic.len() + others.len()).max(1) as f32;
        let words = shared.get(&other.seq).copied().unwrap_or(0.0);
        (words + cosine + TOPIC_WEIGHT * same_topic + SUBJECT_WEIGHT * f32::from(subject), other.seq)
    };
    let mut near: Vec<_> = comparable.map(nearness).collect();
    near.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    near.truncate(MOST_NEIGHBOURS);
    near
}

/// The fact that the engine itself would take a candidate to end: the candidate or its message reports a change, and
/// one neighbour is far nearer than the rest.
pub fn obvious(index: &Index, candidate: &Entry, near: &[(f32, Seq)]) -> Option<Seq> {
    let source = candidate.fact.as_ref().and_then(|fact| index.first_source(fact));
    let mut slots = [candidate].into_iter().chain(source).flat_map(|entry| entry.text.slots.clone());
    let (&(nearness, first), next) = (near.first()?, near.get(1).map_or(0.0, |next| next.0));
    (nearness >= OBVIOUS
        && nearness - next >= LEAD
        && slots.any(|slot| index.passage(slot).says.change.get() >= 0.5))
    .then_some(first)
}
