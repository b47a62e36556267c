//! Provisioning by SCIM 2.0: a directory adds, changes and deactivates one tenant's people.
//!
//! It reaches memberships and the accounts that it made itself, never an account that has an owner.

mod adoption;
pub mod groups;
pub mod users;

use plure_domain::{
    TenantId,
    audit::Action,
    people::Standing,
    scim::{self, INVALID_FILTER, INVALID_VALUE, Resource, Term, fault},
    sign_on::SETTING_LIMIT,
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    MINUTE,
    audit::Actor,
    context::check_not_suspended,
    secrets::{digest, random_token},
    store::{prelude::*, scim_token, scim_user},
    tenants,
};

pub const PAGE_LIMIT: u64 = 200;
pub const PATH: &str = "/scim/v2";

pub struct Token {
    pub created_by: String,
    pub created_at: Millis,
    pub last_used_at: Option<Millis>,
    /// How many people have been provisioned.
    pub people: u64,
}

pub async fn token(cx: &OpContext) -> Result<Option<Token>> {
    let (db, tenant) = (cx.read(Standing::Administrator)?, cx.tenant().id);
    let Some(row) = scim_token::Entity::find_by_id(tenant).one(db).await? else { return Ok(None) };
    let people = scim_user::Entity::find().filter(scim_user::Column::TenantId.eq(tenant)).count(db).await?;
    let created_by = cx.names([row.created_by]).await?.of(row.created_by);
    Ok(Some(Token { created_by, created_at: row.created_at, last_used_at: row.last_used_at, people }))
}

/// The earlier one stops working. This one cannot be read again.
///
/// It is the tenant's, and outlives its maker's standing: otherwise deprovisioning would stop on the day they left.
pub async fn make_token(cx: &OpContext) -> Result<String> {
    let (tx, token) = (cx.begin(Standing::Administrator).await?, format!("plure_scim_{}", random_token()));
    scim_token::Entity::delete_by_id(tx.tenant.id).exec(&tx.db).await?;
    let (tenant_id, hash) = (tx.tenant.id, digest(&token));
    insert(
        &tx.db,
        scim_token::Model { tenant_id, hash, created_by: cx.user(), created_at: tx.now, last_used_at: None },
    )
    .await?;
    let event = Event::of_tenant(Action::ProvisioningTokenMade, &tx.tenant);
    tx.commit_with(event).await.map(|()| token)
}

pub async fn revoke_token(cx: &OpContext) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    if scim_token::Entity::delete_by_id(tx.tenant.id).exec(&tx.db).await?.rows_affected == 0 {
        return Err(Error::NotFound);
    }
    let event = Event::of_tenant(Action::ProvisioningTokenRevoked, &tx.tenant);
    tx.commit_with(event).await
}

/// The holder of a tenant's provisioning token.
#[derive(Clone)]
pub struct Directory {
    service: Service,
    tenant: TenantId,
    token_hash: String,
}

impl Directory {
    /// `None` for a token that is unknown or revoked.
    pub async fn of_token(service: &Service, token: &str) -> Result<Option<Self>> {
        let (db, token_hash, now) = (&service.db.reader, digest(token), service.now());
        let by_hash = scim_token::Column::Hash.eq(&token_hash);
        let Some(row) = scim_token::Entity::find().filter(by_hash.clone()).one(db).await? else { return Ok(None) };
        let tenant = tenants::find(db, row.tenant_id).await?;
        crate::turns::charge(tenant.id);
        check_not_suspended(&tenant.name, tenant.suspension.as_deref())?;
        if row.last_used_at.is_none_or(|at| at + MINUTE < now) {
            let used = scim_token::Entity::update_many().col_expr(scim_token::Column::LastUsedAt, Expr::value(now));
            used.filter(by_hash).exec(&service.db.writer).await?;
        }
        Ok(Some(Self { service: service.clone(), tenant: tenant.id, token_hash }))
    }

    pub fn tenant(&self) -> TenantId {
        self.tenant
    }

    /// The token is checked again under the lock, so that one just revoked gets no last change in.
    async fn begin(&self) -> Result<Transaction> {
        let actor = Actor { name: "SCIM".to_owned(), ..Actor::server() };
        let tx = Transaction::open(&self.service, self.tenant, actor).await?;
        let token = scim_token::Entity::find_by_id(self.tenant).one(&tx.db).await?;
        token.filter(|token| token.hash == self.token_hash).map(|_| tx).ok_or(Error::NotFound)
    }
}

pub struct Query {
    pub filter: Vec<Term>,
    pub skip: u64,
    /// At most [`PAGE_LIMIT`] are given.
    pub count: u64,
    pub with_members: bool,
}

pub struct Listed {
    pub total: u64,
    pub resources: Vec<Resource>,
}

impl Query {
    /// Counts the rows of `all`, and reads this page of them. Ids grow with time, so a new row shifts no earlier page.
    async fn page<E>(
        &self,
        db: &impl ConnectionTrait,
        all: sea_orm::Select<E>,
        id: E::Column,
    ) -> Result<(u64, Vec<E::Model>)>
    where
        E: EntityTrait<Model: Sync>,
    {
        let total = all.clone().count(db).await?;
        Ok((total, all.order_by_asc(id).offset(self.skip.min(total)).limit(self.count.min(PAGE_LIMIT)).all(db).await?))
    }
}

/// What becomes of a resource: PUT replaces it, and PATCH changes it.
pub enum Change {
    Replace(Resource),
    Patch(Resource),
}

impl Change {
    fn applied_to(self, mut present: Resource) -> Result<Resource> {
        match self {
            Self::Replace(new) => Ok(new),
            Self::Patch(request) => Ok(scim::patch(&mut present, &request).map(|()| present)?),
        }
    }
}

fn unfilterable(term: &Term) -> Error {
    fault(INVALID_FILTER, format!("{} cannot be filtered by.", term.attribute)).into()
}

/// An id that is not one of ours matches nothing.
fn id_in(text: &str) -> Uuid {
    text.parse().unwrap_or_default()
}

/// A text attribute that is stored in a column.
fn line(resource: &Resource, name: &str) -> Result<Option<String>> {
    match scim::attribute(resource, name) {
        None => Ok(None),
        Some(Value::String(text)) if text.len() <= SETTING_LIMIT && !text.contains(char::is_control) => {
            Ok(Some(text.clone()).filter(|text| !text.trim().is_empty()))
        }
        Some(_) => {
            Err(fault(INVALID_VALUE, format!("{name} must be one line of at most {SETTING_LIMIT} bytes.")).into())
        }
    }
}

fn required(resource: &Resource, name: &str) -> Result<String> {
    line(resource, name)?.ok_or_else(|| fault(INVALID_VALUE, format!("{name} is required.")).into())
}

/// With what the server sets.
fn stamped(mut resource: Resource, schema: &str, id: Uuid, [created, modified]: [Millis; 2]) -> Resource {
    let time = |at| jiff::Timestamp::from_millisecond(at).unwrap_or_default().to_string();
    let extensions = resource.keys().map(String::as_str).filter(|key| key.starts_with("urn:"));
    let schemas = json!(Vec::from_iter([schema].into_iter().chain(extensions)));
    let meta =
        json!({"resourceType": schema.rsplit(':').next(), "created": time(created), "lastModified": time(modified)});
    resource.extend([("schemas".to_owned(), schemas), ("id".to_owned(), json!(id)), ("meta".to_owned(), meta)]);
    resource
}
