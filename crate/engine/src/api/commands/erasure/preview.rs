//! What an erasure would take, and where its words would remain.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use macro_rules_attribute::apply;
use ordered_float::OrderedFloat;

use super::borrowed::read_words;
use super::reach::Reach;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::Replica;
use crate::language;
use crate::record::Kind;

/// The words of this many of the chosen records are looked for.
const MOST_READ: usize = 200;
/// A word is worth reporting if no more records than this keep it.
const RARE: usize = 20;
const MOST_MENTIONS: usize = 20;

#[apply(output)]
pub struct Preview {
    /// The ids of all the records that would go.
    pub erased: Vec<String>,
    /// The ids of those that would stay, but lose a source or some words.
    pub changed: Vec<String>,
    /// The other records that have rare words of the chosen ones, those with the most first.
    pub mentions: Vec<Mention>,
}

#[apply(output)]
pub struct Mention {
    pub id: String,
    pub kind: Kind,
    pub text: String,
    pub words: Vec<String>,
}

pub async fn preview(replica: &mut Replica, reach: &Reach) -> Result<Preview> {
    let chosen = reach.erasure.chosen.iter().copied().filter(|seq| replica.index.get(*seq).is_some());
    let chosen: Vec<_> = chosen.take(MOST_READ).collect();
    let lost: HashSet<_> = read_words(replica, reach, &chosen).await?.into_iter().flatten().collect();

    let (index, mut scores, mut rare) = (&replica.index, HashMap::<Seq, f32>::default(), HashSet::default());
    for stem in &lost {
        let others = index.having(stem).filter(|seq| !reach.doomed.contains(seq));
        let others: Vec<_> = others.take(RARE + 1).collect();
        if others.len() <= RARE {
            others.iter().for_each(|seq| *scores.entry(*seq).or_default() += 1.0 / others.len() as f32);
            rare.insert(stem.as_str());
        }
    }
    let mut best: Vec<_> = scores.into_iter().collect();
    best.sort_by_cached_key(|(seq, score)| (Reverse(OrderedFloat(*score)), *seq));
    let best: Vec<_> = best.iter().take(MOST_MENTIONS).map(|best| best.0).collect();
    let mentions = replica.records(&best).await?.into_iter().map(|(entry, record)| {
        let (text, mut words) = (record.text().into_owned(), Vec::<String>::new());
        language::words(&text, |word| {
            if rare.contains(&*language::stem(word)) && words.iter().all(|known| known != word) {
                words.push(word.to_owned());
            }
        });
        Mention { id: record.id, kind: entry.kind, text, words }
    });
    let ids = |seqs: &mut dyn Iterator<Item = &Seq>| {
        seqs.filter_map(|seq| Some(index.get(*seq)?.id.to_string())).collect()
    };
    Ok(Preview {
        erased: ids(&mut reach.doomed.iter()),
        changed: ids(&mut reach.narrowed.iter().chain(&reach.requoted)),
        mentions: mentions.collect(),
    })
}
