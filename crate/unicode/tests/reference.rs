//! Compares this crate with the sources of its tables.

use purrsist_unicode::{Category, category, is_combining_mark, lower_case, nfd, nfkc, simplified};
use unicode_categories::UnicodeCategories;
use unicode_normalization::{UnicodeNormalization, char as reference};

fn compare(text: &[char]) {
    let chars = || text.iter().copied();
    assert_eq!(nfd(chars()), chars().nfd().collect::<Vec<_>>(), "NFD of {text:?}");
    assert_eq!(nfkc(chars()), chars().nfkc().collect::<Vec<_>>(), "NFKC of {text:?}");
}

#[test]
fn every_code_point_is_classed_and_normalised_as_the_reference_does() {
    for c in '\0'..=char::MAX {
        assert_eq!(is_combining_mark(c), reference::is_combining_mark(c), "{c:?}");
        compare(&[c]);
        if reference::is_combining_mark(c) {
            compare(&['a', '\u{301}', c, '\u{323}']);
        }
    }
}

#[test]
fn mixtures_of_letters_their_parts_and_marks_are_normalised_as_the_reference_does() {
    let decomposed = |c: char| [c].into_iter().nfkd().collect::<Vec<_>>();
    let letters: Vec<_> =
        ('\0'..'\u{ac40}').chain('\u{f900}'..'\u{1f000}').filter(|c| decomposed(*c) != [*c]).collect();
    let marks: Vec<_> =
        ('\0'..'\u{1f000}').filter(|c| reference::canonical_combining_class(*c) > 0).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50_000 {
        let mut text = Vec::new();
        for _ in 0..random.usize(1..6) {
            let letter = letters[random.usize(..letters.len())];
            match random.u8(..6) {
                0 => text.push(letter),
                1 => text.extend(decomposed(letter)),
                2 => text.push(marks[random.usize(..marks.len())]),
                3 => text.push(random.char('\u{300}'..'\u{346}')),
                4 => text.push(random.char('\u{1100}'..'\u{11c4}')),
                _ => text.extend(decomposed(random.char('\u{ac00}'..='\u{d7a3}'))),
            }
        }
        compare(&text);
        random.shuffle(&mut text);
        compare(&text);
    }
}

#[test]
fn two_planes_and_the_ends_of_the_rest_have_the_case_and_the_category_of_the_reference() {
    for c in ('\0'..=char::MAX).filter(|c| *c < '\u{20000}' || !(0x200..0xfff0).contains(&(*c as u16))) {
        let text = format!("{c}Σ A{c}Σ AΣ{c}A");
        assert_eq!(lower_case(&text), text.to_lowercase(), "{c:?}");
        let is = [Category::Other, Category::NonspacingMark, Category::Punctuation]
            .map(|is| category(c) == Some(is));
        assert_eq!(is, [c.is_other(), c.is_mark_nonspacing(), c.is_punctuation()], "{c:?}");
    }
}

#[test]
fn every_listed_traditional_character_is_simplified() {
    for pair in include_str!("../traditional.txt").split_ascii_whitespace() {
        assert_eq!(pair.chars().next().and_then(simplified), pair.chars().nth(1), "{pair}");
    }
    assert_eq!(simplified('简'), None);
}
