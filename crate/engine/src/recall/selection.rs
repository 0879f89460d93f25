//! Choosing what goes into a context: which records, and which passages of each.

use foldhash::HashMap;

use super::matches::PREFERENCES;
use super::ranking::{Ranked, Ranking};
use crate::ids::Seq;
use crate::index::Slot;

/// How much a passage's length counts against it. At 1, passages would be ordered by their odds divided by their
/// tokens.
const LENGTH_PENALTY: f32 = 0.8;
/// This many top results come first whatever their length, with the neighbouring message if they need it to make sense.
const LEADERS: usize = 3;
/// A reply this short, such as "Yes, the blue one", means little without the question.
const FRAGMENT_TOKENS: u16 = 25;
/// A record's other passages rank below its best one: by this much in log-odds, plus `PER_STRENGTH` times their gap in
/// strength.
const FURTHER_PASSAGE: f32 = 1.0;
const PER_STRENGTH: f32 = 6.0;
/// Advice that ignores an allergy is worse than none, and "dinner" is not near "peanuts" in any index.
/// So a request brings this many needs, and as many tastes, however weakly they match.
const PREFERENCES_BROUGHT: usize = 3;
const MOST_PASSAGES: usize = 12;
/// A line's label, and a share of the headings.
const LINE_TOKENS: f32 = 6.0;

/// The passages in the order in which they are offered to the context. After the top results and any preferences, the
/// most relevant come first. Of two that are equally relevant, the shorter wins.
pub fn passages_by_priority<'r, 'a>(ranking: &'r Ranking<'a>, limit: usize) -> Vec<(&'r Ranked<'a>, Slot)> {
    let (matches, index) = (&ranking.matches, ranking.matches.visible.index);
    let by_seq: HashMap<Seq, &Ranked> =
        ranking.ranked.iter().map(|ranked| (ranked.found.entry.seq, ranked)).collect();
    let leaders = ranking.top(LEADERS.min(limit));
    let mut queue: Vec<_> = leaders.iter().map(|ranked| (ranked, ranked.found.slot)).collect();
    for (position, leader) in leaders.iter().enumerate() {
        let [before, after] = matches.visible.neighbours(leader.found.entry).map(|side| side[0]);
        let is_fragment = index.passage(leader.found.slot).tokens < FRAGMENT_TOKENS;
        let wants_reply = position == 0 && (is_fragment || matches.question.intent.assistant);
        let needed =
            [before.filter(|near| is_fragment && near.text.is_question), after.filter(|_| wants_reply)];
        let needed = needed.into_iter().flatten().filter_map(|near| by_seq.get(&near.seq));
        queue.extend(needed.map(|ranked| (*ranked, ranked.found.slot)));
    }

    if matches.question.intent.advice {
        for wanted in PREFERENCES {
            let stated = ranking
                .ranked
                .iter()
                .filter_map(|ranked| Some((ranked, matches.preference_passage(ranked.found.entry, wanted)?)));
            queue.extend(stated.take(PREFERENCES_BROUGHT));
        }
    }

    let mut rest = Vec::new();
    for ranked in ranking.top(limit) {
        let passages = ranked.found.entry.text.slots.clone().map(|slot| (matches.strength(slot), slot));
        for (strength, slot) in matches.visible.index.best(passages.collect(), MOST_PASSAGES) {
            let further = f32::from(slot != ranked.found.slot) * FURTHER_PASSAGE;
            let log_odds = ranked.log_odds - further - PER_STRENGTH * (ranked.found.strength - strength);
            rest.push((
                log_odds - LENGTH_PENALTY * (f32::from(index.passage(slot).tokens) + LINE_TOKENS).ln(),
                ranked,
                slot,
            ));
        }
    }
    rest.sort_by(|a, b| b.0.total_cmp(&a.0));
    queue.extend(rest.into_iter().map(|(_, ranked, slot)| (ranked, slot)));
    queue
}
