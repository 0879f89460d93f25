//! The ids of the records that have changed, for the app's `change` events.

use std::collections::BTreeSet;
use std::rc::Rc;

use macro_rules_attribute::apply;

use super::Index;
use crate::ids::Seq;
use crate::log::table::{Row, Table};

/// An app that hears of more does better to read everything again.
const MOST_IDS: usize = 1_000;

#[derive(Default)]
pub struct Touched {
    ids: BTreeSet<Rc<str>>,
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
            self.ids.extend(index.get(Seq(number)).map(|entry| entry.id.clone()));
            if self.ids.len() > MOST_IDS {
                self.note_all();
            }
        }
    }

    pub fn note_all(&mut self) {
        *self = Self { ids: BTreeSet::new(), is_all: true };
    }

    pub fn take(&mut self) -> Option<ChangedRecords> {
        let Self { ids, is_all } = std::mem::take(self);
        let ids: Vec<_> = ids.iter().map(|id| id.to_string()).collect();
        (is_all || !ids.is_empty()).then(|| ChangedRecords { ids: (!is_all).then_some(ids) })
    }
}
