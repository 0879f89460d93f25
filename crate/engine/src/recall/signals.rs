//! Computes each candidate's signals: the features that ranking weighs.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::entity_walk::Link;
use super::matches::{Match, Matches};
use super::weights::Relevance;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::threads::ThreadId;
use crate::language::classify::Want;
use crate::language::{Chance, Says};
use crate::record::Role;
use crate::time::Time;
use crate::view::View;

/// Candidates with at least this fraction of the best one's strength are rivals. The signal `recent` compares only
/// their dates.
const RIVAL: f32 = 0.6;
/// The signal `opening` stops falling after this many messages of a conversation.
const OPENING: usize = 8;

pub struct SignalExtractor<'m, 'a> {
    matches: &'m Matches<'a>,
    view: &'m View<'a>,
    candidates: &'m HashMap<Seq, Match<'a>>,
    links: &'m HashMap<Seq, Link<'a>>,
    strongest: f32,
    thread_best: HashMap<ThreadId, f32>,
    rival_times: Vec<Time>,
    /// When the earliest and the latest candidate were said.
    span: (Time, Time),
    /// How many candidates have every word of the question.
    complete: usize,
    /// How many were said within a period that it names.
    within_period: usize,
    /// From 1 if few are on the question's topic, to 0 if all are, as in the chat of one long project.
    topic_rarity: f32,
}

/// For a fact, its first source, which gives it a speaker and neighbours. For any other record, the record itself.
fn source_message<'a>(view: &View<'a>, entry: &'a Entry) -> &'a Entry {
    entry.fact.as_ref().and_then(|fact| view.sources(fact).first().copied()).unwrap_or(entry)
}

impl<'m, 'a> SignalExtractor<'m, 'a> {
    pub fn new(
        matches: &'m Matches<'a>,
        view: &'m View<'a>,
        candidates: &'m HashMap<Seq, Match<'a>>,
        links: &'m HashMap<Seq, Link<'a>>,
    ) -> Self {
        let strongest = candidates.values().map(|found| found.strength).fold(0.1, f32::max);
        let mut thread_best = HashMap::default();
        for (thread, found) in
            candidates.values().filter_map(|found| Some((source_message(view, found.entry).thread?, found)))
        {
            let best = thread_best.entry(thread).or_default();
            *best = found.strength.max(*best);
        }
        let rivals = candidates.values().filter(|found| found.strength > strongest * RIVAL);
        let rival_times = rivals.map(|found| found.entry.at).collect();
        let span = candidates.values().map(|found| found.entry.at).minmax().into_option().unwrap_or_default();
        let complete = candidates.values().filter(|found| matches.terms.all_in(found.slot));
        let complete =
            complete.map(|found| source_message(view, found.entry).seq).collect::<HashSet<_>>().len();
        let within_period =
            candidates.values().filter(|found| matches.question.periods.contains(found.entry)).count();
        // As integers, so that the sum does not depend on the order.
        let fits = candidates.values().map(|found| matches.says(found.slot)).filter(|says| says.is_read());
        let fits: Vec<_> =
            fits.map(|says| (says.topic_fit(&matches.question.classes) * 255.0) as usize).collect();
        let most = fits.iter().max().map_or(0, |best| best * fits.len());
        Self {
            topic_rarity: 1.0 - fits.iter().sum::<usize>() as f32 / most.max(1) as f32,
            matches,
            view,
            candidates,
            links,
            strongest,
            thread_best,
            rival_times,
            span,
            complete,
            within_period,
        }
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

    /// From -1 at the time of the earliest candidate to 1 at that of the latest.
    fn freshness(&self, found: Match) -> f32 {
        let [first, last, own] = [self.span.0, self.span.1, found.entry.at].map(|time| time.0 as f64);
        ((2.0 * own - first - last) / (last - first).max(1.0)).clamp(-1.0, 1.0) as f32
    }

    pub fn extract(&self, found: Match<'a>) -> Relevance {
        let Matches { question, visible, terms, novelty, .. } = self.matches;
        let (entry, slot, intent) = (source_message(self.view, found.entry), found.slot, question.intent);
        let (is_fact, link) = (found.entry.fact.is_some(), self.links.get(&found.entry.seq));
        let in_words = visible.get(entry.seq).map_or(found, |source| self.found(source));
        let passage = visible.index.passage(slot);
        let [before, after] =
            visible.neighbours(entry).map(|side| side.map(|near| near.map(|near| self.found(near))));
        let strength = |near: Option<Match>| near.map_or(0.0, |near| near.strength / self.strongest);
        // A record with no conversation counts as the best of its own.
        let own_best = found.strength / self.strongest;
        let similarity = |near: &Match| self.matches.similarity(slot, near.slot);
        let speaker = question.speakers.speaker_signal(entry);
        let is_assistant =
            matches!(entry.role, Some(Role::Assistant | Role::Tool)) && question.speakers.is_empty();
        // Only a user's words are classified, which must not favour them when the assistant's are asked for.
        let (wants, says) =
            (&question.classes, if intent.assistant { Says::default() } else { passage.says });
        let (topic, is_within) =
            (says.topic_fit(wants) * self.topic_rarity, f32::from(question.periods.contains(entry)));
        // A long message may have its lasting statement in another passage than the one that matches.
        let most = |of: fn(Says) -> Chance| {
            found
                .entry
                .text
                .slots
                .clone()
                .map(|slot| of(self.matches.says(slot)))
                .max()
                .map_or(0.0, Chance::get)
        };
        let (presentness, advice) = (question.presentness(), wants[Want::Advice]);
        let preference = advice * most(|says| says.need.max(says.taste));
        let meaning = self.matches.z_score(slot);
        Relevance {
            base: 1.0,
            meaning,
            keywords: terms.keywords(slot),
            exact: terms.exact_coverage(slot),
            complete: f32::from(terms.all_in(slot)) / self.complete.max(1) as f32,
            codes: terms.codes(slot),
            stated: terms.stated_coverage(slot),
            related: novelty.related(slot),
            window: terms.joint_coverage(
                &[Some(found), Some(in_words), link.and_then(|link| link.from), before[0], before[1]]
                    .map(|near| Some(near?.slot)),
            ),
            answers: strength(
                before[0].filter(|near| near.entry.text.is_question || is_assistant && intent.assistant),
            ),
            follows: f32::from(intent.next) * strength(before[0]).powi(2),
            two_before: strength(before[1]),
            after: strength(after[0]),
            repeats: before.iter().flatten().filter_map(similarity).fold(0.0, f32::max),
            conversation_terms: entry
                .thread
                .map_or(terms.coverage(slot) * terms.best_coverage(), |thread| terms.thread_coverage(thread)),
            conversation_best: entry
                .thread
                .and_then(|thread| self.thread_best.get(&thread))
                .map_or(own_best, |best| best / self.strongest),
            fact: f32::from(is_fact),
            linked: link.map_or(0.0, |link| link.activation),
            speaker,
            assistant: f32::from(is_assistant && !intent.assistant),
            user_asked: f32::from(is_assistant && !intent.assistant && intent.asker),
            assistant_asked: f32::from(is_assistant && intent.assistant),
            said_then: question.periods.said_then(entry),
            about_then: question.periods.about_then(entry),
            dated: f32::from(intent.when && !entry.text.dates.is_empty()),
            in_period: wants[Want::Period] * is_within,
            only_then: is_within / self.within_period.max(1) as f32,
            last_time: wants[Want::Last] * f32::from(self.matches.last_time.contains(&entry.seq)),
            recent: presentness * self.lateness(found),
            fresh: presentness * self.freshness(found),
            change: says.change.get(),
            change_topic: says.change.get() * topic,
            counted: f32::from(intent.amount && passage.traits.number),
            topic,
            lasting: most(|says| says.lasting),
            lasting_topic: says.lasting.get() * topic,
            need: most(|says| says.need),
            instruction: says.instruction.get() * found.strength,
            telling: says.telling.get(),
            preference,
            preference_meaning: preference * meaning,
            preference_topic: preference * topic,
            length: (found.entry.text.slots.len().max(1) as f32).ln(),
            personal: f32::from(passage.traits.own || is_fact),
            question: f32::from(found.entry.text.is_question),
            opening: 1.0 / (1 + visible.index.before(entry).take(OPENING).count()) as f32,
            first_uses: novelty.first_uses(in_words.slot),
            names: f32::from(passage.names.min(4)).ln_1p(),
            // The rest depend on the order, so ranking adds them.
            ..Relevance::default()
        }
    }
}
