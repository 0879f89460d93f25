//! What a record's edits add up to.
//!
//! Edits apply in the order of their ids, so of two that were made apart, the later holds and the other is in the
//! history. An edit of text is a splice of the version that its writer had, and so costs only what it changed.

use foldhash::HashMap;
use macro_rules_attribute::apply;
use serde_json::{Map, Value};

use super::operation::{Addition, Edit, Splice, as_message};
use crate::ids::OpId;
use crate::record::content::quotes;
use crate::record::history::Before;
use crate::record::{Metadata, is_default};

/// The values that differ from the addition's. It is stored, so that reading a record needs none of its edits.
#[apply(stored)]
#[derive(Default)]
pub struct Edited {
    /// The edit that gave the content, with that content.
    pub content: Option<(OpId, Value)>,
    pub extras: Option<Map<String, Value>>,
    pub metadata: Option<Metadata>,
    pub immutable: Option<bool>,
    /// How often the content has changed.
    pub versions: u32,
    /// The last edit of any value.
    pub last: OpId,
    /// An earlier version has a result of one of the memory's own tools.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quotes_memory: bool,
}

/// Applies edits one after another.
pub struct Fold<'a> {
    addition: &'a Addition,
    pub edited: Edited,
    /// The earlier versions that a splice is still to be applied to, as happens when two devices have edited.
    wanted: HashMap<OpId, Option<Value>>,
}

impl<'a> Fold<'a> {
    /// `coming` are the edits that will be applied, in order.
    pub fn new<'e>(
        addition: &'a Addition,
        edited: Edited,
        coming: impl Iterator<Item = (OpId, &'e Edit)>,
    ) -> Self {
        let (mut wanted, mut latest) = (HashMap::default(), edited.text_op());
        for (op, edit) in coming.filter(|(_, edit)| edit.changes_content()) {
            wanted.extend(edit.base.filter(|_| edit.base != latest).map(|base| (base, None)));
            latest = Some(op);
        }
        Self { addition, edited, wanted }
    }

    pub fn content(&self) -> &Value {
        self.edited.content.as_ref().map_or(&self.addition.payload.content, |(_, content)| content)
    }

    /// Returns the values that the edit replaced.
    pub fn apply(&mut self, op: OpId, edit: &Edit) -> Before {
        let (addition, values) = (self.addition, &edit.payload);
        let mut before = Before::default();
        let spliced = || values.splice.as_ref()?.applied_to(self.version(edit.base)?.clone());
        if let Some(content) = values.content.clone().or_else(spliced) {
            if let Some(wanted) = self.wanted.get_mut(&op) {
                *wanted = Some(content.clone());
            }
            let old = self.edited.content.replace((op, content));
            let mut old = old.map_or_else(|| addition.payload.content.clone(), |(_, old)| old);
            self.note_quotes(&mut old);
            before.content = Some(old);
            self.edited.versions = self.edited.versions.saturating_add(1);
        }
        if let Some(extras) = &values.extras {
            self.edited.extras = Some(extras.clone());
        }
        if let Some(metadata) = &values.metadata {
            let old = self.edited.metadata.replace(metadata.clone());
            before.metadata = Some(old.unwrap_or_else(|| addition.payload.metadata.clone()));
        }
        if let Some(immutable) = edit.immutable {
            before.immutable = Some(self.edited.immutable.replace(immutable).unwrap_or(addition.immutable));
        }
        self.edited.last = op;
        before
    }

    pub fn note_quotes(&mut self, content: &mut Value) {
        self.edited.quotes_memory |= holds_quotes(self.addition, content);
    }

    fn version(&self, edit: Option<OpId>) -> Option<&Value> {
        match edit {
            None => Some(&self.addition.payload.content),
            _ if edit == self.edited.text_op() => Some(self.content()),
            Some(edit) => self.wanted.get(&edit)?.as_ref(),
        }
    }
}

impl Edited {
    pub fn text_op(&self) -> Option<OpId> {
        self.content.as_ref().map(|(op, _)| *op)
    }
}

/// Whether the record would quote the memory if it had this content.
pub fn holds_quotes(addition: &Addition, content: &mut Value) -> bool {
    let extras = &mut addition.payload.extras.clone();
    addition.role.is_some_and(|role| as_message(role, content, extras, |message| quotes::holds_any(message)))
}

impl Edit {
    pub fn changes_content(&self) -> bool {
        self.payload.content.is_some() || self.payload.splice.is_some()
    }
}

impl Splice {
    /// The splice that makes one content of the other, if they differ in a single string.
    pub fn between(old: &Value, new: &Value) -> Option<Self> {
        let inside = |name: &str, old, new| {
            let splice = Self::between(old, new)?;
            let name = name.replace('~', "~0").replace('/', "~1");
            Some(Self { path: format!("/{name}{}", splice.path), ..splice })
        };
        match (old, new) {
            (Value::String(old), Value::String(new)) => Some(Self::of_text(old, new)),
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                let (n, (old, new)) = only(old.iter().zip(new).enumerate().filter(|(_, (a, b))| a != b))?;
                inside(&n.to_string(), old, new)
            }
            (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
                let ((name, old), new) = only(old.iter().zip(new.values()).filter(|((_, a), b)| a != b))?;
                inside(name, old, new)
            }
            _ => None,
        }
    }

    fn of_text(old: &str, new: &str) -> Self {
        let same = |pair: &(u8, u8)| pair.0 == pair.1;
        let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
        let ending = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(same).count();
        let end = old.ceil_char_boundary(old.len() - ending);
        Self { path: String::new(), start, end, text: new[start..new.len() - (old.len() - end)].to_owned() }
    }

    fn applied_to(&self, mut content: Value) -> Option<Value> {
        let Value::String(text) = content.pointer_mut(&self.path)? else { return None };
        text.get(self.start..self.end)?;
        text.replace_range(self.start..self.end, &self.text);
        Some(content)
    }
}

fn only<T>(items: impl Iterator<Item = T>) -> Option<T> {
    itertools::Itertools::exactly_one(items).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_splice_makes_the_new_content_of_the_old_whichever_bytes_they_share() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = || -> String {
            (0..random.usize(..6))
                .map(|_| random.choice(['a', 'é', 'è', '樱', '樰', '🌊', '🍊']).unwrap())
                .collect()
        };
        for _ in 0..2_000 {
            let [old, new] = [text(), text()].map(|text| json!([{ "type": "image" }, { "a/b~": text }]));
            assert_eq!(
                Splice::between(&old, &new).map_or(Some(old.clone()), |it| it.applied_to(old)),
                Some(new)
            );
        }
    }
}
