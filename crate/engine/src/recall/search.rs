//! `search`: the best records, with their text.

use macro_rules_attribute::apply;

use super::need::{QueryVectors, Stop};
use super::question::{Query, Question, ask_for_vectors, attach_vectors};
use super::ranking::{Ranked, Ranking};
use super::records::Records;
use super::replacement::Comparison;
use super::weights::{Explanation, NamedWeights, Signals, Weights};
use crate::error::Result;
use crate::index::entry::Entry;
use crate::index::{Embedding, Replica};
use crate::jobs::backlog::Backlog;
use crate::jobs::embed::unembedded_count;
use crate::language;
use crate::language::classify::Want;
use crate::limits::check_limit;
use crate::view::item::Item;
use crate::view::{View, ViewOptions, view_of};

/// Declares the options of a read that ranks.
macro_rules! search_options {
    (pub struct $name:ident { $($own:tt)* }) => {
        crate::view::read_options! {
            pub struct $name {
                /// Gives each signal's share in every score, and in the confidence.
                pub explain: Option<bool>,
                /// Your own weights for some signals, by the names that `explain` gives.
                #[cfg_attr(feature = "ts", ts(optional, type = "Record<string, number>"))]
                pub weights: Option<crate::recall::weights::NamedWeights>,
                $($own)*
            }
        }

        impl $name {
            pub fn ranking_input<'a>(&'a self, query: &'a super::question::Query, embedded: super::need::QueryVectors<'a>) -> super::search::RankingInput<'a> {
                let (weights, explain) = (self.weights.as_ref(), self.explain == Some(true));
                super::search::RankingInput { query, embedded, view: self.view(), weights, explain }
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
    /// The id of a later message that seems to correct or replace this one. It is a guess, made with no LLM.
    pub outdated_by: Option<String>,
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
    /// With `explain`: what kind of turn the query was taken for, each kind from 0 to 1. It changes the weights.
    #[cfg_attr(feature = "ts", ts(optional, type = "Record<string, number>"))]
    pub conditions: Option<NamedWeights>,
    /// With `explain`: how likely it is that the turn wants each thing, such as "advice", "detail" or "nothing".
    #[cfg_attr(feature = "ts", ts(optional, type = "Record<string, number>"))]
    pub wants: Option<NamedWeights>,
    /// With `explain`: each of the first results, compared with later messages that may replace it.
    pub comparisons: Option<Vec<Comparison>>,
}

/// Everything that a ranking depends on, besides the records.
pub struct RankingInput<'a> {
    pub query: &'a Query,
    pub embedded: QueryVectors<'a>,
    pub view: ViewOptions<'a>,
    pub weights: Option<&'a NamedWeights>,
    pub explain: bool,
}

/// A ranking, and what is needed to report it.
pub struct Recall<'a> {
    pub view: View<'a>,
    pub ranking: Ranking<'a>,
    pub records: Records<'a>,
    explain: bool,
}

pub async fn search(
    replica: &Replica,
    embedder: &Embedding,
    backlog: &Backlog,
    query: &Query,
    options: Option<SearchOptions>,
    embedded: QueryVectors<'_>,
) -> Result<SearchResult, Stop> {
    let options = options.unwrap_or_default();
    let limit = check_limit(options.limit, 10)?;
    let mut recall = rank(replica, embedder, backlog, options.ranking_input(query, embedded), limit).await?;
    let top = recall.ranking.top(limit);
    let mut seqs: Vec<_> = top.iter().map(|ranked| ranked.found.entry.seq).collect();
    seqs.truncate(replica.fitting(&seqs, false));
    let top = &top[..seqs.len()];
    recall.records.fetch(seqs).await?;
    Ok(SearchResult {
        results: top.iter().filter_map(|ranked| recall.hit(ranked.found.entry, Some(ranked))).collect(),
        outlook: outlook(replica, embedder, &recall),
    })
}

pub async fn rank<'a>(
    replica: &'a Replica,
    embedder: &'a Embedding,
    backlog: &Backlog,
    input: RankingInput<'a>,
    limit: usize,
) -> Result<Recall<'a>, Stop> {
    let mut view = view_of(replica, input.view)?;
    let mut question = Question::read(input.query, &mut view)?;
    ask_for_vectors(&replica.index, embedder, &mut question, input.embedded)?;
    attach_vectors(replica, embedder, &mut question, input.embedded)?;
    let mut records = Records::new(replica);
    let ranking = Ranking::new(question, &view, limit, Weights::with(input.weights)?, &mut records).await?;
    backlog.prioritize(&mut ranking.top(limit).iter().map(|ranked| ranked.found.entry.seq), &replica.index);
    Ok(Recall { view, ranking, records, explain: input.explain })
}

pub fn outlook(replica: &Replica, embedder: &Embedding, Recall { ranking, explain, .. }: &Recall) -> Outlook {
    let is_readable = || ranking.matches.question.embedded_text(embedder.scripts()).is_some();
    Outlook {
        confidence: ranking.confidence(),
        pending: match ranking.matches.meaning {
            None if embedder.is_expected && is_readable() => replica.index.entries.count(),
            _ => unembedded_count(replica, embedder),
        },
        explanation: explain.then(|| ranking.presence.explain(&ranking.weights.presence)),
        conditions: explain.then(|| ranking.matches.conditions().named()),
        wants: explain.then(|| {
            Want::ALL
                .iter()
                .map(|want| (want.label().into(), ranking.matches.question.classes[*want]))
                .collect()
        }),
        comparisons: explain.then(|| {
            ranking.compared.iter().map(|pair| pair.explain(&ranking.weights.replacement)).collect()
        }),
    }
}

impl Recall<'_> {
    /// A record that was fetched. One that is no candidate has a score of 0.
    pub fn hit(&self, entry: &Entry, ranked: Option<&Ranked>) -> Option<Hit> {
        let item = Item::new(&self.view, entry, self.records.get(entry.seq)?);
        let slots = &entry.text.slots;
        let passage = ranked.filter(|_| slots.len() > 1).and_then(|ranked| {
            let range =
                language::passages(&item.text).into_iter().nth((ranked.found.slot - slots.start) as usize)?;
            Some(item.text[range].trim().to_owned())
        });
        let replaced = self.ranking.replaced.iter().find(|(earlier, _)| *earlier == entry.seq);
        Some(Hit {
            item,
            score: ranked.map_or(0.0, Ranked::score),
            passage,
            outdated_by: replaced.and_then(|(_, later)| Some(self.view.index.get(later[0])?.id.to_string())),
            explanation: ranked
                .filter(|_| self.explain)
                .map(|ranked| ranked.signals.explain(&self.ranking.weights.relevance)),
        })
    }
}
