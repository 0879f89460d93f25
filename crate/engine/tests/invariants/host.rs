//! A native host: an engine, a store that several may share, and an embedder that hashes words.

use std::cell::RefCell;
use std::rc::Rc;

use purrsist_engine::{Answer, Command, Engine, Error, MemoryStore, Output, Step, Store, Write, build_graph};
use serde_json::{Value, json};

pub const DIMENSIONS: usize = 32;
pub type Shared = Rc<RefCell<MemoryStore>>;

pub struct Host {
    pub engine: Engine,
    pub store: Shared,
    pub now: i64,
    /// How many values it has stored.
    pub puts: usize,
    dimensions: usize,
}

fn embed(texts: &Value, dimensions: usize) -> Vec<u8> {
    let vector = |text: &Value| {
        let mut sum = vec![0.0f32; dimensions];
        for word in text.as_str().unwrap().split_whitespace() {
            let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh64::xxh64(word.as_bytes(), 0));
            sum.iter_mut().for_each(|value| *value += random.f32() - 0.5);
        }
        sum
    };
    texts.as_array().unwrap().iter().flat_map(vector).flat_map(f32::to_le_bytes).collect()
}

impl Host {
    pub fn new() -> Self {
        Self::open(&Shared::default(), json!({}))
    }

    pub fn open(store: &Shared, config: Value) -> Self {
        Self::with_dimensions(store, config, DIMENSIONS)
    }

    pub fn with_dimensions(store: &Shared, mut config: Value, dimensions: usize) -> Self {
        thread_local!(static HANDLES: std::cell::Cell<u128> = const { std::cell::Cell::new(0) });
        config["embedder"] = true.into();
        let seed = HANDLES.replace(HANDLES.get() + 1).to_le_bytes();
        let engine = Engine::new(&config.to_string(), seed, Box::new(|_| 0)).unwrap();
        let mut host = Self { engine, store: store.clone(), now: 1_780_000_000_000, puts: 0, dimensions };
        host.ok("useEmbedder", json!({ "id": "hashed", "dimensions": dimensions }));
        host
    }

    /// Another handle on the same store.
    pub fn another(&self) -> Self {
        Self { now: self.now, ..Self::with_dimensions(&self.store, json!({}), self.dimensions) }
    }

    /// Runs a command. `before` sees each step first, and may answer it with an error.
    pub fn run_with(
        &mut self,
        op: &str,
        args: &Value,
        data: Vec<u8>,
        mut before: impl FnMut(&Step) -> Option<Error>,
    ) -> Result<Output, Error> {
        self.now += 1;
        let mut run =
            self.engine.start(Command { op: op.into(), args: args.to_string(), data, now: self.now });
        loop {
            let step = run.step();
            let refusal = before(&step);
            let mut store = self.store.borrow_mut();
            run.answer(match (step, refusal) {
                (Step::Done(result), _) => return result,
                (_, Some(error)) => Err(error),
                (Step::Read(keys), _) => store.get(&keys).map(Answer::Values),
                (Step::Scan(range), _) => store.scan(range).map(Answer::Entries),
                (Step::Commit(batch), _) => {
                    self.puts +=
                        batch.writes.iter().filter(|write| matches!(write, Write::Put { .. })).count();
                    store.commit(batch).map(Answer::Committed)
                }
            });
        }
    }

    pub fn call(&mut self, op: &str, args: Value, data: Vec<u8>) -> Result<Value, Error> {
        self.run_with(op, &args, data, |_| None).map(|output| serde_json::from_str(&output.json).unwrap())
    }

    pub fn ok(&mut self, op: &str, args: Value) -> Value {
        self.call(op, args, Vec::new()).unwrap()
    }

    pub fn add(&mut self, id: &str, text: &str) {
        self.ok("add", json!({ "messages": [{ "id": id, "content": text }] }));
    }

    pub fn ids(&mut self) -> Vec<String> {
        ids(&self.ok("list", json!({ "options": { "limit": 10_000 } }))["items"])
    }

    pub fn search(&mut self, query: &str, options: Value) -> Value {
        let mut first = self.ok("search", json!({ "query": query, "options": options }));
        let Some(texts) = first.get_mut("need").map(|need| need["texts"].take()) else { return first };
        self.call(
            "search",
            json!({ "query": query, "options": options, "embedded": texts }),
            embed(&texts, self.dimensions),
        )
        .unwrap()
    }

    /// Pulls a job and performs it, but does not hand it back yet.
    pub fn begin(&mut self, lane: &str) -> Option<Vec<u8>> {
        let output = self.run_with("nextJob", &json!({ "lane": lane }), Vec::new(), |_| None).unwrap();
        let job: Value = serde_json::from_str(&output.json).unwrap();
        match job["status"].as_str().unwrap() {
            "embed" => Some(embed(&job["texts"], self.dimensions)),
            "graph" => Some(build_graph(&output.data).unwrap()),
            _ => None,
        }
    }

    pub fn finish(&mut self, lane: &str, data: Vec<u8>) {
        self.call("finishJob", json!({ "lane": lane }), data).unwrap();
    }

    pub fn idle(&mut self) {
        for lane in ["embed", "graph"] {
            while let Some(data) = self.begin(lane) {
                self.finish(lane, data);
            }
        }
        while self.ok("snapshot", json!({})) == true {}
    }

    pub fn store_holds(&self, text: &str) -> bool {
        let holds = |bytes: &Vec<u8>| bytes.windows(text.len()).any(|window| window == text.as_bytes());
        self.store.borrow().entries.iter().any(|(key, value)| holds(key) || holds(value))
    }
}

pub fn ids(items: &Value) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect()
}

/// A sentence of made-up words.
pub fn sentence(random: &mut fastrand::Rng) -> String {
    let word = |random: &mut fastrand::Rng| {
        [(); 2]
            .map(|()| random.choice(["ka", "lomi", "ter", "vu", "sabo", "nix", "dro", "pel", "yam"]).unwrap())
            .concat()
    };
    (0..random.usize(3..9)).map(|_| word(random)).collect::<Vec<_>>().join(" ")
}
