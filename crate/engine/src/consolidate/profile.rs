//! The profile: a block of the facts that matter most, for each scope. Each line has a receipt that names its
//! fact, so it is erased with that fact or the messages behind it.

use super::{Consolidated, Moved};
use crate::api::to_json;
use crate::blocks::rewrite::Writing;
use crate::blocks::{PROFILE, Shelf};
use crate::engine::Engine;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::Index;
use crate::record::derivation::Derivation;
use crate::record::history::Status;
use crate::record::{Body, Kind};
use crate::sort::Sort;
use crate::store::table::{Row, Table};

/// More facts than this would not fit a profile of the usual size many times over.
const MOST_FACTS: usize = 200;

/// The best first: what is pinned, then needs such as allergies, then what was said most often, then the latest.
fn candidates(index: &Index, scope: Option<&str>, merged: &[Seq]) -> Vec<Seq> {
    let mut facts: Vec<_> = index.fact_entries().collect();
    facts.retain(|(entry, fact)| {
        let withdrawn =
            |line: &Seq| index.fact(*line).is_some_and(|line| line.standing.status == Status::Withdrawn);
        let was_unwanted = index.stated_in(entry.seq).any(|line| withdrawn(&line.seq));
        // What a fact says of a place may lie beyond `upTo`, and a profile is shown everywhere.
        let is_lasting = entry.places.is_empty() && fact.stored.expires_at.is_none();
        let is_own = entry.kind == Kind::Fact && entry.scope.as_deref() == scope;
        let was_moved = fact.history.first().is_some_and(|added| super::cold::is_move(fact, added));
        is_own
            && fact.standing.holds()
            && is_lasting
            && !was_unwanted
            && !was_moved
            && !merged.contains(&entry.seq)
    });
    facts.order_by_key(|(entry, fact)| {
        let is_need = entry.text.slots.clone().any(|slot| index.passage(slot).traits.need);
        std::cmp::Reverse((fact.stored.immutable, is_need, fact.standing.repeats.len(), entry.at))
    });
    facts.iter().take(MOST_FACTS).map(|(entry, _)| entry.seq).collect()
}

impl Engine {
    pub(super) async fn update_profiles(
        &mut self,
        merged: &[Seq],
        writing: &mut Writing<'_>,
        done: &mut Consolidated,
    ) -> Result<()> {
        let mut scopes: Vec<_> = self.index.fact_entries().map(|(entry, _)| entry.scope.clone()).collect();
        scopes.order();
        scopes.dedup();
        for scope in scopes {
            let shelf = Shelf::named(&self.index, PROFILE, scope.as_deref());
            let is_derived = |seq: &Seq| self.index.get(*seq).is_some_and(|line| line.derivation.is_some());
            let derived: Vec<_> = shelf.lines.iter().map(is_derived).collect();
            let block = self.open_block(shelf).await?;
            let old = block.texts();
            // What the app wrote in the profile stays, and comes first.
            let mut new: Vec<_> =
                old.iter().zip(&derived).filter(|(_, derived)| !**derived).map(|own| *own.0).collect();
            let mut room = (block.shelf.settings.limit + 1)
                .saturating_sub(new.iter().map(|own| own.chars().count() + 1).sum());

            let seqs = candidates(&self.index, scope.as_deref(), merged);
            let records = self.required_records(&seqs).await?;
            let mut chosen: Vec<(Seq, &str)> = Vec::new();
            for (seq, text) in
                seqs.iter().zip(&records).filter_map(|(seq, record)| Some((*seq, &*record.fact()?.text)))
            {
                let is_line = !text.contains('\n')
                    && !new.contains(&text)
                    && chosen.iter().all(|other| other.1 != text);
                if let Some(left) = room.checked_sub(text.chars().count() + 1).filter(|_| is_line) {
                    room = left;
                    chosen.push((seq, text));
                }
            }
            // In the order of writing, so that a line that stays keeps its place.
            chosen.order_by_key(|chosen| chosen.0);
            let own = new.len();
            new.extend(chosen.iter().map(|chosen| chosen.1));
            for (n, line) in self.rewrite(&block, &new, writing) {
                if let Some((fact, _)) = n.checked_sub(own).map(|n| chosen[n]) {
                    derive(line, fact, writing);
                }
            }
            for (lines, others, list) in
                [(&new, &old, &mut done.profiled), (&old, &new, &mut done.unprofiled)]
            {
                for text in lines.iter().filter(|line| !others.contains(line)) {
                    list.push(Moved {
                        block: PROFILE.into(),
                        scope: block.shelf.scope.clone(),
                        text: (*text).into(),
                    });
                }
            }
        }
        Ok(())
    }
}

/// Ties a line that is being written to its fact.
fn derive(line: Seq, fact: Seq, Writing { transaction, .. }: &mut Writing) {
    let Some(mut record) = transaction.record(line) else { return };
    let number = transaction.head.take_number();
    if let Body::Fact(line) = &mut record.body {
        (line.sources, line.derivation) = (vec![fact], Some(number));
    }
    transaction.put_record(line, &record);
    let receipt = Derivation { shown: vec![fact], ..Derivation::default() };
    transaction.put(Row(Table::Derivation, number), to_json(&receipt).into_bytes());
}
