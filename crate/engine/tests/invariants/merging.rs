//! A memory is a function of its set of operations.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use crate::acts::{self, act, assert_same, word};
use crate::device::{Device, meet};

/// Under seed 25 a device passes on a line whose fact another has erased, and under 79 two devices derive facts from one
/// message.
fn seeds() -> Vec<u64> {
    acts::seeds(&[0, 25, 79])
}

fn say(device: &mut Device, id: &str, text: &str) {
    device.ok(
        "add",
        json!({ "messages": [{ "id": id, "content": text }], "options": { "conversation": "chat" } }),
    );
}

fn edit(device: &mut Device, id: &str, text: &str) {
    device.ok("update", json!({ "id": id, "changes": { "text": text } }));
}

/// Two devices that both have these messages.
fn pair(texts: &[&str]) -> [Device; 2] {
    let mut devices = [Device::new(), Device::new()];
    texts.iter().enumerate().for_each(|(n, text)| say(&mut devices[0], &n.to_string(), text));
    meet(&mut devices);
    devices
}

/// Devices with wrong clocks that act, and now and then hear some of what another has done. Also gives every operation
/// that any of them ever had.
fn lives(random: &mut Rng) -> (Vec<Device>, Vec<String>) {
    let (mut devices, mut all) = (vec![Device::new(), Device::new()], BTreeSet::new());
    for step in 0..90 {
        if step == 30 {
            devices.push(devices[0].copy());
        }
        let [own, other] = [(); 2].map(|()| random.usize(..devices.len()));
        devices[own].host.now += random.choice([0, 0, 10, 9_000, -60_000, 86_400_000]).unwrap();
        act(&mut devices[own], random, &word(step));
        let mut operations = devices[own].operations();
        all.extend(operations.iter().cloned());
        if own != other && random.usize(..3) == 0 {
            let is_whole = random.bool();
            operations.retain(|_| is_whole || random.bool());
            devices[other].take(&operations, is_whole);
        }
    }
    all.extend(devices.iter_mut().flat_map(Device::operations));
    (devices, all.into_iter().collect())
}

#[test]
fn one_set_of_operations_gives_one_state_in_any_order_and_pieces() {
    for seed in seeds() {
        let mut random = Rng::with_seed(seed);
        let (_, mut operations) = lives(&mut random);
        let states = [1, 7, 40, 200, usize::MAX].map(|piece| {
            let mut device = Device::new();
            random.shuffle(&mut operations);
            // Some come twice.
            let repeats = &operations[..operations.len() / 5];
            for piece in operations.chunks(piece.max(operations.len() / 150)).chain([repeats]) {
                device.take(piece, false);
            }
            device.take(&[], true);
            assert_eq!(device.waiting, "", "seed {seed}");
            assert_eq!(device.ok("doctor", json!({}))["ok"], true);
            let state = device.state();
            assert_eq!(device.copy().state(), state, "it is the same when opened again, seed {seed}");
            state
        });
        assert_same(&states, seed);
    }
}

#[test]
fn devices_that_meet_end_alike_and_none_holds_a_word_that_no_record_has() {
    for seed in seeds() {
        let (mut devices, _) = lives(&mut Rng::with_seed(seed));
        meet(&mut devices);
        assert_same(&devices.iter_mut().map(Device::state).collect::<Vec<_>>(), seed);

        devices[0].ok("forget", json!({ "filter": { "kind": ["message", "fact", "document", "block"] } }));
        meet(&mut devices);
        for device in &devices {
            for (key, value) in &device.host.store.borrow().entries {
                let value = String::from_utf8_lossy(value);
                assert!(key[0] != b'p' && !value.contains("zqux"), "seed {seed}: {key:?} {value}");
            }
        }
    }
}

#[test]
fn of_two_edits_the_later_holds_and_the_other_is_in_the_history() {
    let mut devices = pair(&["The ferry leaves the harbour at nine"]);
    edit(&mut devices[0], "0", "The ferry leaves the harbour at ten");
    devices[1].host.now += 60_000;
    edit(&mut devices[1], "0", "The train leaves the harbour at nine");
    meet(&mut devices);
    for device in &mut devices {
        assert_eq!(device.texts("message"), ["The train leaves the harbour at nine"]);
        assert_eq!(
            device.ok("history", json!({ "id": "0" }))[2]["before"]["text"],
            "The ferry leaves the harbour at ten"
        );
    }
}

#[test]
fn a_clock_that_is_years_ahead_does_not_win_against_an_edit_that_came_after() {
    let mut devices = pair(&["first"]);
    devices[0].host.now += 10 * 365 * 86_400_000;
    edit(&mut devices[0], "0", "second");
    say(&mut devices[0], "question", "And now?");
    meet(&mut devices);
    edit(&mut devices[1], "0", "third");
    say(&mut devices[1], "answer", "Now this.");
    meet(&mut devices);
    devices
        .iter_mut()
        .for_each(|device| assert_eq!(device.texts("message"), ["third", "And now?", "Now this."]));
}

#[test]
fn an_erasure_wins_against_a_later_edit_and_takes_what_the_other_device_derived() {
    let mut devices = pair(&["I keep a quagga", "I keep an okapi"]);
    devices[0].ok("delete", json!({ "id": "0" }));
    devices[1].host.now += 60_000;
    edit(&mut devices[1], "0", "I keep a quagga in the shed");
    devices[1].think();
    assert_eq!(devices[1].texts("fact").len(), 2);
    meet(&mut devices);
    for device in &mut devices {
        assert_eq!(device.texts("message"), ["I keep an okapi"]);
        assert!(!device.host.store_holds("quagga") && !device.host.store_holds("shed"));
    }
}

#[test]
fn an_edit_takes_the_facts_that_another_device_made_of_the_old_text() {
    let mut devices = pair(&["I live in Ghent"]);
    edit(&mut devices[0], "0", "I live in Turin");
    devices[1].host.now += 60_000;
    devices[1].think();
    meet(&mut devices);
    devices[0].think();
    meet(&mut devices);
    devices.iter_mut().for_each(|device| assert_eq!(device.texts("fact"), ["User lives in Turin"]));
}

#[test]
fn a_clear_erases_what_its_device_had_seen_and_nothing_else() {
    let mut devices = pair(&["a quagga", "an okapi"]);
    let old = devices[1].operations();
    say(&mut devices[1], "new", "a tapir");
    devices[0].host.now += 60_000;
    devices[0].ok("delete", json!({ "id": "1" }));
    devices[0].ok("clear", json!({}));
    meet(&mut devices);
    for device in &mut devices {
        device.take(&old, true);
        assert_eq!(device.texts("message"), ["a tapir"]);
    }
}

#[test]
fn a_backup_that_is_imported_after_a_clear_reaches_the_other_devices() {
    let mut devices = pair(&["I live in Ghent"]);
    devices[0].think();
    let backup = devices[0].ok("export", json!({}))["lines"].clone();
    devices[0].ok("clear", json!({}));
    meet(&mut devices);
    devices[0].ok("import", json!({ "text": backup, "last": true }));
    meet(&mut devices);
    devices.iter_mut().for_each(|device| assert_eq!(device.texts("fact"), ["User lives in Ghent"]));
}

#[test]
fn two_copies_of_a_store_make_different_ids_even_in_the_same_millisecond() {
    let [mut original, _] = pair(&["shared"]);
    let mut copy = original.copy();
    say(&mut original, "a", "one");
    say(&mut copy, "b", "other");
    original.ok("delete", json!({ "id": "a" }));
    let mut devices = [original, copy];
    meet(&mut devices);
    devices.iter_mut().for_each(|device| assert_eq!(device.texts("message"), ["shared", "other"]));
}
