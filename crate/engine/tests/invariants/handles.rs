use purrsist_engine::{Code, Error, Step, Store};
use serde_json::json;

use crate::host::Host;

#[test]
fn a_write_that_loses_a_race_runs_again_and_both_writes_last() {
    let mut first = Host::new();
    let mut second = first.another();
    let mut rival = Some(&mut second);
    let args = json!({ "messages": [{ "id": "slow", "content": "one" }] });
    let race = |step: &Step| {
        if let Some(rival) = rival.take_if(|_| matches!(step, Step::Commit(_))) {
            rival.add("quick", "two");
        }
        None
    };
    first.run_with("add", &args, Vec::new(), race).unwrap();
    assert_eq!(first.ids(), ["quick", "slow"]);
    assert_eq!(second.ids(), ["quick", "slow"]);
}

#[test]
fn a_commit_that_fails_leaves_the_index_as_it_was() {
    let mut host = Host::new();
    let full = |step: &Step| matches!(step, Step::Commit(_)).then(|| Error::new(Code::StorageFull, "full"));
    let error = host.run_with("add", &json!({ "messages": "lost" }), Vec::new(), full).unwrap_err();
    assert_eq!(error.code, Code::StorageFull);
    assert!(host.ids().is_empty());
}

#[test]
fn a_commit_that_landed_before_the_store_failed_is_a_success() {
    let mut host = Host::new();
    let store = host.store.clone();
    let drop_the_line = |step: &Step| {
        let Step::Commit(batch) = step else { return None };
        store.borrow_mut().commit(batch.clone()).unwrap();
        Some(Error::new(Code::StorageFailed, "connection lost"))
    };
    host.run_with("add", &json!({ "messages": "kept" }), Vec::new(), drop_the_line).unwrap();
    assert_eq!(host.another().ids(), host.ids());
    assert_eq!(host.ids().len(), 1);
}

#[test]
fn a_handle_notices_that_the_store_was_cleared_or_evicted() {
    let mut first = Host::new();
    let mut second = first.another();
    first.add("a", "one");
    assert_eq!(second.ids(), ["a"]);
    first.ok("clear", json!({}));
    first.add("b", "two");
    assert_eq!(second.ids(), ["b"]);
    first.store.borrow_mut().entries.clear();
    assert!(second.ids().is_empty());
}

#[test]
fn a_handle_further_behind_than_the_log_loads_the_store_again() {
    let mut first = Host::new();
    let mut second = first.another();
    first.add("start", "one");
    assert_eq!(second.ids().len(), 1);
    (0..4_200).for_each(|n| first.add(&n.to_string(), "x"));
    assert_eq!(second.ids().len(), 4_201);
    assert!(first.store.borrow().entries.keys().filter(|key| key[0] == b'l').count() <= 4_096);
}

#[test]
fn a_newer_format_is_refused_and_left_untouched() {
    let mut host = Host::new();
    host.store.borrow_mut().entries.insert(b"h".to_vec(), br#"{"format":99,"novel":true}"#.to_vec());
    let before = host.store.borrow().entries.clone();
    for op in ["open", "clear", "destroy"] {
        assert_eq!(host.call(op, json!({}), Vec::new()).unwrap_err().code, Code::FormatTooNew);
    }
    assert_eq!(host.store.borrow().entries, before);
}

#[test]
fn a_lane_is_leased_to_one_handle_until_the_lease_runs_out() {
    let mut first = Host::new();
    first.add("a", "one two three");
    assert!(first.begin("embed").is_some());
    let mut second = first.another();
    assert_eq!(second.ok("nextJob", json!({ "lane": "embed" }))["status"], "wait");
    second.now += 7_000;
    second.idle();
    assert_eq!(first.ok("stats", json!({}))["vectors"], 1);
}

#[test]
fn a_damaged_record_is_reported_and_the_others_stay() {
    let mut host = Host::new();
    host.add("a", "one");
    host.add("b", "two");
    *host.store.borrow_mut().entries.get_mut(b"r\0\0\0\0\0\0".as_slice()).unwrap().last_mut().unwrap() ^= 1;
    assert!(host.ok("get", json!({ "id": "a" })).is_null());
    assert_eq!(host.ids(), ["b"]);
    assert_eq!(host.ok("stats", json!({}))["errors"][0]["code"], "storage_damaged");
}

#[test]
fn no_stored_value_reaches_a_megabyte() {
    let mut host = Host::new();
    let text = "\"".repeat(1 << 20);
    host.add("big", &text);
    assert!(host.store.borrow().entries.values().all(|value| value.len() < 1_000_000));
    assert_eq!(host.another().ok("get", json!({ "id": "big" }))["content"], text);
}

#[test]
fn a_handle_that_slept_through_two_changes_of_model_sees_that_its_vectors_went() {
    let mut sleeper = Host::new();
    sleeper.add("a", "a quagga");
    sleeper.idle();
    for id in ["other", "hashed"] {
        let mut host = sleeper.another();
        host.now += 60_000 * (1 + i64::from(id == "hashed"));
        host.ok("useEmbedder", json!({ "id": id, "dimensions": crate::host::DIMENSIONS }));
        host.begin("embed").unwrap();
    }
    assert_eq!(sleeper.ok("stats", json!({}))["vectors"], 0);
}

#[test]
fn an_embedder_that_reads_no_script_is_refused() {
    let model = json!({ "id": "blind", "dimensions": 8, "scripts": [] });
    assert_eq!(Host::new().call("useEmbedder", model, Vec::new()).unwrap_err().code, Code::InvalidArgument);
}
