//! Finds what a person typed in a coding agent's user message.
//!
//! The agents send their own instructions, and the output of commands, under the user's role. The profile takes a
//! user's words as standing instructions, so text that looks injected is left out. The tags only resemble XML: what
//! lies between them is not escaped, so no parser reads them.

/// How the texts begin that the agents write without a tag.
const NOTICES: [&str; 9] = [
    "[Request interrupted by user",
    "[Image: source:",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested",
];
/// The agents' other tags have a `-` or `_` in their names, as `environment_context` does.
const PLAIN_TAGS: [&str; 6] = ["skill", "image", "permissions", "subagents", "heartbeat", "tick"];
/// Codex in an editor puts the open files and the selection before this.
const REQUEST: &str = "## My request for Codex:";

/// The typed parts of a message's texts, as paragraphs.
pub fn words<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let parts: Vec<_> = texts.into_iter().map(part).filter(|part| !part.is_empty()).collect();
    parts.join("\n\n")
}

fn part(text: &str) -> String {
    let text = without_reminders(text);
    let mut rest = text.trim();
    let (mut command, mut arguments) = ("", "");
    while let Some((tag, inside, after)) = injected_element(rest) {
        match tag {
            "command-name" => command = inside,
            "command-args" => arguments = inside.trim(),
            _ => {}
        }
        rest = after.trim_start();
    }
    if !arguments.is_empty() {
        return format!("{command} {arguments}");
    }
    // Codex puts a picture's tags into texts of their own.
    let is_picture_tag =
        rest == "</image>" || rest.starts_with("<image") && rest.find('>') == Some(rest.len() - 1);
    if is_picture_tag || NOTICES.iter().any(|notice| rest.starts_with(notice)) {
        return String::new();
    }
    rest.rsplit_once(REQUEST).map_or(rest, |parts| parts.1.trim_start()).to_owned()
}

fn without_reminders(text: &str) -> String {
    let mut pieces = text.split("<system-reminder>");
    let first = pieces.next();
    first
        .into_iter()
        .chain(pieces.filter_map(|piece| Some(piece.rsplit_once("</system-reminder>")?.1)))
        .collect()
}

/// The name and content of the agent's element that begins this text, and what follows it.
fn injected_element(text: &str) -> Option<(&str, &str, &str)> {
    let (opening, rest) = text.strip_prefix('<')?.split_once('>')?;
    let tag = opening.split(char::is_whitespace).next()?;
    if !tag.contains(['-', '_']) && !PLAIN_TAGS.contains(&tag) {
        return None;
    }
    let (inside, rest) = rest.split_once(&format!("</{tag}"))?;
    Some((tag, inside, rest.split_once('>')?.1))
}
