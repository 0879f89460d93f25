//! A step of a conversation: a message, with the results of the tools that it calls. A window never parts one.

use serde_json::Value;

use super::forms::{self, is_blank};
use super::parts::{self, cost, total};
use super::{WindowFormat, binding};
use crate::ids::Seq;
use crate::language;
use crate::recall::quote::inline;
use crate::record::content::quotes;
use crate::record::content::tools::{calls_and_results, is_output};
use crate::record::{Message, Record, Role, content};

/// How much of a folded output is still shown.
const GLIMPSE: usize = 24;
/// In bytes. Only a rule or a run of spaces has longer ones.
const LONGEST_TOKEN: usize = 8;

pub struct Step {
    pub seqs: Vec<Seq>,
    pub records: Vec<Record>,
    /// Its messages, each with the position of the record that it comes from.
    sent: Vec<(usize, Value)>,
    /// The positions of the records that are sent in part.
    shortened: Vec<usize>,
    format: WindowFormat,
    pub cost: usize,
}

fn role(record: &Record) -> Role {
    record.message().map_or(Role::User, |message| message.role)
}

fn answers(record: &Record) -> bool {
    role(record) == Role::Tool
        || record.message().is_some_and(|message| !calls_and_results(message)[1].is_empty())
}

/// OpenAI's Responses gives one reply as several items. Reasoning and calls belong with the item that follows them.
fn leads_on(record: &Record) -> bool {
    role(record) == Role::Assistant && record.message().is_some_and(|message| message.item_type().is_some())
}

fn cost_of(sent: &[(usize, Value)]) -> usize {
    total(sent.iter().map(|(_, message)| cost(std::slice::from_ref(message))))
}

/// The way back to what was left out.
fn note(what: &str, record: &Record) -> String {
    format!("[{what}. read_message with the id {} gives all of it.]", inline(&record.id))
}

impl Step {
    pub fn split(seqs: &[Seq], records: Vec<Record>, format: WindowFormat) -> Vec<Self> {
        let mut steps: Vec<Self> = Vec::new();
        for (seq, record) in seqs.iter().zip(records) {
            let joins = steps.last().is_some_and(|last| match role(&record) {
                Role::Assistant => last.records.last().is_some_and(leads_on),
                _ => answers(&record) && role(&last.records[0]) == Role::Assistant,
            });
            if !joins {
                let (sent, shortened) = (Vec::new(), Vec::new());
                steps.push(Self { seqs: Vec::new(), records: Vec::new(), sent, shortened, format, cost: 0 });
            }
            let last = steps.len() - 1;
            steps[last].seqs.push(*seq);
            steps[last].records.push(record);
        }
        let count = steps.len();
        for (n, step) in steps.iter_mut().enumerate() {
            let sent: Option<Vec<_>> = step.said().map(|message| forms::send(message, format)).collect();
            let has_form = sent.is_some();
            for (record, messages) in sent.into_iter().flatten().enumerate() {
                step.sent.extend(messages.into_iter().map(|message| (record, message)));
            }
            step.cost = cost_of(&step.sent);
            // Providers refuse a call with no result, or a result with no call, as erasing or a crash leaves them.
            if !has_form || !step.is_paired(n + 1 == count) || step.is_silent() {
                step.flatten(usize::MAX);
            }
        }
        steps
    }

    fn said(&self) -> impl Iterator<Item = &Message> {
        self.records.iter().filter_map(Record::message)
    }

    pub fn messages(&self) -> impl Iterator<Item = &Value> {
        self.sent.iter().map(|(_, message)| message)
    }

    /// The record with its speaker's words.
    pub fn spoken(&self) -> &Record {
        self.records.iter().find(|record| !leads_on(record)).unwrap_or(&self.records[0])
    }

    /// Whether it says nothing. As plain text it is then no message at all.
    fn is_silent(&self) -> bool {
        let fields = ["content", "parts", "refusal", "audio", "images"];
        let is_empty = |message: &Value| fields.iter().all(|field| is_blank(&message[field]));
        self.is_plain() && self.messages().all(is_empty)
            || self.messages().last().is_some_and(content::is_reasoning)
    }

    /// The last step may still wait for results.
    fn is_paired(&self, is_last: bool) -> bool {
        let [mut calls, mut results] = [Vec::new(), Vec::new()];
        for [own, answered] in self.said().map(calls_and_results) {
            calls.extend(own);
            results.extend(answered);
        }
        if calls.is_empty() {
            return !self.records.iter().any(answers);
        }
        if calls.contains(&"") {
            return results.len() == calls.len() || is_last && results.len() < calls.len();
        }
        calls.sort_unstable();
        results.sort_unstable();
        let is_asked = |id: &&str| calls.binary_search(id).is_ok();
        calls == results || is_last && results.is_sorted_by(|a, b| a < b) && results.iter().all(is_asked)
    }

    /// Whether the user speaks, which begins a turn.
    pub fn begins_turn(&self) -> bool {
        role(&self.records[0]) == Role::User && !answers(&self.records[0])
    }

    /// Whether it is one message that has nothing to do with tools.
    pub fn is_plain(&self) -> bool {
        let has_no_calls = self.said().all(|said| calls_and_results(said)[0].is_empty());
        let has_results = self.messages().any(|message| message["role"] == "tool");
        matches!(&*self.records, [only] if has_no_calls && !has_results && !answers(only) && !leads_on(only))
    }

    /// Whether it ends with the results of all its calls, so that the model's turn goes on.
    pub fn is_answered(&self) -> bool {
        let has_results = self.messages().last().is_some_and(|message| message["role"] == "tool");
        !self.is_waiting() && (has_results || self.records.last().is_some_and(answers))
    }

    pub fn is_whole(&self) -> bool {
        self.shortened.is_empty()
    }

    /// The ids of the messages that it sends whole.
    pub fn shown_whole(&self) -> Vec<&str> {
        let whole = self.records.iter().enumerate().filter(|(n, _)| self.shortened.binary_search(n).is_err());
        whole.map(|(_, record)| record.id.as_str()).collect()
    }

    pub fn has_thinking(&self) -> bool {
        self.messages().any(binding::has_thinking)
    }

    pub fn strip_thinking(&mut self) {
        if self.has_thinking() {
            self.sent.retain_mut(|(_, sent)| !binding::has_thinking(sent) || binding::strip_thinking(sent));
            self.cost = cost_of(&self.sent);
        }
    }

    /// Whether it ends with calls that nothing has answered yet.
    pub fn is_waiting(&self) -> bool {
        !self.is_paired(false) && self.is_paired(true)
    }

    /// The messages, with each tool output of more than `most` tokens folded into a stub that shows `shown`.
    fn folded(&self, most: usize, shown: usize) -> Vec<(usize, Value)> {
        let mut sent = self.sent.clone();
        for (n, message) in &mut sent {
            let record = &self.records[*n];
            let is_output = record.message().is_some_and(is_output) && message["role"] != "user";
            parts::fold(message, is_output, &|output| {
                // Reading or counting all of a long output on every turn would be most of a window's work.
                let enough = (most.max(shown + 100) + 1).saturating_mul(LONGEST_TOKEN);
                let long = output.as_str().filter(|text| text.len() >= enough);
                let whole = if long.is_some() { usize::MAX } else { parts::tokens(output) };
                if whole <= most {
                    return None;
                }
                let start = long.map(|text| Value::from(&text[..text.floor_char_boundary(enough)]));
                let text = content::output_text(start.as_ref().unwrap_or(output));
                let way_back = if quotes::is_quote(output) {
                    "[Folded. Call the tool again for all of it.]".into()
                } else {
                    note("Folded", record)
                };
                let stub = format!("{}…\n{way_back}", language::truncate(&text, shown));
                (language::tokens(&stub) < whole).then_some(stub)
            });
        }
        sent
    }

    pub fn folded_cost(&self, most: usize) -> usize {
        cost_of(&self.folded(most, GLIMPSE))
    }

    pub fn fold(&mut self, most: usize) {
        self.send_instead(self.folded(most, GLIMPSE));
    }

    fn send_instead(&mut self, folded: Vec<(usize, Value)>) {
        self.shortened
            .extend(folded.iter().zip(&self.sent).filter(|(is, was)| is != was).map(|(is, _)| is.0));
        self.shortened.sort_unstable();
        (self.cost, self.sent) = (cost_of(&folded), folded);
    }

    /// Makes it cost at most `allowed`: by showing less of its tools' output, or else less of everything.
    pub fn shrink(&mut self, allowed: usize) {
        if self.cost <= allowed {
            return;
        }
        let mut shown = allowed.saturating_sub(cost_of(&self.folded(0, 0)));
        loop {
            let sent = self.folded(shown, shown);
            if cost_of(&sent) <= allowed {
                return self.send_instead(sent);
            }
            if shown == 0 {
                return self.flatten(allowed);
            }
            shown = shown * 3 / 4;
        }
    }

    /// As plain text, which every provider takes: what was said, and then the results as the user's.
    fn flatten(&mut self, allowed: usize) {
        let asks = self.records.iter().take_while(|record| role(record) == Role::Assistant).count();
        let speaker = if asks > 0 { Role::Assistant } else { Role::User };
        let (first, results) = self.records.split_at(asks.max(1));
        let wrapping = cost(&[forms::plain(speaker, "", self.format)]);
        let each = (allowed / (1 + results.len().min(1))).saturating_sub(wrapping);
        self.sent.clear();
        for (role, records, start) in [(speaker, first, 0), (Role::User, results, first.len())] {
            let worded = |record: &Record| {
                let label = if answers(record) { "[A tool's output]\n" } else { "" };
                [label, &record.message().map(content::said).unwrap_or_default()].concat()
            };
            let texts: Vec<_> = records.iter().map(worded).filter(|text| !text.is_empty()).collect();
            let mut text = texts.join("\n");
            if language::tokens(&text) > each {
                let note = note("Cut short", &records[0]);
                text = match each.checked_sub(language::tokens(&note) + 2) {
                    Some(room) => format!("{}\n{note}", language::truncate(&text, room)),
                    None => language::truncate(&text, each).into(),
                };
                self.shortened.extend(start..start + records.len());
            }
            if !text.trim().is_empty() {
                self.sent.push((start, forms::plain(role, &text, self.format)));
            }
        }
        self.shortened.sort_unstable();
        self.cost = cost_of(&self.sent);
    }
}

/// Shrinks the largest steps, all to the same cost, until they fit together.
pub fn fit(steps: &mut [Step], mut room: usize) {
    let mut costs: Vec<_> = steps.iter().map(|step| step.cost).collect();
    costs.sort_unstable();
    for (n, cost) in costs.iter().enumerate() {
        let share = room / (costs.len() - n);
        if *cost > share {
            return steps.iter_mut().for_each(|step| step.shrink(share));
        }
        room -= cost;
    }
}
