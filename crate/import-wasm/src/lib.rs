//! The importer, as a wasm module that loads on demand. It converts values and holds no rule.

use purrsist_import::{Batch, Error, Format, Options, PIECE_BYTES};
use serde_json::json;
use wasm_bindgen::prelude::*;

/// Thrown as JSON text: `{ code, message }`.
fn thrown(Error { code, message }: Error) -> String {
    json!({ "code": code, "message": message }).to_string()
}

#[wasm_bindgen(js_name = pieceBytes)]
pub fn piece_bytes() -> usize {
    PIECE_BYTES
}

#[wasm_bindgen]
pub struct Importer(purrsist_import::Importer);

#[wasm_bindgen]
impl Importer {
    #[wasm_bindgen(constructor)]
    pub fn new(
        format: Option<String>,
        scope: Option<String>,
        infer: Option<bool>,
        from_user: Option<String>,
    ) -> Result<Self, String> {
        let format = format.as_deref().map(Format::parse).transpose().map_err(thrown)?;
        purrsist_import::Importer::new(Options { format, scope, infer, from_user }).map(Self).map_err(thrown)
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.0.push(bytes).map_err(thrown)
    }

    /// Gives the format's name.
    pub fn finish(&mut self) -> Result<String, String> {
        self.0.finish().map(|format| format.name().to_owned()).map_err(thrown)
    }

    pub fn notes(&self) -> Vec<String> {
        self.0.notes()
    }

    /// A batch as JSON text.
    #[wasm_bindgen(js_name = nextBatch)]
    pub fn next_batch(&mut self) -> Option<String> {
        let batch = match self.0.next_batch()? {
            Batch::Lines { text, last } => json!({ "text": text, "last": last }),
            Batch::Records { args, labels, skips } => {
                let skips: Vec<_> =
                    skips.into_iter().map(|skip| json!([skip.reason, skip.example])).collect();
                json!({ "args": args, "labels": labels, "skips": skips })
            }
        };
        Some(batch.to_string())
    }
}
