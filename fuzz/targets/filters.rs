//! Filters, and all other JSON that an app passes. Each line is a command's name and its arguments.

#![no_main]

use std::cell::RefCell;
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use purrsist_engine::MemoryStore;
use purrsist_fuzz::host::{Host, embed};
use purrsist_fuzz::{lines, mutate, plant, sample};
use serde_json::{Value, json};

static STORE: LazyLock<MemoryStore> = LazyLock::new(sample::store);

thread_local! {
    /// A handle that no input has changed. Opening takes longer than most commands.
    static UNCHANGED: RefCell<Option<Host>> = const { RefCell::new(None) };
}

fuzz_target!(init: plant("filters", lines(include_str!("../seeds/filters.txt"))), |text: &str| run(text));
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::json_lines(data, size, most, seed)
});

fn run(text: &str) {
    let mut host = UNCHANGED.take().unwrap_or_else(|| Host::open(STORE.clone(), 1));
    let mut changed = false;
    for (op, args) in text.lines().take(4).filter_map(|line| line.split_once(' ')) {
        if op == "new" {
            if let Ok(mut host) = Host::configured(STORE.clone(), 2, args, |_| 0) {
                host.call("add", json!({ "messages": "I row." }));
                host.ask();
            }
            continue;
        }
        let given: Value = serde_json::from_str(args).unwrap_or_default();
        let data = embed(&given["embedded"]);
        let changes_handle = ["useEmbedder", "focus", "nextJob"].contains(&op);
        changed |= host.run(op, args, data).is_ok_and(|output| output.changed || changes_handle);
    }
    if !changed {
        UNCHANGED.set(Some(host));
    } else if !text.contains("destroy") {
        host.check_reopening();
    }
}
