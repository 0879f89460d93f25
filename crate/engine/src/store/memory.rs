//! A store in memory, for native programs and tests. It is also the shortest statement of the contract.

use std::collections::BTreeMap;

use super::{Batch, Range, Store, Write};
use crate::error::Result;

/// A store that lasts as long as the value does.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore {
    /// All that it holds, which is all that must be saved to keep the memory.
    pub entries: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl Store for MemoryStore {
    fn get(&mut self, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>> {
        Ok(keys.iter().map(|key| self.entries.get(key).cloned()).collect())
    }

    fn scan(&mut self, range: Range) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let entries = self.entries.range(range.start..range.end).take(range.limit as usize);
        Ok(entries.map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    fn commit(&mut self, batch: Batch) -> Result<bool> {
        if self.entries.get(&batch.guard.key) != batch.guard.value.as_ref() {
            return Ok(false);
        }
        for write in batch.writes {
            match write {
                Write::Put { key, value } => drop(self.entries.insert(key, value)),
                Write::Delete { key } => drop(self.entries.remove(&key)),
                Write::DeleteRange { start, end } => {
                    self.entries.extract_if(start..end, |_, _| true).for_each(drop);
                }
            }
        }
        Ok(true)
    }
}
