//! Making room in full blocks: the lines that have gone longest without coming up become searchable facts.

use super::{Consolidated, MovedLine, was_reverted};
use crate::error::Result;
use crate::facts::support::stems;
use crate::index::entry::FactEntry;
use crate::index::{Index, Replica};
use crate::record::Record;
use crate::record::fact::Fact;
use crate::record::history::Actor;
use crate::time::Time;
use crate::working::blocks::rewrite::{Writing, begin_fact, end_line};
use crate::working::blocks::{PROFILE, Shelf, open_block, size};

/// A block counts as full at `FULL` tenths of its limit, and is then cut down to `ROOMY` tenths.
const FULL: usize = 9;
const ROOMY: usize = 7;

/// Whether a fact came from a block. The engine adds no other that has no source.
pub fn was_moved(fact: &FactEntry) -> bool {
    let Fact { sources, line, .. } = &fact.stored;
    sources.is_empty()
        && line.is_none()
        && fact.history.first().is_some_and(|added| added.by == Actor::Engine)
}

/// When a line last came up: the time of the latest message that has the line's rarest word. Words that no message has
/// are ignored. It is never earlier than the line itself.
fn last_used(index: &Index, line: &Record) -> Time {
    let uses = |stem: &String| {
        let (mut count, mut latest) = (0, line.at);
        for entry in index.having(stem).filter_map(|seq| index.peek(seq)) {
            if entry.role.is_some() && entry.scope.as_deref() == line.scope.as_deref() {
                (count, latest) = (count + 1, latest.max(entry.at));
            }
        }
        (count, latest)
    };
    stems(&line.text()).iter().map(uses).filter(|uses| uses.0 > 0).min().map_or(line.at, |uses| uses.1)
}

pub async fn move_cold_lines(
    replica: &mut Replica,
    writing: &mut Writing<'_>,
    done: &mut Consolidated,
) -> Result<()> {
    for shelf in Shelf::all(&replica.index, u32::MAX) {
        let settings = shelf.settings;
        if !settings.pinned || settings.read_only || shelf.name == PROFILE {
            continue;
        }
        let block = open_block(replica, shelf).await?;
        let (shelf, texts) = (&block.shelf, block.texts());
        let mut left = size(&texts);
        if left * 10 < settings.limit * FULL {
            continue;
        }
        let may_go = |n: &usize| {
            !texts[*n].trim().is_empty() && !replica.index.fact(shelf.lines[*n]).is_some_and(was_reverted)
        };
        let mut coldest: Vec<_> = (0..texts.len())
            .filter(may_go)
            .map(|n| (last_used(&replica.index, &block.lines[n]), n))
            .collect();
        coldest.sort_unstable();
        // The line that came up last stays, however long it is.
        coldest.pop();
        for (_, n) in coldest {
            if left * 10 <= settings.limit * ROOMY {
                break;
            }
            left = left.saturating_sub(size(&texts[n..=n]) + 1);
            let (text, line) = (texts[n].to_owned(), &block.lines[n]);
            end_line(replica, shelf.lines[n], writing);
            begin_fact(
                replica,
                Fact { text: text.clone(), valid_from: line.at, ..Fact::default() },
                shelf,
                writing,
            );
            done.moved.push(MovedLine { block: shelf.name.clone(), scope: shelf.scope.clone(), text });
        }
    }
    Ok(())
}
