//! Compacting: putting a summary in the place of the middle of a conversation.
//!
//! An LLM is asked when there is one. If it fails, is capped or strays from the text, sentences are picked
//! instead, so a window never depends on it.

use serde::Deserialize;
use serde_json::Value;

use super::sentences::{self, Said};
use super::step::Step;
use super::summaries::{condense, put_window_summary, said_in};
use crate::error::Result;
use crate::facts::settings::Settings;
use crate::facts::summary;
use crate::facts::support::{share, stems};
use crate::ids::{Seq, hash};
use crate::index::Replica;
use crate::index::Transaction;
use crate::jobs::llm::exchange::{Sent, begin_call, end_call};
use crate::json::to_json;
use crate::language;
use crate::llm::{LlmCall, LlmReply, Outcome, Prompt};
use crate::recall::quote::quote_lines;
use crate::record::Record;
use crate::record::history::Actor;
use crate::working::blocks::rewrite::Writing;

const INSTRUCTIONS: &str = include_str!("compaction.txt");
const PROMPT_TOKENS: usize = 400;
/// The share of a model's summary whose words must be the conversation's.
const GROUNDED: f32 = 0.5;

/// A call for the host to make. It then runs the command again with the answer.
pub struct Ask {
    pub ticket: String,
    pub call: LlmCall,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    ticket: String,
    /// Absent when the host has given up.
    reply: Option<LlmReply>,
}

#[derive(Clone, Copy)]
pub struct Compaction<'a> {
    pub middle: &'a [Step],
    /// The most that the new summary may cost, and all summaries together.
    pub tokens: usize,
    pub all_tokens: usize,
    /// The window's.
    pub budget: usize,
    pub earlier: &'a [Seq],
    pub summaries: &'a [Record],
}

enum Written {
    Ask(Ask),
    Text(String),
    Nothing,
}

pub fn cost(summaries: &[Record]) -> usize {
    summaries.iter().map(|summary| language::tokens(&quote_lines(&summary.text()))).sum()
}

/// Either stores the summaries, or asks for a call first.
pub async fn compact(
    replica: &mut Replica,
    llm: Option<&Settings>,
    plan: Compaction<'_>,
    answer: Option<&Answer>,
) -> Result<Option<Ask>> {
    let (said, mut transaction) = (said_in(plan.middle, &*replica.zone), replica.transaction());
    let (summary, by) = match written_summary(replica, llm, &plan, &said, answer, &mut transaction) {
        // The call is counted before it is sent.
        Written::Ask(ask) => return replica.commit(transaction).await.map(|()| Some(ask)),
        Written::Text(summary) => (summary, Actor::Model),
        Written::Nothing => (sentences::pick(&said, plan.tokens), Actor::Engine),
    };
    let change = transaction.change();
    let writing = &mut Writing { transaction: &mut transaction, change, by: Actor::Engine };
    let room = plan.all_tokens.saturating_sub(language::tokens(&quote_lines(&summary)));
    if cost(plan.summaries) > room {
        // A larger window goes back to the longer ones. The margin lets a budget vary from turn to turn.
        condense(replica, plan.earlier, plan.summaries, room, Some(plan.budget as u64 * 5 / 4), writing);
    }
    writing.by = by;
    let inputs: Vec<_> = plan.middle.iter().flat_map(|step| &step.seqs).copied().collect();
    // Summarising again may cost a call, so only a far larger window does.
    put_window_summary(replica, summary, &inputs, Some(plan.budget as u64 * 4), writing);
    replica.commit(transaction).await?;
    Ok(None)
}

fn written_summary(
    replica: &Replica,
    llm: Option<&Settings>,
    plan: &Compaction,
    said: &[Said],
    answer: Option<&Answer>,
    transaction: &mut Transaction,
) -> Written {
    let records = || plan.middle.iter().flat_map(|step| &step.records);
    let (Some(settings), Some(first), Some(last)) = (llm, said.first(), said.last()) else {
        return Written::Nothing;
    };
    // A model that cannot be shown twice what it is to write would only lose what was picked for it.
    let room = settings.prompt_tokens - PROMPT_TOKENS;
    let is_too_early = records().any(|record| !settings.since.includes(record.at));
    let is_withheld = records().filter_map(Record::message).any(|message| message.withheld);
    if plan.tokens * 2 > room || is_too_early || is_withheld {
        return Written::Nothing;
    }
    let shown = sentences::pick(said, room);
    let mut input = Value::Null;
    (input["conversation"], input["words"]) = (shown.as_str().into(), (plan.tokens / 2).into());
    let prompt = Prompt {
        system: INSTRUCTIONS.into(),
        examples: Vec::new(),
        user: to_json(&input),
        schema: summary::schema(),
        max_tokens: (plan.tokens * 2 + 100) as u32,
    };
    // An answer to another prompt may tell of what has since been erased.
    let ticket = format!("{:x}", hash(prompt.user.as_bytes()));
    if let Some(answer) = answer {
        let Some(reply) = &answer.reply else { return Written::Nothing };
        let outcome = end_call(replica, llm, Sent::of(&prompt), reply, &mut transaction.head);
        let summary = match &outcome {
            Ok(Outcome::Adjusted | Outcome::NeedsRoom) => None,
            Ok(Outcome::Json(json)) if answer.ticket == ticket => {
                Some(json["summary"].as_str().unwrap_or_default())
            }
            _ => return Written::Nothing,
        };
        if let Some(summary) = summary {
            let date = if first.date == last.date {
                first.date.clone()
            } else {
                format!("{} to {}", first.date, last.date)
            };
            return checked(summary, date, &shown, plan.tokens);
        }
    }
    begin_call(replica, llm, &prompt, &mut transaction.head)
        .map_or(Written::Nothing, |call| Written::Ask(Ask { ticket, call }))
}

/// A model's summary, dated and within its budget, unless it strays from what the model was shown.
fn checked(summary: &str, date: String, shown: &str, tokens: usize) -> Written {
    let said =
        Said { date, who: "summary".into(), text: summary.split_whitespace().collect::<Vec<_>>().join(" ") };
    let whole = format!("[{}]\n{}: {}", said.date, said.who, said.text);
    match language::tokens(&quote_lines(&whole)) <= tokens {
        _ if share(&stems(summary), &stems(shown)) < GROUNDED => Written::Nothing,
        true => Written::Text(whole),
        false => Written::Text(sentences::pick(&[said], tokens)),
    }
}
