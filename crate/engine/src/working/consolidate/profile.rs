//! The profile: a block of the facts that matter most, for each scope. Each line has a receipt that names its
//! fact, so it is erased with that fact or the messages behind it.

use super::{Consolidated, MovedLine, was_moved};
use crate::error::Result;
use crate::ids::Seq;
use crate::index::entry::FactEntry;
use crate::index::{Index, Replica};
use crate::record::Kind;
use crate::record::history::Status;
use crate::working::blocks::rewrite::{Writing, rewrite};
use crate::working::blocks::{PROFILE, Shelf, missing, open_block};

/// More facts than this would not fit a profile of the usual size many times over.
const MOST_FACTS: usize = 200;

/// The best first: what is immutable, then needs such as allergies, then what was said most often, then the latest.
fn candidates(index: &Index, in_scope: &[Seq], merged: &[Seq]) -> Vec<Seq> {
    let mut facts: Vec<_> = in_scope.iter().filter_map(|seq| index.get(*seq).zip(index.fact(*seq))).collect();
    facts.retain(|(entry, fact)| {
        let withdrawn =
            |line: &Seq| index.fact(*line).is_some_and(|line| line.state.status == Status::Withdrawn);
        let was_unwanted = index.stated_in(entry.seq).any(|line| withdrawn(&line.seq));
        // What a fact says of a place may lie beyond `upTo`, and a profile is shown everywhere.
        let is_lasting = entry.places.is_empty() && fact.stored.expires_at.is_none();
        let holds = fact.state.holds() && merged.binary_search(&entry.seq).is_err();
        entry.kind == Kind::Fact && holds && is_lasting && !was_unwanted && !was_moved(fact)
    });
    facts.sort_by_key(|(entry, fact)| {
        let is_need = entry.text.slots.clone().any(|slot| index.passage(slot).traits.need);
        std::cmp::Reverse((fact.stored.immutable, is_need, fact.state.repeats.len(), entry.moment()))
    });
    facts.iter().take(MOST_FACTS).map(|(entry, _)| entry.seq).collect()
}

pub async fn update_profiles(
    replica: &mut Replica,
    merged: &[Seq],
    writing: &mut Writing<'_>,
    done: &mut Consolidated,
) -> Result<()> {
    let scope = |seq: &Seq| replica.index.get(*seq).and_then(|entry| entry.scope.as_deref());
    let mut facts: Vec<_> = replica.index.facts.iter().copied().collect();
    facts.sort_by(|a, b| scope(a).cmp(&scope(b)));
    let shelves = Shelf::all(&replica.index, u32::MAX);
    let profiles: Vec<_> = (facts.chunk_by(|a, b| scope(a) == scope(b)))
        .map(|own| (Shelf::among(&shelves, PROFILE, scope(&own[0])), candidates(&replica.index, own, merged)))
        .collect();
    for (mut shelf, seqs) in profiles {
        // The line of a fact that has just become a repeat lapses by itself.
        let lapses =
            |line: &FactEntry| line.stored.sources.iter().any(|fact| merged.binary_search(fact).is_ok());
        shelf.lines.retain(|line| !replica.index.fact(*line).is_some_and(lapses));
        let is_derived = |seq: &Seq| replica.index.get(*seq).is_some_and(|line| line.receipt().is_some());
        let derived: Vec<_> = shelf.lines.iter().map(is_derived).collect();
        let block = open_block(replica, shelf).await?;
        let old = block.texts();
        // What the app wrote in the profile stays, and comes first.
        let mut new: Vec<_> =
            old.iter().zip(&derived).filter(|(_, derived)| !**derived).map(|own| *own.0).collect();
        let mut room = (block.shelf.settings.limit + 1)
            .saturating_sub(new.iter().map(|own| own.chars().count() + 1).sum());

        let records = replica.required_records(&seqs).await?;
        let mut chosen: Vec<(Seq, &str)> = Vec::new();
        for (seq, text) in
            seqs.iter().zip(&records).filter_map(|(seq, record)| Some((*seq, &*record.fact()?.text)))
        {
            let is_line =
                !text.contains('\n') && !new.contains(&text) && chosen.iter().all(|other| other.1 != text);
            if let Some(left) = room.checked_sub(text.chars().count() + 1).filter(|_| is_line) {
                room = left;
                chosen.push((seq, text));
            }
        }
        // In the order of writing, so that a line that stays keeps its place.
        chosen.sort_by_key(|chosen| chosen.0);
        let own = new.len();
        new.extend(chosen.iter().map(|chosen| chosen.1));
        rewrite(replica, &block, &new, &|n| Some(chosen[n.checked_sub(own)?].0), writing);
        for (lines, others, list) in [(&new, &old, &mut done.profiled), (&old, &new, &mut done.unprofiled)] {
            for text in missing(lines, others) {
                list.push(MovedLine {
                    block: PROFILE.into(),
                    scope: block.shelf.scope.clone(),
                    text: text.into(),
                });
            }
        }
    }
    Ok(())
}
