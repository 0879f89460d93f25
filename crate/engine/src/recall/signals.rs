//! Describing each candidate by the signals that ranking weighs.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::matches::{Match, Matches};
use super::weights::Relevance;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::threads::ThreadId;
use crate::record::Role;
use crate::time::Time;

/// The candidates that say what the question is about, and whose dates say what is early or late.
const LEADERS: usize = 8;
/// A message is as long as it needs to be at about this many tokens.
const FULL_LENGTH: f32 = 60.0;

pub struct Describer<'m, 'a> {
    matches: &'m Matches<'a>,
    candidates: &'m BTreeMap<Seq, Match<'a>>,
    strongest: f32,
    thread_best: HashMap<ThreadId, f32>,
    leaders: Vec<Match<'a>>,
    leader_times: Vec<Time>,
}

impl<'m, 'a> Describer<'m, 'a> {
    pub fn new(matches: &'m Matches<'a>, candidates: &'m BTreeMap<Seq, Match<'a>>) -> Self {
        let mut leaders: Vec<_> = candidates.values().copied().collect();
        leaders.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        let mut thread_best = HashMap::default();
        for (thread, found) in leaders.iter().filter_map(|found| Some((found.entry.thread?, found))) {
            thread_best.entry(thread).or_insert(found.strength);
        }
        leaders.truncate(LEADERS);
        let strongest = leaders.first().map_or(0.0, |best| best.strength).max(0.1);
        let leader_times = leaders
            .iter()
            .filter(|found| found.strength > strongest * 0.6)
            .map(|found| found.entry.at)
            .collect();
        Self { matches, candidates, strongest, thread_best, leaders, leader_times }
    }

    fn found(&self, entry: &'a Entry) -> Match<'a> {
        self.candidates.get(&entry.seq).copied().unwrap_or_else(|| self.matches.of(entry))
    }

    pub fn describe(&self, found: Match<'a>) -> Relevance {
        let Matches { question, visible, terms, news, .. } = self.matches;
        let (periods, speakers) = (&question.periods, &question.speakers);
        let (Match { entry, slot, strength }, intent) = (found, question.intent);
        let passage = visible.index.passage(slot);
        let [before, after] =
            visible.neighbours(entry).map(|side| side.map(|near| near.map(|near| self.found(near))));
        let share = |near: Option<Match>| near.map_or(0.0, |near| near.strength / self.strongest);
        let run = |near: Option<Match>| near.map_or(0..0, |near| near.slot..near.slot + 1);
        let is_assistant =
            matches!(entry.role, Some(Role::Assistant | Role::Tool)) && speakers.spoke(entry) == 0.0;
        let thread = |signal: &dyn Fn(ThreadId) -> f32| entry.thread.map_or(0.0, signal);
        let asked = before[0].is_some_and(|near| near.entry.text.is_question);
        let best_here = thread(&|thread| self.thread_best.get(&thread).copied().unwrap_or(0.0));
        let later = self.leader_times.iter().filter(|time| **time < entry.at).count() as f32
            - self.leader_times.iter().filter(|time| **time > entry.at).count() as f32;
        let similar = |other: &Match| {
            Some(passage.vector.as_ref()?.cosine(visible.index.passage(other.slot).vector.as_ref()?))
        };
        let others: Vec<_> =
            self.leaders.iter().filter(|other| other.entry.seq != entry.seq).filter_map(similar).collect();
        Relevance {
            base: 1.0,
            meaning: self.matches.surprise(slot),
            keywords: terms.keywords(slot),
            terms: terms.joint_cover(&[run(Some(found))]),
            terms_before: terms.joint_cover(&[run(Some(found)), run(before[0]), run(before[1])]),
            terms_after: terms.joint_cover(&[run(Some(found)), run(after[0]), run(after[1])]),
            before: share(before[0]),
            after: share(after[0]),
            two_before: share(before[1]),
            two_after: share(after[1]),
            answers: f32::from(asked) * share(before[0]),
            conversation_keywords: thread(&|thread| terms.thread_keywords(thread)),
            conversation_terms: thread(&|thread| terms.thread_cover(thread)),
            conversation_best: best_here / self.strongest,
            conversation_rank: (1.0
                + self.thread_best.values().filter(|best| **best > best_here).count() as f32)
                .ln(),
            speaker: speakers.spoke(entry),
            assistant: f32::from(is_assistant && !intent.assistant),
            assistant_asked: f32::from(is_assistant && intent.assistant),
            said_then: periods.said_then(entry),
            about_then: periods.about_then(entry),
            dated: f32::from(intent.when && !entry.text.dates.is_empty()),
            has_date: f32::from(!entry.text.dates.is_empty()),
            counted: f32::from(intent.amount && passage.traits.number),
            recent: (f32::from(intent.latest) - f32::from(intent.earliest)) * later
                / self.leader_times.len().max(1) as f32,
            length: (f32::from(passage.tokens) / FULL_LENGTH).clamp(0.1, 1.0).ln(),
            question: f32::from(entry.text.is_question),
            asked: f32::from(asked),
            personal: f32::from(passage.traits.own),
            preference: f32::from(intent.advice && self.matches.states_preference(entry)),
            opening: 1.0 / (1.0 + visible.index.threads.before(entry).take(8).count() as f32),
            feedback: others.iter().sum::<f32>() / others.len().max(1) as f32,
            stated: terms.stated_cover(slot),
            codes: terms.codes(slot),
            exact: terms.exact_cover(slot),
            related: news.related(slot),
            first_uses: news.first_uses(slot),
            names: f32::from(passage.names.min(4)).ln_1p(),
            crowded: 0.0,
            typical: self.matches.meaning.as_ref().map_or(0.0, |meaning| meaning.typical(slot)),
            novelty: before.iter().flatten().filter_map(similar).fold(0.0, f32::max),
            local_best: f32::from(strength >= best_here),
        }
    }
}
