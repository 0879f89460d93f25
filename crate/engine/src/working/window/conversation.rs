//! Reading what a window is made of: as much of a conversation as the read may see.

use super::binding::last_window;
use super::layout::NOTE;
use super::parts::{MESSAGE_TOKENS, cost};
use super::plan::Shares;
use super::prefix::{Prefix, prefix};
use super::step::{self, Step};
use super::stretch::worth_reading;
use super::summaries::{self, Chains};
use super::{WindowFormat, forms};
use crate::error::Result;
use crate::ids::{OpId, Seq, fingerprint};
use crate::index::Replica;
use crate::index::entry::Entry;
use crate::json::to_json;
use crate::language;
use crate::log::head::LastWindow;
use crate::recall::context::ContextOptions;
use crate::recall::turn::EARLIER_MESSAGES;
use crate::record::{Moment, Record, Role};
use crate::view::{ViewOptions, view_of};

/// Which conversation to read, and how.
pub struct Source<'a> {
    /// The hash of its name and scope.
    pub key: String,
    pub scope: Option<&'a str>,
    pub format: WindowFormat,
    pub messages: Vec<Seq>,
    /// The messages that `upTo`, `asOf` or `knownAt` hides, in order.
    hidden: Vec<Moment>,
    /// The lines of blocks that they hide, in order.
    hidden_lines: Vec<Seq>,
}

/// Summaries that could not be stored, in the place of all that are.
pub struct Unstored {
    pub summaries: Vec<Record>,
    /// How many messages after the head they stand for.
    pub covered: usize,
}

pub struct Conversation {
    pub prefix: Prefix,
    pub chain: Vec<Seq>,
    pub summaries: Vec<Record>,
    pub covered: usize,
    /// How many of the messages after those were passed over. The next summary stands for them too.
    pub unread: usize,
    /// The first `head` steps are the first question and its plain answer, and the request of a turn that the
    /// summaries end in the middle of. The rest follow the summaries.
    pub steps: Vec<Step>,
    pub head: usize,
    /// Whether its model has been seen to bind its thinking.
    pub binds: bool,
    /// The last window, if the model has thought in the same turn since it began.
    pub last: Option<LastWindow>,
}

impl Source<'_> {
    /// Whether a summary of these messages would pass over one that another read sees.
    pub fn has_gap(&self, from: Moment, through: Moment) -> bool {
        self.hidden
            .get(self.hidden.partition_point(|hidden| *hidden < from))
            .is_some_and(|next| *next <= through)
    }
}

impl Conversation {
    /// The room for its steps beside a system text of this cost, and the room for recalling.
    pub fn rooms(&self, shares: Shares, system: usize, format: WindowFormat) -> (usize, usize) {
        let note = cost(&[forms::plain(Role::User, NOTE, format)]) + language::tokens(&self.prefix.changes);
        let left = shares.budget.saturating_sub(system + note + MESSAGE_TOKENS + 2);
        let recall = shares.recall.min(left / 2);
        (left - recall, recall)
    }

    /// The step with the user's last words.
    pub fn turn(&self) -> Option<usize> {
        self.steps.iter().rposition(Step::begins_turn)
    }

    /// Those words and what they answer, as JSON. Nothing may follow a call that waits for its result.
    pub fn query(&self) -> Option<String> {
        let turn = self.turn().filter(|_| !self.steps.last().is_some_and(Step::is_waiting))?;
        // They do not answer a step on the other side of the summaries.
        let first = match (self.summaries.is_empty(), turn >= self.head) {
            (true, _) => turn.saturating_sub(EARLIER_MESSAGES),
            (false, true) => turn.saturating_sub(EARLIER_MESSAGES).max(self.head),
            (false, false) => turn,
        };
        let said: Vec<_> = (self.steps[first..=turn].iter().map(Step::spoken))
            .filter_map(|record| {
                Some(forms::plain(record.message()?.role, &record.text(), WindowFormat::OpenAi))
            })
            .collect();
        Some(to_json(&said))
    }
}

pub fn source<'a>(
    replica: &Replica,
    name: &str,
    scope: Option<&'a str>,
    format: WindowFormat,
    recall: &ContextOptions,
) -> Result<Source<'a>> {
    let mut messages = replica.index.threads.conversation(scope, name);
    let (mut hidden, mut hidden_lines) = (Vec::new(), Vec::new());
    // The other options choose what to recall. These say what exists.
    let ViewOptions { up_to, as_of, known_at, .. } = recall.view();
    if up_to.is_some() || as_of.is_some() || known_at.is_some() {
        let view = view_of(
            replica,
            ViewOptions { up_to, as_of, known_at, all_scopes: true, ..ViewOptions::default() },
        )?;
        messages.retain(|seq| {
            let beyond = replica.index.peek(*seq).filter(|entry| view.out_of_reach(entry).is_some());
            hidden.extend(beyond.as_ref().map(|entry| entry.moment()));
            beyond.is_none()
        });
        let lines = replica.index.fact_entries().filter(|(_, fact)| fact.stored.line.is_some());
        hidden_lines.extend(lines.filter(|line| view.out_of_reach(line.0).is_some()).map(|line| line.0.seq));
    }
    Ok(Source { key: fingerprint(&(scope, name)), scope, format, messages, hidden, hidden_lines })
}

pub fn moment(replica: &Replica, seq: Seq) -> Moment {
    replica.index.get(seq).map_or((replica.now, OpId::default()), Entry::moment)
}

pub async fn read_conversation(
    replica: &mut Replica,
    source: &Source<'_>,
    shares: Shares,
    unstored: Option<Unstored>,
) -> Result<Conversation> {
    let (messages, format) = (&source.messages, source.format);
    let instructs =
        |seq: &&Seq| replica.index.get(**seq).and_then(|entry| entry.role).is_some_and(Role::instructs);
    let (instructions, said) = messages.split_at(messages.iter().take_while(instructs).count());
    let mut records =
        replica.required_whole_records(&messages[..messages.len().min(instructions.len() + 2)]).await?;
    let began = records.first().map_or(u32::MAX, |first| first.revision);
    let mut steps = Step::split(said, records.split_off(instructions.len()), format);
    let chains = Chains::of(&replica.index).only(|summary| {
        let span = &replica.index.spans[&summary];
        !source.has_gap(moment(replica, span.from), moment(replica, span.through))
            && summaries::serves(&replica.index, summary, shares.budget)
    });
    // When one of the first messages is erased, the head does not reach into what was summarised.
    let is_head = |step: &&Step| step.is_plain() && chains.starting_at(step.seqs[0]).next().is_none();
    steps.truncate(steps.iter().take_while(is_head).count());

    let said = &said[steps.len()..];
    let (chain, covered) = chains.along(&replica.index, said);
    let summaries = replica.required_records(&chain).await?;
    let revision = summaries.iter().map(|summary| summary.revision).max().unwrap_or(began);
    let Unstored { summaries, covered } = unstored.unwrap_or(Unstored { summaries, covered });
    let read = worth_reading(&replica.index, &said[covered..], shares);
    let unread = said.len() - covered - read.len();
    let rest = Step::split(&read, replica.required_whole_records(&read).await?, format);
    // The request outlasts its turn, until the next compaction, so that the prefix does not change before.
    let mut sought = if rest.first().is_some_and(Step::begins_turn) { 0 } else { covered };
    while sought > 0 {
        sought -= 1;
        // Anthropic's tool results have the user's role too, so only the record can tell.
        if replica.index.get(said[sought]).is_some_and(|entry| entry.role == Some(Role::User)) {
            let one = &said[sought..sought + 1];
            let request = Step::split(one, replica.required_whole_records(one).await?, format);
            if request[0].begins_turn() {
                steps.extend(request);
                break;
            }
        }
    }
    let head = steps.len();
    steps.extend(rest);

    let binds = steps.iter().any(Step::has_thinking);
    let turn = steps.iter().rposition(Step::begins_turn).unwrap_or(steps.len());
    steps[..turn].iter_mut().for_each(Step::strip_thinking);
    let last = last_window(replica, &source.key).cloned().filter(|last| {
        steps.iter().any(Step::has_thinking) && last.turn == fingerprint(&steps[turn].records[0].id)
    });
    let revisions = [revision, last.as_ref().map_or(u32::MAX, |last| last.revision.max(revision))];
    let prefix =
        prefix(replica, &records, source.scope, revisions, &source.hidden_lines, shares.budget).await?;
    if covered > 0 {
        step::fit(&mut steps[..head], head.max(2) * shares.beside(prefix.tokens()).head);
    }
    Ok(Conversation { prefix, chain, summaries, covered, unread, steps, head, binds, last })
}
