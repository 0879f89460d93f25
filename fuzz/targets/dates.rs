//! Instants and the grammar of dates, with all else that reads a message or a question.
//!
//! The first byte picks a time zone, and the day on which the rest is said.

#![no_main]

use libfuzzer_sys::fuzz_target;
use purrsist_engine::MemoryStore;
use purrsist_fuzz::host::Host;
use purrsist_fuzz::{lines, plant};
use serde_json::json;

const DAYS: [&str; 4] = ["2026-05-28", "2024-02-29T23:59:59", "0001-01-02", "9999-12-31"];
const ZONES: [fn(i64) -> i32; 4] = [|_| 0, |_| 14 * 3_600, |_| -12 * 3_600, changes_daily];

fn changes_daily(ms: i64) -> i32 {
    if ms / 86_400_000 % 2 == 0 { 20_700 } else { 24_300 }
}

fuzz_target!(
    init: plant("dates", lines(include_str!("../seeds/dates.txt")).map(|text| format!("\0{text}"))),
    |data: &[u8]| run(data)
);

fn run(data: &[u8]) {
    let Some((&choice, text)) = data.split_first() else { return };
    let (day, zone) = (DAYS[usize::from(choice) % 4], ZONES[usize::from(choice) / 4 % 4]);
    let text = String::from_utf8_lossy(text);
    let mut host = Host::in_zone(MemoryStore::default(), 0, zone);

    host.call("add", json!({ "messages": [{ "content": text, "at": day }] }));
    host.recall("context", json!({ "query": text, "options": { "now": day } }));

    // An instant that was accepted is written in a form that is read as the same instant.
    if !host.call("add", json!({ "messages": [{ "id": "t", "content": "x", "at": text }] })).is_null() {
        let written = host.must("get", json!({ "id": "t" }))["at"].take();
        let same = json!({ "options": { "filter": { "id": "t", "at": written } } });
        assert_eq!(host.must("list", same)["items"][0]["id"], "t");
    }
}
