//! The passages that hold one word, as varint gaps: under two bytes for each.

use super::Slot;

#[derive(Default)]
pub struct Postings {
    bytes: Vec<u8>,
    last: Slot,
}

impl Postings {
    /// Slots must rise. The lowest bit of a gap says whether a count follows it.
    pub fn push(&mut self, slot: Slot, count: u8) {
        let mut gap = u64::from(slot - self.last) << 1 | u64::from(count > 1);
        self.last = slot;
        if self.bytes.capacity() - self.bytes.len() < 6 {
            // Doubling would waste a third of the whole index.
            self.bytes.reserve_exact(8 + self.bytes.len() / 4);
        }
        while gap >= 0x80 {
            self.bytes.push(gap as u8 | 0x80);
            gap >>= 7;
        }
        self.bytes.push(gap as u8);
        if count > 1 {
            self.bytes.push(count);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, u8)> {
        let (mut bytes, mut slot) = (self.bytes.iter().copied(), 0);
        std::iter::from_fn(move || {
            let mut byte = bytes.next()?;
            let (mut gap, mut shift) = (u64::from(byte & 0x7f), 7);
            while byte >= 0x80 {
                byte = bytes.next()?;
                gap |= u64::from(byte & 0x7f) << shift;
                shift += 7;
            }
            slot += (gap >> 1) as Slot;
            Some((slot, if gap & 1 == 1 { bytes.next()? } else { 1 }))
        })
    }

    pub fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        let all = std::mem::take(self);
        all.iter().filter(|posting| keep(posting.0)).for_each(|(slot, count)| self.push(slot, count));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_come_back_as_they_went_in() {
        let pairs = [(0, 1), (1, 2), (64, 1), (70_000, 255), (u32::MAX, 1)];
        let mut postings = Postings::default();
        pairs.iter().for_each(|&(slot, count)| postings.push(slot, count));
        assert_eq!(postings.iter().collect::<Vec<_>>(), pairs);
        postings.retain(|slot| slot != 1);
        assert_eq!(postings.iter().map(|posting| posting.0).collect::<Vec<_>>(), [0, 64, 70_000, u32::MAX]);
    }
}
