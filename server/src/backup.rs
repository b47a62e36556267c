//! `plure backup` and `plure restore`.

use std::{
    fs::File,
    io::{IsTerminal, Seek, stdout},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use plure_service::maintenance::{self, Existing, Summary, Unfinished};

use crate::settings::Settings;

fn describe(Summary { header, tables, rows }: &Summary) -> Result<String> {
    let made_at = jiff::Timestamp::from_second(header.made_at / 1_000)?;
    Ok(format!("{rows} rows of {tables} tables, as they were at {made_at} under plure {}", header.version))
}

/// The file has its name only once it is whole and on the disk. `-` is standard output.
pub async fn backup(settings: &Settings, file: &Path) -> Result<()> {
    let location = settings.existing_location()?;
    let summary = if file == Path::new("-") {
        ensure!(!stdout().is_terminal(), "a backup is not for a terminal; name a file, or pipe it");
        maintenance::backup(&location, stdout()).await?
    } else {
        ensure!(!file.exists(), "{} exists already; choose another name", file.display());
        let unwritable = || format!("cannot write {}", file.display());
        let folder = std::path::absolute(file)?.parent().with_context(unwritable)?.to_owned();
        // Only its owner can read it.
        let partial =
            tempfile::Builder::new().prefix(".plure-backup-").tempfile_in(&folder).with_context(unwritable)?;
        let summary = maintenance::backup(&location, partial.as_file()).await?;
        partial.as_file().sync_all().with_context(unwritable)?;
        partial.persist_noclobber(file).with_context(unwritable)?;
        #[cfg(unix)]
        File::open(folder)?.sync_all().with_context(unwritable)?;
        summary
    };
    eprintln!("Backed up {}.\nThe secret key is not in it. Keep a copy of that elsewhere.", describe(&summary)?);
    Ok(())
}

fn open_sound(path: &Path) -> Result<(File, Summary)> {
    let mut file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let summary = maintenance::check(&file).with_context(|| format!("{} is refused", path.display()))?;
    file.rewind().with_context(|| format!("{} is read twice, so it cannot be a pipe", path.display()))?;
    Ok((file, summary))
}

pub fn check(path: &Path) -> Result<()> {
    println!("The backup is sound: {}.", describe(&open_sound(path)?.1)?);
    Ok(())
}

/// The whole file is read once before the database is so much as opened.
pub async fn restore(settings: &Settings, path: &Path, existing: Existing, cancel_unfinished: bool) -> Result<()> {
    let (location, (file, _)) = (settings.location(), open_sound(path)?);
    settings.make_data_dir()?;
    let restored = maintenance::restore(&location, file, existing).await;
    let summary = restored.map_err(|cause| match cause.out_of_space() {
        Some(_) => anyhow!("nothing was restored: the disk is full or cannot be written"),
        None => anyhow!("nothing was restored: {cause}"),
    })?;
    println!("Restored {}.", describe(&summary)?);
    if !settings.key_fits().await {
        let advice = "set PLURE_SECRET_KEY to the key that was in use when the backup was made";
        ensure!(!cancel_unfinished, "nothing was cancelled; {advice}, and restore again");
        println!("To start the server, {advice}.");
    }
    let Unfinished { runs, writes, mails } = maintenance::unfinished(&location).await?;
    let counts = format!("Runs under way: {runs}. Writes that wait for approval: {writes}. Queued mails: {mails}.");
    if cancel_unfinished {
        let service = settings.open_existing().await?;
        maintenance::cancel_unfinished(&service).await.and(service.close().await)?;
        println!("{counts} They are cancelled.");
    } else if runs + writes + mails > 0 {
        println!("{counts} If a server has worked on since the backup, they would repeat what it did.");
        println!("In that case, restore again with --replace --cancel-unfinished before you start one.");
    }
    Ok(())
}
