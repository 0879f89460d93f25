//! Finds each of BERT's weights among a file's tensors, by the names that Hugging Face's exporter gives
//! them, and checks every shape that the forward pass relies on.

use purrsist_bert::error::Error;
use purrsist_bert::kernels::Dense;
use purrsist_bert::matrix::{Linear, Norm, PANEL};
use purrsist_bert::{Bert, Layer, Settings, Table};

use super::tensor::{Tensor, UINT8};
use super::wire::strings;

// Field numbers of `NodeProto`, from onnx.proto.
const NODE_INPUT: u64 = 1;
const NODE_NAME: u64 = 3;
const NODE_OPERATOR: u64 = 4;

/// Ten times what a 24-layer model has. It bounds the memory and the searches that a damaged file can cause.
const MOST_PARTS: usize = 8192;

#[derive(Default)]
pub(super) struct Parts {
    tensors: Vec<Tensor>,
    /// The exporter numbers its matrices, and only the node that uses one has the layer's name.
    /// These are pairs such as `encoder.layer.0.output.dense` and `onnx::MatMul_799`.
    matrices: Vec<(String, String)>,
}

fn unusable(name: &str) -> Error {
    Error::new(format!("the weights are not those of an int8 BERT model: {name} is missing or malformed"))
}

impl Parts {
    pub fn add_node(&mut self, node: &[u8]) -> Result<(), Error> {
        if strings(node, NODE_OPERATOR)? != [b"MatMulInteger"] {
            return Ok(());
        }
        let text =
            |field, index: usize| Ok(strings(node, field)?.get(index).and_then(|b| str::from_utf8(b).ok()));
        let module =
            text(NODE_NAME, 0)?.and_then(|name| name.strip_prefix('/')?.strip_suffix("/MatMul_quant"));
        let matrix = text(NODE_INPUT, 1)?.and_then(|name| name.strip_suffix("_quantized"));
        if let (Some(module), Some(matrix)) = (module, matrix) {
            self.matrices.push((module.replace('/', "."), matrix.into()));
        }
        self.check_count()
    }

    pub fn add_tensor(&mut self, tensor: Tensor) -> Result<(), Error> {
        self.tensors.push(tensor);
        self.check_count()
    }

    fn check_count(&self) -> Result<(), Error> {
        if self.tensors.len() + self.matrices.len() > MOST_PARTS {
            return Err(Error::new("the weights have too many tensors for a BERT model"));
        }
        Ok(())
    }

    pub fn assemble(mut self, settings: Settings) -> Result<Bert, Error> {
        let Settings { heads, window, epsilon } = settings;
        let embedding_norm = self.norm("embeddings.LayerNorm", None, epsilon)?;
        let hidden = embedding_norm.gain.len();
        if heads == 0 || hidden < heads || !hidden.is_multiple_of(heads.saturating_mul(PANEL)) || window < 3 {
            return Err(Error::new("the model's heads or window do not fit its weights"));
        }
        let words = self.table("embeddings.word_embeddings", 1, hidden)?;
        let positions = self.table("embeddings.position_embeddings", window, hidden)?;
        let segments = self.table("embeddings.token_type_embeddings", 1, hidden)?;
        let mut layers = Vec::new();
        loop {
            let prefix = format!("encoder.layer.{}.", layers.len());
            if !layers.is_empty()
                && !self.tensors.iter().any(|tensor| tensor.name.starts_with(prefix.as_bytes()))
            {
                return Ok(Bert {
                    settings,
                    hidden,
                    first_token: false,
                    words,
                    positions,
                    segments,
                    embedding_norm,
                    layers,
                });
            }
            layers.push(self.layer(&prefix, hidden, epsilon)?);
        }
    }

    fn layer(&mut self, prefix: &str, hidden: usize, epsilon: f32) -> Result<Layer, Error> {
        let name = |part| [prefix, part].concat();
        let expand = self.linear(&name("intermediate.dense"), hidden, None)?;
        Ok(Layer {
            query: self.linear(&name("attention.self.query"), hidden, Some(hidden))?,
            key: self.linear(&name("attention.self.key"), hidden, Some(hidden))?,
            value: self.linear(&name("attention.self.value"), hidden, Some(hidden))?,
            merge: self.linear(&name("attention.output.dense"), hidden, Some(hidden))?,
            attention_norm: self.norm(&name("attention.output.LayerNorm"), Some(hidden), epsilon)?,
            contract: self.linear(&name("output.dense"), expand.columns(), Some(hidden))?,
            output_norm: self.norm(&name("output.LayerNorm"), Some(hidden), epsilon)?,
            expand,
        })
    }

    fn linear(&mut self, module: &str, depth: usize, columns: Option<usize>) -> Result<Dense, Error> {
        let (_, matrix) =
            self.matrices.iter().find(|(name, _)| name == module).cloned().ok_or_else(|| unusable(module))?;
        let weights = self.take(&matrix, "_quantized")?.panels.ok_or_else(|| unusable(module))?;
        let symmetric = self.take(&matrix, "_zero_point")?.bytes.iter().all(|&zero| zero == 0);
        if !symmetric
            || weights.depth() != depth
            || columns.is_some_and(|columns| columns != weights.columns())
        {
            return Err(unusable(module));
        }
        let len = Some(weights.columns());
        Ok(Dense::new(Linear {
            weights,
            scales: self.floats(&matrix, "_scale", len)?,
            bias: self.floats(module, ".bias", len)?,
        }))
    }

    fn norm(&mut self, module: &str, len: Option<usize>, epsilon: f32) -> Result<Norm, Error> {
        let gain = self.floats(module, ".weight", len)?;
        Ok(Norm { bias: self.floats(module, ".bias", Some(gain.len()))?, gain, epsilon })
    }

    fn table(&mut self, module: &str, least_rows: usize, hidden: usize) -> Result<Box<Table>, Error> {
        let table = self.take(module, ".weight_quantized")?;
        let scale = self.floats(module, ".weight_scale", Some(1))?[0];
        let rows = table.bytes.len() / hidden;
        let fits = table.element == UINT8 && table.dims == [rows as u64, hidden as u64] && rows >= least_rows;
        match self.take(module, ".weight_zero_point")?.bytes[..] {
            [zero] if fits => Ok(Box::new(Table { values: table.bytes, zero: zero.into(), scale })),
            _ => Err(unusable(module)),
        }
    }

    fn floats(&mut self, stem: &str, suffix: &str, len: Option<usize>) -> Result<Vec<f32>, Error> {
        let values = self.take(stem, suffix)?.floats();
        values
            .filter(|values| len.is_none_or(|len| len == values.len()))
            .ok_or_else(|| unusable(&[stem, suffix].concat()))
    }

    fn take(&mut self, stem: &str, suffix: &str) -> Result<Tensor, Error> {
        let name = [stem, suffix].concat();
        let index = self.tensors.iter().position(|tensor| tensor.name == name.as_bytes());
        Ok(self.tensors.swap_remove(index.ok_or_else(|| unusable(&name))?))
    }
}
