//! Finds what "last time" means. A sitting is a run of one conversation's messages with no long pause in it.

use foldhash::HashSet;

use super::visible::Visible;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::view::View;

const MINUTE_MS: i64 = 60_000;
const LONG_PAUSE_MS: i64 = 180 * MINUTE_MS;
/// A sitting that ended so recently may be the one in which the question is asked.
const JUST_NOW_MS: i64 = 30 * MINUTE_MS;
const MOST_MESSAGES: usize = 600;

/// The messages of the latest sitting before the present one.
pub fn last_sitting(view: &View, visible: &Visible) -> HashSet<Seq> {
    // The query's own messages are hidden. They are wanted here, because they tell which sitting is the present one.
    let is_said = |seq: &Seq| {
        (visible.has(*seq) || view.excluded.contains(seq))
            && view.index.peek(*seq).is_some_and(|entry| {
                entry.role.is_some() && entry.at <= view.now && view.out_of_reach(&entry).is_none()
            })
    };
    let said = view.index.as_said().iter().rev().copied().filter(is_said);
    let latest: Vec<_> = said.take(MOST_MESSAGES).filter_map(|seq| view.index.get(seq)).collect();
    let goes_on = |later: &&Entry, earlier: &&Entry| {
        later.conversation == earlier.conversation && later.at.0 - earlier.at.0 < LONG_PAUSE_MS
    };
    let mut found = HashSet::default();
    for (n, sitting) in latest.chunk_by(goes_on).enumerate() {
        if n == 0 && view.excluded.contains(&sitting[0].seq) {
            continue;
        }
        found.extend(sitting.iter().map(|entry| entry.seq));
        // If it is not known whether this is the present sitting, the one before it is taken as well.
        if n > 0 || view.now.0 - sitting[0].at.0 > JUST_NOW_MS {
            break;
        }
    }
    found
}
