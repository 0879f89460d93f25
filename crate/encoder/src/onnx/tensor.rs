//! One `TensorProto`, built field by field, with its data going straight to its final layout.

use purrsist_bert::error::{Error, with_room};
use purrsist_bert::matrix::Panels;

use super::wire::{malformed, varint};

// Field numbers and element types, from onnx.proto.
const DIMS: u64 = 1;
const DATA_TYPE: u64 = 2;
const FLOAT_DATA: u64 = 4;
const INT32_DATA: u64 = 5;
const NAME: u64 = 8;
pub(super) const RAW_DATA: u64 = 9;
const FLOAT: u64 = 1;
pub(super) const UINT8: u64 = 2;
const INT8: u64 = 3;

#[derive(Default)]
pub(super) struct Tensor {
    pub name: Vec<u8>,
    pub dims: Vec<u64>,
    pub element: u64,
    /// The data of an int8 matrix.
    pub panels: Option<Panels<i8>>,
    /// The data of any other tensor: little-endian floats, or one byte for each 8-bit integer.
    pub bytes: Vec<u8>,
    /// How much of the raw data has arrived.
    written: usize,
}

impl Tensor {
    pub fn number(&mut self, field: u64, value: u64) {
        match field {
            DIMS => self.dims.push(value),
            DATA_TYPE => self.element = value,
            FLOAT_DATA => self.bytes.extend((value as u32).to_le_bytes()),
            INT32_DATA => self.bytes.push(value as u8),
            _ => {}
        }
    }

    pub fn string(&mut self, field: u64, mut contents: &[u8]) -> Result<(), Error> {
        match field {
            NAME => self.name = contents.to_vec(),
            FLOAT_DATA => self.bytes.extend(contents),
            DIMS | INT32_DATA => {
                while !contents.is_empty() {
                    self.number(field, varint(&mut contents)?.ok_or_else(malformed)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes room for `len` bytes of raw data. Encoders write fields in order, so the shape is known by now.
    pub fn begin_raw(&mut self, len: usize) -> Result<(), Error> {
        (self.panels, self.written) = (None, 0);
        match self.dims[..] {
            [depth, columns] if self.element == INT8 => {
                if len == 0 || depth.checked_mul(columns) != Some(len as u64) {
                    return Err(malformed());
                }
                self.panels = Some(Panels::zeros(depth as usize, columns as usize)?);
            }
            _ => self.bytes = with_room(len)?,
        }
        Ok(())
    }

    pub fn push_raw(&mut self, data: &[u8]) {
        let Some(panels) = &mut self.panels else { return self.bytes.extend_from_slice(data) };
        panels.set_bytes(self.written, data);
        self.written += data.len();
    }

    /// The tensor's values, if they are finite floats.
    pub fn floats(&self) -> Option<Vec<f32>> {
        let values: Vec<_> =
            self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        (self.element == FLOAT && values.iter().all(|value| value.is_finite())).then_some(values)
    }
}
