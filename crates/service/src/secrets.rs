//! Random tokens and password hashes.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use crate::{Error, Result};

/// Each hash takes 19 MiB, so a flood of sign-ins waits instead of filling the memory.
static HASHING: Semaphore = Semaphore::const_new(2);

/// 192 random bits.
pub fn random_token() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

/// What is stored in place of a token. A fast hash is enough for something that cannot be guessed.
pub(crate) fn digest(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

async fn slowly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await.map_err(Error::internal)?;
    // The turn goes with the work, which an aborted request does not stop.
    tokio::task::spawn_blocking(move || (work(), turn).0).await.map_err(Error::internal)
}

pub(crate) async fn hash_password(password: &SecretString) -> Result<String> {
    let password = password.clone();
    let hash = slowly(move || Argon2::default().hash_password(password.expose_secret().as_bytes())).await?;
    Ok(hash.map_err(Error::internal)?.to_string())
}

/// Takes as long without a hash as with one, so that the time does not tell which accounts exist.
pub(crate) async fn verify_password(password: &SecretString, hash: Option<String>) -> Result<bool> {
    let Some(hash) = hash else { return hash_password(password).await.map(|_| false) };
    let (password, hash) = (password.clone(), PasswordHash::new(&hash).map_err(Error::internal)?);
    slowly(move || Argon2::default().verify_password(password.expose_secret().as_bytes(), &hash).is_ok()).await
}
