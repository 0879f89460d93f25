//! The profile's block: as much of the profile as fits, for each scope. Each line has a receipt that names its fact or
//! message, so it is erased with that.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use super::{Consolidated, MovedLine, was_moved};
use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::index::entry::{Entry, FactEntry};
use crate::index::{Index, Replica};
use crate::log::operation::{Effect, ProfileMark};
use crate::recall::profile::statements::{Group, Statement, choose, statements};
use crate::recall::profile::{by_lateness, entry_named};
use crate::recall::records::Records;
use crate::record::Kind;
use crate::record::history::{Actor, Status};
use crate::view::{ViewOptions, view_of};
use crate::working::blocks::rewrite::{Writing, rewrite};
use crate::working::blocks::{PROFILE, Shelf, missing, open_block};

/// More records than this would not fit a block of the usual size many times over.
const MOST_RECORDS: usize = 200;
/// A block is in every prompt, so a sentence gets there only from this probability on.
const LIKELY: f32 = 0.6;

#[apply(input)]
pub struct ProfileChanges {
    /// A pinned entry is in every context.
    pub pinned: Option<bool>,
    /// A dismissed entry leaves the profile. Its message stays, and is still found by a search.
    pub dismissed: Option<bool>,
}

pub async fn edit_profile(
    replica: &mut Replica,
    id: String,
    ProfileChanges { pinned, dismissed }: ProfileChanges,
) -> Result<()> {
    let (seq, sentence) = entry_named(replica, &id).await?;
    let was = replica.index.get(seq).and_then(|entry| entry.mark(sentence));
    let mark = match (pinned, dismissed) {
        (Some(true), Some(true)) => {
            return Err(Error::invalid("changes: an entry cannot be both pinned and dismissed."));
        }
        (None, None) => return Err(Error::invalid("changes: it must have `pinned` or `dismissed`.")),
        (Some(true), _) => Some(ProfileMark::Pinned),
        (_, Some(true)) => Some(ProfileMark::Dismissed),
        _ => was.filter(|was| if *was == ProfileMark::Pinned { pinned } else { dismissed }.is_none()),
    };
    let mut transaction = replica.transaction();
    transaction.amend(&replica.index, seq, Effect::Profile { sentence, mark });
    replica.commit(transaction).await?;
    // The block follows at once, unless it is still to be written.
    if Shelf::all(&replica.index, u32::MAX).iter().any(|shelf| shelf.name == PROFILE) {
        let mut transaction = replica.transaction();
        let change = transaction.change();
        let writing = &mut Writing { transaction: &mut transaction, change, by: Actor::Engine };
        update_profiles(replica, &[], writing, &mut Consolidated::default()).await?;
        if !transaction.is_empty() {
            replica.commit(transaction).await?;
        }
    }
    Ok(())
}

fn may_be_shown(entry: &Entry, index: &Index, merged: &[Seq]) -> bool {
    let is_withdrawn = |line: &Entry| {
        line.kind == Kind::Block
            && line.fact.as_ref().is_some_and(|line| line.state.status == Status::Withdrawn)
    };
    // What a record says of a place may lie beyond `upTo`, and a block is shown everywhere.
    entry.places.is_empty()
        && !index.stated_in(entry.seq).any(is_withdrawn)
        && entry.fact.as_ref().is_none_or(|fact| {
            fact.stored.expires_at.is_none() && merged.binary_search(&entry.seq).is_err() && !was_moved(fact)
        })
}

/// The best first: what is pinned or immutable, instructions and needs, then what was said most often, then the latest.
fn importance(said: &Statement) -> impl Ord + use<> {
    let fact = said.entry.fact.as_deref();
    let is_fixed = said.mark.is_some() || fact.is_some_and(|fact| fact.stored.immutable);
    let repeats = said.copies.len() + fact.map_or(0, |fact| fact.state.repeats.len());
    (!is_fixed, said.group.min(Group::Tastes), Reverse((repeats, fact.is_some(), said.entry.moment())))
}

/// For each scope, the lines that its block may have, the best first, each with its record.
async fn candidates(replica: &Replica, merged: &[Seq]) -> Result<Vec<(Option<String>, Vec<(Seq, String)>)>> {
    let view = view_of(replica, ViewOptions { all_scopes: true, ..ViewOptions::default() })?;
    let mut scopes: BTreeMap<Option<&str>, Vec<Seq>> = BTreeMap::new();
    let mut shows = view.sieve();
    for (seq, label) in view.index.seqs().filter_map(|seq| Some((seq, view.index.entries.label(seq)?))) {
        scopes.entry(label.scope.as_deref()).or_default().extend(Some(seq).filter(&mut shows));
    }
    let mut all = Vec::new();
    for (scope, mut messages) in scopes {
        let facts = messages.extract_if(.., |seq| view.index.kind(*seq) == Some(Kind::Fact));
        let mut facts: Vec<_> = facts.filter_map(|seq| view.index.get(seq)).collect();
        let repeats =
            |entry: &Entry| entry.fact.as_ref().map(|fact| (fact.stored.immutable, fact.state.repeats.len()));
        facts.sort_by_cached_key(|entry| Reverse((repeats(entry), entry.moment())));
        let mut chosen = choose(messages, view.index, &Group::ALL, MOST_RECORDS / 4, by_lateness);
        let rest = facts.drain(MOST_RECORDS.min(facts.len())..).map(|fact| fact.seq).collect();
        chosen.extend(facts.into_iter().chain(choose(
            rest,
            view.index,
            &[Group::Needs],
            MOST_RECORDS,
            by_lateness,
        )));
        let mut said = statements(&chosen, &view, &mut Records::new(replica)).await?;
        said.retain(|said| {
            let is_wanted =
                said.mark.map_or(said.entry.fact.is_some() || said.probability >= LIKELY, |mark| {
                    mark == ProfileMark::Pinned
                });
            is_wanted && said.entry.scope.as_deref() == scope && may_be_shown(said.entry, view.index, merged)
        });
        said.sort_by_cached_key(importance);
        all.push((
            scope.map(str::to_owned),
            said.into_iter().map(|said| (said.entry.seq, said.text)).collect(),
        ));
    }
    Ok(all)
}

pub async fn update_profiles(
    replica: &mut Replica,
    merged: &[Seq],
    writing: &mut Writing<'_>,
    done: &mut Consolidated,
) -> Result<()> {
    let shelves = Shelf::all(&replica.index, u32::MAX);
    for (scope, candidates) in candidates(replica, merged).await? {
        let mut shelf = Shelf::among(&shelves, PROFILE, scope.as_deref());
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

        let mut chosen: Vec<(Seq, &str)> = Vec::new();
        for (seq, text) in candidates.iter().map(|(seq, text)| (*seq, text.as_str())) {
            let is_line =
                !text.contains('\n') && !new.contains(&text) && chosen.iter().all(|other| other.1 != text);
            if let Some(left) = room.checked_sub(text.chars().count() + 1).filter(|_| is_line) {
                room = left;
                chosen.push((seq, text));
            }
        }
        // In the order of writing, so that a line that stays keeps its place.
        chosen.sort_by_cached_key(|chosen| chosen.0);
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
