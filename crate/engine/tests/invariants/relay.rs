//! A relay as `docs/sync.md` describes it, which can be made to lose, repeat, reorder and roll back.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use fastrand::Rng;
use purrsist_engine::{Code, Error, Step};
use serde_json::{Value, json};

use crate::host::Host;

#[derive(Clone, Default)]
pub struct Blob {
    /// 0 until it is whole.
    position: u64,
    size: usize,
    pub pieces: BTreeMap<usize, Vec<u8>>,
}

impl Blob {
    pub fn is_whole(&self) -> bool {
        self.position > 0
    }
}

#[derive(Clone, Default)]
pub struct Contents {
    pass: Option<Value>,
    position: u64,
    pub blobs: BTreeMap<String, Blob>,
}

pub struct Relay {
    pub contents: Contents,
    /// In the largest request, and in the most blobs of one reply.
    pub limits: (usize, usize),
    pub requests: usize,
    now: u64,
    backups: Vec<Contents>,
    heard: Vec<Value>,
    said: Vec<Value>,
}

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

impl Relay {
    pub fn new() -> Self {
        let (backups, heard, said) = Default::default();
        Self {
            contents: Contents::default(),
            limits: (2 << 20, 1_000),
            requests: 0,
            now: 0,
            backups,
            heard,
            said,
        }
    }

    fn piece(&self, name: &str, start: usize) -> Option<Value> {
        let blob = self.contents.blobs.get(name).filter(|blob| blob.position > 0)?;
        Some(
            json!({ "name": name, "start": start, "size": blob.size, "bytes": BASE64.encode(blob.pieces.get(&start)?) }),
        )
    }

    /// Returns how many of the names it has dealt with.
    fn read(&self, names: &[Value], start: usize, reply: &mut Value) -> usize {
        for (n, name) in names.iter().take(self.limits.1).enumerate() {
            let piece = self.piece(name.as_str().unwrap(), if n == 0 { start } else { 0 });
            let is_part = piece.is_some() && self.contents.blobs[name.as_str().unwrap()].pieces.len() > 1;
            reply[if piece.is_some() { "pieces" } else { "names" }]
                .as_array_mut()
                .unwrap()
                .push(piece.unwrap_or(name.clone()));
            if is_part {
                return n + 1;
            }
        }
        names.len().min(self.limits.1)
    }

    fn put(&mut self, piece: &Value) {
        let [start, size] = ["start", "size"].map(|field| piece[field].as_u64().unwrap() as usize);
        let blob = self.contents.blobs.entry(piece["name"].as_str().unwrap().into()).or_default();
        if blob.position == 0 && start == 0 {
            *blob = Blob { size, ..Blob::default() };
        }
        let received = |blob: &Blob| blob.pieces.values().map(Vec::len).sum::<usize>();
        if blob.position == 0 && received(blob) == start {
            blob.pieces.insert(start, BASE64.decode(piece["bytes"].as_str().unwrap()).unwrap());
            if received(blob) == size {
                self.contents.position = (self.contents.position + 1).max(self.now * 1_000);
                blob.position = self.contents.position;
            }
        }
    }

    pub fn answer(&mut self, request: &Value) -> Value {
        assert!(request.to_string().len() <= self.limits.0);
        (self.now, self.requests) = (self.now + 1, self.requests + 1);
        let mut reply = json!({ "outcome": "done", "pieces": [], "names": [], "more": false });
        let blobs =
            self.contents.blobs.iter().filter(|(_, blob)| Some(blob.position) > request["after"].as_u64());
        let newer: BTreeMap<_, _> = blobs.map(|(name, blob)| (blob.position, json!(name))).collect();
        let (names, mut count): (Vec<_>, _) = (newer.values().cloned().collect(), usize::MAX);
        match request["verb"].as_str().unwrap() {
            _ if self.contents.pass.as_ref().is_some_and(|pass| *pass != request["pass"]) => {
                reply["outcome"] = "locked".into();
            }
            "get" => {
                _ = self.read(
                    &list(&request["names"]),
                    request["start"].as_u64().unwrap_or(0) as usize,
                    &mut reply,
                )
            }
            "list" => {
                count = 3 * self.limits.1;
                reply["names"] = names.iter().take(count).cloned().collect();
            }
            _ if !newer.is_empty() => {
                (reply["outcome"], count) = ("behind".into(), self.read(&names, 0, &mut reply))
            }
            "rekey" => {
                (self.contents.pass, self.contents.blobs) = (Some(request["next"].clone()), BTreeMap::new())
            }
            _ => {
                list(&request["names"])
                    .iter()
                    .for_each(|name| _ = self.contents.blobs.remove(name.as_str().unwrap()));
                for piece in list(&request["pieces"]) {
                    self.contents.pass = Some(request["pass"].clone());
                    self.put(&piece);
                }
            }
        }
        let whole = self.contents.blobs.iter().filter(|(_, blob)| blob.position > 0);
        let digest = whole.fold(0, |digest, (name, _)| digest ^ u128::from_str_radix(name, 16).unwrap());
        let last = newer.keys().nth(count - 1).filter(|_| count < newer.len());
        (reply["position"], reply["more"]) =
            ((*last.unwrap_or(&self.contents.position)).into(), last.is_some().into());
        (reply["digest"], reply["limit"]) = (format!("{digest:032x}").into(), self.limits.0.into());
        reply["now"] = (1_780_000_000_000 + self.now).into();
        reply
    }

    /// Answers as a bad relay on a bad network might. `None` is a reply that never comes.
    fn answer_badly(&mut self, request: &Value, random: &mut Rng) -> Option<Value> {
        let some_name = random.choice(self.contents.blobs.keys().cloned()).unwrap_or_default();
        match random.usize(..150) {
            0..3 => return None,
            3..6 => self.backups.push(self.contents.clone()),
            6 => self.contents = random.choice(&self.backups).cloned().unwrap_or_default(),
            7..9 => _ = self.contents.blobs.remove(&some_name),
            9 => {
                self.contents.blobs.get_mut(&some_name)?.pieces.values_mut().for_each(|piece| piece.reverse())
            }
            10..13 => _ = self.answer(&random.choice(&self.heard)?.clone()),
            13..15 => return random.choice(&self.said).cloned(),
            _ => {}
        }
        let mut reply = self.answer(request);
        self.heard.push(request.clone());
        self.said.push(reply.clone());
        let pieces = reply["pieces"].as_array_mut().unwrap();
        match random.usize(..30) {
            0 => return None,
            1..5 => random.shuffle(pieces),
            5..7 => pieces.extend_from_within(..),
            7..9 => pieces.retain(|_| random.bool()),
            _ => {}
        }
        Some(reply)
    }

    pub fn sync(&mut self, host: &mut Host) -> Result<Value, Error> {
        for n in 0..100_000 {
            let step = host.call("nextSync", json!({ "begins": n == 0 }), Vec::new())?;
            let Some(request) = step["request"].as_str() else { return Ok(step) };
            let reply = self.answer(&serde_json::from_str(request).unwrap());
            host.call("finishSync", json!({}), reply.to_string().into())?;
        }
        panic!("the sync does not end")
    }

    /// Syncs until something breaks. Returns whether the device was killed, before a commit of its store.
    pub fn sync_badly(&mut self, host: &mut Host, random: &mut Rng) -> bool {
        let mut commits_left = random.usize(..25);
        let mut run = |op, args: Value, data: String| {
            let output = host.run_with(op, &args, data.into(), |step| {
                commits_left = commits_left.saturating_sub(matches!(step, Step::Commit(_)).into());
                (commits_left == 0).then(|| Error::new(Code::StorageFailed, "Killed."))
            });
            output.map(|output| serde_json::from_str::<Value>(&output.json).unwrap())
        };
        let mut sync = || {
            for n in 0.. {
                let step = run("nextSync", json!({ "begins": n == 0 }), String::new())?;
                let request = step["request"].as_str().map(|request| serde_json::from_str(request).unwrap());
                let Some(reply) = request.and_then(|request| self.answer_badly(&request, random)) else {
                    break;
                };
                run("finishSync", json!({}), reply.to_string())?;
            }
            Ok(())
        };
        sync().is_err_and(|error: Error| {
            assert!(matches!(error.code, Code::StorageFailed | Code::RelayFailed), "{error:?}");
            error.code == Code::StorageFailed
        })
    }
}
