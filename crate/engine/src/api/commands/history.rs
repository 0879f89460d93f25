//! `history`: who changed a record, when, why, and on the word of which messages.

use macro_rules_attribute::apply;

use crate::error::Result;
use crate::ids::Seq;
use crate::index::Replica;
use crate::record::fact::Fact;
use crate::record::history::{Action, Actor, Before, Change, Ending, Event, HistoryAction, in_force};
use crate::record::{Kind, Metadata, Record, content};

#[apply(output)]
pub struct HistoryEntry {
    /// What `revert` takes. Adding a message has none: only `delete` undoes that.
    pub change: Option<u32>,
    pub revision: u32,
    pub at: String,
    pub by: Actor,
    pub action: HistoryAction,
    pub reason: &'static str,
    /// The ids of the messages that led to it.
    pub sources: Vec<String>,
    /// The id of the other fact that it involved.
    pub other: Option<String>,
    pub before: Option<ReplacedValues>,
    pub reverted: bool,
}

/// The values that an edit replaced.
#[apply(output)]
pub struct ReplacedValues {
    pub text: Option<String>,
    #[cfg_attr(feature = "ts", ts(optional, type = "Record<string, unknown>"))]
    pub metadata: Option<Metadata>,
    pub immutable: Option<bool>,
}

/// The reasons are the engine's own words. A model's could quote a text that is erased later.
fn explain(action: &Action, by: Actor, record: &Record) -> (HistoryAction, &'static str) {
    let is_extracted = record.fact().is_some_and(Fact::is_extracted);
    match (action, by) {
        (Action::Add, _) if record.kind() == Kind::Summary => {
            (HistoryAction::Add, "It sums up earlier messages.")
        }
        (Action::Add | Action::Close { .. }, Actor::Engine) if !is_extracted => {
            let is_added = matches!(action, Action::Add);
            (
                if is_added { HistoryAction::Add } else { HistoryAction::Retire },
                "The memory was consolidated.",
            )
        }
        (Action::Add, Actor::Model) if !is_extracted => (HistoryAction::Add, "A model wrote it with a tool."),
        (Action::Add, Actor::User) => (HistoryAction::Add, "It was written directly."),
        (Action::Add, Actor::Engine) => {
            (HistoryAction::Add, "It was extracted, and resembles no stored fact.")
        }
        (Action::Add, Actor::Model) => {
            (HistoryAction::Add, "It was extracted, and no stored fact says the same.")
        }
        (Action::Merge { .. }, _) => (HistoryAction::Repeat, "Another fact says the same."),
        (Action::Confirm { .. }, _) => (HistoryAction::Confirm, "It was said again."),
        (Action::Close { ending: Ending::Updated, .. }, _) => {
            (HistoryAction::Supersede, "A later statement gave a new value.")
        }
        (Action::Close { ending: Ending::Contradicted, .. }, _) => {
            (HistoryAction::Supersede, "A later statement contradicted it.")
        }
        (Action::Close { ending: Ending::Retired | Ending::Expired, .. }, _) => {
            (HistoryAction::Retire, "It was retired directly.")
        }
        (Action::Refuse { reason, .. }, _) => (HistoryAction::Refuse, reason.explain()),
        (Action::Edit(_), _) => (HistoryAction::Edit, "It was edited."),
        (Action::Revert { .. }, _) => (HistoryAction::Revert, "An earlier change was undone."),
    }
}

pub async fn history(replica: &mut Replica, id: String) -> Result<Vec<HistoryEntry>> {
    let seq = replica.entry(&id)?.seq;
    let mut record = replica.record_with_edits(seq).await?;
    if record.fact().is_none() && !replica.index.spans.contains_key(&seq) {
        let by = if record.receipt().is_some() { Actor::Model } else { Actor::User };
        record.history.insert(
            0,
            Event {
                change: Change { op: record.op, number: 0 },
                revision: record.revision,
                at: record.known_at,
                by,
                action: Action::Add,
            },
        );
    }
    let standing: foldhash::HashSet<_> =
        in_force(&record.history, None).map(|event| event.change.op).collect();
    let id_of = |seq: &Seq| Some(replica.index.get(*seq)?.id.to_string());
    let entry = |event: &Event| {
        let (action, reason) = explain(&event.action, event.by, &record);
        let cause = match event.action {
            Action::Add | Action::Merge { .. } | Action::Refuse { .. } => Some(seq),
            _ => event.action.other(),
        };
        let sources = cause
            .and_then(|cause| replica.index.fact(cause))
            .into_iter()
            .flat_map(|fact| &fact.stored.sources);
        HistoryEntry {
            change: Some(event.change.number).filter(|number| *number > 0),
            revision: event.revision,
            at: event.at.iso(),
            by: event.by,
            action,
            reason,
            sources: sources.filter_map(id_of).collect(),
            other: event.action.other().as_ref().and_then(id_of),
            before: if let Action::Edit(before) = &event.action { Some(replaced(before)) } else { None },
            reverted: !standing.contains(&event.change.op),
        }
    };
    Ok(record.history.iter().map(entry).collect())
}

fn replaced(Before { content, metadata, immutable }: &Before) -> ReplacedValues {
    let text = content.as_ref().map(content::text_of);
    ReplacedValues { text, metadata: metadata.clone(), immutable: *immutable }
}
