//! `window`: the messages to send next, within a budget, however long the conversation is.
//!
//! From the first to the last they are the `prefix`, the conversation's head, its `step`s since the last of its
//! `summaries`, and what was recalled for this turn. `plan` says when a `compaction` is due, `forms` gives each
//! message its provider's form, and `binding` decides which of a model's thinking may go back to it.

mod binding;
mod compaction;
mod conversation;
mod forms;
mod layout;
mod parts;
mod plan;
mod prefix;
mod sentences;
mod step;
mod stretch;
pub mod summaries;

use binding::keep_window;
pub use compaction::{Answer, cost};
use compaction::{Ask, Compaction, compact};
use conversation::{Conversation, Source, Unstored, moment, read_conversation, source};
use layout::Layout;
use macro_rules_attribute::apply;
use parts::total;
use plan::Shares;
use prefix::Prefix;
use serde_json::Value;
use step::Step;
use summaries::unstored_summaries;

use crate::error::{Code, Error, Result};
use crate::facts::settings::Settings;
use crate::ids::fingerprint;
use crate::index::{Embedding, Replica};
use crate::jobs::backlog::Backlog;
use crate::json::parse;
use crate::limits::check_name;
use crate::log::head::LastWindow;
use crate::recall::context::{ContextOptions, Notes, context};
use crate::recall::need::{Need, QueryVectors, Stop};
use crate::recall::question::{Question, ask_for_vectors};
use crate::recall::search::Hit;
use crate::time::TimeInput;
use crate::view::view_of;
use crate::{language, limits};

const FEWEST_TOKENS: usize = 500;

/// Where instructions go. Messages come back in the form in which they were added.
#[apply(choice)]
pub enum WindowFormat {
    #[serde(rename = "openai")]
    OpenAi,
    Anthropic,
    #[serde(rename = "ai-sdk")]
    AiSdk,
    Responses,
    Gemini,
}

/// How long Anthropic is asked to cache what comes before a window's note.
#[apply(choice)]
pub enum WindowCache {
    #[serde(rename = "5m")]
    FiveMinutes,
    #[serde(rename = "1h")]
    OneHour,
    None,
}

#[apply(input)]
pub struct WindowOptions {
    /// The budget. By default, 8,000.
    pub tokens: Option<usize>,
    pub scope: Option<String>,
    /// By default "openai", which also has `system` as the first of the messages.
    pub format: Option<WindowFormat>,
    /// How to recall for this turn. Its `tokens` are by default a tenth of the budget, and 0 recalls nothing.
    /// Its `upTo`, `asOf` and `knownAt` hold for the whole window.
    pub recall: Option<ContextOptions>,
    /// For the formats "anthropic" and "ai-sdk". By default, "5m".
    pub cache: Option<WindowCache>,
}

/// What the host has got for the window so far, each time at the engine's request.
pub struct Given<'a> {
    pub embedded: QueryVectors<'a>,
    pub answer: Option<Answer>,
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

/// What compacting came to.
enum Compacted {
    Stored,
    Unstored(Unstored),
    Ask(Ask),
}

pub async fn window(
    replica: &mut Replica,
    embedder: &Embedding,
    llm: Option<&Settings>,
    backlog: &Backlog,
    conversation: String,
    options: Option<WindowOptions>,
    Given { embedded, answer }: Given<'_>,
) -> Result<ContextWindow, Stop> {
    let WindowOptions { tokens, scope, format, recall, cache } = options.unwrap_or_default();
    let (mut shares, format) = (Shares::of(tokens.unwrap_or(8_000)), format.unwrap_or(WindowFormat::OpenAi));
    check_name(Some(&conversation), "conversation")?;
    check_name(scope.as_deref(), "scope")?;
    limits::WINDOW.check(shares.all).map_err(|error| error.at("tokens"))?;
    if shares.all < FEWEST_TOKENS {
        return Err(Error::invalid(format!("tokens: it must be at least {FEWEST_TOKENS}.")).into());
    }
    let mut recall = recall.unwrap_or_default();
    shares.recall = recall.tokens.unwrap_or(shares.recall);
    if recall.all_scopes != Some(true) {
        recall.scope = recall.scope.or_else(|| scope.clone());
    }
    let source = source(replica, &conversation, scope.as_deref(), format, &recall)?;
    let mut read = read_conversation(replica, &source, shares, None).await?;
    if let Some(last) = &read.last {
        recall.known_at.get_or_insert(TimeInput(last.at.0.into()));
    }
    // Asked for now, so that the command does not stop again once it has compacted.
    if let Some(query) = read.query().filter(|_| shares.recall > 0 && embedded.texts.is_none()) {
        let mut question = Question::read(&parse(&query)?, &mut view_of(replica, recall.view())?)?;
        ask_for_vectors(&replica.index, embedder, &mut question, embedded)?;
    }
    let compaction = compact_if_due(replica, llm, &source, &read, shares, answer.as_ref()).await?;
    let compacted = compaction.is_some();
    match compaction {
        Some(Compacted::Ask(Ask { ticket, call })) => return Err(Need::Reply { ticket, call }.into()),
        Some(Compacted::Stored) => read = read_conversation(replica, &source, shares, None).await?,
        Some(Compacted::Unstored(made)) => {
            read = read_conversation(replica, &source, shares, Some(made)).await?
        }
        None => {}
    }

    let shares = shares.beside(read.prefix.tokens());
    let system = read.prefix.with(&read.summaries);
    let (room, recall_room) = read.rooms(shares, language::tokens(&system), format);
    let (query, growing) = (read.query(), growing_turn(&read, format));
    let recent = plan::fold(&mut read.steps, shares, room, growing);
    let exclude = recall.exclude.get_or_insert_default();
    exclude.extend(read.steps.iter().flat_map(Step::shown_whole).map(str::to_owned));
    if total(read.steps.iter().map(|step| step.cost)) > room {
        read.steps.iter_mut().for_each(Step::strip_thinking);
    }
    step::fit(&mut read.steps, room);
    let (mut note, mut recalled) = (read.prefix.changes.clone(), Vec::new());
    if let Some(query) = query.filter(|_| recall_room > 0) {
        let options = ContextOptions { tokens: Some(recall_room), ..recall };
        let notes = Notes { elsewhere: format!("{system}{note}"), ..Notes::default() };
        let embedded = QueryVectors { texts: embedded.texts.or(Some(&[])), ..embedded };
        let context = context(replica, embedder, backlog, &parse(&query)?, options, notes, embedded).await?;
        note += if context.items.is_empty() { "" } else { &context.text };
        recalled = context.items;
    }

    let layout = Layout { system: &system, format, note: &note, note_after: growing, recent };
    let has_thought = read.steps.iter().any(Step::has_thinking) || read.last.is_some();
    let (mut messages, mut stable) = lay_out(replica, &layout, &mut read, &source, growing).await?;
    let tokens = parts::cost(&messages);
    let is_marked = matches!(format, WindowFormat::Anthropic | WindowFormat::AiSdk)
        && cache != Some(WindowCache::None)
        && growing.is_some_and(|turn| has_thought || turn + 1 == read.steps.len());
    if is_marked && !note.is_empty() && stable > 1 {
        binding::mark_for_cache(&mut messages[stable - 1], format, cache == Some(WindowCache::OneHour));
    }
    if format != WindowFormat::OpenAi {
        messages.remove(0);
        stable -= 1;
    }
    Ok(ContextWindow { system, messages, stable, tokens, compacted, recalled })
}

async fn compact_if_due(
    replica: &mut Replica,
    llm: Option<&Settings>,
    source: &Source<'_>,
    read: &Conversation,
    shares: Shares,
    answer: Option<&Answer>,
) -> Result<Option<Compacted>> {
    let shares = shares.beside(read.prefix.tokens());
    let room = read.rooms(shares, language::tokens(&read.prefix.with(&read.summaries)), source.format).0;
    let fullest = language::tokens(&read.prefix.opening) + Prefix::heading_tokens() + shares.summaries;
    let least_room = read.rooms(shares, fullest, source.format).0.saturating_sub(2 * shares.head);
    let (head, rest) = read.steps.split_at(read.head);
    let head = total(head.iter().map(|step| step.cost));
    let middle = &rest[..plan::middle(rest, shares, head, room, least_room)];
    if middle.is_empty() && cost(&read.summaries) <= shares.summaries {
        return Ok(None);
    }
    let plan = Compaction {
        middle,
        tokens: shares.summary(total(middle.iter().map(|step| step.folded_cost(shares.output)))),
        all_tokens: shares.summaries,
        budget: shares.budget,
        earlier: &read.chain,
        summaries: &read.summaries,
    };
    let newly: Vec<_> = middle.iter().flat_map(|step| &step.seqs).copied().collect();
    let spans = read.chain.iter().flat_map(|summary| {
        let span = &replica.index.spans[summary];
        [span.from, span.through]
    });
    let ends: Vec<_> = spans.chain(newly.iter().copied()).map(|seq| moment(replica, seq)).collect();
    // Another read would take such a summary for the hidden messages too.
    if !ends.first().zip(ends.last()).is_some_and(|(from, through)| source.has_gap(*from, *through)) {
        match compact(replica, llm, plan, answer).await {
            Err(error) if error.code == Code::StorageFull => {}
            outcome => return Ok(Some(outcome?.map_or(Compacted::Stored, Compacted::Ask))),
        }
    }
    let summaries = unstored_summaries(replica, &plan);
    Ok(Some(Compacted::Unstored(Unstored { summaries, covered: read.covered + read.unread + newly.len() })))
}

/// Lays the window out with the thinking that is still valid, and notes what the next reply will be bound to.
async fn lay_out(
    replica: &mut Replica,
    layout: &Layout<'_>,
    read: &mut Conversation,
    source: &Source<'_>,
    growing: Option<usize>,
) -> Result<(Vec<Value>, usize)> {
    let steps = &mut read.steps;
    let stripped = read.last.as_ref().map_or(0, |last| last.stripped.min(steps.len()));
    steps[..stripped].iter_mut().for_each(Step::strip_thinking);
    let holds = read.last.as_ref().is_some_and(|last| {
        // An SDK may have taken several steps since, each after the one before as that was stored.
        let since = steps.get(last.steps..steps.len() - 1).unwrap_or_default();
        since.iter().all(Step::is_whole) && last.begins(&layout.of(steps).0)
    });
    let stripped = if holds { stripped } else { steps.len() };
    steps[..stripped].iter_mut().for_each(Step::strip_thinking);
    let (messages, stable) = layout.of(steps);
    if let Some(turn) = growing {
        let (at, revision) = read
            .last
            .as_ref()
            .map_or((replica.now, replica.log.head.revision), |last| (last.at, last.revision));
        keep_window(
            replica,
            LastWindow {
                conversation: source.key.clone(),
                turn: fingerprint(&steps[turn].records[0].id),
                end: fingerprint(&steps.last().and_then(|step| step.records.last()).map(|record| &record.id)),
                at,
                revision,
                steps: steps.len(),
                stripped,
                messages: messages.len(),
                hash: Some(fingerprint(&messages)),
            },
        )
        .await?;
    }
    Ok((messages, stable))
}

/// The request of a turn whose windows should each begin with the one before, because the model may be Claude.
fn growing_turn(read: &Conversation, format: WindowFormat) -> Option<usize> {
    let may_bind = read.binds || matches!(format, WindowFormat::Anthropic | WindowFormat::AiSdk);
    let goes_on = read.steps.last().is_some_and(|last| last.begins_turn() || last.is_answered());
    read.turn().filter(|_| may_bind && goes_on)
}
