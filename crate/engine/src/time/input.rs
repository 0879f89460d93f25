//! A time as a caller gives it.

use serde::Deserialize;
use serde_json::Value;

use super::{Time, TimeZone};
use crate::error::{Error, Result};

/// A `Date`, ISO 8601 text or epoch milliseconds. Text with no offset is in the user's time zone.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(type = "Date | string | number"))]
pub struct TimeInput(pub Value);

pub fn parse_time(input: Option<&TimeInput>, zone: &dyn TimeZone, path: &str) -> Result<Option<Time>> {
    input.map(|input| Time::parse(&input.0, zone).map_err(|cause| Error::invalid(cause).at(path))).transpose()
}
