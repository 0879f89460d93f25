//! Devices that share a memory through a relay.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use purrsist_cipher::{Key, Purpose};
use serde_json::{Value, json};

use crate::acts::{act, assert_same, seeds, word};
use crate::device::Device;
use crate::host::Shared;
use crate::relay::Relay;

pub const KEY: &str = "a key for tests, 0123456789abcdef";

fn device() -> Device {
    Device::on(Shared::default(), Some(KEY))
}

/// Each device syncs and thinks, until none has anything to send.
fn come_to_rest(devices: &mut [Device], relay: &mut Relay) {
    for _ in 0..12 {
        let before = relay.requests;
        for device in devices.iter_mut() {
            device.think();
            assert_eq!(relay.sync(&mut device.host).unwrap()["unsent"], 0);
        }
        let is_idle = |device: &mut Device| device.ok("stats", json!({}))["pending"]["llm"] == 0;
        let digests: BTreeSet<_> = devices
            .iter_mut()
            .map(|it| relay.sync(&mut it.host).unwrap()["listen"].to_string())
            .map(digest_in)
            .collect();
        if relay.requests - before == 2 * devices.len()
            && digests.len() == 1
            && devices.iter_mut().all(is_idle)
        {
            return;
        }
    }
    panic!("the devices never come to rest");
}

fn digest_in(listen: String) -> String {
    listen.split_once("digest").unwrap().1.to_owned()
}

/// All that the stores and the relay hold, decrypted.
fn everything(devices: &[Device], relay: &Relay) -> String {
    let (key, mut all) = (Key::new(KEY), Vec::new());
    for device in devices {
        assert!(!device.host.store_holds("zqux"));
        let store = device.host.store.borrow();
        for (place, value) in store.entries.iter().filter(|(place, _)| *place != b"h") {
            all.extend(key.open(Purpose::Store, place, value.clone()).unwrap());
        }
    }
    for (name, blob) in &relay.contents.blobs {
        let sealed = blob.pieces.values().flatten().copied().collect();
        all.extend(key.open(Purpose::Relay, &hex::decode(name).unwrap(), sealed).unwrap_or_default());
    }
    String::from_utf8_lossy(&all).into()
}

fn words_in(text: &str) -> BTreeSet<&str> {
    let starts = text.match_indices("zqux").filter_map(|(at, _)| text.get(at..at + word(0).len()));
    starts.filter(|word| word.ends_with("ck")).collect()
}

fn assert_holds_only(all: &str, words: &BTreeSet<&str>, seed: u64) {
    if let Some(at) = words_in(all).difference(words).find_map(|word| all.find(word)) {
        let around = all.floor_char_boundary(at.saturating_sub(600))..all.floor_char_boundary(at + 300);
        panic!("seed {seed}: an erased word is in {}", &all[around]);
    }
}

/// What the user wrote, by id. An app's own ids may be used again after an erasure, so those are left out.
fn written(device: &mut Device) -> BTreeMap<String, String> {
    let items = device.items(&["message", "document"]).into_iter();
    let pairs = items.map(|item| ["id", "text"].map(|field| item[field].as_str().unwrap().to_owned()));
    pairs.filter(|[id, _]| id.len() > 2).map(|[id, text]| (id, text)).collect()
}

fn search(device: &mut Device, query: &str) -> Value {
    device.host.idle();
    let found = device.host.search(query, json!({ "now": 1_790_000_000_000_u64, "limit": 50 }));
    found["results"].as_array().unwrap().iter().map(|hit| json!([hit["id"], hit["score"]])).collect()
}

fn simulate(seed: u64) {
    let (mut random, mut relay) = (Rng::with_seed(seed), Relay::new());
    relay.limits = random.choice([(2 << 20, 1_000), (2 << 20, 6), (6_000, 20)]).unwrap();
    let mut devices = vec![device(), device(), device()];
    let (mut acknowledged, mut erased) = (BTreeSet::new(), BTreeSet::new());
    let absence = (random.usize(..3), random.usize(..40)..random.usize(60..100));
    for step in 0..100 {
        let own = random.usize(..devices.len());
        match random.usize(..50) {
            0 if devices.len() < 5 => devices.push(devices[own].copy()),
            1..4 => devices[own] = devices[own].reopened(),
            _ => {}
        }
        let device = &mut devices[own];
        device.host.now +=
            random.choice([0, 0, 0, 10, 9_000, -60_000, 86_400_000, 400 * 86_400_000]).unwrap();
        let before = written(device);
        if act(device, &mut random, &word(step)) == "clear" {
            // It also takes earlier writes of the others that were still on their way.
            acknowledged.clear();
        }
        let after = written(device);
        erased.extend(before.keys().filter(|id| !after.contains_key(*id)).cloned());
        for (id, text) in after.into_iter().filter(|(id, text)| before.get(id) != Some(text)) {
            acknowledged.insert((id, text));
        }
        if !(own == absence.0 && absence.1.contains(&step)) && random.bool() {
            // Sometimes it is another tab that syncs.
            let mut tab = (random.usize(..8) == 0).then(|| device.reopened());
            if relay.sync_badly(&mut tab.as_mut().unwrap_or(device).host, &mut random) {
                *device = device.reopened();
            }
        }
    }
    come_to_rest(&mut devices, &mut relay);
    // A new device finds any blob that was damaged, and the others send that again.
    devices.push(device());
    come_to_rest(&mut devices, &mut relay);

    assert_same(&devices.iter_mut().map(Device::state).collect::<Vec<_>>(), seed);
    for query in ["where do I live", &format!("keep {}", word(50))] {
        assert_same(&devices.iter_mut().map(|device| search(device, query)).collect::<Vec<_>>(), seed);
    }
    let (last, emptied) =
        (written(&mut devices[0]), |id: &str| acknowledged.contains(&(id.into(), String::new())));
    assert!(erased.iter().all(|id| !last.contains_key(id)), "seed {seed}");
    for (id, text) in acknowledged.iter().filter(|(id, _)| !erased.contains(id) && !emptied(id)) {
        let history = devices[0].host.call("history", json!({ "id": id }), Vec::new());
        let earlier = history.unwrap_or_else(|_| panic!("seed {seed}: {text} is lost"));
        let mut versions = earlier.as_array().unwrap().iter().map(|event| &event["before"]["text"]);
        assert!(last[id] == *text || versions.any(|version| version == text), "seed {seed}: {text} is lost");
    }
    let (mut operations, all) = (devices[0].operations(), everything(&devices, &relay));
    // An export may repeat a receipt.
    let mut seen = BTreeSet::new();
    operations.retain(|line| seen.insert(line.split_once("\"op\"").unwrap().1.to_owned()));
    assert_eq!(
        relay.contents.blobs.values().filter(|blob| blob.is_whole()).count(),
        operations.len(),
        "seed {seed}"
    );
    // The newest device has only ever had what was left at the end.
    let known = operations.concat() + &everything(&devices[devices.len() - 1..], &Relay::new());
    assert_holds_only(&all, &words_in(&known), seed);

    devices[1].ok("forget", json!({ "filter": { "kind": ["message", "fact", "document", "block"] } }));
    come_to_rest(&mut devices, &mut relay);
    assert_holds_only(&everything(&devices, &relay), &BTreeSet::new(), seed);
}

#[test]
fn through_a_bad_relay_devices_end_alike_lose_no_write_and_keep_nothing_erased() {
    // Under seed 141 two facts end each other, and one is erased.
    // Each thread numbers its handles from 0, so a seed does the same whatever ran before it.
    let fails = |&seed: &u64| std::thread::spawn(move || simulate(seed)).join().is_err();
    let failed: Vec<_> = seeds(&[0, 1, 141]).into_iter().filter(fails).collect();
    assert_eq!(failed, [0; 0]);
}

#[test]
fn a_store_that_is_evicted_at_any_step_of_its_first_sync_takes_nothing_from_the_relay() {
    let (mut first, mut relay) = (device(), Relay::new());
    (0..20).for_each(|n| first.host.add(&n.to_string(), "kept"));
    let unsynced = first.copy();
    relay.sync(&mut first.host).unwrap();
    relay.limits.1 = 3;
    for evicted_at in 0..12 {
        for mut device in [device(), unsynced.copy()] {
            for step in 0.. {
                if step == evicted_at {
                    device.host.store.borrow_mut().entries.clear();
                }
                let next = device.ok("nextSync", json!({ "begins": step == 0 }));
                let Some(request) = next["request"].as_str() else { break };
                let reply = relay.answer(&serde_json::from_str(request).unwrap());
                device.host.call("finishSync", json!({}), reply.to_string().into()).unwrap();
            }
            assert_eq!((relay.contents.blobs.len(), device.host.ids().len()), (20, 20));
        }
    }
}

#[test]
fn a_clear_spares_the_unsent_messages_of_a_device_that_has_erased_since() {
    let (mut devices, mut relay) = ([device(), device()], Relay::new());
    relay.limits.0 = 3_000;
    devices[0].host.add("old", "old");
    come_to_rest(&mut devices, &mut relay);
    (0..50).for_each(|n| devices[0].host.add(&n.to_string(), "new"));
    devices[0].ok("delete", json!({ "id": "old" }));
    // The line drops after one request.
    let first = devices[0].ok("nextSync", json!({ "begins": true }));
    relay.answer(&serde_json::from_str(first["request"].as_str().unwrap()).unwrap());
    relay.sync(&mut devices[1].host).unwrap();
    let seen = devices[1].host.ids().len() - 1;
    devices[1].ok("clear", json!({}));
    come_to_rest(&mut devices, &mut relay);
    assert!(seen < 10);
    devices.iter_mut().for_each(|device| assert_eq!(device.host.ids().len(), 50 - seen));
}

#[test]
fn a_clock_that_is_years_ahead_loses_to_an_edit_that_was_made_later_and_apart() {
    let (mut devices, mut relay) = ([device(), device()], Relay::new());
    devices[0].host.now += 10 * 365 * 86_400_000;
    devices[1].host.add("note", "first");
    come_to_rest(&mut devices, &mut relay);
    devices[0].ok("update", json!({ "id": "note", "changes": { "text": "second" } }));
    devices[1].host.now += 60_000;
    devices[1].ok("update", json!({ "id": "note", "changes": { "text": "third" } }));
    come_to_rest(&mut devices, &mut relay);
    devices.iter_mut().for_each(|device| assert_eq!(device.texts("message"), ["third"]));
}

#[test]
fn a_message_is_left_to_its_own_device_s_model_for_some_minutes() {
    let ([mut one, mut other], mut relay) = ([device(), device()], Relay::new());
    one.host.add("home", "I live in Ghent");
    [&mut one, &mut other].into_iter().for_each(|device| _ = relay.sync(&mut device.host).unwrap());
    let mut status_after = |ms| {
        other.host.now += ms;
        other.ok("nextJob", json!({ "lane": "llm", "vectors": false }))["status"].take()
    };
    assert_eq!([status_after(240_000), status_after(61_000)], ["wait", "llm"]);
}
