//! The tables that `build.rs` wrote. Each is unpacked when it is first used.

use std::sync::LazyLock;

macro_rules! table {
    ($name:literal) => {
        LazyLock::new(|| {
            Table::unpack(
                include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".keys")),
                include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".lengths")),
                include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".values")),
            )
        })
    };
}

/// A mark's combining class.
pub static MARKS: LazyLock<Table> = table!("marks");
/// A character's full canonical decomposition.
pub static CANONICAL: LazyLock<Table> = table!("canonical");
/// Its full compatibility decomposition, where that is another.
pub static COMPATIBLE: LazyLock<Table> = table!("compatible");
/// For the second character of a pair, each first character followed by what the two compose to.
pub static PAIRS: LazyLock<Table> = table!("pairs");
/// A character's lower case, where that is another.
pub static LOWER: LazyLock<Table> = table!("lower");
/// 0 for a character that is ignored in judging case, and 1 for any other that has a case.
pub static CASED: LazyLock<Table> = table!("cased");
/// The position of a character's `Category`.
pub static CATEGORIES: LazyLock<Table> = table!("categories");
/// The simplified form of a traditional Chinese character.
pub static SIMPLIFIED: LazyLock<Table> = table!("simplified");

pub struct Table {
    /// A bit for the low 16 bits of each key, which spares most characters the search.
    sieve: Vec<u8>,
    keys: Vec<u32>,
    /// Where each key's values begin, and where the last end.
    starts: Vec<usize>,
    values: Vec<u32>,
}

impl Table {
    #[inline(never)]
    fn unpack(mut keys: &[u8], mut lengths: &[u8], mut values: &[u8]) -> Self {
        let mut table = Self { sieve: vec![0; 1 << 13], keys: vec![], starts: vec![], values: vec![] };
        let (mut key, mut above) = (0_u32, [0_u32; 32]);
        while !keys.is_empty() {
            key = key.wrapping_add_signed(take(&mut keys));
            // Rows with the same key are joined.
            if table.keys.last() != Some(&key) {
                table.sieve[usize::from(key as u16 >> 3)] |= 1 << (key & 7);
                table.keys.push(key);
                table.starts.push(table.values.len());
            }
            for value in &mut above[..take(&mut lengths) as usize] {
                *value = value.wrapping_add_signed(take(&mut values));
                table.values.push(*value);
            }
        }
        table.starts.push(table.values.len());
        table
    }

    pub fn get(&self, c: char) -> Option<&[u32]> {
        let key = u32::from(c);
        if self.sieve[usize::from(key as u16 >> 3)] & 1 << (key & 7) == 0 {
            return None;
        }
        let row = self.keys.binary_search(&key).ok()?;
        Some(&self.values[self.starts[row]..self.starts[row + 1]])
    }
}

/// Reads one zigzag varint.
fn take(bytes: &mut &[u8]) -> i32 {
    let (mut number, mut shift) = (0, 0);
    while let Some(byte) = bytes.split_off_first() {
        number |= i32::from(byte & 0x7f) << shift;
        shift += 7;
        if *byte < 0x80 {
            break;
        }
    }
    (number >> 1) ^ -(number & 1)
}
