//! The ids of the records that have changed, for the app's `change` events.

use std::rc::Rc;

use foldhash::HashSet;
use macro_rules_attribute::apply;

use super::Index;
use crate::ids::Seq;
use crate::log::table::{Row, Table};

/// An app that hears of more does better to read everything again.
const MOST_IDS: usize = 1_000;

#[derive(Default)]
pub struct Touched {
    ids: Vec<String>,
    known: HashSet<Rc<str>>,
    is_all: bool,
}

/// Records were added, changed or erased.
#[apply(output)]
pub struct ChangedRecords {
    /// Absent when any record may be among them.
    pub ids: Option<Vec<String>>,
}

impl Touched {
    /// Call it both before and after a row changes in the index.
    pub fn note(&mut self, Row(table, number): Row, index: &Index) {
        if table == Table::Record && !self.is_all {
            let new = index.peek(Seq(number)).filter(|entry| self.known.insert(entry.id.clone()));
            self.ids.extend(new.map(|entry| entry.id.to_string()));
            if self.ids.len() > MOST_IDS {
                self.note_all();
            }
        }
    }

    pub fn note_all(&mut self) {
        *self = Self { is_all: true, ..Self::default() };
    }

    pub fn take(&mut self) -> Option<ChangedRecords> {
        let Self { ids, is_all, .. } = std::mem::take(self);
        (is_all || !ids.is_empty()).then(|| ChangedRecords { ids: (!is_all).then_some(ids) })
    }
}
