//! The marks in a ChatGPT reply, which the app draws as links, citations and widgets.
//!
//! A mark is its kind and its arguments between characters of Unicode's private use area, as in
//! `\u{e200}url\u{e202}Timetable\u{e202}turn0search3\u{e201}`. What `turn0search3` points to is in the message's metadata.

use std::collections::HashMap;

use serde_json::Value;

use super::widgets::{self, Link, Sources, is_pointer};
use super::{list, text};

const MARK: [char; 2] = ['\u{e200}', '\u{e201}'];
const BETWEEN: char = '\u{e202}';
/// Older citations, such as `【3†source】`, which the metadata lists by position.
const OLD_MARK: [char; 2] = ['【', '】'];

/// Whether there is more to a reply than its marks.
pub fn has_prose(reply: &str) -> bool {
    !replace(reply, MARK, &mut |_| Some(String::new())).trim().is_empty()
}

/// The reply as Markdown, with the words and the address of every mark. Sources that no mark names come last.
pub fn shown(reply: &str, metadata: &Value) -> String {
    let references = list(&metadata["content_references"]);
    let results = list(&metadata["search_result_groups"]).iter().flat_map(|group| list(&group["entries"]));
    let mut marks = Marks {
        references: references
            .iter()
            .rev()
            .map(|it| (text(&it["matched_text"]).trim_matches(MARK), it))
            .collect(),
        results: results.map(|result| (pointer(&result["ref_id"]), result)).collect(),
        sources: Sources::default(),
    };
    let reply = replace(reply, OLD_MARK, &mut |inside| inside.contains('†').then(String::new));
    let reply = replace(&reply, MARK, &mut |inside| Some(marks.shown(inside)));
    // A reply that was stopped may end inside a mark.
    let reply = reply.replace(BETWEEN, " ").replace(|c| ('\u{e200}'..='\u{e206}').contains(&c), "");
    let cited = references.iter().chain(list(&metadata["citations"])).flat_map(links);
    reply + &marks.sources.footer(cited.filter(|link| !link.url.is_empty()).collect())
}

fn pointer(id: &Value) -> String {
    format!("turn{}{}{}", id["turn_index"], text(&id["ref_type"]), id["ref_index"])
}

fn links(reference: &Value) -> Vec<Link> {
    let mut links = Link::all_in(reference);
    if links.iter().all(|link| link.url.is_empty()) {
        let urls = list(&reference["safe_urls"]).iter().map(text).filter(|url| !url.is_empty());
        links.extend(urls.map(|url| Link { title: String::new(), url: url.to_owned() }));
    }
    links
}

struct Marks<'a> {
    /// By the inside of their marks. Each is taken out when it is shown, so a mark that recurs adds nothing more.
    references: HashMap<&'a str, &'a Value>,
    /// The results of a search, by their pointers.
    results: HashMap<String, &'a Value>,
    sources: Sources,
}

impl Marks<'_> {
    fn shown(&mut self, mark: &str) -> String {
        let mut arguments = mark.split(BETWEEN);
        let kind = arguments.next().unwrap_or_default();
        let (pointers, arguments): (Vec<_>, Vec<_>) = arguments.partition(|argument| is_pointer(argument));
        let reference = self.references.remove(mark).unwrap_or(&Value::Null);
        let mut links = links(reference);
        if links.is_empty() {
            let results = pointers.iter().filter_map(|pointer| self.results.remove(*pointer));
            links = results.flat_map(Link::all_in).collect();
        }
        let (urls, arguments): (Vec<_>, Vec<_>) =
            arguments.into_iter().partition(|argument| is_address(argument));
        // A citation's arguments are only places in its source.
        let words =
            arguments.iter().filter(|_| !kind.ends_with("cite")).map(|argument| words(kind, argument));
        let mut words: Vec<_> = words.filter(|words| !words.is_empty()).collect();
        if words.is_empty() && reference["data"].is_object() {
            words.push(widgets::words(&reference["data"]));
        }
        let mut shown = words.join(" ");
        if shown.is_empty() && links.is_empty() && urls.is_empty() {
            return text(&reference["alt"]).to_owned();
        }
        links.retain(|link| !link.url.is_empty() || link.title != shown);
        // A name with one address is a link.
        let only = if let [link] = &links[..] {
            Some(link.url.as_str()).filter(|url| !url.is_empty())
        } else {
            None
        };
        if let Some(url) =
            urls.first().copied().or(only.filter(|_| !shown.is_empty() && !shown.contains('\n')))
        {
            let link = Link { title: shown, url: url.to_owned() };
            self.sources.is_new(&link);
            shown = link.markdown();
        }
        links.extend(urls.into_iter().map(|url| Link { title: String::new(), url: url.to_owned() }));
        let others = self.sources.fresh(links);
        if !others.is_empty() {
            shown = format!("{shown} ({})", others.join(", "));
        }
        // A widget stands apart from the words around it.
        let is_widget = arguments.iter().any(|argument| argument.starts_with('{'));
        if is_widget && !shown.is_empty() { format!("\n{shown}\n") } else { shown }
    }
}

fn is_address(argument: &str) -> bool {
    argument
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()))
        || argument.starts_with("mailto:")
}

fn words(kind: &str, argument: &str) -> String {
    match serde_json::from_str::<Value>(argument) {
        // An entity is its kind, its name, and a hint for looking it up.
        Ok(entity) if kind.ends_with("entity") && entity[1].is_string() => text(&entity[1]).to_owned(),
        Ok(widget @ (Value::Array(_) | Value::Object(_))) => widgets::words(&widget),
        _ => argument.to_owned(),
    }
}

fn replace(reply: &str, [open, close]: [char; 2], shown: &mut dyn FnMut(&str) -> Option<String>) -> String {
    let mut pieces = reply.split(open);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(close).and_then(|(inside, after)| Some((shown(inside)?, after))) {
            Some((shown, after)) => result.extend([&shown, after]),
            None => {
                result.push(open);
                result.push_str(piece);
            }
        }
    }
    result
}
