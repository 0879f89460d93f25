//! `search`: the best records, with their text.

use macro_rules_attribute::apply;

use super::question::{QueryArgs, Question};
use super::ranking::{Ranked, rank};
use crate::api::item::Item;
use crate::commands::read::check_limit;
use crate::engine::Engine;
use crate::error::Result;
use crate::text;
use crate::view::{View, ViewOptions, read_options};

read_options! {
    pub struct SearchOptions {
        /// By default, 10.
        pub limit: Option<usize>,
    }
}

#[apply(output)]
pub struct Hit {
    #[serde(flatten)]
    pub item: Item,
    /// From 0 to 1. It orders the results of one search.
    pub score: f32,
    /// The part that matched best, when the text is long.
    pub passage: Option<String>,
}

#[apply(output)]
pub struct SearchResult {
    pub results: Vec<Hit>,
    /// From 0 to 1: how likely it is that the memory holds an answer. 0.5 divides yes from no.
    pub confidence: f32,
    /// How many records were ranked without their vectors.
    pub pending: usize,
}

impl Engine {
    pub(crate) async fn search(&self, args: QueryArgs<SearchOptions>, data: &[u8]) -> Result<SearchResult> {
        let options = args.options.unwrap_or_default();
        let limit = check_limit(options.limit, 10)?;
        let question = self.question(&args.query, &args.embedded, data)?;
        let view = self.view_for(&question, options.view())?;
        let ranking = rank(&question, &view, limit);
        let results = self.hits(&view, &ranking.ranked).await?.into_iter().map(|(_, hit)| hit).collect();
        Ok(SearchResult { results, confidence: ranking.confidence, pending: self.pending_for(&question) })
    }

    pub(super) fn view_for<'a>(&'a self, question: &Question, options: ViewOptions<'a>) -> Result<View<'a>> {
        let mut view = self.view(options)?;
        view.excluded.extend(question.own_records(&self.index));
        Ok(view)
    }

    pub(super) fn pending_for(&self, question: &Question) -> usize {
        match question.vector {
            None if self.expects_vectors => self.index.entries().count(),
            _ => self.unembedded_count(),
        }
    }

    /// Reads the finalists' text.
    pub(super) async fn hits<'r, 'a>(
        &self,
        view: &View<'_>,
        ranked: &'r [Ranked<'a>],
    ) -> Result<Vec<(&'r Ranked<'a>, Hit)>> {
        let records = self.records(&ranked.iter().map(|ranked| ranked.entry.seq).collect::<Vec<_>>()).await?;
        let mut ranked = ranked.iter();
        let hits = records.iter().filter_map(|(entry, record)| {
            let ranked = ranked.find(|ranked| ranked.entry.seq == entry.seq)?;
            let item = Item::new(view, entry, record);
            let slots = &entry.text.slots;
            let range = (slots.len() > 1)
                .then(|| text::passages(&item.text).get((ranked.slot - slots.start) as usize).cloned());
            let passage = range.flatten().map(|range| item.text[range].trim().to_owned());
            Some((ranked, Hit { item, score: ranked.score, passage }))
        });
        Ok(hits.collect())
    }
}
