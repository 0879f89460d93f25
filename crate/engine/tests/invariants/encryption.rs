//! A store with a key: getting one, changing it, and what a wrong one may not do.

use std::cell::RefCell;
use std::rc::Rc;

use purrsist_cipher::Key;
use purrsist_engine::{Code, Error, Step};
use serde_json::{Value, json};

use crate::host::{Host, Shared};
use crate::syncing::KEY;

const NEW_KEY: &str = "another key for tests, 0123456789abcdef";

fn filled(config: Value) -> Host {
    let mut host = Host::open(&Shared::default(), config);
    let messages: Vec<_> = (0..1_100).map(|n| json!({ "content": format!("quagga {n}") })).collect();
    host.ok("add", json!({ "messages": messages }));
    let photo =
        json!([{ "type": "text", "text": "okapi" }, { "type": "image", "data": "quagga".repeat(200_000) }]);
    host.ok("add", json!({ "messages": [{ "id": "photo", "content": photo }] }));
    host.idle();
    host
}

fn copy(store: &Shared) -> Shared {
    Rc::new(RefCell::new(store.borrow().clone()))
}

fn code_of(store: &Shared, config: Value, op: &str, args: Value) -> Option<Code> {
    Host::open(store, config).call(op, args, Vec::new()).err().map(|error| error.code)
}

#[test]
fn a_store_gets_a_key_or_a_new_one_however_often_it_is_killed() {
    for previous in [None, Some(KEY)] {
        let mut before = filled(json!({ "key": previous }));
        let (store, whole) =
            (before.store.clone(), (before.ids(), before.ok("get", json!({ "id": "photo" }))));
        for round in 0.. {
            // Only the first opening knows the old key, and each makes one commit.
            let config = json!({ "key": NEW_KEY, "previousKey": previous.filter(|_| round == 0) });
            let (mut host, mut commits) = (Host::open(&store, config), 0);
            let opened = host.run_with("open", &json!({}), Vec::new(), |step| {
                commits += usize::from(matches!(step, Step::Commit(_)));
                (commits > 1).then(|| Error::new(Code::StorageFailed, "Killed."))
            });
            assert_eq!((host.ids(), host.ok("get", json!({ "id": "photo" }))), whole);
            let refusal = if previous.is_some() { Code::WrongKey } else { Code::MissingKey };
            assert_eq!(
                before.call("add", json!({ "messages": "late" }), Vec::new()).unwrap_err().code,
                refusal
            );
            if opened.is_ok() {
                assert!(round > 5 && host.ok("doctor", json!({}))["ok"] == true);
                break;
            }
        }
        let (key, store) = (Key::new(NEW_KEY), store.borrow());
        assert!(store.entries.iter().all(|(place, value)| place == b"h" || key.has_sealed(value)));
    }
}

#[test]
fn a_wrong_or_missing_key_is_never_taken_for_damage() {
    let whole = filled(json!({ "key": KEY })).store;
    let [headless, garbled] = [copy(&whole), copy(&whole)];
    headless.borrow_mut().entries.remove(&b"h"[..]);
    garbled.borrow_mut().entries.insert(b"h".into(), b"{".into());
    for store in [whole, headless, garbled] {
        let before = store.borrow().entries.clone();
        for (key, code) in [(None, Code::MissingKey), (Some(NEW_KEY), Code::WrongKey)] {
            let discard = json!({ "options": { "discard": true } });
            assert_eq!(code_of(&store, json!({ "key": key }), "doctor", discard), Some(code));
            assert!(code_of(&store, json!({ "key": key }), "clear", json!({})).is_some());
        }
        assert!(store.borrow().entries == before);
        let mut host = Host::open(&store, json!({ "key": KEY }));
        host.ok("doctor", json!({ "options": { "repair": true } }));
        assert_eq!(host.ids().len(), 1_101);
    }
}

#[test]
fn a_value_that_is_moved_changed_or_put_in_plain_is_damage() {
    let [mut sealed, mut plain] =
        [json!({ "key": KEY }), json!({})].map(|it| Host::open(&Shared::default(), it));
    for id in ["a", "b", "c", "d", "e"] {
        sealed.add(id, "mine");
        plain.add(id, "planted");
    }
    let row = |n: u8| vec![b'r', 0, 0, 0, n, 0, 0];
    let mut entries = sealed.store.borrow().entries.clone();
    entries.insert(row(0), entries[&row(4)].clone());
    entries.get_mut(&row(1)).unwrap()[60] ^= 1;
    entries.insert(row(2), plain.store.borrow().entries[&row(2)].clone());
    sealed.store.borrow_mut().entries = entries;
    let mut host = Host::open(&sealed.store, json!({ "key": KEY }));
    assert_eq!(host.ids(), ["d", "e"]);
    assert_eq!(host.ok("doctor", json!({}))["problems"][0]["count"], 3);
}
