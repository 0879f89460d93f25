//! Writes the data of `std`, two Unicode crates and `traditional.txt` in the form that `src/table.rs` reads.
//!
//! Numbers are differences from the row above, and each column is a file, because that compresses best.

use std::collections::BTreeMap;
use std::path::Path;

use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{
    canonical_combining_class, compose, decompose_canonical, decompose_compatible, is_combining_mark,
};

/// Zigzag varints.
#[derive(Default)]
struct Column(Vec<u8>);

impl Column {
    fn push(&mut self, number: i32) {
        let mut rest = ((number << 1) ^ (number >> 31)) as u32;
        while rest >= 0x80 {
            self.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.0.push(rest as u8);
    }
}

fn write(name: &str, rows: &[(char, Vec<u32>)]) {
    let [mut keys, mut lengths, mut values] = <[Column; 3]>::default();
    let (mut last_key, mut above) = (0, [0; 32]);
    for (key, row) in rows {
        keys.push(*key as i32 - std::mem::replace(&mut last_key, *key as i32));
        lengths.push(row.len() as i32);
        for (value, above) in row.iter().zip(&mut above) {
            values.push(*value as i32 - std::mem::replace(above, *value as i32));
        }
    }
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets it");
    for (part, column) in [("keys", keys), ("lengths", lengths), ("values", values)] {
        std::fs::write(Path::new(&folder).join(format!("{name}.{part}")), column.0).expect("it is writable");
    }
}

/// The two characters that compose to `c`, whose full decomposition is `parts`.
fn pair(c: char, parts: &[char]) -> Option<(char, char)> {
    let composed = |parts: &[char]| parts.iter().copied().nfc().next();
    let mut pairs = (1..parts.len()).filter_map(|at| composed(&parts[..at]).zip(composed(&parts[at..])));
    pairs.find(|&(first, second)| compose(first, second) == Some(c))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=traditional.txt");
    write_normalisation();
    write_each("lower", |c| c.to_lowercase().ne([c]).then(|| c.to_lowercase().map(u32::from).collect()));
    // `std` shows these two properties only through the sigma that it chooses.
    let ends_word = |before: &str, c| format!("{before}{c}Σ").to_lowercase().ends_with('ς');
    write_each("cased", |c| ends_word("A", c).then(|| vec![ends_word("", c).into()]));
    write_each("categories", |c| {
        let categories =
            [c.is_other_control() || c.is_other_format(), c.is_mark_nonspacing(), c.is_punctuation()];
        Some(vec![categories.iter().position(|is| *is)? as u32])
    });
    // The pairs are from the character table of OpenCC (https://github.com/BYVoid/OpenCC, Apache-2.0).
    let pairs = include_str!("traditional.txt").split_ascii_whitespace();
    let pairs: BTreeMap<_, _> =
        pairs.filter_map(|pair| pair.chars().next().zip(pair.chars().nth(1))).collect();
    write_each("simplified", |c| Some(vec![u32::from(*pairs.get(&c)?)]));
}

/// The planes that this leaves out hold only ideographs and private use.
fn write_each(name: &str, row: impl Fn(char) -> Option<Vec<u32>>) {
    let all = ('\0'..'\u{20000}').chain('\u{e0000}'..'\u{e1000}');
    write(name, &all.filter_map(|c| Some((c, row(c)?))).collect::<Vec<_>>());
}

fn write_normalisation() {
    let [mut marks, mut canonical, mut compatible, mut pairs] = <[Vec<(char, Vec<u32>)>; 4]>::default();
    let numbers = |parts: &[char]| parts.iter().map(|part| *part as u32).collect();
    let (mut strict, mut loose) = (Vec::new(), Vec::new());
    // Hangul syllables follow from arithmetic.
    for c in ('\0'..'\u{ac00}').chain('\u{d7a4}'..=char::MAX) {
        let class = canonical_combining_class(c);
        if is_combining_mark(c) {
            marks.push((c, vec![class.into()]));
        } else {
            assert_eq!(class, 0, "only marks have a combining class");
        }
        strict.clear();
        loose.clear();
        decompose_canonical(c, |part| strict.push(part));
        decompose_compatible(c, |part| loose.push(part));
        if strict != [c] {
            canonical.push((c, numbers(&strict)));
            pairs.extend(pair(c, &strict).map(|(first, second)| (second, numbers(&[first, c]))));
        }
        if loose != strict {
            compatible.push((c, numbers(&loose)));
        }
    }
    pairs.sort();
    write("marks", &marks);
    write("canonical", &canonical);
    write("compatible", &compatible);
    write("pairs", &pairs);
}
