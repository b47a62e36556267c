//! Random tokens and password hashes.

use argon2::{
    Argon2, Params,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use crate::{Error, Result};

/// Argon2id with 46 MiB and one pass costs about as much as the default, 19 MiB and two. But glibc returns only
/// blocks of over 32 MiB to the system for certain: it would keep the smaller one, once for each thread.
const MEMORY_KIB: u32 = 47_104;
/// A flood of sign-ins waits instead of filling the memory.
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
    let argon2 = Argon2::from(Params::new(MEMORY_KIB, 1, 1, None).map_err(Error::internal)?);
    let hash = slowly(move || argon2.hash_password(password.expose_secret().as_bytes())).await?;
    Ok(hash.map_err(Error::internal)?.to_string())
}

/// Takes as long without a hash as with one, so that the time does not tell which accounts exist.
pub(crate) async fn verify_password(password: &SecretString, hash: Option<String>) -> Result<bool> {
    let Some(hash) = hash else { return hash_password(password).await.map(|_| false) };
    let (password, hash) = (password.clone(), PasswordHash::new(&hash).map_err(Error::internal)?);
    slowly(move || Argon2::default().verify_password(password.expose_secret().as_bytes(), &hash).is_ok()).await
}
