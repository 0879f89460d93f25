//! Reading JSON into the engine's types, with the path of a value that is wrong.
//!
//! `serde_json` does the parsing. Its own `Deserializer` is compiled again for every struct, though, and
//! twice over with paths. This one has it split each object and array into the texts of their members, in
//! code that all types share, and hands it only the leaves. A struct is read from an object, never an array.

#[doc(hidden)]
pub mod shape;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::{self, Write};

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Error as _, Expected, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Error, Result};

pub use purrsist_json_derive::FromJson;

pub struct Fault {
    /// Such as `options.places[2]`. Empty for the value as a whole.
    pub path: String,
    pub cause: Error,
}

pub fn read<'de, T: Deserialize<'de>>(json: &'de str) -> std::result::Result<T, Fault> {
    let trail = Trail::default();
    Text::whole(json, &trail).and_then(T::deserialize).map_err(|cause| Fault { path: path(&trail), cause })
}

/// For stored rows and a server's answers, where the cause is of no use.
pub fn decode<'de, T: Deserialize<'de>>(bytes: &'de [u8]) -> Option<T> {
    read(str::from_utf8(bytes).ok()?).ok()
}

#[derive(Clone, Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

enum Step<'de> {
    Key(Key<'de>),
    Index(usize),
}

/// The way to the value being read. A failure leaves it as it was.
type Trail<'de> = RefCell<Vec<Step<'de>>>;

fn path(trail: &Trail) -> String {
    let mut path = String::new();
    for (depth, step) in trail.borrow().iter().enumerate() {
        let _ = match step {
            Step::Key(Key(key)) => write!(path, "{}{key}", if depth == 0 { "" } else { "." }),
            Step::Index(index) => write!(path, "[{index}]"),
        };
    }
    path
}

/// The text of one value.
#[derive(Clone, Copy)]
struct Text<'de, 't> {
    json: &'de str,
    trail: &'t Trail<'de>,
}

impl<'de, 't> Text<'de, 't> {
    fn whole(json: &'de str, trail: &'t Trail<'de>) -> Result<Self> {
        let json = json.trim_matches([' ', '\t', '\n', '\r']);
        // Splitting checks an object, so the commonest case needs no pass of its own.
        let json = if json.starts_with('{') && json.ends_with('}') { json } else { checked(json)? };
        Ok(Self { json, trail })
    }

    fn parser(self) -> serde_json::Deserializer<serde_json::de::StrRead<'de>> {
        serde_json::Deserializer::from_str(self.json)
    }

    #[inline(never)]
    fn members(self, is_object: bool, expected: &dyn Expected) -> Result<Members<'de, 't>> {
        let (mut parser, split) = (self.parser(), Split(expected));
        let all = if is_object { parser.deserialize_map(split) } else { parser.deserialize_seq(split) }?;
        parser.end()?;
        let depth = self.trail.borrow().len();
        Ok(Members { rest: all.into_iter(), depth, current: self })
    }

    #[inline(never)]
    fn variant(self) -> Result<Variant<'de, 't>> {
        if self.json.starts_with('"') {
            return Ok(Variant { name: Key::deserialize(&mut self.parser())?, content: None });
        }
        let members = self.members(true, &"").ok().filter(|members| members.rest.len() == 1);
        let variant = members.and_then(|mut members| {
            Some(Variant { name: members.advance()??, content: Some(members.current) })
        });
        variant.ok_or_else(|| Error::custom("expected value"))
    }
}

fn checked(json: &str) -> Result<&str> {
    serde_json::from_str(json).map(RawValue::get)
}

/// Splits an object or an array. Anything else fails in the words of the type that was expected.
struct Split<'a>(&'a dyn Expected);

impl<'de> Visitor<'de> for Split<'_> {
    type Value = Vec<(Step<'de>, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> std::result::Result<Self::Value, A::Error> {
        let mut all = Vec::new();
        while let Some((key, value)) = map.next_entry()? {
            all.push((Step::Key(key), value));
        }
        Ok(all)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut seq: A) -> std::result::Result<Self::Value, A::Error> {
        let mut all = Vec::new();
        while let Some(value) = seq.next_element()? {
            all.push((Step::Index(all.len()), value));
        }
        Ok(all)
    }
}

struct Members<'de, 't> {
    rest: std::vec::IntoIter<(Step<'de>, &'de RawValue)>,
    depth: usize,
    current: Text<'de, 't>,
}

impl<'de> Members<'de, '_> {
    /// Moves to the next member, if there is one, and gives its key, if it has one.
    #[inline(never)]
    fn advance(&mut self) -> Option<Option<Key<'de>>> {
        let mut trail = self.current.trail.borrow_mut();
        trail.truncate(self.depth);
        let (step, value) = self.rest.next()?;
        self.current.json = value.get();
        let key = if let Step::Key(key) = &step { Some(key.clone()) } else { None };
        trail.push(step);
        Some(key)
    }
}

impl<'de> de::MapAccess<'de> for Members<'de, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.advance().flatten().map(|key| seed.deserialize(StrDeserializer::new(&key.0))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.current)
    }
}

impl<'de> de::SeqAccess<'de> for Members<'de, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.advance().map(|_| seed.deserialize(self.current)).transpose()
    }
}

/// `"name"` or `{ "name": content }`.
struct Variant<'de, 't> {
    name: Key<'de>,
    content: Option<Text<'de, 't>>,
}

impl<'de, 't> de::EnumAccess<'de> for Variant<'de, 't> {
    type Error = Error;
    type Variant = Content<'de, 't>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant)> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(&self.name.0))?, Content(self.content)))
    }
}

struct Content<'de, 't>(Option<Text<'de, 't>>);

impl<'de, 't> Content<'de, 't> {
    fn text(self) -> Result<Text<'de, 't>> {
        self.0.ok_or_else(|| Error::invalid_type(Unexpected::UnitVariant, &"a variant with content"))
    }
}

impl<'de> de::VariantAccess<'de> for Content<'de, '_> {
    type Error = Error;

    #[inline(never)]
    fn unit_variant(self) -> Result<()> {
        self.0.map_or(Ok(()), <()>::deserialize)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.text()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.text()?.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.text()?.deserialize_map(visitor)
    }
}

macro_rules! leaves {
    ($($method:ident)*) => {$(
        #[inline(never)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let mut parser = self.parser();
            let value = parser.$method(visitor)?;
            parser.end().map(|()| value)
        }
    )*};
}

impl<'de> Deserializer<'de> for Text<'de, '_> {
    type Error = Error;

    leaves! {
        deserialize_any deserialize_bool deserialize_char deserialize_str deserialize_string
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f32 deserialize_f64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_bytes deserialize_byte_buf
        deserialize_unit deserialize_identifier deserialize_ignored_any
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.json.starts_with('n') { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    // Inlined so that the name is a constant, and only one branch is compiled.
    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        match name.as_bytes() {
            // How `RawValue` asks for its text.
            [b'$', ..] => self.parser().deserialize_newtype_struct(name, visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let members = self.members(false, &visitor)?;
        visitor.visit_seq(members)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        match self.members(false, &visitor)? {
            members if members.rest.len() == length => visitor.visit_seq(members),
            members => Err(Error::invalid_length(members.rest.len(), &visitor)),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let members = self.members(true, &visitor)?;
        visitor.visit_map(members)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(self.variant()?)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::Value;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    enum Shape {
        Dot,
        Line(u8),
        Box { side: f32 },
    }

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Drawing {
        name: String,
        shapes: Option<Vec<Shape>>,
        sizes: Option<BTreeMap<String, (u8, bool)>>,
        inner: Option<Box<Drawing>>,
        free: Option<Value>,
    }

    #[test]
    fn values_paths_and_causes_are_those_of_serde_json_with_serde_path_to_error() {
        let cause = |error: &Error| error.to_string().split(" at line ").next().map(str::to_owned);
        for json in [
            r#" { "n\u0061me" : "a\n" , "shapes": [ "Dot", {"Line": 2}, {"Box": {"side": 0.1}} ] } "#,
            r#"{"name":"","sizes":{"a":[1,true]},"inner":null,"free":{"a":[1e3,null]}}"#,
            r#"{"name":"","inner":{"name":"","nmae":1}}"#,
            r#"{"name":"","inner":{"free":1}}"#,
            r#"{"name":"","inner":"text"}"#,
            r#"{"name":"","shapes":["Dot","Ring"]}"#,
            r#"{"name":"","shapes":[7]}"#,
            r#"{"name":"","shapes":[{"Line":300}]}"#,
            r#"{"name":"","shapes":[{"Box":{"side":"1"}}]}"#,
            r#"{"name":"","shapes":{}}"#,
            r#"{"name":"","sizes":{"a":[1]}}"#,
            r#"{"name":"","sizes":{"a":[1,2]}}"#,
            r#"{"name":null}"#,
            "{}",
            "3",
            "",
        ] {
            let ours = read::<Drawing>(json).map_err(|fault| (fault.path, cause(&fault.cause)));
            let theirs = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
                .map_err(|error| (error.path().to_string().trim_matches('.').into(), cause(error.inner())));
            assert_eq!(ours, theirs, "{json}");
        }
    }

    #[test]
    fn text_that_is_not_one_whole_value_is_refused() {
        for json in ["nul", "{} {}", "{\"name\":\"\"}}", "{\"name\":\"\"", "{\"name\":}", "1 2"] {
            assert!(decode::<Option<Drawing>>(json.as_bytes()).is_none(), "{json}");
            assert!(decode::<Value>(json.as_bytes()).is_none(), "{json}");
        }
    }
}
