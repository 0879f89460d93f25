//! `blockHistory`: the lines that each change added and removed, and the text that it left.

use macro_rules_attribute::apply;

use super::line;
use crate::error::{Code, Error, Result};
use crate::index::Replica;
use crate::record::Record;
use crate::record::history::{Actor, Event, FactState};

#[apply(input)]
pub struct BlockHistoryOptions {
    pub scope: Option<String>,
}

#[apply(output)]
pub struct BlockChange {
    /// `revert` undoes this change alone, and `rollback` all that came after it.
    pub change: u32,
    pub at: String,
    pub by: Actor,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// An event, the line that it befell, and whether that was in the block afterwards.
type Step<'a> = (&'a Event, usize, bool);

/// In the order in which they happened.
fn steps(lines: &[Record]) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    for (n, Record { history, .. }) in lines.iter().enumerate() {
        for (known, event) in history.iter().enumerate() {
            steps.push((event, n, FactState::of(&history[..=known], None).holds()));
        }
    }
    steps.sort_by_cached_key(|(event, ..)| event.change.op);
    steps
}

fn is_heading(record: &Record) -> bool {
    record.fact().and_then(|fact| fact.line.as_ref()).is_some_and(|line| line.heading.is_some())
}

/// Every line that a block ever had, in order.
async fn all_lines(replica: &mut Replica, name: &str, scope: Option<&str>) -> Result<Vec<Record>> {
    let index = &replica.index;
    let in_scope = index.fact_entries().filter(|(entry, _)| entry.scope.as_deref() == scope);
    let mut seqs: Vec<_> = in_scope.map(|(entry, _)| entry.seq).collect();
    seqs.retain(|seq| line(index, *seq).is_some_and(|line| line.block == name));
    seqs.sort_by_cached_key(|seq| {
        (line(index, *seq).map(|line| &line.order), index.get(*seq).map(|entry| entry.op))
    });
    replica.required_records(&seqs).await
}

pub async fn block_history(
    replica: &mut Replica,
    name: String,
    options: Option<BlockHistoryOptions>,
) -> Result<Vec<BlockChange>> {
    let lines = all_lines(replica, &name, options.unwrap_or_default().scope.as_deref()).await?;
    let (mut changes, mut stands) = (Vec::new(), vec![false; lines.len()]);
    for steps in steps(&lines).chunk_by(|a, b| a.0.change == b.0.change) {
        let Event { change, at, by, .. } = *steps[0].0;
        let mut change =
            BlockChange { change: change.number, at: at.iso(), by, added: Vec::new(), removed: Vec::new() };
        for &(_, n, holds) in steps {
            if std::mem::replace(&mut stands[n], holds) != holds && !is_heading(&lines[n]) {
                if holds { &mut change.added } else { &mut change.removed }
                    .push(lines[n].text().into_owned());
            }
        }
        changes.push(change);
    }
    Ok(changes)
}

/// A block's text after one of its changes.
pub async fn block_after(
    replica: &mut Replica,
    name: &str,
    scope: Option<&str>,
    change: u32,
) -> Result<String> {
    let lines = all_lines(replica, name, scope).await?;
    let (steps, mut stands) = (steps(&lines), vec![false; lines.len()]);
    let Some(last) = steps.iter().rposition(|step| step.0.change.number == change) else {
        let cause = format!("rollback: the block has no change {change}. `blockHistory` lists them.");
        return Err(Error::new(Code::NotFound, cause));
    };
    steps[..=last].iter().for_each(|&(_, n, holds)| stands[n] = holds && !is_heading(&lines[n]));
    let standing = lines.iter().zip(stands).filter_map(|(line, stands)| line.fact().filter(|_| stands));
    Ok(standing.map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"))
}
