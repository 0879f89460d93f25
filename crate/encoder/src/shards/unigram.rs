//! SentencePiece's Unigram tokenizer, with the same ids as Hugging Face's `tokenizers` library.

use crate::{Tokenizer, Vocabulary};
use purrsist_bert::error::Error;

use super::normalizer::Normalizer;

/// What the vocabulary puts before a piece that begins a word.
const BEGINS: char = '▁';
/// How much less likely than the rarest piece an unknown character is.
const UNKNOWN_PENALTY: f64 = 10.0;
/// In bytes. It bounds the work for each character.
const LONGEST_PIECE: usize = 256;
const MOST_MARKERS: usize = 256;

pub(crate) struct Unigram {
    pieces: Vocabulary,
    /// Log probabilities. In 32 bits, they would break the ties in a run of one character differently.
    scores: Vec<f64>,
    unknown_score: f64,
    normalizer: Normalizer,
    unknown: u32,
    ends: [u32; 2],
    markers: Vec<u32>,
}

/// The last piece of the best spelling of a word's first bytes.
#[derive(Clone, Copy)]
struct Step {
    score: f64,
    start: usize,
    id: u32,
}

impl Unigram {
    /// `scores` has eight bytes for each line of `pieces`.
    pub fn new(pieces: &[u8], scores: &[u8], normalizer: &[u8], markers: &[u32]) -> Result<Self, Error> {
        let pieces = Vocabulary::new(pieces);
        let scores: Vec<_> = scores.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        if pieces.longest > LONGEST_PIECE || !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::new("its vocabulary has a piece of over 256 bytes, or one with no score"));
        }
        let is_piece = |&id: &u32| {
            (id as usize) < pieces.count()
                && str::from_utf8(pieces.line(id)).is_ok_and(|text| !text.is_empty())
        };
        let usable = markers.len() <= MOST_MARKERS && markers.iter().all(is_piece);
        let (true, &[unknown, start, end, ..]) = (usable, markers) else {
            return Err(Error::new("its markers must be the ids of 3 to 256 pieces"));
        };
        Ok(Self {
            unknown_score: scores.iter().copied().fold(0.0, f64::min) - UNKNOWN_PENALTY,
            normalizer: Normalizer::new(normalizer)?,
            ends: [start, end],
            markers: markers.to_vec(),
            pieces,
            scores,
            unknown,
        })
    }

    fn push_words(&self, text: &str, ids: &mut Vec<u32>) {
        for word in self.normalizer.apply(text).split_whitespace() {
            for part in word.strip_prefix(BEGINS).unwrap_or(word).split(BEGINS) {
                self.push_pieces(&format!("{BEGINS}{part}"), ids);
            }
        }
    }

    /// Takes the likeliest spelling. A run of unknown characters is one token.
    fn push_pieces(&self, word: &str, ids: &mut Vec<u32>) {
        let mut best: Vec<Option<Step>> = vec![None; word.len() + 1];
        for (start, first) in word.char_indices() {
            let so_far = best[start].map_or(0.0, |step| step.score);
            for len in first.len_utf8()..=(word.len() - start).min(self.pieces.longest.max(4)) {
                let Some(piece) = word.get(start..start + len) else { continue };
                let (id, score) = match self.pieces.id("", piece) {
                    Some(id) => (id, self.scores[id as usize]),
                    None if len == first.len_utf8() => (self.unknown, self.unknown_score),
                    None => continue,
                };
                let score = score + so_far;
                if best[start + len].is_none_or(|step| score > step.score) {
                    best[start + len] = Some(Step { score, start, id });
                }
            }
        }
        let (before, mut end) = (ids.len(), word.len());
        while let Some(Step { start, id, .. }) = best[end] {
            if id != self.unknown || ids[before..].last() != Some(&id) {
                ids.push(id);
            }
            end = start;
        }
        ids[before..].reverse();
    }
}

impl Tokenizer for Unigram {
    fn vocabulary(&self) -> usize {
        self.pieces.count()
    }

    fn ends(&self) -> [u32; 2] {
        self.ends
    }

    fn split(&self, text: &str) -> Vec<u32> {
        let (mut ids, mut done) = (Vec::new(), 0);
        for (at, _) in text.char_indices() {
            let here = |&&id: &&u32| at >= done && text.as_bytes()[at..].starts_with(self.pieces.line(id));
            if let Some(&id) = self.markers.iter().find(here) {
                self.push_words(&text[done..at], &mut ids);
                ids.push(id);
                done = at + self.pieces.line(id).len();
            }
        }
        self.push_words(&text[done..], &mut ids);
        ids
    }
}
