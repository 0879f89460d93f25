//! One sort for the whole engine.
//!
//! The standard sorts are compiled again for each closure, at several kilobytes each, and so is the one
//! inside `collect()` into a `BTreeMap` or `BTreeSet`. Here positions are sorted through `dyn`, by a
//! single copy. `clippy.toml` keeps the standard sorts out.

use std::cmp::Ordering;

/// Stable sorts.
pub trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let positions = ordered((0..self.len()).collect(), &|a, b| compare(&self[a], &self[b]));
        arrange(positions, &mut |a, b| self.swap(a, b));
    }
}

/// Keeps the first `count` items of the stable order, in that order, without sorting the rest.
pub fn keep_first<T: Clone>(items: &mut Vec<T>, count: usize, compare: impl Fn(&T, &T) -> Ordering) {
    let positions = first(items.len(), count, &|a, b| compare(&items[a], &items[b]));
    *items = positions.into_iter().map(|position| items[position].clone()).collect();
}

/// `collect()` for a `BTreeMap` or `BTreeSet`, by inserting.
pub trait Gather: Iterator + Sized {
    fn gather<C: Default + Extend<Self::Item>>(self) -> C {
        let mut all = C::default();
        all.extend(self);
        all
    }
}

impl<I: Iterator> Gather for I {}

type Compare<'a> = &'a dyn Fn(usize, usize) -> Ordering;

#[inline(never)]
#[expect(clippy::disallowed_methods, reason = "this is the one copy")]
fn ordered(mut positions: Vec<usize>, compare: Compare) -> Vec<usize> {
    positions.sort_by(|a, b| compare(*a, *b));
    positions
}

#[inline(never)]
fn first(length: usize, count: usize, compare: Compare) -> Vec<usize> {
    let trim = |kept| {
        let mut kept = ordered(kept, compare);
        kept.truncate(count);
        kept
    };
    // Once `count` are known, most items cost one comparison with the last of them.
    let (mut kept, mut last) = (Vec::new(), None);
    for position in 0..length {
        if last.is_none_or(|last| compare(position, last).is_lt()) {
            kept.push(position);
            if kept.len() / 2 > count {
                kept = trim(kept);
                last = kept.last().copied();
            }
        }
    }
    trim(kept)
}

/// Moves the item at `sources[n]` to `n`, one cycle of the permutation at a time.
#[inline(never)]
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the standard sort is the reference")]
mod tests {
    use super::*;

    #[test]
    fn orders_and_their_beginnings_are_those_of_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let items: Vec<_> = (0..length).map(|n| (random.u8(..20), n)).collect();
            let (mut expected, mut all, mut some) = (items.clone(), items.clone(), items);
            expected.sort_by_key(|item| item.0);
            all.order_by_key(|item| item.0);
            assert_eq!(all, expected);

            let count = random.usize(..40);
            keep_first(&mut some, count, |a, b| a.0.cmp(&b.0));
            assert_eq!(some, expected[..count.min(length)]);
        }
    }
}
