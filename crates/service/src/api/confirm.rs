//! The dry run and its confirm token, which works once, for one key, the same request and the same gains.

use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Code, KeyContext, Outcome};
use crate::{
    MINUTE,
    drafts::Route,
    random_token,
    secrets::digest,
    store::{api_confirmation as row, prelude::*},
};

const VALID_MINUTES: i64 = 10;

/// How a change is sent.
#[derive(Clone, Debug, Default)]
pub struct Sending {
    pub dry_run: bool,
    pub confirm_token: Option<String>,
}

/// Where a change ends up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Unchanged,
    Published,
    InReview,
}

impl State {
    pub(super) fn after(route: &Route) -> Self {
        if *route == Route::Publish { Self::Published } else { Self::InReview }
    }
}

pub(super) struct Ticket {
    pub request: String,
    pub seed: Uuid,
    confirmed: Option<row::Model>,
}

fn spent() -> super::Failure {
    let advice = "Send the request with dry_run again.";
    Code::ConfirmTokenInvalid
        .saying(format!("This confirm_token is unknown, used or over {VALID_MINUTES} minutes old. {advice}"))
}

impl Ticket {
    /// `request` is all that was asked for, as parsed, so that spacing and the order of fields do not matter.
    pub async fn open(key: &KeyContext, sending: &Sending, request: impl Serialize) -> Outcome<Self> {
        let request = digest(&serde_json::to_string(&request).map_err(Error::internal)?);
        let Some(token) = sending.confirm_token.as_ref().filter(|_| !sending.dry_run) else {
            return Ok(Self { request, seed: Uuid::now_v7(), confirmed: None });
        };
        let found = row::Entity::find_by_id(digest(token)).one(&key.cx.service.db.reader).await?;
        let found = found.filter(|row| row.key_id == key.id && row.expires_at > key.cx.now()).ok_or_else(spent)?;
        if found.request_digest != request {
            return Err(Code::ConfirmTokenMismatch.saying("This confirm_token is from the dry run of another request."));
        }
        Ok(Self { request, seed: found.seed, confirmed: Some(found) })
    }

    /// Ends a dry run. Returns the token, and when it expires.
    pub async fn issue(self, key: &KeyContext, gains_digest: String) -> Result<(String, Millis)> {
        let (token, now, db) = (random_token(), key.cx.now(), key.cx.service.db.write().await?);
        let expired = row::Entity::delete_many().filter(row::Column::KeyId.eq(key.id));
        expired.filter(row::Column::ExpiresAt.lte(now)).exec(&db).await?;
        let (Self { request, seed, .. }, expires_at) = (self, now + VALID_MINUTES * MINUTE);
        let token_hash = digest(&token);
        insert(&db, row::Model { token_hash, key_id: key.id, request_digest: request, gains_digest, seed, expires_at })
            .await?;
        db.commit().await?;
        Ok((token, expires_at))
    }

    /// In the change's own transaction. Revoking the key, or changing its permissions, has taken its tokens away.
    pub async fn spend(&self, tx: &Transaction, gains_digest: &str) -> Outcome<()> {
        let message = "Send this with \"dry_run\": true first, then again with the confirm_token that you get.";
        let confirmed = self.confirmed.as_ref().ok_or_else(|| Code::ConfirmTokenRequired.saying(message))?;
        if confirmed.gains_digest != gains_digest {
            let message = "The access that this gives has changed since its dry run. Send it with dry_run again.";
            return Err(Code::ConfirmTokenMismatch.saying(message));
        }
        let deleted = row::Entity::delete_by_id(confirmed.token_hash.clone()).exec(&tx.db).await?;
        (deleted.rows_affected == 1).then_some(()).ok_or_else(spent)
    }
}
