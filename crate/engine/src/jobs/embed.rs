//! The embed lane: vectors for passages, in the order of the `backlog`, and then for words.

use std::collections::BTreeSet;
use std::rc::Rc;

use purrsist_scan::Vector;

use super::backlog::Backlog;
use super::lease::{Lane, leased_transaction};
use super::{Jobs, NextJob};
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::index::vector_rows::Stamp;
use crate::index::{Embedding, Replica};
use crate::language::Scripts;
use crate::log::head::Model;
use crate::log::table::{Row, Table};
use crate::{language, limits};

/// About a second of the built-in model's work, which is all that a crash can cost.
const PASSAGES: usize = 32;
const WORDS: usize = 256;

#[derive(Clone, Default)]
pub struct EmbedJob {
    /// Each record, the version of its text and its number of passages.
    records: Vec<(Seq, u32, usize)>,
    /// For each of their passages, whether the model can read it.
    readable: Vec<bool>,
    words: Vec<Rc<str>>,
}

/// What this handle's embedder has failed on. It still waits for vectors, but is passed over, so it holds up nothing else.
#[derive(Default)]
pub struct Refused {
    records: BTreeSet<Seq>,
    words: foldhash::HashSet<Rc<str>>,
}

pub fn use_embedder(embedder: &mut Embedding, model: Model) -> Result<()> {
    limits::check_name(Some(&model.id), "embedder.id")?;
    limits::DIMENSIONS.check(model.dimensions).map_err(|error| error.at("embedder.dimensions"))?;
    if model.dimensions == 0 {
        return Err(Error::invalid("embedder.dimensions: it must be at least 1."));
    }
    if model.scripts.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::invalid("embedder.scripts: it must name at least one."));
    }
    if let Err(name) = model.scripts() {
        let known = Scripts::NAMES.join(", ");
        return Err(Error::invalid(format!("embedder.scripts: {name:?} is not one of {known}.")));
    }
    if model.baseline.is_some_and(|baseline| !(-0.5..=0.95).contains(&baseline)) {
        return Err(Error::invalid("embedder.baseline: it must be a cosine from -0.5 to 0.95."));
    }
    (embedder.model, embedder.is_expected) = (Some(model), true);
    Ok(())
}

/// Whether the store's vectors are this handle's model's.
pub fn has_own_vectors(replica: &Replica, embedder: &Embedding) -> bool {
    embedder.model.is_some() && embedder.model == replica.log.head.model
}

/// Whether another handle has since given the store another model.
pub fn lost_model(replica: &Replica, embedder: &Embedding, jobs: &Jobs) -> bool {
    jobs.model_adopted && !has_own_vectors(replica, embedder)
}

/// How many records have no vectors that this handle could use.
pub fn unembedded_count(replica: &Replica, embedder: &Embedding) -> usize {
    match (embedder.is_expected, &embedder.model) {
        (false, _) => 0,
        (true, Some(_)) if !has_own_vectors(replica, embedder) => replica.index.entries.count(),
        (true, _) => replica.index.unembedded.len(),
    }
}

pub fn wants_embedding(replica: &Replica, embedder: &Embedding) -> bool {
    embedder.model.is_some()
        && (unembedded_count(replica, embedder) > 0 || replica.index.vocabulary.unembedded().next().is_some())
}

/// With `retries`, what the embedder has refused is offered to it again.
pub async fn next_embed_job(
    replica: &mut Replica,
    embedder: &Embedding,
    jobs: &mut Jobs,
    retries: bool,
) -> Result<NextJob> {
    if !has_own_vectors(replica, embedder) && wants_embedding(replica, embedder) {
        if lost_model(replica, embedder, jobs) {
            // Taking the store back would have two handles re-embed it in turn, for ever.
            let cause =
                "Another tab or process gave this memory another embedder. Open it with the same one.";
            return Ok(NextJob::Blocked { error: Error::new(Code::ModelChanged, cause), ms: None });
        }
        let mut transaction = leased_transaction(replica, Lane::Embed);
        transaction.head.model = embedder.model.clone();
        transaction.erases = replica.log.head.model.is_some();
        replica.commit(transaction).await?;
    }
    jobs.model_adopted |= has_own_vectors(replica, embedder);
    if !wants_embedding(replica, embedder) {
        jobs.backlog = Backlog::default();
        return Ok(NextJob::Idle);
    }
    if retries {
        jobs.refused = Refused::default();
    }

    let (index, Jobs { backlog, refused, focus, .. }) = (&replica.index, &mut *jobs);
    refused.records.retain(|seq| index.unembedded.contains(seq));
    let mut job = EmbedJob::default();
    for entry in backlog.first(PASSAGES, &refused.records, index, focus.as_ref(), replica.now) {
        job.records.push((entry.seq, entry.version, entry.text.slots.len()));
    }
    if job.records.len() + refused.records.len() == index.unembedded.len() {
        let words = index.vocabulary.unembedded().filter(|word| !refused.words.contains(*word));
        job.words = words.take(WORDS).cloned().collect();
    }
    if job.records.is_empty() && job.words.is_empty() {
        let cause = "The embedder refuses some texts. Keywords find them, and they will be tried again.";
        return Ok(NextJob::Blocked { error: Error::new(Code::EmbedderFailed, cause), ms: None });
    }
    let records =
        replica.required_records(&job.records.iter().map(|record| record.0).collect::<Vec<_>>()).await?;
    let (mut texts, scripts) = (Vec::new(), embedder.scripts());
    for record in &records {
        let text = record.text();
        for range in language::passages(&text) {
            let readable = scripts.readable(&text[range]);
            job.readable.push(readable.is_some());
            texts.extend(readable.map(|readable| readable.trim().to_owned()));
        }
    }
    texts.extend(job.words.iter().map(|word| word.to_string()));
    jobs.embed = Some(job);
    Ok(NextJob::Embed { texts, pending: replica.index.unembedded.len() })
}

/// `data` has no vector for the texts at the positions `refused`. After a refusal it may also end early.
pub async fn finish_embed_job(
    replica: &mut Replica,
    embedder: &Embedding,
    jobs: &mut Jobs,
    data: &[u8],
    refused: &[usize],
) -> Result<()> {
    let (Some(job), Some(model), true) = (&jobs.embed, &embedder.model, has_own_vectors(replica, embedder))
    else {
        return Ok(());
    };
    let count = job.readable.iter().filter(|readable| **readable).count() + job.words.len();
    let made = if refused.is_empty() { count } else { (data.len() / (4 * model.dimensions)).min(count) };
    let vectors = parse_vectors(data, made, model)?;
    let mut rest = vectors.iter();
    let mut results = (0..count).map(|n| if refused.contains(&n) { Err(()) } else { Ok(rest.next()) });
    let (stamp, mut readable) = (Stamp::of(model), job.readable.iter());
    let mut transaction = leased_transaction(replica, Lane::Embed);
    for &(seq, version, passages) in &job.records {
        let (mut own, mut is_whole) = (Vec::new(), true);
        for &readable in readable.by_ref().take(passages) {
            let result = if readable { results.next().unwrap_or(Ok(None)) } else { Ok(None) };
            if result.is_err() {
                jobs.refused.records.insert(seq);
            }
            own.push(result.unwrap_or_default());
            is_whole &= !readable || matches!(result, Ok(Some(_)));
        }
        if is_whole
            && replica.index.unembedded.contains(&seq)
            && replica.index.get(seq).is_some_and(|now| now.version == version)
        {
            transaction.put(Row(Table::Vectors, seq.0), stamp.record_row(version, &own));
        }
    }
    let mut words = Vec::new();
    for (word, result) in job.words.iter().zip(results) {
        match result {
            Ok(Some(vector)) if replica.index.vocabulary.wants_vector(word) => {
                words.push((&**word, vector.borrowed()))
            }
            Ok(_) => {}
            Err(()) => drop(jobs.refused.words.insert(word.clone())),
        }
    }
    replica.index.add_words(words, &mut transaction);
    replica.commit(transaction).await?;
    jobs.embed = None;
    Ok(())
}

pub fn parse_vectors(data: &[u8], count: usize, model: &Model) -> Result<Vec<Vector>> {
    Vector::from_floats(data, model.dimensions).filter(|vectors| vectors.len() == count).ok_or_else(|| {
        let Model { id, dimensions, .. } = model;
        let cause =
            format!("The embedder {id:?} must return {dimensions} finite numbers for each of {count} texts.");
        Error::new(Code::EmbedderFailed, cause)
    })
}
