//! Adds to a memory in a file, reopens it and searches: `cargo run -p purrsist-engine --example remember`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use purrsist_engine::serde_json::{self, json};
use purrsist_engine::{Batch, Code, Error, Memory, MemoryStore, Options, Range, Store};

/// Writes the whole file for each commit, and serves one handle. For more, put a database behind [`Store`].
struct FileStore {
    path: PathBuf,
    saved: MemoryStore,
}

impl FileStore {
    fn open(path: &Path) -> io::Result<Self> {
        let entries: Vec<_> =
            if path.exists() { serde_json::from_slice(&fs::read(path)?)? } else { Vec::new() };
        Ok(Self { path: path.into(), saved: MemoryStore { entries: entries.into_iter().collect() } })
    }

    /// Renaming is atomic, so a crash leaves the old file or the new one.
    fn save(&self, next: &MemoryStore) -> io::Result<()> {
        let draft = self.path.with_extension("draft");
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec(&Vec::from_iter(&next.entries))?)?;
        file.sync_all()?;
        fs::rename(draft, &self.path)
    }
}

impl Store for FileStore {
    fn get(&mut self, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>, Error> {
        self.saved.get(keys)
    }

    fn scan(&mut self, range: Range) -> Result<Vec<(Vec<u8>, Vec<u8>)>, Error> {
        self.saved.scan(range)
    }

    fn commit(&mut self, batch: Batch) -> Result<bool, Error> {
        let mut next = self.saved.clone();
        if !next.commit(batch)? {
            return Ok(false);
        }
        self.save(&next).map_err(|cause| Error::new(Code::StorageFailed, cause.to_string()))?;
        self.saved = next;
        Ok(true)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::temp_dir().join(format!("purrsist-example-{}.json", std::process::id()));

    let mut memory = Memory::open(FileStore::open(&path)?, Options::default())?;
    memory.add(json!([
        { "role": "user", "content": "I moved to Chengdu last month." },
        { "role": "assistant", "content": "How do you like the food?" },
        { "role": "user", "content": "I love it, and so does my cat Miso." },
    ]))?;
    drop(memory);

    let mut memory = Memory::open(FileStore::open(&path)?, Options::default())?;
    let found = memory.search("Where did I move?")?;
    fs::remove_file(path)?;

    let best = &found["results"][0];
    println!("{} said {} at {}", best["role"], best["text"], best["at"]);
    assert_eq!(best["text"], "I moved to Chengdu last month.");
    Ok(())
}
