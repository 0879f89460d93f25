//! Which messages of a long stretch with no summary are read, as in the first window of an imported conversation.
//!
//! Its summary has room for a few dozen sentences however long it is, so reading it all would be wasted.

use super::plan::Shares;
use crate::ids::Seq;
use crate::index::Index;
use crate::record::Role;

/// At least this many of the latest messages are read, and as many of those before them.
const MESSAGES: usize = 1_000;
/// The latest also come to this many budgets, so that all before them are sure to be summarised.
const BUDGETS: usize = 4;

/// The first message, the latest, and of those between, the ones that tell most by the index's signals. In order.
pub fn worth_reading(index: &Index, messages: &[Seq], shares: Shares) -> Vec<Seq> {
    let passages = |seq: &Seq| index.entries.slots(*seq).map(|slot| index.passage(slot));
    let (mut start, mut tokens) = (messages.len(), 0);
    while start > 0 && (tokens < shares.budget * BUDGETS || messages.len() - start < MESSAGES) {
        start -= 1;
        tokens +=
            passages(&messages[start]).map(|it| usize::from(it.tokens)).sum::<usize>().min(shares.output);
    }
    if start <= MESSAGES {
        return messages.to_vec();
    }
    let worth = |seq: &Seq| {
        let is_users = index.entries.label(*seq).is_some_and(|label| label.role == Some(Role::User));
        let own = passages(seq).map(|it| {
            let details = it.names.min(2) + 2 * u8::from(it.traits.number || it.dated);
            (4.0 * it.says.lasting.get() + 2.0 * it.says.telling.get()) as u8 + details
        });
        own.max().unwrap_or(0) + u8::from(is_users)
    };
    // The best of each part, so that the whole stretch is heard.
    let parts = messages[1..start].chunks(start.div_ceil(MESSAGES));
    let best = parts.filter_map(|part| part.iter().max_by_key(|seq| worth(seq)));
    messages[..1].iter().chain(best).chain(&messages[start..]).copied().collect()
}
