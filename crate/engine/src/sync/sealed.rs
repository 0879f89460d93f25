//! An encrypted export: a header, and then each page of a plain export as one sealed line.
//!
//! A page is bound to its file and its number, and the plain export's last line shows whether pages are missing at the end.

use macro_rules_attribute::apply;
use purrsist_cipher::Purpose;
use serde_json::json;

use super::bad_cursor;
use super::export::{ExportFormat, ExportOptions, ExportPage};
use super::import::ImportedPiece;
use crate::error::{Error, Result};
use crate::index::Replica;
use crate::json::{self, Bytes, to_json};
use crate::log::head::FORMAT;

/// The header has the file's id, and each other line a page.
#[apply(stored)]
struct Line {
    encrypted: Option<String>,
    page: Option<Bytes>,
}

/// A cursor: the file's id, the number of its next page, and the cursor of the plain export.
#[apply(stored)]
struct Place {
    file: String,
    page: u32,
    plain: Option<String>,
}

impl Place {
    fn binding(&self) -> Vec<u8> {
        format!("{} {}", self.file, self.page).into_bytes()
    }

    fn after(self, plain: String) -> String {
        to_json(&Self { plain: Some(plain), ..self })
    }
}

pub async fn export(
    replica: &mut Replica,
    options: Option<ExportOptions>,
    cursor: Option<String>,
) -> Result<ExportPage> {
    let (options, vault) = (options.unwrap_or_default(), replica.log.port.vault.clone());
    if options.encrypt != Some(true) {
        return super::export::export(replica, options, cursor).await;
    }
    let key = vault
        .key
        .as_ref()
        .ok_or_else(|| Error::invalid("encrypt: the memory must be opened with a `key`."))?;
    if options.format == Some(ExportFormat::Markdown) {
        return Err(Error::invalid("encrypt: Markdown is for people to read, and cannot be encrypted."));
    }
    let mut lines = String::new();
    let place = match cursor {
        Some(cursor) => json::decode(cursor.as_bytes()).ok_or_else(bad_cursor)?,
        None => {
            let file = replica.ids.token();
            lines = to_json(&json!({ "purrsist": FORMAT, "encrypted": file })) + "\n";
            Place { file, page: 0, plain: None }
        }
    };
    let plain = super::export::export(replica, options, place.plain.clone()).await?;
    let page = Bytes(key.seal(Purpose::Export, &place.binding(), plain.lines.as_bytes(), &vault.nonces));
    lines += &(to_json(&Line { encrypted: None, page: Some(page) }) + "\n");
    let next = Place { page: place.page.saturating_add(1), ..place };
    Ok(ExportPage { lines, cursor: plain.cursor.map(|cursor| next.after(cursor)) })
}

pub async fn import(
    replica: &mut Replica,
    text: String,
    cursor: Option<String>,
    last: bool,
) -> Result<ImportedPiece> {
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim_ascii().is_empty());
    let mut lines = lines.map(|line| json::decode::<Line>(line.as_bytes()));
    let place = match &cursor {
        Some(cursor) => json::decode(cursor.as_bytes()),
        None => {
            lines.next().and_then(|header| Some(Place { file: header?.encrypted?, page: 0, plain: None }))
        }
    };
    let Some(mut place): Option<Place> = place else {
        return super::import::import(replica, text, cursor, last).await;
    };
    let (vault, mut plain) = (&replica.log.port.vault, String::new());
    for line in lines {
        let number = u64::from(place.page) + 2;
        let damaged = || Error::invalid(format!("Line {number}: it is changed, out of place or cut short."));
        let Bytes(page) = line.and_then(|line| line.page).ok_or_else(damaged)?;
        let key = vault.keys().find(|key| key.has_sealed(&page));
        let key = key.ok_or_else(|| if place.page == 0 { vault.refusal("export") } else { damaged() })?;
        let opened =
            key.open(Purpose::Export, &place.binding(), page).and_then(|it| String::from_utf8(it).ok());
        plain += &opened.ok_or_else(damaged)?;
        place.page = place.page.saturating_add(1);
    }
    let piece = super::import::import(replica, plain, place.plain.take(), last).await?;
    Ok(ImportedPiece { cursor: place.after(piece.cursor), ..piece })
}
