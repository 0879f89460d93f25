//! What the targets share. `README.md` says how to run them.

pub mod host;
pub mod mutate;
pub mod sample;

use std::fs;
use std::path::Path;

/// Puts a target's first inputs where `cargo fuzz` keeps its corpus. Made at each start, they follow the formats.
pub fn plant(target: &str, seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
}

/// The seeds in a text file, which has one on each line. `⏎` stands for a line break within a seed.
pub fn lines(file: &str) -> impl Iterator<Item = String> {
    file.lines().map(|line| line.replace('⏎', "\n"))
}
