//! The one error of this crate: a model that cannot be used.

use std::fmt;

/// What is wrong with a model's files. The host adds where they came from, and the cure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// A vector with room for `len` items. A length read from a file must not be able to abort the process.
pub fn with_room<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| Error::new("there is not enough memory for the model"))?;
    Ok(items)
}
