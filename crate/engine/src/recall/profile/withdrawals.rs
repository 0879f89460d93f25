//! Finds the sentences that take an instruction back.

use ordered_float::OrderedFloat;

use super::statements::{Group, Statement};
use crate::error::Result;
use crate::facts::support::{share, stems};
use crate::index::entry::Entry;
use crate::language::Chance;
use crate::language::classify::SentenceKind;
use crate::log::operation::ProfileMark;
use crate::recall::records::Records;
use crate::record::Role;
use crate::view::View;

/// An instruction that reports a change withdraws an earlier one if it has over this share of that one's words.
const SAME_INSTRUCTION: f32 = 0.35;
/// A word of an instruction is followed only if no more passages than this have it.
const RARE: usize = 5;
/// A later sentence with such a word counts from these probabilities of being an instruction, and of being a change.
const FAINTLY: f32 = 0.1;
const CHANGES: f32 = 0.3;

/// "Pack it in with the puns" hardly looks like an instruction by itself. But it has a rare word of one, so it is kept
/// with that.
pub async fn follow_ups<'a>(
    all: &[Statement<'a>],
    view: &View<'a>,
    records: &mut Records<'_>,
) -> Result<Vec<Statement<'a>>> {
    let (index, mut leads) = (view.index, Vec::<(&Entry, String, f32)>::new());
    for said in all.iter().filter(|said| said.group == Group::Instructions && said.mark.is_none()) {
        for stem in stems(&said.text).into_iter().filter(|stem| stem.chars().nth(1).is_some()) {
            let postings = index.vocabulary.forms(&stem).flat_map(|form| form.postings.iter());
            let uses = postings.filter_map(|posting| {
                let passage = index.passage(posting.slot);
                Some((index.get(passage.record?).filter(|entry| view.shows(entry))?, passage.says))
            });
            let uses: Vec<_> = uses.take(RARE + 1).collect();
            for (entry, says) in uses.iter().filter(|_| uses.len() <= RARE) {
                let is_users = entry.role == Some(Role::User) && !index.is_in_group(entry);
                if is_users && says.instruction >= Chance::of(FAINTLY) && entry.moment() > said.entry.moment()
                {
                    leads.push((entry, stem.clone(), said.probability));
                }
            }
        }
    }
    records.fetch(leads.iter().map(|lead| lead.0.seq).collect()).await?;
    leads.sort_by_cached_key(|(.., probability)| OrderedFloat(-probability));
    let mut found: Vec<Statement> = Vec::new();
    for (entry, stem, probability) in leads {
        let Some(record) = records.get(entry.seq) else { continue };
        let text = record.text();
        for (range, classes) in record.own_sentences(&text) {
            let is_known =
                all.iter().chain(&found).any(|said| said.entry.seq == entry.seq && said.range == range);
            if !is_known
                && classes[SentenceKind::Instruction] >= FAINTLY
                && classes.change() >= CHANGES
                && stems(&text[range.clone()]).contains(&stem)
            {
                found.push(Statement::new(
                    entry,
                    &text,
                    (range, classes),
                    Group::Instructions,
                    probability.midpoint(classes[SentenceKind::Instruction]),
                ));
            }
        }
    }
    Ok(found)
}

/// "No more puns" withdraws "end every answer with a pun". Where that is less clear, both stay, and the later one
/// says which holds.
pub fn without_withdrawn(mut all: Vec<Statement>) -> Vec<Statement> {
    let instructions: Vec<_> = (all.iter().enumerate())
        .filter(|(_, said)| said.group == Group::Instructions && said.mark != Some(ProfileMark::Dismissed))
        .map(|(n, said)| (n, said, stems(&said.text)))
        .collect();
    let mut withdrawn = Vec::new();
    for (position, (_, later, words)) in instructions.iter().enumerate().filter(|(_, own)| own.1.is_change) {
        let earlier = instructions[position + 1..].iter().filter(|(_, earlier, _)| {
            earlier.mark.is_none()
                && earlier.entry.seq != later.entry.seq
                && earlier.entry.scope == later.entry.scope
        });
        let shares = earlier.map(|(n, _, own)| (share(own, words), *n));
        withdrawn.extend(
            shares
                .filter(|share| share.0 > SAME_INSTRUCTION)
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map(|share| share.1),
        );
    }
    let mut positions = 0..;
    all.retain(|_| positions.next().is_some_and(|n| !withdrawn.contains(&n)));
    all
}
