//! The head of an encrypted store, and moving a store to a new key.
//!
//! The head says which keys the other values may still have. So the move can stop after any commit, and goes on with the
//! new key alone.

use std::rc::Rc;

use macro_rules_attribute::apply;
use purrsist_cipher::{Key, Purpose};
use serde_json::json;

use super::head::{self, FORMAT, Head};
use super::table::{Row, Table};
use super::{Log, Writes};
use crate::error::Result;
use crate::json::{self, Bytes, to_json};
use crate::store::vault::Holds;
use crate::store::{Range, Write};

/// How many values one commit seals anew: fewer of those that may be large.
const VALUES: u32 = 512;
const LARGE_VALUES: u32 = 16;

/// Some values are not yet sealed with the head's key.
#[apply(stored)]
#[derive(Debug, Default)]
pub struct Resealing {
    /// They are those from this place on.
    next: Bytes,
    plain: bool,
    secrets: Vec<String>,
}

/// An encrypted head. It also has `format`, so that any version can tell that it is no damaged one.
#[apply(stored)]
struct Envelope {
    sealed: Bytes,
    format: u32,
    deletions: u32,
}

fn envelope(bytes: &[u8]) -> Option<Envelope> {
    let envelope: Envelope = json::decode(Some(bytes).filter(|bytes| bytes.starts_with(b"{\"sealed\":"))?)?;
    Some(envelope).filter(|envelope| envelope.format == FORMAT)
}

/// The count of deletions in an encrypted head. Deleting a user needs no key.
pub fn deletions(bytes: &[u8]) -> u32 {
    envelope(bytes).map_or(0, |envelope| envelope.deletions)
}

impl Log {
    /// Reads a head, and tells the vault what to expect of the other values.
    pub fn open_head(&self, bytes: Option<&[u8]>) -> Result<Head> {
        let vault = &self.port.vault;
        vault.expect(Holds::Anything);
        let Some(bytes) = bytes else { return Ok(Head::default()) };
        let (mut head, used) = match envelope(bytes) {
            None => (Head::decode(bytes)?, None),
            Some(Envelope { sealed: Bytes(sealed), .. }) => {
                let open = |key: &Key| key.open(Purpose::Store, head::KEY, sealed.clone());
                match vault.keys().find_map(|key| Some((open(key)?, key))) {
                    Some((plain, key)) => (Head::decode(&plain)?, Some(key.secret())),
                    None if vault.keys().any(|key| key.has_sealed(&sealed)) => return Err(Head::unreadable()),
                    None => return Err(vault.refusal("memory")),
                }
            }
        };
        if used != vault.key.as_deref().map(Key::secret) {
            begin_resealing(&mut head, used);
        }
        let Resealing { plain, secrets, .. } = head.resealing.clone().unwrap_or_default();
        let earlier = secrets.iter().map(|secret| Rc::new(Key::new(secret))).collect();
        vault.expect(Holds::Also { plain: plain || vault.key.is_none(), earlier });
        Ok(head)
    }

    pub(super) fn seal_head(&self, head: &Head) -> Vec<u8> {
        let (plain, vault) = (to_json(head).into_bytes(), &self.port.vault);
        let Some(key) = &vault.key else { return plain };
        let sealed = Bytes(key.seal(Purpose::Store, head::KEY, &plain, &vault.nonces));
        to_json(&json!({ "sealed": sealed, "format": FORMAT, "deletions": head.deletions })).into_bytes()
    }

    /// For a head that is made anew, when nothing says which keys the values have.
    pub fn doubt_keys(&self, head: &mut Head) {
        if self.port.vault.key.is_some() {
            begin_resealing(head, None);
            begin_resealing(head, self.port.vault.previous.as_deref().map(Key::secret));
        }
    }

    /// Adds the next values to a commit, which seals them with the handle's key.
    pub async fn reseal_some(&self, writes: &mut Writes) -> Result<()> {
        let Some(resealing) = &mut writes.head.resealing else { return Ok(()) };
        writes.erases = true;
        let rest = Range { start: resealing.next.0.clone(), end: vec![u8::MAX], limit: 1 };
        let first = self.port.scan(rest).await?.pop();
        let Some((table, start)) = first.and_then(|(key, _)| Some((*key.first()?, key))) else {
            writes.head.resealing = None;
            return Ok(());
        };
        let limit = if Table::has_large_rows(table) { LARGE_VALUES } else { VALUES };
        for (key, value) in self.port.scan(Range { start, end: vec![table + 1], limit }).await? {
            // Each of these commits adds a row to the log, which is sealed already.
            let is_last_of_log = key == Row(Table::Log, self.head.revision).key(0);
            resealing.next = Bytes(if is_last_of_log { vec![table + 1] } else { [&key[..], &[0]].concat() });
            writes.resealed.extend((key != head::KEY).then_some(Write::Put { key, value }));
        }
        Ok(())
    }
}

/// `secret` is the one that values have had so far, if any.
fn begin_resealing(head: &mut Head, secret: Option<&str>) {
    let resealing = head.resealing.get_or_insert_default();
    resealing.next = Bytes(vec![0]);
    resealing.plain |= secret.is_none();
    resealing.secrets.extend(secret.map(str::to_owned));
}
