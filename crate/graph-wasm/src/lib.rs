//! Building a segment of the vector graph. The default model needs none, so this is a module that loads on demand.

use wasm_bindgen::prelude::*;

/// It blocks for seconds, so hosts call it in a second worker.
#[wasm_bindgen(js_name = buildGraph)]
pub fn build_graph(input: &[u8]) -> Result<Vec<u8>, JsError> {
    purrsist_scan::hnsw::build(input).ok_or_else(|| JsError::new("The data is not that of a graph job."))
}
