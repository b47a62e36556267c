//! Encrypting what must be read again, such as a connection's secret. What need only be recognized is hashed.

use std::str::FromStr;

use base64::{Engine, engine::general_purpose::STANDARD};
use chacha20poly1305::{
    XChaCha20Poly1305,
    aead::{Aead, KeyInit},
};
use plure_domain::msg;
use secrecy::{ExposeSecret, SecretString};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

const NONCE_BYTES: usize = 24;

/// Written as 64 hexadecimal digits.
#[derive(Clone)]
pub struct SecretKey([u8; 32]);

impl SecretKey {
    pub fn generate() -> Self {
        Self(rand::random())
    }

    pub fn written(&self) -> SecretString {
        hex::encode(self.0).into()
    }

    /// Tells keys apart without giving one away.
    pub(crate) fn fingerprint(&self) -> String {
        hex::encode(Sha256::new_with_prefix("plure key fingerprint").chain_update(self.0).finalize())
    }
}

impl From<[u8; 32]> for SecretKey {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl FromStr for SecretKey {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text.trim()).map(Self)
    }
}

/// A nonce and a ciphertext, in Base64. The name of a column that holds one ends in `_sealed`.
#[derive(Clone, Debug, PartialEq, Eq, sea_orm::DeriveValueType)]
pub struct Sealed(pub(crate) String);

#[derive(Clone)]
pub(crate) struct Vault(XChaCha20Poly1305);

impl Vault {
    pub fn new(key: &SecretKey) -> Self {
        Self(XChaCha20Poly1305::new(&key.0.into()))
    }

    pub fn seal(&self, secret: &SecretString) -> Sealed {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let sealed = self.0.encrypt(&nonce.into(), secret.expose_secret().as_bytes());
        Sealed(STANDARD.encode([&nonce[..], &sealed.expect("only gigabytes are too long to encrypt")].concat()))
    }

    pub fn open(&self, Sealed(text): &Sealed) -> Result<SecretString> {
        let open = || {
            let bytes = STANDARD.decode(text).ok()?;
            let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
            String::from_utf8(self.0.decrypt(&(*nonce).into(), sealed).ok()?).ok()
        };
        let lost = || Error::Forbidden(msg!("A stored secret can no longer be read, so it must be entered again."));
        open().map(Into::into).ok_or_else(lost)
    }

    pub fn seal_json(&self, value: &impl Serialize) -> Result<Sealed> {
        Ok(self.seal(&serde_json::to_string(value).map_err(Error::internal)?.into()))
    }

    pub fn open_json<T: DeserializeOwned>(&self, sealed: &Sealed) -> Result<T> {
        serde_json::from_str(self.open(sealed)?.expose_secret()).map_err(Error::internal)
    }
}
