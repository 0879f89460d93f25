//! A window's summaries. Each stands for a run of messages, and has a receipt that lists what it was made from,
//! so erasing or editing a message takes it along.

use super::compaction::{Compaction, cost};
use super::sentences::{self, Said};
use super::step::Step;
use crate::facts::summary::summary_record;
use crate::ids::{OpId, Seq};
use crate::index::entry::Entry;
use crate::index::{Index, Replica};
use crate::language;
use crate::recall::quote::quote_lines;
use crate::record::history::Action;
use crate::record::{Body, Record, Role, Summary, content};
use crate::time::TimeZone;
use crate::working::blocks::rewrite::Writing;

/// A tool's output is summarised by its beginning.
const OUTPUT_TOKENS: usize = 200;

/// The key in a summary's metadata of the largest budget that it is long enough for.
const LIMIT: &str = "maxWindowTokens";

fn limit_of(index: &Index, summary: Seq) -> Option<u64> {
    index.get(summary)?.metadata.as_ref()?.get(LIMIT)?.as_u64()
}

pub(super) fn serves(index: &Index, summary: Seq, budget: usize) -> bool {
    limit_of(index, summary).is_none_or(|limit| budget as u64 <= limit)
}

/// Every summary, by the message at which it begins.
pub struct Chains(Vec<(Seq, Seq)>);

impl Chains {
    pub fn of(index: &Index) -> Self {
        let mut starts: Vec<_> = index.spans.iter().map(|(summary, span)| (span.from, *summary)).collect();
        starts.sort_by_cached_key(|(from, summary)| (*from, index.get(*summary).map(|summary| summary.op)));
        Self(starts)
    }

    pub fn only(mut self, keep: impl Fn(Seq) -> bool) -> Self {
        self.0.retain(|start| keep(start.1));
        self
    }

    pub fn starting_at(&self, message: Seq) -> impl Iterator<Item = Seq> {
        let first = self.0.partition_point(|start| start.0 < message);
        self.0[first..].iter().take_while(move |start| start.0 == message).map(|start| start.1)
    }

    /// The summaries that follow one another from the first of these messages, and how many messages they cover.
    /// Of two that begin at one message, the longer stands, and then the later.
    pub fn along(&self, index: &Index, messages: &[Seq]) -> (Vec<Seq>, usize) {
        let moment = |seq: &Seq| index.get(*seq).map(Entry::moment);
        let (mut chain, mut covered) = (Vec::new(), 0);
        while let Some(first) = messages.get(covered) {
            let end = |summary: Seq| {
                let through = moment(&index.spans.get(&summary).filter(|span| span.holds)?.through);
                Some((messages[covered..].binary_search_by_key(&through, moment).ok()?, summary))
            };
            let Some((last, summary)) = self.starting_at(*first).filter_map(end).max_by_key(|end| end.0)
            else {
                break;
            };
            chain.push(summary);
            covered += last + 1;
        }
        (chain, covered)
    }
}

pub fn said_in(steps: &[Step], zone: &dyn TimeZone) -> Vec<Said> {
    let mut said = Vec::new();
    for step in steps {
        for (n, record) in step.records.iter().enumerate() {
            let Some(message) = record.message() else { continue };
            let (who, most) = match &message.speaker {
                _ if n > 0 && message.role != Role::Assistant || message.role == Role::Tool => {
                    ("tool", OUTPUT_TOKENS)
                }
                Some(speaker) => (language::truncate(speaker, 8), usize::MAX >> 8),
                None => (message.role.as_str(), usize::MAX >> 8),
            };
            // With the weekday, "last Friday" can be worked out.
            let day = record.at.day(zone);
            let (date, text) = (
                format!("{} {day}", day.weekday()),
                language::truncate(&content::said(message), most).into(),
            );
            said.push(Said { date, who: who.into(), text });
        }
    }
    said
}

/// What a compaction would store with no LLM, for a window that cannot store it.
pub fn unstored_summaries(replica: &Replica, plan: &Compaction) -> Vec<Record> {
    let record = |text: String| {
        let body = Body::Summary(Summary { text, receipt: OpId::default(), from: None, through: Seq(0) });
        Record::new(String::new(), replica.now, replica.now, body)
    };
    let latest = sentences::pick(&said_in(plan.middle, &*replica.zone), plan.tokens);
    let room = plan.all_tokens.saturating_sub(language::tokens(&quote_lines(&latest)));
    let mut summaries = plan.summaries.to_vec();
    if cost(&summaries) > room {
        summaries = vec![record(condensed(&summaries, room))];
    }
    summaries.extend((!plan.middle.is_empty()).then(|| record(latest)));
    summaries
}

/// Puts one summary of at most `tokens` in the place of several that follow one another.
pub fn condense(
    replica: &mut Replica,
    seqs: &[Seq],
    summaries: &[Record],
    tokens: usize,
    limit: Option<u64>,
    writing: &mut Writing,
) {
    let limit = seqs.iter().filter_map(|seq| limit_of(&replica.index, *seq)).chain(limit).min();
    put_window_summary(replica, condensed(summaries, tokens), seqs, limit, writing);
}

/// `inputs` are messages or summaries, in order. Windows with a larger budget than `limit` will not use it.
pub fn put_window_summary(
    replica: &mut Replica,
    text: String,
    inputs: &[Seq],
    limit: Option<u64>,
    writing: &mut Writing,
) {
    let index = &replica.index;
    let ends = |seq: &Seq| index.spans.get(seq).map_or((*seq, *seq), |span| (span.from, span.through));
    let Some(((from, _), (_, through))) = inputs.first().map(ends).zip(inputs.last().map(ends)) else {
        return;
    };
    let record = summary_record(replica, text, (Some(from), through), inputs.to_vec(), writing.transaction);
    let Some(mut record) = record else { return };
    record.history.push(replica.event(writing.change, writing.by, Action::Add));
    record.metadata.extend(limit.map(|limit| (LIMIT.into(), limit.into())));
    writing.transaction.add(&replica.index, record);
}

fn condensed(summaries: &[Record], tokens: usize) -> String {
    let said: Vec<_> = summaries.iter().flat_map(|summary| sentences::read(&summary.text())).collect();
    sentences::pick(&said, tokens)
}
