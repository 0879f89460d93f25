//! Traditional Chinese characters in common use, and their simplified forms.
//!
//! The pairs are from the character table of OpenCC (<https://github.com/BYVoid/OpenCC>, Apache-2.0).

use std::sync::LazyLock;

use foldhash::HashMap;

static PAIRS: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
    let pairs = include_str!("traditional.txt").split_ascii_whitespace();
    pairs.filter_map(|pair| pair.chars().next().zip(pair.chars().nth(1))).collect()
});

pub fn simplified(c: char) -> Option<char> {
    PAIRS.get(&c).copied()
}
