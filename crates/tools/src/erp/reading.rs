//! Reading records, from either system.

use std::sync::Arc;

use plure_connectors::erp::{Error, Request};
use plure_domain::odata::{Built, Cursor, Query, Table, Tables};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    arguments::{Found, required},
    session::Session,
};
use crate::{Refusal, Reply};

/// Where a table's records are. Its area has been checked.
pub struct Place {
    pub table: Arc<Table>,
    /// What the paths of all its system's records start with; in Business Central, those of one company.
    pub base: Vec<String>,
    pub parent: Option<Parent>,
    /// The table's set, or the navigation property of its parent that leads to it.
    pub segment: String,
    /// `segment` leads to one record, such as an item's picture.
    pub is_single: bool,
    /// Only its parent puts a record in the area that was checked.
    pub is_held: bool,
    pub company: Option<String>,
}

/// The record that holds a line or an attachment.
pub struct Parent {
    pub table: Arc<Table>,
    /// Its id and its path segment, if the caller named it.
    pub named: Option<(String, String)>,
}

impl Place {
    pub fn new(table: Arc<Table>, base: Vec<String>) -> Self {
        Self { segment: table.set.clone(), table, base, parent: None, is_single: false, is_held: false, company: None }
    }

    pub fn parent_named(&self) -> Option<&(String, String)> {
        self.parent.as_ref()?.named.as_ref()
    }

    fn below_parent(&self, segment: &str) -> Request {
        let parent = self.parent_named().map(|(_, segment)| segment);
        Request::get(self.base.iter().chain(parent).cloned().collect()).at(segment)
    }

    pub fn collection(&self) -> Request {
        self.below_parent(&self.segment)
    }

    pub fn record(&self, session: &Session, id: Option<&str>, operation: &str) -> Reply<Request> {
        if self.is_single {
            return Ok(self.collection());
        }
        let segment = self.table.segment(session.dialect(), &self.segment, required("id", id, operation)?);
        Ok(self.below_parent(&segment.map_err(|stop| stop.at("`id`"))?))
    }

    /// One record, as the service gives it.
    pub async fn fetch(&self, session: &Session, mut request: Request) -> Reply<Value> {
        let holder = self.parent_named().zip(self.table.parent.as_deref()).filter(|_| self.is_held && !self.is_single);
        if holder.is_some() {
            request.options.retain(|(option, _)| *option != "$select");
        }
        let row = session.heard(session.system.remote.json(request).await).await?;
        match holder {
            // Business Central may find an attachment by its id alone, whichever record holds it.
            Some(((id, _), field))
                if row[field].as_str().and_then(|id| id.parse().ok()) != id.parse::<uuid::Uuid>().ok() =>
            {
                Err(Refusal::argument("id", "that parent holds no such record."))
            }
            _ => Ok(row),
        }
    }
}

pub fn etag(row: &Value) -> Option<&str> {
    row["@odata.etag"].as_str()
}

/// A short name for the record's ETag, which is long and full of quotes.
pub fn version(row: &Value) -> Option<String> {
    etag(row).map(|etag| hex::encode(&Sha256::digest(etag)[..6]))
}

pub async fn query(
    session: &mut Session,
    place: &Place,
    query: &Query,
    cursor: Option<&str>,
    count: bool,
) -> Reply<Found> {
    if place.is_single {
        return Err(Refusal::argument("operation", "its parent has one of these, so use `get`."));
    }
    let page_size = query.page_size()?;
    let Built { options, projection } = session.build(|session| query.build(session, &place.table)).await?;
    let mut request = Request { options, page_size: Some(page_size), ..place.collection() };
    let cursors = Cursor::of(&request.path, &request.options);
    request.options.extend(cursor.map(|cursor| cursors.read(cursor)).transpose()?);
    request.options.extend(count.then(|| ("$count", "true".to_owned())));

    let page = session.system.remote.json(request).await.and_then(|page| {
        let unusable = |why: &str| Error::Garbled(why.to_owned());
        let rows = page["value"].as_array().ok_or_else(|| unusable("it is not a list of rows"))?;
        if rows.len() > page_size {
            return Err(unusable("it has more rows than were asked for"));
        }
        let next = |link| cursors.write(link).ok_or_else(|| unusable("its link to the next page has no position"));
        Ok(Found {
            company: place.company.clone(),
            rows: Some(rows.iter().map(|row| projection.compact(row)).collect()),
            total: page["@odata.count"].as_u64(),
            cursor: page["@odata.nextLink"].as_str().map(next).transpose()?,
            ..Found::default()
        })
    });
    session.heard(page).await
}

/// Every field, unless the query selects.
pub async fn get(session: &mut Session, place: &Place, id: Option<&str>, mut query: Query) -> Reply<Found> {
    if query.select.is_empty() {
        query.select.push("*".to_owned());
    }
    let request = place.record(session, id, "get")?;
    let Built { options, projection } = session.build(|session| query.build(session, &place.table)).await?;
    let row = place.fetch(session, Request { options, ..request }).await?;
    let (record, version) = (Some(projection.compact(&row)), version(&row));
    Ok(Found { company: place.company.clone(), record, version, ..Found::default() })
}
