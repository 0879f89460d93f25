//! Reads a fact's labels from the model's reply. It keeps only the entities and triples that the fact or its sources name.

use purrsist_text::languages::facts::USER_ALIASES;
use serde_json::Value;

use super::support::{denies, share, stems};
use super::wording::phrases;
use crate::log::operation::Labels;
use crate::record::fact::{Named, Triple};

/// The most entities in a fact, aliases of an entity, and triples in a fact.
const MOST: usize = 8;
const LONGEST_BYTES: usize = 100;

/// A short text from a reply.
fn label(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| (1..=LONGEST_BYTES).contains(&text.len()))
}

/// A list's items. A text or an object is a list of one.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub struct TripleReader<'a> {
    /// The sorted stems of the fact and its sources.
    pub words: &'a [String],
    /// What the user is called in the graph.
    pub user: &'a str,
    /// The app's. With none, any is taken.
    pub categories: &'a [String],
}

impl TripleReader<'_> {
    pub fn labels(&self, proposed: &Value, fact: &str) -> Labels {
        let category = label(&proposed["category"]).and_then(|given| {
            let listed = self.categories.iter().find(|listed| listed.eq_ignore_ascii_case(given));
            if self.categories.is_empty() { Some(given.to_owned()) } else { listed.cloned() }
        });
        Labels {
            category,
            topic: label(&proposed["topic"]).map(String::from),
            entities: self.entities(&proposed["entities"]),
            triples: self.triples(&proposed["triples"], fact),
        }
    }

    fn name(&self, value: &Value) -> Option<String> {
        let name = label(value)?;
        if phrases(&USER_ALIASES).any(|user| user.eq_ignore_ascii_case(name)) {
            return Some(self.user.to_owned());
        }
        (share(&stems(name), self.words) == 1.0).then(|| name.to_owned())
    }

    /// Each is `{name, aliases}`, `[name, ...aliases]` or a name.
    fn entities(&self, proposed: &Value) -> Vec<Named> {
        let entity = |entity: &Value| {
            let (name, aliases) = match entity.get("name") {
                Some(name) => (name, items(&entity["aliases"])),
                None => items(entity).split_first()?,
            };
            let name = self.name(name)?;
            let aliases = aliases.iter().filter_map(|alias| self.name(alias));
            // One wrong alias would merge someone else with the user.
            let aliases = aliases.filter(|alias| *alias != name && alias != self.user).take(MOST).collect();
            Some(Named { name, aliases })
        };
        items(proposed).iter().filter_map(entity).take(MOST).collect()
    }

    /// Each is `{subject, relation, object}`, an array of the three, or a text with `|` or `,` between them.
    fn triples(&self, proposed: &Value, fact: &str) -> Vec<Triple> {
        let is_denial = denies(fact);
        let triple = |triple: &Value| {
            let parts: Vec<Value> = match triple {
                Value::String(text) => text.split(['|', ',']).map(Value::from).collect(),
                Value::Array(parts) => parts.clone(),
                _ => ["subject", "relation", "object"].map(|field| triple[field].clone()).into(),
            };
            let [subject, relation, object] = parts.as_slice() else { return None };
            // "Does not eat meat" must not become an edge that says "eats".
            let relation = label(relation).filter(|relation| !is_denial || denies(relation))?;
            Some(Triple {
                subject: self.name(subject)?,
                relation: relation.into(),
                object: self.name(object)?,
            })
        };
        items(proposed).iter().filter_map(triple).take(MOST).collect()
    }
}

impl Labels {
    /// Drops each label that has a word which is not allowed.
    pub fn retain(&mut self, is_allowed: &dyn Fn(&str) -> bool) {
        self.category.take_if(|category| !is_allowed(category));
        self.topic.take_if(|topic| !is_allowed(topic));
        self.entities.retain(|named| is_allowed(&named.name));
        self.entities.iter_mut().for_each(|named| named.aliases.retain(|alias| is_allowed(alias)));
        self.triples
            .retain(|it| [&it.subject, &it.relation, &it.object].into_iter().all(|part| is_allowed(part)));
    }
}
