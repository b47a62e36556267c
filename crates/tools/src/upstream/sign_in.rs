//! The two halves of a sign-in to another server: sending the person there, and taking them back.

use plure_connectors::mcp::oauth::{self, Registration};
use plure_domain::{ConnectionId, msg};
use plure_service::{
    Error, OpContext, Result,
    upstream::sign_ins::{self, Resumed},
};
use secrecy::ExposeSecret;
use url::Url;

use super::link::address_of;
use crate::{Outside, Toolbox};

/// One for all tenants and servers, so that it can be registered before the connection exists.
pub const CALLBACK_PATH: &str = "/connections/callback";

/// What the other server sends the person back with.
pub struct Callback<'a> {
    pub code: &'a str,
    pub issuer: Option<&'a str>,
}

/// It leads to a page of ours, where the person must be signed in as themselves, and holds no secret.
pub(super) fn link(outside: &Outside, cx: &OpContext, id: ConnectionId) -> String {
    format!("{}/t/{}/connections/{id}/sign-in", outside.public_url, cx.tenant().slug)
}

fn failed(error: oauth::Error) -> Error {
    Error::refused(msg!("The sign-in did not work: {cause}.", cause = error.to_string().trim_end_matches('.')))
}

impl Toolbox {
    /// Where to send the person.
    pub async fn begin_sign_in(&self, cx: &OpContext, id: ConnectionId) -> Result<Url> {
        let stored = sign_ins::credential(cx, id).await?;
        let settings = stored.connection.mcp().ok_or(Error::NotFound)?;
        let server =
            oauth::Server::discover(&self.outside.http, &address_of(&stored.connection)?).await.map_err(failed)?;
        if stored.secret.is_some() {
            sign_ins::bind_secret(cx, id, &server.origin).await?;
        }
        let registration = Registration {
            client_id: settings.client_id.clone(),
            client_secret: stored.secret.as_ref().map(|secret| secret.expose_secret().to_owned()),
            redirect_uri: format!("{}{CALLBACK_PATH}", self.outside.public_url),
            origin: server.origin.clone(),
        };
        let attempt = server.begin(registration, &settings.scopes).await.map_err(failed)?;
        sign_ins::begin(cx, &stored.connection, &attempt.state, &attempt.kept).await?;
        Ok(attempt.url)
    }

    pub async fn finish_sign_in(&self, resumed: &Resumed, Callback { code, issuer }: Callback<'_>) -> Result<()> {
        let server = oauth::Server::discover(&self.outside.http, &address_of(&resumed.connection)?).await;
        let tokens = server.map_err(failed)?.finish(&resumed.kept, code, issuer).await.map_err(failed)?;
        sign_ins::finish(resumed, &tokens.to_secret().map_err(failed)?).await
    }
}
