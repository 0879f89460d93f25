//! How much of a context a turn has earned. The likelier it is that it needs no memory, the less it gets.

use super::ranking::Ranked;
use super::search::Recall;
use super::selection::ALWAYS_OFFERED;
use crate::language::classify::{SentenceKind, Want};

/// A record is left out when its log-odds are below `FLOOR` and more than `GAP` below the best one's. The first few
/// results are never left out.
const FLOOR: f32 = -5.0;
const GAP: f32 = 5.0;
/// A larger budget than this lets weaker records in: each doubling lowers the floor by 2.
pub const DEFAULT_BUDGET: usize = 1_500;
/// From this probability on, a turn is taken for a greeting or thanks.
const LIKELY_NOTHING: f32 = 0.6;
/// The same, for a turn whose words are all in one record.
const SURELY_NOTHING: f32 = 0.9;
/// A turn gets all of the room up to the first of these chances of needing no memory, and none from the second.
const IDLE: [f32; 2] = [0.2, 0.7];
/// Confidence above this lowers that chance.
const CONFIDENT: f32 = 0.6;
/// In case the turn was misjudged, records with these log-odds still get this many tokens.
const STRONG: f32 = -1.0;
const LEAN: usize = 60;
/// A message that is less likely than this to tell anything is small talk.
const TELLING: f32 = 0.1;

pub struct Earned {
    /// Of the room, besides `LEAN`. `None` is no room at all.
    share: Option<f32>,
    /// The least log-odds at which a record is worth its place.
    pub floor: f32,
}

impl Earned {
    pub fn by(Recall { ranking, view, .. }: &Recall, is_turn: bool, budget: usize) -> Self {
        let (question, best) =
            (&ranking.matches.question, ranking.ranked.first().map_or(0.0, |best| best.log_odds));
        let last_leader = ranking.top(ALWAYS_OFFERED).last().map_or(0.0, |last| last.log_odds);
        let all = Self {
            share: Some(1.0),
            // A count is wrong if one of the things is left out, however weakly that one matches.
            floor: if view.is_narrowed() || question.intent.amount {
                f32::MIN
            } else {
                FLOOR.min(best - GAP).min(last_leader)
                    - 2.0 * (budget as f32 / DEFAULT_BUDGET as f32).log2().max(0.0)
            },
        };
        if view.is_narrowed() || !is_turn || !question.speakers.is_empty() {
            return all;
        }
        // A word that the classifier does not know looks like a greeting to it, and may be a search.
        let has_every_word = |ranked: &Ranked| {
            let says = ranking.matches.says(ranked.found.slot);
            ranked.signals.complete > 0.0 && (!says.is_read() || says.telling.get() > TELLING)
        };
        let is_found = ranking.top(ALWAYS_OFFERED).iter().any(has_every_word);
        if question.classes[Want::Nothing] > if is_found { SURELY_NOTHING } else { LIKELY_NOTHING } {
            return Self { share: None, ..all };
        }
        let remark = question.classes[Want::Telling] * question.classes[SentenceKind::Chat];
        let doubt = ((1.0 - ranking.confidence()) / (1.0 - CONFIDENT)).min(1.0) * f32::from(!is_found);
        let idle = (question.wants(&[Want::Nothing, Want::General]) + remark) * doubt;
        let share = ((IDLE[1] - idle) / (IDLE[1] - IDLE[0])).clamp(0.0, 1.0).powi(2);
        Self { share: Some(share), floor: if share > 0.0 { all.floor } else { STRONG } }
    }

    pub fn is_all(&self) -> bool {
        self.share == Some(1.0)
    }

    pub fn of(&self, room: usize) -> usize {
        self.share.map_or(0, |share| room.min(LEAN + (room as f32 * share) as usize))
    }
}
