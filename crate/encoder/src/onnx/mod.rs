//! Reads a BERT model from an ONNX file with dynamic int8 quantization, as its bytes arrive.
//!
//! The graph is not executed. Its initializers are the weights, and its nodes only tell which matrix belongs
//! to which layer.

mod assemble;
mod tensor;
mod wire;

use purrsist_bert::error::Error;
use purrsist_bert::{Bert, Settings};

use assemble::Parts;
use tensor::{RAW_DATA, Tensor};
use wire::{Value, malformed};

// Field numbers, from onnx.proto.
const MODEL_GRAPH: u64 = 7;
const GRAPH_NODE: u64 = 1;
const GRAPH_INITIALIZER: u64 = 5;

/// Takes a file in chunks of any size and holds none of them: weights go to where the kernels read them.
pub struct OnnxReader {
    size: usize,
    position: usize,
    /// Where the graph ends, while the reader is in it.
    graph_end: Option<usize>,
    /// The tensor being read, and where it ends.
    tensor: Option<(Tensor, usize)>,
    /// The field whose contents are being read, and where they end.
    field: Option<(Field, usize)>,
    /// The header or the small field that has partly arrived.
    pending: Vec<u8>,
    parts: Parts,
    failure: Option<Error>,
}

#[derive(Clone, Copy)]
enum Field {
    Skipped,
    Node,
    RawData,
    OfTensor(u64),
}

impl OnnxReader {
    /// `size` is the file's length. No length inside the file can make the reader allocate more than that.
    pub fn new(size: usize) -> Self {
        let (pending, parts) = (Vec::new(), Parts::default());
        Self { size, position: 0, graph_end: None, tensor: None, field: None, pending, parts, failure: None }
    }

    /// After a failure, every later call fails in the same way.
    pub fn push(&mut self, chunk: &[u8]) -> Result<(), Error> {
        if self.failure.is_none() {
            self.failure = self.read(chunk).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn finish(self, settings: Settings) -> Result<Bert, Error> {
        match self.failure {
            Some(failure) => Err(failure),
            None if self.position < self.size => Err(Error::new("the weights are cut short")),
            None => self.parts.assemble(settings),
        }
    }

    fn read(&mut self, mut chunk: &[u8]) -> Result<(), Error> {
        if chunk.len() > self.size - self.position {
            return Err(Error::new("the weights are longer than announced"));
        }
        while !chunk.is_empty() {
            let wanted = self.field.map_or(1, |(_, end)| end - self.position);
            let (part, rest) = chunk.split_at(wanted.min(chunk.len()));
            chunk = rest;
            self.position += part.len();
            match (self.field, &mut self.tensor) {
                (Some((Field::Skipped, _)), _) => {}
                (Some((Field::RawData, _)), Some((tensor, _))) => tensor.push_raw(part),
                _ => self.pending.extend_from_slice(part),
            }
            if self.field.is_none() {
                self.read_header()?;
            }
            self.close_what_ends_here()?;
        }
        Ok(())
    }

    fn read_header(&mut self) -> Result<(), Error> {
        let limit = self.tensor.as_ref().map(|(_, end)| *end).or(self.graph_end).unwrap_or(self.size);
        let Some((number, value)) = wire::header(&mut &self.pending[..])? else {
            return if self.position < limit { Ok(()) } else { Err(malformed()) };
        };
        self.pending.clear();
        let len = match value {
            Value::Length(len) if len > limit - self.position => return Err(malformed()),
            Value::Length(len) => len,
            Value::Number(value) => {
                if let Some((tensor, _)) = &mut self.tensor {
                    tensor.number(number, value);
                }
                return Ok(());
            }
        };
        let end = self.position + len;
        match (&mut self.tensor, self.graph_end, number) {
            (Some((tensor, _)), _, RAW_DATA) => {
                tensor.begin_raw(len)?;
                self.field = Some((Field::RawData, end));
            }
            (Some(_), _, _) => self.field = Some((Field::OfTensor(number), end)),
            (None, Some(_), GRAPH_INITIALIZER) => self.tensor = Some((Tensor::default(), end)),
            (None, Some(_), GRAPH_NODE) => self.field = Some((Field::Node, end)),
            (None, None, MODEL_GRAPH) => self.graph_end = Some(end),
            _ => self.field = Some((Field::Skipped, end)),
        }
        Ok(())
    }

    fn close_what_ends_here(&mut self) -> Result<(), Error> {
        let here = self.position;
        if let Some((field, _)) = self.field.take_if(|(_, end)| *end == here) {
            match (field, &mut self.tensor) {
                (Field::Node, _) => self.parts.add_node(&self.pending)?,
                (Field::OfTensor(number), Some((tensor, _))) => tensor.string(number, &self.pending)?,
                _ => {}
            }
            self.pending.clear();
        }
        if let Some((tensor, _)) = self.tensor.take_if(|(_, end)| *end == here) {
            self.parts.add_tensor(tensor)?;
        }
        self.graph_end.take_if(|end| *end == here);
        Ok(())
    }
}
