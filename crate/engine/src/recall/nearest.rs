//! `nearest`: plain vector search, with no ranking and no text.

use foldhash::HashSet;
use macro_rules_attribute::apply;

use super::need::{QueryVectors, Stop};
use super::visible::Mask;
use crate::error::{Code, Error, Result};
use crate::index::{Embedding, Replica};
use crate::jobs::embed::{has_own_vectors, parse_vectors};
use crate::limits::check_limit;
use crate::view::view_of;

crate::view::read_options! {
    pub struct NearestOptions {
        /// By default, 10.
        pub limit: Option<usize>,
    }
}

#[apply(output)]
pub struct Neighbour {
    pub id: String,
    /// Between the text's vector and that of the record's nearest passage.
    pub cosine: f32,
}

/// It asks for the text's vector before it reads the store, which it then needs to do only once.
pub async fn nearest(
    replica: &mut Replica,
    embedder: &Embedding,
    text: String,
    options: Option<NearestOptions>,
    embedded: QueryVectors<'_>,
) -> Result<Vec<Neighbour>, Stop> {
    let options = options.unwrap_or_default();
    let limit = check_limit(options.limit, 10)?;
    if text.trim().is_empty() {
        return Err(Error::invalid("text: it is empty.").into());
    }
    // It has no keywords to fall back on.
    embedded.ask(embedder, vec![text], true)?;
    replica.catch_up().await?;
    let view = view_of(replica, options.view())?;
    let Some(model) = &embedder.model else {
        return Err(Error::new(Code::ModelUnavailable, "`nearest` needs an embedder. Use `search`.").into());
    };
    let query = parse_vectors(embedded.data, 1, model)?.remove(0);
    if !has_own_vectors(replica, embedder) {
        return Ok(Vec::new());
    }
    let (shown, mut count) = (Mask::new(&view).shown, limit);
    // Several of the nearest passages may be one record's.
    loop {
        let passages = replica.nearest(query.borrowed(), &shown, count).await?;
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        for (cosine, slot) in &passages {
            let record =
                replica.index.passage(*slot).record.filter(|seq| found.len() < limit && seen.insert(*seq));
            let entry = record.and_then(|seq| replica.index.get(seq));
            found.extend(entry.map(|entry| Neighbour { id: entry.id.to_string(), cosine: *cosine }));
        }
        if found.len() == limit || passages.len() < count {
            return Ok(found);
        }
        count *= 4;
    }
}
