//! A set of records in one bit for each, for the sets that may hold nearly all of them.

use fixedbitset::FixedBitSet;

use crate::ids::Seq;

#[derive(Default)]
pub struct SeqSet {
    bits: FixedBitSet,
    count: usize,
}

impl SeqSet {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn contains(&self, seq: &Seq) -> bool {
        self.bits.contains(seq.index())
    }

    pub fn set(&mut self, seq: Seq, is_member: bool) {
        if self.contains(&seq) != is_member {
            self.bits.grow((seq.index() + 1).next_multiple_of(4_096));
            self.bits.set(seq.index(), is_member);
            self.count = if is_member { self.count + 1 } else { self.count - 1 };
        }
    }

    /// In ascending order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Seq> {
        self.bits.ones().map(|number| Seq(number as u32))
    }

    pub fn has_any(&self, numbers: std::ops::Range<u32>) -> bool {
        numbers.into_iter().any(|number| self.contains(&Seq(number)))
    }
}
