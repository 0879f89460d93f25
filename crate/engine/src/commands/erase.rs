//! `delete`, `rewind` and `forget`: three ways to choose the records of an [`Erasure`].

use std::collections::BTreeSet;

use macro_rules_attribute::apply;
use purrsist_json::FromJson;

use super::ById;
use super::erasure::Erasure;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::index::entry::Entry;
use crate::sort::Gather;
use crate::view::filter::{Filter, FilterInput, Purpose};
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

#[derive(FromJson)]
#[serde(deny_unknown_fields)]
pub struct DeleteArgs {
    id: String,
    options: Option<DeleteOptions>,
    #[serde(default, rename = "keepFacts")]
    keep_facts: bool,
}

#[derive(FromJson)]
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
        // What is gone already is no error, so a retry is safe. The counts tell.
        let Some(entry) = self.index.find(&id) else { return Ok(Erased::default()) };
        let mut erasure = Erasure { keep_facts, ..Erasure::default() };
        erasure.chosen.insert(entry.seq);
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
        }
        self.erase_chosen(erasure).await
    }

    pub(crate) async fn rewind(&mut self, ById { id }: ById) -> Result<Erased> {
        let entry = self.entry(&id)?;
        if entry.role.is_none() {
            return Err(Error::invalid("Only a message can be rewound to. To erase a fact, call `delete`."));
        }
        let chosen = self.index.threads.after(entry).chain([entry.seq]).gather();
        self.erase_chosen(Erasure { chosen, ..Erasure::default() }).await
    }

    /// Reaches every scope, unless the filter names one.
    pub(crate) async fn forget(&mut self, args: ForgetArgs) -> Result<Erased> {
        let filter = Filter::parse(&args.filter, Purpose::Erasing, &*self.zone)?;
        let said = self.index.entries().filter(|entry| entry.fact.is_none() && filter.matches(entry, entry));
        let mut chosen: BTreeSet<_> = said.map(|entry| entry.seq).gather();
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
        self.erase_chosen(Erasure { chosen, keep_facts: args.keep_facts, ..Erasure::default() }).await
    }

    async fn erase_chosen(&mut self, erasure: Erasure) -> Result<Erased> {
        if erasure.chosen.is_empty() {
            return Ok(Erased::default());
        }
        let mut transaction = self.transaction();
        let erased = self.erase(erasure, &mut transaction).await?;
        self.commit(transaction).await?;
        Ok(erased)
    }
}
