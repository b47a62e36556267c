//! A set of definition files, and the zip in which it travels.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use plure_domain::{
    Message,
    import::{FILES_LIMIT, SIZE_LIMIT, UNPACKED_LIMIT},
    knowledge::Kind,
    msg,
    text::unix_newlines,
};
use sha2::{Digest, Sha256};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{Error, Result};

pub const FOLDERS: [&str; 4] = ["agents", "knowledge", "roles", "skills"];
const PATH_LIMIT: usize = 300;
const LARGEST_NAMED: usize = 3;
const MB: usize = 1_000_000;

/// Contents by path, with `/` between folders. All but PDFs are UTF-8, with LF between lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

pub fn is_binary(path: &str) -> bool {
    Kind::of_file(path) == Some(Kind::Pdf)
}

/// Whether `path` stays inside the folder that it is relative to, on any system.
fn is_inside(path: &str) -> bool {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    !has_drive && !path.starts_with(['/', '\\']) && path.split(['/', '\\']).all(|part| part != "..")
}

fn outside(path: &str) -> Message {
    msg!("“{path}” leads outside the archive's folder.", path = path)
}

fn too_large() -> Message {
    msg!("An import can be at most {limit} MB.", limit = SIZE_LIMIT / MB)
}

fn too_many() -> Message {
    msg!("An import can hold at most {limit} files.", limit = FILES_LIMIT)
}

fn size<'a>(files: impl IntoIterator<Item = (&'a String, &'a Vec<u8>)>) -> usize {
    files.into_iter().map(|(path, content)| path.len() + content.len()).sum()
}

/// What git and macOS keep beside people's files.
fn is_litter(path: &str) -> bool {
    path.split(['/', '\\']).any(|part| (part.starts_with('.') && part != ".") || part == "__MACOSX")
}

impl Files {
    /// A zip, or one agent's file.
    pub fn of_upload(name: &str, bytes: &[u8]) -> Result<Self, Message> {
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        match super::read::is_yaml(name) {
            true => Self::of(vec![(format!("agents/{name}"), bytes.to_vec())]),
            false => Self::of_zip(bytes),
        }
    }

    pub fn of(contents: Vec<(String, Vec<u8>)>) -> Result<Self, Message> {
        if size(contents.iter().map(|(path, content)| (path, content))) > SIZE_LIMIT {
            return Err(too_large());
        } else if contents.len() > FILES_LIMIT {
            return Err(too_many());
        }
        Self::tidy(contents)
    }

    pub fn of_zip(bytes: &[u8]) -> Result<Self, Message> {
        if bytes.len() > SIZE_LIMIT {
            return Err(too_large());
        } else if !bytes.starts_with(b"PK") {
            return Err(msg!("This is not a zip file. Zip the folder that holds agents, roles and skills."));
        }
        Self::unzip(bytes)
    }

    /// For a zip that this server made, which an import's limit does not bind.
    pub fn unzip(bytes: &[u8]) -> Result<Self, Message> {
        let damaged = || msg!("This zip file is damaged or encrypted.");
        let swollen = || msg!("This zip file unpacks to more than {limit} MB.", limit = UNPACKED_LIMIT / MB);
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| damaged())?;
        if archive.len() > FILES_LIMIT {
            return Err(too_many());
        } else if archive.decompressed_size().is_some_and(|size| size > UNPACKED_LIMIT as u128) {
            return Err(swollen());
        }
        let (mut contents, mut room) = (Vec::new(), UNPACKED_LIMIT);
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(|_| damaged())?;
            let path = entry.name().map_err(|_| damaged())?.into_owned();
            if !is_inside(&path) || entry.is_symlink() {
                return Err(outside(&path));
            } else if entry.is_dir() || is_litter(&path) {
                continue;
            }
            // The sizes that an archive declares need not be true.
            let mut content = Vec::new();
            entry.take(room as u64 + 1).read_to_end(&mut content).map_err(|_| damaged())?;
            room = room.checked_sub(content.len()).ok_or_else(swollen)?;
            contents.push((path, content));
        }
        Self::tidy(contents)
    }

    fn tidy(contents: Vec<(String, Vec<u8>)>) -> Result<Self, Message> {
        let mut files = BTreeMap::new();
        for (written, mut content) in contents {
            if !is_inside(&written) {
                return Err(outside(&written));
            } else if written.chars().count() > PATH_LIMIT {
                return Err(msg!("A path can have at most {limit} characters.", limit = PATH_LIMIT));
            }
            let parts: Vec<_> = written.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
            if !is_binary(&written) {
                content = unix_newlines(&crate::files::text(&content)).into_bytes();
            }
            if !is_litter(&written) && !parts.is_empty() && files.insert(parts.join("/"), content).is_some() {
                return Err(msg!("There are two files at “{path}”.", path = written));
            }
        }
        while let Some(length) = wrapping_folder(&files) {
            files = files.into_iter().map(|(path, content)| (path[length..].to_owned(), content)).collect();
        }
        // With what stood before it gone, a path may begin with a drive.
        match files.keys().find(|path| !is_inside(path)) {
            Some(path) => Err(outside(path)),
            None => Ok(Self(files)),
        }
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        str::from_utf8(self.0.get(path)?).ok()
    }

    pub(crate) fn digest(&self) -> String {
        let add = |hash: Sha256, part: &[u8]| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
        let parts = self.0.iter().flat_map(|(path, content)| [path.as_bytes(), content]);
        hex::encode(parts.fold(Sha256::new(), add).finalize())
    }

    /// Refuses what [`Self::of`] would.
    pub(super) fn importable(self) -> Result<Self> {
        if size(&self.0) > SIZE_LIMIT || self.0.len() > FILES_LIMIT { Err(self.too_much_to_import()) } else { Ok(self) }
    }

    /// Refuses what [`Self::of_zip`] would.
    pub(super) fn importable_zip(&self) -> Result<Vec<u8>> {
        if size(&self.0) > UNPACKED_LIMIT || self.0.len() > FILES_LIMIT {
            return Err(self.too_much_to_import());
        }
        let archive = zip_up_to(SIZE_LIMIT, self.0.iter().map(|(path, content)| (path.as_str(), content.as_slice())))?;
        if archive.len() > SIZE_LIMIT { Err(self.too_much_to_import()) } else { Ok(archive) }
    }

    fn too_much_to_import(&self) -> Error {
        let mut sizes: Vec<_> = self.0.iter().map(|(path, content)| (content.len(), path)).collect();
        sizes.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
        let named = |(size, path): &(usize, &String)| format!("{path} ({:.1} MB)", *size as f64 / MB as f64);
        Error::refused(msg!(
            "This export could not be imported: an import holds at most {limit} MB and {count} files. The largest are {files}. Make them smaller, remove them from their agents, or export one subtree at a time.",
            limit = SIZE_LIMIT / MB,
            count = FILES_LIMIT,
            files = sizes.iter().take(LARGEST_NAMED).map(named).collect::<Vec<_>>().join(", ")
        ))
    }

    pub async fn into_zip(self) -> Result<Vec<u8>> {
        let work = move || zip(self.0.iter().map(|(path, content)| (path.as_str(), content.as_slice())));
        tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
    }
}

/// The length of the one folder that holds everything, as when a folder was zipped rather than its contents.
fn wrapping_folder(files: &BTreeMap<String, Vec<u8>>) -> Option<usize> {
    let (folder, _) = files.keys().next()?.split_once('/')?;
    let prefix = format!("{folder}/");
    let leads_to_definitions = |path: &String| {
        let inner = path[prefix.len()..].split_once('/').map_or("", |(inner, _)| inner);
        FOLDERS.iter().any(|known| known.eq_ignore_ascii_case(inner))
    };
    let wraps = files.keys().all(|path| path.starts_with(&prefix)) && files.keys().any(leads_to_definitions);
    wraps.then_some(prefix.len())
}

/// The same files give the same bytes.
pub fn zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<Vec<u8>> {
    zip_up_to(usize::MAX, files)
}

/// Stops early once it is longer than `limit`. Such a zip is good only for measuring.
fn zip_up_to<'a>(limit: usize, files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    for (path, content) in files {
        if archive.get_ref().is_some_and(|written| written.get_ref().len() > limit) {
            break;
        }
        archive.start_file(path, options).map_err(Error::internal)?;
        archive.write_all(content).map_err(Error::internal)?;
    }
    Ok(archive.finish().map_err(Error::internal)?.into_inner())
}
