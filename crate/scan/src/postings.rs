//! The passages that hold one word, as varint gaps: under two bytes for each.

type Slot = u32;

const ONLY_IN_QUESTIONS: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posting {
    pub slot: Slot,
    /// Up to 127.
    pub count: u8,
    /// The passage has the word only in questions.
    pub only_in_questions: bool,
}

#[derive(Default)]
pub struct Postings {
    bytes: Vec<u8>,
    last: Slot,
}

impl Postings {
    /// Slots must rise. The lowest bit of a gap says whether a byte of details follows it.
    pub fn push(&mut self, Posting { slot, count, only_in_questions }: Posting) {
        let details = count | if only_in_questions { ONLY_IN_QUESTIONS } else { 0 };
        let mut gap = u64::from(slot - self.last) << 1 | u64::from(details != 1);
        self.last = slot;
        self.reserve(6);
        while gap >= 0x80 {
            self.bytes.push(gap as u8 | 0x80);
            gap >>= 7;
        }
        self.bytes.push(gap as u8);
        if details != 1 {
            self.bytes.push(details);
        }
    }

    /// Doubling would waste a third of the whole index.
    fn reserve(&mut self, more: usize) {
        if self.bytes.capacity() - self.bytes.len() < more {
            self.bytes.reserve_exact(more + 2 + self.bytes.len() / 4);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Appends the [bytes](Self::bytes) of postings that were numbered from the start of `slots`, which must lie
    /// after all that is here. It stops at one that falls outside them.
    pub fn append(&mut self, bytes: &[u8], slots: std::ops::Range<Slot>) {
        let inside = |posting: &Posting| (posting.slot as usize) < slots.len();
        let mut reader = Reader { bytes, slot: 0 };
        let Some(first) = reader.next().filter(inside) else { return };
        self.reserve(bytes.len() + 6);
        self.push(Posting { slot: slots.start + first.slot, ..first });
        // Only the first gap changes.
        let (rest, mut left) = (reader.bytes, reader.bytes.len());
        while let Some(posting) = reader.next().filter(inside) {
            (self.last, left) = (slots.start + posting.slot, reader.bytes.len());
        }
        self.bytes.extend_from_slice(&rest[..rest.len() - left]);
    }

    pub fn iter(&self) -> impl Iterator<Item = Posting> + Clone {
        Reader { bytes: &self.bytes, slot: 0 }
    }

    /// Replaces the contents of `found` with the postings that the mask shows.
    pub fn shown(&self, mask: &[bool], found: &mut Vec<Posting>) {
        found.clear();
        found.reserve(self.bytes.len());
        let mut reader = Reader { bytes: &self.bytes, slot: 0 };
        while let Some(posting) = reader.read() {
            if mask[posting.slot as usize] {
                found.push(posting);
            }
        }
    }

    pub fn retain(&mut self, keep: &dyn Fn(Slot) -> bool) {
        let all = std::mem::take(self);
        all.iter().filter(|posting| keep(posting.slot)).for_each(|posting| self.push(posting));
    }
}

#[derive(Clone)]
struct Reader<'a> {
    bytes: &'a [u8],
    slot: Slot,
}

impl Reader<'_> {
    #[inline(always)]
    fn read(&mut self) -> Option<Posting> {
        let mut byte = *self.bytes.split_off_first()?;
        let (has_details, mut gap, mut shift) = (byte & 1 == 1, u32::from(byte & 0x7f) >> 1, 6);
        while byte >= 0x80 {
            byte = *self.bytes.split_off_first()?;
            gap |= u32::from(byte & 0x7f).checked_shl(shift)?;
            shift += 7;
        }
        self.slot = self.slot.checked_add(gap)?;
        let details = if has_details { *self.bytes.split_off_first()? } else { 1 };
        Some(Posting {
            slot: self.slot,
            count: details & !ONLY_IN_QUESTIONS,
            only_in_questions: details & ONLY_IN_QUESTIONS != 0,
        })
    }
}

impl Iterator for Reader<'_> {
    type Item = Posting;

    fn next(&mut self) -> Option<Posting> {
        self.read()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_come_back_as_they_went_in() {
        let given = [(0, 1, false), (1, 2, false), (64, 1, true), (70_000, 127, true), (u32::MAX, 1, false)]
            .map(|(slot, count, only_in_questions)| Posting { slot, count, only_in_questions });
        let mut postings = Postings::default();
        given.into_iter().for_each(|posting| postings.push(posting));
        assert_eq!(postings.iter().collect::<Vec<_>>(), given);
        postings.retain(&|slot| slot != 1);
        assert_eq!(
            postings.iter().map(|posting| posting.slot).collect::<Vec<_>>(),
            [0, 64, 70_000, u32::MAX]
        );
    }

    #[test]
    fn appended_postings_move_to_their_slots_and_stay_inside_them() {
        let (mut part, mut whole) = (Postings::default(), Postings::default());
        [0, 3, 200, 500]
            .into_iter()
            .for_each(|slot| part.push(Posting { slot, count: 2, only_in_questions: false }));
        whole.append(part.bytes(), 10..511);
        whole.append(part.bytes(), 1_000..1_300);
        whole.append(&[0xff; 9], 2_000..3_000);
        whole.push(Posting { slot: 4_000, count: 1, only_in_questions: false });
        let slots: Vec<_> = whole.iter().map(|posting| posting.slot).collect();
        assert_eq!(slots, [10, 13, 210, 510, 1_000, 1_003, 1_200, 4_000]);
    }
}
