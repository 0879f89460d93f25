//! What keeps a large memory small, and a turn cheap. These count rows and compare results, and time nothing.

use purrsist_engine::Step;
use serde_json::{Value, json};

use crate::host::{Host, Shared, ids, sentence};

/// More passages than are ever compared one by one, with vectors whose signs serve.
fn large() -> Host {
    let mut host = Host::with_dimensions(&Shared::default(), json!({}), 384);
    let mut random = fastrand::Rng::with_seed(11);
    let messages: Vec<_> = (0..5_200)
        .map(|n| json!({ "id": n.to_string(), "content": sentence(&mut random), "at": n }))
        .collect();
    host.ok("add", json!({ "messages": messages, "options": { "conversation": "chat" } }));
    host.idle();
    host
}

/// How many rows of a table a command reads, by key or by range.
fn rows_read(host: &mut Host, op: &str, args: Value, table: u8) -> usize {
    let (store, mut count) = (host.store.clone(), 0);
    let note = |step: &Step| {
        count += match step {
            Step::Read(keys) => keys.iter().filter(|key| key[0] == table).count(),
            Step::Scan(range) if range.start[0] == table => {
                let entries = &store.borrow().entries;
                entries.range(range.start.clone()..range.end.clone()).take(range.limit as usize).count()
            }
            _ => 0,
        };
        None
    };
    host.run_with(op, &args, Vec::new(), note).unwrap();
    count
}

#[test]
fn a_large_memory_reads_few_rows_and_ranks_alike_whatever_is_cached() {
    let (mut warm, mut random) = (large(), fastrand::Rng::with_seed(12));
    let open = |host: &Host, config| Host::with_dimensions(&host.store, config, 384);
    for table in [b'r', b'v'] {
        assert!(rows_read(&mut open(&warm, json!({})), "open", json!({}), table) <= 80);
    }
    let (mut cold, mut roomy) =
        (open(&warm, json!({ "cacheBytes": 0 })), open(&warm, json!({ "cacheBytes": 1 << 30 })));
    // With no graph built, this one compares every vector.
    let mut exact = open(&warm, json!({ "vectorIndex": "hnsw" }));
    let (options, mut shared) = (json!({ "now": 0 }), 0);
    for _ in 0..20 {
        let query = sentence(&mut random);
        let found = warm.search(&query, options.clone());
        assert_eq!(cold.search(&query, options.clone()), found);
        assert_eq!(roomy.search(&query, options.clone()), found);
        let best = ids(&exact.search(&query, options.clone())["results"]);
        shared += ids(&found["results"]).iter().filter(|id| best.contains(id)).count();
    }
    assert!((170..200).contains(&shared), "{shared} of 200");

    let window = json!({ "conversation": "chat", "options": { "recall": { "tokens": 0 } } });
    assert!(rows_read(&mut warm, "window", window.clone(), b'r') < 3_000);
    assert!(rows_read(&mut warm, "window", window, b'r') < 200);
}

#[test]
fn a_handle_that_is_alone_writes_seven_rows_for_a_turn() {
    let mut host = Host::open(&Shared::default(), json!({ "alone": true }));
    host.add("first", "a quagga");
    host.idle();
    let before = host.puts;
    host.ok("add", json!({ "messages": ["an okapi", "a tapir"] }));
    host.idle();
    // Two records, their vectors, one row of words, and the head twice.
    assert_eq!(host.puts - before, 7);
    assert_eq!(host.another().ids().len(), 3);
}

#[test]
fn a_filter_hides_the_same_records_from_a_search_as_from_a_test_of_each() {
    let (mut host, mut random) = (Host::new(), fastrand::Rng::with_seed(5));
    let mut all = Vec::new();
    for n in 0..400 {
        let (at, shelf, page) =
            (random.u32(0..100), random.u8(0..70), random.bool().then(|| random.u8(0..10)));
        let mut options = json!({ "at": at, "metadata": { "shelf": shelf } });
        page.iter().for_each(|page| options["place"] = json!({ "document": "book", "position": page }));
        host.ok("add", json!({ "messages": { "id": n.to_string(), "content": "note" }, "options": options }));
        all.push((n, at, shelf, page));
    }
    let options = json!({
        "filter": { "or": [{ "id": ["3", "77", "150"] }, { "at": { "gte": 60 } }, { "metadata": { "shelf": 2 } }] },
        "upTo": { "document": "book", "position": 4 },
        "asOf": 90,
        "exclude": ["77"],
        "limit": 400,
    });
    all.retain(|&(n, at, shelf, page)| {
        ([3, 150].contains(&n) || at >= 60 || shelf == 2)
            && page.is_none_or(|page| page <= 4)
            && at <= 90
            && n != 77
    });
    let mut expected: Vec<_> = all.iter().map(|record| record.0.to_string()).collect();
    expected.sort();
    let listed = ids(&host.ok("list", json!({ "options": options }))["items"]);
    for mut found in [listed, ids(&host.search("note", options)["results"])] {
        found.sort();
        assert_eq!(found, expected);
    }
}
