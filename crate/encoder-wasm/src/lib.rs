//! The encoder as a wasm module of its own. It converts values and holds no rule.

use purrsist_encoder::{OnnxReader, Settings, WordPiece};
use sha2::{Digest, Sha256};
use wasm_bindgen::prelude::*;

/// Takes a model's weights as they arrive.
#[wasm_bindgen]
pub struct WeightsReader(OnnxReader);

#[wasm_bindgen]
impl WeightsReader {
    #[wasm_bindgen(constructor)]
    pub fn new(size: usize) -> Self {
        Self(OnnxReader::new(size))
    }

    pub fn push(&mut self, chunk: &[u8]) -> Result<(), JsError> {
        Ok(self.0.push(chunk)?)
    }

    /// Consumes the reader, also when it fails.
    pub fn finish(
        self,
        vocabulary: &[u8],
        heads: usize,
        window: usize,
        epsilon: f32,
    ) -> Result<Encoder, JsError> {
        let model = self.0.finish(Settings { heads, window, epsilon })?;
        Ok(Encoder(purrsist_encoder::Encoder::new(WordPiece::new(vocabulary)?, model)?))
    }
}

#[wasm_bindgen]
pub struct Encoder(purrsist_encoder::Encoder);

#[wasm_bindgen]
impl Encoder {
    pub fn dimensions(&self) -> usize {
        self.0.dimensions()
    }

    pub fn tokenize(&self, text: &str) -> Vec<u32> {
        self.0.tokenize(text)
    }

    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>, JsError> {
        Ok(self.0.embed(text)?)
    }
}

/// For pages served over plain HTTP, which have no `crypto.subtle`.
#[wasm_bindgen]
pub fn sha256(bytes: &[u8]) -> Vec<u8> {
    Sha256::digest(bytes).to_vec()
}

/// How far this binary's SIMD kernels are from the reference kernels.
#[wasm_bindgen(js_name = compareKernels)]
pub fn compare_kernels(seed: u32) -> Vec<f32> {
    purrsist_encoder::compare_kernels(seed).to_vec()
}
