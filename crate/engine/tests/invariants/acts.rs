//! What users do at random, for the simulations.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::device::Device;

/// `PURRSIST_SEEDS=500` tries that many in place of the usual ones, and `PURRSIST_SEEDS=500-600` a range.
pub fn seeds(usual: &[u64]) -> Vec<u64> {
    let Ok(given) = std::env::var("PURRSIST_SEEDS") else { return usual.to_vec() };
    let (first, end) = given.split_once('-').unwrap_or(("0", &given));
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

/// A word that no other step has.
pub fn word(step: usize) -> String {
    let letter = |n: usize| char::from(b'a' + (n % 26) as u8);
    format!("zqux{}o{}ck", letter(step / 26), letter(step))
}

/// One thing that a user does. `word` occurs nowhere else. Returns the command's name.
pub fn act(device: &mut Device, random: &mut Rng, word: &str) -> &'static str {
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
            return "update";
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
        _ => {
            device.think();
            return "think";
        }
    };
    // What was picked may be of the wrong kind, or there may have been nothing to pick.
    if let Err(error) = device.host.call(op, args, Vec::new()) {
        let is_refusal =
            ["invalid_argument", "id_conflict", "not_found"].contains(&json!(error.code).as_str().unwrap());
        assert!(is_refusal, "{op}: {error}");
    }
    op
}

pub fn assert_same(states: &[Value], seed: u64) {
    for state in &states[1..] {
        let [first, other] = [&states[0], state].map(|state| state.as_array().unwrap());
        first.iter().zip(other).for_each(|(a, b)| assert_eq!(a, b, "seed {seed}"));
        assert_eq!(first.len(), other.len(), "seed {seed}");
    }
}
