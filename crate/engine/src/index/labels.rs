//! Labels: the fields that many records have in common, held once. A filter on them is tested once for each label.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;
use purrsist_scan::{Packer, Unpacker};

use super::entry::Entry;
use crate::json::{self, to_json};
use crate::record::{Kind, Metadata, Role};

const KINDS: [Kind; 5] = [Kind::Message, Kind::Fact, Kind::Summary, Kind::Document, Kind::Block];
const ROLES: [Role; 5] = [Role::User, Role::Assistant, Role::System, Role::Developer, Role::Tool];

pub type LabelId = u32;

pub struct Label {
    pub packed: Rc<[u8]>,
    pub kind: Kind,
    pub role: Option<Role>,
    pub speaker: Option<Rc<str>>,
    pub conversation: Option<Rc<str>>,
    pub scope: Option<Rc<str>>,
    /// Where its JSON begins in `packed`. It is parsed when it is first needed.
    metadata: (usize, OnceCell<Option<Rc<Metadata>>>),
    /// How many records have it.
    pub uses: usize,
}

impl Label {
    pub fn pack(entry: &Entry) -> Vec<u8> {
        let mut packer = Packer::default();
        let role = ROLES.iter().take_while(|role| entry.role != Some(**role)).count();
        packer.numbers(&[KINDS.iter().take_while(|kind| entry.kind != **kind).count() as u32, role as u32]);
        for name in [&entry.speaker, &entry.conversation, &entry.scope] {
            packer.number(name.is_some().into());
            name.iter().for_each(|name| packer.text(name));
        }
        packer.text(&entry.metadata.as_deref().map(to_json).unwrap_or_default());
        packer.0
    }

    fn unpack(packed: &[u8]) -> Self {
        let mut from = Unpacker::new(packed);
        let [kind, role] = from.numbers();
        let [speaker, conversation, scope] =
            [(); 3].map(|()| (from.number() == 1).then(|| from.text().into()));
        Self {
            packed: packed.into(),
            kind: KINDS[kind as usize % KINDS.len()],
            role: ROLES.get(role as usize).copied(),
            speaker,
            conversation,
            scope,
            metadata: (packed.len() - from.bytes().len(), OnceCell::new()),
            uses: 0,
        }
    }

    pub fn metadata(&self) -> Option<Rc<Metadata>> {
        let (start, parsed) = &self.metadata;
        let parse =
            || json::decode(Some(&self.packed[*start..]).filter(|json| !json.is_empty())?).map(Rc::new);
        parsed.get_or_init(parse).clone()
    }

    /// Whether its records are messages or passages of documents. All others are derived, or are lines of blocks.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.kind, Kind::Message | Kind::Document)
    }
}

#[derive(Default)]
pub struct Labels {
    labels: Vec<Label>,
    free: Vec<LabelId>,
    ids: HashMap<Rc<[u8]>, LabelId>,
}

impl Labels {
    pub fn get(&self, id: LabelId) -> &Label {
        &self.labels[id as usize]
    }

    pub fn all(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| label.uses > 0)
    }

    /// The id of a packed label, which is added if it is new.
    pub fn intern(&mut self, packed: &[u8]) -> LabelId {
        self.ids.get(packed).copied().unwrap_or_else(|| {
            let (label, id) =
                (Label::unpack(packed), self.free.pop().unwrap_or(self.labels.len() as LabelId));
            self.ids.insert(label.packed.clone(), id);
            match self.labels.get_mut(id as usize) {
                Some(unused) => *unused = label,
                None => self.labels.push(label),
            }
            id
        })
    }

    pub fn add_use(&mut self, id: LabelId) {
        self.labels[id as usize].uses += 1;
    }

    pub fn remove_use(&mut self, id: LabelId) {
        let label = &mut self.labels[id as usize];
        label.uses -= 1;
        if label.uses == 0 {
            self.ids.remove(&std::mem::replace(label, Label::unpack(&[])).packed);
            self.free.push(id);
        }
    }
}
