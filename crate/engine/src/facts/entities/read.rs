//! `entities` and `graph`.

use macro_rules_attribute::apply;

use super::Entities;
use crate::error::Result;
use crate::index::Replica;
use crate::view::{read_options, view_of};

read_options! {
    pub struct GraphOptions {
        /// Only this entity, by a name or an alias, and those near it.
        pub around: Option<String>,
        /// How many facts away from `around`. By default, 1.
        pub depth: Option<usize>,
    }
}

#[apply(output)]
pub struct Entity {
    pub name: String,
    pub aliases: Vec<String>,
    /// The ids of the facts that name it.
    pub facts: Vec<String>,
}

/// A fact as a triple. Its ends are entities' names, and its dates are the fact's.
#[apply(output)]
pub struct Edge {
    pub subject: String,
    pub relation: String,
    pub object: String,
    pub fact: String,
    pub valid_from: String,
    pub valid_to: Option<String>,
}

#[apply(output)]
pub struct Graph {
    /// The most often named first.
    pub entities: Vec<Entity>,
    pub edges: Vec<Edge>,
}

pub fn graph(replica: &Replica, options: Option<GraphOptions>) -> Result<Graph> {
    let options = options.unwrap_or_default();
    let view = view_of(replica, options.view())?;
    let facts: Vec<_> = replica.index.fact_entries().filter(|(entry, _)| view.shows(entry)).collect();
    let all = Entities::of(facts.iter().map(|fact| fact.0));
    let shown = match &options.around {
        Some(name) => near(&all, name, options.depth.unwrap_or(1)),
        None => vec![true; all.nodes.len()],
    };

    let mut edges = Vec::new();
    for (entry, fact) in facts {
        for triple in &fact.stored.triples {
            let name = |end: &str| {
                all.find(end).filter(|node| shown[*node]).map(|node| all.nodes[node].names[0].to_owned())
            };
            let (Some(subject), Some(object)) = (name(&triple.subject), name(&triple.object)) else {
                continue;
            };
            let valid_to = view.end(fact).map(|end| end.at).or(fact.stored.expires_at).map(|time| time.iso());
            let (relation, valid_from) = (triple.relation.clone(), fact.stored.valid_from.iso());
            edges.push(Edge { subject, relation, object, fact: entry.id.to_string(), valid_from, valid_to });
        }
    }
    let nodes = all.nodes.iter().zip(shown).filter(|(_, shown)| *shown);
    let mut entities: Vec<_> = nodes
        .map(|(node, _)| Entity {
            name: node.names[0].to_owned(),
            aliases: node.names[1..].iter().map(|alias| (*alias).to_owned()).collect(),
            facts: node.facts.iter().map(|fact| fact.id.to_string()).collect(),
        })
        .collect();
    entities.sort_by_cached_key(|entity| std::cmp::Reverse(entity.facts.len()));
    Ok(Graph { entities, edges })
}

fn near(all: &Entities, name: &str, depth: usize) -> Vec<bool> {
    let mut reached = vec![false; all.nodes.len()];
    let mut frontier: Vec<_> = all.find(name).into_iter().collect();
    for _ in 0..=depth.min(all.nodes.len()) {
        frontier.retain(|node| !std::mem::replace(&mut reached[*node], true));
        frontier = frontier
            .iter()
            .flat_map(|node| &all.nodes[*node].facts)
            .flat_map(|fact| all.in_fact(fact))
            .collect();
    }
    reached
}
