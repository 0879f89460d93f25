//! Visits the postings of the words whose vectors are near a given vector, the nearest words first.
//!
//! In a large memory it stops early. It counts only visible postings, and never stops between two words that are
//! equally near. So neither a hidden record nor the order of the vocabulary can change the result.

use purrsist_scan::{Posting, VectorRef, descending};

use super::visible::Visible;

/// In a large memory, the walk stops after this many postings.
const MOST_USES: usize = 5_000;

/// `level` turns a cosine into a closeness, where 0 is unrelated. `left_out` has the positions of the word vectors to
/// skip.
pub fn each_related(
    query: VectorRef,
    visible: &Visible,
    floor_if_large: f32,
    level: &dyn Fn(f32) -> u8,
    left_out: &[u32],
    visit: &mut dyn FnMut(u8, &[Posting]),
) {
    let vocabulary = &visible.index.vocabulary;
    let mut related = Vec::new();
    let floor = visible.is_large().then(|| visible.index.uncalibrated(floor_if_large));
    for (cosine, position) in vocabulary.cosines(query, floor) {
        let level = level(visible.index.calibrated(cosine));
        if level > 0 {
            related.push((level, position));
        }
    }
    let (mut postings, mut uses, mut last) = (Vec::new(), 0, 0);
    for (level, position) in descending(&related) {
        if visible.is_large() && uses > MOST_USES && level != last {
            break;
        }
        let Some(word) = vocabulary.word_at(position).filter(|_| !left_out.contains(&position)) else {
            continue;
        };
        word.postings.shown(&visible.shown, &mut postings);
        postings.retain(|posting| visible.index.passage(posting.slot).languages.may_have_english());
        if !postings.is_empty() {
            visit(level, &postings);
            (uses, last) = (uses + postings.len(), level);
        }
    }
}
