//! Agents as code: a tenant's definitions as files that refer to each other by name, and back.
//!
//! An import creates and changes, and never deletes. It is one draft, under the same review as any other.

mod archive;
mod check;
mod draft;
mod export;
mod form;
mod knowledge;
mod names;
mod plan;
mod publish;
mod read;
mod unnamed;

pub(crate) use archive::is_binary;
pub use archive::{FOLDERS, Files, zip};
pub(crate) use check::obstacles;
pub(crate) use draft::{forget_files, keep_files, waiting_twin};
pub use draft::{plan_again, upload};
pub use export::{export, export_zip};
pub use names::{Choice, Choices, area_name};
pub(crate) use plan::plan;
pub(crate) use publish::install;
pub(crate) use read::Source;
