//! A memory is a function of its set of operations.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::device::{Device, meet};

/// `PURRSIST_SEEDS=500` tries that many. Under seed 25 a device passes on a line whose fact another has erased, and
/// under 79 two devices derive facts from one message.
fn seeds() -> Vec<u64> {
    std::env::var("PURRSIST_SEEDS").map_or(vec![0, 25, 79], |count| (0..count.parse().unwrap()).collect())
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

/// One thing that a user does. `word` occurs nowhere else.
fn act(device: &mut Device, random: &mut Rng, word: &str) {
    let mut pick = |kinds: &[&str]| random.choice(device.items(kinds)).unwrap_or_default();
    let (message, fact, any) =
        (pick(&["message"]), pick(&["fact"]), pick(&["message", "fact", "block", "document"]));
    let where_ = json!({ "conversation": random.choice([Some("home"), Some("work"), None]).unwrap() });
    let add = |content: Value| ("add", json!({ "messages": [{ "content": content }], "options": where_ }));
    let longer = |more: &str| json!({ "id": message["id"], "changes": { "text": format!("{} {more}", message["text"].as_str().unwrap_or_default()) } });
    let (op, args) = match random.usize(..60) {
        0..8 => add(format!("I live in {word}").into()),
        8..14 => add(format!("I keep {word}").into()),
        14..16 => {
            add(json!([{ "type": "text", "text": word }, { "type": "image", "data": word.repeat(800) }]))
        }
        // Apps choose ids, and two devices may choose the same.
        16..20 => {
            let content = if random.bool() { "I keep bees".into() } else { format!("I keep {word}") };
            ("add", json!({ "messages": [{ "id": format!("m{}", random.u8(..3)), "content": content }] }))
        }
        20..26 => ("update", longer(word)),
        26..28 => {
            // A streamed reply, whose edits fill pages.
            (0..25).for_each(|n| _ = device.host.call("update", longer(&word.repeat(n + 1)), Vec::new()));
            return;
        }
        28..30 => ("update", json!({ "id": any["id"], "changes": { "metadata": { "tag": word } } })),
        30..32 => {
            ("update", json!({ "id": fact["id"], "changes": { "text": format!("User likes {word}") } }))
        }
        32..34 => ("update", json!({ "id": fact["id"], "changes": { "immutable": true } })),
        34..38 => ("delete", json!({ "id": any["id"] })),
        38 => ("delete", json!({ "id": fact["id"], "options": { "sources": true }, "keepFacts": true })),
        39 => ("rewind", json!({ "id": message["id"] })),
        40 => ("retire", json!({ "id": fact["id"] })),
        41..44 => {
            let history =
                device.host.call("history", json!({ "id": any["id"] }), Vec::new()).unwrap_or_default();
            let event = random.choice(history.as_array().cloned().unwrap_or_default()).unwrap_or_default();
            ("revert", json!({ "options": { "change": event["change"] } }))
        }
        44..46 => ("editBlock", json!({ "name": "user", "edit": { "append": word } })),
        46 => ("editBlock", json!({ "name": "user", "edit": { "text": word, "description": word } })),
        47 => ("remember", json!({ "text": format!("User likes {word}") })),
        48 => ("addDocument", json!({ "document": word, "sections": word })),
        49 => ("consolidate", json!({})),
        50 if random.usize(..3) == 0 => ("clear", json!({})),
        _ => return device.think(),
    };
    // What was picked may be of the wrong kind, or there may have been nothing to pick.
    if let Err(error) = device.host.call(op, args, Vec::new()) {
        let is_refusal =
            ["invalid_argument", "id_conflict", "not_found"].contains(&json!(error.code).as_str().unwrap());
        assert!(is_refusal, "{op}: {error}");
    }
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
        let letter = |n: usize| char::from(b'a' + (n % 26) as u8);
        act(&mut devices[own], random, &format!("zqux{}o{}ck", letter(step / 26), letter(step)));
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

fn assert_same(states: &[Value], seed: u64) {
    for state in &states[1..] {
        let [first, other] = [&states[0], state].map(|state| state.as_array().unwrap());
        first.iter().zip(other).for_each(|(a, b)| assert_eq!(a, b, "seed {seed}"));
        assert_eq!(first.len(), other.len(), "seed {seed}");
    }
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
