//! The export for people to read: conversations, facts, blocks and documents, as CommonMark.

use super::export::{Position, page_of};
use crate::error::Result;
use crate::ids::Seq;
use crate::index::{Index, Replica};
use crate::record::Kind;
use crate::record::history::Status;
use crate::time::{Time, TimeZone};
use crate::view::whole_view;
use crate::working::blocks::Shelf;

const PARTS: [&str; 5] = ["Conversations", "Facts", "Past facts", "Blocks", "Documents"];

/// The conversation, block or document that a record is shown under, and its scope.
fn place(index: &Index, seq: Seq) -> (Option<&str>, Option<&str>) {
    let Some(label) = index.entries.label(seq) else { return (None, None) };
    let name = match label.kind {
        Kind::Message => label.conversation.as_deref(),
        Kind::Document => index.get(seq).and_then(|entry| Some(entry.places.first()?.document.as_str())),
        _ => index.fact(seq).and_then(|fact| Some(fact.stored.line.as_ref()?.block.as_str())),
    };
    (label.scope.as_deref(), name)
}

/// Text that Markdown shows as it is, with `line_break` between its lines.
fn literal(text: &str, line_break: &str, out: &mut String) {
    // Whether the line so far is empty, and whether it has only digits.
    let (mut is_start, mut is_number) = (true, true);
    for c in text.trim_ascii_end().replace("\r\n", "\n").chars() {
        let is_break = matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}');
        match c {
            _ if is_break => *out += line_break,
            ' ' | '\t' if is_start => out.push('\u{a0}'),
            '<' => *out += "&lt;",
            '&' => *out += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '$' => out.extend(['\\', c]),
            '>' | '-' | '+' | '=' if is_start => out.extend(['\\', c]),
            '.' | ')' if is_number => out.extend(['\\', c]),
            '\0'..='\u{8}' | '\u{e}'..='\u{1f}' | '\u{7f}'..='\u{9f}' => out.push('\u{fffd}'),
            _ => out.push(c),
        }
        is_number = is_break || is_number && c.is_ascii_digit();
        is_start = is_break || is_start && matches!(c, ' ' | '\t');
    }
}

/// Every record below `end` that is shown, in order, with its part.
fn contents(replica: &Replica, end: u32) -> Result<Vec<(usize, Seq)>> {
    let (index, view) = (&replica.index, whole_view(replica)?);
    let mut began = vec![Time(i64::MAX); index.threads.id_limit()];
    let mut shown = Vec::new();
    for (seq, cell) in
        index.seqs().filter_map(|seq| Some((seq, index.entries.cell(seq).filter(|_| seq.0 < end)?)))
    {
        if let Some(thread) = cell.thread() {
            began[thread as usize] = cell.moment.0.min(began[thread as usize]);
        }
        let part = match index.kind(seq) {
            Some(Kind::Message) => Some(0),
            Some(Kind::Fact) => {
                let fact = index.fact(seq).filter(|fact| fact.state.status == Status::Added);
                fact.map(|fact| 1 + usize::from(view.has_ended(fact)))
            }
            kind => (kind == Some(Kind::Document)).then_some(4),
        };
        shown.extend(part.map(|part| (part, seq)));
    }
    for shelf in Shelf::all(index, u32::MAX) {
        shown.extend(shelf.lines.iter().map(|seq| (3, *seq)));
    }
    shown.sort_by_cached_key(|&(part, seq)| {
        let (sorts_at, op) = index.moment(seq);
        let (conversation, within) = match (part, index.entries.cell(seq).and_then(|cell| cell.thread())) {
            (0, Some(thread)) => (began[thread as usize].0, sorts_at.0),
            (1 | 2, _) => (0, index.fact(seq).map_or(0, |fact| fact.stored.valid_from.0)),
            (4, _) => {
                (0, index.get(seq).and_then(|entry| entry.places.first()).map_or(0, |it| it.position as i64))
            }
            _ => (0, 0),
        };
        (part, conversation, place(index, seq), within, (part != 3).then_some(op))
    });
    Ok(shown)
}

/// On the user's clock, to the minute.
fn local_time(time: Time, zone: &dyn TimeZone) -> String {
    let iso = Time(time.0 + i64::from(zone.offset_seconds(time.0)) * 1000).iso();
    format!("{} {}", &iso[..10], &iso[11..16])
}

/// Returns whether there is more.
pub async fn markdown_page(replica: &mut Replica, position: &mut Position, out: &mut String) -> Result<bool> {
    let [_, end, _, done, last, ..] = position;
    let contents = contents(replica, *end)?;
    // Records before the last one that was written may have gone since.
    let found = contents.iter().position(|shown| shown.1.0 == *last).filter(|_| *done > 0);
    let start = found.map_or(contents.len().min(*done as usize), |found| found + 1);
    let page = page_of(&replica.index, &mut contents[start..].iter().map(|shown| shown.1));
    let records: Vec<_> = page.iter().zip(replica.required_records(&page).await?).collect();
    if *done == 0 {
        *out += "# Memory\n";
    }
    let (index, view) = (&replica.index, whole_view(replica)?);
    for (n, (seq, record)) in (start..).zip(&records) {
        let Some(entry) = index.get(**seq) else { continue };
        let before = n.checked_sub(1).map(|n| contents[n]).filter(|before| before.0 == contents[n].0);
        let (part, (scope, name)) = (contents[n].0, place(index, **seq));
        if before.is_none() {
            out.extend(["\n## ", PARTS[part], "\n"]);
        }
        if before.map(|before| place(index, before.1)) != Some((scope, name)) {
            // An imported conversation's id is seldom a name.
            let is_titled = part == 4 || part == 0 && record.metadata.contains_key("source");
            let title = record.metadata.get("title").and_then(|title| title.as_str()).filter(|_| is_titled);
            let name = title.or(name).unwrap_or(if part == 0 { "No conversation" } else { "" });
            if !name.is_empty() || scope.is_some() {
                *out += "\n### ";
                literal(name, " ", out);
                if let Some(scope) = scope {
                    *out += if name.is_empty() { "(scope: " } else { " (scope: " };
                    literal(scope, " ", out);
                    *out += ")";
                }
                *out += "\n";
            }
            *out += if (1..4).contains(&part) { "\n" } else { "" };
        }
        match (record.message(), &entry.fact) {
            (Some(message), _) => {
                out.extend(["\n**", &local_time(entry.at, &*replica.zone), ", "]);
                if let Some(speaker) = &message.speaker {
                    literal(speaker, " ", out);
                    *out += ", ";
                }
                out.extend([message.role.as_str(), "**\n\n> "]);
            }
            (_, Some(fact)) if part < 3 => {
                out.extend(["- *", &local_time(fact.stored.valid_from, &*replica.zone)[..10]]);
                if let Some(until) = view.end(fact).map(|end| end.at).or(fact.stored.expires_at) {
                    out.extend([" to ", &local_time(until, &*replica.zone)[..10]]);
                }
                *out += ":* ";
            }
            _ => *out += if part == 3 { "> " } else { "\n> " },
        }
        let text = record.text();
        literal(&text, if matches!(part, 1 | 2) { " " } else { "  \n> " }, out);
        *out += match part {
            0 if text.is_empty() => "*No text*\n",
            3 => "  \n",
            _ => "\n",
        };
        (*done, *last) = (n as u32 + 1, seq.0);
    }
    Ok(start + records.len() < contents.len())
}
