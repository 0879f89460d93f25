//! Tells the histories of Gemini, Open WebUI, SillyTavern and the coding agents apart, and hands each item to its
//! reader. In a log, a line's meaning depends on the lines before it, so the present log is kept here.

use serde_json::Value;

use super::{claude_code, codex, gemini, open_webui, sillytavern};
use crate::batch::Sink;
use crate::{Format, Result};

/// The format of an item that needs no other to be recognised.
pub fn format_of(item: &Value) -> Option<Format> {
    if claude_code::is_line(item) {
        Some(Format::ClaudeCode)
    } else if codex::is_line(item) {
        Some(Format::Codex)
    } else if sillytavern::is_line(item) {
        Some(Format::SillyTavern)
    } else if open_webui::is_chat(item) {
        Some(Format::OpenWebUi)
    } else {
        gemini::is_activity(item).then_some(Format::Gemini)
    }
}

#[derive(Default)]
pub struct Histories {
    latest: Option<Format>,
    codex: codex::Log,
    sillytavern: sillytavern::Log,
}

impl Histories {
    /// Says whether the item belongs to one of these formats.
    pub fn read(&mut self, item: &Value, sink: &mut Sink) -> Result<bool> {
        // The agents keep adding kinds of lines. Read as plain messages, those could pass for the user's words.
        let in_agent_log = self.latest.filter(|format| {
            matches!(format, Format::ClaudeCode | Format::Codex) && item["type"].is_string()
        });
        let Some(format) = format_of(item).or(in_agent_log) else { return Ok(false) };
        sink.detect(format)?;
        self.latest = Some(format);
        match format {
            Format::ClaudeCode => claude_code::line(item, sink),
            Format::Codex => self.codex.line(item, sink),
            Format::SillyTavern => self.sillytavern.line(item, sink),
            Format::OpenWebUi => open_webui::conversation(item, sink),
            _ => gemini::activity(item, sink),
        }
        Ok(true)
    }

    pub fn is_log(&self) -> bool {
        matches!(self.latest, Some(Format::ClaudeCode | Format::Codex | Format::SillyTavern))
    }

    pub fn end(&mut self, sink: &mut Sink) {
        self.codex.release(sink);
    }
}
