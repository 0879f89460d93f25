//! ONNX Runtime as a wasm module of its own, through the web backend of `ort`. It feeds one text's
//! tokens to a model and hands back one output. The caller makes one call at a time.

#![cfg(target_arch = "wasm32")]

use std::ffi::CStr;
use std::hint::black_box;
use std::ptr::null;

use ort::AsPointer;
use ort::environment::Environment;
use ort::session::builder::SessionBuilder;
use ort::session::{OutputSelector, RunOptions, Session};
use ort::value::{DynValue, Outlet, Tensor, TensorElementType};
use ort_web::Dist;
use wasm_bindgen::prelude::*;

/// Far more than `ort-web` allocates between lending the inputs and the runtime's copying them.
const HEADROOM_BYTES: usize = 1 << 20;

/// `ort` allows one in a module's life.
#[wasm_bindgen]
pub struct Runtime(Environment);

#[wasm_bindgen]
impl Runtime {
    /// Adds `script`, a build of onnxruntime-web in `folder`, to the page.
    pub async fn start(folder: String, script: String) -> Result<Runtime, JsError> {
        ort::set_api(ort_web::api(Dist::new(folder).with_script_name(script)).await?);
        Ok(Self(ort::init().with_telemetry(false).build()?))
    }

    /// Takes an address, because bytes would be copied into linear memory, which never shrinks.
    pub async fn open(&self, url: String, webgpu: bool) -> Result<Model, JsError> {
        let mut builder = Session::builder(&self.0)?;
        require_provider(&mut builder, if webgpu { c"WebGPU" } else { c"WASM" })?;
        Ok(Model(builder.commit_from_url(url).await?))
    }
}

/// The types in `ort::ep` register as "WebGpuExecutionProvider" and the like, which `ort-web` 0.5
/// refuses. It knows only the short names, and no safe function of `ort` passes those.
#[allow(unsafe_code)]
fn require_provider(builder: &mut SessionBuilder, name: &CStr) -> ort::Result<()> {
    let append = ort::api().SessionOptionsAppendExecutionProvider;
    // SAFETY: the builder and the name outlive the call, and the null lists have a length of zero.
    unsafe { ort::Error::result_from_status(append(builder.ptr_mut(), name.as_ptr(), null(), null(), 0)) }
}

#[wasm_bindgen]
pub struct Model(Session);

#[wasm_bindgen(getter_with_clone)]
pub struct Output {
    pub shape: Vec<u32>,
    pub values: Vec<f32>,
}

#[wasm_bindgen]
impl Model {
    pub fn outputs(&self) -> Vec<String> {
        self.0.outputs().iter().map(|outlet| outlet.name().to_owned()).collect()
    }

    pub async fn run(&mut self, tokens: Vec<i32>, output: String) -> Result<Output, JsError> {
        let mut inputs = Vec::new();
        for outlet in self.0.inputs() {
            inputs.push((outlet.name().to_owned(), input(outlet, &tokens)?));
        }
        let options = RunOptions::new()?.with_outputs(OutputSelector::no_default().with(&output));
        // The inputs cross as views of linear memory, and a view is emptied when the memory grows.
        drop(black_box(Vec::<u8>::with_capacity(HEADROOM_BYTES)));

        let mut outputs = self.0.run_async(inputs, &options).await?;
        ort_web::sync_outputs(&mut outputs).await?;
        let value = outputs.get(&output).ok_or_else(|| JsError::new("the output is missing"))?;
        let (shape, values) = value.try_extract_tensor::<f32>()?;
        let shape = shape.iter().map(|&length| length as u32).collect();
        Ok(Output { shape, values: values.to_vec() })
    }
}

/// One input of the model, for a batch of one text without padding.
fn input(outlet: &Outlet, tokens: &[i32]) -> Result<DynValue, JsError> {
    let values = match outlet.name() {
        "input_ids" => tokens.to_vec(),
        "attention_mask" => vec![1; tokens.len()],
        "token_type_ids" => vec![0; tokens.len()],
        "position_ids" => (0..).take(tokens.len()).collect(),
        other => {
            return Err(JsError::new(&format!(
                "it asks for the input \"{other}\", and only input_ids, attention_mask, \
                 token_type_ids and position_ids can be given"
            )));
        }
    };
    let shape = [1, tokens.len()];
    Ok(if outlet.dtype().tensor_type() == Some(TensorElementType::Int32) {
        Tensor::from_array((shape, values))?.into_dyn()
    } else {
        let wide: Vec<i64> = values.into_iter().map(i64::from).collect();
        Tensor::from_array((shape, wide))?.into_dyn()
    })
}
