//! Numbers and bytes, one after another. Snapshots are stored in this form.

#[derive(Default)]
pub struct Packer(pub Vec<u8>);

impl Packer {
    /// Seven bits to a byte, the lowest first.
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    /// Eight bytes, for a number that is seldom small.
    pub fn wide(&mut self, number: u64) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub fn numbers(&mut self, numbers: &[u32]) {
        numbers.iter().for_each(|number| self.number((*number).into()));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }
}

/// Reads what a [`Packer`] wrote. Where it cannot, it gives zero or nothing, and is no longer intact.
pub struct Unpacker<'a> {
    rest: &'a [u8],
    intact: bool,
}

impl<'a> Unpacker<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, intact: true }
    }

    pub fn is_intact(&self) -> bool {
        self.intact
    }

    pub fn has_more(&self) -> bool {
        !self.rest.is_empty()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    fn fail<T: Default>(&mut self) -> T {
        (self.rest, self.intact) = (&[], false);
        T::default()
    }

    #[inline(never)]
    pub fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        while let (Some(byte), ..64) = (self.rest.split_off_first(), shift) {
            number |= u64::from(byte & 0x7f) << shift;
            if *byte < 0x80 {
                return number;
            }
            shift += 7;
        }
        self.fail()
    }

    #[inline(never)]
    pub fn wide(&mut self) -> u64 {
        let bytes = self.rest.split_off(..8).and_then(|bytes| bytes.try_into().ok());
        bytes.map_or_else(|| self.fail(), u64::from_le_bytes)
    }

    pub fn numbers<const N: usize>(&mut self) -> [u32; N] {
        let mut numbers = [0; N];
        self.fill(&mut numbers);
        numbers
    }

    #[inline(never)]
    fn fill(&mut self, numbers: &mut [u32]) {
        numbers.fill_with(|| self.number() as u32);
    }

    #[inline(never)]
    pub fn bytes(&mut self) -> &'a [u8] {
        let length = usize::try_from(self.number()).unwrap_or(usize::MAX);
        self.rest.split_off(..length).unwrap_or_else(|| self.fail())
    }

    pub fn text(&mut self) -> &'a str {
        str::from_utf8(self.bytes()).unwrap_or_else(|_| self.fail())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_packed_comes_back_and_any_cut_is_noticed() {
        let mut packer = Packer::default();
        packer.number(u64::MAX);
        packer.text("猫");
        packer.wide(7);
        packer.numbers(&[0, 127, 128, u32::MAX]);
        for length in 0..=packer.0.len() {
            let mut unpacker = Unpacker::new(&packer.0[..length]);
            let read = (unpacker.number(), unpacker.text(), unpacker.wide(), unpacker.numbers());
            assert_eq!(unpacker.is_intact(), length == packer.0.len());
            assert_eq!(unpacker.is_intact(), read == (u64::MAX, "猫", 7, [0, 127, 128, u32::MAX]));
        }
    }
}
