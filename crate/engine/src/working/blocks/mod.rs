//! Blocks: named text with a size limit, which an agent always has in view.
//!
//! Each line is a record that begins and ends as a fact does. So a block has blame, history and undo with no
//! machinery of its own, a write costs only its lines, and erasing a line leaves no copy in an older version.

pub mod edit;
pub mod history;
pub mod order;
pub mod rewrite;

use foldhash::HashSet;
use macro_rules_attribute::apply;

use crate::error::Result;
use crate::ids::Seq;
use crate::index::entry::{Entry, FactEntry};
use crate::index::{Index, Replica};
use crate::limits::check_name;
use crate::record::Record;
use crate::record::fact::{Heading, Line};
use crate::record::history::{Actor, FactState};

pub const PROFILE: &str = "profile";
/// The blocks that are there from the start: name, limit and description. The profile shows once it has lines.
const STANDARD: [(&str, usize, &str); 3] = [
    ("agent", 2_200, "Your own notes: lessons, conventions and facts about your work."),
    ("user", 1_375, "Your notes on the user: who they are, what they want, and how they like to work."),
    (PROFILE, 1_375, "Facts about the user that are kept up to date for you."),
];
const PINNED_LIMIT: usize = 2_000;
const UNPINNED_LIMIT: usize = 50_000;

#[apply(input)]
pub struct BlocksOptions {
    /// A read sees this scope's blocks, after the unscoped ones.
    pub scope: Option<String>,
    /// Only the block with this name.
    pub name: Option<String>,
    /// Only the blocks that are pinned, or only the others.
    pub pinned: Option<bool>,
}

#[apply(output)]
pub struct Block {
    pub name: String,
    pub scope: Option<String>,
    pub description: String,
    pub text: String,
    /// In characters.
    pub size: usize,
    pub limit: usize,
    /// No model may change it.
    pub read_only: bool,
    /// It is in every window. An unpinned block is a file that is read when it is wanted.
    pub pinned: bool,
    pub lines: Vec<BlockLine>,
}

/// A line, and who wrote it when.
#[apply(output)]
pub struct BlockLine {
    /// `delete` erases the line from the block and its history.
    pub id: String,
    pub text: String,
    pub at: String,
    pub by: Actor,
    pub change: u32,
}

/// A block as the index knows it: all but its text.
#[derive(Clone, PartialEq)]
pub struct Shelf {
    pub name: String,
    pub scope: Option<String>,
    pub settings: Heading,
    /// The record that holds its settings, with its description as the text.
    pub heading: Option<Seq>,
    pub lines: Vec<Seq>,
}

/// A block with its records.
pub struct Opened {
    pub shelf: Shelf,
    pub description: String,
    pub lines: Vec<Record>,
}

fn standard(name: &str) -> Option<(&'static str, usize, &'static str)> {
    STANDARD.into_iter().find(|standard| standard.0 == name)
}

fn line(index: &Index, seq: Seq) -> Option<&Line> {
    index.fact(seq)?.stored.line.as_deref()
}

/// Whether a line was in its block after a revision. A line of the profile lasts only while its fact holds.
fn stands(index: &Index, fact: &FactEntry, revision: u32) -> bool {
    let holds = |fact: &FactEntry| {
        if fact.history.iter().all(|event| event.revision <= revision) {
            return fact.state.holds();
        }
        let known: Vec<_> = fact.history.iter().filter(|event| event.revision <= revision).cloned().collect();
        FactState::of(&known, None).holds()
    };
    holds(fact) && fact.stored.sources.iter().all(|source| index.fact(*source).is_none_or(holds))
}

impl Shelf {
    fn empty(name: &str, scope: Option<&str>) -> Self {
        let limit = standard(name).map_or(PINNED_LIMIT, |standard| standard.1);
        let settings = Heading { limit, read_only: name == PROFILE, pinned: true };
        Self { name: name.into(), scope: scope.map(Into::into), settings, heading: None, lines: Vec::new() }
    }

    /// Every block that had anything in it after a revision, by scope and name.
    pub fn all(index: &Index, revision: u32) -> Vec<Self> {
        let mut records = Vec::new();
        for (entry, fact) in index.fact_entries() {
            if let Some(line) = fact.stored.line.as_deref().filter(|_| stands(index, fact, revision)) {
                records.push((entry.scope.as_deref(), line, entry));
            }
        }
        records.sort_unstable_by(|a, b| {
            (a.0, &a.1.block, &a.1.order, a.2.op).cmp(&(b.0, &b.1.block, &b.1.order, b.2.op))
        });
        let mut shelves: Vec<Self> = Vec::new();
        for (scope, line, &Entry { seq, .. }) in records {
            if !shelves.last().is_some_and(|last| last.is(&line.block, scope)) {
                shelves.push(Self::empty(&line.block, scope));
            }
            let last = shelves.len() - 1;
            match line.heading {
                Some(stored) => {
                    let settings = Heading { limit: stored.limit.min(crate::limits::BLOCK.most), ..stored };
                    (shelves[last].settings, shelves[last].heading) = (settings, Some(seq));
                }
                None => shelves[last].lines.push(seq),
            }
        }
        shelves
    }

    /// The blocks that a read in a scope sees, the standard ones included.
    pub fn seen_from(index: &Index, scope: Option<&str>, revision: u32) -> Vec<Self> {
        let mut shelves = Self::all(index, revision);
        shelves.retain(|shelf| shelf.scope.is_none() || shelf.scope.as_deref() == scope);
        for (name, ..) in &STANDARD[..2] {
            if !shelves.iter().any(|shelf| shelf.is(name, scope)) {
                shelves.push(Self::empty(name, scope));
            }
        }
        shelves.sort_unstable_by(|a, b| (&a.scope, &a.name).cmp(&(&b.scope, &b.name)));
        shelves
    }

    /// A block as it is now. It is empty if there is none.
    pub fn named(index: &Index, name: &str, scope: Option<&str>) -> Self {
        Self::among(&Self::all(index, u32::MAX), name, scope)
    }

    /// The same, from what [`Self::all`] gave.
    pub fn among(all: &[Self], name: &str, scope: Option<&str>) -> Self {
        let found = all.binary_search_by(|shelf| (shelf.scope.as_deref(), &*shelf.name).cmp(&(scope, name)));
        found.map_or_else(|_| Self::empty(name, scope), |found| all[found].clone())
    }

    pub fn is(&self, name: &str, scope: Option<&str>) -> bool {
        self.name == name && self.scope.as_deref() == scope
    }

    fn exists(&self) -> bool {
        self.heading.is_some() || !self.lines.is_empty() || standard(&self.name).is_some()
    }
}

impl Opened {
    pub fn texts(&self) -> Vec<&str> {
        self.lines.iter().filter_map(|line| Some(line.fact()?.text.as_str())).collect()
    }

    pub fn describe(&self) -> Block {
        let (text, Heading { limit, read_only, pinned }) = (self.texts().join("\n"), self.shelf.settings);
        let blame = |line: &Record| {
            let added = line.history.first()?;
            let (id, text) = (line.id.clone(), line.text().into_owned());
            Some(BlockLine { id, text, at: added.at.iso(), by: added.by, change: added.change.number })
        };
        Block {
            name: self.shelf.name.clone(),
            scope: self.shelf.scope.clone(),
            description: self.description.clone(),
            size: size(&self.texts()),
            text,
            limit,
            read_only,
            pinned,
            lines: self.lines.iter().filter_map(blame).collect(),
        }
    }
}

/// In characters, with the breaks between the lines.
pub fn size(lines: &[&str]) -> usize {
    lines.iter().map(|line| line.chars().count() + 1).sum::<usize>().saturating_sub(1)
}

/// The lines that `others` does not have.
pub fn missing<'a>(lines: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    let others: HashSet<_> = others.iter().copied().collect();
    lines.iter().copied().filter(|line| !others.contains(line)).collect()
}

pub async fn open_block(replica: &mut Replica, shelf: Shelf) -> Result<Opened> {
    let mut lines = replica.required_records(&[&shelf.lines, shelf.heading.as_slice()].concat()).await?;
    let description = match shelf.heading.and_then(|_| lines.pop()) {
        Some(heading) => heading.text().into_owned(),
        None => standard(&shelf.name).map_or("", |standard| standard.2).into(),
    };
    Ok(Opened { shelf, description, lines })
}

pub async fn blocks(replica: &mut Replica, options: Option<BlocksOptions>) -> Result<Vec<Block>> {
    let BlocksOptions { scope, name, pinned } = options.unwrap_or_default();
    check_name(scope.as_deref(), "scope")?;
    let mut blocks = Vec::new();
    for shelf in Shelf::seen_from(&replica.index, scope.as_deref(), u32::MAX) {
        let is_named = name.as_ref().is_none_or(|name| *name == shelf.name);
        if is_named && pinned.is_none_or(|pinned| pinned == shelf.settings.pinned) {
            blocks.push(open_block(replica, shelf).await?.describe());
        }
    }
    Ok(blocks)
}
