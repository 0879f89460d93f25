//! The reader and the forward pass on a model small enough to damage in every byte.
//! The real model is tested as wasm, in `tests/node/encoder.test.js`.

mod tiny;

use purrsist_encoder::{Encoder, Error, OnnxReader, Settings, Tokenizer, WordPiece};
use tiny::{VOCABULARY, model};

const SETTINGS: Settings = Settings { heads: 1, window: 6, epsilon: 1e-12 };

fn load(file: &[u8], chunk: usize, settings: Settings) -> Result<Encoder, Error> {
    let mut reader = OnnxReader::new(file.len());
    file.chunks(chunk).try_for_each(|chunk| reader.push(chunk))?;
    Encoder::new(WordPiece::new(VOCABULARY)?, reader.finish(settings)?)
}

#[test]
fn a_file_read_byte_by_byte_gives_the_same_model() {
    let embed = |chunk| load(&model(), chunk, SETTINGS).unwrap().embed("Cats dog").unwrap();
    assert_eq!(embed(1), embed(1 << 20));
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let file = model();
    for len in 0..file.len() {
        assert!(load(&file[..len], 64, SETTINGS).is_err(), "cut at {len}");
    }
}

#[test]
fn a_file_with_any_byte_changed_is_refused_or_gives_finite_vectors() {
    let file = model();
    let mut refused = 0;
    for at in 0..file.len() {
        for byte in [0, 0x7f, 0xff, file[at] ^ 1, file[at] ^ 8, file[at] ^ 0x80] {
            let mut damaged = file.clone();
            damaged[at] = byte;
            match load(&damaged, 64, SETTINGS).and_then(|mut encoder| encoder.embed("cats dog cat dogs")) {
                Ok(vector) => assert!(vector.iter().all(|value| value.is_finite())),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > file.len());
}

#[test]
fn settings_and_vocabularies_that_do_not_fit_the_weights_are_refused() {
    for (heads, window) in [(0, 6), (2, 6), (usize::MAX, 6), (1, 2), (1, 7)] {
        assert!(load(&model(), 64, Settings { heads, window, ..SETTINGS }).is_err());
    }
    assert!(WordPiece::new(b"<html>").is_err() && WordPiece::new(b"\xff").is_err());
    let mut reader = OnnxReader::new(model().len());
    reader.push(&model()).unwrap();
    let larger = WordPiece::new(&[VOCABULARY, b"bird\n"].concat()).unwrap();
    assert!(Encoder::new(larger, reader.finish(SETTINGS).unwrap()).is_err());
}

#[test]
fn a_word_that_cannot_be_spelt_to_its_end_is_one_unknown_token() {
    assert_eq!(WordPiece::new(VOCABULARY).unwrap().split("CÀTS catsx dog"), [3, 4, 0, 5]);
}
