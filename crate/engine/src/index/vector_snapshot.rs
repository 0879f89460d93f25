//! The snapshot of vectors: the codes of a run of records. The vectors themselves stay in their rows alone.

use std::ops::Range;

use purrsist_scan::{Packer, Unpacker};

use super::Index;
use crate::ids::Seq;

/// Raise it when the codes change.
const FORM: &[u8] = b"codes 1";

impl Index {
    fn vector_snapshot_header(&self) -> Vec<u8> {
        [FORM, &self.stamp.map(|stamp| stamp.mark).unwrap_or_default()].concat()
    }

    pub fn vector_snapshot(&self, numbers: Range<u32>) -> Vec<u8> {
        let mut packer = Packer(self.vector_snapshot_header());
        for seq in numbers.map(Seq).filter(|seq| !self.unembedded.contains(seq)) {
            let Some(outline) = self.entries.outline(seq) else { continue };
            packer.numbers(&[seq.0, outline.version, outline.passages]);
            self.entries.slots(seq).for_each(|slot| packer.bytes(&self.codes.stored(slot)));
        }
        packer.0
    }

    /// Returns whether it could be used. The records must have been loaded.
    pub fn load_vector_snapshot(&mut self, bytes: &[u8]) -> bool {
        let Some(mut from) = bytes.strip_prefix(&*self.vector_snapshot_header()).map(Unpacker::new) else {
            return false;
        };
        while from.has_more() {
            let [number, version, passages] = from.numbers();
            let outline = self.entries.outline(Seq(number));
            let is_same =
                outline.is_some_and(|outline| (outline.version, outline.passages) == (version, passages));
            let first = self.entries.cell(Seq(number)).filter(|_| is_same).map(|cell| cell.first_slot);
            for passage in 0..passages {
                let code = from.bytes();
                if !from.is_intact() {
                    return false;
                }
                first.iter().for_each(|first| self.codes.restore(first + passage, code));
            }
            if is_same {
                self.unembedded.set(Seq(number), false);
            }
        }
        from.is_intact()
    }
}
