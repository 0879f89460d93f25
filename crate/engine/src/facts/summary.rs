//! Summaries that let extraction understand a long conversation from its last few turns.
//!
//! Each stands for a fixed stretch of messages and is made from those alone, so erasing a message takes one summary.
//! It is made just before an extraction needs it, so a conversation that has ended costs nothing.

use serde_json::{Value, json};

use super::batch::{LINE_TOKENS, is_context};
use super::prompt;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::Transaction;
use crate::index::entry::Entry;
use crate::index::{Index, Replica};
use crate::language;
use crate::llm::Prompt;
use crate::record::receipt::Receipt;
use crate::record::{Body, Place, Record, Summary};

const INSTRUCTIONS: &str = include_str!("summary.txt");
/// How many messages a summary stands for.
pub const STRETCH: usize = 40;
/// A longer summary is cut, so that it fits one passage and every prompt.
pub const SUMMARY_TOKENS: usize = 200;
/// The least of a message that is worth showing.
const SHORTEST_LINE: usize = 16;

/// The messages that one call summarises, each with its version.
#[derive(Clone)]
pub struct SummaryInputs(Vec<(Seq, u32)>);

/// The latest summary of what came before a message in its conversation.
pub fn before<'a>(index: &'a Index, message: &Entry) -> Option<&'a Entry> {
    let earlier = index.summaries.iter().filter_map(|(seq, through)| {
        let last = index.get(*through).filter(|last| last.thread == message.thread)?;
        Some((last.moment(), index.get(*seq)?)).filter(|(key, _)| *key < message.moment())
    });
    earlier.max_by_key(|(key, _)| *key).map(|(_, summary)| summary)
}

impl SummaryInputs {
    /// The summary that is due before this message is extracted from, if one is.
    pub fn plan(index: &Index, message: &Entry, tokens: usize) -> Option<Self> {
        let gave_up = |call: &Receipt| {
            call.is_failed_summary()
                && call
                    .inputs()
                    .last()
                    .and_then(|seq| index.get(seq))
                    .is_some_and(|last| last.thread == message.thread)
        };
        let previous = before(index, message);
        let through = previous.and_then(|summary| index.summaries.get(&summary.seq));
        let since = index.before(message).take_while(|seq| Some(seq) != through);
        let mut since: Vec<_> =
            since.filter_map(|seq| index.get(seq)).filter(|entry| is_context(entry)).collect();
        if since.len() < STRETCH || index.receipts.iter().any(|(_, call)| gave_up(call)) {
            return None;
        }
        since.reverse();
        let stretch = since.chunks_exact(STRETCH).next_back()?;
        let unshown = STRETCH.saturating_sub(room(tokens) / (LINE_TOKENS + SHORTEST_LINE));
        Some(Self(stretch[unshown..].iter().map(|entry| (entry.seq, entry.version)).collect()))
    }

    pub fn seqs(&self) -> Vec<Seq> {
        self.0.iter().map(|input| input.0).collect()
    }

    pub fn is_unchanged(&self, index: &Index) -> bool {
        self.0.iter().all(|(seq, version)| index.get(*seq).is_some_and(|entry| entry.version == *version))
            && !index.summaries.values().any(|through| self.0.last().is_some_and(|last| last.0 == *through))
    }
}

/// The reply that any summary is asked for in.
pub fn schema() -> Value {
    prompt::object(vec![("summary", Value::from_iter([("type", "string")]))])
}

fn room(tokens: usize) -> usize {
    tokens.saturating_sub(language::tokens(INSTRUCTIONS) + 100)
}

pub async fn summary_prompt(replica: &mut Replica, inputs: &SummaryInputs, tokens: usize) -> Result<Prompt> {
    let records = replica.required_records(&inputs.seqs()).await?;
    let each = (room(tokens) / records.len().max(1)).saturating_sub(LINE_TOKENS);
    let lines = records.iter().filter_map(|record| {
        let message = record.message()?;
        let who = message.speaker.as_deref().unwrap_or(message.role.as_str());
        Some(format!(
            "{} {}: {}",
            record.at.day(&*replica.zone),
            language::truncate(who, 8),
            language::truncate(&record.text(), each)
        ))
    });
    Ok(Prompt {
        system: INSTRUCTIONS.into(),
        examples: Vec::new(),
        user: json!({ "conversation": lines.collect::<Vec<_>>() }).to_string(),
        schema: schema(),
        max_tokens: 500,
    })
}

pub fn apply_summary(
    replica: &mut Replica,
    inputs: &SummaryInputs,
    summary: &str,
    transaction: &mut Transaction,
) {
    let inputs = inputs.seqs();
    let Some(&through) = inputs.last() else { return };
    let text = language::truncate(summary.trim(), SUMMARY_TOKENS).to_owned();
    if let Some(record) = summary_record(replica, text, (None, through), inputs, transaction) {
        transaction.add(&replica.index, record);
    }
}

/// A summary of the messages `from` and `through`. The transaction gets the receipt that names its `inputs`.
pub fn summary_record(
    replica: &mut Replica,
    text: String,
    (from, through): (Option<Seq>, Seq),
    inputs: Vec<Seq>,
    transaction: &mut Transaction,
) -> Option<Record> {
    let index = &replica.index;
    let (last, receipt) = (index.get(through)?, transaction.next_op());
    let body = Body::Summary(Summary { text, receipt, from, through });
    let record = Record {
        conversation: last.conversation.as_deref().map(str::to_owned),
        scope: last.scope.as_deref().map(str::to_owned),
        places: Place::furthest(
            inputs.iter().filter_map(|seq| index.get(*seq)).flat_map(|input| &input.places),
        ),
        sorts_at: last.sorts_at,
        ..Record::new(replica.ids.uuid(replica.now), last.at, replica.now, body)
    };
    transaction.put_receipt(index, receipt, Receipt { shown: inputs, ..Receipt::default() });
    Some(record)
}
