//! The standing part of a context: the instructions, needs and pinned entries of the profile, whatever the turn is.

use itertools::Itertools;
use ordered_float::OrderedFloat;

use super::profile::statements::{Group, Statement, choose, statements};
use super::quote::quote;
use super::records::Records;
use super::visible::Visible;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::entry::Passage;
use crate::language;
use crate::log::operation::ProfileMark;
use crate::view::View;

const GROUPS: [Group; 2] = [Group::Instructions, Group::Needs];
/// More than this many of a group would not fit.
const MOST: usize = 16;
/// When not all fit, an instruction comes before a need that is this much likelier.
const INSTRUCTIONS_FIRST: f32 = 0.3;
const HEADINGS: [&str; 2] =
    ["[The user's standing requests. Follow them; the later wins]\n", "[Keep in mind]\n"];

#[derive(Default)]
pub struct Standing<'a> {
    pub text: String,
    /// In the order of the text.
    pub statements: Vec<Statement<'a>>,
    /// Those that are left out because the prompt has them.
    pub elsewhere: Vec<Statement<'a>>,
}

/// Prefers the likeliest, but lets the last few come before older ones that are a little likelier.
fn priority(probability: f32, later: usize) -> f32 {
    probability + 0.3 * 0.7f32.powi(later.min(32) as i32)
}

/// What fits in `room` tokens. A statement that the prompt has `elsewhere` is left out. So is a need whose record is
/// sure to be `recalled`, because it reads better there, in the order of time.
pub async fn standing<'a>(
    view: &View<'a>,
    visible: &Visible<'a>,
    records: &mut Records<'_>,
    mut room: usize,
    elsewhere: &str,
    recalled: &[Seq],
) -> Result<Standing<'a>> {
    let index = view.index;
    let stands = |passage: &&Passage| GROUPS.iter().any(|group| group.chance(passage.says).is_some());
    let passages =
        visible.slots.iter().map(|slot| index.passage(*slot)).filter(|passage| passage.says.is_read());
    let owners = passages.filter(stands).filter_map(|passage| passage.record).dedup();
    let mut seqs: Vec<_> = owners.filter(|seq| !index.marked.contains(seq)).collect();
    seqs.extend(index.marked.iter().filter(|seq| visible.has(**seq)));
    let mut all = statements(&choose(seqs, index, &GROUPS, MOST, priority), view, records).await?;
    all.retain(|said| said.mark.map_or(GROUPS.contains(&said.group), |mark| mark == ProfileMark::Pinned));
    all.retain(|said| said.group == Group::Instructions || !recalled.contains(&said.entry.seq));
    let elsewhere = all.extract_if(.., |said| elsewhere.contains(&said.text)).collect();

    let mut scored: Vec<_> = all.into_iter().enumerate().collect();
    scored.sort_by_cached_key(|(later, said)| {
        let bonus = INSTRUCTIONS_FIRST * f32::from(said.group == Group::Instructions);
        OrderedFloat(if said.mark.is_some() { f32::MIN } else { -priority(said.probability, *later) - bonus })
    });
    let mut sections: [Vec<_>; 2] = Default::default();
    for (later, said) in scored {
        let section = usize::from(said.group != Group::Instructions);
        let line = quote(&said.entry.at.day(view.zone).to_string(), &said.text);
        let heading = if sections[section].is_empty() { language::tokens(HEADINGS[section]) } else { 0 };
        if let Some(left) = room.checked_sub(heading + language::tokens(&line)) {
            room = left;
            sections[section].push((later, line, said));
        }
    }
    let mut standing = Standing { elsewhere, ..Standing::default() };
    for (heading, mut lines) in HEADINGS.into_iter().zip(sections).filter(|(_, lines)| !lines.is_empty()) {
        lines.sort_by_cached_key(|line| line.0);
        standing.text += heading;
        for (_, line, said) in lines.into_iter().rev() {
            standing.text += &line;
            standing.statements.push(said);
        }
    }
    Ok(standing)
}
