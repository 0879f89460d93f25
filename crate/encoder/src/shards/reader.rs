//! Takes a model's bytes as they arrive. A table stays where it lands, and a matrix is laid out for the kernel as
//! soon as it is whole, so no more than one matrix is ever held twice.

use std::collections::VecDeque;

use crate::{Encoder, Tokenizer, WordPiece};
use purrsist_bert::error::{Error, with_room};
use purrsist_bert::kernels::Dense;
use purrsist_bert::matrix::{Linear, Norm, Panels};
use purrsist_bert::{Bert, Embeddings, Layer, Settings};

use super::shape::{Section, Shape, Splitting};
use super::table::ScaledRows;
use super::unigram::Unigram;

pub struct Reader {
    shape: Shape,
    awaited: VecDeque<Section>,
    /// What has arrived of the first awaited section.
    buffer: Vec<u8>,
    tokenizer: Option<Box<dyn Tokenizer>>,
    tables: VecDeque<Box<dyn Embeddings>>,
    norms: VecDeque<Norm>,
    linears: VecDeque<Dense>,
}

impl Reader {
    /// `size` is that of all shards together.
    pub fn new(shape: Shape, size: usize) -> Result<Self, Error> {
        shape.check()?;
        let awaited = VecDeque::from(shape.sections());
        let expected: u64 = awaited.iter().map(|&section| shape.bytes(section) as u64).sum();
        if expected != size as u64 {
            return Err(Error::new(format!("its shape takes {expected} bytes, and its shards have {size}")));
        }
        let (tables, norms, linears) = Default::default();
        Ok(Self { shape, awaited, buffer: Vec::new(), tokenizer: None, tables, norms, linears })
    }

    pub fn push(&mut self, mut chunk: &[u8]) -> Result<(), Error> {
        while !chunk.is_empty() {
            let &section = self.awaited.front().ok_or_else(|| Error::new("its shards are too long"))?;
            let len = self.shape.bytes(section);
            if self.buffer.is_empty() {
                self.buffer = with_room(len)?;
            }
            let (part, rest) = chunk.split_at(chunk.len().min(len - self.buffer.len()));
            self.buffer.extend_from_slice(part);
            chunk = rest;
            if self.buffer.len() == len {
                let bytes = std::mem::take(&mut self.buffer);
                self.keep(section, bytes)?;
                self.awaited.pop_front();
            }
        }
        Ok(())
    }

    fn keep(&mut self, section: Section, bytes: Vec<u8>) -> Result<(), Error> {
        match section {
            Section::Tokenizer => self.tokenizer = Some(tokenizer(&self.shape, &bytes)?),
            Section::Table { bits, .. } => self.tables.push_back(Box::new(ScaledRows { bytes, bits })),
            Section::Norm => {
                let (gain, bias) = two_vectors(&bytes)?;
                self.norms.push_back(Norm { gain, bias, epsilon: self.shape.epsilon });
            }
            Section::Linear { depth, columns } => {
                let (floats, values) = bytes.split_at(8 * columns);
                let (scales, bias) = two_vectors(floats)?;
                let mut weights = Panels::zeros(depth, columns)?;
                weights.set_bytes(0, values);
                self.linears.push_back(Dense::new(Linear { weights, scales, bias }));
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Encoder, Error> {
        let parts = self.tokenizer.take().zip(self.assemble());
        let (tokenizer, model) = parts.ok_or_else(|| Error::new("its shards end too soon"))?;
        Encoder::boxed(tokenizer, model)
    }

    fn assemble(&mut self) -> Option<Bert> {
        let Shape { dimensions, layers, heads, window, epsilon, first_token, .. } = self.shape;
        Some(Bert {
            settings: Settings { heads, window, epsilon },
            hidden: dimensions,
            first_token,
            words: self.tables.pop_front()?,
            positions: self.tables.pop_front()?,
            segments: self.tables.pop_front()?,
            embedding_norm: self.norms.pop_front()?,
            layers: (0..layers).map(|_| self.layer()).collect::<Option<_>>()?,
        })
    }

    fn layer(&mut self) -> Option<Layer> {
        Some(Layer {
            query: self.linears.pop_front()?,
            key: self.linears.pop_front()?,
            value: self.linears.pop_front()?,
            merge: self.linears.pop_front()?,
            attention_norm: self.norms.pop_front()?,
            expand: self.linears.pop_front()?,
            contract: self.linears.pop_front()?,
            output_norm: self.norms.pop_front()?,
        })
    }
}

fn tokenizer(shape: &Shape, bytes: &[u8]) -> Result<Box<dyn Tokenizer>, Error> {
    let (pieces, rest) = bytes.split_at(shape.piece_bytes);
    if pieces.split_inclusive(|&byte| byte == b'\n').count() != shape.pieces {
        return Err(Error::new(format!("its vocabulary does not have {} pieces", shape.pieces)));
    }
    Ok(match &shape.splitting {
        &Splitting::WordPiece { lower_case, strip_accents } => {
            Box::new(WordPiece::new(pieces)?.folding(lower_case, strip_accents))
        }
        Splitting::Unigram { markers, .. } => {
            let (scores, normalizer) = rest.split_at(8 * shape.pieces);
            Box::new(Unigram::new(pieces, scores, normalizer, markers)?)
        }
    })
}

fn two_vectors(bytes: &[u8]) -> Result<(Vec<f32>, Vec<f32>), Error> {
    let mut first: Vec<_> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    if !first.iter().all(|value| value.is_finite()) {
        return Err(Error::new("one of its weights is not a finite number"));
    }
    let second = first.split_off(first.len() / 2);
    first.shrink_to_fit();
    Ok((first, second))
}
