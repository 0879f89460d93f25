//! A store in memory, for native programs and tests. It is also the shortest statement of the contract.

use std::collections::BTreeMap;

use super::Write;
use crate::engine::Output;
use crate::error::Result;
use crate::run::{Answer, Run, Step};

/// A store that lasts as long as the value does.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore {
    pub entries: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl MemoryStore {
    /// Answers a command's steps until it is done.
    pub fn finish(&mut self, mut run: Run<'_>) -> Result<Output> {
        loop {
            match self.answer(run.step()) {
                Ok(answer) => run.answer(Ok(answer)),
                Err(result) => return result,
            }
        }
    }

    /// Answers one step. The last step needs no answer, and its result comes back as the `Err`.
    pub fn answer(&mut self, step: Step) -> Result<Answer, Result<Output>> {
        Ok(match step {
            Step::Done(result) => return Err(result),
            Step::Read(keys) => {
                Answer::Values(keys.iter().map(|key| self.entries.get(key).cloned()).collect())
            }
            Step::Scan(range) => {
                let entries = self.entries.range(range.start..range.end).take(range.limit as usize);
                Answer::Entries(entries.map(|(key, value)| (key.clone(), value.clone())).collect())
            }
            Step::Commit(batch) => {
                let holds = self.entries.get(&batch.guard.key) == batch.guard.value.as_ref();
                if holds {
                    batch.writes.into_iter().for_each(|write| self.write(write));
                }
                Answer::Committed(holds)
            }
        })
    }

    fn write(&mut self, write: Write) {
        match write {
            Write::Put { key, value } => drop(self.entries.insert(key, value)),
            Write::Delete { key } => drop(self.entries.remove(&key)),
            Write::DeleteRange { start, end } => {
                self.entries.extract_if(start..end, |_, _| true).for_each(drop)
            }
        }
    }
}
