//! What a relay sends, through to the commit. Each line is one reply.
//!
//! If the first byte is `k`, the relay has the key: a piece's `line` is sealed into its `bytes`. That reaches the code
//! behind the cipher, as a faulty device would.

#![no_main]

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use purrsist_cipher::{Key, Nonces, Purpose};
use purrsist_engine::MemoryStore;
use purrsist_fuzz::host::Host;
use purrsist_fuzz::{mutate, plant, sample};
use serde_json::{Value, json};

const SECRET: &str = "a key for fuzzing, 0123456789abcdef";

fn open(store: MemoryStore, handle: u8) -> Host {
    Host::configured(store, handle, &json!({ "key": SECRET }).to_string(), |_| 0).unwrap()
}

static STORE: LazyLock<MemoryStore> = LazyLock::new(|| {
    let mut host = open(sample::moving().store, 7);
    host.must("open", json!({}));
    host.store
});

fn seeds() -> Vec<String> {
    let reply = |outcome: &str, pieces: Value, names: Value| {
        let digest = format!("{:032x}", 1);
        json!({ "outcome": outcome, "pieces": pieces, "names": names, "position": 9, "more": false, "digest": digest, "now": 1, "limit": 9_000 })
    };
    let mut other = Host::open(sample::moving().store, 5);
    other.use_everything();
    let lines = [sample::moving().export().unwrap(), other.export().unwrap()].concat();
    let names: Vec<_> = (1..4).map(|n| format!("{n:032x}")).collect();
    let operations: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut seeds = Vec::new();
    for some in operations.chunks(3) {
        let piece =
            |(name, line)| json!({ "name": name, "start": 0, "size": 9, "bytes": "AAAA", "line": line });
        let pieces: Value = names.iter().zip(some).map(piece).collect();
        let [listed, given] =
            [reply("done", json!([]), json!(names)), reply("done", pieces.clone(), json!([]))];
        seeds.extend(["k", "-"].map(|first| {
            format!("{first}\n{listed}\n{given}\n{}", reply("behind", pieces.clone(), json!([])))
        }));
    }
    seeds.extend(["full", "locked"].map(|outcome| format!("-\n{}", reply(outcome, json!([]), json!([])))));
    seeds
}

fuzz_target!(init: plant("relay_replies", seeds()), |data: &[u8]| run(data));
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::json_lines(data, size, most, seed)
});

fn sealed(line: &[u8]) -> Option<Vec<u8>> {
    let mut reply: Value = serde_json::from_slice(line).ok()?;
    for piece in reply.get_mut("pieces")?.as_array_mut()? {
        let name = u128::from_str_radix(piece["name"].as_str()?, 16).ok()?.to_be_bytes();
        let plain = format!("L{}", piece["line"]);
        let blob = Key::new(SECRET).seal(Purpose::Relay, &name, plain.as_bytes(), &Nonces::default());
        (piece["size"], piece["bytes"]) = (blob.len().into(), BASE64_URL_SAFE_NO_PAD.encode(blob).into());
    }
    Some(reply.to_string().into())
}

fn run(data: &[u8]) {
    let (mut host, has_key) = (open(STORE.clone(), 1), data.first() == Some(&b'k'));
    let before = host.list();
    for (n, line) in data.split(|byte| *byte == b'\n').skip(1).take(8).enumerate() {
        host.call("nextSync", json!({ "begins": n == 0 }));
        let reply = has_key.then(|| sealed(line)).flatten().unwrap_or_else(|| line.to_vec());
        host.call_with("finishSync", &json!({}), reply).ok();
    }
    host.call("nextSync", json!({}));
    assert!(has_key || host.list() == before);
    host.must("add", json!({ "messages": "Still works." }));
    assert_eq!(host.list(), open(host.store.clone(), 2).at_time_of(&host).list());
}
