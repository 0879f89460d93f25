//! `delete`, `rewind` and `forget`: three ways to choose the records of an [`Erasure`].

use std::collections::BTreeSet;

use macro_rules_attribute::apply;
use purrsist_json::FromJson;

use super::ById;
use super::erasure::Erasure;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::ids::Seq;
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
}

#[derive(FromJson)]
#[serde(deny_unknown_fields)]
pub struct ForgetArgs {
    #[serde(default)]
    filter: FilterInput,
}

impl Engine {
    pub(crate) async fn delete(&mut self, DeleteArgs { id, options }: DeleteArgs) -> Result<Erased> {
        // What is gone already is no error, so a retry is safe. The counts tell.
        let Some(entry) = self.index.find(&id) else { return Ok(Erased::default()) };
        let mut chosen = BTreeSet::new();
        chosen.insert(entry.seq);
        if let (Some(fact), Some(true)) = (&entry.fact, options.unwrap_or_default().sources) {
            chosen.extend(self.whole_view()?.sources(fact).iter().map(|source| source.seq));
        }
        self.erase_chosen(chosen).await
    }

    pub(crate) async fn rewind(&mut self, ById { id }: ById) -> Result<Erased> {
        let entry = self.entry(&id)?;
        if entry.role.is_none() {
            return Err(Error::invalid("Only a message can be rewound to. To erase a fact, call `delete`."));
        }
        self.erase_chosen(self.index.threads.after(entry).chain([entry.seq]).gather()).await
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
        self.erase_chosen(chosen).await
    }

    async fn erase_chosen(&mut self, chosen: BTreeSet<Seq>) -> Result<Erased> {
        if chosen.is_empty() {
            return Ok(Erased::default());
        }
        let mut transaction = self.transaction();
        let erased = self.erase(Erasure { chosen, ..Erasure::default() }, &mut transaction).await?;
        self.commit(transaction).await?;
        Ok(erased)
    }
}
