//! The entity graph. It is not stored: each fact carries its own entities and triples, and a read
//! joins those of the facts that it may see. So the graph obeys every scope, clock and erasure.

pub mod read;

use foldhash::HashMap;

use crate::index::entry::Entry;
use crate::language;

pub struct Node<'a> {
    /// Each spelling once, the first one met first.
    pub names: Vec<&'a str>,
    pub facts: Vec<&'a Entry>,
}

#[derive(Default)]
pub struct Entities<'a> {
    pub nodes: Vec<Node<'a>>,
    by_name: HashMap<String, usize>,
}

/// A name's terms, without case, articles or possessives: "my sister" is "Sister".
pub fn key(name: &str) -> String {
    let mut terms = Vec::new();
    language::words(name, |term| {
        terms.extend((!language::is_stop(term) || language::is_unspaced(term)).then(|| term.to_owned()))
    });
    if terms.is_empty() { name.trim().to_lowercase() } else { terms.join(" ") }
}

impl<'a> Entities<'a> {
    /// An alias finds an entity, but never joins two: both of the user's sisters are "sister".
    pub fn of(facts: impl Iterator<Item = &'a Entry> + Clone) -> Self {
        let mut entities = Self::default();
        let stored = || facts.clone().filter_map(|entry| Some((entry, &entry.fact.as_ref()?.stored)));
        // Those with aliases go first, so that a fact that knows only the alias finds its entity.
        for with_aliases in [true, false] {
            for (entry, fact) in stored() {
                for named in fact.entities.iter().filter(|named| named.aliases.is_empty() != with_aliases) {
                    let node = entities.mention(&named.name, entry);
                    named.aliases.iter().for_each(|alias| entities.name(node, alias));
                }
            }
        }
        for (entry, fact) in stored() {
            for end in fact.triples.iter().flat_map(|triple| [&triple.subject, &triple.object]) {
                entities.mention(end, entry);
            }
        }
        entities
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(&key(name)).copied()
    }

    fn mention(&mut self, name: &'a str, fact: &'a Entry) -> usize {
        let node = self.find(name).unwrap_or_else(|| {
            self.nodes.push(Node { names: Vec::new(), facts: Vec::new() });
            self.name(self.nodes.len() - 1, name);
            self.nodes.len() - 1
        });
        let facts = &mut self.nodes[node].facts;
        if let Err(at) = facts.binary_search_by_key(&fact.seq, |known| known.seq) {
            facts.insert(at, fact);
        }
        node
    }

    fn name(&mut self, node: usize, name: &'a str) {
        self.by_name.entry(key(name)).or_insert(node);
        if !self.nodes[node].names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            self.nodes[node].names.push(name);
        }
    }

    /// The entities of one fact.
    pub fn in_fact(&self, entry: &Entry) -> Vec<usize> {
        let Some(fact) = &entry.fact else { return Vec::new() };
        let ends = fact.stored.triples.iter().flat_map(|triple| [&triple.subject, &triple.object]);
        fact.stored
            .entities
            .iter()
            .map(|named| &named.name)
            .chain(ends)
            .filter_map(|name| self.find(name))
            .collect()
    }
}
