//! A record's row: the operations that are about it, with their payloads.
//!
//! An ordinary message is one row, which is read in one piece and erased in one piece. What can grow is stored in
//! **parts** beside the row: attachments, and older edits.

use std::collections::BTreeMap;

use foldhash::HashSet;
use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::attachments::{self, Attachment};
use super::edits::{Edited, Fold, holds_quotes};
use super::operation::{Addition, Edit, Effect, EventOp, NewValues, Redaction, Ref, Splice, as_message};
use crate::ids::OpId;
use crate::json::{self, to_json};
use crate::record::content::quotes;
use crate::record::history::{Actor, Before, Ending};
use crate::record::{Message, is_default};

/// Edits move to a part of their own once they take this many bytes.
const PAGE_BYTES: usize = 4_096;

/// An operation, with the numbers that this store has given it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stored<T> {
    pub revision: u32,
    /// 0 for an operation that shows in no history.
    #[serde(default, skip_serializing_if = "is_default")]
    pub change: u32,
    pub op: T,
}

/// The lowest and the highest numbers of some events.
#[apply(stored)]
#[derive(Copy, Debug)]
pub struct Numbers {
    pub changes: [u32; 2],
    pub revisions: [u32; 2],
}

/// A part that holds edits.
#[apply(stored)]
#[derive(Copy)]
pub struct Page {
    pub part: u32,
    bytes: u32,
    numbers: Numbers,
}

#[apply(stored)]
#[derive(Default)]
pub struct RecordRow {
    /// There are several if devices added the same id apart. The first gives the record, and a later one with other
    /// content counts as an edit.
    pub additions: Vec<Stored<Addition>>,
    /// In order, without the edits that are in pages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Stored<EventOp>>,
    pub edited: Option<Box<Edited>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<Page>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// A part's number is never used again, so a reader cannot take a newer part for the one that it wants.
    #[serde(default, skip_serializing_if = "is_default")]
    next_part: u32,
    /// The parts to write, or to remove, with the row.
    #[serde(skip)]
    pub unsaved: BTreeMap<u32, Option<Vec<u8>>>,
}

impl RecordRow {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        json::decode(bytes).filter(|row: &Self| !row.additions.is_empty())
    }

    pub fn first(&self) -> &Addition {
        &self.additions[0].op
    }

    /// The record's `version`, and the edit that gave it its text. `None` for a row that has no addition yet.
    pub fn text_version(&self) -> Option<(u32, Option<OpId>)> {
        let (versions, edit) =
            self.edited.as_ref().map_or((0, None), |edited| (edited.versions, edited.text_op()));
        let redactions = self.events.iter().filter(|event| event.op.action.rewords()).count() as u32;
        Some((self.additions.first()?.op.version.saturating_add(versions).saturating_add(redactions), edit))
    }

    /// The size of its parts.
    pub fn bytes_apart(&self) -> u32 {
        let sizes =
            self.pages.iter().map(|page| page.bytes).chain(self.attachments.iter().map(|it| it.bytes));
        sizes.fold(0, u32::saturating_add)
    }

    pub fn latest_op(&self) -> OpId {
        let ops = self.additions.iter().map(|it| it.op.op).chain(self.events.iter().map(|it| it.op.op));
        ops.chain(self.edited.iter().map(|edited| edited.last)).max().unwrap_or_default()
    }

    /// The other records that it names.
    pub fn named(&self) -> impl Iterator<Item = Ref> {
        self.first().named().chain(self.events.iter().filter_map(|event| event.op.action.other()))
    }

    /// The numbers of all its events.
    pub fn numbers(&self) -> impl Iterator<Item = Numbers> {
        let own = self
            .events
            .iter()
            .map(|event| Numbers { changes: [event.change; 2], revisions: [event.revision; 2] });
        self.pages.iter().map(|page| page.numbers).chain(own)
    }

    pub fn redacts(&self, what: Redaction) -> Option<OpId> {
        let is_meant =
            |event: &&Stored<EventOp>| matches!(event.op.action, Effect::Redact(own) if own == what);
        self.events.iter().rfind(is_meant).map(|event| event.op.op)
    }

    /// Whether these events can be added without reading the pages: any edits among them follow the last one.
    pub fn can_append<'a>(&self, events: impl Iterator<Item = &'a EventOp>) -> bool {
        let Some(edited) = self.edited.as_ref().filter(|_| !self.pages.is_empty()) else { return true };
        let (mut last, mut text) = (edited.last, edited.text_op());
        for EventOp { op, action, .. } in events {
            if action.rewords() || action.is_edit() && *op <= std::mem::replace(&mut last, *op) {
                return false;
            }
            match action {
                Effect::Edit(edit) if edit.payload.splice.is_some() && edit.base != text => return false,
                Effect::Edit(edit) if edit.changes_content() => text = Some(*op),
                _ => {}
            }
        }
        true
    }

    /// Takes the edits of all pages back into the row. `None` if one is damaged.
    pub fn unpage(&mut self, parts: &[Vec<u8>]) -> Option<()> {
        for (page, packed) in std::mem::take(&mut self.pages).into_iter().zip(parts) {
            let (size, packed) = lz4_flex::block::uncompressed_size(packed).ok()?;
            // No block of LZ4 grows more than this.
            let size = Some(size).filter(|size| size / 255 <= packed.len())?;
            self.events.extend(json::decode::<Vec<_>>(&lz4_flex::block::decompress(packed, size).ok()?)?);
            self.unsaved.insert(page.part, None);
        }
        sort(&mut self.events);
        Some(())
    }

    /// Makes a splice of an edit that this device has just made, if every device can apply that.
    pub fn shorten(&self, edit: &mut Edit) {
        let edited = self.edited.as_deref();
        let (base, old) = match edited.and_then(|edited| edited.content.as_ref()) {
            Some((op, content)) => (Some(*op), content),
            None => (None, &self.first().payload.content),
        };
        let Some(new) = &mut edit.payload.content else { return };
        // A splice needs its base unchanged. A redaction changes these, and a second addition may be erased alone.
        if self.additions.len() > 1
            || self.first().receipt.is_some()
            || !self.first().sources.is_empty()
            || self.redacts(Redaction::Words).is_some()
            || holds_quotes(self.first(), new)
            || holds_quotes(self.first(), &mut old.clone())
        {
            return;
        }
        // Text that is new from end to end is left whole, for those who read an export.
        let saves = |splice: &Splice| new.as_str().is_none_or(|new| splice.text.len() * 2 < new.len());
        if let Some(splice) = Splice::between(old, new).filter(saves) {
            (edit.base, edit.payload.splice, edit.payload.content) = (base, Some(splice), None);
        }
    }

    /// Adds operations, passing over those that it has. Either it has no pages, or it [can append](Self::can_append).
    pub fn insert(&mut self, additions: Vec<Stored<Addition>>, events: Vec<Stored<EventOp>>) {
        self.additions.extend(additions);
        self.additions.sort_by_cached_key(|addition| addition.op.op);
        self.additions.dedup_by_key(|addition| addition.op.op);
        self.events.extend(events);
        sort(&mut self.events);
        self.events.dedup_by_key(|event| event.op.identity());
        self.redact();
        self.detach();
        let start = self.edited.take().filter(|_| !self.pages.is_empty());
        let edited = self.fold(start.map(|edited| *edited), &mut |_, _| {});
        self.edited = (edited.last != OpId::default()).then(|| Box::new(edited));
    }

    /// Drops the additions that are void, and the events that name one. If it loses an addition, it must have no pages.
    pub fn purge(&mut self, is_void: &dyn Fn(OpId) -> bool) {
        self.additions.retain(|addition| !is_void(addition.op.op));
        self.events.retain(|Stored { op: event, .. }| {
            !is_void(event.record.added) && !event.action.other().is_some_and(|other| is_void(other.added))
        });
    }

    /// Applies the edits that follow `start`, and tells `visit` what each replaced.
    pub fn fold(&self, start: Option<Edited>, visit: &mut dyn FnMut(&Stored<EventOp>, Before)) -> Edited {
        let twins: Vec<_> = self.additions[1..].iter().filter_map(|twin| self.as_edit(twin)).collect();
        let mut events: Vec<_> = self.events.iter().chain(&twins).collect();
        events.retain(|event| start.as_ref().is_none_or(|start| event.op.op > start.last));
        events.sort_by_cached_key(|event| event.op.identity());
        let edits = events.iter().filter_map(|Stored { op: event, .. }| match &event.action {
            Effect::Edit(edit) => Some((event.op, &**edit)),
            _ => None,
        });
        let mut fold = Fold::new(self.first(), start.unwrap_or_default(), edits);
        for event in events {
            match &event.op.action {
                Effect::Edit(edit) => visit(event, fold.apply(event.op.op, edit)),
                Effect::Edited { payload } => {
                    let mut before = (**payload).clone();
                    before.content.iter_mut().for_each(|content| fold.note_quotes(content));
                    fold.edited.last = event.op.op;
                    visit(event, before);
                }
                _ => {}
            }
        }
        fold.edited
    }

    fn as_edit(&self, twin: &Stored<Addition>) -> Option<Stored<EventOp>> {
        let (first, Addition { op, kind, known_at, payload, .. }) = (self.first(), &twin.op);
        let differs = (&payload.content, &payload.extras) != (&first.payload.content, &first.payload.extras);
        (differs && *kind == first.kind).then(|| {
            let (content, extras) = (Some(payload.content.clone()), Some(payload.extras.clone()));
            let edit =
                Edit { payload: NewValues { content, extras, ..NewValues::default() }, ..Edit::default() };
            let (by, action) = (Actor::User, Effect::Edit(Box::new(edit)));
            let event = EventOp { op: *op, nth: 0, record: twin.op.name(), at: *known_at, by, action };
            Stored { revision: twin.revision, change: 0, op: event }
        })
    }

    /// Takes out of the earlier operations what a later one withdraws, whichever of the two arrived first.
    fn redact(&mut self) {
        self.narrow();
        if self.redacts(Redaction::Quotes).is_some() {
            self.each_version(&mut quotes::remove_all);
        }
        let Some(emptied) = self.redacts(Redaction::Words) else { return };
        for Stored { op: Addition { payload, muted, .. }, .. } in &mut self.additions {
            (payload.content, payload.speaker, payload.in_parts) = ("".into(), None, false);
            payload.extras.clear();
            muted.clear();
        }
        self.events.retain_mut(|Stored { op: event, .. }| match &mut event.action {
            Effect::Edit(edit) if event.op < emptied || edit.payload.splice.is_some() => {
                edit.payload = NewValues { metadata: edit.payload.metadata.take(), ..NewValues::default() };
                edit.base = None;
                edit.payload.metadata.is_some()
            }
            Effect::Edited { payload } => {
                payload.content = None;
                payload.metadata.is_some()
            }
            Effect::Mute { .. } | Effect::Profile { .. } | Effect::Revert { .. } => event.op > emptied,
            _ => true,
        });
    }

    /// Only the last narrowing keeps its words, and the addition takes them.
    fn narrow(&mut self) {
        let mut last = None;
        for event in self.events.iter_mut().rev() {
            let Effect::Narrow { without, payload } = &mut event.op.action else { continue };
            self.additions
                .iter_mut()
                .for_each(|it| it.op.sources.retain(|source| !without.contains(&source.added)));
            match last {
                None => last = payload.clone(),
                Some(_) => *payload = None,
            }
        }
        let Some(narrowed) = last else { return };
        for Stored { op: Addition { payload, .. }, .. } in &mut self.additions {
            let before = std::mem::replace(&mut payload.content, narrowed.content.as_str().into());
            // Undoing a correction is an edit that has the first text again.
            for content in self.events.iter_mut().flat_map(|event| event.op.action.contents()) {
                if *content == before {
                    content.clone_from(&payload.content);
                }
            }
            (payload.quote, payload.conversation) = (narrowed.quote.clone(), narrowed.conversation.clone());
            payload.set_labels(narrowed.labels.clone());
        }
    }

    /// Whether the user has decided anything about it: an edit, a retirement, an undo or a mark in the profile.
    pub fn is_decided(&self) -> bool {
        self.edited.is_some()
            || self.events.iter().any(|Stored { op: event, .. }| {
                event.by == Actor::User
                    || matches!(
                        event.action,
                        Effect::Profile { .. } | Effect::End { ending: Ending::Retired, .. }
                    )
            })
    }

    /// Visits each whole version of a message that the row has.
    fn each_version(&mut self, visit: &mut dyn FnMut(&mut Message)) {
        for Stored { op: Addition { role, payload, .. }, .. } in &mut self.additions {
            role.iter()
                .for_each(|role| as_message(*role, &mut payload.content, &mut payload.extras, &mut *visit));
        }
        let Addition { role: Some(role), payload: first, .. } = &self.additions[0].op else { return };
        for Stored { op: event, .. } in &mut self.events {
            let (content, extras) = match &mut event.action {
                Effect::Edit(edit) => (edit.payload.content.as_mut(), edit.payload.extras.as_mut()),
                Effect::Edited { payload } => (payload.content.as_mut(), None),
                _ => continue,
            };
            if content.is_some() || extras.is_some() {
                let (no_content, same_extras) = (&mut Value::Null, &mut first.extras.clone());
                as_message(*role, content.unwrap_or(no_content), extras.unwrap_or(same_extras), &mut *visit);
            }
        }
    }

    fn detach(&mut self) {
        let mut detached = Vec::new();
        self.each_version(&mut |message| detached.extend(attachments::detach(message)));
        for (hash, data) in detached {
            if self.attachments.iter().all(|known| known.hash != hash) {
                let (bytes, part) = (data.len() as u32, self.new_part(data.into_bytes()));
                self.attachments.push(Attachment { hash, bytes, part });
            }
        }
        if self.pages.is_empty() && !self.attachments.is_empty() {
            let mut named = HashSet::default();
            let additions = self.additions.iter_mut().flat_map(|addition| addition.op.contents());
            for value in additions.chain(self.events.iter_mut().flat_map(|event| event.op.action.contents()))
            {
                attachments::each_string(value, &mut |text| named.extend(attachments::named_by(text)));
            }
            let unused = self.attachments.extract_if(.., |attachment| !named.contains(&attachment.hash));
            self.unsaved.extend(unused.map(|attachment| (attachment.part, None)));
        }
    }

    fn new_part(&mut self, bytes: Vec<u8>) -> u32 {
        self.next_part = self.next_part.wrapping_add(1);
        self.unsaved.insert(self.next_part, Some(bytes));
        self.next_part
    }

    /// The row's bytes. Its edits move to pages first, as far as they fill some.
    pub fn encode(&mut self) -> Vec<u8> {
        let (edits, others) =
            std::mem::take(&mut self.events).into_iter().partition(|it| it.op.action.is_edit());
        self.events = others;
        let (mut page, mut bytes): (Vec<Stored<EventOp>>, _) = (Vec::new(), 0);
        for edit in edits as Vec<_> {
            bytes += to_json(&edit).len();
            page.push(edit);
            if bytes >= PAGE_BYTES {
                self.put_page(&std::mem::take(&mut page));
                bytes = 0;
            }
        }
        self.events.extend(page);
        sort(&mut self.events);
        to_json(self).into_bytes()
    }

    /// Edits repeat each other's ids and field names, so a page is compressed.
    fn put_page(&mut self, edits: &[Stored<EventOp>]) {
        let bounds = |number: fn(&Stored<EventOp>) -> u32| {
            edits.iter().map(number).fold([u32::MAX, 0], |[low, high], n| [low.min(n), high.max(n)])
        };
        let numbers =
            Numbers { changes: bounds(|edit| edit.change), revisions: bounds(|edit| edit.revision) };
        let packed = lz4_flex::block::compress_prepend_size(to_json(&edits).as_bytes());
        let (bytes, part) = (packed.len() as u32, self.new_part(packed));
        self.pages.push(Page { part, bytes, numbers });
    }
}

/// Of two with one identity, the one that was here stays in front.
fn sort(events: &mut [Stored<EventOp>]) {
    events.sort_by_cached_key(|event| event.op.identity());
}
