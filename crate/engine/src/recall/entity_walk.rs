//! Walking the entity graph: a fact that matches the question leads to others about the same entities.
//!
//! "Where does my sister's husband work?" matches "Mia, the user's sister, is married to Tom". The
//! answer, "Tom is a welder at the shipyard", matches nothing until it is reached through Tom.

use foldhash::HashMap;
use ordered_float::OrderedFloat;

use super::matches::{Match, Matches};
use crate::facts::entities::{Entities, key};
use crate::ids::Seq;

/// The best-matching facts from which the walk starts.
const STARTS: usize = 4;
const HOPS: usize = 2;
/// Each further hop multiplies the activation by this.
const DECAY: f32 = 0.6;
/// An entity in more facts than this, as the user is, says nothing about any two of them.
const HUB: usize = 24;

#[derive(Clone, Copy)]
pub struct Link<'a> {
    /// The fact that the walk started from, if it did not start from a name in the question.
    pub from: Option<Match<'a>>,
    /// From 0 to 1: how strongly the walk leads to the fact.
    pub activation: f32,
}

/// Spreads activation from the best facts and from the entities that the question names. Returns the facts that it
/// reaches, and adds them to the candidates.
pub fn walk<'a>(matches: &Matches<'a>, candidates: &mut HashMap<Seq, Match<'a>>) -> HashMap<Seq, Link<'a>> {
    let visible = &matches.visible;
    let entities = Entities::of(visible.index.facts.iter().filter_map(|seq| visible.get(*seq)));
    let strongest = candidates.values().map(|found| found.strength).fold(0.1, f32::max);
    let mut starts: Vec<_> =
        candidates.values().copied().filter(|found| found.entry.fact.is_some()).collect();
    starts.sort_by_cached_key(|start| (OrderedFloat(-start.strength), start.entry.op));
    starts.truncate(STARTS);

    let asked = format!(" {} ", key(&matches.question.search_text));
    let is_named = |node: &usize| {
        entities.nodes[*node].names.iter().any(|name| asked.contains(&format!(" {} ", key(name))))
    };
    let mut frontier: Vec<_> = (0..entities.nodes.len())
        .filter(is_named)
        .map(|node| (node, Link { from: None, activation: DECAY }))
        .collect();
    for start in starts {
        let link = Link { from: Some(start), activation: (start.strength / strongest).powi(2) };
        frontier.extend(entities.in_fact(start.entry).into_iter().map(|node| (node, link)));
    }

    let mut links: HashMap<Seq, Link> = HashMap::default();
    for _ in 0..HOPS {
        for (node, Link { from, activation }) in std::mem::take(&mut frontier) {
            let node = &entities.nodes[node];
            if node.facts.len() > HUB || crate::language::is_the_user(node.names[0]) {
                continue;
            }
            let activation = activation / (node.facts.len() as f32 / 2.0).max(1.0).sqrt();
            for fact in node.facts.iter().filter(|fact| from.is_none_or(|from| from.entry.seq != fact.seq)) {
                if links.get(&fact.seq).is_none_or(|known| known.activation < activation) {
                    links.insert(fact.seq, Link { from, activation });
                    candidates.entry(fact.seq).or_insert_with(|| matches.of(fact));
                    frontier.extend(
                        entities
                            .in_fact(fact)
                            .into_iter()
                            .map(|next| (next, Link { from, activation: activation * DECAY })),
                    );
                }
            }
        }
    }
    links
}
