//! What an LLM or its server answers, through to the commit.
//!
//! The first byte picks the call: `e`xtraction, `a`rbitration, `s`ummary or a window's `c`ompaction. The second picks
//! what the rest is: the model's `t`ext, the `b`ody of a success, or `r`eplies as the host hands them in, one on each line.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use purrsist_engine::MemoryStore;
use purrsist_fuzz::host::{Host, text_reply};
use purrsist_fuzz::{lines, mutate, plant, sample};
use serde_json::{Value, json};

const CONFIGS: [&str; 2] = [
    r#"{"llm":{"model":"m","categories":["home","work"]}}"#,
    r#"{"llm":{"model":"m","provider":"anthropic","safeguards":"light"}}"#,
];

static EXTRACTION: LazyLock<MemoryStore> = LazyLock::new(|| sample::moving().store);

static ARBITRATION: LazyLock<MemoryStore> = LazyLock::new(|| {
    let mut host = sample::moving();
    host.ask().unwrap();
    host.answer(&text_reply(sample::MOVED));
    assert!(host.ask().unwrap().contains("decisions"));
    host.store
});

/// A conversation that is due for a summary, and too long for a small window.
static LONG: LazyLock<MemoryStore> = LazyLock::new(|| {
    let mut host = Host::open(MemoryStore::default(), 0);
    for turn in 0..100 {
        let message = format!("Ana rows on day {turn}.");
        host.must("add", json!({ "messages": message, "options": { "conversation": "c" } }));
        if host.ask().unwrap().contains("running summary") {
            return host.store;
        }
        host.answer(&text_reply(r#"{"facts":[]}"#));
    }
    panic!("no summary became due")
});

fuzz_target!(
    init: plant("llm_replies", lines(include_str!("../seeds/llm_replies.txt"))),
    |data: &[u8]| run(data)
);
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::json_lines(data, size, most, seed)
});

fn run(data: &[u8]) {
    let [call, form, rest @ ..] = data else { return };
    let text = String::from_utf8_lossy(rest);
    let replies: Vec<Value> = match form.to_ascii_lowercase() {
        b'b' => vec![json!({ "type": "http", "status": 200, "body": text })],
        b'r' => text.lines().take(4).filter_map(|line| serde_json::from_str(line).ok()).collect(),
        _ => vec![text_reply(&text)],
    };
    let store = match call {
        b'a' => &ARBITRATION,
        b's' | b'c' => &LONG,
        _ => &EXTRACTION,
    };
    let config = CONFIGS[usize::from(form.is_ascii_uppercase())];
    let mut host = Host::configured(MemoryStore::clone(store), 1, config, |_| 0).unwrap();
    if *call == b'c' {
        let mut args = json!({ "conversation": "c", "options": { "tokens": 500 }, "embedded": [] });
        let ticket = host.must("window", args.clone())["need"]["ticket"].take();
        assert!(ticket.is_string());
        args["answer"] = json!({ "ticket": ticket, "reply": replies.first() });
        host.call("window", args);
        return;
    }
    host.ask().unwrap();
    for reply in replies {
        let finished = host.call_with("finishJob", &json!({ "lane": "llm", "reply": reply }), Vec::new());
        assert!(finished.is_ok() || form.eq_ignore_ascii_case(&b'r'), "{finished:?}");
        host.ask();
    }
    if !b"sc".contains(call) {
        host.call("graph", json!({}));
        host.check_reopening();
    }
}
