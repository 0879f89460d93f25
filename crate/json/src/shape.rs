//! What `#[derive(FromJson)]` calls.
//!
//! serde's derive writes the matching of names, the checks and their clean-up out again for each field of each
//! type. Here they exist once, and a type is a table of names.

use std::fmt;

use serde::de::{DeserializeSeed, EnumAccess, Error, IgnoredAny, MapAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

type Names = &'static [&'static str];

/// A struct's fields.
pub struct Object {
    pub names: Names,
    /// A bit for each field that has no default.
    pub required: u64,
    /// Unknown fields are errors.
    pub closed: bool,
}

impl Object {
    /// Reads each field into the slot at its position.
    #[inline(never)]
    pub fn fill<'de, A: MapAccess<'de>>(
        &self,
        mut map: A,
        slots: &mut [&mut dyn Slot<'de, A>],
    ) -> Result<(), A::Error> {
        let mut seen = 0_u64;
        while let Some(found) = map.next_key_seed(Name(self.names))? {
            match found {
                Ok(n) if seen & 1 << n != 0 => return Err(Error::duplicate_field(self.names[n])),
                Ok(n) => {
                    seen |= 1 << n;
                    slots[n].fill(&mut map)?;
                }
                Err(name) if self.closed => return Err(Error::unknown_field(&name, self.names)),
                Err(_) => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        match self.required & !seen {
            0 => Ok(()),
            missing => Err(Error::missing_field(self.names[missing.trailing_zeros() as usize])),
        }
    }
}

/// Where a field's value goes.
pub trait Slot<'de, A: MapAccess<'de>> {
    fn fill(&mut self, map: &mut A) -> Result<(), A::Error>;
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> Slot<'de, A> for T {
    fn fill(&mut self, map: &mut A) -> Result<(), A::Error> {
        map.next_value().map(|value| *self = value)
    }
}

/// The slot of a field that has no default.
pub struct Required<T>(Option<T>);

impl<T> Default for Required<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Required<T> {
    pub fn filled(self) -> T {
        self.0.expect("a missing field is an error")
    }
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> Slot<'de, A> for Required<T> {
    fn fill(&mut self, map: &mut A) -> Result<(), A::Error> {
        map.next_value().map(|value| self.0 = Some(value))
    }
}

/// Reads one of an enum's names, and gives its position.
#[inline(never)]
pub fn word<'de, D: Deserializer<'de>>(deserializer: D, names: Names) -> Result<usize, D::Error> {
    deserializer.deserialize_enum("", names, Word(names))
}

struct Word(Names);

impl<'de> Visitor<'de> for Word {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a variant")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<usize, A::Error> {
        let (found, variant) = data.variant_seed(Name(self.0))?;
        let position = found.map_err(|name| Error::unknown_variant(&name, self.0))?;
        variant.unit_variant().map(|()| position)
    }
}

/// Reads a name. It gives its position, or the name itself if it has none.
struct Name(Names);

impl<'de> DeserializeSeed<'de> for Name {
    type Value = Result<usize, String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Name {
    type Value = Result<usize, String>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        Ok(self.0.iter().position(|known| *known == name).ok_or_else(|| name.to_owned()))
    }
}
