//! Every word in the memory: where it occurs, its stem, and its own vector for soft matching.
//!
//! Postings belong to words rather than stems, so that it is known exactly when a word's last use
//! is erased. Its vector, the only row that spells it, is then erased too.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashMap;

use super::Slot;
use super::postings::{Posting, Postings};
use super::vector::Vector;
use crate::sort::Sort;
use crate::text::{self, Traits};

/// Words with a vector. English chat has about this many in ten million tokens; they take 12 MB.
const MOST_VECTORS: usize = 30_000;

pub type WordId = u32;

pub struct Word {
    pub text: Rc<str>,
    pub postings: Postings,
    traits: Traits,
    /// The number of the row that holds its vector.
    row: Option<u32>,
}

#[derive(Default)]
pub struct Vocabulary {
    words: Vec<Option<Word>>,
    free: Vec<WordId>,
    ids: HashMap<Rc<str>, WordId>,
    /// The words that differ from their stem.
    inflections: HashMap<Box<str>, Vec<WordId>>,
    vectors: BTreeMap<u32, (WordId, Vector)>,
    unembedded: BTreeSet<WordId>,
    /// Rows whose word is unreadable or in no passage. The next erasure removes them.
    strays: BTreeSet<u32>,
}

/// Whether a word means enough by itself to be worth a vector.
pub fn is_soft(word: &str) -> bool {
    let letters = word.chars().count();
    (3..=24).contains(&letters) && word.chars().all(char::is_alphabetic) && !text::is_stop(word)
}

impl Vocabulary {
    /// Indexes a passage and returns its length in words, and what they say of it.
    pub fn add(&mut self, slot: Slot, passage: &str) -> (usize, Traits) {
        let (mut ids, mut traits) = (Vec::new(), Traits::default());
        let sentences = if passage.contains(['?', '？']) { text::sentences(passage) } else { Vec::new() };
        for sentence in sentences
            .iter()
            .map(|range| &passage[range.clone()])
            .chain(sentences.is_empty().then_some(passage))
        {
            let asks = !sentences.is_empty() && sentence.contains(['?', '？']);
            text::words(sentence, |word| ids.push(self.intern(word) << 1 | u32::from(asks)));
        }
        ids.order();
        for uses in ids.chunk_by(|a, b| a >> 1 == b >> 1) {
            if let Some(word) = &mut self.words[(uses[0] >> 1) as usize] {
                word.postings.push(Posting {
                    slot,
                    count: uses.len().min(127) as u8,
                    asked: uses[0] & 1 == 1,
                });
                traits = traits.join(word.traits, uses[0] & 1 == 1);
            }
        }
        (ids.len(), traits)
    }

    fn intern(&mut self, word: &str) -> WordId {
        if let Some(&id) = self.ids.get(word) {
            return id;
        }
        let id = self.free.pop().unwrap_or_else(|| {
            self.words.push(None);
            self.words.len() as WordId - 1
        });
        let stem = text::stem(word);
        if stem != word {
            self.inflections.entry(stem.into()).or_default().push(id);
        }
        if is_soft(word) {
            self.unembedded.insert(id);
        }
        let text: Rc<str> = word.into();
        self.ids.insert(text.clone(), id);
        self.words[id as usize] =
            Some(Word { traits: Traits::of(word), text, postings: Postings::default(), row: None });
        id
    }

    fn word(&self, id: WordId) -> Option<&Word> {
        self.words.get(id as usize)?.as_ref()
    }

    fn find(&self, word: &str) -> Option<&Word> {
        self.word(*self.ids.get(word)?)
    }

    /// Every word with this stem.
    pub fn forms(&self, stem: &str) -> impl Iterator<Item = &Word> {
        let inflections = self.inflections.get(stem).into_iter().flatten().filter_map(|id| self.word(*id));
        self.find(stem).filter(|word| text::stem(&word.text) == stem).into_iter().chain(inflections)
    }

    /// Drops the words that no live passage holds. With `compact`, drops all dead postings too.
    pub fn prune(&mut self, is_live: impl Fn(Slot) -> bool, compact: bool) {
        for id in 0..self.words.len() {
            let unused = |word: &mut Word| !word.postings.iter().any(|posting| is_live(posting.slot));
            if let Some(word) = self.words[id].take_if(unused) {
                self.forget(id as WordId, &word);
            } else if let (true, Some(word)) = (compact, &mut self.words[id]) {
                word.postings.retain(&is_live);
            }
        }
    }

    fn forget(&mut self, id: WordId, word: &Word) {
        self.ids.remove(&word.text);
        self.unembedded.remove(&id);
        if let Some(row) = word.row {
            self.vectors.remove(&row);
            self.strays.insert(row);
        }
        let stem = text::stem(&word.text);
        if let Some(forms) = self.inflections.get_mut(&*stem) {
            forms.retain(|form| *form != id);
            if forms.is_empty() {
                self.inflections.remove(&*stem);
            }
        }
        self.free.push(id);
    }

    /// The rows of the words that would be left with no passage.
    pub fn rows_without(&self, stays: impl Fn(Slot) -> bool) -> Vec<u32> {
        let unused = |word: &Word| !word.postings.iter().any(|posting| stays(posting.slot));
        let rows = self.vectors.iter().filter(|(_, (id, _))| self.word(*id).is_none_or(unused));
        rows.map(|(row, _)| *row).chain(self.strays.iter().copied()).collect()
    }

    pub fn vector(&self, word: &str) -> Option<&Vector> {
        Some(&self.vectors.get(&self.find(word)?.row?)?.1)
    }

    pub fn vectors(&self) -> impl Iterator<Item = (&Word, &Vector)> {
        self.vectors.values().filter_map(|(id, vector)| Some((self.word(*id)?, vector)))
    }

    /// The words that wait for a vector, as many as there is room for.
    pub fn unembedded(&self) -> impl Iterator<Item = &Rc<str>> {
        let room = MOST_VECTORS.saturating_sub(self.vectors.len());
        self.unembedded.iter().filter_map(|id| Some(&self.word(*id)?.text)).take(room)
    }

    pub fn wants_vector(&self, word: &str) -> bool {
        self.find(word).is_some_and(|word| word.row.is_none())
    }

    pub fn put_vector(&mut self, row: u32, stored: Option<(&str, Vector)>) {
        self.remove_vector(row);
        let found = stored.and_then(|(word, vector)| Some((*self.ids.get(word)?, vector)));
        let Some((id, vector)) = found else {
            self.strays.insert(row);
            return;
        };
        if let Some(replaced) = self.words[id as usize].as_mut().and_then(|word| word.row.replace(row)) {
            self.vectors.remove(&replaced);
            self.strays.insert(replaced);
        }
        self.unembedded.remove(&id);
        self.vectors.insert(row, (id, vector));
    }

    pub fn remove_vector(&mut self, row: u32) {
        self.strays.remove(&row);
        let Some((id, _)) = self.vectors.remove(&row) else { return };
        if let Some(word) = &mut self.words[id as usize] {
            word.row = None;
            self.unembedded.insert(id);
        }
    }

    pub fn remove_vectors(&mut self) {
        self.strays.clear();
        self.vectors.keys().copied().collect::<Vec<_>>().into_iter().for_each(|row| self.remove_vector(row));
    }
}
