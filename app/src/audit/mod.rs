//! `Audit log`: a tenant's chain for its administrators, and the platform's for staff.

mod activity;
mod call;
mod detail;
mod fields;
mod filters;
mod list;

mod retention;
mod sentence;

use axum::body::Body;
use futures_util::TryStreamExt;
use plure_service::{
    StaffContext,
    audit::{Format, Log, Row},
};
pub use retention::{Retention, save_retention};
pub use sentence::{Links, sentence, sign};

use crate::{paths::Paths, prelude::*};

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/audit", list::show::<OpContext>),
        Screen::new("/t/{tenant}/audit/{row}", detail::show::<OpContext>),
        Screen::new("/t/{tenant}/audit.jsonl", |cx: OpContext, visit| export(cx, visit, Format::JsonLines)),
        Screen::new("/t/{tenant}/audit.csv", |cx: OpContext, visit| export(cx, visit, Format::Csv)),
        Screen::new("/t/{tenant}/agents/{agent}/activity", activity::show),
        Screen::new("/platform/audit", list::show::<StaffContext>),
        Screen::new("/platform/audit/{row}", detail::show::<StaffContext>),
        Screen::new("/platform/audit.jsonl", |cx: StaffContext, visit| export(cx, visit, Format::JsonLines)),
        Screen::new("/platform/audit.csv", |cx: StaffContext, visit| export(cx, visit, Format::Csv)),
    ]
}

/// A log that the caller may read, and where its pages are.
struct Chain {
    log: Log,
    path: String,
    /// `None` for the platform's.
    tenant: Option<OpContext>,
}

trait Reader {
    fn open(self) -> Result<Chain>;
}

impl Reader for OpContext {
    fn open(self) -> Result<Chain> {
        Ok(Chain { log: Log::of_tenant(&self)?, path: Paths::of(&self.tenant().slug).audit(), tenant: Some(self) })
    }
}

impl Reader for StaffContext {
    fn open(self) -> Result<Chain> {
        Ok(Chain { log: Log::of_platform(&self), path: paths::PLATFORM_AUDIT.to_owned(), tenant: None })
    }
}

impl Chain {
    async fn links(&self, rows: &[Row]) -> Result<Links> {
        match &self.tenant {
            Some(cx) => Links::load(cx, rows).await,
            None => Ok(Links::default()),
        }
    }
}

async fn export(reader: impl Reader, visit: Visit, format: Format) -> Result<Reply> {
    let Chain { log, tenant, .. } = reader.open()?;
    let (extension, content_type) = match format {
        Format::JsonLines => ("jsonl", "application/jsonl"),
        Format::Csv => ("csv", "text/csv; charset=utf-8"),
    };
    let name = format!("{}-audit.{extension}", tenant.as_ref().map_or("platform", |cx| &cx.tenant().slug));
    // The status has gone out by then, so a failure breaks the download rather than end it early.
    let batches = (log.export(filters::read(&visit), format).await?)
        .inspect_err(|error| tracing::error!(%error, "an export of the audit log broke off"));
    Ok(Reply::download(&name, content_type, Body::from_stream(batches)))
}
