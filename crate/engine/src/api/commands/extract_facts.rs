//! `extractFacts`: sends imported messages to the LLM after all, and says beforehand what that will cost.

use macro_rules_attribute::apply;

use crate::error::Result;
use crate::facts::estimate::estimate;
use crate::facts::settings::Settings;
use crate::index::Replica;
use crate::index::entry::Entry;
use crate::limits;
use crate::log::operation::Effect;
use crate::view::filter::{Filter, FilterInput};

#[apply(input)]
pub struct ExtractOptions {
    /// Only the messages that match. By default, all that were imported with no `infer`.
    #[cfg_attr(feature = "ts", ts(optional, type = "Filter"))]
    pub filter: Option<FilterInput>,
    /// Gives the estimate, and sends nothing.
    pub dry_run: Option<bool>,
}

#[apply(output)]
pub struct Extraction {
    /// How many messages the LLM may now see, the assistant's included.
    pub messages: usize,
    /// An estimate of the calls, and of the tokens that they send and receive.
    pub calls: usize,
    pub tokens: usize,
}

/// With no LLM, the messages wait for a handle that has one.
pub async fn extract_facts(
    replica: &mut Replica,
    llm: Option<&Settings>,
    options: Option<ExtractOptions>,
) -> Result<Extraction> {
    let ExtractOptions { filter, dry_run } = options.unwrap_or_default();
    let filter = filter.map(|filter| Filter::parse(&filter, replica.now, &*replica.zone)).transpose()?;
    filter.iter().try_for_each(Filter::refuse_empty_parts)?;
    let is_chosen =
        |entry: &Entry| entry.deferred && filter.as_ref().is_none_or(|filter| filter.matches(entry, entry));
    let seqs: Vec<_> =
        replica.index.peek_all().filter(|entry| is_chosen(entry)).map(|entry| entry.seq).collect();
    let (calls, tokens) = estimate(&replica.index, &seqs, llm);
    for seqs in seqs.chunks(limits::MESSAGES.most).filter(|_| dry_run != Some(true)) {
        let mut transaction = replica.transaction();
        seqs.iter().for_each(|seq| transaction.amend(&replica.index, *seq, Effect::Release));
        transaction.head.extraction_due = transaction.head.next_record;
        replica.commit(transaction).await?;
        replica.catch_up().await?;
    }
    Ok(Extraction { messages: seqs.len(), calls, tokens })
}
