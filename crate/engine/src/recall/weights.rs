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

    fn weigh(&self, weights: &Self) -> f32;

    /// The signals that have a value.
    fn explain(&self, weights: &Self) -> Explanation {
        let pairs = self.values().zip(weights.values()).filter(|(value, _)| value.1 != 0.0);
        let mut shares = Explanation::new();
        shares.extend(pairs.map(|((name, value), (_, weight))| {
            (name.to_owned(), SignalShare { value, share: value * weight })
        }));
        shares
    }

    fn named(&self) -> NamedWeights {
        let mut named = NamedWeights::new();
        named.extend(self.values().map(|(name, value)| (name.to_owned(), value)));
        named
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

            fn weigh(&self, weights: &Self) -> f32 {
                (0 $(+ (self.$field * weights.$field * UNIT) as i64)*) as f32 / UNIT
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
        in_period,
        only_then,
        last_time,
        recent,
        fresh,
        change,
        change_topic,
        replaced,
        replaces,
        counted,
        topic,
        lasting,
        lasting_topic,
        need,
        instruction,
        telling,
        preference,
        preference_meaning,
        preference_topic,
        echoes,
        completes,
        length,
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
        any_missing,
        any_unknown,
        any_rarest,
        any_words,
        any_window,
        any_told,
        any_topic,
        any_overview,
        any_current,
    }
}

signals! {
    /// The signals of whether a later message replaces an earlier one.
    Replacement {
        later_base,
        later_current,
        later_advice,
        later_leader,
        later_odds,
        later_was_told,
        later_was_lasting,
        later_was_change,
        later_tells,
        later_lasting,
        later_length,
        later_near,
        later_corrects,
        later_numbers,
        later_numbers_near,
        later_topic,
        later_asked_topic,
        later_cosine,
        later_shared,
        later_fit,
        later_change,
        later_change_current,
        later_change_asked_topic,
        later_change_near,
        later_change_topic,
        later_change_cosine,
        later_change_shared,
    }
}

signals! {
    /// What kind of turn it is, each from 0 to 1. A signal's weight is its own, plus each of these times the weight
    /// that is named `signal.condition`. So advice can weigh meaning more, and a question of the present, time.
    Conditions {
        current,
        former,
        advice,
        me,
        overview,
        named,
        unembedded,
    }
}

#[derive(Clone, Default)]
pub struct Weights {
    pub relevance: Relevance,
    pub presence: Presence,
    pub replacement: Replacement,
    /// What each condition adds to `relevance`.
    conditional: [Relevance; CONDITIONS],
}

const CONDITIONS: usize = size_of::<Conditions>() / size_of::<f32>();

fn field<'a>(signals: &'a mut impl Signals, name: &str) -> Option<&'a mut f32> {
    signals.fields().find(|field| field.0 == name).map(|field| field.1)
}

impl Weights {
    /// The fitted weights, with a caller's own laid over them.
    pub fn with(own: Option<&NamedWeights>) -> Result<Self> {
        static FITTED: LazyLock<Result<Weights>> =
            LazyLock::new(|| Weights::default().set(&crate::json::parse(include_str!("weights.json"))?));
        own.into_iter().try_fold(FITTED.clone()?, Self::set)
    }

    /// Makes `relevance` the weights for one turn.
    pub fn adapt_to(&mut self, conditions: &Conditions) {
        for ((_, degree), added) in conditions.values().zip(&self.conditional) {
            self.relevance
                .fields()
                .zip(added.values())
                .for_each(|((_, weight), (_, added))| *weight += degree * added);
        }
    }

    /// A signal's own name sets its weight for every turn. In the map's order, any `signal.condition` comes after it.
    fn set(mut self, named: &NamedWeights) -> Result<Self> {
        for (name, value) in named {
            if value.abs() > HEAVIEST {
                return Err(Error::invalid(format!("weights.{name}: it must lie within ±{HEAVIEST}.")));
            }
            self.conditional.iter_mut().filter_map(|added| field(added, name)).for_each(|added| *added = 0.0);
            let weight = match name.split_once('.') {
                Some((signal, condition)) => {
                    (Conditions::default().values().position(|known| known.0 == condition))
                        .and_then(|n| field(&mut self.conditional[n], signal))
                }
                None => (field(&mut self.relevance, name).or(field(&mut self.presence, name)))
                    .or(field(&mut self.replacement, name)),
            };
            *weight.ok_or_else(|| {
                Error::invalid(format!("weights.{name}: no such signal. `explain` names them."))
            })? = *value;
        }
        Ok(self)
    }
}

pub fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}
