//! All of purrsist's cryptography: XChaCha20-Poly1305, with a key for each purpose from HKDF-SHA-256.
//!
//! A sealed value is a marker, the key's id, a nonce, the ciphertext and a tag. The marker and the id only say which key
//! to try, so that a wrong key is never taken for damage.

use std::cell::Cell;

use chacha20poly1305::{AeadInPlace, KeyInit, XChaCha20Poly1305};
use hkdf::Hkdf;
use sha2::{Digest, Sha256};

/// No text begins so, and as the length of a row it is impossible.
const MARKER: [u8; 4] = *b"\xffp1\xff";
const LABEL: usize = 8;
const FRONT: usize = LABEL + 24;
const TAG: usize = 16;

#[derive(Clone, Copy)]
pub enum Purpose {
    Store,
    Relay,
    Export,
}

pub struct Key {
    secret: String,
    label: [u8; LABEL],
    ciphers: [XChaCha20Poly1305; 3],
    hkdf: Hkdf<Sha256>,
}

/// Nonces that never repeat: 128 random bits for each handle, and a count.
#[derive(Default)]
pub struct Nonces {
    prefix: [u8; 16],
    count: Cell<u64>,
}

impl Nonces {
    /// `seed` must be random. It is hashed, because nonces are public and the seed has other uses.
    pub fn new(seed: &[u8]) -> Self {
        let hash = Sha256::new().chain_update("purrsist nonces").chain_update(seed).finalize();
        Self { prefix: std::array::from_fn(|n| hash[n]), count: Cell::new(0) }
    }
}

fn derive<const N: usize>(hkdf: &Hkdf<Sha256>, info: &[&[u8]]) -> [u8; N] {
    let mut bytes = [0; N];
    hkdf.expand_multi_info(info, &mut bytes).expect("HKDF gives far more than we ask for");
    bytes
}

impl Key {
    /// `secret` must be random. Nothing here slows the guessing of a password.
    pub fn new(secret: &str) -> Self {
        let hkdf = Hkdf::new(Some(b"purrsist 1"), secret.as_bytes());
        let mut label: [u8; LABEL] = derive(&hkdf, &[b"id"]);
        label[..MARKER.len()].copy_from_slice(&MARKER);
        let ciphers = ["store", "relay", "export"]
            .map(|purpose| XChaCha20Poly1305::new(&derive::<32>(&hkdf, &[purpose.as_bytes()]).into()));
        Self { secret: secret.to_owned(), label, ciphers, hkdf }
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// Proves to a relay that a device has the key, and tells nothing of it.
    pub fn pass(&self) -> [u8; 32] {
        derive(&self.hkdf, &[b"pass"])
    }

    /// A keyed hash.
    pub fn name(&self, of: &[u8]) -> u128 {
        u128::from_be_bytes(derive(&self.hkdf, &[b"name ", of]))
    }

    /// The result opens only with the same `place`, so it cannot be moved to another.
    pub fn seal(&self, purpose: Purpose, place: &[u8], plain: &[u8], nonces: &Nonces) -> Vec<u8> {
        let count = nonces.count.replace(nonces.count.get() + 1);
        let mut sealed = Vec::with_capacity(FRONT + plain.len() + TAG);
        for part in [&self.label[..], &nonces.prefix, &count.to_be_bytes(), plain] {
            sealed.extend_from_slice(part);
        }
        let (front, body) = sealed.split_at_mut(FRONT);
        let tag =
            self.ciphers[purpose as usize].encrypt_in_place_detached(front[LABEL..].into(), place, body);
        sealed.extend(tag.expect("a value is far below the cipher's 256 GB"));
        sealed
    }

    /// `None` if the value was changed, or is of another key, purpose or place.
    pub fn open(&self, purpose: Purpose, place: &[u8], mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let length = sealed.len().checked_sub(FRONT + TAG)?;
        let (front, rest) = sealed.split_at_mut(FRONT);
        let (body, tag) = rest.split_at_mut(length);
        let cipher = &self.ciphers[purpose as usize];
        cipher.decrypt_in_place_detached(front[LABEL..].into(), place, body, (&*tag).into()).ok()?;
        sealed.truncate(FRONT + length);
        sealed.drain(..FRONT);
        Some(sealed)
    }

    /// Whether a value says that this key sealed it.
    pub fn has_sealed(&self, value: &[u8]) -> bool {
        value.starts_with(&self.label)
    }
}

pub fn is_sealed(value: &[u8]) -> bool {
    value.starts_with(&MARKER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_opens_only_unchanged_and_with_its_key_purpose_and_place() {
        let (key, nonces) = (Key::new("one"), Nonces::new(b"seed"));
        let sealed = key.seal(Purpose::Store, b"here", b"words", &nonces);
        assert_ne!(sealed, key.seal(Purpose::Store, b"here", b"words", &nonces));
        assert_eq!(key.open(Purpose::Store, b"here", sealed.clone()).unwrap(), b"words");
        assert!(is_sealed(&sealed) && key.has_sealed(&sealed) && !Key::new("other").has_sealed(&sealed));

        assert_eq!(Key::new("other").open(Purpose::Store, b"here", sealed.clone()), None);
        assert_eq!(key.open(Purpose::Relay, b"here", sealed.clone()), None);
        assert_eq!(key.open(Purpose::Store, b"there", sealed.clone()), None);
        for at in LABEL..sealed.len() {
            let mut changed = sealed.clone();
            changed[at] ^= 1;
            assert_eq!(key.open(Purpose::Store, b"here", changed), None);
            assert_eq!(key.open(Purpose::Store, b"here", sealed[..at].to_vec()), None);
        }
    }
}
