//! The words and links in the JSON that a chat product draws as a widget.
//!
//! New kinds appear all the time, so nothing here knows any. Every value is kept, but for those that only steer the drawing.

use std::collections::HashSet;

use serde_json::Value;

use super::text;

/// Fields that no reader sees.
const UNSEEN: [&str; 7] = ["id", "type", "kind", "layout", "aspect_ratio", "num_per_query", "widget_type"];

/// Such as `turn0search3`: ChatGPT's name for a result of a tool.
pub fn is_pointer(word: &str) -> bool {
    let rest = word.strip_prefix("turn").unwrap_or_default();
    rest.starts_with(|c: char| c.is_ascii_digit()) && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// A line for each value. A number or a tick means nothing alone, so it has its field's name.
pub fn words(widget: &Value) -> String {
    let mut lines = Vec::new();
    collect("", widget, &mut lines);
    lines.join("\n")
}

fn collect(field: &str, value: &Value, lines: &mut Vec<String>) {
    match value {
        Value::String(text) if text.trim().is_empty() || is_pointer(text) => {}
        Value::String(text) => lines.push(text.clone()),
        Value::Number(number) if field.is_empty() => lines.push(number.to_string()),
        Value::Number(number) => lines.push(format!("{field}: {number}")),
        Value::Bool(true) => lines.push(field.to_owned()),
        Value::Bool(false) | Value::Null => {}
        Value::Array(items) => {
            // Only the first repeats the name, however long both are.
            let fields = [field].into_iter().chain(std::iter::repeat(""));
            items.iter().zip(fields).for_each(|(item, field)| collect(field, item, lines));
        }
        Value::Object(fields) => {
            let seen = fields.iter().filter(|(field, _)| !UNSEEN.contains(&field.as_str()));
            seen.for_each(|(field, value)| collect(field, value, lines));
        }
    }
}

/// A page, product or file that a reply points to. One of the two may be empty.
#[derive(Clone)]
pub struct Link {
    pub title: String,
    pub url: String,
}

impl Link {
    /// Every object in `value` that has an address or a title.
    pub fn all_in(value: &Value) -> Vec<Self> {
        match value {
            Value::Array(items) => items.iter().flat_map(Self::all_in).collect(),
            Value::Object(fields) => {
                let name = value["title"].as_str().or(value["name"].as_str()).unwrap_or_default();
                let title = format!("{name} {}", text(&value["price"])).trim().to_owned();
                let own = Self { title, url: text(&value["url"]).to_owned() };
                let own = Some(own).filter(|link| !link.title.is_empty() || !link.url.is_empty());
                own.into_iter().chain(fields.values().flat_map(Self::all_in)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn markdown(&self) -> String {
        let Self { title, url } = self;
        if title.is_empty() || url.is_empty() { format!("{title}{url}") } else { format!("[{title}]({url})") }
    }
}

/// The links that one message has shown, so that a page that it cites ten times is named once.
#[derive(Default)]
pub struct Sources(HashSet<String>);

impl Sources {
    pub fn is_new(&mut self, link: &Link) -> bool {
        self.0.insert(if link.url.is_empty() { &link.title } else { &link.url }.clone())
    }

    /// Those of these links that are new, as Markdown.
    pub fn fresh(&mut self, links: Vec<Link>) -> Vec<String> {
        links.iter().filter(|link| self.is_new(link)).map(Link::markdown).collect()
    }

    /// What to put at the end of the message for these links.
    pub fn footer(&mut self, links: Vec<Link>) -> String {
        let lines = self.fresh(links);
        if lines.is_empty() { String::new() } else { format!("\n\n- {}", lines.join("\n- ")) }
    }
}
