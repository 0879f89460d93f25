//! JSON: how arguments are parsed, and how results and stored rows are written.
//!
//! Each type lives beside the command that uses it, marked `#[apply(input)]` or `#[apply(output)]`.
//! The TypeScript declarations are generated from them.

/// An argument. Unknown fields are errors, and so is an array, which serde would read by position.
macro_rules! input {
    ($(#[$($meta:tt)*])* pub struct $name:ident { $($fields:tt)* }) => {
        #[derive(Clone, Debug, Default, serde::Deserialize)]
        #[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(optional_fields))]
        #[serde(remote = "Self", rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
        $(#[$($meta)*])*
        pub struct $name { $($fields)* }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                Self::deserialize(crate::json::ObjectOnly(deserializer))
            }
        }
    };
}

/// An object in a row or an export. Unknown fields are passed over, so a later release can add some.
macro_rules! stored {
    ($(#[$($meta:tt)*])* $visible:vis struct $name:ident { $($fields:tt)* }) => {
        #[serde_with::skip_serializing_none]
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        #[serde(remote = "Self", rename_all = "camelCase", expecting = "an object")]
        $(#[$($meta)*])*
        $visible struct $name { $($fields)* }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                Self::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                Self::deserialize(crate::json::ObjectOnly(deserializer))
            }
        }
    };
}

/// A result.
macro_rules! output {
    ($item:item) => {
        #[serde_with::skip_serializing_none]
        #[derive(Clone, Debug, serde::Serialize)]
        #[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(optional_fields))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

/// One of a few words, in arguments, results and stored rows alike.
macro_rules! choice {
    ($item:item) => {
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
        )]
        #[cfg_attr(feature = "ts", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};

/// Parses arguments, or a line of an export. A failure names the path of the value that is wrong.
///
/// The path is found afterwards. Tracking it on the way would compile the reader of every type a second time.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| explain(&path_of(json, &cause), &cause))
}

fn path_of(json: &str, cause: &serde_json::Error) -> String {
    let earlier_lines: usize =
        json.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
    // Cut off inside the value that is wrong, the text fails at that value's path.
    let (before, rest) =
        json.split_at(json.floor_char_boundary((earlier_lines + cause.column()).saturating_sub(1)));
    let is_in_number = rest.starts_with(|c: char| c.is_ascii_digit());
    let before = before.trim_end_matches(|c: char| is_in_number && !":,[ ".contains(c));
    let cut = serde_path_to_error::deserialize::<_, Value>(&mut serde_json::Deserializer::from_str(before));
    let path = cut.err().map(|cut| cut.path().to_string()).unwrap_or_default();
    path.trim_end_matches(['.', '?']).to_owned()
}

/// Lets a struct be read from an object alone.
pub struct ObjectOnly<D>(pub D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for ObjectOnly<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

fn explain(path: &str, cause: &serde_json::Error) -> Error {
    /// serde quotes the offending value, which may be a whole message.
    const LONGEST: usize = 500;

    let cause = cause.to_string();
    if cause.starts_with("recursion limit") {
        let argument = path.split('.').take(2).collect::<Vec<_>>().join(".");
        let cause = "it is nested far deeper than the limit. Flatten it.";
        return Error::new(crate::error::Code::LimitExceeded, cause).at(&argument);
    }
    // The position is one in JSON that the caller never saw.
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    let cause = in_json_words(cause);
    let error = Error::invalid(format!("{}.", &cause[..cause.floor_char_boundary(LONGEST)]));
    if path.is_empty() { error } else { error.at(&path[..path.floor_char_boundary(LONGEST)]) }
}

/// serde names types as Rust does. Only the two ends are its own words: between them may stand the caller's.
fn in_json_words(cause: &str) -> String {
    const OPENINGS: [[&str; 2]; 4] = [
        ["invalid type: sequence", "invalid type: array"],
        ["invalid type: map", "invalid type: object"],
        ["invalid type: floating point", "invalid type: number"],
        ["unknown variant", "unknown value"],
    ];
    const WHOLE: &str = "a whole number from 0";
    const ENDINGS: [[&str; 2]; 7] = [
        ["a sequence", "an array"],
        ["a map", "an object"],
        ["usize", WHOLE],
        ["u32", WHOLE],
        ["u64", WHOLE],
        ["f32", "a number"],
        ["f64", "a number"],
    ];
    let opened = OPENINGS.iter().find_map(|[rust, json]| Some((*json, cause.strip_prefix(rust)?)));
    let (opening, rest) = opened.unwrap_or(("", cause));
    let ended = ENDINGS.iter().find_map(|[rust, json]| Some((rest.strip_suffix(rust)?, *json)));
    let (middle, ending) = ended.unwrap_or((rest, ""));
    format!("{opening}{middle}{ending}")
}

/// Bytes, which JSON has in base64url.
#[derive(Clone, Debug, Default, PartialEq, serde_with::DeserializeFromStr)]
pub struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_URL_SAFE_NO_PAD.encode(&self.0))
    }
}

impl std::str::FromStr for Bytes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        BASE64_URL_SAFE_NO_PAD.decode(text).map(Self).map_err(|_| "it must be base64url")
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have only string keys")
}

/// For a stored row or a server's answer, where the reason why it cannot be read is of no use.
pub fn decode<'de, T: Deserialize<'de>>(bytes: &'de [u8]) -> Option<T> {
    serde_json::from_str(str::from_utf8(bytes).ok()?).ok()
}
