//! `Memory`, as a native program uses it.

use purrsist_engine::{Code, Embedder, Error, Memory, MemoryStore, Options};
use serde_json::json;

/// Knows two topics. With `extra` numbers, its vectors are too long.
struct Topics {
    extra: usize,
}

impl Embedder for Topics {
    fn id(&self) -> &str {
        "topics"
    }

    fn dimensions(&self) -> usize {
        3
    }

    fn embed(&mut self, texts: &[String]) -> Result<Vec<Vec<f32>>, Error> {
        let vector = |text: &String| {
            let about = |words: [&str; 2]| f32::from(words.iter().any(|word| text.contains(word)));
            [vec![about(["cello", "instrument"]), about(["soup", "food"]), 0.1], vec![0.0; self.extra]]
                .concat()
        };
        Ok(texts.iter().map(vector).collect())
    }
}

fn filled(options: Options) -> Memory<MemoryStore> {
    let mut memory = Memory::open(MemoryStore::default(), options).unwrap();
    for (id, content) in [("music", "I play the cello"), ("dinner", "We had soup")] {
        let args = json!({ "messages": { "id": id, "content": content }, "options": { "conversation": id } });
        memory.call("add", args).unwrap();
    }
    memory
}

#[test]
fn vectors_are_made_when_idle_and_find_by_meaning_after_reopening() {
    let options = || Options::default().embedder(Topics { extra: 0 });
    let mut memory = filled(options());
    assert_eq!(memory.search("instrument").unwrap()["pending"], 2);
    memory.idle().unwrap();

    let mut memory = Memory::open(memory.close(), options()).unwrap();
    for (query, id) in [("instrument", "music"), ("food", "dinner")] {
        let found = memory.search(query).unwrap();
        assert_eq!((&found["results"][0]["id"], &found["pending"]), (&json!(id), &json!(0)));
        assert_eq!(memory.call("nearest", json!({ "text": query })).unwrap()[0]["id"], id);
    }
    let asked = json!({ "messages": "Which instrument?", "options": { "conversation": "new" } });
    memory.call("add", asked).unwrap();
    assert_eq!(
        memory.call("window", json!({ "conversation": "new" })).unwrap()["recalled"][0]["id"],
        "music"
    );
}

#[test]
fn a_faulty_embedder_fails_idle_and_leaves_keywords_working() {
    let mut memory = filled(Options::default().embedder(Topics { extra: 1 }));
    assert_eq!(memory.idle().unwrap_err().code, Code::EmbedderFailed);
    assert_eq!(memory.search("soup").unwrap()["results"][0]["id"], "dinner");
}

#[test]
fn every_handle_makes_ids_of_its_own_and_reads_times_in_its_zone() {
    let add = || {
        let mut memory =
            Memory::open(MemoryStore::default(), Options::default().time_zone(|_| 3600)).unwrap();
        let id =
            memory.add(json!({ "content": "hello", "at": "2026-03-04T10:00" })).unwrap()["ids"][0].take();
        assert_eq!(memory.call("get", json!({ "id": id })).unwrap()["at"], "2026-03-04T09:00:00.000Z");
        id.as_str().unwrap().rsplit('-').next().unwrap().to_owned()
    };
    assert_ne!(add(), add());
}

#[test]
fn wrong_arguments_are_errors() {
    let mut memory = filled(Options::default().embedder(Topics { extra: 0 }));
    for op in ["search", "window", "nearest", "add"] {
        for args in [json!("soup"), json!({}), json!({ "query": "soup", "options": { "limt": 1 } })] {
            assert_eq!(memory.call(op, args).unwrap_err().code, Code::InvalidArgument, "{op}");
        }
    }
}
