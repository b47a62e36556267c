//! Reading a request. Whatever is wrong with it is answered in the API's own form, naming the field.

use std::str::FromStr;

use axum::{
    body::Body,
    extract::{FromRequestParts, Path, Query},
    http::{Uri, request::Parts},
};
use plure_bodies::Room;
use plure_domain::json::Shape;
use plure_service::{
    Service,
    api::{self, Code, Failure, KeyContext},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::error::{Answer, ApiError};
use crate::bearer;

pub struct Key(pub KeyContext);

impl FromRequestParts<Service> for Key {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Answer<Self> {
        let absent = || Code::Unauthorized.saying("Send an API key in the header “Authorization: Bearer KEY”.");
        Ok(Self(api::authenticate(service, bearer(&parts.headers).ok_or_else(absent)?).await?))
    }
}

/// The route's one parameter. One that is not text is as good as one that names nothing.
pub struct Named(pub String);

impl FromRequestParts<Service> for Named {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Answer<Self> {
        Ok(Self(Path::from_request_parts(parts, service).await.map(|Path(text)| text).unwrap_or_default()))
    }
}

impl Named {
    pub fn agent<T: FromStr>(&self) -> Answer<T> {
        Ok(self.0.parse().map_err(|_| Failure::no_such_agent())?)
    }
}

pub fn query<T: DeserializeOwned>(uri: &Uri) -> Answer<T> {
    let Query(query) = Query::try_from_uri(uri).map_err(|rejection| {
        let text = rejection.body_text();
        let cause = text.split_once("query string: ").map_or(text.as_str(), |(_, cause)| cause);
        let (field, problem) = cause.split_once(": ").unwrap_or(("", cause));
        Failure::invalid(field, format!("{problem}."))
    })?;
    Ok(query)
}

/// No body at all counts as an empty object.
pub async fn object(key: &KeyContext, body: Body, limit: usize) -> Answer<(Map<String, Value>, Room)> {
    let (bytes, mut room) = plure_bodies::receive(body, limit, async { Some(key.tenant().into()) }).await?;
    // PowerShell starts the files that it writes with a byte-order mark.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    if bytes.is_empty() {
        return Ok((Map::new(), room));
    }
    let not_json = |error| Failure::invalid("", format!("The body is not JSON: {error}."));
    let shape: Shape = serde_json::from_slice(bytes).map_err(not_json)?;
    room.add_values(shape.values())?;
    shape.check().map_err(|why| Failure::invalid("", why.to_string()))?;
    match serde_json::from_slice(bytes).map_err(not_json)? {
        Value::Object(fields) => Ok((fields, room)),
        _ => Err(Failure::invalid("", "The body must be a JSON object.").into()),
    }
}

pub fn typed<T: DeserializeOwned>(fields: Map<String, Value>) -> Answer<T> {
    serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| {
        let field = error.path().iter().next().map(|_| error.path().to_string()).unwrap_or_default();
        Failure::invalid(&field, format!("{}.", error.inner())).into()
    })
}
