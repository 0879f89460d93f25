//! Model files and tokenizers. The input's parts are separated by `SEPARATOR`, and the first is a letter and a text:
//!
//! - `o`: an ONNX file follows, then a vocabulary. Two bytes give the heads and the window.
//! - `w` and `u`: a converted model with a WordPiece or a Unigram tokenizer. Its shape follows, as 32-bit numbers,
//!   then its pieces, its normaliser, and the bytes that are repeated to give its scores and weights.

#![no_main]

use libfuzzer_sys::fuzz_target;
use purrsist_encoder::shards::{Reader, Shape, Splitting};
use purrsist_encoder::{Encoder, Error, OnnxReader, Settings, WordPiece};
use purrsist_fuzz::plant;

#[path = "../../crate/encoder/tests/tiny/mod.rs"]
mod tiny;

const SEPARATOR: &[u8] = b"\xff|\xfe";
/// A larger model is only announced. Its weights would be slow, and would reach no other code.
const MOST_BYTES: usize = 16 << 10;

fuzz_target!(init: plant("models", seeds()), |data: &[u8]| run(data));

fn seeds() -> [Vec<u8>; 3] {
    let text = "Cats [SEP] dog, cafe\u{301} 猫 <s> a";
    let numbers =
        |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let shape = |bits| numbers(&[8, 16, 1, 1, 8, bits, 0, 1e-6f32.to_bits(), 0, 1, 2]);
    // A trie that turns "a" into "b".
    let mut trie = vec![0; 98];
    (trie[97], trie[96]) = (1 << 10 | 0x100 | 97, 1 << 31);
    let normalizer = [numbers(&[4 * 98]), numbers(&trie), b"b\0".to_vec()].concat();
    let weights = b"\x11\x3c\x22\xbc\x05\x3d\x37\x3c\x01\xbd\x09\x3c";
    let pieces = "<unk>\n<s>\n</s>\n▁\n▁dog\ns\nb\n猫\n".as_bytes();
    let seed =
        |kind: char, parts: &[&[u8]]| [&[format!("{kind}{text}").as_bytes()], parts].concat().join(SEPARATOR);
    [
        seed('o', &[&tiny::model(), tiny::VOCABULARY, &[1, 6]]),
        seed('w', &[&shape(8), tiny::VOCABULARY, b"", weights]),
        seed('u', &[&shape(4), pieces, &normalizer, weights]),
    ]
}

fn parts(mut data: &[u8]) -> [&[u8]; 5] {
    [(); 5].map(|()| {
        let end = data.windows(SEPARATOR.len()).position(|window| window == SEPARATOR).unwrap_or(data.len());
        let part = &data[..end];
        data = data.get(end + SEPARATOR.len()..).unwrap_or_default();
        part
    })
}

fn run(data: &[u8]) {
    let [[kind, text @ ..], a, b, c, d] = parts(data) else { return };
    // Where chunks end must not matter, so it changes with the input.
    let chunk = 1 + data.len() % 97;
    let loaded = if *kind == b'o' { onnx(a, b, c, chunk) } else { converted(*kind, [a, b, c, d], chunk) };
    let Ok(mut encoder) = loaded else { return };
    let text = String::from_utf8_lossy(text);
    encoder.tokenize(&text);
    if let Ok(vector) = encoder.embed_after("a", &text[..text.floor_char_boundary(40)]) {
        assert!(vector.len() == encoder.dimensions() && vector.iter().all(|value| value.is_finite()));
    }
}

fn onnx(file: &[u8], vocabulary: &[u8], settings: &[u8], chunk: usize) -> Result<Encoder, Error> {
    let [heads, window] = settings.first_chunk().unwrap_or(&[1, 6]).map(usize::from);
    let mut reader = OnnxReader::new(file.len());
    file.chunks(chunk).try_for_each(|chunk| reader.push(chunk))?;
    Encoder::new(WordPiece::new(vocabulary)?, reader.finish(Settings { heads, window, epsilon: 1e-12 })?)
}

fn converted(
    kind: u8,
    [shape, pieces, normalizer, weights]: [&[u8]; 4],
    chunk: usize,
) -> Result<Encoder, Error> {
    let mut numbers = shape.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes));
    let [dimensions, intermediate, layers, heads, window, word_bits, flags, epsilon] =
        [(); 8].map(|()| numbers.next().unwrap_or(0) as usize);
    let count = pieces.split_inclusive(|byte| *byte == b'\n').count();
    let noise = |len: usize| weights.iter().copied().cycle().take(len);
    let mut file = pieces.to_vec();
    let splitting = if kind == b'u' {
        file.extend(noise(8 * count).chain(normalizer.iter().copied()));
        Splitting::Unigram { normalizer_bytes: normalizer.len(), markers: numbers.collect() }
    } else {
        Splitting::WordPiece { lower_case: flags & 1 == 0, strip_accents: flags & 2 == 0 }
    };
    let shape = Shape {
        dimensions,
        intermediate,
        layers,
        heads,
        window,
        epsilon: f32::from_bits(epsilon as u32),
        first_token: flags & 4 != 0,
        pieces: count + (flags >> 3),
        piece_bytes: pieces.len(),
        word_bits,
        splitting,
    };
    // A shape that is valid is refused for a size of 0 with the size that it takes.
    let refusal = Reader::new(shape.clone(), 0).err().unwrap();
    let message = refusal.to_string();
    let rest = message.strip_prefix("its shape takes ").ok_or(refusal)?;
    let size: usize = rest.split(' ').next().unwrap().parse().unwrap();
    let mut reader = Reader::new(shape, size)?;
    file.extend(noise(size.min(MOST_BYTES).saturating_sub(file.len())));
    file.chunks(chunk).try_for_each(|chunk| reader.push(chunk))?;
    reader.finish()
}
