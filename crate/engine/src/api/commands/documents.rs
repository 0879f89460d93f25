//! `addDocument` and `focus`: a book or an article, as passages that each know where they end.
//!
//! A passage's place is its end, so `upTo` shows it only once all of it has been read.

use macro_rules_attribute::apply;
use serde_json::value::RawValue;

use crate::error::{Code, Error, Result};
use crate::ids::hash;
use crate::index::Replica;
use crate::jobs::Jobs;
use crate::json::{parse, to_json};
use crate::limits::check_name;
use crate::record::{Body, Excerpt, Metadata, Place, Record, check_metadata};
use crate::{language, limits};

#[apply(input)]
pub struct Section {
    pub text: String,
    /// The position of its first character. Each further UTF-16 unit is one more.
    pub position: f64,
    /// Laid over the call's.
    #[cfg_attr(feature = "ts", ts(optional, type = "object"))]
    pub metadata: Option<Metadata>,
}

#[apply(input)]
pub struct DocumentOptions {
    /// What `context` calls the document. It is kept as `metadata.title`.
    pub title: Option<String>,
    #[cfg_attr(feature = "ts", ts(optional, type = "object"))]
    pub metadata: Option<Metadata>,
    pub scope: Option<String>,
}

#[apply(output)]
pub struct DocumentResult {
    pub passages: usize,
    /// How many of them were not stored yet.
    pub added: usize,
}

pub async fn add_document(
    replica: &mut Replica,
    document: String,
    sections: &RawValue,
    options: Option<DocumentOptions>,
) -> Result<DocumentResult> {
    let DocumentOptions { title, metadata, scope } = options.unwrap_or_default();
    for (name, path) in
        [(Some(&*document), "document"), (title.as_deref(), "title"), (scope.as_deref(), "scope")]
    {
        check_name(name, path)?;
    }
    let sections: Vec<Section> = match sections.get().starts_with('"') {
        true => vec![Section { text: parse(sections.get())?, ..Section::default() }],
        false => parse(sections.get()).map_err(|error| error.at("sections"))?,
    };
    limits::DOCUMENT.check(sections.iter().map(|section| section.text.len()).sum())?;
    let mut shared = metadata.unwrap_or_default();
    shared.extend(title.map(|title| ("title".into(), title.into())));

    let (mut transaction, mut result) = (replica.transaction(), DocumentResult { passages: 0, added: 0 });
    let (prefix, mut seen) = (hash(to_json(&(&document, &scope)).as_bytes()), foldhash::HashMap::default());
    let mut bytes = 0;
    for Section { text, position, metadata: own } in sections {
        let mut metadata = shared.clone();
        metadata.extend(own.unwrap_or_default());
        check_metadata(&metadata)?;
        let (mut section, metadata_bytes) = (None, to_json(&metadata).len());
        for (passage, start, end) in positioned(&text, position) {
            result.passages += 1;
            // The id follows from the place, which is what makes the call safe to repeat.
            let (id, said) = (format!("{prefix:016x}@{start}"), hash(passage.as_bytes()));
            match replica
                .index
                .find(&id)
                .map(|known| known.text.hash)
                .or_else(|| seen.insert(id.clone(), said))
            {
                Some(known) if known == said => continue,
                Some(_) => return Err(conflict(start)),
                None => result.added += 1,
            }
            bytes += passage.len() + metadata_bytes;
            limits::ARGUMENTS.check(bytes)?;
            let body = Body::Document(Excerpt { text: passage.to_owned(), start, section });
            let record = Record {
                scope: scope.clone(),
                places: vec![Place { document: document.clone(), position: end }],
                metadata: metadata.clone(),
                ..Record::new(id, replica.now, replica.now, body)
            };
            let seq = transaction.add(&replica.index, record);
            section = section.or_else(|| Some(transaction.name(&replica.index, seq)?.added));
        }
    }
    if result.added > 0 {
        replica.commit(transaction).await?;
    }
    Ok(result)
}

pub fn focus(jobs: &mut Jobs, place: Place) {
    jobs.focus = Some(place);
    jobs.backlog.reorder();
}

fn conflict(position: f64) -> Error {
    let cause = format!(
        "The document has other text at position {position}. Forget it first, or give it a new name."
    );
    Error::new(Code::IdConflict, cause)
}

/// Each passage, trimmed, with the positions of its start and its end.
fn positioned(text: &str, mut position: f64) -> Vec<(&str, f64, f64)> {
    let mut done = 0;
    let mut advance = |to: usize| {
        position += text[std::mem::replace(&mut done, to)..to].encode_utf16().count() as f64;
        position
    };
    let trimmed = language::passages(text).into_iter().map(|range| {
        let (start, passage) = (range.end - text[range.clone()].trim_start().len(), text[range].trim());
        (passage, advance(start), advance(start + passage.len()))
    });
    trimmed.collect()
}
