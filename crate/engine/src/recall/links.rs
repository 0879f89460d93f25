//! Walking the entity graph: a fact that matches the question leads to others about the same entities.
//!
//! "Where does my sister's husband work?" matches "Mia, the user's sister, is married to Tom". The
//! answer, "Tom is a welder at the shipyard", matches nothing until it is reached through Tom.

use foldhash::HashMap;

use super::matches::{Match, Matches};
use crate::facts::entities::{Entities, key};
use crate::ids::Seq;

/// The best-matching facts from which the walk starts.
const STARTS: usize = 4;
const HOPS: usize = 2;
/// What is left of a link's pull after each further hop.
const DECAY: f32 = 0.6;
/// An entity in more facts than this, as the user is, says nothing about any two of them.
const HUB: usize = 24;

#[derive(Clone, Copy)]
pub struct Link<'a> {
    /// The fact that the walk started from, if it did not start from a name in the question.
    pub from: Option<Match<'a>>,
    pub pull: f32,
}

/// The facts that the walk reaches. They join the candidates.
pub fn walk<'a>(matches: &Matches<'a>, candidates: &mut HashMap<Seq, Match<'a>>) -> HashMap<Seq, Link<'a>> {
    let visible = &matches.visible;
    let entities = Entities::of(visible.index.facts.iter().filter_map(|seq| visible.get(*seq)));
    let strongest = candidates.values().map(|found| found.strength).fold(0.1, f32::max);
    let mut starts: Vec<_> =
        candidates.values().copied().filter(|found| found.entry.fact.is_some()).collect();
    starts.sort_by(|a, b| b.strength.total_cmp(&a.strength).then(a.entry.seq.cmp(&b.entry.seq)));
    starts.truncate(STARTS);

    let asked = format!(" {} ", key(&matches.question.gist));
    let is_named = |node: &usize| {
        entities.nodes[*node].names.iter().any(|name| asked.contains(&format!(" {} ", key(name))))
    };
    let mut frontier: Vec<_> = (0..entities.nodes.len())
        .filter(is_named)
        .map(|node| (node, Link { from: None, pull: DECAY }))
        .collect();
    for start in starts {
        let link = Link { from: Some(start), pull: (start.strength / strongest).powi(2) };
        frontier.extend(entities.in_fact(start.entry).into_iter().map(|node| (node, link)));
    }

    let mut links: HashMap<Seq, Link> = HashMap::default();
    for _ in 0..HOPS {
        for (node, Link { from, pull }) in std::mem::take(&mut frontier) {
            let node = &entities.nodes[node];
            if node.facts.len() > HUB || crate::language::is_the_user(node.names[0]) {
                continue;
            }
            let pull = pull / (node.facts.len() as f32 / 2.0).max(1.0).sqrt();
            for fact in node.facts.iter().filter(|fact| from.is_none_or(|from| from.entry.seq != fact.seq)) {
                if links.get(&fact.seq).is_none_or(|known| known.pull < pull) {
                    links.insert(fact.seq, Link { from, pull });
                    candidates.entry(fact.seq).or_insert_with(|| matches.of(fact));
                    frontier.extend(
                        entities
                            .in_fact(fact)
                            .into_iter()
                            .map(|next| (next, Link { from, pull: pull * DECAY })),
                    );
                }
            }
        }
    }
    links
}
