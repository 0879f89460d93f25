//! The named signals of ranking and of confidence, and their weights.
//!
//! `weights.json` is written by `npm run fit`; `docs/recall.md` says from which data.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use macro_rules_attribute::apply;

use crate::error::{Error, Result};

/// Shares are summed as integers of this unit, so a score does not depend on the order of adding.
const UNIT: f32 = 4_096.0;
const HEAVIEST: f32 = 1_000.0;

pub type NamedWeights = BTreeMap<String, f32>;

/// One signal's part in a score.
#[apply(output)]
pub struct SignalShare {
    pub value: f32,
    /// The value times its weight. A score is the logistic function of half the sum of the shares.
    pub share: f32,
}

pub type Explanation = BTreeMap<String, SignalShare>;

/// A set of named numbers: the values of signals, or their weights.
pub trait Signals: Default {
    fn fields(&mut self) -> impl Iterator<Item = (&'static str, &mut f32)>;
    fn values(&self) -> impl Iterator<Item = (&'static str, f32)>;

    fn weigh(&self, weights: &Self) -> f32 {
        let shares =
            self.values().zip(weights.values()).map(|(value, weight)| (value.1 * weight.1 * UNIT) as i64);
        shares.sum::<i64>() as f32 / UNIT
    }

    /// The signals that have a value.
    fn explain(&self, weights: &Self) -> Explanation {
        let pairs = self.values().zip(weights.values()).filter(|(value, _)| value.1 != 0.0);
        pairs
            .map(|((name, value), (_, weight))| {
                (name.to_owned(), SignalShare { value, share: value * weight })
            })
            .collect()
    }
}

macro_rules! signals {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Default)]
        pub struct $name { $($(#[$field_doc])* pub $field: f32,)* }

        impl Signals for $name {
            fn fields(&mut self) -> impl Iterator<Item = (&'static str, &mut f32)> {
                [$((stringify!($field), &mut self.$field)),*].into_iter()
            }

            fn values(&self) -> impl Iterator<Item = (&'static str, f32)> {
                [$((stringify!($field), self.$field)),*].into_iter()
            }
        }
    };
}

signals! {
    /// The signals of a record's relevance. `docs/recall.md` describes each.
    Relevance {
        base,
        meaning,
        keywords,
        exact,
        complete,
        codes,
        stated,
        related,
        window,
        answers,
        follows,
        two_before,
        after,
        repeats,
        conversation_terms,
        conversation_best,
        crowded,
        fact,
        linked,
        retold,
        outdated,
        inherited,
        speaker,
        assistant,
        user_asked,
        assistant_asked,
        said_then,
        about_then,
        dated,
        recent,
        counted,
        preference,
        personal,
        question,
        opening,
        first_uses,
        names,
    }
}

signals! {
    /// The signals of confidence: whether the memory has an answer at all.
    Presence {
        any_base,
        any_cosine,
        any_terms,
        any_complete,
        any_score,
        any_size,
    }
}

#[derive(Clone, Default)]
pub struct Weights {
    pub relevance: Relevance,
    pub presence: Presence,
}

impl Weights {
    /// The fitted weights, with a caller's own laid over them.
    pub fn with(own: Option<&NamedWeights>) -> Result<Self> {
        static FITTED: LazyLock<Result<Weights>> =
            LazyLock::new(|| Weights::default().set(&crate::json::parse(include_str!("weights.json"))?));
        own.into_iter().try_fold(FITTED.clone()?, Self::set)
    }

    fn set(mut self, named: &NamedWeights) -> Result<Self> {
        for (name, value) in named {
            let mut fields = self.relevance.fields().chain(self.presence.fields());
            match fields.find(|field| field.0 == name) {
                Some((_, weight)) if value.abs() <= HEAVIEST => *weight = *value,
                Some(_) => {
                    return Err(Error::invalid(format!("weights.{name}: it must lie within ±{HEAVIEST}.")));
                }
                None => {
                    return Err(Error::invalid(format!(
                        "weights.{name}: no such signal. `explain` names them."
                    )));
                }
            }
        }
        Ok(self)
    }
}

pub fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}
