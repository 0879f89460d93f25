//! Anthropic's memory tool. A file is an unpinned block that is named by its path, so every change can be reverted.
//!
//! No path reaches a file system. A folder is only the start that some names share. Results and errors are words for
//! the model.

use macro_rules_attribute::apply;
use serde_json::{Map, Value};

use super::blocks::edit::{BlockEdit, stage_edit};
use super::blocks::{Shelf, open_block, size};
use crate::error::{Code, Error, Result};
use crate::index::Replica;
use crate::limits::check_name;
use crate::record::history::Actor;

const ROOT: &str = "/memories";
/// The most characters that one view shows, unless one line is longer.
const MOST_SHOWN: usize = 16_000;

/// The input of a tool call, as the model wrote it. Fields that the command does not take are ignored.
#[derive(serde::Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(type = "{ [field: string]: unknown }"))]
pub struct FileInput(Map<String, Value>);

#[apply(choice)]
pub enum FileEdit {
    Create,
    #[serde(rename = "str_replace")]
    StrReplace,
    Insert,
    Delete,
    Rename,
}

impl FileInput {
    fn given(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    fn text(&self, name: &str) -> Result<&str> {
        self.given(name)
            .and_then(Value::as_str)
            .ok_or_else(|| Error::invalid(format!("{name} must be text.")))
    }

    fn path(&self, name: &str) -> Result<&str> {
        let path = self.text(name)?;
        let path = path.strip_suffix('/').unwrap_or(path);
        check_name(Some(path).filter(|path| !path.is_empty()), name)?;
        let is_odd = |part: &str| {
            let lower = part.to_ascii_lowercase();
            matches!(part, "" | "." | "..")
                || part.contains(|c: char| c == '\\' || c.is_control())
                || ["%2e", "%2f", "%5c"].iter().any(|escape| lower.contains(escape))
        };
        if !within(path, ROOT) || path.split('/').skip(1).any(is_odd) {
            return Err(Error::invalid(format!(
                "{name} must be a plain path under {ROOT}, such as {ROOT}/notes.md, with no \".\" or \"..\" in it."
            )));
        }
        Ok(path)
    }

    /// The first and the last line to show, counted from 1.
    fn view_range(&self, lines: usize) -> Result<(usize, usize)> {
        let Some(range) = self.given("view_range") else { return Ok((1, lines)) };
        let (first, last): (i64, i64) = serde::Deserialize::deserialize(range)
            .map_err(|_| Error::invalid("view_range must be two line numbers."))?;
        let last = if last == -1 { lines as i64 } else { last.min(lines as i64) };
        if first < 1 || first > last {
            return Err(Error::invalid(format!(
                "view_range must lie from 1 to {lines}, with -1 for the end."
            )));
        }
        Ok((first as usize, last as usize))
    }
}

fn within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn missing(path: &str) -> Error {
    Error::new(Code::NotFound, format!("There is no file {path}. View {ROOT} to see what there is."))
}

/// One scope's files, among all the blocks.
struct Files<'a> {
    blocks: Vec<Shelf>,
    scope: Option<&'a str>,
}

impl<'a> Files<'a> {
    fn new(replica: &Replica, scope: Option<&'a str>) -> Result<Self> {
        check_name(scope, "scope")?;
        Ok(Self { blocks: Shelf::all(&replica.index, u32::MAX), scope })
    }

    /// A file, or all in a folder.
    fn under(&self, path: &str) -> Vec<&Shelf> {
        let is_file = |shelf: &&Shelf| !shelf.settings.pinned && shelf.scope.as_deref() == self.scope;
        self.blocks.iter().filter(is_file).filter(|file| within(&file.name, path)).collect()
    }

    fn file(&self, path: &str) -> Result<&Shelf> {
        self.under(path).into_iter().find(|file| file.name == path).ok_or_else(|| missing(path))
    }

    fn movable(&self, path: &str) -> Result<Vec<&Shelf>> {
        if path == ROOT {
            return Err(Error::invalid(format!("{ROOT} itself stays. Name a file or a folder in it.")));
        }
        let found = self.under(path);
        if let Some(locked) = found.iter().find(|file| file.settings.read_only) {
            return Err(Error::new(Code::Forbidden, format!("{} is read-only.", locked.name)));
        }
        if found.is_empty() { Err(missing(path)) } else { Ok(found) }
    }

    /// Nothing is both a file and a folder. With `overwrites`, a file may be at the path itself.
    fn check_free(&self, path: &str, overwrites: bool) -> Result<()> {
        let mut names = self.under(ROOT).into_iter().map(|file| file.name.as_str());
        let is_in_the_way =
            |name: &&str| if *name == path { !overwrites } else { within(name, path) || within(path, name) };
        let Some(taken) = (path == ROOT).then_some(ROOT).or_else(|| names.find(is_in_the_way)) else {
            return Ok(());
        };
        Err(Error::invalid(format!("{path} cannot be made, because {taken} exists. Choose another path.")))
    }
}

pub async fn view_file(replica: &mut Replica, input: FileInput, scope: Option<String>) -> Result<String> {
    let (files, path) = (Files::new(replica, scope.as_deref())?, input.path("path")?);
    if let Ok(file) = files.file(path) {
        return numbered(path, &open_block(replica, file.clone()).await?.texts().join("\n"), &input);
    }
    let listed = files.under(path);
    if listed.is_empty() {
        return if path == ROOT { Ok(format!("{ROOT} is empty.")) } else { Err(missing(path)) };
    }
    let (mut shown, mut length) = (format!("The files in {path}, with their sizes in characters:"), 0);
    for file in &listed {
        let line = format!("\n{}\t{}", size(&open_block(replica, (*file).clone()).await?.texts()), file.name);
        length += line.chars().count();
        if length > MOST_SHOWN {
            return Ok(format!("{shown}\n[{} files in all.]", listed.len()));
        }
        shown += &line;
    }
    Ok(shown)
}

fn numbered(path: &str, text: &str, input: &FileInput) -> Result<String> {
    let lines: Vec<_> = text.strip_suffix('\n').unwrap_or(text).split('\n').collect();
    let (first, last) = input.view_range(lines.len())?;
    let mut shown = format!("{path}, with line numbers:");
    let mut length = shown.chars().count();
    for n in first..=last {
        let line = format!("\n{n:>6}\t{}", lines[n - 1]);
        length += line.chars().count();
        if n > first && length > MOST_SHOWN {
            return Ok(format!("{shown}\n[Use view_range for lines {n} to {last}.]"));
        }
        shown += &line;
    }
    Ok(shown)
}

/// All of a command is one commit. Each file has a change of its own, so that `revert` can bring back one alone.
pub async fn edit_file(
    replica: &mut Replica,
    command: FileEdit,
    input: FileInput,
    scope: Option<String>,
) -> Result<String> {
    let files = Files::new(replica, scope.as_deref())?;
    let (edits, done) = plan(replica, &files, command, &input).await?;
    let mut transaction = replica.transaction();
    for (path, edit) in edits {
        let shelf = Shelf::among(&files.blocks, &path, files.scope);
        stage_edit(replica, shelf, &edit, Actor::Model, &mut transaction).await?;
    }
    if !transaction.is_empty() {
        replica.commit(transaction).await?;
    }
    Ok(done)
}

/// The edit of each file that a command changes, and what to tell the model afterwards.
async fn plan(
    replica: &mut Replica,
    files: &Files<'_>,
    command: FileEdit,
    input: &FileInput,
) -> Result<(Vec<(String, BlockEdit)>, String)> {
    let written = |text: String| BlockEdit { text: Some(text), pinned: Some(false), ..BlockEdit::default() };
    let dropped = |file: &&Shelf| (file.name.clone(), BlockEdit { drop: Some(true), ..BlockEdit::default() });
    let path = input.path(if command == FileEdit::Rename { "old_path" } else { "path" })?;
    let edited = |edit| (vec![(path.to_owned(), edit)], format!("Edited {path}."));
    Ok(match command {
        FileEdit::Create => {
            files.check_free(path, true)?;
            (vec![(path.into(), written(input.text("file_text")?.into()))], format!("Wrote {path}."))
        }
        FileEdit::StrReplace => {
            files.file(path)?;
            let replace = Some(input.text("old_str")?.into());
            let with = if input.given("new_str").is_some() { input.text("new_str")? } else { "" };
            edited(BlockEdit { replace, with: Some(with.into()), ..BlockEdit::default() })
        }
        FileEdit::Insert => {
            let lines = files.file(path)?.lines.len();
            let line = input.given("insert_line").and_then(Value::as_u64);
            let Some(after) = line.filter(|line| *line <= lines as u64) else {
                return Err(Error::invalid(format!("insert_line must be a whole number from 0 to {lines}.")));
            };
            let insert = Some(input.text("insert_text")?.into());
            edited(BlockEdit { insert, after: Some(after as usize), ..BlockEdit::default() })
        }
        FileEdit::Delete => (files.movable(path)?.iter().map(dropped).collect(), format!("Deleted {path}.")),
        FileEdit::Rename => {
            let to = input.path("new_path")?;
            let moved = files.movable(path)?;
            files.check_free(to, false)?;
            if within(to, path) {
                return Err(Error::invalid("A folder cannot move into itself."));
            }
            let mut edits = Vec::new();
            for file in &moved {
                let text = open_block(replica, (*file).clone()).await?.texts().join("\n");
                edits.push((format!("{to}{}", &file.name[path.len()..]), written(text)));
            }
            edits.extend(moved.iter().map(dropped));
            (edits, format!("Renamed {path} to {to}."))
        }
    })
}
