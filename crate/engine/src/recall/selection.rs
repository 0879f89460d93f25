//! Choosing what goes into a context: which records, and which passages of each.

use foldhash::HashMap;

use super::matches::PREFERENCES;
use super::ranking::{Ranked, Ranking};
use crate::ids::Seq;
use crate::index::Slot;

/// How much a passage's length counts against it. At 1, passages would be taken by odds per token.
const THRIFT: f32 = 0.8;
/// The best few come first whatever they cost, and bring what is needed to understand them.
const LEADERS: usize = 3;
/// A reply this short, such as "Yes, the blue one", means little without the question.
const FRAGMENT_TOKENS: u16 = 25;
/// What another passage of a record loses in odds: this much, and more the weaker it is than the best.
const FURTHER_PASSAGE: f32 = 1.0;
const PER_STRENGTH: f32 = 6.0;
/// Advice that ignores an allergy is worse than none, and "dinner" is not near "peanuts" in any index.
/// So a request brings this many needs, and as many tastes, however weakly they match.
const PREFERENCES_BROUGHT: usize = 3;
const MOST_PASSAGES: usize = 12;
/// A line's label, and a share of the headings.
const LINE_TOKENS: f32 = 6.0;

/// Passages in the order in which they should get room.
pub fn wishes<'r, 'a>(ranking: &'r Ranking<'a>, limit: usize) -> Vec<(&'r Ranked<'a>, Slot)> {
    let (matches, index) = (&ranking.matches, ranking.matches.visible.index);
    let by_seq: HashMap<Seq, &Ranked> =
        ranking.ranked.iter().map(|ranked| (ranked.found.entry.seq, ranked)).collect();
    let leaders = ranking.top(LEADERS.min(limit));
    let mut wishes: Vec<_> = leaders.iter().map(|ranked| (ranked, ranked.found.slot)).collect();
    for (position, leader) in leaders.iter().enumerate() {
        let [before, after] = matches.visible.neighbours(leader.found.entry).map(|side| side[0]);
        let is_fragment = index.passage(leader.found.slot).tokens < FRAGMENT_TOKENS;
        let wants_reply = position == 0 && (is_fragment || matches.question.intent.assistant);
        let needed =
            [before.filter(|near| is_fragment && near.text.is_question), after.filter(|_| wants_reply)];
        let needed = needed.into_iter().flatten().filter_map(|near| by_seq.get(&near.seq));
        wishes.extend(needed.map(|ranked| (*ranked, ranked.found.slot)));
    }

    if matches.question.intent.advice {
        for wanted in PREFERENCES {
            let stating = ranking
                .ranked
                .iter()
                .filter_map(|ranked| Some((ranked, matches.stating(ranked.found.entry, wanted)?)));
            wishes.extend(stating.take(PREFERENCES_BROUGHT));
        }
    }

    let mut rest = Vec::new();
    for ranked in ranking.top(limit) {
        let passages = ranked.found.entry.text.slots.clone().map(|slot| (matches.strength(slot), slot));
        for (strength, slot) in matches.visible.index.best(passages.collect(), MOST_PASSAGES) {
            let further = f32::from(slot != ranked.found.slot) * FURTHER_PASSAGE;
            let odds = ranked.odds - further - PER_STRENGTH * (ranked.found.strength - strength);
            rest.push((
                odds - THRIFT * (f32::from(index.passage(slot).tokens) + LINE_TOKENS).ln(),
                ranked,
                slot,
            ));
        }
    }
    rest.sort_by(|a, b| b.0.total_cmp(&a.0));
    wishes.extend(rest.into_iter().map(|(_, ranked, slot)| (ranked, slot)));
    wishes
}
