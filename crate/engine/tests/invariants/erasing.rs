use purrsist_engine::{Code, Step};
use serde_json::json;

use crate::host::{Host, Shared, sentence};

#[test]
fn erasing_leaves_no_word_in_any_row_not_even_from_before_an_edit() {
    let mut host = Host::new();
    host.add("stays", "the garden gate is green");
    host.add("goes", "the garden hides a quagga");
    host.idle();
    host.ok("update", json!({ "id": "goes", "changes": { "text": "the garden hides an okapi" } }));
    host.idle();
    host.another().ok("delete", json!({ "id": "goes" }));
    for word in ["quagga", "okapi", "hides", "goes"] {
        assert!(!host.store_holds(word), "{word}");
    }
    assert!(host.store_holds("garden"));
}

#[test]
fn a_delete_wins_against_an_embedding_in_flight() {
    let mut host = Host::new();
    host.add("goes", "a quagga");
    let vectors = host.begin("embed").unwrap();
    host.another().ok("delete", json!({ "id": "goes" }));
    host.finish("embed", vectors);
    assert!(host.store.borrow().entries.keys().all(|key| !matches!(key[0], b'v' | b'w')));
}

#[test]
fn a_job_from_before_a_clear_writes_nothing_after_it() {
    let mut host = Host::new();
    host.add("old", "a quagga");
    let vectors = host.begin("embed").unwrap();
    host.ok("clear", json!({}));
    host.add("new", "an okapi");
    host.finish("embed", vectors);
    assert_eq!(host.ok("stats", json!({}))["vectors"], 0);
}

#[test]
fn a_deleted_users_handle_writes_nothing_more() {
    let mut host = Host::new();
    host.add("a", "a quagga");
    let vectors = host.begin("embed").unwrap();
    host.another().ok("destroy", json!({}));
    assert_eq!(
        host.call("finishJob", json!({ "lane": "embed" }), vectors).unwrap_err().code,
        Code::UserDeleted
    );
    assert_eq!(host.another().ok("exists", json!({})), false);
    host.another().add("b", "a new start");
    assert_eq!(host.call("add", json!({ "messages": "x" }), Vec::new()).unwrap_err().code, Code::UserDeleted);
}

#[test]
fn erasing_takes_a_record_out_of_its_segment_which_is_built_again_only_when_a_tenth_has_gone() {
    let mut host = Host::open(&Shared::default(), json!({ "segmentSize": 40 }));
    let mut random = fastrand::Rng::with_seed(1);
    (0..90).for_each(|n| host.add(&n.to_string(), &sentence(&mut random)));
    host.idle();
    assert_eq!(host.ok("stats", json!({}))["segments"], 2);
    for id in ["3", "5", "6"] {
        host.ok("delete", json!({ "id": id }));
        // A segment that still named the record would not load.
        assert_eq!(host.another().ok("stats", json!({}))["segments"], 2);
        assert!(host.begin("graph").is_none());
    }
    host.ok("delete", json!({ "id": "7" }));
    assert_eq!(host.another().ok("stats", json!({}))["segments"], 1);

    let outdated = host.begin("graph").unwrap();
    host.ok("delete", json!({ "id": "4" }));
    host.finish("graph", outdated);
    assert_eq!(host.ok("stats", json!({}))["segments"], 1);
    host.idle();
    assert_eq!(host.another().ok("stats", json!({}))["segments"], 2);
}

#[test]
fn an_import_knows_every_erasure_and_reads_all_tombstones_only_once_for_each_store() {
    let mut host = Host::new();
    let import = |host: &mut Host, id: &str| {
        let (args, mut scanned) = (json!({ "records": [{ "message": { "id": id, "content": id } }] }), false);
        let watch = |step: &Step| {
            scanned |= matches!(step, Step::Scan(range) if range.start[0] == b'e');
            None
        };
        let skipped = host.run_with("importRecords", &args, Vec::new(), watch).unwrap().json;
        (skipped.contains("erased"), scanned)
    };
    assert_eq!(import(&mut host, "a"), (false, true));
    host.idle();
    assert_eq!(import(&mut host, "b"), (false, false));
    host.ok("delete", json!({ "id": "a" }));
    assert_eq!(import(&mut host, "a"), (true, false));
    host.another().ok("delete", json!({ "id": "b" }));
    assert_eq!(import(&mut host, "b"), (true, false));
    host.ok("clear", json!({}));
    assert_eq!(import(&mut host, "a"), (false, true));
}
