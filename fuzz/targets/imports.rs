//! A file to import, from its bytes through to the store.
//!
//! The first byte picks how the rest is saved: as it is, in a `z`ip, `d`eflated in a zip, or as `U`TF-16.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use purrsist_engine::MemoryStore;
use purrsist_fuzz::host::Host;
use purrsist_fuzz::{lines, mutate, plant, sample};
use purrsist_import::{Batch, Format, PIECE_BYTES, read};
use serde_json::{Value, json};

static STORE: LazyLock<MemoryStore> = LazyLock::new(sample::store);

fuzz_target!(init: plant("imports", seeds()), |data: &[u8]| run(data));
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::json_lines(data, size, most, seed)
});

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds: Vec<_> = lines(include_str!("../seeds/imports.txt")).map(String::into_bytes).collect();
    let chat = seeds[0][1..].to_vec();
    let export = Host::open(STORE.clone(), 1).export().unwrap().into_bytes();
    // `+` imports into the memory that was exported, where `-` has an empty one.
    seeds.extend([[b"-", &export[..]].concat(), [b"+", &export[..]].concat()]);
    for (saving, deflates) in [(b"z", false), (b"d", true)] {
        seeds.extend([[saving, &chat[..]].concat(), [b"-", &zip(&chat, deflates)[..]].concat()]);
    }
    for seed in &seeds {
        read(&saved(seed[0], &seed[1..]), PIECE_BYTES).unwrap();
    }
    seeds
}

/// A stored entry states its size and checksum first, and a deflated one after its data.
fn zip(file: &[u8], deflates: bool) -> Vec<u8> {
    const NAME: &[u8] = b"conversations.json";
    let data = if deflates { miniz_oxide::deflate::compress_to_vec(file, 1) } else { file.to_vec() };
    let stated = [crc32fast::hash(file), data.len() as u32, file.len() as u32].map(u32::to_le_bytes).concat();
    let (eight, lengths) = (8 * u8::from(deflates), [NAME.len() as u8, 0, 0, 0]);
    let header =
        [&b"PK\x03\x04"[..], &[20, 0, eight, 0, eight, 0, 0, 0, 0, 0], &stated, &lengths, NAME].concat();
    let descriptor = if deflates { [b"PK\x07\x08", &stated[..]].concat() } else { Vec::new() };
    [&header[..], &data, &descriptor, b"PK\x05\x06", &[0; 18]].concat()
}

fn saved(saving: u8, file: &[u8]) -> Vec<u8> {
    match saving {
        b'z' | b'd' => zip(file, saving == b'd'),
        b'U' => {
            let text = format!("\u{feff}{}", String::from_utf8_lossy(file));
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        _ => file.to_vec(),
    }
}

fn run(data: &[u8]) {
    let [saving, file @ ..] = data else { return };
    let file = saved(*saving, file);
    let [whole, in_pieces] = [PIECE_BYTES, 1 + data.len() % 61].map(|size| read(&file, size).ok());
    assert_eq!(whole, in_pieces, "it matters where the pieces end");
    let Some((format, batches)) = whole else { return };

    let mut host = Host::open(if *saving == b'+' { STORE.clone() } else { MemoryStore::default() }, 1);
    let mut cursor = Value::Null;
    for batch in batches {
        match batch {
            Batch::Records { args, .. } => drop(host.run("importRecords", &args, Vec::new()).unwrap()),
            Batch::Lines { text, last } => {
                // In two pieces, so that the cursor has to carry something.
                let middle =
                    text[..text.floor_char_boundary(text.len() / 2)].rfind('\n').map_or(0, |at| at + 1);
                for (text, last) in [(&text[..middle], false), (&text[middle..], last)] {
                    let piece = host.call("import", json!({ "text": text, "cursor": cursor, "last": last }));
                    cursor = piece["cursor"].clone();
                }
            }
        }
    }
    // Only our own format can describe histories, and records that refer to each other.
    if format == Format::Purrsist {
        host.check_reopening();
        host.use_everything();
        host.must("add", json!({ "messages": "It still takes a message." }));
    }
}
