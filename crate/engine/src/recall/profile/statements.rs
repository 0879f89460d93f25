//! The statements that a profile is made of: the user's lasting sentences, and the facts that say them better.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use ordered_float::OrderedFloat;

use super::withdrawals::{follow_ups, without_withdrawn};
use crate::error::Result;
use crate::facts::support::{share, stems};
use crate::ids::{Seq, hash};
use crate::index::Index;
use crate::index::entry::Entry;
use crate::language::classify::{Classes, SentenceKind, Topic};
use crate::language::{self, Says};
use crate::log::operation::ProfileMark;
use crate::recall::records::Records;
use crate::record::{Kind, Record};
use crate::view::View;

/// The probabilities from which a sentence is an instruction, a need, and a taste or a circumstance.
const INSTRUCTION: f32 = 0.3;
const NEED: f32 = 0.45;
const LASTING: f32 = 0.55;
/// A longer sentence is pasted text rather than something said of oneself.
const LONGEST_SENTENCE: usize = 600;
/// How many copies of one message are named among a statement's sources.
const MOST_COPIES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Instructions,
    Needs,
    Tastes,
    Circumstances,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Instructions, Self::Needs, Self::Tastes, Self::Circumstances];

    /// The probability that a passage has such a sentence, if that is high enough. To miss an instruction or a need
    /// costs more than to show a false one, so less is enough for those.
    pub fn chance(self, says: Says) -> Option<f32> {
        // "Never suggest nuts" is a little of both, and must not fall between them.
        let either = says.instruction.min(says.need).get();
        let is_taste = says.taste.get() * 2.0 > says.lasting.get();
        let (chance, enough) = match self {
            Self::Instructions => (says.instruction.get() + either, INSTRUCTION),
            Self::Needs => (says.need.get() + either, NEED),
            Self::Tastes => (f32::from(is_taste) * says.lasting.get(), LASTING),
            Self::Circumstances => (says.lasting.get(), LASTING),
        };
        (chance >= enough).then_some(chance)
    }

    /// Every fact is part of the profile, if only as a circumstance.
    fn chance_in(self, seq: Seq, index: &Index) -> Option<f32> {
        if self == Self::Circumstances && index.kind(seq) == Some(Kind::Fact) {
            return Some(1.0);
        }
        index.entries.slots(seq).filter_map(|slot| self.chance(index.passage(slot).says)).reduce(f32::max)
    }
}

pub struct Statement<'a> {
    pub entry: &'a Entry,
    /// Where it is in the record's text.
    pub range: Range<usize>,
    pub text: String,
    pub group: Group,
    pub probability: f32,
    pub topic: Topic,
    pub mark: Option<ProfileMark>,
    /// The earlier messages that say the same.
    pub copies: Vec<&'a Entry>,
    pub(super) is_change: bool,
}

impl<'a> Statement<'a> {
    pub(super) fn new(
        entry: &'a Entry,
        text: &str,
        (range, classes): (Range<usize>, Classes),
        group: Group,
        probability: f32,
    ) -> Self {
        let text = text[range.clone()].to_owned();
        let (mark, topic, is_change) = (mark_of(entry, &text), classes.topic(), classes.change() > 0.5);
        Self { entry, range, text, group, probability, topic, mark, copies: Vec::new(), is_change }
    }
}

fn mark_of(entry: &Entry, sentence: &str) -> Option<ProfileMark> {
    if entry.marks().is_empty() { None } else { entry.mark(sentence_key(entry, sentence)) }
}

/// Names a sentence within its record. A fact has one statement, whatever its text becomes.
pub fn sentence_key(entry: &Entry, sentence: &str) -> u32 {
    if entry.kind == Kind::Fact { 0 } else { wording(sentence) as u32 }
}

/// The same for sentences that differ only in case and punctuation.
fn wording(sentence: &str) -> u64 {
    let mut words = String::new();
    language::words(sentence, |word| words.extend([word, " "]));
    hash(words.as_bytes())
}

/// The records to read for up to `most` statements of each group, and all about which the user has decided.
/// `preference` orders them, from a record's probability and the number of later ones.
pub fn choose<'a>(
    mut seqs: Vec<Seq>,
    index: &'a Index,
    groups: &[Group],
    most: usize,
    preference: fn(f32, usize) -> f32,
) -> Vec<&'a Entry> {
    let is_in_group = |seq: Seq| {
        let may_be =
            index.entries.label(seq).is_some_and(|label| label.speaker.is_some() || label.role.is_none());
        may_be && index.peek(seq).is_some_and(|entry| index.is_in_group(&entry))
    };
    seqs.retain(|seq| {
        matches!(index.kind(*seq), Some(Kind::Message | Kind::Fact))
            && (index.marked.contains(seq)
                || groups.iter().any(|group| group.chance_in(*seq, index).is_some()))
    });
    seqs.sort_by_cached_key(|seq| index.moment(*seq));
    seqs.reverse();
    let mut chosen: HashSet<_> = seqs.iter().copied().filter(|seq| index.marked.contains(seq)).collect();
    for group in groups {
        let fitting = seqs.iter().filter_map(|seq| Some((group.chance_in(*seq, index)?, *seq)));
        let fitting = fitting.filter(|(_, seq)| !is_in_group(*seq));
        let mut scored: Vec<_> =
            fitting.enumerate().map(|(later, (chance, seq))| (preference(chance, later), seq)).collect();
        scored.sort_by_cached_key(|(score, _)| OrderedFloat(-score));
        let mut copies: HashMap<u64, usize> = HashMap::default();
        for (seq, text) in
            scored.iter().filter_map(|(_, seq)| Some((*seq, index.entries.outline(*seq)?.hash)))
        {
            if copies.len() < most || copies.contains_key(&text) {
                let count = copies.entry(text).or_default();
                *count += 1;
                chosen.extend((*count <= MOST_COPIES).then_some(seq));
            }
        }
    }
    seqs.into_iter().filter(|seq| chosen.contains(seq)).filter_map(|seq| index.get(seq)).collect()
}

/// The statements of the records that [`choose`] gave, the latest first. Dismissed ones are among them.
pub async fn statements<'a>(
    chosen: &[&'a Entry],
    view: &View<'a>,
    records: &mut Records<'_>,
) -> Result<Vec<Statement<'a>>> {
    let facts = chosen.iter().flat_map(|entry| view.facts_of(entry));
    records.fetch(chosen.iter().copied().chain(facts).map(|entry| entry.seq).collect()).await?;
    let read =
        |entry: &'a Entry| records.get(entry.seq).map_or(Vec::new(), |record| statements_in(entry, record));
    let (facts, sentences): (Vec<_>, Vec<_>) =
        chosen.iter().flat_map(|entry| read(entry)).partition(|said| said.entry.kind == Kind::Fact);
    let mut facts: HashMap<Seq, Option<Statement>> =
        facts.into_iter().map(|fact| (fact.entry.seq, Some(fact))).collect();

    let mut all = Vec::new();
    for sentence in sentences {
        let mut rewordings: Vec<_> = view.facts_of(sentence.entry).into_iter().flat_map(read).collect();
        let own = if rewordings.is_empty() { Vec::new() } else { stems(&sentence.text) };
        rewordings.retain(|fact| share(&stems(&fact.text), &own) > 0.0);
        // A fact stands in for its sentence, and ends it when the fact ends. But only the user's words instruct.
        let is_replaced = match sentence.group {
            Group::Instructions => false,
            Group::Needs => rewordings.iter().any(|fact| fact.group == Group::Needs),
            _ => !rewordings.is_empty(),
        };
        for fact in rewordings.into_iter().filter(|fact| view.shows(fact.entry)) {
            let known = facts.entry(fact.entry.seq).or_insert(Some(fact));
            known.take_if(|fact| sentence.group == Group::Instructions && fact.mark.is_none());
            known.iter_mut().for_each(|fact| fact.mark = fact.mark.or(sentence.mark));
        }
        all.extend((!is_replaced).then_some(sentence));
    }
    all.extend(facts.into_values().flatten());
    all.extend(follow_ups(&all, view, records).await?);
    all.sort_by_cached_key(|said| said.range.start);
    all.sort_by_cached_key(|said| said.entry.moment());
    all.reverse();
    Ok(without_withdrawn(without_copies(all)))
}

fn statements_in<'a>(entry: &'a Entry, record: &Record) -> Vec<Statement<'a>> {
    let (text, is_fact) = (record.text(), entry.kind == Kind::Fact);
    let statement = |(range, classes): (Range<usize>, Classes)| {
        let (sentence, mut says) = (&text[range.clone()], Says::default());
        says.add(&classes);
        let mark = mark_of(entry, sentence);
        let is_need = classes[SentenceKind::Need] > classes[SentenceKind::Instruction];
        let groups = Group::ALL
            .into_iter()
            .skip(usize::from(is_fact || is_need && Group::Needs.chance(says).is_some()));
        let likely = groups.filter_map(|group| Some((group, group.chance(says)?))).next();
        let anyway = (is_fact || mark.is_some()).then_some((Group::Circumstances, 1.0));
        let (group, probability) = likely.filter(|_| sentence.len() <= LONGEST_SENTENCE).or(anyway)?;
        Some(Statement::new(entry, &text, (range, classes), group, probability))
    };
    record.own_sentences(&text).into_iter().filter_map(statement).collect()
}

/// The latest of equal sentences stands for them all, unless an earlier one is pinned.
fn without_copies(all: Vec<Statement>) -> Vec<Statement> {
    let (mut kept, mut positions) = (Vec::<Statement>::new(), HashMap::default());
    for mut said in all {
        let position =
            *positions.entry((wording(&said.text), said.entry.scope.clone())).or_insert(kept.len());
        let Some(first) = kept.get_mut(position) else {
            kept.push(said);
            continue;
        };
        if first.mark.is_none() && said.mark == Some(ProfileMark::Pinned) {
            said.copies = std::mem::take(&mut first.copies);
            std::mem::swap(first, &mut said);
        }
        first.copies.push(said.entry);
    }
    kept
}
