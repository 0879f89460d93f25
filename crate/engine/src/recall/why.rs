//! `why`: the reason that one record did or did not come back from a search.

use macro_rules_attribute::apply;

use super::need::{QueryVectors, Stop};
use super::question::Query;
use super::search::{SearchOptions, rank};
use super::weights::{Explanation, Signals};
use crate::error::Result;
use crate::index::{Embedding, Replica};
use crate::jobs::backlog::Backlog;
use crate::limits::check_limit;

#[apply(choice)]
pub enum WhyReason {
    Returned,
    #[serde(rename = "not_stored")]
    NotStored,
    Hidden,
    #[serde(rename = "no_match")]
    NoMatch,
    Outranked,
}

#[apply(output)]
pub struct WhyResult {
    pub returned: bool,
    pub reason: WhyReason,
    /// The reason in a sentence.
    pub message: String,
    /// The option that hid the record.
    pub hidden_by: Option<&'static str>,
    /// Its place among all candidates, from 1.
    pub rank: Option<usize>,
    pub score: Option<f32>,
    /// The score of the last result that was returned.
    pub needed: Option<f32>,
    pub explanation: Option<Explanation>,
}

impl WhyResult {
    fn new(reason: WhyReason, message: String) -> Self {
        let returned = reason == WhyReason::Returned;
        Self {
            returned,
            reason,
            message,
            hidden_by: None,
            rank: None,
            score: None,
            needed: None,
            explanation: None,
        }
    }
}

pub async fn why(
    replica: &Replica,
    embedder: &Embedding,
    backlog: &Backlog,
    query: &Query,
    id: &str,
    options: Option<SearchOptions>,
    embedded: QueryVectors<'_>,
) -> Result<WhyResult, Stop> {
    let options = options.unwrap_or_default();
    let limit = check_limit(options.limit, 10)?;
    let recall = rank(replica, embedder, backlog, options.ranking_input(query, embedded), limit).await?;
    let Some(entry) = replica.index.find(id) else {
        return Ok(WhyResult::new(
            WhyReason::NotStored,
            "No record has this id. It was never added, or was erased.".into(),
        ));
    };
    if let Some(option) = recall.view.hidden_by(entry) {
        let message = match option {
            "exclude" => "It is excluded, or is part of the query itself.".into(),
            "role" => "System messages are recalled only when the filter names their role.".into(),
            "ended" => "The fact no longer holds. `ended` or `asOf` shows it.".into(),
            "status" => {
                "It is not a fact in its own right: it is undecided, a repeat, or was reverted.".into()
            }
            _ => format!("The search's `{option}` hides it."),
        };
        return Ok(WhyResult { hidden_by: Some(option), ..WhyResult::new(WhyReason::Hidden, message) });
    }
    let ranking = &recall.ranking;
    let Some(position) = ranking.ranked.iter().position(|ranked| ranked.found.entry.seq == entry.seq) else {
        let waits = embedder.is_expected && replica.index.unembedded.contains(&entry.seq);
        let cause = if waits { "It has no vector yet, and its words" } else { "Its words and meaning" };
        return Ok(WhyResult::new(
            WhyReason::NoMatch,
            format!("{cause} are not among the nearest to the query's."),
        ));
    };
    let (ranked, rank) = (&ranking.ranked[position], position + 1);
    let verdict = match position < limit {
        true => WhyResult::new(WhyReason::Returned, format!("It came back as result {rank}.")),
        false => WhyResult::new(WhyReason::Outranked, format!("It ranks {rank}, and the limit is {limit}.")),
    };
    Ok(WhyResult {
        rank: Some(rank),
        score: Some(ranked.score()),
        needed: ranking.top(limit).last().map(|last| last.score()),
        explanation: Some(ranked.signals.explain(&ranking.weights.relevance)),
        ..verdict
    })
}
