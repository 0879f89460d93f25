//! Linking: a fact that was written or edited directly gets its topic, entities and triples from the LLM. The model is
//! asked as for an extraction, with the facts in the place of messages.

use serde_json::{Value, json};

use super::batch::LINE_TOKENS;
use super::extraction::{MOST_FACTS, cited, extraction_of};
use super::prompt::{self, SHOWN_TOKENS};
use super::settings::Settings;
use super::support::stems;
use super::triples::TripleReader;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::{Index, Replica, Transaction};
use crate::language;
use crate::llm::Prompt;
use crate::log::operation::{Effect, Labels};

/// Each fact is nearly certain to be repeated in the reply, which has room for about this many.
const MOST_LINKED: usize = 10;

/// The facts of one call, each with its version. They share a scope.
#[derive(Clone)]
pub struct Linking(Vec<(Seq, u32)>);

impl Linking {
    pub fn plan(index: &Index, due: &[&Entry], size: usize, mut room: usize) -> Self {
        let mut chosen = Vec::new();
        for entry in due.iter().filter(|entry| entry.scope == due[0].scope).take(size.min(MOST_LINKED)) {
            let tokens: usize =
                entry.text.slots.clone().map(|slot| usize::from(index.passage(slot).tokens)).sum();
            let cost = LINE_TOKENS + tokens.min(SHOWN_TOKENS);
            if cost > room && !chosen.is_empty() {
                break;
            }
            room = room.saturating_sub(cost);
            chosen.push((entry.seq, entry.version));
        }
        Self(chosen)
    }

    pub fn seqs(&self) -> Vec<Seq> {
        self.0.iter().map(|fact| fact.0).collect()
    }

    pub fn is_unchanged(&self, index: &Index) -> bool {
        self.0.iter().all(|(seq, version)| index.get(*seq).is_some_and(|entry| entry.version == *version))
    }
}

pub async fn linking_prompt(
    replica: &mut Replica,
    llm: Option<&Settings>,
    linking: &Linking,
) -> Result<Prompt> {
    let records = replica.required_records(&linking.seqs()).await?;
    let messages = records.iter().zip(1..).map(|(record, n): (_, u32)| {
        let date = record.at.day(&*replica.zone).to_string();
        json!({ "n": n, "role": "user", "date": date, "text": language::truncate(&record.text(), SHOWN_TOKENS) })
    });
    Ok(extraction_of(llm, &json!({ "messages": messages.collect::<Vec<_>>() })))
}

pub async fn apply_linking(
    replica: &mut Replica,
    llm: Option<&Settings>,
    linking: &Linking,
    facts: &[Value],
    transaction: &mut Transaction,
) -> Result<()> {
    let records = replica.required_records(&linking.seqs()).await?;
    let words: Vec<_> = records.iter().map(|record| stems(&record.text())).collect();
    let categories = llm.map_or(&[][..], |settings| &settings.categories);
    for (n, (record, seq)) in records.iter().zip(linking.seqs()).enumerate() {
        let (reader, mut labels) =
            (TripleReader { words: &words[n], user: prompt::USER, categories }, Labels::default());
        let is_own = |proposed: &&Value| records.len() == 1 || cited(proposed).next() == Some(n);
        for proposed in facts.iter().take(MOST_FACTS).filter(is_own) {
            let more = reader.labels(proposed, &record.text());
            (labels.category, labels.topic) =
                (labels.category.or(more.category), labels.topic.or(more.topic));
            labels.entities.extend(more.entities);
            labels.triples.extend(more.triples);
        }
        // No receipt ties these facts together, so none may take a word from another, which could be erased.
        let is_anothers =
            |word: &String| !words[n].contains(word) && words.iter().any(|other| other.contains(word));
        labels.retain(&|label| {
            categories.iter().any(|own| own == label) || !stems(label).iter().any(is_anothers)
        });
        transaction.amend(&replica.index, seq, Effect::Link { edit: record.edit, payload: Box::new(labels) });
    }
    Ok(())
}
