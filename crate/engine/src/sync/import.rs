//! `import` of our own export, a piece at a time. Each piece is one commit, and what the next must know of it is in
//! the cursor, so any handle can go on.

use macro_rules_attribute::apply;
use serde::Deserialize;

use super::format1::Numbering;
use super::lines::{self, Envelope};
use super::replay::Replay;
use super::{bad_cursor, cleared};
use crate::error::{Code, Error, Result};
use crate::ids::OpId;
use crate::index::Replica;
use crate::json::{parse, to_json};
use crate::log::head::FORMAT;
use crate::record::fact::Line;

/// The lines of one revision are committed together, if they have at most this many bytes.
const TOGETHER: usize = 256 << 10;

/// What became of the records in one piece of an export.
#[apply(output)]
#[derive(Default)]
pub struct ImportedPiece {
    pub imported: usize,
    pub skipped: usize,
    pub reasons: Vec<SkippedRecords>,
    /// What the next piece is sent with.
    pub cursor: String,
}

#[apply(output)]
pub struct SkippedRecords {
    pub reason: &'static str,
    pub count: usize,
    /// The ids of the first few.
    pub examples: Vec<String>,
}

impl ImportedPiece {
    pub(super) fn skip(&mut self, reason: &'static str, count: usize, id: Option<String>) {
        self.skipped += count;
        if self.reasons.iter().all(|known| known.reason != reason) {
            self.reasons.push(SkippedRecords { reason, count: 0, examples: Vec::new() });
        }
        if let Some(known) = self.reasons.iter_mut().find(|known| known.reason == reason) {
            known.count += count;
            known.examples.extend(id.filter(|_| known.count <= 3));
        }
    }
}

#[apply(stored)]
#[derive(Default)]
pub(super) struct Cursor {
    identity: String,
    /// How many lines are done, and those that wait for the rest of their revision.
    lines: usize,
    rest: String,
    begun: bool,
    pub ended: bool,
    /// For a file of format 1.
    pub old: Option<Numbering>,
    /// The file's last receipt, and what it is called here, unless it was turned down.
    pub receipt: Option<(OpId, Option<OpId>)>,
    /// For each block so far, what goes before the order of its lines.
    pub blocks: Vec<Line>,
}

pub async fn import(
    replica: &mut Replica,
    text: String,
    cursor: Option<String>,
    last: bool,
) -> Result<ImportedPiece> {
    replica.load_erasures().await?;
    let (mut good, mut failure) = (usize::MAX, None);
    // After a bad line, the piece is replayed up to that line.
    let mut replay = loop {
        let cursor: Cursor =
            cursor.as_deref().map_or(Ok(Cursor::default()), parse).map_err(|_| bad_cursor())?;
        if !cursor.identity.is_empty() && cursor.identity != replica.log.head.identity {
            return Err(cleared());
        }
        let (done, mut line) = (cursor.lines, 0);
        let text = cursor.rest.clone() + &text;
        let lines: Vec<_> = text.split_inclusive('\n').take(good).collect();
        let mut replay = Replay::new(replica.transaction(), cursor);
        match replay_lines(replica, &lines, &mut replay, &mut line).await {
            Ok(()) => break replay,
            Err(error) if matches!(error.code, Code::InvalidArgument | Code::LimitExceeded) => {
                let is_cut = last && !lines[line].ends_with('\n') && !lines[line].trim_end().ends_with('}');
                let error = if is_cut && replay.cursor.begun { cut_short() } else { error };
                (good, failure) = (line, Some(error.at(&format!("Line {}", done.saturating_add(line + 1)))));
            }
            Err(error) => return Err(error),
        }
    };
    replay.put_import_lock(&replica.index);
    let Replay { transaction, mut cursor, mut result, .. } = replay;
    if !transaction.is_empty() {
        replica.commit(transaction).await?;
    }
    if last && !cursor.ended && failure.is_none() {
        let line = cursor.lines.saturating_add(cursor.rest.split_inclusive('\n').count());
        failure = Some(if cursor.begun { cut_short().at(&format!("Line {line}")) } else { foreign() });
    }
    if let Some(error) = failure {
        let kept = match cursor.lines {
            0 | 1 => "Nothing was imported.".into(),
            lines => format!("Lines 1 to {lines} were kept. Import an intact copy to get the rest."),
        };
        return Err(Error::new(error.code, format!("{} {kept}", error.message)));
    }
    cursor.identity.clone_from(&replica.log.head.identity);
    result.cursor = to_json(&cursor);
    Ok(result)
}

/// `at` is the line that an error is about.
async fn replay_lines(
    replica: &mut Replica,
    lines: &[&str],
    replay: &mut Replay,
    at: &mut usize,
) -> Result<()> {
    let (mut parsed, mut revision, mut revision_start) = (Vec::new(), None, 0);
    for (n, line) in lines.iter().enumerate() {
        let line = line.trim_start_matches('\u{feff}').trim_ascii();
        *at = n;
        if line.is_empty() {
            continue;
        }
        if !replay.cursor.begun {
            if version_of(line)? == 1 {
                replay.cursor.old = Some(Numbering::new(replica, &mut replay.transaction));
            }
            replay.cursor.begun = true;
            continue;
        }
        let envelope = parse::<Envelope>(line)?;
        if envelope.revision != revision {
            (revision, revision_start) = (envelope.revision, n);
        }
        parsed.push((n, envelope, line));
    }
    // The next piece may have more of the last revision.
    let rest = lines[revision_start..].concat();
    let waits = revision.is_some() && rest.len() <= TOGETHER;
    let end = if waits { revision_start } else { lines.len() };
    for (n, envelope, line) in parsed.into_iter().take_while(|(n, ..)| *n < end) {
        *at = n;
        let Replay { cursor, transaction, histories, .. } = replay;
        let line = match &mut cursor.old {
            _ if cursor.ended => {
                return Err(Error::invalid("the export has ended. Import one export at a time."));
            }
            Some(old) => old.read((&envelope, line), replica, transaction, histories).await?,
            None => Some(lines::read(&envelope, line)?),
        };
        if let Some(line) = line {
            replay.line(replica, line, envelope.revision).await?;
        }
    }
    replay.cursor.lines = replay.cursor.lines.saturating_add(end);
    replay.cursor.rest = if waits { rest } else { String::new() };
    if waits && !replay.cursor.rest.ends_with('\n') {
        replay.cursor.rest.push('\n');
    }
    Ok(())
}

fn version_of(line: &str) -> Result<u32> {
    #[derive(Deserialize)]
    struct Header {
        purrsist: u32,
    }

    match parse(line).ok().map(|Header { purrsist }| purrsist) {
        Some(version @ 1..=FORMAT) => Ok(version),
        Some(1..) => {
            Err(Error::new(Code::FormatTooNew, "A later version wrote this export. Upgrade purrsist."))
        }
        _ => Err(foreign()),
    }
}

fn foreign() -> Error {
    Error::invalid("this is not a purrsist export, which has one object a line, the first {\"purrsist\":2}.")
}

fn cut_short() -> Error {
    Error::invalid("the export is cut short here.")
}
