//! `editBlock`: one change to a block's text or settings. What does not fit is refused, never cut.

use macro_rules_attribute::apply;

use super::history::block_after;
use super::rewrite::{Writing, begin_fact, end_line, line_of, rewrite};
use super::{Block, Opened, PROFILE, Shelf, UNPINNED_LIMIT, open_block, size};
use crate::error::{Code, Error, Result};
use crate::index::Replica;
use crate::index::Transaction;
use crate::limits;
use crate::limits::check_name;
use crate::recall::quote::{inline, quote_lines};
use crate::record::fact::Heading;
use crate::record::history::Actor;

/// At most one change to the text, and any settings.
#[apply(input)]
pub struct BlockEdit {
    /// Adds lines at the end. Text that is a line of the block already is not added again.
    pub append: Option<String>,
    /// Text that occurs once in the block. It becomes `with`.
    pub replace: Option<String>,
    pub with: Option<String>,
    /// Text that occurs once in the block. The lines that it lies in go.
    pub remove: Option<String>,
    /// Adds lines after the line `after`, counted from 1. 0 is the start.
    pub insert: Option<String>,
    pub after: Option<usize>,
    /// All of the new text.
    pub text: Option<String>,
    /// Brings back the text as it was after this change, as `blockHistory` numbers it.
    pub rollback: Option<u32>,
    /// Ends the block, with its settings. `revert` brings it back.
    pub drop: Option<bool>,
    pub description: Option<String>,
    /// In characters.
    pub limit: Option<usize>,
    pub read_only: Option<bool>,
    pub pinned: Option<bool>,
}

/// Who acts, and where.
#[apply(input)]
pub struct ActorOptions {
    pub scope: Option<String>,
    /// By default, "user". "model" is recorded in the history, and has fewer rights.
    #[cfg_attr(feature = "ts", ts(optional, type = r#""user" | "model""#))]
    pub by: Option<Actor>,
}

impl BlockEdit {
    fn check(&self) -> Result<()> {
        let texts = [&self.append, &self.replace, &self.remove, &self.insert, &self.text];
        let given = texts.iter().filter(|text| text.is_some()).count();
        let changes = given + usize::from(self.rollback.is_some()) + usize::from(self.drop == Some(true));
        if changes > 1 || changes == 0 && !self.has_settings() && self.pinned.is_none() {
            let choices = "`append`, `replace`, `remove`, `insert`, `text`, `rollback` and `drop`";
            return Err(Error::invalid(format!("edit: give one of {choices}, or a setting.")));
        }
        if self.replace.is_some() != self.with.is_some() || self.insert.is_some() != self.after.is_some() {
            return Err(Error::invalid("edit: `replace` goes with `with`, and `insert` with `after`."));
        }
        for text in texts.into_iter().chain([&self.with]).flatten() {
            limits::TEXT.check(text.len())?;
        }
        limits::NAME
            .check(self.description.as_ref().map_or(0, String::len))
            .map_err(|e| e.at("description"))?;
        limits::BLOCK.check(self.limit.unwrap_or(0)).map_err(|error| error.at("limit"))
    }

    fn has_settings(&self) -> bool {
        self.description.is_some() || self.limit.is_some() || self.read_only.is_some()
    }

    /// A model writes in the blocks that the app gave it, and keeps unpinned ones as it likes.
    fn check_rights(&self, shelf: &Shelf) -> Result<()> {
        let Heading { read_only, pinned, .. } = shelf.settings;
        let name = inline(&shelf.name);
        let (code, cause) = if !shelf.exists() && self.pinned != Some(false) {
            (Code::NotFound, format!("There is no block {name} to write in. Use one that is shown."))
        } else if read_only {
            (Code::Forbidden, format!("The block {name} is read-only."))
        } else if self.has_settings()
            || shelf.exists() && (self.pinned == Some(!pinned) || pinned && self.drop == Some(true))
        {
            (Code::Forbidden, format!("Only the app can drop the block {name} or change its settings."))
        } else {
            return Ok(());
        };
        Err(Error::new(code, cause))
    }

    fn apply(&self, block: &Opened) -> Result<String> {
        let mut lines = block.texts();
        let text = lines.join("\n");
        if let Some(sought) = self.replace.as_ref().or(self.remove.as_ref()) {
            let sought = unix(sought);
            let start = find_once(&text, &sought, block)?;
            let (before, after) = (&text[..start], &text[start + sought.len()..]);
            if let Some(with) = &self.with {
                return Ok([before, &unix(with), after].concat());
            }
            let first = before.matches('\n').count() + sought.bytes().take_while(|c| *c == b'\n').count();
            lines.drain(first..=first + sought.trim_matches('\n').matches('\n').count());
        }
        let (appended, inserted) = (self.append.as_deref().map(unix), self.insert.as_deref().map(unix));
        if let Some(appended) = appended.as_deref().map(str::trim) {
            if appended.is_empty() {
                return Err(Error::invalid("append: it is empty."));
            }
            lines.extend((!lines.contains(&appended)).then_some(appended));
        }
        if let (Some(inserted), Some(after)) = (&inserted, self.after) {
            if after > lines.len() {
                return Err(Error::invalid(format!("after: it must be from 0 to {}.", lines.len())));
            }
            lines.insert(after, inserted.strip_suffix('\n').unwrap_or(inserted));
        }
        lines.retain(|_| self.drop != Some(true));
        Ok(self.text.as_deref().map_or_else(|| lines.join("\n"), unix))
    }
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn find_once(text: &str, sought: &str, block: &Opened) -> Result<usize> {
    let (code, cause) = match (text.find(sought), text.rfind(sought)) {
        _ if sought.trim().is_empty() => (Code::InvalidArgument, "is blank"),
        (Some(first), Some(last)) if first == last => return Ok(first),
        (Some(_), _) => (Code::InvalidArgument, "occurs more than once. Give more of it"),
        (None, _) => (Code::NotFound, "is not in the block. Give it exactly"),
    };
    Err(Error::new(code, format!("The text to change {cause}.{}", contents(block))))
}

/// So that a model can mend its call without another one.
fn contents(block: &Opened) -> String {
    match block.shelf.settings.pinned && !block.lines.is_empty() {
        true => format!(" The block holds:\n{}", quote_lines(&block.texts().join("\n"))),
        false => String::new(),
    }
}

pub async fn edit_block(
    replica: &mut Replica,
    name: String,
    edit: BlockEdit,
    options: Option<ActorOptions>,
) -> Result<Block> {
    let ActorOptions { scope, by } = options.unwrap_or_default();
    let (scope, by) = (scope.as_deref(), Actor::of_call(by)?);
    check_name(scope, "scope")?;
    let (shelf, mut transaction) = (Shelf::named(&replica.index, &name, scope), replica.transaction());
    stage_edit(replica, shelf, &edit, by, &mut transaction).await?;
    if !transaction.is_empty() {
        replica.commit(transaction).await?;
    }
    // The change is stored, so a failure to read it back must not have the command run again.
    let written = open_block(replica, Shelf::named(&replica.index, &name, scope)).await;
    replica.log.stale = false;
    Ok(written?.describe())
}

/// Checks an edit and puts it into the transaction, as one change.
pub async fn stage_edit(
    replica: &mut Replica,
    shelf: Shelf,
    edit: &BlockEdit,
    by: Actor,
    transaction: &mut Transaction,
) -> Result<()> {
    check_name(Some(&shelf.name), "name")?;
    edit.check()?;
    if by != Actor::User {
        edit.check_rights(&shelf)?;
    }
    let old = shelf.settings;
    let usual = if !shelf.exists() && edit.pinned == Some(false) { UNPINNED_LIMIT } else { old.limit };
    let settings = Heading {
        limit: edit.limit.unwrap_or(usual),
        read_only: edit.read_only.unwrap_or(old.read_only),
        pinned: edit.pinned.unwrap_or(old.pinned),
    };
    let block = open_block(replica, shelf).await?;
    let (name, scope) = (&block.shelf.name, block.shelf.scope.as_deref());
    let text = match edit.rollback {
        // The lines would come back as the app's own, and outlive the facts that they tell of.
        Some(_) if name == PROFILE => {
            return Err(Error::invalid("rollback: the profile follows the facts. Use `revert` instead."));
        }
        Some(change) => block_after(replica, name, scope, change).await?,
        None => edit.apply(&block)?,
    };
    let lines: Vec<_> = text.split('\n').filter(|_| !text.is_empty()).collect();
    // A revert can leave a block over its limit. It may then shrink a step at a time.
    let (had, needs, limit) = (size(&block.texts()), size(&lines), settings.limit);
    if needs > limit && (needs > had || limit < old.limit) {
        let (name, room) = (inline(name), limit.saturating_sub(had));
        return Err(Error::new(
            Code::BlockFull,
            format!(
                "Nothing was written: the block {name} would have {needs} characters, and its limit is {limit}. \
                 There is room for {room} more. Remove or shorten lines first.{}",
                contents(&block)
            ),
        ));
    }
    limits::BLOCK_LINES.check(lines.len())?;

    let change = transaction.change();
    let writing = &mut Writing { transaction, change, by };
    rewrite(replica, &block, &lines, &|_| None, writing);
    let (shelf, drops) = (&block.shelf, edit.drop == Some(true));
    let description = edit.description.as_ref().unwrap_or(&block.description);
    if drops || !shelf.exists() || settings != old || *description != block.description {
        if let Some(seq) = shelf.heading {
            end_line(replica, seq, writing);
        }
        if !drops {
            let heading = line_of(replica, shelf, description, Vec::new(), Some(settings));
            begin_fact(replica, heading, shelf, writing);
        }
    }
    Ok(())
}
