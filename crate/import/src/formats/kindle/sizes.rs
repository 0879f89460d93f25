//! A Kindle never changes its file. When a highlight is resized, it adds the new size as another clipping.

use std::collections::HashMap;

use super::Clipping;

/// How many of a book's highlights, from the latest back, a new one is compared with.
const COMPARED: usize = 2_000;
/// A reader corrects a highlight while the page is still open.
const SOON_MS: u64 = 10 * 60_000;

#[derive(Default)]
pub struct Sizes {
    /// For each highlight or note, its sizes, the oldest first.
    all: Vec<Vec<Clipping>>,
    /// Where in `all` each book's highlights are.
    books: HashMap<String, Vec<usize>>,
    /// About how much memory they take.
    pub bytes: usize,
}

impl Sizes {
    pub fn extend(&mut self, clipping: Option<Clipping>) {
        let Some(new) = clipping else { return };
        self.bytes += size_of::<Clipping>() + new.id.len() + new.book.len() + new.words.len();
        if !new.is_note {
            let highlights = self.books.entry(new.book.clone()).or_default();
            let is_resized = |n: &&usize| self.all[**n].last().is_some_and(|old| resizes(&new, old));
            if let Some(n) = highlights.iter().rev().take(COMPARED).find(is_resized) {
                return self.all[*n].push(new);
            }
            highlights.push(self.all.len());
        }
        self.all.push(vec![new]);
    }

    /// Each clipping at its last size, with its earlier ones.
    pub fn into_last_sizes(self) -> impl Iterator<Item = (Clipping, Vec<Clipping>)> {
        self.all.into_iter().filter_map(|mut sizes| Some((sizes.pop()?, sizes)))
    }
}

/// A resize erases the earlier size, so in doubt these are two highlights. A location is some 150 bytes long, and
/// two highlights may share one.
fn resizes(new: &Clipping, old: &Clipping) -> bool {
    if !new.span.zip(old.span).is_some_and(|(new, old)| new.0 <= old.1 && old.0 <= new.1) {
        return false;
    }
    let is_soon = new.at.ms.abs_diff(old.at.ms) <= SOON_MS;
    let (new, old) = (new.words.as_str(), old.words.as_str());
    // No word is lost if it has grown, so that may be done at any time.
    let is_extended = new.starts_with(old) || new.ends_with(old);
    // A word or two at the edge of a long highlight are a highlight of their own.
    let least = (old.len().div_ceil(4)).max(new.len().min(old.len()).div_ceil(3));
    let is_cut = || new.len() >= least && (old.starts_with(new) || old.ends_with(new));
    let is_moved = || runs_into(old, new, least) || runs_into(new, old, least);
    is_extended || is_soon && (new.contains(old) || is_cut() || is_moved())
}

/// Whether `second` begins with the end of `first`, for at least this many bytes.
fn runs_into(first: &str, second: &str, least: usize) -> bool {
    let start = &second[..second.ceil_char_boundary(least)];
    start.len() >= least && first.match_indices(start).any(|(at, _)| second.starts_with(&first[at..]))
}
