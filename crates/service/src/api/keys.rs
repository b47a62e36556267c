//! Managing API keys. People make their own, so that nobody holds a key that acts as someone else.

use std::collections::BTreeSet;

use plure_domain::{
    ApiKeyId, Problems, UserId,
    api_key::{DAYS, KEYS_PER_PERSON, NAME_LIMIT, Permission},
    audit::{Action, ObjectKind},
    msg,
    people::Standing,
};
use serde_json::json;

use crate::{
    DAY, Paged, Paging,
    audit::Actor,
    people, random_token,
    secrets::digest,
    store::{api_confirmation, api_key, prelude::*},
};

const PREFIX: &str = "plure_key_";

pub struct NewKey {
    pub name: String,
    pub days: i64,
    pub permissions: BTreeSet<Permission>,
}

pub struct ApiKey {
    pub id: ApiKeyId,
    pub name: String,
    pub ending: String,
    pub owner: UserId,
    pub owner_name: String,
    pub permissions: BTreeSet<Permission>,
    pub expires_at: Millis,
    pub last_used_at: Option<Millis>,
}

fn event(action: Action, key: &api_key::Model) -> Event {
    Event::new(action, ObjectKind::ApiKey, key.id.0, &key.name)
}

/// Administrators see every key, and everyone their own.
fn visible(cx: &OpContext, standing: Standing) -> sea_orm::Select<api_key::Entity> {
    let own = (standing < Standing::Administrator).then(|| api_key::Column::UserId.eq(cx.user()));
    api_key::Entity::find().filter(Condition::all().add(api_key::Column::TenantId.eq(cx.tenant().id)).add_option(own))
}

async fn find(cx: &OpContext, tx: &Transaction, id: ApiKeyId) -> Result<api_key::Model> {
    let found = visible(cx, tx.standing.unwrap_or_default()).filter(api_key::Column::Id.eq(id)).one(&tx.db).await?;
    found.ok_or(Error::NotFound)
}

/// Latest first.
pub async fn list(cx: &OpContext, paging: Paging) -> Result<Paged<ApiKey>> {
    let db = cx.read(Standing::Member)?;
    let (query, page) = paging.narrow(db, visible(cx, cx.standing()).order_by_desc(api_key::Column::Id)).await?;
    let rows = query.all(db).await?;
    let names = cx.names(rows.iter().map(|row| row.user_id).collect::<Vec<_>>()).await?;
    let key = |api_key::Model { id, name, ending, user_id, permissions, expires_at, last_used_at, .. }| ApiKey {
        id,
        name,
        ending,
        owner: user_id,
        owner_name: names.of(user_id),
        permissions: permissions.0,
        expires_at,
        last_used_at,
    };
    Ok(page.holding(rows.into_iter().map(key).collect()))
}

/// Returns the key, of which only a hash is stored. Only an administrator can make one that does more than read.
pub async fn create(cx: &OpContext, NewKey { mut name, days, permissions }: NewKey) -> Result<String> {
    let tx = cx.begin(if permissions.is_empty() { Standing::Member } else { Standing::Administrator }).await?;
    let mut problems = Problems::default();
    problems.check_name("name", &mut name, NAME_LIMIT);
    if !DAYS.contains(&days) {
        problems.add("days", msg!("A key can last from 1 to {limit} days.", limit = *DAYS.end()));
    }
    if visible(cx, Standing::Member).count(&tx.db).await? >= KEYS_PER_PERSON {
        problems.add("", msg!("You have {limit} keys, which is the limit. Revoke one first.", limit = KEYS_PER_PERSON));
    }
    problems.or_ok()?;

    let token = format!("{PREFIX}{}", random_token());
    let key = api_key::Model {
        id: ApiKeyId::generate(),
        tenant_id: tx.tenant.id,
        user_id: cx.user(),
        name,
        token_hash: digest(&token),
        ending: token[token.len() - 4..].to_owned(),
        permissions: Json(permissions),

        expires_at: tx.now + days * DAY,
        last_used_at: None,
    };
    let event = event(Action::KeyCreated, &key).change((), json!({"permissions": key.permissions.0, "days": days}));
    insert(&tx.db, key).await?;
    tx.commit_with(event).await.map(|()| token)
}

pub async fn set_permissions(cx: &OpContext, id: ApiKeyId, permissions: BTreeSet<Permission>) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let key = find(cx, &tx, id).await?;
    if key.permissions.0 == permissions {
        return Ok(());
    }
    let [before, after] = [&key.permissions.0, &permissions].map(|these| json!({"permissions": these}));
    let event = event(Action::KeyPermissionsChanged, &key).change(before, after);
    api_key::ActiveModel { permissions: Set(Json(permissions)), ..key.into() }.update(&tx.db).await?;
    // A dry run showed what the key could do then.
    api_confirmation::Entity::delete_many().filter(api_confirmation::Column::KeyId.eq(id)).exec(&tx.db).await?;
    tx.commit_with(event).await
}

/// One's own, or as an administrator anyone's. The very next request is refused.
pub async fn revoke(cx: &OpContext, id: ApiKeyId) -> Result<()> {
    let mut tx = cx.begin(Standing::Member).await?;
    let key = find(cx, &tx, id).await?;
    end(&mut tx, key).await?;
    tx.commit().await
}

async fn end(tx: &mut Transaction, key: api_key::Model) -> Result<()> {
    api_key::Entity::delete_by_id(key.id).exec(&tx.db).await?;
    tx.record(revoked(&key));
    Ok(())
}

fn revoked(key: &api_key::Model) -> Event {
    event(Action::KeyRevoked, key).change(json!({"permissions": key.permissions.0}), ())
}

/// In every tenant. Returns the audit rows, which the caller must append.
pub(crate) async fn revoke_all_of(
    db: &impl ConnectionTrait,
    user: UserId,
    actor: &Actor,
    now: Millis,
) -> Result<Vec<store::audit_row::Model>> {
    let theirs = api_key::Entity::find().filter(api_key::Column::UserId.eq(user));
    let keys = theirs.order_by_asc(api_key::Column::Id).all(db).await?;
    for key in &keys {
        api_key::Entity::delete_by_id(key.id).exec(db).await?;
    }
    Ok(keys.iter().map(|key| revoked(key).into_row(key.tenant_id, actor, now)).collect())
}

/// Call it once the memberships have been changed.
pub(crate) async fn revoke_of_deactivated(tx: &mut Transaction) -> Result<()> {
    let theirs = api_key::Entity::find()
        .filter(api_key::Column::TenantId.eq(tx.tenant.id))
        .filter(api_key::Column::UserId.in_subquery(people::deactivated_ids(tx.tenant.id)));
    for key in theirs.all(&tx.db).await? {
        end(tx, key).await?;
    }
    Ok(())
}
