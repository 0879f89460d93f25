//! Stored numbers that the engine never writes. The head and the keys have no checksum to catch them.

use purrsist_engine::Code;
use serde_json::{Value, json};

use crate::host::Host;

const SECOND_RECORD: &[u8] = b"r\0\0\0\x01\0\0";

fn two_messages() -> Host {
    let mut host = Host::new();
    host.add("a", "I row");
    host.add("b", "I swam yesterday");
    host.idle();
    host
}

/// Sets a field of the head or of a row, which keeps a valid checksum.
fn set(host: &Host, key: &[u8], pointer: &str, value: Value) {
    let entries = &mut host.store.borrow_mut().entries;
    let is_row = key != b"h";
    let mut stored: Value = serde_json::from_slice(&entries[key][if is_row { 12 } else { 0 }..]).unwrap();
    let (parent, field) = pointer.rsplit_once('/').unwrap();
    stored.pointer_mut(parent).unwrap()[field] = value;
    let mut bytes = stored.to_string().into_bytes();
    if is_row {
        let checksum = xxhash_rust::xxh64::xxh64(&bytes, 0).to_le_bytes();
        bytes = [&(bytes.len() as u32).to_le_bytes()[..], &checksum, &bytes].concat();
    }
    entries.insert(key.into(), bytes);
}

fn refusal(host: &mut Host, op: &str, args: Value) -> Code {
    host.call(op, args, Vec::new()).unwrap_err().code
}

#[test]
fn a_head_with_an_impossible_number_is_damaged_and_can_be_repaired() {
    for field in ["/revision", "/deletions", "/nextRecord", "/nextNumber", "/model/dimensions"] {
        let host = two_messages();
        set(&host, b"h", field, u32::MAX.into());
        let mut host = host.another();
        assert_eq!(refusal(&mut host, "open", json!({})), Code::StorageDamaged, "{field}");
        host.ok("doctor", json!({ "options": { "repair": true } }));
        assert_eq!(host.ids(), ["a", "b"]);
    }
}

#[test]
fn a_memory_that_has_used_all_its_numbers_refuses_more_and_can_still_be_read() {
    let host = two_messages();
    set(&host, b"h", "/nextRecord", (1 << 24).into());
    let mut host = host.another();
    assert_eq!(refusal(&mut host, "add", json!({ "messages": "one more" })), Code::LimitExceeded);
    assert_eq!(host.ids(), ["a", "b"]);
    host.ok("delete", json!({ "id": "a" }));
    assert_eq!(host.ids(), ["b"]);
}

#[test]
fn a_record_under_an_impossible_key_counts_as_damaged() {
    let host = two_messages();
    let row = host.store.borrow_mut().entries.remove(SECOND_RECORD).unwrap();
    host.store.borrow_mut().entries.insert(b"r\x80\0\0\x01\0\0".into(), row);
    let mut host = host.another();
    assert_eq!(host.ids(), ["a"]);
    assert_eq!(host.ok("doctor", json!({}))["problems"][0]["what"], "records");
    host.ok("doctor", json!({ "options": { "discard": true } }));
    assert_eq!(host.ok("doctor", json!({}))["ok"], true);
}

#[test]
fn a_record_with_an_extreme_time_or_version_is_found_and_can_be_edited() {
    for (field, value) in [("/at", i64::MIN), ("/at", i64::MAX), ("/version", u32::MAX.into())] {
        let host = two_messages();
        set(&host, SECOND_RECORD, field, value.into());
        let mut host = host.another();
        assert_eq!(host.search("Who swam last week?", json!({}))["results"][0]["id"], "b");
        host.ok("update", json!({ "id": "b", "changes": { "text": "I ran" } }));
        assert_eq!(host.ok("get", json!({ "id": "b" }))["text"], "I ran");
    }
}
