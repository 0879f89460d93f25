//! Keeping a relay and this store alike. The relay holds one sealed blob for each operation.
//!
//! Ordinarily a device reads the blobs past its cursor, and sends its outbox. Then the relay's digest must be that of
//! the store. If it is not, the relay has lost something or gone back, and the two are **compared** name by name. That
//! is also how a device begins, so nothing depends on what the relay says of its past.

mod comparison;
mod incoming;
mod outgoing;
mod wire;

use std::rc::Rc;

use comparison::Comparison;
use foldhash::HashSet;
use macro_rules_attribute::apply;
use outgoing::Upload;
use purrsist_cipher::Key;
use wire::{Opened, Outcome, Piece, Reply, Request, Verb, failed};

use crate::error::{Code, Error, Result};
use crate::index::Replica;
use crate::json::{Bytes, to_json};
use crate::log::head::Head;
use crate::log::sync_state::{Name, SyncState, Unsettled};

/// The largest request, if the relay takes that much.
const REQUEST_BYTES: usize = 1 << 20;
/// One sync gives up after this many comparisons, and after this many replies in a row that brought it no further.
const MOST_COMPARISONS: u32 = 4;
const MOST_FRUITLESS: u32 = 30;

#[apply(output)]
pub struct SyncStep {
    /// The body to post. Absent when this device and the relay agree.
    pub request: Option<String>,
    /// When they agree: a body that the relay answers once another device has written.
    pub listen: Option<String>,
    pub unsent: usize,
    /// Operations that have arrived, and need one that has not.
    pub waiting: usize,
    /// Something to tell the app, which does not stop the sync.
    #[cfg_attr(feature = "ts", ts(as = "Option<crate::error::Failure>", optional))]
    pub problem: Option<Error>,
}

/// What one handle knows of the relay. It may be lost at any moment, which costs a comparison at most.
#[derive(Default)]
pub struct Session {
    /// The store that it is about.
    identity: String,
    revision: u32,
    /// The keys that the relay has refused since the store last reached it with this `secret`.
    locked_out: Vec<Rc<Key>>,
    secret: String,
    asked: Option<Asked>,
    request_bytes: Option<usize>,
    /// The relay's digest, once it has no more to give.
    seen: Option<Name>,
    is_behind: bool,
    is_full: bool,
    /// The two digests when they last differed. Another handle may have been half way, so they must differ so twice.
    mismatch: Option<(Name, Name)>,
    comparison: Option<Comparison>,
    comparisons: u32,
    fruitless: u32,
    /// Blobs that cannot be applied yet, and those that have failed to open.
    held: Vec<Opened>,
    refused: HashSet<Name>,
    /// A large blob on its way up, and one on its way down.
    upload: Option<Upload>,
    download: Option<Piece>,
    problem: Option<Error>,
}

struct Asked {
    verb: Verb,
    key: Rc<Key>,
    /// The entries that are done if the relay takes the request, each with the number of its row in the outbox.
    entries: Vec<(u32, Name)>,
    /// How much of the upload it has then.
    uploaded: Option<usize>,
}

/// How many changes the relay may lack.
pub fn unsent(replica: &Replica) -> usize {
    match replica.log.tracking_key().and(replica.log.head.sync.as_ref()) {
        Some(state) => state.unsent,
        None => replica.index.entries.count().max(replica.log.head.sync.iter().count()),
    }
}

impl Session {
    pub fn begin(&mut self) {
        (self.seen, self.mismatch, self.is_full, self.comparisons, self.fruitless) =
            (None, None, false, 0, 0);
    }

    /// Starts afresh if the store was cleared, evicted or restored. Otherwise what it lacks would pass for erased.
    pub fn follow(&mut self, head: &Head) {
        if !self.identity.is_empty() && self.identity != head.identity || head.revision < self.revision {
            *self = Self::default();
        }
        let secret = head.sync.as_ref().map_or("", |state| &state.secret);
        if self.secret != secret {
            (self.secret, self.locked_out) = (secret.to_owned(), Vec::new());
        }
        (self.identity, self.revision) = (head.identity.clone(), head.revision);
    }

    pub fn due_to_settle(&self, replica: &Replica) -> Option<Unsettled> {
        self.seen.and(replica.log.tracking_key()).and(replica.log.head.sync.as_ref())?.unsettled
    }

    /// The keys that the relay may have. An old one counts only until the relay has been reached with the new.
    fn keys(replica: &Replica) -> Result<Vec<Rc<Key>>> {
        let vault = &replica.log.port.vault;
        let key = vault.key.clone().ok_or_else(|| Error::invalid("sync: it needs the `key` option."))?;
        let last = replica.log.head.sync.as_ref().map(|state| &*state.secret).filter(|it| !it.is_empty());
        if last == Some(key.secret()) {
            return Ok(vec![key]);
        }
        Ok([key].into_iter().chain(last.map(Key::new).map(Rc::new)).chain(vault.previous.clone()).collect())
    }

    /// `None` if something was done without the relay, so that it must be asked again.
    pub async fn next(&mut self, replica: &mut Replica, has_llm: bool) -> Result<Option<SyncStep>> {
        if self.fruitless > MOST_FRUITLESS || self.comparisons > MOST_COMPARISONS {
            return Err(failed("The relay does not keep what it is given. Nothing is lost on this device."));
        }
        let is_refused = |key: &Rc<Key>| self.locked_out.iter().any(|other| other.secret() == key.secret());
        let Some(key) = Self::keys(replica)?.into_iter().find(|key| !is_refused(key)) else {
            self.locked_out.clear();
            let cause = "The relay has another key for this user. Open the memory with that as `key`, and with this one as \
                         `previousKey`. If the relay's key is lost or outdated, empty the relay with the server's `deleteUser`.";
            return Err(Error::new(Code::WrongKey, cause));
        };
        let mut asked = Asked { verb: Verb::Exchange, key, entries: Vec::new(), uploaded: None };
        let request = if let Some(part) = &self.download {
            let start = Some(part.bytes.0.len());
            Some(Request { verb: Verb::Get, names: vec![part.name], start, ..Request::default() })
        } else if replica.log.tracking_key().is_some() {
            self.comparison = None;
            self.exchange(replica, &mut asked, has_llm).await?
        } else {
            self.compare(replica, &asked.key).await?
        };
        let Some(request) = request else { return Ok(None) };
        asked.verb = request.verb;
        let body = to_json(&Request {
            pass: Bytes(asked.key.pass().into()),
            handle: replica.name.clone(),
            ..request
        });
        let (request, listen) =
            if asked.verb == Verb::Wait { (None, Some(body)) } else { (Some(body), None) };
        self.asked = request.is_some().then_some(asked);
        let (unsent, waiting, problem) = (unsent(replica), self.held.len(), self.problem.take());
        Ok(Some(SyncStep { request, listen, unsent, waiting, problem }))
    }

    async fn exchange(
        &mut self,
        replica: &mut Replica,
        asked: &mut Asked,
        has_llm: bool,
    ) -> Result<Option<Request>> {
        let state = replica.log.head.sync.clone().unwrap_or_default();
        let pull = Request { after: state.cursor, ..Request::default() };
        // The first reply says how much a request may hold.
        if self.is_behind || self.request_bytes.is_none() || state.unsettled.is_some() {
            return Ok(Some(pull));
        }
        let held = self.held.iter().fold(Name::default(), |digest, blob| digest ^ blob.name);
        if self.seen == Some(state.digest ^ held) {
            if state.unsent == 0 {
                return Ok(Some(Request { verb: Verb::Wait, digest: self.seen, ..pull }));
            }
            // Another device has made the same removals.
            let mut transaction = replica.transaction();
            replica.empty_outbox(&mut transaction).await?;
            return replica.commit(transaction).await.map(|()| None);
        }
        if state.unsent > 0 {
            return Ok(self
                .push(replica, asked, has_llm)
                .await?
                .map(|push| Request { after: state.cursor, ..push }));
        }
        let mismatch = self.seen.map(|seen| (seen, state.digest));
        if mismatch.is_none() || self.mismatch != mismatch {
            self.mismatch = mismatch;
            return Ok(Some(pull));
        }
        let mut transaction = replica.transaction();
        transaction.head.sync = Some(SyncState { is_tracked: false, ..state });
        replica.commit(transaction).await.map(|()| None)
    }

    /// What a request may hold, before base64.
    fn room(&self) -> usize {
        self.request_bytes.unwrap_or(0).clamp(1_024, REQUEST_BYTES) * 3 / 4 - 400
    }

    /// Takes the answer to `listen`, which is that of a pull. However late it is, the digests will show that.
    pub async fn hear(&mut self, replica: &mut Replica, reply: &[u8]) -> Result<()> {
        self.follow(&replica.log.head);
        self.begin();
        let key = replica.log.tracking_key().filter(|_| self.download.is_none());
        self.asked = key.map(|key| Asked { verb: Verb::Exchange, key, entries: Vec::new(), uploaded: None });
        self.finish(replica, reply).await
    }

    /// Takes the reply to the last request. Nothing of the session changes before the commit, which may have to be made
    /// again.
    pub async fn finish(&mut self, replica: &mut Replica, reply: &[u8]) -> Result<()> {
        self.follow(&replica.log.head);
        let Some(asked) = &self.asked else { return Ok(()) };
        let (verb, reply) = (asked.verb, Reply::read(reply)?);
        self.request_bytes = Some(reply.limit);
        let went_on = match (reply.outcome, verb) {
            (Outcome::Locked, _) => {
                // If an old key is refused, another device may just have given the relay the new one.
                let (mut locked_out, own) =
                    (std::mem::take(&mut self.locked_out), &replica.log.port.vault.key);
                locked_out.retain(|key| own.as_ref().is_none_or(|own| own.secret() != key.secret()));
                locked_out.push(asked.key.clone());
                *self = Self { locked_out, secret: std::mem::take(&mut self.secret), ..Self::default() };
                true
            }
            (Outcome::Full, _) if self.is_full => return Err(full()),
            (Outcome::Full, _) => !std::mem::replace(&mut self.is_full, true),
            (_, Verb::List) => {
                self.comparison.as_mut().map_or(Ok(false), |comparison| comparison.listed(reply))?
            }
            (outcome, Verb::Rekey) => {
                self.comparison = None;
                if outcome == Outcome::Done {
                    *self = Self { comparisons: self.comparisons, ..Self::default() };
                }
                true
            }
            _ => self.receive(replica, reply).await?,
        };
        (self.asked, self.fruitless) = (None, if went_on { 0 } else { self.fruitless + 1 });
        self.follow(&replica.log.head);
        Ok(())
    }
}

fn full() -> Error {
    Error::new(
        Code::StorageFull,
        "The relay has no room for this user. Erase something, or raise PURRSIST_MAX_SYNC_BYTES.",
    )
}
