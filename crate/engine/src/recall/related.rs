//! Walking the passages of the words that are near a vector, the nearest words first.
//!
//! In a large memory the walk is bounded. The bound counts only visible passages, and never parts two words
//! that are equally near, so neither a hidden record nor the order of the vocabulary has a say.

use purrsist_scan::{Direction, Posting, descending};

use super::visible::Visible;

/// The uses of words after which a walk in a large memory ends.
const MOST_USES: usize = 5_000;

/// `level` turns a cosine into how near a word is, where 0 is unrelated. `left_out` are places of word vectors.
pub fn each_related(
    query: Direction,
    visible: &Visible,
    floor_if_large: f32,
    level: &dyn Fn(f32) -> u8,
    left_out: &[u32],
    visit: &mut dyn FnMut(u8, &[Posting]),
) {
    let vocabulary = &visible.index.vocabulary;
    let mut related = Vec::new();
    let floor = visible.is_large().then(|| visible.index.uncalibrated(floor_if_large));
    for (cosine, place) in vocabulary.cosines(query, floor) {
        let level = level(visible.index.calibrated(cosine));
        if level > 0 {
            related.push((level, place));
        }
    }
    let (mut postings, mut uses, mut last) = (Vec::new(), 0, 0);
    for (level, place) in descending(&related) {
        if visible.is_large() && uses > MOST_USES && level != last {
            break;
        }
        let Some(word) = vocabulary.word_at(place).filter(|_| !left_out.contains(&place)) else { continue };
        word.postings.shown(&visible.shown, &mut postings);
        postings.retain(|posting| visible.index.passage(posting.slot).languages.may_have_english());
        if !postings.is_empty() {
            visit(level, &postings);
            (uses, last) = (uses + postings.len(), level);
        }
    }
}
