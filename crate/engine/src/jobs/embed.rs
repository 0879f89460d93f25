//! The embed lane: vectors for passages, in the order of the `backlog`, and then for words.

use std::rc::Rc;

use purrsist_scan::Vector;

use super::NextJob;
use super::backlog::Backlog;
use super::lease::Lane;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::index::embedded::Stamp;
use crate::limits;
use crate::store::head::Model;
use crate::store::table::{Row, Table};
use crate::text::{self, Scripts};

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

impl Engine {
    pub(crate) fn use_embedder(&mut self, model: Model) -> Result<()> {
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
        (self.model, self.expects_vectors) = (Some(model), true);
        Ok(())
    }

    /// What this handle's model can read.
    pub(crate) fn scripts(&self) -> Scripts {
        self.model.as_ref().and_then(|model| model.scripts().ok()).unwrap_or_default()
    }

    /// Whether the store's vectors are this handle's model's.
    pub(crate) fn has_own_vectors(&self) -> bool {
        self.model.is_some() && self.model == self.head.model
    }

    /// Whether another handle has since given the store another model.
    pub(super) fn lost_model(&self) -> bool {
        self.jobs.model_adopted && !self.has_own_vectors()
    }

    /// How many records have no vectors that this handle could use.
    pub(crate) fn unembedded_count(&self) -> usize {
        match (self.expects_vectors, &self.model) {
            (false, _) => 0,
            (true, Some(_)) if !self.has_own_vectors() => self.index.entries().count(),
            (true, _) => self.index.unembedded.len(),
        }
    }

    pub(super) fn wants_embedding(&self) -> bool {
        self.model.is_some()
            && (self.unembedded_count() > 0 || self.index.vocabulary.unembedded().next().is_some())
    }

    pub(super) async fn next_embed_job(&mut self) -> Result<NextJob> {
        if !self.has_own_vectors() && self.wants_embedding() {
            if self.lost_model() {
                // Taking the store back would have two handles re-embed it in turn, for ever.
                let cause =
                    "Another tab or process gave this memory another embedder. Open it with the same one.";
                return Ok(NextJob::Blocked { error: Error::new(Code::ModelChanged, cause), ms: None });
            }
            let mut transaction = self.holding(Lane::Embed);
            transaction.head.model = self.model.clone();
            transaction.erases = self.head.model.is_some();
            self.commit(transaction).await?;
        }
        self.jobs.model_adopted |= self.has_own_vectors();
        if !self.wants_embedding() {
            self.jobs.backlog = Backlog::default();
            return Ok(NextJob::Idle);
        }

        let mut job = EmbedJob::default();
        for entry in self.jobs.backlog.first(PASSAGES, &self.index, self.focus.as_ref(), self.now) {
            job.records.push((entry.seq, entry.text_stamp(), entry.text.slots.len()));
        }
        if job.records.len() == self.index.unembedded.len() {
            job.words = self.index.vocabulary.unembedded().take(WORDS).cloned().collect();
        }
        let records =
            self.required_records(&job.records.iter().map(|record| record.0).collect::<Vec<_>>()).await?;
        let (mut texts, scripts) = (Vec::new(), self.scripts());
        for record in &records {
            let text = record.text();
            for range in text::passages(&text) {
                let readable = scripts.readable(&text[range]);
                job.readable.push(readable.is_some());
                texts.extend(readable.map(|readable| readable.trim().to_owned()));
            }
        }
        texts.extend(job.words.iter().map(|word| word.to_string()));
        self.jobs.embed = Some(job);
        Ok(NextJob::Embed { texts, pending: self.index.unembedded.len() })
    }

    pub(super) async fn finish_embed_job(&mut self, data: &[u8]) -> Result<()> {
        let (Some(job), Some(model), true) = (&self.jobs.embed, &self.model, self.has_own_vectors()) else {
            return Ok(());
        };
        let count = job.readable.iter().filter(|readable| **readable).count() + job.words.len();
        let vectors = parse_vectors(data, count, model)?;
        let (stamp, mut rest, mut readable) = (Stamp::of(model), vectors.iter(), job.readable.iter());
        let mut transaction = self.holding(Lane::Embed);
        for &(seq, version, passages) in &job.records {
            let own: Vec<_> = readable
                .by_ref()
                .take(passages)
                .map(|readable| readable.then(|| rest.next()).flatten())
                .collect();
            if self.index.unembedded.contains(&seq)
                && self.index.get(seq).is_some_and(|now| now.text_stamp() == version)
            {
                transaction.put(Row(Table::Vectors, seq.0), stamp.record_row(version, &own));
            }
        }
        for (word, vector) in
            job.words.iter().zip(rest).filter(|(word, _)| self.index.vocabulary.wants_vector(word))
        {
            let number = transaction.head.take_number();
            transaction.put(Row(Table::Word, number), stamp.word_row(word, vector));
        }
        self.commit(transaction).await?;
        self.jobs.embed = None;
        Ok(())
    }
}

pub fn parse_vectors(data: &[u8], count: usize, model: &Model) -> Result<Vec<Vector>> {
    Vector::from_floats(data, model.dimensions).filter(|vectors| vectors.len() == count).ok_or_else(|| {
        let Model { id, dimensions, .. } = model;
        let cause =
            format!("The embedder {id:?} must return {dimensions} finite numbers for each of {count} texts.");
        Error::new(Code::EmbedderFailed, cause)
    })
}
