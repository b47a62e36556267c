//! Clients whose id is the address of a document that describes them. The edge fetches it; this decides on it.

use std::net::IpAddr;

use plure_domain::grant::Registration;
use sea_orm::sea_query::OnConflict;
use serde::Deserialize;
use url::Url;

use super::{
    Failure, Throttle,
    clients::{self, Credentials, Metadata, bad_metadata},
};
use crate::{
    DAY, MINUTE,
    store::{client, prelude::*},
};

pub const SIZE_LIMIT: usize = 16 * 1024;
const ADDRESS_LIMIT: usize = 1_000;
const DEFAULT_FRESHNESS: Millis = 5 * MINUTE;
/// However short-lived a document is, the person needs time to sign in and decide.
pub(super) const TIME_TO_CONSENT: Millis = 30 * MINUTE;

/// HTTPS with a path, written in its one plain form: no credentials, fragment or dot segments.
pub(super) fn address(client_id: &str) -> Option<Url> {
    let url = Url::parse(client_id).ok().filter(|url| url.as_str() == client_id && client_id.len() <= ADDRESS_LIMIT)?;
    let is_plain = url.fragment().is_none() && !url.authority().contains('@');
    (url.scheme() == "https" && url.path() != "/" && is_plain).then_some(url)
}

/// The document to fetch before this client's request is shown, if it has one and the stored copy is not fresh.
pub async fn due(service: &Service, throttle: &Throttle, from: IpAddr, client_id: &str) -> Result<Option<Url>> {
    let Some(url) = address(client_id) else { return Ok(None) };
    let known = clients::find(&service.db.reader, client_id).await?;
    if known.and_then(|client| client.fresh_until).is_some_and(|until| until > service.now()) {
        return Ok(None);
    }
    throttle.count(from).map(|()| Some(url))
}

/// `max_age` is how long its server lets it be kept.
pub async fn store(service: &Service, url: &Url, body: &[u8], max_age: Option<Millis>) -> Result<(), Failure> {
    #[derive(Deserialize)]
    struct Document {
        client_id: String,
        #[serde(flatten)]
        metadata: Metadata,
    }
    let Document { client_id, metadata } = serde_json::from_slice(body).map_err(bad_metadata)?;
    if client_id != url.as_str() {
        return Err(bad_metadata("client_id is not the document's own address.").into());
    } else if metadata.client_name.is_none() {
        return Err(bad_metadata("client_name is missing.").into());
    } else if metadata.token_endpoint_auth_method.as_deref().is_some_and(|method| method != "none") {
        return Err(bad_metadata("token_endpoint_auth_method must be none.").into());
    }
    let (credentials, now) = (Credentials { id: client_id, secret: None }, service.now());
    let row = metadata.to_row(Registration::Document, &credentials, now).map_err(bad_metadata)?;
    let row = client::Model { fresh_until: Some(now + max_age.unwrap_or(DEFAULT_FRESHNESS).min(DAY)), ..row };
    let described = [client::Column::Name, client::Column::RedirectUris, client::Column::FreshUntil];
    let replacing = OnConflict::column(client::Column::Id).update_columns(described).to_owned();
    client::Entity::insert(row.into_active_model())
        .on_conflict(replacing)
        .exec_without_returning(&service.db.writer)
        .await?;
    Ok(())
}

/// For a document that could not be had: the stored copy backs no further consent. Grants made before go on.
pub async fn distrust(service: &Service, url: &Url) -> Result<()> {
    let stale = client::Entity::update_many().col_expr(client::Column::FreshUntil, Expr::value(0_i64));
    stale.filter(client::Column::Id.eq(url.as_str())).exec(&service.db.writer).await?;
    Ok(())
}
