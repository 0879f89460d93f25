use serde_json::{Value, json};

use crate::host::{Host, Shared, ids, sentence};

fn scores(found: &Value) -> Vec<(String, f64)> {
    let scores = found["results"].as_array().unwrap().iter().map(|hit| hit["score"].as_f64().unwrap());
    ids(&found["results"]).into_iter().zip(scores).collect()
}

#[test]
fn after_any_edits_a_live_handle_a_follower_and_a_new_one_rank_alike() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut host = Host::open(&Shared::default(), json!({ "segmentSize": 25 }));
        let mut follower = host.another();
        for n in 0..120 {
            let chosen = random.choice(host.ids());
            match (random.u8(0..12), chosen) {
                (0, Some(id)) => drop(host.ok("delete", json!({ "id": id }))),
                (1, Some(id)) => {
                    drop(host.ok("update", json!({ "id": id, "changes": { "text": sentence(&mut random) } })))
                }
                (2, _) => host.idle(),
                (3, _) => drop(follower.ids()),
                _ => {
                    let message = json!({ "id": n.to_string(), "content": sentence(&mut random) });
                    let options =
                        json!({ "conversation": random.u8(0..5).to_string(), "at": random.u32(..) });
                    host.ok("add", json!({ "messages": message, "options": options }));
                }
            }
        }
        host.idle();
        let query = sentence(&mut random);
        let found = host.search(&query, json!({}));
        assert_eq!(found["results"].as_array().unwrap().len(), 10);
        assert_eq!(follower.search(&query, json!({})), found, "seed {seed}");
        assert_eq!(host.another().search(&query, json!({})), found, "seed {seed}");
    }
}

#[test]
fn a_hidden_record_moves_no_score() {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut plain, mut mixed) = (Host::new(), Host::new());
    for n in 0..60 {
        let said = json!({
            "messages": { "id": n.to_string(), "content": sentence(&mut random), "at": n },
            "options": { "conversation": "chat" },
        });
        plain.ok("add", said.clone());
        mixed.ok("add", said);
        mixed.ok("add", json!({ "messages": sentence(&mut random), "options": { "scope": "play", "conversation": "chat" } }));
    }
    plain.idle();
    mixed.idle();
    let query = sentence(&mut random);
    let [alone, among] = [plain, mixed].map(|mut host| host.search(&query, json!({})));
    assert_eq!((scores(&among), &among["confidence"]), (scores(&alone), &alone["confidence"]));
}

#[test]
fn graph_segments_find_what_a_scan_finds() {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut scanned, mut sealed) =
        (Host::new(), Host::open(&Shared::default(), json!({ "segmentSize": 500 })));
    let messages: Vec<_> =
        (0..1_000).map(|n| json!({ "id": n.to_string(), "content": sentence(&mut random) })).collect();
    for host in [&mut scanned, &mut sealed] {
        host.ok("add", json!({ "messages": messages }));
        host.idle();
    }
    assert_eq!(sealed.ok("stats", json!({}))["segments"], 2);
    for _ in 0..10 {
        let query = sentence(&mut random);
        assert_eq!(
            ids(&sealed.search(&query, json!({}))["results"]),
            ids(&scanned.search(&query, json!({}))["results"])
        );
    }
}
