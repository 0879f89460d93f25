//! The passages that hold one word, as varint gaps: under two bytes for each.

use super::Slot;

const ASKED: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posting {
    pub slot: Slot,
    /// Up to 127.
    pub count: u8,
    /// The passage has the word only in questions.
    pub asked: bool,
}

#[derive(Default)]
pub struct Postings {
    bytes: Vec<u8>,
    last: Slot,
}

impl Postings {
    /// Slots must rise. The lowest bit of a gap says whether a byte of details follows it.
    pub fn push(&mut self, Posting { slot, count, asked }: Posting) {
        let details = count | if asked { ASKED } else { 0 };
        let mut gap = u64::from(slot - self.last) << 1 | u64::from(details != 1);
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
        if details != 1 {
            self.bytes.push(details);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Posting> + Clone {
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
            let details = if gap & 1 == 1 { bytes.next()? } else { 1 };
            Some(Posting { slot, count: details & !ASKED, asked: details & ASKED != 0 })
        })
    }

    pub fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        let all = std::mem::take(self);
        all.iter().filter(|posting| keep(posting.slot)).for_each(|posting| self.push(posting));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_come_back_as_they_went_in() {
        let given = [(0, 1, false), (1, 2, false), (64, 1, true), (70_000, 127, true), (u32::MAX, 1, false)]
            .map(|(slot, count, asked)| Posting { slot, count, asked });
        let mut postings = Postings::default();
        given.into_iter().for_each(|posting| postings.push(posting));
        assert_eq!(postings.iter().collect::<Vec<_>>(), given);
        postings.retain(|slot| slot != 1);
        assert_eq!(
            postings.iter().map(|posting| posting.slot).collect::<Vec<_>>(),
            [0, 64, 70_000, u32::MAX]
        );
    }
}
