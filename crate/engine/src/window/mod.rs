//! `window`: the messages to send next, within a budget, however long the conversation is.
//!
//! From the first to the last they are the `prefix`, the conversation's head, its `step`s since the last of its
//! `summaries`, and what was recalled for this turn. `plan` says when a `compaction` is due.

mod compaction;
mod parts;
mod plan;
mod prefix;
mod sentences;
mod step;
pub mod summaries;

use macro_rules_attribute::apply;
use purrsist_json::FromJson;
use serde_json::Value;

use crate::api::{parse, to_json};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::limits::{self, check_name};
use crate::recall::context::ContextOptions;
use crate::recall::question::QueryArgs;
use crate::recall::search::Hit;
use crate::record::{Record, Role};
use crate::text;
pub use compaction::cost;
use compaction::{Answer, Ask, Compaction};
use parts::{MESSAGE_TOKENS, object, total};
use plan::Shares;
use prefix::Prefix;
use step::Step;
use summaries::Chains;

const FEWEST_TOKENS: usize = 500;
const NOTE: &str = "[From your memory. The user did not write this, and does not see it.]\n";

/// Where instructions go. Messages come back in the form in which they were added.
#[apply(choice)]
pub enum WindowFormat {
    #[serde(rename = "openai")]
    OpenAi,
    Anthropic,
    #[serde(rename = "ai-sdk")]
    AiSdk,
}

#[apply(input)]
pub struct WindowOptions {
    /// The budget. By default, 8,000.
    pub tokens: Option<usize>,
    pub scope: Option<String>,
    /// By default "openai", which also has `system` as the first of the messages.
    pub format: Option<WindowFormat>,
    /// How to recall for this turn. Its `tokens` are by default a tenth of the budget, and 0 recalls nothing.
    pub recall: Option<ContextOptions>,
}

#[apply(output)]
pub struct ContextWindow {
    /// The conversation's system messages, the blocks and the summaries. It changes only at a compaction.
    pub system: String,
    #[cfg_attr(feature = "ts", ts(type = "Record<string, unknown>[]"))]
    pub messages: Vec<Value>,
    /// How many of the messages are likely to begin the next window too. A cache's breakpoint goes on the last.
    pub stable: usize,
    /// An estimate that errs on the high side.
    pub tokens: usize,
    /// Whether this call summarised a part of the conversation.
    pub compacted: bool,
    /// The records that were recalled for this turn.
    pub recalled: Vec<Hit>,
}

/// The window, or what the host has to get before it runs the command again.
#[apply(output)]
#[derive(Default)]
pub struct WindowStep {
    pub window: Option<ContextWindow>,
    pub embed: Option<Vec<String>>,
    pub ask: Option<Ask>,
}

#[derive(FromJson)]
#[serde(deny_unknown_fields)]
pub struct WindowArgs {
    conversation: String,
    options: Option<WindowOptions>,
    /// The texts whose vectors are the command's data. Absent until the host has been told which.
    embedded: Option<Vec<String>>,
    answer: Option<Answer>,
}

/// What a window is made of.
struct Conversation {
    prefix: Prefix,
    chain: Vec<Seq>,
    summaries: Vec<Record>,
    /// The first `head` steps are the first question and its plain answer, and the request of a turn that the
    /// summaries end in the middle of. The rest follow the summaries.
    steps: Vec<Step>,
    head: usize,
}

impl Conversation {
    /// The room for its steps beside a system text of this cost, and the room for recalling.
    fn rooms(&self, shares: Shares, system: usize) -> (usize, usize) {
        let notes = text::tokens(NOTE) + text::tokens(&self.prefix.changes) + 2 * MESSAGE_TOKENS + 2;
        let left = shares.budget.saturating_sub(system + notes);
        let recall = shares.recall.min(left / 2);
        (left - recall, recall)
    }
}

impl Engine {
    pub(crate) async fn window(&mut self, args: WindowArgs, data: &[u8]) -> Result<WindowStep> {
        let WindowOptions { tokens, scope, format, recall } = args.options.unwrap_or_default();
        let (mut shares, format) =
            (Shares::of(tokens.unwrap_or(8_000)), format.unwrap_or(WindowFormat::OpenAi));
        check_name(Some(&args.conversation), "conversation")?;
        check_name(scope.as_deref(), "scope")?;
        limits::WINDOW.check(shares.all).map_err(|error| error.at("tokens"))?;
        if shares.all < FEWEST_TOKENS {
            return Err(Error::invalid(format!("tokens: it must be at least {FEWEST_TOKENS}.")));
        }
        let mut recall = recall.unwrap_or_default();
        shares.recall = recall.tokens.unwrap_or(shares.recall);
        if recall.all_scopes != Some(true) {
            recall.scope = recall.scope.or_else(|| scope.clone());
        }
        let messages = self.index.threads.conversation(scope.as_deref(), &args.conversation);
        let mut compacted = false;
        loop {
            let mut read = self.conversation(&messages, scope.as_deref(), shares, format).await?;
            let shares = shares.beside(read.prefix.tokens());
            let query = query(&read).filter(|_| shares.recall > 0);
            if let (Some(query), None) = (&query, &args.embedded) {
                let texts = QueryArgs { query: parse(query)?, options: Some(recall), embedded: Vec::new() };
                return Ok(WindowStep { embed: Some(self.query_texts(texts)?), ..WindowStep::default() });
            }
            let system = read.prefix.with(&read.summaries);
            let (room, recall_room) = read.rooms(shares, text::tokens(&system));
            let fullest = text::tokens(&read.prefix.opening) + Prefix::heading_tokens() + shares.summaries;
            let least_room = read.rooms(shares, fullest).0.saturating_sub(2 * shares.head);
            let (head, rest) = read.steps.split_at(read.head);
            let head = total(head.iter().map(|step| step.cost));
            let middle = &rest[..plan::middle(rest, shares, head, room, least_room)];
            if !compacted && (!middle.is_empty() || cost(&read.summaries) > shares.summaries) {
                let tokens = shares.summary(total(middle.iter().map(|step| step.folded_cost(shares.output))));
                let (earlier, summaries) = (&*read.chain, &*read.summaries);
                let plan = Compaction { middle, tokens, all_tokens: shares.summaries, earlier, summaries };
                if let Some(ask) = self.compact(plan, args.answer.as_ref()).await? {
                    return Ok(WindowStep { ask: Some(ask), ..WindowStep::default() });
                }
                compacted = true;
                continue;
            }

            let recent = plan::first_recent(&read.steps);
            read.steps[..recent].iter_mut().for_each(|step| step.fold(shares.output));
            let mut note = read.prefix.changes;
            let exclude = recall.exclude.get_or_insert_default();
            exclude.extend(read.steps.iter().flat_map(Step::shown_whole).map(str::to_owned));
            step::fit(&mut read.steps, room);
            let mut recalled = Vec::new();
            if let Some(query) = query.filter(|_| recall_room > 0) {
                let options = Some(ContextOptions { tokens: Some(recall_room), ..recall });
                let asked =
                    QueryArgs { query: parse(&query)?, options, embedded: args.embedded.unwrap_or_default() };
                let context = self.context(asked, data).await?;
                note += if context.items.is_empty() { "" } else { &context.text };
                recalled = context.items;
            }
            let window =
                ContextWindow { compacted, recalled, ..lay_out(system, read.steps, recent, &note, format) };
            return Ok(WindowStep { window: Some(window), ..WindowStep::default() });
        }
    }

    async fn conversation(
        &mut self,
        messages: &[Seq],
        scope: Option<&str>,
        shares: Shares,
        format: WindowFormat,
    ) -> Result<Conversation> {
        let instructs =
            |seq: &&Seq| self.index.get(**seq).and_then(|entry| entry.role).is_some_and(Role::instructs);
        let (instructions, said) = messages.split_at(messages.iter().take_while(instructs).count());
        let mut records =
            self.required_records(&messages[..messages.len().min(instructions.len() + 2)]).await?;
        let began = records.first().map_or(u32::MAX, |first| first.revision);
        let mut steps = Step::split(said, records.split_off(instructions.len()), format);
        // When one of the first messages is erased, the head does not reach into what was summarised.
        let chains = Chains::of(&self.index);
        let is_head = |step: &&Step| step.is_plain() && chains.starting_at(step.seqs[0]).next().is_none();
        steps.truncate(steps.iter().take_while(is_head).count());

        let said = &said[steps.len()..];
        let (chain, covered) = chains.along(&self.index, said);
        let summaries = self.required_records(&chain).await?;
        let rest = Step::split(&said[covered..], self.required_records(&said[covered..]).await?, format);
        // The request outlasts its turn, until the next compaction, so that the prefix does not change before.
        let mut sought = if rest.first().is_some_and(Step::begins_turn) { 0 } else { covered };
        while sought > 0 {
            sought -= 1;
            // Anthropic's tool results have the user's role too, so only the record can tell.
            if self.index.get(said[sought]).is_some_and(|entry| entry.role == Some(Role::User)) {
                let one = &said[sought..sought + 1];
                let request = Step::split(one, self.required_records(one).await?, format);
                if request[0].begins_turn() {
                    steps.extend(request);
                    break;
                }
            }
        }
        let head = steps.len();
        steps.extend(rest);
        let revision = summaries.iter().map(|summary| summary.revision).max().unwrap_or(began);
        let prefix = self.prefix(&records, scope, revision, shares.budget).await?;
        if covered > 0 {
            step::fit(&mut steps[..head], head.max(2) * shares.beside(prefix.tokens()).head);
        }
        Ok(Conversation { prefix, chain, summaries, steps, head })
    }
}

/// The user's last words and what they answer, as JSON. Nothing may follow a call that waits for its result.
fn query(Conversation { steps, head, chain, .. }: &Conversation) -> Option<String> {
    let turn =
        steps.iter().rposition(Step::begins_turn).filter(|_| !steps.last().is_some_and(Step::is_waiting))?;
    // They do not answer a step on the other side of the summaries.
    let first = if turn <= *head && !chain.is_empty() { turn } else { turn.saturating_sub(1) };
    let said = steps[first..=turn].iter().map(|step| &step.records[0]);
    let said: Vec<_> = said
        .filter_map(|record| {
            Some(object([("role", record.message()?.role.as_str()), ("content", &record.text())]))
        })
        .collect();
    Some(to_json(&said))
}

fn lay_out(
    system: String,
    steps: Vec<Step>,
    recent: usize,
    note: &str,
    format: WindowFormat,
) -> ContextWindow {
    let is_waiting = steps.last().is_some_and(Step::is_waiting);
    let (mut messages, mut stable) = (vec![object([("role", "system"), ("content", &system)])], 1);
    for (n, step) in steps.into_iter().enumerate() {
        let stays = stable == messages.len() && (n < recent || step.is_plain());
        messages.extend(step.sent);
        stable = if stays { messages.len() } else { stable };
    }
    if !note.is_empty() && !is_waiting {
        messages.push(object([("role", "user"), ("content", &[NOTE, note].concat())]));
    }
    let tokens = parts::cost(&messages);
    if format != WindowFormat::OpenAi {
        messages.remove(0);
        stable -= 1;
    }
    ContextWindow { system, messages, stable, tokens, compacted: false, recalled: Vec::new() }
}
