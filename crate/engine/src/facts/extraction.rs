//! Extraction: the prompt for a batch of messages, and the candidates that its reply supports.

use serde_json::{Value, json};

use super::batch::{Batch, CONTEXT_TOKENS, Line};
use super::grounding::{Evidence, Grounded, about_speaker, ground};
use super::mutes::is_muted;
use super::prompt::{self, list, object, ordinal};
use super::settings::Settings;
use super::support::stems;
use super::triples::TripleReader;
use crate::error::Result;
use crate::index::Replica;
use crate::index::Transaction;
use crate::language;
use crate::llm::Prompt;
use crate::log::operation::{Labels, RefusedFact};
use crate::record::fact::Fact;
use crate::record::history::Refusal;
use crate::record::receipt::Receipt;
use crate::record::{Body, Place, Record};

const INSTRUCTIONS: &str = include_str!("extraction.txt");
const EXAMPLE: &str = include_str!("extraction.example.txt");
const REPLY_TOKENS: u32 = 1_200;
const LONGEST_FACT_TOKENS: usize = 150;
pub const MOST_FACTS: usize = 200;
/// How many refused facts of one call are kept for the app to see.
const MOST_REFUSED: usize = 20;

/// The tokens of the prompt without its messages.
pub fn overhead(llm: Option<&Settings>) -> usize {
    prompt::tokens(&blank_prompt(llm))
}

fn blank_prompt(llm: Option<&Settings>) -> Prompt {
    let string = || json!({ "type": "string" });
    let entity = object(vec![("name", string()), ("aliases", list(string()))]);
    let mut fact = vec![
        ("quote", string()),
        ("text", string()),
        ("sources", list(json!({ "type": "integer" }))),
        ("topic", string()),
        ("triples", list(list(string()))),
        ("entities", list(entity)),
    ];
    let mut system = INSTRUCTIONS.to_owned();
    if let Some(settings) = llm.filter(|llm| !llm.categories.is_empty()) {
        fact.push(("category", string()));
        system += &format!("\nGive each fact a \"category\" from {}, or \"\".", json!(settings.categories));
    }
    if let Some(instructions) = llm.and_then(|llm| llm.instructions.as_ref()) {
        system += "\nThe app adds these instructions:\n";
        system += instructions;
    }
    Prompt {
        system,
        examples: prompt::examples(EXAMPLE),
        user: String::new(),
        schema: object(vec![("facts", list(object(fact)))]),
        max_tokens: REPLY_TOKENS,
    }
}

/// The part of a message that a line shows.
fn shown(line: &Line, record: &Record) -> String {
    let whole = record.text();
    if record.message().is_none() {
        return whole.into_owned();
    }
    let Some(covers) = &line.covers else { return language::truncate(&whole, CONTEXT_TOKENS).to_owned() };
    let passages = language::passages(&whole);
    let ends = passages.get(covers.start as usize).zip(passages.get(covers.end as usize - 1));
    ends.map_or("", |(first, last)| whole[first.start..last.end].trim()).to_owned()
}

fn speaker(record: &Record) -> Option<&str> {
    record.message()?.speaker.as_deref()
}

pub async fn extraction_prompt(
    replica: &mut Replica,
    llm: Option<&Settings>,
    batch: &Batch,
) -> Result<Prompt> {
    let records = replica.required_records(&batch.seqs()).await?;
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
        fields.insert("date".into(), record.at.day(&*replica.zone).to_string().into());
        fields.insert("text".into(), shown(line, record).into());
        Some(fields)
    });
    let messages: Vec<_> = messages.collect();
    let summaries = records.iter().filter(|record| record.message().is_none());
    let earlier: Vec<_> = summaries.map(Record::text).collect();
    let input = if earlier.is_empty() {
        json!({ "messages": messages })
    } else {
        json!({ "earlier": earlier.join("\n"), "messages": messages })
    };
    Ok(extraction_of(llm, &input))
}

/// An extraction that any working model can answer, and that holds none of the user's words.
pub fn probe_prompt(llm: Option<&Settings>) -> Prompt {
    let greeting = json!({ "n": 1, "role": "user", "date": "2024-02-07", "text": "Good morning." });
    extraction_of(llm, &json!({ "messages": [greeting] }))
}

pub fn extraction_of(llm: Option<&Settings>, input: &Value) -> Prompt {
    Prompt { user: input.to_string(), ..blank_prompt(llm) }
}

/// The positions of the numbered messages that a proposed fact names.
pub fn cited(proposed: &Value) -> impl Iterator<Item = usize> {
    proposed["sources"].as_array().into_iter().flatten().filter_map(ordinal)
}

/// Stores the supported facts as candidates, with the receipt that ends the job.
pub async fn apply_extraction(
    replica: &mut Replica,
    llm: Option<&Settings>,
    batch: &Batch,
    facts: &[Value],
    transaction: &mut Transaction,
) -> Result<()> {
    let records = replica.required_records(&batch.seqs()).await?;
    let evidence = batch.lines.iter().zip(&records).map(|(line, record)| {
        Evidence::new(
            shown(line, record),
            speaker(record),
            line.covers.is_some(),
            record.at.day(&*replica.zone),
        )
    });
    let evidence: Vec<_> = evidence.collect();
    let numbered: Vec<_> = (0..records.len()).filter(|n| batch.lines[*n].covers.is_some()).collect();
    let categories = llm.map_or(&[][..], |settings| &settings.categories);
    let places = Place::furthest(records.iter().flat_map(|record| &record.places));
    let (op, mut refused) = (transaction.next_op(), Vec::new());

    for proposed in facts.iter().take(MOST_FACTS) {
        let Some(whole) = proposed["text"].as_str().or(proposed.as_str()).map(str::trim) else { continue };
        let claim = language::truncate(whole, LONGEST_FACT_TOKENS);
        let cited: Vec<_> = cited(proposed).filter_map(|n| numbered.get(n).copied()).collect();
        let grounded = match claim.len() {
            0 => continue,
            length if length < whole.len() => Err(Refusal::Length),
            _ => ground(claim, proposed["quote"].as_str().unwrap_or_default(), &cited, &evidence),
        };
        let Grounded { mut text, quote, sources, since } = match grounded {
            Ok(grounded) => grounded,
            Err(reason) => {
                refused.push(RefusedFact { text: claim.into(), reason });
                continue;
            }
        };
        let (first, seq) = (&records[sources[0]], batch.lines[sources[0]].seq);
        if let Some((name, entry)) = speaker(first).zip(replica.index.get(seq)) {
            text = about_speaker(text, name, replica.index.is_in_group(entry));
        }
        let was_decided = |record: &Record| {
            record.message().is_some_and(|said| is_muted(&text, &record.text(), &said.muted))
        };
        if sources.iter().any(|n| was_decided(&records[*n])) {
            continue;
        }
        let user = speaker(first).unwrap_or(prompt::USER);
        let words = sources.iter().fold(format!("{text} {user}"), |all, n| all + " " + &evidence[*n].text);
        let Labels { category, topic, entities, triples } =
            TripleReader { words: &stems(&words), user, categories }.labels(proposed, &text);
        let fact = Fact {
            text,
            quote: Some(quote),
            sources: sources.iter().map(|n| batch.lines[*n].seq).collect(),
            receipt: Some(op),
            valid_from: since.map_or(first.at, |day| day.start(&*replica.zone)),
            category,
            topic,
            entities,
            triples,
            ..Fact::default()
        };
        let record = Record {
            conversation: first.conversation.clone(),
            scope: first.scope.clone(),
            places: places.clone(),
            sorts_at: first.sorts_at,
            ..Record::new(replica.ids.uuid(replica.now), first.at, replica.now, Body::Fact(fact))
        };
        transaction.add(&replica.index, record);
    }
    let shown = batch.lines.iter().filter(|line| line.covers.is_none()).map(|line| line.seq).collect();
    let receipt = Receipt { covers: batch.covers().collect(), shown, ..Receipt::default() };
    refused.truncate(MOST_REFUSED);
    transaction.put_receipt_with(&replica.index, op, receipt, refused);
    Ok(())
}
