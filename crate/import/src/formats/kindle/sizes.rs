//! A Kindle never changes its file. When a highlight is resized, it adds the new size as another clipping.

use std::collections::HashMap;

use super::Clipping;

/// How many of a book's highlights, from the latest back, a new one is compared with.
const COMPARED: usize = 2_000;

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

/// A location is some 150 bytes long, so two highlights may share one. They must share their words too.
fn resizes(new: &Clipping, old: &Clipping) -> bool {
    let meets = new.span.zip(old.span).is_some_and(|(new, old)| new.0 <= old.1 && old.0 <= new.1);
    let (new, old) = (new.words.as_str(), old.words.as_str());
    meets && (new.contains(old) || old.contains(new) || runs_into(old, new) || runs_into(new, old))
}

/// Whether `second` begins with the end of `first`, for at least a third of the shorter. Then both ends were moved.
fn runs_into(first: &str, second: &str) -> bool {
    let start = &second[..second.ceil_char_boundary(first.len().min(second.len()).div_ceil(3))];
    first.match_indices(start).any(|(at, _)| second.starts_with(&first[at..]))
}
