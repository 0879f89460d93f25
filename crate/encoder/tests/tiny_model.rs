//! The reader and the forward pass on a model small enough to damage in every byte.
//! The real model is tested as wasm, in `tests/node/encoder.test.js`.

use purrsist_encoder::{Encoder, Error, OnnxReader, Settings, Tokenizer, WordPiece};

const VOCABULARY: &[u8] = b"[UNK]\n[CLS]\n[SEP]\ncat\n##s\ndog\n";
const SETTINGS: Settings = Settings { heads: 1, window: 6, epsilon: 1e-12 };

fn varint(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value > 127 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn field(number: usize, contents: &[u8]) -> Vec<u8> {
    [varint(number << 3 | 2), varint(contents.len()), contents.to_vec()].concat()
}

fn tensor(name: &str, element: u8, dims: &[u8], data: &[u8]) -> Vec<u8> {
    field(5, &[field(1, dims), vec![2 << 3, element], field(8, name.as_bytes()), field(9, data)].concat())
}

fn floats(name: &str, len: u8) -> Vec<u8> {
    tensor(
        name,
        1,
        &[len],
        &(0..len).flat_map(|i| (0.01 + f32::from(i) / 99.0).to_le_bytes()).collect::<Vec<_>>(),
    )
}

/// One layer, eight wide.
fn model() -> Vec<u8> {
    let noise = |len: usize| (0..len).map(|i| (i * i * 31 + i * 7) as u8).collect::<Vec<_>>();
    let mut graph = Vec::new();
    for table in ["word", "position", "token_type"] {
        let name = format!("embeddings.{table}_embeddings.weight");
        graph.push(tensor(&format!("{name}_quantized"), 2, &[6, 8], &noise(48)));
        graph.extend([
            floats(&format!("{name}_scale"), 1),
            tensor(&format!("{name}_zero_point"), 2, &[], &[128]),
        ]);
    }
    for norm in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        graph.extend(["weight", "bias"].map(|part| floats(&format!("{norm}.LayerNorm.{part}"), 8)));
    }
    let attention =
        ["self.query", "self.key", "self.value", "output.dense"].map(|part| format!("attention.{part}"));
    for (i, linear) in
        attention.into_iter().chain(["intermediate.dense".into(), "output.dense".into()]).enumerate()
    {
        let (node, matrix) = (format!("/encoder/layer.0/{linear}/MatMul_quant"), format!("m{i}_quantized"));
        let node = [
            field(1, b"x"),
            field(1, matrix.as_bytes()),
            field(3, node.as_bytes()),
            field(4, b"MatMulInteger"),
        ];
        graph.extend([field(1, &node.concat()), tensor(&matrix, 3, &[8, 8], &noise(64))]);
        graph.extend([
            floats(&format!("m{i}_scale"), 8),
            tensor(&format!("m{i}_zero_point"), 3, &[8], &[0; 8]),
        ]);
        graph.push(floats(&format!("encoder.layer.0.{linear}.bias"), 8));
    }
    field(7, &graph.concat())
}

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
