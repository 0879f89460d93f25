//! Finds the numbers that are filed under a word. It holds only each word's beginning and length, so that looking up a
//! short word reads nothing else, and the caller keeps the words themselves.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// A word of up to this many bytes is held whole. A longer one has a hash in the place of its last bytes.
const SHORT: usize = 11;

type Key = [u32; 3];

#[derive(Default)]
pub struct Dictionary(HashTable<(Key, u32)>);

fn key_of(word: &[u8]) -> Key {
    let mut bytes = [0; SHORT + 1];
    bytes.iter_mut().zip(word).for_each(|(own, byte)| *own = *byte);
    if word.len() > SHORT {
        bytes[SHORT - 8..SHORT].copy_from_slice(&FixedState::default().hash_one(word).to_le_bytes());
    }
    bytes[SHORT] = word.len().min(SHORT + 1) as u8;
    std::array::from_fn(|n| u32::from_le_bytes(bytes.as_chunks().0[n]))
}

fn hash(key: Key) -> u64 {
    FixedState::default().hash_one((u64::from(key[0]) << 32 | u64::from(key[1]), key[2]))
}

impl Dictionary {
    pub fn insert(&mut self, word: &[u8], number: u32) {
        let key = key_of(word);
        self.0.insert_unique(hash(key), (key, number), |known| hash(known.0));
    }

    pub fn remove(&mut self, word: &[u8], number: u32) {
        let key = key_of(word);
        if let Ok(known) = self.0.find_entry(hash(key), |known| *known == (key, number)) {
            known.remove();
        }
    }

    /// `is_its` is asked about each number that was found for a long word, because two of those may look alike here.
    #[inline(never)]
    pub fn find(&self, word: &[u8], is_its: &dyn Fn(u32) -> bool) -> Option<u32> {
        let key = key_of(word);
        Some(self.0.find(hash(key), |known| known.0 == key && (word.len() <= SHORT || is_its(known.1)))?.1)
    }

    /// The same for a word with many numbers, which come in ascending order.
    pub fn find_all(&self, word: &[u8], is_its: &dyn Fn(u32) -> bool) -> Vec<u32> {
        let key = key_of(word);
        let found = self.0.iter_hash(hash(key)).filter(|known| known.0 == key).map(|known| known.1);
        let mut numbers: Vec<_> = found.filter(|number| word.len() <= SHORT || is_its(*number)).collect();
        numbers.sort_unstable();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_begin_alike_are_told_apart_at_every_length() {
        let words: Vec<Vec<u8>> =
            (0..30).flat_map(|length| [vec![0; length], [vec![0; length], vec![1]].concat()]).collect();
        let mut dictionary = Dictionary::default();
        words.iter().zip(0..).for_each(|(word, number)| dictionary.insert(word, number));
        for (word, number) in words.iter().zip(0..) {
            let is_its = |found: u32| words[found as usize] == *word;
            assert_eq!(dictionary.find_all(word, &is_its), [number]);
            dictionary.remove(word, number);
            assert_eq!(dictionary.find(word, &is_its), None);
        }
    }
}
