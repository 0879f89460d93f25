//! Every word in the memory: where it occurs, its stem, and its own vector for soft matching.
//!
//! Postings belong to words rather than stems, so that it is known exactly when a word's last use
//! is erased. Its vector, the only row that spells it, is then erased too.

use std::ops::Range;
use std::rc::Rc;

use purrsist_scan::{Dictionary, Posting, Postings, Unpacker};

use super::Slot;
use super::cache::make_room;
use super::word_vectors::WordVectors;
use crate::language;
use crate::language::{LanguageSet, LanguageVotes, Scripts, Traits};

pub type WordId = u32;

pub struct Word {
    pub text: Rc<str>,
    pub postings: Postings,
    pub(super) traits: Traits,
    /// The languages that the word is evidence of.
    languages: LanguageSet,
    /// Where its vector is among the word vectors.
    pub vector: Option<u32>,
}

#[derive(Default)]
pub struct Vocabulary {
    pub(super) words: Vec<Option<Word>>,
    free: Vec<WordId>,
    ids: Dictionary,
    /// The words that differ from their stem, by that stem.
    inflections: Dictionary,
    pub(super) word_vectors: WordVectors,
}

/// Whether a word means enough by itself to be worth a vector, to a model that reads these scripts. Only English
/// words do: the multilingual model gives lone German and French words cosines of up to 0.9, whatever they mean.
pub fn is_soft(word: &str, scripts: Scripts) -> bool {
    let letters = word.chars().count();
    (3..=24).contains(&letters)
        && word.chars().all(|c| c.is_ascii_alphabetic() && scripts.has(c))
        && !language::is_stop(word)
}

impl Vocabulary {
    /// Indexes a passage. Returns its length in words, its traits, and the languages that it may be in.
    pub fn add(&mut self, slot: Slot, passage: &str) -> (usize, Traits, LanguageSet) {
        let (mut ids, mut traits, mut votes) = (Vec::new(), Traits::default(), LanguageVotes::default());
        let sentences =
            if passage.contains(['?', '？']) { language::sentences(passage) } else { Vec::new() };
        for sentence in sentences
            .iter()
            .map(|range| &passage[range.clone()])
            .chain(sentences.is_empty().then_some(passage))
        {
            let asks = !sentences.is_empty() && sentence.contains(['?', '？']);
            language::words(sentence, |word| ids.push(self.intern(word) << 1 | u32::from(asks)));
        }
        let length = ids.len();
        for (_, digits) in language::spellings::grouped_numbers(passage) {
            ids.push(self.intern(&digits) << 1);
        }
        ids.sort_unstable();
        for uses in ids.chunk_by(|a, b| a >> 1 == b >> 1) {
            if let Some(word) = &mut self.words[(uses[0] >> 1) as usize] {
                word.postings.push(Posting {
                    slot,
                    count: uses.len().min(127) as u8,
                    only_in_questions: uses[0] & 1 == 1,
                });
                traits = traits.join(word.traits);
                votes.add(word.languages);
            }
        }
        (length, traits, votes.languages())
    }

    fn intern(&mut self, word: &str) -> WordId {
        self.id_of(word.as_bytes())
            .unwrap_or_else(|| self.enter(word, &language::stem(word), Traits::of(word)))
    }

    pub(super) fn id_of(&self, word: &[u8]) -> Option<WordId> {
        self.ids.find(word, &|id| self.word(id).is_some_and(|known| known.text.as_bytes() == word))
    }

    /// Adds the words of a snapshot, whose passages have these slots.
    pub(super) fn append(&mut self, mut words: Unpacker, slots: Range<Slot>) {
        while words.has_more() {
            let (word, [kept, traits], ending, postings) =
                (words.bytes(), words.numbers(), words.bytes(), words.bytes());
            let id = self.id_of(word).unwrap_or_else(|| {
                let word = str::from_utf8(word).unwrap_or_default();
                let stem =
                    [word.get(..kept as usize).unwrap_or(word), str::from_utf8(ending).unwrap_or_default()];
                self.enter(word, &stem.concat(), (traits as u8).into())
            });
            if let Some(word) = &mut self.words[id as usize] {
                word.postings.append(postings, slots.clone());
            }
        }
    }

    /// Adds a word that is not here yet.
    fn enter(&mut self, word: &str, stem: &str, traits: Traits) -> WordId {
        let id = self.free.pop().unwrap_or_else(|| {
            make_room(&mut self.words, 1);
            self.words.push(None);
            self.words.len() as WordId - 1
        });
        if stem != word {
            self.inflections.insert(stem.as_bytes(), id);
        }
        if is_soft(word, self.word_vectors.scripts) {
            self.word_vectors.waiting.insert(id);
        }
        self.ids.insert(word.as_bytes(), id);
        let (text, languages) = (word.into(), LanguageSet::of_term(word));
        self.words[id as usize] =
            Some(Word { traits, languages, text, postings: Postings::default(), vector: None });
        id
    }

    pub(super) fn word(&self, id: WordId) -> Option<&Word> {
        self.words.get(id as usize)?.as_ref()
    }

    pub fn find(&self, word: &str) -> Option<&Word> {
        self.word(self.id_of(word.as_bytes())?)
    }

    pub fn all(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().flatten()
    }

    /// Every word with this stem.
    pub fn forms(&self, stem: &str) -> impl Iterator<Item = &Word> {
        let has_it = |word: &&Word| language::stem(&word.text) == stem;
        let inflections =
            self.inflections.find_all(stem.as_bytes(), &|id| self.word(id).filter(has_it).is_some());
        self.find(stem)
            .filter(has_it)
            .into_iter()
            .chain(inflections.into_iter().filter_map(|id| self.word(id)))
    }

    /// Drops the words that no live passage holds. With `compact`, drops all dead postings too.
    pub fn prune(&mut self, is_live: &dyn Fn(Slot) -> bool, compact: bool) {
        for id in 0..self.words.len() {
            let unused = |word: &mut Word| !word.postings.iter().any(|posting| is_live(posting.slot));
            if let Some(word) = self.words[id].take_if(unused) {
                self.forget(id as WordId, &word);
            } else if let (true, Some(word)) = (compact, &mut self.words[id]) {
                word.postings.retain(is_live);
            }
        }
    }

    fn forget(&mut self, id: WordId, word: &Word) {
        self.ids.remove(word.text.as_bytes(), id);
        self.word_vectors.waiting.remove(&id);
        if let Some(position) = word.vector {
            self.word_vectors.abandon(position);
        }
        self.inflections.remove(language::stem(&word.text).as_bytes(), id);
        self.free.push(id);
    }
}
