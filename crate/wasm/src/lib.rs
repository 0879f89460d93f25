//! The engine and the IndexedDB store as JavaScript sees them. This crate converts values and holds no
//! rule about memory.

mod engine;
mod indexed_db;

use std::alloc::System;

use cap::Cap;
use purrsist_engine::Error;
use serde::Serialize;
use wasm_bindgen::prelude::*;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// The bytes that all engines hold now. Linear memory never shrinks, so its length cannot tell.
#[wasm_bindgen(js_name = heapBytes)]
pub fn heap_bytes() -> usize {
    HEAP.allocated()
}

/// Tells `report` the text of a panic, which the trap that follows it does not carry.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(report: js_sys::Function) {
    thread_local!(static REPORT: std::cell::OnceCell<js_sys::Function> = const { std::cell::OnceCell::new() });
    REPORT.with(|slot| drop(slot.set(report)));
    std::panic::set_hook(Box::new(|panic| {
        REPORT.with(|slot| drop(slot.get().map(|f| f.call1(&JsValue::NULL, &panic.to_string().into()))));
    }));
}

/// An error as the plain `{ code, message }` that the package turns into a `MemoryError`.
fn thrown(error: Error) -> JsValue {
    #[derive(Serialize)]
    struct Thrown<'a> {
        code: &'a str,
        message: &'a str,
    }
    serde_wasm_bindgen::to_value(&Thrown { code: error.code.as_str(), message: &error.message })
        .unwrap_or_else(JsValue::from)
}
