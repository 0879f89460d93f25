//! Arabic.

use rust_stemmers::{Algorithm, Stemmer};

use super::Language;

pub const ARABIC: Language = Language {
    stop_words: "في من على الى عن مع ما ماذا متى اين كيف هل كم هو هي انا انت نحن هذا هذه ذلك التي الذي و او لا ان كان",
    // The hamza on an alif is often left out.
    variant: |c| matches!(c, 'أ' | 'إ' | 'آ' | 'ٱ').then_some('ا'),
    // Vowel marks, and the stroke that lengthens a word.
    is_optional: |c| matches!(c, '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{640}'),
    stem: |word| {
        let is_arabic = word.starts_with(|c| matches!(c, '\u{621}'..='\u{64a}'));
        is_arabic.then(|| Stemmer::create(Algorithm::Arabic).stem(word).into_owned())
    },
    ..Language::EMPTY
};
