//! The little of Protocol Buffers' wire format that an ONNX file needs.
//!
//! The protobuf libraries decode a whole message from one buffer, which would hold the model twice.

use purrsist_bert::error::Error;

pub(super) fn malformed() -> Error {
    Error::new("the weights are not a well-formed ONNX file")
}

/// What follows a field's number.
#[derive(Clone, Copy)]
pub(super) enum Value {
    /// A varint, or the bits of a fixed-width number.
    Number(u64),
    /// This many bytes come next.
    Length(usize),
}

/// Takes a varint off the front of `bytes`. `None` means that they end before it does.
pub(super) fn varint(bytes: &mut &[u8]) -> Result<Option<u64>, Error> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let Some(byte) = bytes.split_off_first() else { return Ok(None) };
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Ok(Some(value));
        }
    }
    Err(malformed())
}

/// Takes a field's number and value off the front of `bytes`. `None` means that they end too soon.
pub(super) fn header(bytes: &mut &[u8]) -> Result<Option<(u64, Value)>, Error> {
    let Some(tag) = varint(bytes)? else { return Ok(None) };
    let mut fixed =
        |len| bytes.split_off(..len).map(|b| b.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte)));
    let value = match tag & 7 {
        0 => varint(bytes)?.map(Value::Number),
        1 => fixed(8).map(Value::Number),
        2 => varint(bytes)?.map(|len| Value::Length(usize::try_from(len).unwrap_or(usize::MAX))),
        5 => fixed(4).map(Value::Number),
        _ => return Err(malformed()),
    };
    Ok(value.map(|value| (tag >> 3, value)))
}

/// The contents of each field called `number` in a complete message.
pub(super) fn strings(mut message: &[u8], number: u64) -> Result<Vec<&[u8]>, Error> {
    let mut found = Vec::new();
    while !message.is_empty() {
        if let (field, Value::Length(len)) = header(&mut message)?.ok_or_else(malformed)? {
            let contents = message.split_off(..len).ok_or_else(malformed)?;
            if field == number {
                found.push(contents);
            }
        }
    }
    Ok(found)
}
