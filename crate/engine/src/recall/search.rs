//! `search`: the best records, with their text.

use macro_rules_attribute::apply;

use super::question::{Query, QueryArgs, Question};
use super::ranking::{Ranked, Ranking};
use super::weights::{Explanation, Named, Signals, Weights};
use crate::api::item::Item;
use crate::commands::read::check_limit;
use crate::engine::Engine;
use crate::error::Result;
use crate::text;
use crate::view::{View, ViewOptions};

/// Declares the options of a read that ranks.
macro_rules! search_options {
    (pub struct $name:ident { $($own:tt)* }) => {
        crate::view::read_options! {
            pub struct $name {
                /// Gives each signal's share in every score, and in the confidence.
                pub explain: Option<bool>,
                /// Your own weights for some signals, by the names that `explain` gives.
                #[cfg_attr(feature = "ts", ts(optional, type = "Record<string, number>"))]
                pub weights: Option<crate::recall::weights::Named>,
                $($own)*
            }
        }

        impl $name {
            pub fn asked<'a>(&'a self, query: &'a super::question::Query, embedded: &'a [String], data: &'a [u8]) -> super::search::Asked<'a> {
                let (weights, explain) = (self.weights.as_ref(), self.explain == Some(true));
                super::search::Asked { query, embedded, data, view: self.view(), weights, explain }
            }
        }
    };
}
pub(super) use search_options;

search_options! {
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
    /// With `explain`.
    pub explanation: Option<Explanation>,
}

#[apply(output)]
pub struct SearchResult {
    pub results: Vec<Hit>,
    #[serde(flatten)]
    pub outlook: Outlook,
}

#[apply(output)]
pub struct Outlook {
    /// From 0 to 1: how likely it is that the memory holds an answer. 0.5 divides yes from no.
    pub confidence: f32,
    /// How many records were ranked without their vectors.
    pub pending: usize,
    /// With `explain`: the signals behind the confidence, which is the logistic function of their shares' sum.
    pub explanation: Option<Explanation>,
}

/// All that a ranking is a function of, besides the records.
pub struct Asked<'a> {
    pub query: &'a Query,
    pub embedded: &'a [String],
    pub data: &'a [u8],
    pub view: ViewOptions<'a>,
    pub weights: Option<&'a Named>,
    pub explain: bool,
}

/// A ranking, and what is needed to report it.
pub struct Recall<'a> {
    pub view: View<'a>,
    pub ranking: Ranking<'a>,
    explain: bool,
}

impl Engine {
    pub(crate) async fn search(&self, args: QueryArgs<SearchOptions>, data: &[u8]) -> Result<SearchResult> {
        let options = args.options.unwrap_or_default();
        let limit = check_limit(options.limit, 10)?;
        let recall = self.recall(options.asked(&args.query, &args.embedded, data), limit)?;
        let hits = self.hits(&recall, &recall.ranking.top(limit).iter().collect::<Vec<_>>()).await?;
        Ok(SearchResult {
            results: hits.into_iter().map(|(_, hit)| hit).collect(),
            outlook: self.outlook(&recall),
        })
    }

    pub(super) fn recall<'a>(&'a self, asked: Asked<'a>, limit: usize) -> Result<Recall<'a>> {
        let mut view = self.view(asked.view)?;
        let mut question = Question::read(asked.query, &mut view)?;
        self.give_vectors(&mut question, asked.embedded, asked.data)?;
        let ranking = Ranking::new(question, &view, limit, Weights::with(asked.weights)?);
        self.jobs
            .backlog
            .seek(&mut ranking.top(limit).iter().map(|ranked| ranked.found.entry.seq), &self.index);
        Ok(Recall { view, ranking, explain: asked.explain })
    }

    pub(super) fn outlook(&self, Recall { ranking, explain, .. }: &Recall) -> Outlook {
        let is_readable = || ranking.matches.question.embedded_text(self.scripts()).is_some();
        Outlook {
            confidence: ranking.confidence(),
            pending: match ranking.matches.meaning {
                None if self.expects_vectors && is_readable() => self.index.entries().count(),
                _ => self.unembedded_count(),
            },
            explanation: explain.then(|| ranking.presence.explain(&ranking.weights.presence)),
        }
    }

    /// Reads the finalists' text.
    pub(super) async fn hits<'r, 'a>(
        &self,
        recall: &Recall<'_>,
        finalists: &[&'r Ranked<'a>],
    ) -> Result<Vec<(&'r Ranked<'a>, Hit)>> {
        let seqs: Vec<_> = finalists.iter().map(|ranked| ranked.found.entry.seq).collect();
        let mut finalists = finalists.iter();
        let records = self.records(&seqs).await?;
        let hits = records.iter().filter_map(|(entry, record)| {
            let ranked = *finalists.find(|ranked| ranked.found.entry.seq == entry.seq)?;
            let item = Item::new(&recall.view, entry, record);
            let slots = &entry.text.slots;
            let passages = if slots.len() > 1 { text::passages(&item.text) } else { Vec::new() };
            let passage = passages.get((ranked.found.slot - slots.start) as usize);
            let passage = passage.map(|range| item.text[range.clone()].trim().to_owned());
            let explanation =
                recall.explain.then(|| ranked.signals.explain(&recall.ranking.weights.relevance));
            Some((ranked, Hit { item, score: ranked.score(), passage, explanation }))
        });
        Ok(hits.collect())
    }
}
