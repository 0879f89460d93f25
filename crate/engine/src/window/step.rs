//! A step of a conversation: a message, with the results of the tools that it calls. A window never parts one.

use serde_json::{Map, Value};

use super::WindowFormat;
use super::parts::{self, MESSAGE_TOKENS, calls_and_results, cost, object};
use crate::ids::Seq;
use crate::recall::quote::inline;
use crate::record::{Record, Role, content};
use crate::sort::Sort;
use crate::text;

/// How much of a folded output is still shown.
const GLIMPSE: usize = 24;
/// In bytes. Only a rule or a run of spaces has longer ones.
const LONGEST_TOKEN: usize = 8;
/// Fields of a reply that a strict server refuses in a request, as it does an empty `tool_calls`.
const REPLY_ONLY: [&str; 2] = ["annotations", "parsed"];

pub struct Step {
    pub seqs: Vec<Seq>,
    pub records: Vec<Record>,
    /// Its messages, one for each record unless it had to become plain text.
    pub sent: Vec<Value>,
    pub cost: usize,
}

fn role(record: &Record) -> Role {
    record.message().map_or(Role::User, |message| message.role)
}

fn answers(record: &Record) -> bool {
    role(record) == Role::Tool
        || record.message().is_some_and(|message| !calls_and_results(message)[1].is_empty())
}

/// Anthropic refuses a message, or a text part, that says nothing.
fn is_blank(content: &Value) -> bool {
    content.as_str().map_or(content.is_null(), |text| text.trim().is_empty())
}

/// The way back to what was left out.
fn note(what: &str, record: &Record) -> String {
    format!("[{what}. read_message with the id {} gives all of it.]", inline(&record.id))
}

fn send(record: &Record, format: WindowFormat) -> Value {
    let role = match role(record) {
        role if role.instructs() && format != WindowFormat::OpenAi => Role::User,
        role => role,
    };
    let mut sent = object([("role", role.as_str()), ("content", "")]);
    let Some(message) = record.message() else { return sent };
    sent["content"] = message.content.clone();
    if let Value::Array(parts) = &mut sent["content"] {
        parts.retain(|part| part["type"] != "text" || !is_blank(&part["text"]));
        if parts.is_empty() {
            sent["content"] = "".into();
        }
    }
    for (name, value) in &message.extras {
        if !REPLY_ONLY.contains(&name.as_str()) && !value.as_array().is_some_and(Vec::is_empty) {
            sent[name] = value.clone();
        }
    }
    let is_name =
        |name: &&String| name.len() <= 64 && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    if let Some(name) = message.speaker.as_ref().filter(is_name).filter(|_| format == WindowFormat::OpenAi) {
        sent["name"] = name.as_str().into();
    }
    sent
}

impl Step {
    pub fn split(seqs: &[Seq], records: Vec<Record>, format: WindowFormat) -> Vec<Self> {
        let mut steps: Vec<Self> = Vec::new();
        for (seq, record) in seqs.iter().zip(records) {
            let joins = role(&record) != Role::Assistant && answers(&record);
            if !joins || steps.last().is_none_or(|last| role(&last.records[0]) != Role::Assistant) {
                steps.push(Self { seqs: Vec::new(), records: Vec::new(), sent: Vec::new(), cost: 0 });
            }
            let last = steps.len() - 1;
            steps[last].sent.push(send(&record, format));
            steps[last].seqs.push(*seq);
            steps[last].records.push(record);
        }
        let count = steps.len();
        for (n, step) in steps.iter_mut().enumerate() {
            step.cost = cost(&step.sent);
            // Providers refuse a call with no result, or a result with no call, as erasing or a crash leaves them.
            if !step.is_paired(n + 1 == count) || step.is_silent() {
                step.flatten(usize::MAX);
            }
        }
        steps
    }

    /// Whether it says nothing. As plain text it is then no message at all.
    fn is_silent(&self) -> bool {
        self.is_plain() && ["content", "refusal", "audio"].iter().all(|field| is_blank(&self.sent[0][*field]))
    }

    /// The last step may still wait for results.
    fn is_paired(&self, is_last: bool) -> bool {
        let [mut calls, mut results] = [Vec::new(), Vec::new()];
        for [own, answered] in self.records.iter().filter_map(Record::message).map(calls_and_results) {
            calls.extend(own);
            results.extend(answered);
        }
        calls.order();
        results.order();
        let is_asked = |id: &&str| calls.binary_search(id).is_ok();
        let is_stray = calls.is_empty() && self.records.iter().any(answers);
        !is_stray
            && (calls == results
                || is_last && results.is_sorted_by(|a, b| a < b) && results.iter().all(is_asked))
    }

    /// Whether the user speaks, which begins a turn.
    pub fn begins_turn(&self) -> bool {
        role(&self.records[0]) == Role::User && !answers(&self.records[0])
    }

    /// Whether it is one message that has nothing to do with tools.
    pub fn is_plain(&self) -> bool {
        let has_no_calls =
            |record: &Record| record.message().is_none_or(|said| calls_and_results(said)[0].is_empty());
        matches!(&*self.records, [only] if has_no_calls(only) && !answers(only))
    }

    /// The ids of the messages that it sends whole.
    pub fn shown_whole(&self) -> Vec<&str> {
        let is_whole = |(record, sent): &(&Record, &Value)| {
            record.message().is_some_and(|said| said.content == sent["content"])
        };
        self.records.iter().zip(&self.sent).filter(is_whole).map(|(record, _)| record.id.as_str()).collect()
    }

    /// Whether it ends with calls that nothing has answered yet.
    pub fn is_waiting(&self) -> bool {
        !self.is_paired(false) && self.is_paired(true)
    }

    /// The messages, with each tool output of more than `most` tokens folded into a stub that shows `shown`.
    fn folded(&self, most: usize, shown: usize) -> Vec<Value> {
        let mut sent = self.sent.clone();
        for (message, record) in sent.iter_mut().zip(&self.records) {
            parts::fold(message, &|output| {
                let text = content::text(output, &Map::new());
                // Counting a long output on every turn would be most of a window's work.
                let is_long = text.len() / LONGEST_TOKEN > most.max(shown + 100);
                let whole = if is_long { usize::MAX } else { parts::tokens(output) };
                if whole <= most {
                    return None;
                }
                let stub = format!("{}…\n{}", text::truncate(&text, shown), note("Folded", record));
                (text::tokens(&stub) < whole).then_some(stub)
            });
        }
        sent
    }

    pub fn folded_cost(&self, most: usize) -> usize {
        cost(&self.folded(most, GLIMPSE))
    }

    pub fn fold(&mut self, most: usize) {
        self.sent = self.folded(most, GLIMPSE);
        self.cost = cost(&self.sent);
    }

    /// Makes it cost at most `allowed`: by showing less of its tools' output, or else less of everything.
    pub fn shrink(&mut self, allowed: usize) {
        if self.cost <= allowed {
            return;
        }
        let mut shown = allowed.saturating_sub(cost(&self.folded(0, 0)));
        loop {
            let sent = self.folded(shown, shown);
            if cost(&sent) <= allowed {
                (self.cost, self.sent) = (cost(&sent), sent);
                return;
            }
            if shown == 0 {
                return self.flatten(allowed);
            }
            shown = shown * 3 / 4;
        }
    }

    /// As plain text, which every provider takes: the first message, and then the results as the user's.
    fn flatten(&mut self, allowed: usize) {
        let (first, results) = self.records.split_at(1);
        let speaker = if role(&first[0]) == Role::Assistant { Role::Assistant } else { Role::User };
        let each = (allowed / self.records.len().min(2)).saturating_sub(MESSAGE_TOKENS);
        self.sent.clear();
        for (role, records) in [(speaker, first), (Role::User, results)] {
            let label = |record: &Record| if answers(record) { "[A tool's output]\n" } else { "" };
            let texts: Vec<_> =
                records.iter().map(|record| [label(record), &record.text()].concat()).collect();
            let mut text = texts.join("\n");
            if text::tokens(&text) > each {
                let note = note("Cut short", &records[0]);
                text = match each.checked_sub(text::tokens(&note) + 2) {
                    Some(room) => format!("{}\n{note}", text::truncate(&text, room)),
                    None => text::truncate(&text, each).into(),
                };
            }
            if !text.trim().is_empty() {
                self.sent.push(object([("role", role.as_str()), ("content", &text)]));
            }
        }
        self.cost = cost(&self.sent);
    }
}

/// Shrinks the largest steps, all to the same cost, until they fit together.
pub fn fit(steps: &mut [Step], mut room: usize) {
    let mut costs: Vec<_> = steps.iter().map(|step| step.cost).collect();
    costs.order();
    for (n, cost) in costs.iter().enumerate() {
        let share = room / (costs.len() - n);
        if *cost > share {
            return steps.iter_mut().for_each(|step| step.shrink(share));
        }
        room -= cost;
    }
}
