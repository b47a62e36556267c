//! The authorization endpoint. It fetches the client's metadata document, if need be, and leads on to the consent page.

use axum::{
    Extension,
    extract::{RawQuery, State},
    response::Redirect,
};
use plure_service::{
    ClientAddress, Millis, Result,
    oauth::{CONSENT_PATH, Failure, Parameters, documents},
};
use url::Url;

use super::{AuthorizationServer, Shared, answer::Refused};

pub async fn begin(
    State(server): Shared,
    Extension(ClientAddress(from)): Extension<ClientAddress>,
    RawQuery(query): RawQuery,
) -> Result<Redirect, Refused> {
    let query = query.unwrap_or_default();
    if let Ok(Some(client_id)) = Parameters::decode(query.as_bytes()).optional("client_id")
        && let Some(url) = documents::due(&server.service, &server.throttle, from, client_id).await?
    {
        read_document(&server, &url).await?;
    }
    Ok(Redirect::to(&format!("{CONSENT_PATH}?{query}")))
}

/// The cause of a failure goes to the log only. On the page, it would tell a stranger what this server can reach.
async fn read_document(server: &AuthorizationServer, url: &Url) -> Result<()> {
    let cause = match server.http.get_json(url, documents::SIZE_LIMIT).await {
        Err(error) => error.to_string(),
        // Or an open redirect on a trusted host would let anyone publish under its name.
        Ok(fetched) if fetched.url != *url => "it is not at its own address".to_owned(),
        Ok(fetched) => {
            let max_age = fetched.max_age.map(|age| age.as_millis() as Millis);
            match documents::store(&server.service, url, &fetched.body, max_age).await {
                Ok(()) => return Ok(()),
                Err(Failure::Refused(refusal)) => refusal.description,
                Err(Failure::Service(error)) => return Err(error),
            }
        }
    };
    tracing::warn!(%url, cause, "a client's metadata document was not accepted");
    documents::distrust(&server.service, url).await
}
