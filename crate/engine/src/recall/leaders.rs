//! A second round of retrieval, from the words of the first results.
//!
//! "Which ORM do we use?" finds "Use Prisma as the ORM". Only its word "Prisma" leads on to "We dropped Prisma for
//! Drizzle". In the same way, a question that takes two steps leads from the record of its first step to the second.

use foldhash::{HashMap, HashSet};

use super::matches::{Match, Matches};
use super::ranking::Ranked;
use super::records::Records;
use super::weights::Relevance;
use crate::error::Result;
use crate::index::Slot;
use crate::index::entry::Entry;
use crate::language;
use crate::record::Role;

/// How many results are read.
pub const LEADERS: usize = 8;
/// How many of them pass some of their score on.
const GUIDES: usize = 3;
/// A word is followed only if it is rare: in no more than this many passages, nor in more than one in `RARITY`.
const MOST_USES: usize = 64;
const RARITY: usize = 10;
const MOST_WORDS: usize = 48;
/// How many records each leader proposes for each reason.
const PROPOSALS: usize = 4;
/// A correction is looked for in this many messages after what it corrects.
pub const NEARBY: usize = 6;
/// A message may report a change from this probability on.
pub const MAY_CHANGE: f32 = 0.15;

struct Leader<'a> {
    found: Match<'a>,
    /// Its odds, as a fraction of the first one's.
    weight: f32,
    /// For other passages, how much they share with it of rare words that are not the question's, from 0 to 1.
    shared: HashMap<Slot, f32>,
}

pub struct Leaders<'a>(Vec<Leader<'a>>);

fn shared_words(passage: &str, matches: &Matches) -> HashMap<Slot, f32> {
    let (visible, mut shared, mut seen) =
        (&matches.visible, HashMap::<Slot, f32>::default(), HashSet::default());
    let size = visible.slots.len() as f32 + 1.0;
    let (most, mut uses) = ((visible.slots.len() / RARITY).clamp(3, MOST_USES), Vec::new());
    language::words(passage, |term| {
        // A lone character of an unspaced script is too seldom a word.
        let is_word = !language::is_stop(term) && term.chars().nth(1).is_some();
        let Some(word) = visible.index.vocabulary.find(term).filter(|_| is_word && seen.len() < MOST_WORDS)
        else {
            return;
        };
        if !seen.insert(&*word.text) || matches.question.words.iter().any(|asked| asked.text == term) {
            return;
        }
        uses.clear();
        uses.extend(
            word.postings
                .iter()
                .map(|posting| posting.slot)
                .filter(|slot| visible.shown[*slot as usize])
                .take(most + 1),
        );
        let rarity = (size / uses.len() as f32).ln() / size.ln();
        uses.iter()
            .filter(|_| uses.len() <= most)
            .for_each(|slot| *shared.entry(*slot).or_default() += rarity);
    });
    shared.values_mut().for_each(|sum| *sum /= 1.0 + *sum);
    shared
}

impl<'a> Leaders<'a> {
    pub async fn read(
        ranked: &[Ranked<'a>],
        matches: &Matches<'a>,
        records: &mut Records<'_>,
    ) -> Result<Self> {
        let top = &ranked[..LEADERS.min(ranked.len())];
        records.fetch(top.iter().map(|ranked| ranked.found.entry.seq).collect()).await?;
        let leaders = top.iter().filter_map(|&Ranked { found, log_odds, .. }| {
            let text = records.get(found.entry.seq)?.text();
            let slots = &found.entry.text.slots;
            let passage = match slots.len() {
                1 => 0..text.len(),
                _ => language::passages(&text).get(found.slot.checked_sub(slots.start)? as usize)?.clone(),
            };
            let mut shared = shared_words(&text[passage], matches);
            shared.retain(|slot, _| !slots.contains(slot));
            Some(Leader { found, weight: ((log_odds - top[0].log_odds) / 2.0).exp(), shared })
        });
        Ok(Self(leaders.collect()))
    }

    /// The records that may replace a leader, or have the part of the question that it lacks.
    pub fn proposals(&self, matches: &Matches<'a>) -> Vec<&'a Entry> {
        let (visible, mut entries) = (&matches.visible, Vec::new());
        for (n, Leader { found, shared, .. }) in self.0.iter().enumerate() {
            let changes = |slot: Slot| matches.says(slot).change.get();
            let completes =
                |slot: Slot| if n < GUIDES { matches.terms.coverage_beyond(slot, found.slot) } else { 0.0 };
            for reason in [&changes as &dyn Fn(Slot) -> f32, &completes] {
                let scored = shared.iter().map(|(slot, share)| (share * reason(*slot), *slot));
                let best = visible.index.best(scored.filter(|scored| scored.0 > 0.03).collect(), PROPOSALS);
                entries.extend(best.iter().filter_map(|best| visible.owner(best.1)));
            }
            let next = visible.index.after(found.entry).take(NEARBY).filter_map(|seq| visible.get(seq));
            entries.extend(next.filter(|entry| {
                entry.role == Some(Role::User) && changes(entry.text.slots.start) > MAY_CHANGE
            }));
        }
        entries
    }

    /// How much a passage shares with a leader's. 0 if that is no leader.
    pub fn shared(&self, leader: Slot, slot: Slot) -> f32 {
        let leader = self.0.iter().find(|own| own.found.slot == leader);
        leader.and_then(|leader| leader.shared.get(&slot)).copied().unwrap_or(0.0)
    }

    pub fn add_signals(&self, slot: Slot, matches: &Matches, signals: &mut Relevance) {
        for Leader { found, weight, shared } in self.0.iter().take(GUIDES) {
            let Some(echo) = shared.get(&slot).map(|share| share * weight) else { continue };
            signals.echoes = signals.echoes.max(echo);
            signals.completes =
                signals.completes.max(echo * matches.terms.coverage_beyond(slot, found.slot).sqrt());
        }
    }
}
