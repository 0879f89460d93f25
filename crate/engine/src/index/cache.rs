//! Numbered values that are made when a command first needs them, and dropped again when there are too many.
//!
//! A read fills the cache through a shared reference and may keep what it got, because only `&mut` drops a value.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

pub struct Cache<T> {
    cells: Vec<OnceCell<Box<T>>>,
    /// The numbers in the order in which they were filled.
    filled: RefCell<VecDeque<u32>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { cells: Vec::new(), filled: RefCell::default() }
    }
}

impl<T> Cache<T> {
    /// Gives a place to each number below this one.
    pub fn grow(&mut self, limit: usize) {
        if let Some(more) = limit.checked_sub(self.cells.len()) {
            make_room(&mut self.cells, more);
            self.cells.resize_with(limit, OnceCell::new);
        }
    }

    pub fn get(&self, number: u32) -> Option<&T> {
        self.cells.get(number as usize)?.get().map(|value| &**value)
    }

    pub fn get_or_make(&self, number: u32, make: impl FnOnce() -> Option<T>) -> Option<&T> {
        self.get(number).or_else(|| {
            let (cell, value) = (self.cells.get(number as usize)?, make()?);
            self.filled.borrow_mut().push_back(number);
            Some(&**cell.get_or_init(|| Box::new(value)))
        })
    }

    pub fn take(&mut self, number: u32) -> Option<Box<T>> {
        self.cells.get_mut(number as usize)?.take()
    }

    /// Drops the oldest values until there are no more than `most`.
    pub fn trim(&mut self, most: usize) {
        let filled = self.filled.get_mut();
        for number in filled.drain(..filled.len().saturating_sub(most)) {
            self.cells[number as usize].take();
        }
    }
}

/// Grows a column of the index by an eighth. Doubling would waste up to half, and wasm never gives memory back.
pub fn make_room<T>(column: &mut Vec<T>, more: usize) {
    if column.capacity() - column.len() < more {
        column.reserve_exact(more + column.len() / 8);
    }
}
