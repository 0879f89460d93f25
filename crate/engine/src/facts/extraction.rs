//! Extraction: the prompt for a batch of messages, and the candidates that its reply supports.

use serde_json::{Value, json};

use super::batch::{Batch, CONTEXT_TOKENS, Line};
use super::support;
use crate::engine::Engine;
use crate::error::Result;
use crate::llm::Prompt;
use crate::record::derivation::Derivation;
use crate::record::fact::Fact;
use crate::record::{Body, Place, Record};
use crate::sort::Sort;
use crate::store::Transaction;
use crate::store::table::{Row, Table};
use crate::text;

const INSTRUCTIONS: &str = include_str!("extraction.txt");
const REPLY_TOKENS: u32 = 1_200;
/// The share of a fact's words that must be in its sources.
const SUPPORT: f32 = 0.4;
const LONGEST_FACT_TOKENS: usize = 150;
const MOST_FACTS: usize = 200;

/// The tokens of the prompt without its messages.
pub fn overhead() -> usize {
    text::tokens(INSTRUCTIONS) + 100
}

/// The part of a message that a line shows.
fn shown(line: &Line, record: &Record) -> String {
    let whole = record.text();
    let Some(covers) = &line.covers else { return text::truncate(&whole, CONTEXT_TOKENS).to_owned() };
    let passages = text::passages(&whole);
    let ends = passages.get(covers.start as usize).zip(passages.get(covers.end as usize - 1));
    ends.map_or("", |(first, last)| whole[first.start..last.end].trim()).to_owned()
}

impl Engine {
    pub(crate) async fn extraction_prompt(&mut self, batch: &Batch) -> Result<Prompt> {
        let records = self.required_records(&batch.seqs()).await?;
        let mut n = 0;
        let messages = batch.lines.iter().zip(&records).filter_map(|(line, record)| {
            let message = record.message()?;
            let mut fields = serde_json::Map::new();
            if line.covers.is_some() {
                n += 1;
                fields.insert("n".into(), n.into());
            }
            fields.insert("role".into(), message.role.as_str().into());
            fields.extend(message.speaker.as_deref().map(|speaker| ("speaker".into(), speaker.into())));
            fields.insert("date".into(), record.at.day(&*self.zone).to_string().into());
            fields.insert("text".into(), shown(line, record).into());
            Some(fields)
        });
        let fact = json!({
            "type": "object",
            "properties": { "text": { "type": "string" }, "sources": { "type": "array", "items": { "type": "integer" } } },
            "required": ["text", "sources"],
            "additionalProperties": false,
        });
        Ok(Prompt {
            system: INSTRUCTIONS.into(),
            examples: Vec::new(),
            user: json!({ "messages": messages.collect::<Vec<_>>() }).to_string(),
            schema: list_schema("facts", fact),
            max_tokens: REPLY_TOKENS,
        })
    }

    /// Stores the supported facts as candidates, with the receipt that ends the job.
    pub(crate) async fn apply_extraction(
        &mut self,
        batch: &Batch,
        facts: &[Value],
        transaction: &mut Transaction,
    ) -> Result<()> {
        let records = self.required_records(&batch.seqs()).await?;
        let numbered: Vec<_> =
            batch.lines.iter().zip(&records).filter(|(line, _)| line.covers.is_some()).collect();
        let evidence: Vec<_> =
            numbered.iter().map(|(line, record)| support::stems(&shown(line, record))).collect();
        let places = Place::furthest(records.iter().flat_map(|record| &record.places));
        let number = transaction.head.take_number();

        for proposed in facts.iter().take(MOST_FACTS) {
            let Some(claim) = proposed["text"].as_str().or(proposed.as_str()).map(str::trim) else {
                continue;
            };
            let cited = supporting(&support::stems(claim), &proposed["sources"], &evidence);
            let sources: Vec<_> = cited.into_iter().map(|n| numbered[n]).collect();
            let muted = |record: &Record| {
                record.message().is_some_and(|said| support::is_muted(claim, &record.text(), &said.muted))
            };
            let Some((_, first)) = sources.first() else { continue };
            if text::tokens(claim) > LONGEST_FACT_TOKENS || sources.iter().any(|(_, record)| muted(record)) {
                continue;
            }
            let fact = Fact {
                text: claim.to_owned(),
                sources: sources.iter().map(|(line, _)| line.seq).collect(),
                derivation: Some(number),
                valid_from: first.at,
                ..Fact::default()
            };
            let record = Record {
                conversation: first.conversation.clone(),
                scope: first.scope.clone(),
                places: places.clone(),
                ..Record::new(
                    self.ids.uuid(self.now),
                    first.at,
                    self.now,
                    transaction.head.revision,
                    Body::Fact(fact),
                )
            };
            let seq = transaction.take_seq();
            transaction.put_record(seq, &record);
        }
        let shown = batch.lines.iter().filter(|line| line.covers.is_none()).map(|line| line.seq).collect();
        let receipt = Derivation { covers: batch.covers().collect(), shown, ..Derivation::default() };
        transaction.put(Row(Table::Derivation, number), crate::api::to_json(&receipt).into_bytes());
        Ok(())
    }
}

/// The messages that bear a claim out: those that the model cited, or else the one that does best.
fn supporting(claim: &[String], cited: &Value, evidence: &[Vec<String>]) -> Vec<usize> {
    let share = |n: usize| support::share(claim, &evidence[n]);
    let is_cited = |n: &usize| {
        cited.as_array().is_some_and(|cited| cited.iter().any(|cited| ordinal(cited) == Some(*n)))
    };
    let sources: Vec<_> = (0..evidence.len()).filter(is_cited).filter(|n| share(*n) > 0.0).collect();
    let mut together: Vec<_> = sources.iter().flat_map(|n| evidence[*n].clone()).collect();
    together.order();
    if support::share(claim, &together) >= SUPPORT {
        return sources;
    }
    (0..evidence.len())
        .max_by(|a, b| share(*a).total_cmp(&share(*b)))
        .filter(|n| share(*n) >= SUPPORT)
        .into_iter()
        .collect()
}

/// A position from 0, out of a model's count from 1, which may come as text.
pub fn ordinal(value: &Value) -> Option<usize> {
    let n = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok())?;
    usize::try_from(n).ok()?.checked_sub(1)
}

/// The schema of an object that holds one list.
pub fn list_schema(name: &str, item: Value) -> Value {
    json!({
        "type": "object",
        "properties": { name: { "type": "array", "items": item } },
        "required": [name],
        "additionalProperties": false,
    })
}
