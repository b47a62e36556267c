//! The rows of the platform and of its tenants: what they start with, finding them and locking them.

use std::collections::HashMap;

use plure_domain::{
    AgentId, TenantId, UserId,
    agent::Definition,
    audit::{Action, DEFAULT_RETENTION_DAYS},
    msg,
    people::Standing,
    system::{self, SystemAgent},
    tenant::NewTenant,
};
use sea_orm::{DatabaseTransaction, Select, sea_query::LockType};

use crate::{
    audit::{self, Actor},
    store::prelude::*,
};

pub async fn prepare_platform(service: &Service, key: &crate::SecretKey) -> Result<()> {
    let db = service.db.write().await?;
    let query = "INSERT INTO platform (id, revision, email_enabled, runner_enabled, key_fingerprint) \
        VALUES (1, 1, TRUE, TRUE, $1) ON CONFLICT DO NOTHING";
    if db.execute_raw(sql(&db, query, [key.fingerprint().into()])).await?.rows_affected() == 1 {
        let row = |SystemAgent { key, version, definition }| store::system_agent::Model {
            key,
            version,
            definition: Json(definition),
        };
        insert_all(&db, system::originals().map(row).collect()).await?;
        audit::start(&db, TenantId::PLATFORM).await?;
    } else if platform(&db).await?.key_fingerprint != key.fingerprint() {
        return Err(Error::internal("its secrets were encrypted with another key; set PLURE_SECRET_KEY to that one"));
    }
    Ok(db.commit().await?)
}

pub async fn platform(db: &impl ConnectionTrait) -> Result<store::platform::Model> {
    store::platform::Entity::find().one(db).await?.ok_or_else(|| Error::internal("the platform's row is missing"))
}

pub async fn find(db: &impl ConnectionTrait, id: TenantId) -> Result<store::tenant::Model> {
    store::tenant::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)
}

/// Holds the platform's row, which puts changes that span tenants in a line.
pub async fn lock_platform(service: &Service) -> Result<(DatabaseTransaction, store::platform::Model)> {
    let db = service.db.write().await?;
    let row = store::platform::Entity::find().lock_exclusive().one(&db).await?;
    Ok((db, row.ok_or_else(|| Error::internal("the platform's row is missing"))?))
}

/// Holds these tenants' rows, so that none of them changes meanwhile. Everyone takes them in the order of their ids.
pub async fn lock(
    db: &DatabaseTransaction,
    tenants: Select<store::tenant::Entity>,
) -> Result<Vec<store::tenant::Model>> {
    Ok(tenants.order_by_asc(store::tenant::Column::Id).lock(LockType::NoKeyUpdate).all(db).await?)
}

/// Creates a tenant with its seven system agents. `db` holds the platform's row, and `new` has been tidied.
pub async fn create(
    service: &Service,
    db: DatabaseTransaction,
    actor: Actor,
    new: NewTenant,
    is_sample: bool,
) -> Result<Transaction> {
    let NewTenant { name, slug } = new;
    if store::tenant::Entity::find().filter(store::tenant::Column::Slug.eq(&slug)).one(&db).await?.is_some() {
        return Err(Error::invalid("slug", msg!("Another tenant already uses “{slug}”.", slug = slug)));
    }
    let (id, now) = (TenantId::generate(), service.now());
    let tenant = store::tenant::Model {
        id,
        slug,
        name,
        is_sample,
        created_at: now,
        suspension: None,
        revision: 0,
        people_revision: 0,
        memory_revision: 0,
        email_domains: Json::default(),
        two_person: false,
        two_person_off_asked_by: None,
        retention_days: DEFAULT_RETENTION_DAYS,
    };
    insert(&db, tenant).await?;
    audit::start(&db, id).await?;

    let mut tx = Transaction::within(service, db, id, actor).await?;
    let ids: HashMap<_, _> = system::originals().map(|original| (original.key, AgentId::generate())).collect();
    let blank_overlay = |SystemAgent { key, definition, .. }| {
        let parent = system::parent_key(&key).map(|parent| ids[parent]);
        let row =
            crate::agents::new_row(&tx, ids[&key], Definition { name: definition.name, parent, ..Default::default() });
        store::agent::Model { system_key: Some(key), created_by: None, ..row }
    };
    insert_all(&tx.db, system::originals().map(blank_overlay).collect()).await?;
    tx.changes_policy();
    tx.record(
        Event::of_tenant(Action::TenantCreated, &tx.tenant)
            .change((), serde_json::json!({"name": tx.tenant.name, "slug": tx.tenant.slug})),
    );
    Ok(tx)
}

pub fn membership(tx: &Transaction, user_id: UserId, standing: Standing) -> store::membership::Model {
    let (tenant_id, joined_at) = (tx.tenant.id, tx.now);
    store::membership::Model {
        tenant_id,
        user_id,
        standing: Key(standing),
        roles: Json::default(),
        active: true,
        joined_at,
    }
}
