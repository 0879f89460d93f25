//! The encoder for converted models, as a wasm module of its own. It converts values and holds no rule.

use purrsist_encoder::shards::{Reader, Shape, Splitting};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The `shape` of a manifest, whose types the host has checked.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Fields;

    #[wasm_bindgen(method, indexing_getter)]
    fn count(this: &Fields, name: &str) -> usize;
    #[wasm_bindgen(method, indexing_getter)]
    fn number(this: &Fields, name: &str) -> f32;
    #[wasm_bindgen(method, indexing_getter)]
    fn flag(this: &Fields, name: &str) -> bool;
    #[wasm_bindgen(method, indexing_getter)]
    fn text(this: &Fields, name: &str) -> String;
    #[wasm_bindgen(method, indexing_getter)]
    fn ids(this: &Fields, name: &str) -> Vec<u32>;
}

/// Takes a model's shards as they arrive.
#[wasm_bindgen]
pub struct ShardReader(Reader);

#[wasm_bindgen]
impl ShardReader {
    #[wasm_bindgen(constructor)]
    pub fn new(shape: &Fields, tokenizer: &Fields, size: usize) -> Result<Self, JsError> {
        let splitting = if tokenizer.text("type") == "unigram" {
            Splitting::Unigram {
                normalizer_bytes: tokenizer.count("normalizerBytes"),
                markers: tokenizer.ids("markers"),
            }
        } else {
            Splitting::WordPiece {
                lower_case: tokenizer.flag("lowerCase"),
                strip_accents: tokenizer.flag("stripAccents"),
            }
        };
        let shape = Shape {
            dimensions: shape.count("dimensions"),
            intermediate: shape.count("intermediate"),
            layers: shape.count("layers"),
            heads: shape.count("heads"),
            window: shape.count("window"),
            epsilon: shape.number("epsilon"),
            first_token: shape.text("pooling") == "cls",
            word_bits: shape.count("wordBits"),
            pieces: tokenizer.count("pieces"),
            piece_bytes: tokenizer.count("pieceBytes"),
            splitting,
        };
        Ok(Self(Reader::new(shape, size)?))
    }

    pub fn push(&mut self, chunk: &[u8]) -> Result<(), JsError> {
        Ok(self.0.push(chunk)?)
    }

    /// Consumes the reader, also when it fails.
    pub fn finish(self) -> Result<Encoder, JsError> {
        Ok(Encoder(self.0.finish()?))
    }
}

#[wasm_bindgen]
pub struct Encoder(purrsist_encoder::Encoder);

#[wasm_bindgen]
impl Encoder {
    pub fn tokenize(&self, text: &str) -> Vec<u32> {
        self.0.tokenize(text)
    }

    pub fn embed(&mut self, prefix: &str, text: &str) -> Result<Vec<f32>, JsError> {
        Ok(self.0.embed_after(prefix, text)?)
    }
}
