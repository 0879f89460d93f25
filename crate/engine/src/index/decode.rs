//! From operations to the records and receipts that commands use, in which this store's numbers take the place of names.

use super::Index;
use crate::ids::{Key, OpId, Seq};
use crate::json;
use crate::log::format1::{self, Reader};
use crate::log::operation::{Addition, Effect, EventOp, Labels, ReceiptOp, Ref};
use crate::log::record_row::{RecordRow, Stored};
use crate::record::fact::{Due, Fact};
use crate::record::history::{Action, Change, Event};
use crate::record::receipt::Receipt;
use crate::record::{Body, Excerpt, Kind, Message, Record, Summary};

impl Index {
    /// The record that a name stands for, if it is here.
    pub fn resolve(&self, name: Ref) -> Option<Seq> {
        let is_twin =
            |seq: &Seq| self.peek(*seq).is_some_and(|entry| entry.additions().any(|op| op == name.added));
        let first = self.entries.near_key(name.key).find(|seq| self.moment(*seq).1 == name.added);
        first.or_else(|| self.with_key(name.key).filter(is_twin))
    }

    fn seq_of(&self, name: Ref) -> Seq {
        self.resolve(name).unwrap_or(Seq::MISSING)
    }

    fn with_old_rows<T>(&self, read: impl FnOnce(Reader) -> T) -> T {
        let key_of = &|number| Some(Key::of(&self.peek(Seq(number))?.id));
        read(Reader { upgrade: self.upgrade, key_of })
    }

    pub fn record_row(&self, seq: Seq, bytes: &[u8]) -> Option<RecordRow> {
        match format1::is_old_record(bytes) {
            true => self.with_old_rows(|reader| reader.record(seq.0, bytes)),
            false => RecordRow::decode(bytes),
        }
    }

    pub fn receipt_row(&self, number: u32, bytes: &[u8]) -> Option<ReceiptOp> {
        match format1::is_old_receipt(bytes) {
            true => self.with_old_rows(|reader| reader.receipt(number, bytes)),
            false => json::decode(bytes),
        }
    }

    pub fn receipt_of(&self, op: ReceiptOp) -> Receipt {
        let seqs = |names: Vec<Ref>| names.into_iter().map(|name| self.seq_of(name)).collect();
        Receipt {
            covers: op
                .covers
                .iter()
                .map(|cover| (self.seq_of(cover.record), cover.start..cover.end))
                .collect(),
            shown: seqs(op.shown),
            candidates: seqs(op.candidates),
            summarized: op.summarized,
            failure: op.failure,
            edits: op.edits.into_iter().map(|(name, edit)| (self.seq_of(name), edit)).collect(),
        }
    }

    /// What a row's operations add up to. `None` if the addition lacks a field of its kind.
    pub fn record_of(&self, row: RecordRow) -> Option<Record> {
        let revision = row.additions.iter().map(|addition| addition.revision).min()?;
        let mut addition = row.additions.into_iter().next()?.op;
        let mut edit = None;
        if let Some(edited) = row.edited {
            let payload = &mut addition.payload;
            if let Some((op, content)) = edited.content {
                (edit, payload.content) = (Some(op), content);
                // They were about the first text.
                (payload.topic, payload.entities, payload.triples, addition.muted) = Default::default();
            }
            edited.extras.into_iter().for_each(|extras| payload.extras = extras);
            edited.metadata.into_iter().for_each(|metadata| payload.metadata = metadata);
            addition.immutable = edited.immutable.unwrap_or(addition.immutable);
            addition.version = addition.version.saturating_add(edited.versions);
        }
        let (mut history, mut due) =
            (Vec::new(), (addition.queued || edit.is_some()).then_some(Due::Linking));
        for event in row.events {
            match event.op.action {
                Effect::Link { edit: about, .. } if about == edit => due = due.and(Some(Due::Arbitration)),
                Effect::Compare { edit: about } if about == edit => due = None,
                Effect::Recompare => due = due.or(Some(Due::Arbitration)),
                _ => {}
            }
            history.extend(self.action_of(&event.op.action).map(|action| event_of(&event, action)));
            amend(&mut addition, edit, event.op.action);
        }

        let Addition { op, at, known_at, version, mut payload, .. } = addition;
        // A group is named after the record that began it.
        let group = Some(addition.group.unwrap_or(op));
        let mut text = || match payload.content.take() {
            serde_json::Value::String(text) => Some(text),
            _ => None,
        };
        let body = match addition.kind {
            Kind::Message => Body::Message(Message {
                role: addition.role?,
                speaker: payload.speaker,
                content: payload.content,
                in_parts: payload.in_parts,
                extras: payload.extras,
                exchange: group.filter(|_| payload.conversation.is_none()),
                withheld: addition.withheld,
                deferred: addition.deferred,
                muted: addition.muted,
            }),
            Kind::Fact | Kind::Block => Body::Fact(Fact {
                text: text()?,
                sources: addition.sources.into_iter().map(|source| self.seq_of(source)).collect(),
                quote: payload.quote,
                due,
                receipt: addition.receipt,
                valid_from: addition.valid_from?,
                expires_at: addition.expires_at,
                immutable: addition.immutable,
                category: payload.category,
                topic: payload.topic,
                entities: payload.entities,
                triples: payload.triples,
                line: if addition.kind == Kind::Block { Some(payload.line?) } else { None },
            }),
            Kind::Summary => Body::Summary(Summary {
                text: text()?,
                receipt: addition.receipt?,
                from: addition.from.map(|from| self.seq_of(from)),
                through: self.seq_of(addition.through?),
            }),
            Kind::Document => {
                Body::Document(Excerpt { text: text()?, start: addition.start?, section: group })
            }
        };
        Some(Record {
            id: payload.id,
            op,
            at,
            sorts_at: addition.sorts_at.unwrap_or(at),
            known_at,
            revision,
            version,
            edit,
            conversation: payload.conversation,
            scope: payload.scope,
            places: payload.places,
            metadata: payload.metadata,
            history,
            body,
        })
    }

    /// The same with its edits in its history. The row must have no pages.
    pub fn record_with_edits(&self, row: RecordRow) -> Option<Record> {
        let mut edits = Vec::new();
        row.fold(None, &mut |event, before| edits.push(event_of(event, Action::Edit(Box::new(before)))));
        let mut record = self.record_of(row)?;
        record.history.extend(edits);
        record.history.sort_by_cached_key(|event| event.change.op);
        Some(record)
    }

    fn action_of(&self, effect: &Effect) -> Option<Action> {
        Some(match *effect {
            Effect::Add => Action::Add,
            Effect::Repeat { other } => Action::Merge { into: self.seq_of(other) },
            Effect::Confirm { other } => Action::Confirm { by: self.seq_of(other) },
            Effect::End { ending, valid_to, other } => {
                Action::Close { ending, valid_to, successor: other.map(|other| self.seq_of(other)) }
            }
            Effect::Refuse { other, reason } => Action::Refuse { other: self.seq_of(other), reason },
            Effect::Revert { undoes } => Action::Revert { change: undoes },
            _ => return None,
        })
    }
}

fn event_of(Stored { revision, change, op: event }: &Stored<EventOp>, action: Action) -> Event {
    Event {
        change: Change { op: event.op, number: *change },
        revision: *revision,
        at: event.at,
        by: event.by,
        action,
    }
}

/// Applies an event that shows in no history. `edit` gave the record its text.
fn amend(record: &mut Addition, edit: Option<OpId>, effect: Effect) {
    record.version = record.version.saturating_add(effect.rewords().into());
    match effect {
        Effect::Mute { edit: about, words } if about == edit => record.muted.extend(words),
        Effect::Begin { valid_from } => record.valid_from = Some(valid_from),
        Effect::Release if record.deferred => (record.withheld, record.deferred) = (false, false),
        Effect::Link { edit: about, payload } if about == edit => {
            let category = record.payload.category.take().or(payload.category.clone());
            record.payload.set_labels(Labels { category, ..*payload });
        }
        _ => {}
    }
}
