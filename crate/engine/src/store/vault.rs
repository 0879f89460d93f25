//! Encryption at rest. Each value is sealed to its key on the way to the store, and opened on the way back.

use std::cell::RefCell;
use std::rc::Rc;

use purrsist_cipher::{Key, Nonces, Purpose, is_sealed};

use crate::error::{Code, Error, Result};

/// Shorter text is a password rather than a key.
const SHORTEST_SECRET: usize = 32;

/// A handle's keys. Without any, values pass unchanged.
#[derive(Default)]
pub struct Vault {
    pub key: Option<Rc<Key>>,
    /// The key that the app is replacing.
    pub previous: Option<Rc<Key>>,
    pub nonces: Nonces,
    holds: RefCell<Holds>,
}

/// What the store's values may be, according to its head.
#[derive(Default)]
pub enum Holds {
    /// It has no head that can be read.
    #[default]
    Anything,
    /// Beside values of the handle's key, it has those of `earlier` keys, and perhaps `plain` ones.
    Also { plain: bool, earlier: Vec<Rc<Key>> },
}

impl Vault {
    pub fn new(key: Option<&str>, previous: Option<&str>, seed: &[u8]) -> Result<Self> {
        if key.iter().chain(&previous).any(|secret| secret.len() < SHORTEST_SECRET) {
            return Err(Error::invalid("key: it must be random text of at least 32 characters."));
        }
        let [key, previous] = [key, key.and(previous)].map(|secret| secret.map(Key::new).map(Rc::new));
        Ok(Self { key, previous, nonces: Nonces::new(seed), holds: RefCell::default() })
    }

    pub fn keys(&self) -> impl Iterator<Item = &Rc<Key>> {
        self.key.iter().chain(&self.previous)
    }

    pub fn expect(&self, holds: Holds) {
        self.holds.replace(holds);
    }

    /// Why something that is sealed cannot be opened with this handle's keys.
    pub fn refusal(&self, what: &str) -> Error {
        match self.key {
            None => Error::new(
                Code::MissingKey,
                format!("This {what} is encrypted. Open the memory with its key."),
            ),
            Some(_) => Error::new(
                Code::WrongKey,
                format!(
                    "This {what} has another key. Give that as `key`, or as `previousKey` beside a new one."
                ),
            ),
        }
    }

    pub(super) fn seal(&self, place: &[u8], value: &mut Vec<u8>) {
        if let Some(key) = &self.key {
            *value = key.seal(Purpose::Store, place, value, &self.nonces);
        }
    }

    /// A value that has been tampered with becomes empty, which reads as damage.
    pub(super) fn open(&self, place: &[u8], value: &mut Vec<u8>) -> Result<()> {
        let holds = self.holds.borrow();
        let (plain, earlier) = match &*holds {
            Holds::Anything => (true, &[][..]),
            Holds::Also { plain, earlier } => (*plain, &earlier[..]),
        };
        match self.keys().chain(earlier).find(|key| key.has_sealed(value)) {
            Some(key) => *value = key.open(Purpose::Store, place, std::mem::take(value)).unwrap_or_default(),
            // With no head to tell a wrong key, every row would pass for damaged, and a repair could discard it.
            None if is_sealed(value) && matches!(*holds, Holds::Anything) => {
                return Err(self.refusal("memory"));
            }
            None if plain => {}
            None => value.clear(),
        }
        Ok(())
    }
}
