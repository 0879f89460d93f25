//! Makes and loads snapshots. A snapshot of records is their part of the index (see `record_snapshot`). Any other is
//! just its rows, one after another.

use purrsist_scan::{Packer, Unpacker};

use super::Index;
use crate::log::snapshot::numbers;
use crate::log::table::{Row, Table};
use crate::time::TimeZone;

/// A snapshot of rows. A damaged row has no value.
pub fn make(table: Table, rows: &[(u32, Option<Vec<u8>>)], zone: &dyn TimeZone) -> Vec<u8> {
    if table == Table::Record {
        return Index::record_snapshot(rows, zone);
    }
    let mut packer = Packer::default();
    for (number, value) in rows {
        packer.number((*number).into());
        packer.bytes(value.as_deref().unwrap_or_default());
    }
    packer.0
}

/// Gives a snapshot's rows to the index, unless it cannot be used.
pub fn load(index: &mut Index, snapshot: Row, bytes: &[u8], zone: &dyn TimeZone) -> bool {
    let table = match snapshot.0 {
        Table::VectorsSnapshot => Table::Vectors,
        Table::WordSnapshot => Table::Word,
        _ => Table::Record,
    };
    let is_loaded = if table == Table::Record {
        index.load_record_snapshot(numbers(snapshot), bytes, zone)
    } else {
        let mut rows = Unpacker::new(bytes);
        while rows.has_more() {
            index.put(Row(table, rows.number() as u32), Some(rows.bytes()), zone);
        }
        rows.is_intact()
    };
    if is_loaded {
        index.snapshots.insert(snapshot);
    }
    is_loaded
}
