//! Extraction: the prompt for a batch of messages, and the candidates that its reply supports.

use serde_json::{Value, json};

use super::batch::{Batch, CONTEXT_TOKENS, Line};
use super::grounding::{Evidence, Grounded, ground};
use super::prompt::{self, list, object, ordinal};
use super::settings::Settings;
use super::support;
use super::triples::{TripleReader, label};
use crate::error::{Error, Result};
use crate::index::Replica;
use crate::index::Transaction;
use crate::language;
use crate::llm::Prompt;
use crate::record::fact::Fact;
use crate::record::receipt::Receipt;
use crate::record::{Body, Place, Record};

const INSTRUCTIONS: &str = include_str!("extraction.txt");
const EXAMPLE: &str = include_str!("extraction.example.txt");
const REPLY_TOKENS: u32 = 1_200;
const LONGEST_FACT_TOKENS: usize = 150;
const MOST_FACTS: usize = 200;

/// The tokens of the prompt without its messages.
pub fn overhead(settings: &Settings) -> usize {
    prompt::tokens(&blank_prompt(settings))
}

fn blank_prompt(settings: &Settings) -> Prompt {
    let string = || json!({ "type": "string" });
    let entity = object(vec![("name", string()), ("aliases", list(string()))]);
    let mut fact = vec![
        ("text", string()),
        ("sources", list(json!({ "type": "integer" }))),
        ("topic", string()),
        ("triples", list(list(string()))),
        ("entities", list(entity)),
    ];
    let mut system = INSTRUCTIONS.to_owned();
    if !settings.categories.is_empty() {
        fact.push(("category", string()));
        system += &format!("\nGive each fact a \"category\" from {}, or \"\".", json!(settings.categories));
    }
    if let Some(instructions) = &settings.instructions {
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

pub fn speaker(record: &Record) -> Option<&str> {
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
    extraction_of(llm, &input)
}

/// An extraction that any working model can answer, and that holds none of the user's words.
pub fn probe_prompt(llm: Option<&Settings>) -> Result<Prompt> {
    let greeting = json!({ "n": 1, "role": "user", "date": "2024-02-07", "text": "Good morning." });
    extraction_of(llm, &json!({ "messages": [greeting] }))
}

fn extraction_of(llm: Option<&Settings>, input: &Value) -> Result<Prompt> {
    let settings = llm.ok_or_else(|| Error::invalid("Extraction needs the `llm` option."))?;
    Ok(Prompt { user: input.to_string(), ..blank_prompt(settings) })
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
        let role = record.message().map(|message| message.role);
        let day = record.at.day(&*replica.zone);
        Evidence::new(
            &shown(line, record),
            role,
            speaker(record).unwrap_or_default(),
            line.covers.is_some(),
            day,
        )
    });
    let evidence: Vec<_> = evidence.collect();
    let numbered: Vec<_> = (0..records.len()).filter(|n| batch.lines[*n].covers.is_some()).collect();
    let categories = llm.map_or(&[][..], |settings| &settings.categories);
    let places = Place::furthest(records.iter().flat_map(|record| &record.places));
    let op = transaction.next_op();

    for proposed in facts.iter().take(MOST_FACTS) {
        let Some(claim) = proposed["text"].as_str().or(proposed.as_str()).map(str::trim) else {
            continue;
        };
        if language::tokens(claim) > LONGEST_FACT_TOKENS {
            continue;
        }
        let cited = proposed["sources"].as_array().into_iter().flatten();
        let cited: Vec<_> = cited.filter_map(|n| numbered.get(ordinal(n)?).copied()).collect();
        let Some(Grounded { text, sources, since, words }) = ground(claim, &cited, &evidence) else {
            continue;
        };
        let is_muted = |n: &usize| {
            let record = &records[*n];
            record.message().is_some_and(|said| support::is_muted(&text, &record.text(), &said.muted))
        };
        if sources.iter().any(is_muted) {
            continue;
        }
        let first = &records[sources[0]];
        let reader = TripleReader { words: &words, user: speaker(first).unwrap_or(prompt::USER) };
        let category = label(&proposed["category"]).and_then(|given| {
            let listed = categories.iter().find(|listed| listed.eq_ignore_ascii_case(given));
            if categories.is_empty() { Some(given.to_owned()) } else { listed.cloned() }
        });
        let fact = Fact {
            sources: sources.iter().map(|n| batch.lines[*n].seq).collect(),
            receipt: Some(op),
            valid_from: since.map_or(first.at, |day| day.start(&*replica.zone)),
            category,
            topic: label(&proposed["topic"]).map(String::from),
            entities: reader.entities(&proposed["entities"]),
            triples: reader.triples(&proposed["triples"], &text),
            text,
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
    transaction.put_receipt(&replica.index, op, receipt);
    Ok(())
}
