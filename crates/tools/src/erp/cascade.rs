//! Dataverse deletes an account's contacts with it, and their cases with them. Each is a write to its own area.

use std::{collections::HashSet, sync::Arc};

use futures_util::future::try_join_all;
use plure_connectors::erp::{Request, System};
use plure_domain::{
    erp::BOOKKEEPING_TABLES,
    odata::{Dialect, Need, Table},
};
use serde_json::Value;

use super::session::Session;
use crate::{Refusal, Reply};

/// Each record takes a request for each of its cascading relations.
const REQUESTS_LIMIT: usize = 500;

/// Refuses unless the caller may write every record that would go with the one at `path`.
pub async fn check(session: &mut Session, table: Arc<Table>, path: Vec<String>) -> Reply<()> {
    let too_many = || Refusal::new("It has too many related records to check. Delete some of those first.");
    let (mut requests, mut seen, mut left) = (0, HashSet::from([path.clone()]), vec![(table, path)]);
    while let Some((table, path)) = left.pop() {
        let links = table.links.iter().filter(|link| link.cascades && !BOOKKEEPING_TABLES.contains(&&*link.target));
        let links: Vec<_> = links.collect();
        requests += links.len();
        if requests > REQUESTS_LIMIT {
            return Err(too_many());
        }
        let related = links.iter().map(|link| {
            let page_size = if session.check(&link.target, Need::Write).is_ok() { REQUESTS_LIMIT } else { 1 };
            session
                .system
                .remote
                .json(Request { page_size: Some(page_size), ..Request::get(path.clone()).at(&link.name) })
        });
        let pages = try_join_all(related.collect::<Vec<_>>()).await;
        for (link, page) in links.into_iter().zip(session.heard(pages).await?) {
            let rows = page["value"]
                .as_array()
                .ok_or_else(|| Refusal::Failed("Its related records could not be read.".into()))?;
            if rows.is_empty() {
                continue;
            }
            session
                .check(&link.target, Need::Write)
                .map_err(|stop| stop.at("Related records would be deleted with it"))?;
            if page.get("@odata.nextLink").is_some() {
                return Err(too_many());
            }
            let child = session.table(&link.target, Need::Write).await?;
            for id in rows.iter().map(|row| child.key.as_ref().map_or(&Value::Null, |key| &row[key])) {
                let segment = child.segment(Dialect::Dataverse, &child.set, id.as_str().unwrap_or_default())?;
                let path = Request::get(System::data_path()).at(segment).path;
                left.extend(seen.insert(path.clone()).then(|| (child.clone(), path)));
            }
        }
    }
    Ok(())
}
