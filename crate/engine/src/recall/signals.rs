//! Describing each candidate by the signals that ranking weighs.

use foldhash::HashMap;

use super::matches::{Match, Matches};
use super::weights::Relevance;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::threads::ThreadId;
use crate::record::Role;
use crate::time::Time;

/// Candidates at least this strong, next to the best, are rival statements: their dates say what is
/// early and what is late.
const RIVAL: f32 = 0.6;
/// A message further into its conversation than this is no nearer the opening than any other.
const OPENING: usize = 8;

pub struct Describer<'m, 'a> {
    matches: &'m Matches<'a>,
    candidates: &'m HashMap<Seq, Match<'a>>,
    strongest: f32,
    thread_best: HashMap<ThreadId, f32>,
    rival_times: Vec<Time>,
    /// How many candidates have every word of the question.
    complete: usize,
}

impl<'m, 'a> Describer<'m, 'a> {
    pub fn new(matches: &'m Matches<'a>, candidates: &'m HashMap<Seq, Match<'a>>) -> Self {
        let strongest = candidates.values().map(|found| found.strength).fold(0.1, f32::max);
        let mut thread_best = HashMap::default();
        for (thread, found) in candidates.values().filter_map(|found| Some((found.entry.thread?, found))) {
            let best = thread_best.entry(thread).or_default();
            *best = found.strength.max(*best);
        }
        let rivals = candidates.values().filter(|found| found.strength > strongest * RIVAL);
        let rival_times = rivals.map(|found| found.entry.at).collect();
        let complete = candidates.values().filter(|found| matches.terms.all_in(found.slot)).count();
        Self { matches, candidates, strongest, thread_best, rival_times, complete }
    }

    fn found(&self, entry: &'a Entry) -> Match<'a> {
        self.candidates.get(&entry.seq).copied().unwrap_or_else(|| self.matches.of(entry))
    }

    /// From -1 for a rival that is earlier than all others to 1 for the latest. 0 for any other record.
    fn lateness(&self, found: Match) -> f32 {
        if found.strength <= self.strongest * RIVAL {
            return 0.0;
        }
        let sides = self.rival_times.iter().map(|time| found.entry.at.cmp(time) as i32);
        sides.sum::<i32>() as f32 / (self.rival_times.len().max(2) - 1) as f32
    }

    pub fn describe(&self, found: Match<'a>) -> Relevance {
        let Matches { question, visible, terms, news, .. } = self.matches;
        let (Match { entry, slot, .. }, intent) = (found, question.intent);
        let passage = visible.index.passage(slot);
        let [before, after] =
            visible.neighbours(entry).map(|side| side.map(|near| near.map(|near| self.found(near))));
        let strength = |near: Option<Match>| near.map_or(0.0, |near| near.strength / self.strongest);
        let thread = |signal: &dyn Fn(ThreadId) -> f32| entry.thread.map_or(0.0, signal);
        let likeness = |near: &Match| {
            Some(passage.vector.as_ref()?.cosine(visible.index.passage(near.slot).vector.as_ref()?))
        };
        let speaker = question.speakers.spoke(entry);
        let is_assistant =
            matches!(entry.role, Some(Role::Assistant | Role::Tool)) && question.speakers.is_empty();
        Relevance {
            base: 1.0,
            meaning: self.matches.surprise(slot),
            keywords: terms.keywords(slot),
            exact: terms.exact_cover(slot),
            complete: f32::from(terms.all_in(slot)) / self.complete.max(1) as f32,
            codes: terms.codes(slot),
            stated: terms.stated_cover(slot),
            related: news.related(slot),
            window: terms.joint_cover(&[Some(found), before[0], before[1]].map(|near| Some(near?.slot))),
            answers: strength(before[0].filter(|near| near.entry.text.is_question)),
            follows: f32::from(intent.next) * strength(before[0]).powi(2),
            two_before: strength(before[1]),
            after: strength(after[0]),
            repeats: before.iter().flatten().filter_map(likeness).fold(0.0, f32::max),
            conversation_terms: thread(&|thread| terms.thread_cover(thread)),
            conversation_best: thread(&|thread| {
                self.thread_best.get(&thread).map_or(0.0, |best| best / self.strongest)
            }),
            crowded: 0.0,
            speaker,
            assistant: f32::from(is_assistant && !intent.assistant),
            user_asked: f32::from(is_assistant && !intent.assistant && intent.asker),
            assistant_asked: f32::from(is_assistant && intent.assistant),
            said_then: question.periods.said_then(entry),
            about_then: question.periods.about_then(entry),
            dated: f32::from(intent.when && !entry.text.dates.is_empty()),
            recent: match (intent.latest, intent.earliest) {
                (true, false) => self.lateness(found),
                (false, true) => -self.lateness(found),
                _ => 0.0,
            },
            counted: f32::from(intent.amount && passage.traits.number),
            preference: f32::from(
                intent.advice && self.matches.stating(entry, |traits| traits.taste || traits.need).is_some(),
            ),
            personal: f32::from(passage.traits.own),
            question: f32::from(entry.text.is_question),
            opening: 1.0 / (1 + visible.index.threads.before(entry).take(OPENING).count()) as f32,
            first_uses: news.first_uses(slot),
            names: f32::from(passage.names.min(4)).ln_1p(),
        }
    }
}
