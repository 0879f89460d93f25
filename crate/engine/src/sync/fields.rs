//! The fields of an export's lines. This table stands between the format, which never changes, and the rows, which may.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::json::{parse, to_json};
use crate::time::Time;

pub type Fields = Map<String, Value>;

#[derive(Clone, Copy)]
enum Form {
    Plain,
    /// ISO 8601 text in a line, and milliseconds in a row.
    Time,
    /// A record's id in a line, and its number in a row.
    Record,
    /// An object with fields from this table.
    Nested,
}

const FIELDS: [(Form, &str); 4] = [
    (
        Form::Plain,
        "type id revision version conversation scope places metadata role speaker content inParts extras withheld muted \
         text receipt immutable category topic entities triples block order heading start end number failure \
         change by action nth ending before hash damaged",
    ),
    (Form::Time, "at knownAt validFrom validTo expiresAt"),
    (Form::Record, "exchange section sources from through shown candidates record other"),
    (Form::Nested, "covers undoes"),
];

/// Leaves out what the table does not have. `convert` is given each time and each reference.
fn translate(fields: Fields, convert: &mut dyn FnMut(Form, &Value) -> Result<Value>) -> Result<Fields> {
    let mut translated = Fields::new();
    for (name, mut value) in fields {
        let Some((form, _)) = FIELDS.iter().find(|form| form.1.split(' ').any(|known| known == name)) else {
            continue;
        };
        if value.is_null() && name != "content" {
            continue;
        }
        let items = match &mut value {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        for item in items {
            match (form, item) {
                (Form::Nested, Value::Object(inner)) => *inner = translate(std::mem::take(inner), convert)?,
                (Form::Plain | Form::Nested, _) => {}
                (_, item) => *item = convert(*form, item).map_err(|error| error.at(&name))?,
            }
        }
        translated.insert(name, value);
    }
    Ok(translated)
}

/// A row's fields as a line has them, unless they refer to a record that `id_of` does not know.
pub fn outward(row: Fields, id_of: &dyn Fn(Seq) -> Option<String>) -> Option<Fields> {
    let mut is_whole = true;
    let line = translate(row, &mut |form, value| {
        let number = value.as_i64().unwrap_or_default();
        let text = if let Form::Time = form { Some(Time(number).iso()) } else { id_of(Seq(number as u32)) };
        is_whole &= text.is_some();
        Ok(text.unwrap_or_default().into())
    });
    line.ok().filter(|_| is_whole)
}

/// Stands for a record that is not here.
pub const MISSING: Seq = Seq(u32::MAX);

/// A line's fields as a row has them, as JSON.
pub fn inward(line: Fields, seq_of: &dyn Fn(&str) -> Option<Seq>) -> Result<String> {
    let row = translate(line, &mut |form, value| match (form, value) {
        (Form::Time, _) => Time::parse(value, &|_| 0).map(|time| time.0.into()).map_err(Error::invalid),
        (_, Value::String(id)) => Ok(seq_of(id).unwrap_or(MISSING).0.into()),
        _ => Err(Error::invalid("it must be a record's id.")),
    });
    Ok(to_json(&row?))
}

/// Gathers the fields of a line.
#[derive(Default)]
pub struct Draft(pub Fields);

impl Draft {
    pub fn of(kind: &str) -> Self {
        let mut draft = Self::default();
        draft.set("type", kind.into());
        draft
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.into(), value);
    }

    /// Takes over all fields of a struct.
    pub fn add(&mut self, value: &impl Serialize) {
        self.add_json(&to_json(value));
    }

    fn add_json(&mut self, json: &str) {
        for (name, value) in parse::<Fields>(json).unwrap_or_default() {
            self.0.insert(name, value);
        }
    }
}
