//! The rows that hold the vectors of words. Many words share a row, because a Durable Object is billed by the row, and
//! nearly every turn brings new ones.
//!
//! A row is the model's mark, and then for each word its vector and its text, with [`BETWEEN`] from one to the next.

use purrsist_scan::VectorRef;

use super::vocabulary::Word;
use super::{Index, Slot};
use crate::log::Writes;
use crate::log::table::{Row, Table};

/// No text has this byte.
const BETWEEN: u8 = 0xff;
/// A new word rewrites one row, so this bounds what it costs.
const ROW_BYTES: usize = 48 << 10;
/// From this many rows that are under half full, they are joined, up to so many in one commit.
const SPARSE_ROWS: std::ops::Range<usize> = 16..2_048;

type Embedded<'a> = (&'a str, VectorRef<'a>);

impl Index {
    pub(super) fn put_words(&mut self, number: u32, row: Option<&[u8]>) {
        let mut words = Vec::new();
        if let Some((stamp, row)) = self.stamp.zip(row) {
            let mut rest = row.strip_prefix(&stamp.mark).unwrap_or_default();
            while let Some((values, after)) = rest.split_at_checked(stamp.dimensions) {
                let end = after.iter().position(|byte| *byte == BETWEEN).unwrap_or(after.len());
                words.push((&after[..end], values));
                rest = after.get(end + 1..).unwrap_or_default();
                if rest.is_empty() {
                    break;
                }
            }
        }
        self.vocabulary.put_vectors(number, &words);
    }

    fn words_in_a_row(&self) -> usize {
        ROW_BYTES / self.stamp.map_or(1, |stamp| stamp.dimensions + 16)
    }

    /// Writes words into as many rows as they need. The first is `reused`, if that is given.
    fn write_words(&self, words: &[Embedded], mut reused: Option<u32>, writes: &mut Writes) {
        let Some(stamp) = self.stamp else { return };
        for words in words.chunks(self.words_in_a_row()) {
            let words: Vec<_> =
                words.iter().map(|(word, vector)| [vector.bytes(), word.as_bytes()].concat()).collect();
            let number = reused.take().unwrap_or_else(|| writes.head.take_number());
            writes.put(Row(Table::Word, number), [&stamp.mark[..], &words.join(&BETWEEN)].concat());
        }
    }

    /// New words first fill up the last row.
    pub fn add_words(&self, new: Vec<Embedded>, writes: &mut Writes) {
        let last =
            self.vocabulary.word_rows().next_back().filter(|(_, count)| *count < self.words_in_a_row());
        let last = last.map(|(number, _)| number).filter(|_| !new.is_empty());
        let known = last.into_iter().flat_map(|number| self.vocabulary.words_of(number));
        let words: Vec<_> = known.map(|(word, vector)| (&*word.text, vector)).chain(new).collect();
        self.write_words(&words, last, writes);
    }

    /// Removes these rows, and writes the words that stay into new ones. A store that is full takes only the removals.
    fn move_words(&self, rows: &[u32], stays: &dyn Fn(&Word) -> bool, writes: &mut Writes) {
        rows.iter().for_each(|number| writes.remove(Row(Table::Word, *number)));
        let words = rows.iter().flat_map(|number| self.vocabulary.words_of(*number));
        let words: Vec<_> =
            words.filter(|(word, _)| stays(word)).map(|(word, vector)| (&*word.text, vector)).collect();
        self.write_words(&words, None, writes);
    }

    /// Erases the words that would be left with no passage.
    pub fn erase_words(&self, stays: &dyn Fn(Slot) -> bool, writes: &mut Writes) {
        let is_used = |word: &Word| word.postings.iter().any(|posting| stays(posting.slot));
        self.move_words(&self.vocabulary.rows_losing_words(stays, &is_used), &is_used, writes);
    }

    /// Joins rows that have few words, as all rows of format 1 do. Returns whether there were enough of them.
    pub fn join_word_rows(&self, writes: &mut Writes) -> bool {
        let sparse = self.vocabulary.word_rows().filter(|(_, count)| count * 2 < self.words_in_a_row());
        let rows: Vec<_> = sparse.map(|(number, _)| number).take(SPARSE_ROWS.end).collect();
        let is_due = rows.len() >= SPARSE_ROWS.start;
        if is_due {
            self.move_words(&rows, &|_| true, writes);
        }
        is_due
    }
}
