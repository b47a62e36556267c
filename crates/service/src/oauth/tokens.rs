//! The token endpoint, and revocation by a client (RFC 7009).
//!
//! A code or a refresh token works once. If it comes back, two parties hold it, so its grant is revoked.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use plure_domain::{GrantId, audit::Action, grant::Resource};
use sea_orm::{DatabaseTransaction, sea_query::LockType};
use sha2::{Digest, Sha256};

use super::{
    Failure, Parameters, Refusal,
    clients::{self, Credentials},
};
use crate::{
    DAY, HOUR, MINUTE,
    audit::Actor,
    grants::{self, Revocation},
    secrets::{digest, random_token},
    store::{access_token, authorization_code, grant, prelude::*, refresh_token},
};

pub const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
pub const ACCESS_LIFETIME: Millis = HOUR;
/// A client that does not refresh for this long needs consent again.
const REFRESH_LIFETIME: Millis = 30 * DAY;
/// A client's windows refresh at the same moment, and a lost answer is asked for again. Neither is theft.
const REFRESH_GRACE: Millis = MINUTE;
const VERIFIER_LENGTH: std::ops::RangeInclusive<usize> = 43..=128;

pub struct Issued {
    pub access_token: String,
    pub refresh_token: String,
    pub resource: Resource,
}

/// One request's work on a grant whose row it holds.
struct Exchange {
    db: DatabaseTransaction,
    grant: grant::Model,
    now: Millis,
}

fn invalid_grant(description: &str) -> Failure {
    Refusal::new("invalid_grant", description).into()
}

fn unknown() -> Failure {
    invalid_grant("It is unknown, expired or revoked, or belongs to another client. Authorize again.")
}

pub async fn exchange(
    service: &Service,
    issuer: &str,
    credentials: &Credentials,
    parameters: &Parameters,
) -> Result<Issued, Failure> {
    let (grant_type, resource) = (parameters.required("grant_type")?, parameters.resource(issuer)?);
    if !GRANT_TYPES.contains(&grant_type) {
        return Err(Refusal::new("unsupported_grant_type", "Use authorization_code or refresh_token.").into());
    }
    let (client, db) = (clients::authenticate(service, credentials).await?, &service.db.reader);
    if grant_type == "refresh_token" {
        let hash = digest(parameters.required("refresh_token")?);
        let token = refresh_token::Entity::find_by_id(&hash).one(db).await?.ok_or_else(unknown)?;
        return Exchange::begin(service, token.grant_id, &client.id, resource).await?.refresh(&hash).await;
    }
    let (hash, verifier) = (digest(parameters.required("code")?), parameters.required("code_verifier")?);
    let code = authorization_code::Entity::find_by_id(hash).one(db).await?.ok_or_else(unknown)?;
    // Checked before the code counts as used, so that someone who has only seen it cannot end the grant.
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier));
    if challenge != code.challenge || !VERIFIER_LENGTH.contains(&verifier.len()) {
        return Err(invalid_grant("code_verifier does not fit the code_challenge."));
    } else if parameters.optional("redirect_uri")?.is_some_and(|uri| uri != code.redirect_uri) {
        return Err(invalid_grant("redirect_uri differs from the one that was authorized."));
    }
    Exchange::begin(service, code.grant_id, &client.id, resource).await?.redeem(&code.hash).await
}

impl Exchange {
    async fn begin(service: &Service, id: GrantId, client: &str, resource: Option<Resource>) -> Result<Self, Failure> {
        let (db, now) = (service.db.write().await?, service.now());
        let theirs = grant::Entity::find_by_id(id).filter(grants::live(now)).filter(grant::Column::ClientId.eq(client));
        let grant = theirs.lock(LockType::NoKeyUpdate).one(&db).await?.ok_or_else(unknown)?;
        if resource.is_some_and(|resource| resource != grant.resource.0) {
            let description = format!("This was authorized for {} only.", grant.resource.0.path());
            return Err(Refusal::new("invalid_target", description).into());
        }
        Ok(Self { db, grant, now })
    }

    /// Until this, the grant expires when its code does.
    async fn redeem(self, hash: &str) -> Result<Issued, Failure> {
        let code = authorization_code::Entity::find_by_id(hash).one(&self.db).await?.ok_or_else(unknown)?;
        if code.spent {
            return self.revoke_for_reuse().await;
        }
        authorization_code::ActiveModel { spent: Set(true), ..code.into() }.update(&self.db).await?;
        self.issue().await
    }

    async fn refresh(self, hash: &str) -> Result<Issued, Failure> {
        use refresh_token::{Column, Entity};
        let token = Entity::find_by_id(hash).filter(Column::ExpiresAt.gt(self.now));
        match token.one(&self.db).await?.ok_or_else(unknown)?.spent_at {
            Some(at) if at + REFRESH_GRACE < self.now => return self.revoke_for_reuse().await,
            Some(_) => {}
            None => {
                // Its twins from a grace period are spent with it, or a copy could lead a life of its own unnoticed.
                let unspent = Entity::update_many().filter(Column::GrantId.eq(self.grant.id));
                let unspent = unspent.filter(Column::SpentAt.is_null());
                unspent.col_expr(Column::SpentAt, Expr::value(self.now)).exec(&self.db).await?;
            }
        }
        self.issue().await
    }

    async fn issue(self) -> Result<Issued, Failure> {
        let Self { db, grant, now } = self;
        let (grant_id, resource, expires_at) = (grant.id, grant.resource.0, now + REFRESH_LIFETIME);
        let access_token = grants::issue_access_token(&db, grant_id, now + ACCESS_LIFETIME).await?;
        let refresh_token = format!("plure_refresh_{}", random_token());
        insert(&db, refresh_token::Model { hash: digest(&refresh_token), grant_id, expires_at, spent_at: None })
            .await?;
        grant::ActiveModel { expires_at: Set(expires_at), ..grant.into() }.update(&db).await?;
        db.commit().await?;
        Ok(Issued { access_token, refresh_token, resource })
    }

    async fn revoke_for_reuse(self) -> Result<Issued, Failure> {
        let which = Condition::all().add(grant::Column::Id.eq(self.grant.id));
        end(self.db, self.now, Action::GrantRevokedForReuse, which).await?;
        Err(invalid_grant("It had been used already, so the authorization is revoked. Authorize again."))
    }
}

async fn end(db: DatabaseTransaction, now: Millis, action: Action, which: Condition) -> Result<()> {
    Revocation { action, ..Revocation::by(Actor::server(), now) }.apply(&db, which).await?;
    Ok(db.commit().await?)
}

/// Either kind of token ends its whole grant. One that is unknown, or another client's, is answered alike.
pub async fn revoke(service: &Service, credentials: &Credentials, parameters: &Parameters) -> Result<(), Failure> {
    let (client, db) = (clients::authenticate(service, credentials).await?, &service.db.reader);
    let hash = digest(parameters.required("token")?);
    let by_access = access_token::Entity::find_by_id(&hash).one(db).await?.map(|token| token.grant_id);
    let by_refresh = refresh_token::Entity::find_by_id(&hash).one(db).await?.map(|token| token.grant_id);
    let Some(id) = by_access.or(by_refresh) else { return Ok(()) };
    let theirs = Condition::all().add(grant::Column::Id.eq(id)).add(grant::Column::ClientId.eq(client.id));
    Ok(end(service.db.write().await?, service.now(), Action::GrantGivenUp, theirs).await?)
}
