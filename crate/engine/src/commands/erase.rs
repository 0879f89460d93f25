//! `delete`, `rewind` and `forget`: three ways to choose the records of an [`Erasure`].

use std::collections::BTreeSet;

use macro_rules_attribute::apply;
use serde::Deserialize;

use super::ById;
use super::damaged::Damaged;
use super::erasure::Erasure;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::index::entry::Entry;
use crate::store::table::{Row, Table};
use crate::view::filter::{Filter, FilterInput};
use crate::view::matches_through;

#[apply(input)]
pub struct DeleteOptions {
    /// Erases a fact's messages with it.
    pub sources: Option<bool>,
}

/// How many records were erased, derived ones included.
#[apply(output)]
#[derive(Default)]
pub struct Erased {
    pub messages: usize,
    /// With the lines of blocks.
    pub facts: usize,
    /// Passages of documents. Absent when there were none.
    pub documents: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeleteArgs {
    id: String,
    options: Option<DeleteOptions>,
    #[serde(default, rename = "keepFacts")]
    keep_facts: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForgetArgs {
    #[serde(default)]
    filter: FilterInput,
    #[serde(default, rename = "keepFacts")]
    keep_facts: bool,
}

impl Engine {
    pub(crate) async fn delete(
        &mut self,
        DeleteArgs { id, options, keep_facts }: DeleteArgs,
    ) -> Result<Erased> {
        let mut erasure = Erasure { keep_facts, ..Erasure::default() };
        let Some(entry) = self.index.find(&id) else {
            // What is gone already is no error, so a retry is safe. The counts tell.
            let damaged = self.damaged_records(|entry| *entry.id == id).await?;
            return self.erase_chosen(erasure, damaged).await;
        };
        erasure.chosen.insert(entry.seq);
        let mut damaged = Vec::new();
        if let (Some(fact), Some(true)) = (&entry.fact, options.unwrap_or_default().sources) {
            let is_another =
                |other: &Entry| other.seq != entry.seq && !fact.standing.repeats.contains(&other.seq);
            for source in self.whole_view()?.sources(fact) {
                if keep_facts && self.index.stated_in(source.seq).any(is_another) {
                    erasure.emptied.insert(source.seq);
                } else {
                    erasure.chosen.insert(source.seq);
                }
            }
            damaged = self.damaged_records(|source| fact.stored.sources.contains(&source.seq)).await?;
        }
        self.erase_chosen(erasure, damaged).await
    }

    pub(crate) async fn rewind(&mut self, ById { id }: ById) -> Result<Erased> {
        let entry = self.entry(&id)?;
        if entry.role.is_none() {
            return Err(Error::invalid("Only a message can be rewound to. To erase a fact, call `delete`."));
        }
        let chosen = self.index.threads.after(entry).chain([entry.seq]).collect();
        let follows = |other: &Entry| {
            other.role.is_some()
                && (&other.conversation, &other.scope) == (&entry.conversation, &entry.scope)
                // With no conversation, only the messages of one `add` follow each other.
                && (entry.conversation.is_some() || other.known_at == entry.known_at)
                && (other.at, other.seq) > (entry.at, entry.seq)
        };
        let damaged = self.damaged_records(follows).await?;
        self.erase_chosen(Erasure { chosen, ..Erasure::default() }, damaged).await
    }

    /// Reaches every scope, unless the filter names one.
    pub(crate) async fn forget(&mut self, args: ForgetArgs) -> Result<Erased> {
        let filter = Filter::parse(&args.filter, &*self.zone)?;
        filter.refuse_empty_parts()?;
        let said = self.index.entries().filter(|entry| entry.fact.is_none() && filter.matches(entry, entry));
        let mut chosen: BTreeSet<_> = said.map(|entry| entry.seq).collect();
        let view = self.whole_view()?;
        for (entry, fact) in self.index.fact_entries() {
            // A fact that loses only some of its sources still has the others' word for it.
            let sources = view.sources(fact);
            if !sources.iter().any(|source| chosen.contains(&source.seq))
                && matches_through(&filter, entry, &sources)
            {
                chosen.insert(entry.seq);
            }
        }
        let erasure = Erasure { chosen, keep_facts: args.keep_facts, ..Erasure::default() };
        let damaged = self.damaged_records(|entry| filter.matches(entry, entry)).await?;
        self.erase_chosen(erasure, damaged).await
    }

    async fn erase_chosen(&mut self, mut erasure: Erasure, damaged: Vec<Damaged>) -> Result<Erased> {
        erasure.chosen.extend(damaged.iter().map(|record| record.seq));
        if erasure.chosen.is_empty() {
            return Ok(Erased::default());
        }
        let mut transaction = self.transaction();
        let erased = self.erase(erasure, &mut transaction).await?;
        for Damaged { seq, id_hash } in damaged {
            transaction.remove(Row(Table::Record, seq.0));
            id_hash.into_iter().for_each(|hash| transaction.put_tombstone(seq, hash));
        }
        self.commit(transaction).await?;
        Ok(erased)
    }
}
