//! `conversations`: the named conversations that a read can see.

use foldhash::HashMap;
use macro_rules_attribute::apply;

use crate::error::Result;
use crate::index::Replica;
use crate::index::packed::Outline;
use crate::view::{read_options, view_of};

read_options! {
    pub struct ConversationsOptions {}
}

#[apply(output)]
pub struct Conversation {
    pub id: String,
    pub scope: Option<String>,
    /// How many messages it has.
    pub messages: usize,
    pub first_at: String,
    pub last_at: String,
}

/// The most recently active comes first.
pub fn conversations(replica: &Replica, options: Option<ConversationsOptions>) -> Result<Vec<Conversation>> {
    let options = options.unwrap_or_default();
    let mut view = view_of(replica, options.view())?;
    view.instructions = true;
    let mut spans = HashMap::default();
    let entries = &replica.index.entries;
    for (label, Outline { at, .. }) in
        view.seqs().filter_map(|seq| entries.label(seq).zip(entries.outline(seq)))
    {
        let Some(id) = label.conversation.as_deref().filter(|_| label.role.is_some()) else { continue };
        let (count, first, last) = spans.entry((id, label.scope.as_deref())).or_insert((0, at, at));
        (*count, *first, *last) = (*count + 1, at.min(*first), at.max(*last));
    }
    let mut all: Vec<_> = spans
        .into_iter()
        .map(|((id, scope), (messages, first, last))| Conversation {
            id: id.to_owned(),
            scope: scope.map(str::to_owned),
            messages,
            first_at: first.iso(),
            last_at: last.iso(),
        })
        .collect();
    all.sort_unstable_by(|a, b| (&b.last_at, &a.id, &a.scope).cmp(&(&a.last_at, &b.id, &b.scope)));
    Ok(all)
}
