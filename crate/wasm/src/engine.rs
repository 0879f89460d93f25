//! One engine, stepped from JavaScript: `start` a command, then `resume` it with the store's answers.
//!
//! Every export is synchronous. A trap inside an `async` export would leave its promise pending for ever
//! and surface as an uncaught exception; here it is thrown at the caller, who can report it.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use purrsist_engine::{Answer, Batch, Code, Command, Engine, Error, Output, Range, Step};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;

use crate::thrown;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Request {
    Get { keys: Vec<ByteBuf> },
    Scan { range: Range },
    Commit { batch: Batch },
    Done { json: String, data: ByteBuf, changed: bool, records: Option<String> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Reply {
    Values(Vec<Option<ByteBuf>>),
    Entries(Vec<(ByteBuf, ByteBuf)>),
    Committed(bool),
    Failed { code: String, message: String },
}

impl Reply {
    fn into_answer(self) -> Result<Answer, Error> {
        match self {
            Self::Values(all) => {
                Ok(Answer::Values(all.into_iter().map(|v| v.map(ByteBuf::into_vec)).collect()))
            }
            Self::Entries(all) => {
                Ok(Answer::Entries(all.into_iter().map(|(k, v)| (k.into_vec(), v.into_vec())).collect()))
            }
            Self::Committed(matched) => Ok(Answer::Committed(matched)),
            Self::Failed { code, message } => {
                Err(Error::new(Code::parse(&code).unwrap_or(Code::StorageFailed), message))
            }
        }
    }
}

#[derive(Default)]
struct Mailbox {
    request: Cell<Option<Request>>,
    answer: Cell<Option<Result<Answer, Error>>>,
}

/// A `Run` borrows its engine, and a future is the safe way to keep both between two calls.
type Running = Pin<Box<dyn Future<Output = (Box<Engine>, Result<Output, Error>)>>>;

async fn run(
    mut engine: Box<Engine>,
    command: Command,
    mail: Rc<Mailbox>,
) -> (Box<Engine>, Result<Output, Error>) {
    let mut run = engine.start(command);
    let result = loop {
        mail.request.set(Some(match run.step() {
            Step::Read(keys) => Request::Get { keys: keys.into_iter().map(ByteBuf::from).collect() },
            Step::Scan(range) => Request::Scan { range },
            Step::Commit(batch) => Request::Commit { batch },
            Step::Done(result) => break result,
        }));
        run.answer(poll_fn(|_| mail.answer.take().map_or(Poll::Pending, Poll::Ready)).await);
    };
    drop(run);
    (engine, result)
}

/// An engine that runs one command at a time.
#[wasm_bindgen]
pub struct EngineHandle {
    idle: Option<Box<Engine>>,
    running: Option<Running>,
    mail: Rc<Mailbox>,
}

#[wasm_bindgen]
impl EngineHandle {
    /// `zone` maps epoch milliseconds to that moment's offset from UTC, in seconds.
    #[wasm_bindgen(constructor)]
    pub fn new(config: &str, seed: &[u8], zone: js_sys::Function) -> Result<EngineHandle, JsValue> {
        let seed = seed.try_into().map_err(|_| misuse("the seed must have 16 bytes"))?;
        let zone = move |at: i64| {
            let offset = zone.call1(&JsValue::NULL, &(at as f64).into());
            offset.ok().and_then(|seconds| seconds.as_f64()).unwrap_or(0.0) as i32
        };
        let engine = Engine::new(config, seed, Box::new(zone)).map_err(thrown)?;
        Ok(Self { idle: Some(Box::new(engine)), running: None, mail: Rc::default() })
    }

    /// Begins a command, and returns its first request or its result.
    pub fn start(&mut self, op: String, args: String, data: Vec<u8>, now: f64) -> Result<JsValue, JsValue> {
        let engine = self.idle.take().ok_or_else(|| misuse("a command is already running"))?;
        let command = Command { op, args, data, now: now as i64 };
        self.running = Some(Box::pin(run(engine, command, self.mail.clone())));
        self.advance()
    }

    /// Answers the last request, and returns the next one or the command's result.
    pub fn resume(&mut self, reply: JsValue) -> Result<JsValue, JsValue> {
        self.mail.answer.set(Some(match serde_wasm_bindgen::from_value::<Reply>(reply) {
            Ok(reply) => reply.into_answer(),
            Err(cause) => Err(Error::new(
                Code::StorageFailed,
                format!("The store's answer does not follow the Store interface: {cause}"),
            )),
        }));
        self.advance()
    }

    fn advance(&mut self) -> Result<JsValue, JsValue> {
        let running = self.running.as_mut().ok_or_else(|| misuse("no command is running"))?;
        let request = match running.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => {
                self.mail.request.take().ok_or_else(|| misuse("the command asked for nothing"))?
            }
            Poll::Ready((engine, result)) => {
                self.running = None;
                self.idle = Some(engine);
                let Output { json, data, changed, records } = result.map_err(thrown)?;
                Request::Done { json, data: data.into(), changed, records }
            }
        };
        Ok(serde_wasm_bindgen::to_value(&request)?)
    }
}

fn misuse(what: &str) -> JsValue {
    thrown(Error::new(Code::Internal, format!("The engine was driven wrongly: {what}. Please report this.")))
}
