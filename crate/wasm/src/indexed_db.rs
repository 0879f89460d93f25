//! The `Store` contract on IndexedDB: one database, with one object store of binary keys and values.
//!
//! Keys and values stay JavaScript objects throughout; none is copied into linear memory to be stored.

use std::cell::RefCell;
use std::rc::Rc;

use idb::{DatabaseEvent, Factory, KeyRange, ObjectStore, ObjectStoreParams, Query, Request, Transaction};
use js_sys::{Array, Function, Object, Promise, Reflect, Uint8Array};
use purrsist_engine::{Code, Error};
use serde::Deserialize;
use serde_wasm_bindgen::preserve;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::{DomException, IdbDatabase, IdbTransaction};

use crate::thrown;

const RECORDS: &str = "records";

#[wasm_bindgen]
extern "C" {
    /// An `IDBDatabase`. Neither `idb` nor stable `web-sys` can pass a transaction's durability.
    type Durable;
    #[wasm_bindgen(method, catch)]
    fn transaction(
        this: &Durable,
        store: &str,
        mode: &str,
        options: &Object,
    ) -> Result<IdbTransaction, JsValue>;
}

#[derive(Deserialize)]
struct Bytes(#[serde(with = "preserve")] Uint8Array);

#[derive(Deserialize)]
struct Range {
    start: Bytes,
    end: Bytes,
    limit: u32,
}

#[derive(Deserialize)]
struct Guard {
    key: Bytes,
    value: Option<Bytes>,
}

/// Flat, because serde buffers a tagged enum and could then not preserve the JavaScript objects.
#[derive(Deserialize)]
struct Write {
    key: Option<Bytes>,
    value: Option<Bytes>,
    start: Option<Bytes>,
    end: Option<Bytes>,
}

#[derive(Deserialize)]
struct Batch {
    guard: Guard,
    writes: Vec<Write>,
}

/// What the browser threw.
struct Failure(JsValue);

impl From<JsValue> for Failure {
    fn from(value: JsValue) -> Self {
        Self(value)
    }
}

impl From<idb::Error> for Failure {
    fn from(error: idb::Error) -> Self {
        match error {
            idb::Error::DomException(exception) => Self(exception.into()),
            idb::Error::AddFailed(value)
            | idb::Error::UpdateFailed(value)
            | idb::Error::IndexedDbOpenFailed(value) => Self(value),
            other => Self(other.to_string().into()),
        }
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(value): Failure) -> Self {
        let (name, detail) = match value.dyn_ref::<DomException>() {
            Some(exception) => (exception.name(), format!("{}: {}", exception.name(), exception.message())),
            None => (String::new(), value.as_string().unwrap_or_else(|| format!("{value:?}"))),
        };
        let (code, advice) = match name.as_str() {
            "QuotaExceededError" => {
                (Code::StorageFull, "This site's storage is full. Erase something, or free disk space")
            }
            "VersionError" => {
                (Code::FormatTooNew, "A newer purrsist wrote this database. Upgrade the package")
            }
            _ => (
                Code::StorageFailed,
                "IndexedDB failed. Try again, or use storage: \"memory\" where it is blocked",
            ),
        };
        thrown(Error::new(code, format!("{advice} ({detail}).")))
    }
}

struct Connection {
    name: String,
    database: RefCell<Option<IdbDatabase>>,
}

impl Connection {
    async fn connect(&self) -> Result<IdbDatabase, Failure> {
        let mut request = Factory::new()?.open(&self.name, Some(1))?;
        request.on_upgrade_needed(|event| {
            // If this fails, the first transaction reports the missing object store.
            let _ = event.database().and_then(|db| db.create_object_store(RECORDS, ObjectStoreParams::new()));
        });
        let database = IdbDatabase::from(request.await?);
        // An open connection would block whoever deletes or upgrades the database.
        let close: Function = Reflect::get(&database, &"close".into())?.unchecked_into();
        database.set_onversionchange(Some(close.bind0(&database).unchecked_ref()));
        self.disconnect();
        self.database.replace(Some(database.clone()));
        Ok(database)
    }

    fn disconnect(&self) {
        if let Some(database) = self.database.take() {
            database.close();
        }
    }

    /// Begins a transaction, on a new connection if the last one was closed or dropped.
    async fn begin(&self, mode: &str) -> Result<(IdbTransaction, ObjectStore), Failure> {
        let options = Object::new();
        Reflect::set(&options, &"durability".into(), &"strict".into())?;
        let on =
            |database: &IdbDatabase| database.unchecked_ref::<Durable>().transaction(RECORDS, mode, &options);
        let begun = self.database.borrow().as_ref().and_then(|database| on(database).ok());
        let transaction = match begun {
            Some(transaction) => transaction,
            None => on(&self.connect().await?)?,
        };
        let records = Transaction::from(transaction.clone()).object_store(RECORDS)?;
        Ok((transaction, records))
    }

    /// Safari fails the requests of a lost connection without closing it, so any failure ends ours.
    async fn attempt(
        &self,
        work: impl Future<Output = Result<JsValue, Failure>>,
    ) -> Result<JsValue, Failure> {
        work.await.inspect_err(|_| self.disconnect())
    }

    /// A read is safe to repeat. A commit is not: the engine finds out whether it took effect.
    async fn read(&self, work: impl AsyncFn() -> Result<JsValue, Failure>) -> Result<JsValue, JsValue> {
        match self.attempt(work()).await {
            Ok(value) => Ok(value),
            Err(_) => Ok(self.attempt(work()).await?),
        }
    }

    async fn get(&self, keys: &Array) -> Result<JsValue, Failure> {
        let (transaction, records) = self.begin("readonly").await?;
        let requests = keys.iter().map(|key| records.get(key)).collect::<Result<Vec<_>, _>>()?;
        ended(&transaction).await?;
        Ok(requests.iter().map(Request::result).collect::<Result<Array, _>>()?.into())
    }

    async fn scan(&self, range: &Range) -> Result<JsValue, Failure> {
        // IndexedDB takes a limit of 0 to mean no limit.
        let Some(query) = between(&range.start, &range.end)?.filter(|_| range.limit > 0) else {
            return Ok(Array::new().into());
        };
        let (transaction, records) = self.begin("readonly").await?;
        let keys = records.get_all_keys(Some(query.clone()), Some(range.limit))?;
        let values = records.get_all(Some(query), Some(range.limit))?;
        ended(&transaction).await?;
        let (keys, values): (Array, Array) =
            (keys.result()?.unchecked_into(), values.result()?.unchecked_into());
        let entries = keys.iter().zip(values).map(|(key, value)| Array::of2(&Uint8Array::new(&key), &value));
        Ok(entries.collect::<Array>().into())
    }

    async fn commit(&self, batch: &Batch) -> Result<JsValue, Failure> {
        let (transaction, records) = self.begin("readwrite").await?;
        let held = records.get(JsValue::from(&batch.guard.key.0))?.await?;
        let held = held.map(|value| Uint8Array::new(&value).to_vec());
        if held != batch.guard.value.as_ref().map(|value| value.0.to_vec()) {
            return Ok(false.into());
        }
        if let Err(failure) = batch.writes.iter().try_for_each(|write| apply(&records, write)) {
            // Left alone, the transaction would commit the writes before the one that failed.
            let _ = transaction.abort();
            return Err(failure);
        }
        ended(&transaction).await?;
        Ok(true.into())
    }
}

fn apply(records: &ObjectStore, write: &Write) -> Result<(), Failure> {
    match write {
        Write { key: Some(key), value: Some(Bytes(value)), .. } => {
            // Storing a view would store the whole buffer behind it.
            let whole = value.byte_length() == value.buffer().byte_length();
            let value = if whole { value.clone() } else { value.slice(0, value.length()) };
            records.put(&value, Some(&key.0))?;
        }
        Write { key: Some(key), .. } => drop(records.delete(JsValue::from(&key.0))?),
        Write { start: Some(start), end: Some(end), .. } => {
            if let Some(query) = between(start, end)? {
                records.delete(query)?;
            }
        }
        _ => return Err(Failure("a write names neither a key nor a range".into())),
    }
    Ok(())
}

/// The keys from `start` up to `end`, or `None` for an empty range, which IndexedDB refuses.
fn between(start: &Bytes, end: &Bytes) -> Result<Option<Query>, Failure> {
    if start.0.to_vec() >= end.0.to_vec() {
        return Ok(None);
    }
    Ok(Some(KeyRange::bound(&start.0, &end.0, Some(false), Some(true))?.into()))
}

/// Waits for a transaction's end. `idb`'s own future drops the reason for an abort, such as a full quota.
async fn ended(transaction: &IdbTransaction) -> Result<(), Failure> {
    let end = Promise::new(&mut |complete, abort| {
        transaction.set_oncomplete(Some(&complete));
        transaction.set_onabort(Some(&abort));
    });
    match JsFuture::from(end).await {
        Ok(_) => Ok(()),
        Err(_) => Err(Failure(transaction.error().map_or("the transaction was aborted".into(), Into::into))),
    }
}

/// A store in the IndexedDB database of the given name. It connects when first used.
#[wasm_bindgen]
pub struct IndexedDbStore(Rc<Connection>);

#[wasm_bindgen]
impl IndexedDbStore {
    #[wasm_bindgen(constructor)]
    pub fn new(name: String) -> IndexedDbStore {
        Self(Rc::new(Connection { name, database: RefCell::default() }))
    }

    pub fn get(&self, keys: Array) -> Promise {
        let connection = self.0.clone();
        future_to_promise(async move { connection.read(async || connection.get(&keys).await).await })
    }

    pub fn scan(&self, range: JsValue) -> Promise {
        let connection = self.0.clone();
        future_to_promise(async move {
            let range = serde_wasm_bindgen::from_value(range)?;
            connection.read(async || connection.scan(&range).await).await
        })
    }

    pub fn commit(&self, batch: JsValue) -> Promise {
        let connection = self.0.clone();
        future_to_promise(async move {
            let batch = serde_wasm_bindgen::from_value(batch)?;
            Ok(connection.attempt(connection.commit(&batch)).await?)
        })
    }

    pub fn close(&self) {
        self.0.disconnect();
    }
}
