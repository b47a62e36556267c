//! An entry that has passed its checks, and may not be stored yet.

use std::sync::Arc;

use plure_domain::{
    Problems,
    knowledge::{Entry, FILE_LIMIT, Kind, TITLE_LIMIT, TYPED_LIMIT},
    msg,
    text::unix_newlines,
};

use crate::{Error, Result, files};

/// Making one stores nothing, and the same input always gives the same [`Entry`], so a dry run can compare them.
#[derive(Clone, Debug)]
pub struct NewEntry {
    pub(super) entry: Entry,
    pub(super) content: Arc<Vec<u8>>,
}

impl NewEntry {
    /// Its problems are on the fields `title` and `content`.
    pub fn typed(title: &str, content: &str) -> Result<Self> {
        let (mut title, mut content, mut problems) = (title.to_owned(), content.trim().to_owned(), Problems::default());
        problems.check_name("title", &mut title, TITLE_LIMIT);
        problems.check_prose("content", &mut content, TYPED_LIMIT);
        problems.or_ok()?;
        Ok(Self::of(Kind::Typed, title, content.into_bytes()))
    }

    /// Its problems are on the field `file`. A large one is slow: call this on a blocking thread.
    pub fn file(name: &str, bytes: &[u8]) -> Result<Self> {
        let refuse = |message| Err(Error::invalid("file", message));
        // Some browsers send the folder too.
        let (mut name, mut problems) =
            (name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned(), Problems::default());
        problems.check_name("file", &mut name, TITLE_LIMIT);
        problems.or_ok()?;
        let Some(kind) = Kind::of_file(&name) else {
            return refuse(msg!("“{name}” is not a .txt, .md or .pdf file.", name = name));
        };
        if bytes.len() > FILE_LIMIT {
            return refuse(msg!("The file is larger than {limit} MB. Split it.", limit = FILE_LIMIT / 1_000_000));
        } else if kind == Kind::Pdf && !bytes.is_empty() {
            return Ok(Self::of(kind, name, bytes.to_vec()));
        }
        let text = unix_newlines(files::text(bytes).trim_start_matches('\u{feff}'));
        if text.trim().is_empty() {
            refuse(msg!("“{name}” is empty.", name = name))
        } else if text.contains('\0') {
            refuse(msg!("“{name}” does not hold text. Save it as UTF-8.", name = name))
        } else {
            Ok(Self::of(kind, name, text.into_bytes()))
        }
    }

    fn of(kind: Kind, title: String, content: Vec<u8>) -> Self {
        Self { entry: Entry::of(kind, title, &content), content: content.into() }
    }

    /// What a definition lists.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }
}
