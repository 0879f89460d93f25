//! How a window's budget is shared, and when its middle has to go.

use super::parts::total;
use super::step::Step;

/// Tool output stays whole in at most this many steps of the present turn.
const RECENT_STEPS: usize = 3;

/// Shares of the budget, in tokens.
#[derive(Clone, Copy)]
pub struct Shares {
    pub budget: usize,
    /// What the others are shares of.
    pub all: usize,
    /// An old tool output above this is folded.
    pub output: usize,
    pub summaries: usize,
    /// Each message of the head, once there are summaries. One may use what the others leave.
    pub head: usize,
    pub recall: usize,
}

impl Shares {
    pub fn of(all: usize) -> Self {
        Self { budget: all, all, output: all / 50, summaries: all / 6, head: all / 20, recall: all / 10 }
    }

    /// A prefix of over half leaves at least a quarter, which is shared as in a window of half the size.
    pub fn beside(self, prefix: usize) -> Self {
        if prefix <= self.budget / 2 {
            return self;
        }
        Self { budget: self.budget, recall: self.recall / 2, ..Self::of(self.budget / 2) }
    }

    /// A fifth of what it stands for, but enough for a dated sentence, and never all of the summaries' room.
    pub fn summary(self, middle: usize) -> usize {
        (middle / 5).max(50).min(self.summaries * 3 / 5)
    }
}

/// The first step whose tool output is not old.
fn first_recent(steps: &[Step]) -> usize {
    let turn = steps.iter().rposition(Step::begins_turn).unwrap_or(0);
    turn.max(steps.len().saturating_sub(RECENT_STEPS))
}

/// Folds old tool output, and returns the first step that may be folded later.
///
/// A `growing` turn is folded only each time that it overflows the room, so that most of its windows begin with
/// the one before.
pub fn fold(steps: &mut [Step], shares: Shares, room: usize, growing: Option<usize>) -> usize {
    let recent = growing.unwrap_or_else(|| first_recent(steps));
    steps[..recent].iter_mut().for_each(|step| step.fold(shares.output));
    let (mut folded, mut used) = (recent, total(steps[..recent].iter().map(|step| step.cost)));
    for end in recent..steps.len() {
        used = total([used, steps[end].cost].into_iter());
        if used > room {
            while folded + RECENT_STEPS <= end {
                used = used.saturating_sub(steps[folded].cost);
                steps[folded].fold(shares.output);
                (used, folded) = (used + steps[folded].cost, folded + 1);
            }
        }
    }
    recent
}

/// How many of the steps since the last summary are to be summarised now.
///
/// `head` is what the first messages cost, and `room` what is left for them and these steps. `least_room` is what
/// these steps can count on after a compaction. Recent output counts as folded: it soon will be.
pub fn middle(steps: &[Step], shares: Shares, head: usize, room: usize, least_room: usize) -> usize {
    let costs: Vec<_> = steps.iter().map(|step| step.folded_cost(shares.output)).collect();
    let from = |first: usize| total(costs[first..].iter().copied());
    let recent = first_recent(steps);
    let wanted = total(steps[recent..].iter().map(|step| step.cost)).min(shares.all / 6).max(from(recent));
    if steps.is_empty()
        || (head + from(0)) * 2 <= shares.all && head + from(0) - from(recent) + wanted <= room
    {
        return 0;
    }
    let (mut first, mut kept) = (steps.len() - 1, from(steps.len() - 1));
    while first > 0 && kept + costs[first - 1] <= (shares.all / 10).min(least_room / 3) {
        first -= 1;
        kept += costs[first];
    }
    // What stays begins with the user's words, where that is possible.
    let turn = steps.iter().rposition(Step::begins_turn).filter(|turn| from(*turn) <= least_room / 2);
    match steps[first..].iter().position(Step::begins_turn) {
        Some(later) if first > 0 => first + later,
        _ => turn.map_or(first, |turn| turn.min(first)),
    }
}
