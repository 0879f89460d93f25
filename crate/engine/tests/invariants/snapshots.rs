use purrsist_engine::{Code, Error, Step};
use serde_json::{Value, json};

use crate::host::{Host, ids, sentence};

/// A little over one snapshot's worth of every kind of record.
fn filled() -> Host {
    let (mut host, mut random) = (Host::new(), fastrand::Rng::with_seed(7));
    host.add("marked", "a quagga was here yesterday");
    host.ok(
        "remember",
        json!({ "text": "The user keeps bees", "options": { "metadata": { "sure": true } } }),
    );
    host.ok("addDocument", json!({ "document": "book", "sections": "Terka vuyam. ".repeat(150) }));
    for batch in 0..11 {
        let message = |n: usize| {
            let content = format!(
                "{} {}?",
                sentence(&mut random),
                "own".repeat(batch) + &format!("{n:o}").replace(char::is_numeric, "x")
            );
            json!({ "id": format!("{batch}-{n}"), "content": content, "speaker": "Ana", "role": (["user", "assistant"][n % 2]) })
        };
        let messages: Vec<_> = (0..100).map(message).collect();
        let mut options = json!({ "metadata": { "batch": batch % 3 }, "at": batch * 86_400_000 });
        match batch % 4 {
            0 => options["scope"] = "play".into(),
            1 => options["place"] = json!({ "document": "book", "position": 0.5 }),
            _ => options["conversation"] = batch.to_string().into(),
        }
        host.ok("add", json!({ "messages": messages, "options": options }));
    }
    host.ok("update", json!({ "id": "2-2", "changes": { "text": "lomivu two days ago" } }));
    host.idle();
    host
}

fn all_that_can_be_seen(host: &mut Host) -> Value {
    let views = [
        json!({ "explain": true }),
        json!({ "scope": "play", "kinds": ["message", "fact", "document"] }),
        json!({ "filter": { "metadata": { "batch": 1 } }, "upTo": { "document": "book", "position": 1 } }),
    ];
    let mut seen = vec![host.ok("stats", json!({})), host.ok("history", json!({ "id": "2-2" }))];
    for mut view in views {
        view["now"] = 1_780_000_000_000i64.into();
        for query in ["terka lomivu", "What did Ana say of bees or a quagga yesterday?"] {
            seen.push(host.search(query, view.clone()));
        }
    }
    seen.into()
}

fn keys(host: &Host, table: u8) -> Vec<Vec<u8>> {
    host.store.borrow().entries.keys().filter(|key| key[0] == table).cloned().collect()
}

#[test]
fn a_memory_opens_from_snapshots_as_it_does_from_its_rows() {
    let mut host = filled();
    let expected = all_that_can_be_seen(&mut host);
    let (mut opened, mut scanned_from) = (host.another(), Vec::new());
    let note = |step: &Step| {
        if let Step::Scan(range) = step {
            scanned_from.push(range.start.clone());
        }
        None
    };
    opened.run_with("open", &json!({}), Vec::new(), note).unwrap();
    for (table, covered) in [(b'r', 1_088u32), (b'v', 1_024)] {
        let first = scanned_from.iter().find(|key| key[0] == table).unwrap();
        assert_eq!(first[1..5], covered.to_be_bytes());
    }
    assert_eq!(all_that_can_be_seen(&mut opened), expected);

    // A damaged or missing snapshot is passed over, and made again.
    let [records, vectors] = [b'R', b'V'].map(|table| keys(&host, table).remove(0));
    let intact = host.store.borrow().entries[&records].clone();
    host.store.borrow_mut().entries.get_mut(&records).unwrap()[40] ^= 1;
    host.store.borrow_mut().entries.remove(&vectors);
    let mut opened = host.another();
    assert_eq!(all_that_can_be_seen(&mut opened), expected);
    opened.idle();
    assert_eq!((&host.store.borrow().entries[&records], keys(&host, b'V')), (&intact, vec![vectors]));

    // Erasing takes the snapshots in the same commit, and the next ones hold nothing of it.
    assert!(host.store_holds("quagga"));
    host.another().ok("delete", json!({ "id": "marked" }));
    assert!(!host.store_holds("quagga") && !host.store_holds("marked"));
    host.idle();
    assert!(!host.store_holds("quagga") && keys(&host, b'R').len() == 1);
    assert_eq!(all_that_can_be_seen(&mut host.another()), all_that_can_be_seen(&mut host));
}

#[test]
fn words_share_rows_and_one_goes_with_its_last_use() {
    let mut host = Host::new();
    let word = |n: u32| format!("w{n:04}").chars().map(|c| (c as u8 % 26 + b'a') as char).collect::<String>();
    host.add("goes", "quagga");
    host.idle();
    host.add("stays", &(0..1_100).map(word).collect::<Vec<_>>().join(" "));
    host.idle();
    assert_eq!(keys(&host, b'w').len(), 2);
    host.another().ok("delete", json!({ "id": "goes" }));
    assert!(!host.store_holds("quagga"));
    assert!(host.another().begin("embed").is_none(), "the other words keep their vectors");
}

#[test]
fn short_snapshots_go_with_what_they_hold_and_give_way_to_a_long_one() {
    let mut host = Host::new();
    let add = |host: &mut Host, ids: std::ops::Range<u32>| {
        let messages: Vec<_> = ids.map(|n| json!({ "id": n.to_string(), "content": "note" })).collect();
        host.ok("add", json!({ "messages": messages }));
        host.idle();
    };
    host.add("marked", "a quagga");
    add(&mut host, 1..100);
    assert_eq!(keys(&host, b'S').len(), 3);
    host.another().ok("delete", json!({ "id": "marked" }));
    assert!(!host.store_holds("quagga") && keys(&host, b'S').len() == 2);
    assert_eq!(host.another().ids().len(), 99);
    add(&mut host, 100..1_060);
    assert_eq!([b'R', b'S'].map(|table| keys(&host, table).len()), [1, 1]);
    assert_eq!(host.another().ids().len(), 1_059);
}

#[test]
fn a_full_store_goes_without_snapshots_and_damage_behind_one_is_found() {
    let mut host = Host::new();
    let messages: Vec<_> = (0..1_030).map(|n| json!({ "id": n.to_string(), "content": "note" })).collect();
    host.ok("add", json!({ "messages": messages }));
    let full = |step: &Step| matches!(step, Step::Commit(_)).then(|| Error::new(Code::StorageFull, "full"));
    host.run_with("snapshot", &json!({}), Vec::new(), full).unwrap();
    assert_eq!(host.ok("snapshot", json!({})), false);

    assert_eq!(host.another().ok("snapshot", json!({})), true);
    let last_held = keys(&host, b'r').remove(1_023);
    host.store.borrow_mut().entries.get_mut(&last_held).unwrap()[20] ^= 1;
    let mut opened = host.another();
    opened.idle();
    assert_eq!(opened.ok("stats", json!({}))["errors"][0]["code"], "storage_damaged");
    assert_eq!(
        ids(&host.another().ok("list", json!({ "options": { "limit": 10_000 } }))["items"]).len(),
        1_029
    );
}
