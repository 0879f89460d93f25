//! Making room in full blocks: the lines that have gone longest without coming up become searchable facts.

use super::{Consolidated, MovedLine, was_reverted};
use crate::blocks::rewrite::Writing;
use crate::blocks::{PROFILE, Shelf, size};
use crate::engine::Engine;
use crate::error::Result;
use crate::facts::support::stems;
use crate::index::Index;
use crate::index::entry::FactEntry;
use crate::record::Record;
use crate::record::fact::Fact;
use crate::record::history::Actor;
use crate::time::Time;

/// A block is full from this many tenths of its limit, and is brought down to that many.
const FULL: usize = 9;
const ROOMY: usize = 7;

/// Whether a fact came from a block. The engine adds no other that has no source.
pub fn was_moved(fact: &FactEntry) -> bool {
    let Fact { sources, line, .. } = &fact.stored;
    sources.is_empty()
        && line.is_none()
        && fact.history.first().is_some_and(|added| added.by == Actor::Engine)
}

/// When a line was written, or a message last had the rarest of its words that any has.
fn warmth(index: &Index, line: &Record) -> Time {
    let uses = |stem: &String| {
        let postings = index.vocabulary.forms(stem).flat_map(|word| word.postings.iter());
        let (mut count, mut latest) = (0, line.at);
        for entry in postings.filter_map(|posting| index.get(index.passage(posting.slot).record?)) {
            if entry.role.is_some() && entry.scope.as_deref() == line.scope.as_deref() {
                (count, latest) = (count + 1, latest.max(entry.at));
            }
        }
        (count, latest)
    };
    stems(&line.text()).iter().map(uses).filter(|uses| uses.0 > 0).min().map_or(line.at, |uses| uses.1)
}

impl Engine {
    pub(super) async fn move_cold_lines(
        &mut self,
        writing: &mut Writing<'_>,
        done: &mut Consolidated,
    ) -> Result<()> {
        for shelf in Shelf::all(&self.index, u32::MAX) {
            let settings = shelf.settings;
            if !settings.pinned || settings.read_only || shelf.name == PROFILE {
                continue;
            }
            let block = self.open_block(shelf).await?;
            let (shelf, texts) = (&block.shelf, block.texts());
            let mut left = size(&texts);
            if left * 10 < settings.limit * FULL {
                continue;
            }
            let may_go = |n: &usize| {
                !texts[*n].trim().is_empty() && !self.index.fact(shelf.lines[*n]).is_some_and(was_reverted)
            };
            let mut coldest: Vec<_> =
                (0..texts.len()).filter(may_go).map(|n| (warmth(&self.index, &block.lines[n]), n)).collect();
            coldest.sort();
            // The warmest line stays, however long it is.
            coldest.pop();
            for (_, n) in coldest {
                if left * 10 <= settings.limit * ROOMY {
                    break;
                }
                left = left.saturating_sub(size(&texts[n..=n]) + 1);
                let (text, line) = (texts[n].to_owned(), &block.lines[n]);
                self.end_line(shelf.lines[n], line.clone(), writing);
                self.begin_fact(
                    Fact { text: text.clone(), valid_from: line.at, ..Fact::default() },
                    shelf,
                    writing,
                );
                done.moved.push(MovedLine { block: shelf.name.clone(), scope: shelf.scope.clone(), text });
            }
        }
        Ok(())
    }
}
