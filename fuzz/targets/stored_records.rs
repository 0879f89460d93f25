//! A store in which one entry is changed, and which is then opened, read, written to and erased from.
//!
//! The input is a byte of choices, a key and a value. A row gets a valid checksum, unless `RAW` is chosen.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use purrsist_engine::MemoryStore;
use purrsist_fuzz::host::{DIMENSIONS, Host};
use purrsist_fuzz::{mutate, plant, sample};
use purrsist_scan::VectorRef;
use purrsist_scan::hnsw::{Member, Segment};
use serde_json::{Value, json};
use xxhash_rust::xxh64::xxh64;

/// The store has snapshots.
const SNAPSHOTS: u8 = 1;
/// The handle is open already, and learns of the change from the log.
const STALE: u8 = 2;
const RAW: u8 = 4;

const HEAD: &[u8] = b"h";
const ROW_KEY: usize = 7;
const FRAME: usize = 12;

static STORES: LazyLock<[MemoryStore; 2]> = LazyLock::new(|| [sample::store(), with_snapshots()]);

fuzz_target!(init: plant("stored_records", seeds()), |data: &[u8]| run(data));
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::json_lines(data, size, most, seed)
});

fn edit_head(store: &mut MemoryStore, edit: impl FnOnce(&mut Value)) {
    let mut head = serde_json::from_slice(&store.entries[HEAD]).unwrap();
    edit(&mut head);
    store.entries.insert(HEAD.into(), head.to_string().into());
}

/// Only a complete run of 1,024 numbers gets a snapshot, so the rest of the first is skipped.
fn with_snapshots() -> MemoryStore {
    let mut store = sample::store();
    edit_head(&mut store, |head| (head["nextRecord"], head["nextNumber"]) = (1_024.into(), 1_024.into()));
    let mut host = Host::open(store, 1);
    for _ in ["records", "vectors", "words"] {
        assert_eq!(host.must("snapshot", json!({})), true);
    }
    host.store
}

fn framed(value: &[u8]) -> Vec<u8> {
    [&(value.len() as u32).to_le_bytes()[..], &xxh64(value, 0).to_le_bytes(), value].concat()
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (key, stored) in &STORES[1].entries {
        let value = if key == HEAD { stored } else { &stored[FRAME..] };
        assert!(key == HEAD || (key.len() == ROW_KEY && framed(value) == *stored), "the framing has changed");
        let choices = match key[0] {
            b'l' => STALE,
            table => SNAPSHOTS * u8::from(table.is_ascii_uppercase()),
        };
        seeds.push([&[choices], &key[..], value].concat());
    }
    // Enough points for a graph to have an upper layer.
    let vectors: Vec<_> = (0..112).map(vector).collect();
    let members = (0..).map(|record| Member { record, version: 0, passage: 0 });
    let points: Vec<_> = members.zip(vectors.iter().map(|vector| &vector[..])).collect();
    let graph = purrsist_scan::hnsw::build(&purrsist_scan::hnsw::input(&points)).unwrap();
    seeds.push([b"\0y\0\0\0\0\0\0", &graph[..]].concat());
    seeds
}

fn run(data: &[u8]) {
    let [choices, rest @ ..] = data else { return };
    let Some((key, value)) = rest.split_at_checked(if rest.starts_with(HEAD) { 1 } else { ROW_KEY }) else {
        return;
    };
    // A number in the millions is valid, and only slow.
    if let [b'r', 0, 1..=255, ..] = key {
        return;
    }
    if key[0] == b'y' {
        search_graph(value);
    }
    let mut host = Host::open(STORES[usize::from(choices & SNAPSHOTS)].clone(), 2);
    if choices & STALE != 0 {
        host.must("open", json!({}));
        log_change(&mut host.store, key, value);
    }
    let stored = if key == HEAD || choices & RAW != 0 { value.to_vec() } else { framed(value) };
    host.store.entries.insert(key.into(), stored);
    if host.run("open", "{}", Vec::new()).is_ok() {
        host.use_everything();
        host.embed_all();
        host.call("snapshot", json!({}));
    }
    host.call("doctor", json!({ "options": { "repair": true } }));
}

/// Logs a commit that wrote the row. The value of a row of the log is taken as that entry itself.
fn log_change(store: &mut MemoryStore, key: &[u8], value: &[u8]) {
    let mut revision = 0;
    edit_head(store, |head| {
        revision = head["revision"].as_u64().unwrap() as u32 + 1;
        head["revision"] = revision.into();
    });
    let tables = [(b'r', "record"), (b'v', "vectors"), (b'w', "word"), (b'x', "derivation"), (b'y', "graph")];
    let entry = match tables.into_iter().find(|(letter, _)| *letter == key[0]) {
        Some((_, table)) => {
            let number = u32::from_be_bytes(*key[1..].first_chunk().unwrap());
            json!({ "commit": "", "rows": [[table, number]] }).to_string().into()
        }
        None => value.to_vec(),
    };
    store.entries.insert([b"l", &revision.to_be_bytes()[..], &[0, 0]].concat(), framed(&entry));
}

fn vector(slot: u32) -> [u8; DIMENSIONS] {
    xxh64(&slot.to_le_bytes(), 0).to_le_bytes()
}

/// The engine walks a graph only among thousands of passages, so this does.
fn search_graph(stored: &[u8]) {
    let Some(segment) = Segment::read(stored, &|member| Some(member.record % 256)) else { return };
    let vectors: Vec<_> = (0..256).map(vector).collect();
    for query in [0, 999] {
        segment.nearest(VectorRef::new(&vector(query)), |slot| Some(VectorRef::new(&vectors[slot as usize])));
    }
}
