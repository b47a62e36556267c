//! Definition files on disk. Only the folders that hold them are touched, so the rest of a repository is left alone.

use std::{collections::HashSet, fs, path::Path};

use anyhow::{Context, Result, ensure};
use plure_domain::import::{SIZE_LIMIT, UNPACKED_LIMIT};
use plure_service::transfer::{FOLDERS, Files, zip};

/// In order, relative to `root`, with `/` between folders.
fn paths(root: &Path) -> Result<Vec<String>> {
    let (mut found, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        let entries = fs::read_dir(root.join(&folder));
        for entry in entries.with_context(|| format!("cannot read {}", root.join(&folder).display()))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_ours = !folder.is_empty() || FOLDERS.iter().any(|known| known.eq_ignore_ascii_case(&name));
            if !is_ours || name.starts_with('.') {
                continue;
            }
            // A link could bring any file on this machine into the tenant, or have an export overwrite one.
            ensure!(
                !entry.file_type()?.is_symlink(),
                "{} is a link; put the file itself there",
                entry.path().display()
            );
            match entry.file_type()?.is_dir() {
                true => folders.push(format!("{folder}{name}/")),
                false => found.push(format!("{folder}{name}")),
            }
        }
    }
    found.sort();
    Ok(found)
}

/// A zip of the folder at `path`, or the file that is there. The server decodes it, as it does an upload.
pub fn archive(path: &Path) -> Result<Vec<u8>> {
    let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let archive = if path.is_dir() {
        let (mut files, mut size) = (Vec::new(), 0);
        for relative in paths(path)? {
            size += fs::metadata(path.join(&relative))?.len();
            ensure!(size <= UNPACKED_LIMIT as u64, "the files are more than {} MB", UNPACKED_LIMIT / 1_000_000);
            files.push((read(&path.join(&relative))?, relative));
        }
        zip(files.iter().map(|(content, relative)| (relative.as_str(), content.as_slice())))?
    } else {
        read(path)?
    };
    ensure!(archive.len() <= SIZE_LIMIT, "an import can be at most {} MB, zipped", SIZE_LIMIT / 1_000_000);
    Ok(archive)
}

/// Returns the definition files that were there before and are not among `files`.
pub fn write(root: &Path, files: &Files) -> Result<Vec<String>> {
    fs::create_dir_all(root).with_context(|| format!("cannot make {}", root.display()))?;
    // This refuses links, before anything is written through one.
    paths(root)?;
    for (relative, content) in &files.0 {
        let is_ours = relative.split_once('/').is_some_and(|(folder, _)| FOLDERS.contains(&folder));
        ensure!(is_ours, "the server sent {relative}, which is no definition");
        let path = root.join(relative);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(left_over(&paths(root)?, files))
}

/// Of what is `listed` after writing `files`. Where letter case does not count, a file that was written over keeps its
/// old spelling, and the new one is not listed.
fn left_over(listed: &[String], files: &Files) -> Vec<String> {
    let unlisted = files.0.keys().filter(|path| listed.binary_search(path).is_err());
    let respelled: HashSet<_> = unlisted.map(|path| path.to_lowercase()).collect();
    let is_written = |path: &String| files.0.contains_key(path) || respelled.contains(&path.to_lowercase());
    let is_definition = |path: &String| {
        path.starts_with("knowledge/") || [".yaml", ".yml", "/SKILL.md"].iter().any(|ending| path.ends_with(ending))
    };
    listed.iter().filter(|path| !is_written(path) && is_definition(path)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_written_under_another_spelling_is_not_left_over() {
        let files = Files([("agents/returns.yaml".to_owned(), Vec::new())].into());
        let left = |listed: [&str; 2]| left_over(&listed.map(str::to_owned), &files);
        assert_eq!(left(["Agents/Old.yaml", "Agents/Returns.yaml"]), ["Agents/Old.yaml"]);
        assert_eq!(left(["agents/Returns.yaml", "agents/returns.yaml"]), ["agents/Returns.yaml"]);
    }
}
