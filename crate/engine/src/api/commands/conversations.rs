//! `conversations`: the named conversations that a read can see.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::error::Result;
use crate::index::Replica;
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
    let mut spans = BTreeMap::new();
    for entry in view.entries().filter(|entry| entry.role.is_some()) {
        let Some(id) = entry.conversation.as_deref() else { continue };
        let (count, first, last) =
            spans.entry((id, entry.scope.as_deref())).or_insert((0, entry.at, entry.at));
        (*count, *first, *last) = (*count + 1, entry.at.min(*first), entry.at.max(*last));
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
    all.sort_by_cached_key(|conversation| std::cmp::Reverse(conversation.last_at.clone()));
    Ok(all)
}
