//! Quoting stored text for a prompt, so that it cannot pass for anything but a quotation.
//!
//! A record starts with "> " and a label, and each further line of it with ">  ". So no stored text
//! can begin a line of its own, whether as an instruction, a date or another speaker.

const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

pub fn quote(label: &str, text: &str) -> String {
    let lines: Vec<_> = text.split(LINE_BREAKS).map(str::trim_end).filter(|line| !line.is_empty()).collect();
    defuse(&format!("> {}: {}\n", label.replace(LINE_BREAKS, " "), lines.join("\n>  ")))
}

/// Text whose every line is quoted alike.
pub fn quote_lines(text: &str) -> String {
    let lines = text.split(LINE_BREAKS).map(str::trim_end).filter(|line| !line.is_empty());
    defuse(&lines.fold(String::new(), |quoted, line| quoted + "> " + line + "\n"))
}

/// A name or a term, in quotation marks, for the middle of a line of our own.
pub fn inline(text: &str) -> String {
    defuse(&crate::json::to_json(&text.replace(LINE_BREAKS, " ")))
}

/// Breaks what could close a tag that an app wrapped the context in, or open a chat template's turn.
pub fn defuse(text: &str) -> String {
    text.replace("</", "<\\/").replace("<|", "<\\|")
}
