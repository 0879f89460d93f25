//! `context`, with the pinned blocks in its standing part.

use super::blocks::{PROFILE, Shelf};
use crate::error::Result;
use crate::index::{Embedding, Replica};
use crate::jobs::backlog::Backlog;
use crate::language;
use crate::recall::context::{Context, ContextOptions, Notes, context};
use crate::recall::need::{QueryVectors, Stop};
use crate::recall::question::Query;
use crate::recall::quote::{inline, quote_lines};
use crate::recall::records::Records;
use crate::view::view_of;

/// The blocks take at most one in this many tokens.
const BLOCKS_SHARE: usize = 3;
const CUT: &str = "[Cut short]\n";

pub async fn context_with_blocks(
    replica: &Replica,
    embedder: &Embedding,
    backlog: &Backlog,
    query: &Query,
    options: Option<ContextOptions>,
    embedded: QueryVectors<'_>,
) -> Result<Context, Stop> {
    let options = options.unwrap_or_default();
    let notes =
        if options.standing == Some(false) { Notes::default() } else { notes(replica, &options).await? };
    context(replica, embedder, backlog, query, options, notes, embedded).await
}

async fn notes(replica: &Replica, options: &ContextOptions) -> Result<Notes> {
    let (view, mut records) = (view_of(replica, options.view())?, Records::new(replica));
    let mut shelves = Shelf::seen_from(&replica.index, options.scope.as_deref(), u32::MAX);
    for shelf in &mut shelves {
        shelf
            .lines
            .retain(|line| view.index.get(*line).is_some_and(|line| view.out_of_reach(line).is_none()));
    }
    // The profile's block only repeats what the standing part is made from.
    let is_elsewhere = options.blocks == Some(false);
    shelves.retain(|shelf| {
        shelf.settings.pinned && !shelf.lines.is_empty() && (is_elsewhere || shelf.name != PROFILE)
    });
    if view.is_narrowed() && !is_elsewhere {
        shelves.clear();
    }
    records.fetch(shelves.iter().flat_map(|shelf| shelf.lines.clone()).collect()).await?;
    let text_of = |shelf: &Shelf| {
        let lines: Vec<_> = shelf.lines.iter().filter_map(|line| Some(records.get(*line)?.text())).collect();
        lines.join("\n")
    };
    let mut blocks: Vec<_> =
        shelves.iter().map(|shelf| (format!("[Block {}]\n", inline(&shelf.name)), text_of(shelf))).collect();
    if is_elsewhere {
        return Ok(Notes {
            elsewhere: blocks.into_iter().map(|block| block.1 + "\n").collect(),
            ..Notes::default()
        });
    }

    // The shortest first, so that a long one can use the room that they leave.
    blocks.sort_by_cached_key(|(_, text)| text.len());
    let (mut shown, mut room) = (String::new(), options.budget() / BLOCKS_SHARE);
    for (n, (heading, text)) in blocks.iter().enumerate() {
        let share = room / (blocks.len() - n);
        let whole = format!("{heading}{}", quote_lines(text));
        let cuts = (1..share / 8)
            .rev()
            .map(|eighths| format!("{heading}{}{CUT}", quote_lines(language::truncate(text, eighths * 8))));
        if let Some(block) = [whole].into_iter().chain(cuts).find(|block| language::tokens(block) <= share) {
            room -= language::tokens(&block);
            shown += &block;
        }
    }
    Ok(Notes { elsewhere: shown.clone(), shown })
}
