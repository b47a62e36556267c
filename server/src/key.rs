//! Where the secret key comes from, and `plure rotate-key`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use plure_service::{
    Location, SecretKey,
    maintenance::{self, Finding, Rotated},
};
use secrecy::ExposeSecret;

use crate::settings::{Settings, write_private};

const FORM: &str = "64 hexadecimal digits, such as `openssl rand -hex 32` prints";

fn parse(text: &str, source: impl std::fmt::Display) -> Result<SecretKey> {
    text.parse().ok().with_context(|| format!("{source} must hold {FORM}"))
}

fn read(file: &Path) -> Result<SecretKey> {
    let lost = || format!("cannot read {}; put it back, or set PLURE_SECRET_KEY", file.display());
    parse(&fs::read_to_string(file).with_context(lost)?, file.display())
}

fn make_unless_there(file: &Path) -> Result<()> {
    if file.exists() { Ok(()) } else { write_private(file, SecretKey::generate().written().expose_secret()) }
}

impl Settings {
    /// `None` if the key is a setting, as it must be with PostgreSQL.
    fn key_file(&self) -> Option<PathBuf> {
        (self.secret_key.is_none() && self.database_url.is_none()).then(|| self.data_dir().join("secret.key"))
    }

    pub(crate) fn key(&self) -> Result<SecretKey> {
        match (&self.secret_key, self.key_file()) {
            (Some(text), _) => parse(text, "PLURE_SECRET_KEY"),
            (None, Some(file)) => read(&file),
            (None, None) => bail!("with PostgreSQL, set PLURE_SECRET_KEY to {FORM}"),
        }
    }

    pub(crate) async fn key_fits(&self) -> bool {
        let Ok(key) = self.key() else { return false };
        matches!(maintenance::examine_key(&self.location(), &key).await.as_deref(), Ok([Finding::Fine(_), ..]))
    }

    /// A key is made only together with its database: a new one for an old database would hide that the right one is lost.
    pub(crate) fn key_or_first(&self) -> Result<SecretKey> {
        if let (Some(file), Location::Sqlite(database)) = (self.key_file(), self.location())
            && !database.exists()
        {
            make_unless_there(&file)?;
        }
        self.key()
    }
}

/// The new key is on the disk before the database depends on it. If this is interrupted, running it again finishes it.
pub async fn rotate(settings: &Settings, new: Option<&str>, old_is_lost: bool) -> Result<()> {
    let (location, file) = (settings.existing_location()?, settings.key_file());
    ensure!(!(old_is_lost && settings.key_fits().await), "the present key fits, so leave out --old-key-is-lost");
    let old = (!old_is_lost).then(|| settings.key()).transpose()?;
    let given = new.map(|text| parse(text, "PLURE_NEW_SECRET_KEY")).transpose()?;
    let Some(file) = file else {
        let new = given.with_context(|| format!("set PLURE_NEW_SECRET_KEY to {FORM}"))?;
        report(maintenance::rotate_key(&location, old.as_ref(), &new).await?);
        println!("Now set PLURE_SECRET_KEY to the new key on every replica. Keep the old one for earlier backups.");
        return Ok(());
    };
    ensure!(given.is_none(), "the key is in {}, where the new one is made; unset PLURE_NEW_SECRET_KEY", file.display());
    let next = file.with_extension("key.new");
    make_unless_there(&next)?;
    #[cfg(unix)]
    fs::File::open(settings.data_dir())?.sync_all()?;
    report(maintenance::rotate_key(&location, old.as_ref(), &read(&next)?).await?);
    if file.exists() {
        let kept = file.with_extension(format!("key.until-{}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ")));
        write_private(&kept, fs::read_to_string(&file)?.trim())?;
        println!("Earlier backups need the old key, which is now in {}.", kept.display());
    }
    fs::rename(&next, &file).with_context(|| format!("cannot move {} to {}", next.display(), file.display()))?;
    println!("The new key is in {}. Keep a copy of it elsewhere.", file.display());
    Ok(())
}

fn report(rotated: Option<Rotated>) {
    let Some(Rotated { secrets, unreadable }) = rotated else {
        return println!("The database already has the new key.");
    };
    println!("Secrets encrypted with the new key: {secrets}.");
    if unreadable > 0 {
        println!("Secrets that cannot be read without the lost key: {unreadable}.");
    }
}
