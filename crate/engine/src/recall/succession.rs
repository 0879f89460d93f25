//! Finds the candidates that a later fact has replaced, so that ranking can put the replacement first.

use foldhash::{HashMap, HashSet};

use super::matches::{Match, Matches};
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::view::View;

/// Each outdated candidate with its visible successors: the fact that is true now, then that fact's sources. The
/// successors are added to the candidates. A question about the past gets none.
pub fn find_outdated<'a>(
    matches: &Matches<'a>,
    view: &View<'a>,
    candidates: &mut HashMap<Seq, Match<'a>>,
) -> Vec<(Seq, Vec<Seq>)> {
    let (question, index) = (&matches.question, view.index);
    if index.facts.is_empty() || question.is_about_the_past(view) {
        return Vec::new();
    }
    // An ended fact is hidden, so the question's words are looked up in it directly.
    let worded: Vec<HashSet<_>> = (question.words.iter().filter(|word| word.is_topic))
        .map(|word| index.vocabulary.forms(&word.stem).flat_map(|form| form.postings.iter()))
        .map(|postings| {
            let passages = postings.map(|posting| index.passage(posting.slot));
            passages.filter(|passage| passage.is_fact).filter_map(|passage| passage.record).collect()
        })
        .collect();
    let fit = |fact: &Entry| {
        let cosine = matches
            .meaning
            .as_ref()
            .zip(fact.text.slots.clone().next())
            .and_then(|(meaning, slot)| meaning.cosine(slot));
        cosine.unwrap_or(0.0) + worded.iter().filter(|facts| facts.contains(&fact.seq)).count() as f32
    };
    let mut outdated = Vec::new();
    for found in candidates.values() {
        // A message may state several facts. It is outdated only if the one that best matches the question was
        // replaced.
        let stated = if found.entry.fact.is_some() { vec![found.entry] } else { view.facts_of(found.entry) };
        let asked = stated.into_iter().max_by(|a, b| fit(a).total_cmp(&fit(b)));
        let Some(current) = asked.and_then(|fact| view.current_successor(fact)) else { continue };
        let sources = current.fact.iter().flat_map(|fact| view.sources(fact));
        let successors =
            std::iter::once(current).chain(sources).filter(|successor| successor.seq != found.entry.seq);
        outdated.push((
            found.entry.seq,
            successors
                .filter_map(|successor| Some(matches.visible.get(successor.seq)?.seq))
                .collect::<Vec<_>>(),
        ));
    }
    for successor in outdated.iter().flat_map(|outdated| &outdated.1).filter_map(|seq| index.get(*seq)) {
        candidates.entry(successor.seq).or_insert_with(|| matches.of(successor));
    }
    outdated
}
