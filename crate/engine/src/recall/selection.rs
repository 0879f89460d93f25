//! Choosing what goes into a context: which records, which passages of each, and what must come with them.

use foldhash::{HashMap, HashSet};
use ordered_float::OrderedFloat;

use super::excerpt::Excerpt;
use super::leaders::NEARBY;
use super::matches::Match;
use super::ranking::{Ranked, Ranking, copy_key};
use crate::ids::Seq;
use crate::index::Slot;
use crate::index::entry::Entry;
use crate::language::Chance;
use crate::language::classify::Want;
use crate::record::Role;
use crate::view::View;

/// How much a passage's length counts against it. At 1, passages would be ordered by their odds divided by their
/// tokens.
const LENGTH_PENALTY: f32 = 0.8;
/// This many top results come first whatever their length, with the neighbouring message if they need it to make sense.
pub const ALWAYS_OFFERED: usize = 3;
/// Of the results after this many, a user's requests and small talk are left out.
const QUOTED_WHOLE: usize = 8;
/// A reply this short, such as "Yes, the blue one", means little without the question.
const FRAGMENT_TOKENS: u16 = 25;
/// A record's other passages rank below its best one: by this much in log-odds, plus `PER_STRENGTH` times their gap in
/// strength.
const FURTHER_PASSAGE: f32 = 1.0;
const PER_STRENGTH: f32 = 6.0;
const MOST_PASSAGES: usize = 12;
/// A line's label, and a share of the headings.
const LINE_TOKENS: f32 = 6.0;
/// A request for advice brings this many needs and tastes, however weakly they match.
const PREFERENCES_BROUGHT: usize = 10;
const POSSIBLE: f32 = 0.3;
const LIKELY: Chance = Chance::of(0.5);

#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub entry: &'a Entry,
    pub slot: Slot,
    pub excerpt: Excerpt,
}

impl<'a> Offer<'a> {
    pub fn whole(Match { entry, slot, .. }: Match<'a>) -> Self {
        Self { entry, slot, excerpt: Excerpt::Whole }
    }
}

/// The passages in the order in which they are offered to the context. After the top results and any preferences, the
/// most relevant come first. Of two that are equally relevant, the shorter wins. No record below `floor` is offered.
pub fn offers<'a>(ranking: &Ranking<'a>, view: &View, limit: usize, floor: f32) -> Vec<Offer<'a>> {
    let (matches, index, mut texts) = (&ranking.matches, view.index, HashSet::default());
    let mut worthy: Vec<_> = ranking.ranked.iter().take_while(|ranked| ranked.log_odds >= floor).collect();
    worthy.retain(|ranked| copy_key(ranked.found, view).is_none_or(|key| texts.insert(key)));
    let is_overview = matches.question.breadth() > 0.5;
    let leaders = &worthy[..ALWAYS_OFFERED.min(limit).min(worthy.len())];
    let mut queue: Vec<_> = leaders.iter().map(|ranked| Offer::whole(ranked.found)).collect();
    for (position, leader) in leaders.iter().enumerate().filter(|_| !is_overview) {
        queue.extend(other_half(ranking, leader, position == 0).map(|entry| Offer::whole(matches.of(entry))));
    }

    if matches.question.wants(&[Want::Advice, Want::Me]) > POSSIBLE {
        let lasting = worthy.iter().filter_map(|ranked| {
            let entry = ranked.found.entry;
            let slot = entry.text.slots.clone().max_by_key(|slot| matches.says(*slot).lasting)?;
            let says = matches.says(slot);
            (says.need.max(says.taste).get() > POSSIBLE).then_some(Offer {
                entry,
                slot,
                excerpt: Excerpt::Lasting,
            })
        });
        queue.extend(lasting.take(PREFERENCES_BROUGHT));
    }

    let mut rest = Vec::new();
    for (position, &Ranked { found, log_odds, .. }) in worthy.into_iter().take(limit).enumerate() {
        let excerpt = match (is_overview, position >= QUOTED_WHOLE && matches.says(found.slot).is_read()) {
            (true, _) => Excerpt::Gist,
            (false, true) => Excerpt::Telling,
            (false, false) => Excerpt::Whole,
        };
        let passages = found.entry.text.slots.clone().map(|slot| (matches.strength(slot), slot));
        for (strength, slot) in index.best(passages.collect(), if is_overview { 1 } else { MOST_PASSAGES }) {
            let further = f32::from(slot != found.slot) * FURTHER_PASSAGE;
            let log_odds = log_odds - further - PER_STRENGTH * (found.strength - strength);
            let cost =
                if is_overview { 0.0 } else { (f32::from(index.passage(slot).tokens) + LINE_TOKENS).ln() };
            let offer = Offer { entry: found.entry, slot, excerpt };
            rest.extend((log_odds >= floor).then_some((log_odds - LENGTH_PENALTY * cost, offer)));
        }
    }
    rest.sort_by_cached_key(|(worth, _)| OrderedFloat(-worth));
    queue.extend(rest.into_iter().map(|(_, offer)| offer));
    queue
}

/// The question that a message answers, and the reply that it got, where it means little without them.
fn other_half<'a>(
    ranking: &Ranking<'a>,
    leader: &Ranked<'a>,
    is_first: bool,
) -> impl Iterator<Item = &'a Entry> {
    let (matches, Match { entry, slot, strength }) = (&ranking.matches, leader.found);
    let [before, after] = matches.visible.neighbours(entry).map(|side| side[0]);
    let is_fragment = matches.visible.index.passage(slot).tokens < FRAGMENT_TOKENS;
    // A question need not look like one. If the message before names the subject better, this one leans on it.
    let leans_on =
        |near: &&'a Entry| is_fragment && near.text.is_question || matches.of(near).strength > strength;
    let asks_the_user = entry.role == Some(Role::Assistant) && entry.text.is_question;
    let wants_reply = asks_the_user || is_first && (is_fragment || matches.question.intent.assistant);
    before.filter(leans_on).into_iter().chain(after.filter(|_| wants_reply))
}

/// The later records that replace or correct this one. It is never shown without them.
pub fn later_word<'a>(entry: &'a Entry, ranking: &Ranking<'a>, view: &View<'a>) -> Vec<&'a Entry> {
    let (matches, visible) = (&ranking.matches, &ranking.matches.visible);
    let guessed =
        ranking.replaced.iter().filter(|(earlier, _)| *earlier == entry.seq).flat_map(|pair| pair.1.clone());
    let successors =
        view.facts_of(entry).into_iter().filter_map(|fact| Some(view.current_successor(fact)?.seq));
    let is_users = |other: &&Entry| other.role == Some(Role::User) && other.speaker == entry.speaker;
    let next = visible.index.after(entry).take(NEARBY).filter_map(|seq| visible.get(seq)).find(is_users);
    let correction =
        next.filter(|next| is_users(&entry) && matches.says(next.text.slots.start).correction >= LIKELY);
    guessed.chain(successors).filter_map(|seq| visible.get(seq)).chain(correction).collect()
}

/// For each candidate that is one of several equal messages, how many there are.
pub fn count_copies(ranking: &Ranking, view: &View) -> HashMap<u64, usize> {
    let (index, mut counts, mut texts) = (view.index, HashMap::default(), HashSet::default());
    for Ranked { found, .. } in ranking.ranked.iter().filter(|ranked| ranked.signals.retold > 0.0) {
        counts.extend(copy_key(*found, view).map(|key| (key, 0)));
        texts.insert(found.entry.text.hash);
    }
    let has_such_text = |seq: &Seq| index.entries.outline(*seq).is_some_and(|it| texts.contains(&it.hash));
    let all = index.seqs().take_while(|_| !counts.is_empty()).filter(has_such_text);
    let copies: Vec<_> = all.filter(|seq| ranking.matches.visible.has(*seq)).collect();
    for entry in copies.into_iter().filter_map(|seq| index.peek(seq)) {
        let key = copy_key(Match { entry: &entry, slot: entry.text.slots.start, strength: 0.0 }, view);
        key.and_then(|key| counts.get_mut(&key)).into_iter().for_each(|count| *count += 1);
    }
    counts.into_iter().filter(|(_, count)| *count > 1).collect()
}
