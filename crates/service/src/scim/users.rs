//! SCIM's users. Each stands for one membership.

use std::collections::HashSet;

use plure_domain::{
    Problems, UserId,
    audit::{Action, ObjectKind},
    people::{NAME_LIMIT, Standing},
    policy::Policy,
    scim::{self, INVALID_VALUE, Resource, UNIQUENESS, USER, fault},
    text::name_key,
};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Change, Directory, Listed, Query, adoption, id_in, line, required, stamped, unfilterable};
use crate::{
    people,
    sign_on::{groups, managed},
    store::{membership, prelude::*, scim_user, user},
};

/// Bytes.
const RESOURCE_LIMIT: usize = 32 * 1024;
/// What the server sets, and what it must never keep.
const NOT_STORED: [&str; 6] = ["schemas", "id", "meta", "groups", "active", "password"];

/// A user resource that has passed its checks.
struct Sent {
    user_name: String,
    external_id: Option<String>,
    email: String,
    name: String,
    active: Option<bool>,
    resource: Resource,
}

impl Sent {
    fn read(mut resource: Resource) -> Result<Self> {
        let invalid = |detail: &str| Error::from(fault(INVALID_VALUE, detail));
        let (user_name, external_id) = (required(&resource, "userName")?, line(&resource, "externalId")?);
        let active = scim::attribute(&resource, "active").map(scim::boolean);
        let active = active.map(|active| active.ok_or_else(|| invalid("active must be true or false."))).transpose()?;

        let is_primary = |email: &&Resource| scim::attribute(email, "primary").and_then(scim::boolean) == Some(true);
        let is_work = |email: &&Resource| scim::text(email, "type") == Some("work");
        let emails = || scim::items(&resource, "emails");
        let chosen = emails().find(is_primary).or(emails().find(is_work)).or(emails().next());
        let mut email = chosen.and_then(|email| scim::text(email, "value")).unwrap_or(&user_name).to_owned();
        let mut problems = Problems::default();
        problems.check_email("emails", &mut email);
        problems.or_ok().map_err(|_| invalid("emails, or else userName, must hold an email address."))?;

        let part = |name| scim::text(scim::attribute(&resource, "name")?.as_object()?, name);
        let joined = Vec::from_iter([part("givenName"), part("familyName")].into_iter().flatten()).join(" ");
        let joined = Some(joined.as_str()).filter(|joined| !joined.is_empty());
        let name = scim::text(&resource, "displayName").or(joined).or(part("formatted")).unwrap_or(&email);
        let (mut name, mut problems) = (name.to_owned(), Problems::default());
        problems.check_name("displayName", &mut name, NAME_LIMIT);
        problems.or_ok().map_err(|problems| invalid(&problems.to_string()))?;

        resource.retain(|key, value| !value.is_null() && !NOT_STORED.contains(&key.to_ascii_lowercase().as_str()));
        if json!(resource).to_string().len() > RESOURCE_LIMIT {
            return Err(invalid(&format!("A user can take at most {RESOURCE_LIMIT} bytes.")));
        }
        Ok(Self { user_name, external_id, email, name, active, resource })
    }

    fn row(&self, tx: &Transaction, id: Uuid, user_id: UserId) -> scim_user::Model {
        scim_user::Model {
            id,
            tenant_id: tx.tenant.id,
            user_id,
            name_key: name_key(&self.user_name),
            external_id: self.external_id.clone(),
            email: self.email.clone(),
            resource: Json(self.resource.clone()),
            created_at: tx.now,
            updated_at: tx.now,
        }
    }
}

fn all(directory: &Directory) -> sea_orm::Select<scim_user::Entity> {
    scim_user::Entity::find().filter(scim_user::Column::TenantId.eq(directory.tenant))
}

async fn find(directory: &Directory, db: &impl ConnectionTrait, id: Uuid) -> Result<scim_user::Model> {
    all(directory).filter(scim_user::Column::Id.eq(id)).one(db).await?.ok_or(Error::NotFound)
}

/// `active` is the membership's, so it also shows what an administrator did.
async fn shown(directory: &Directory, rows: Vec<scim_user::Model>) -> Result<Vec<Resource>> {
    let theirs = membership::Entity::find().filter(membership::Column::TenantId.eq(directory.tenant));
    let theirs = theirs.filter(membership::Column::UserId.is_in(rows.iter().map(|row| row.user_id)));
    let theirs = theirs.all(&directory.service.db.reader).await?;
    let active: HashSet<_> = theirs.iter().filter(|it| it.active).map(|it| it.user_id).collect();
    let show = |mut row: scim_user::Model| {
        row.resource.0.insert("active".to_owned(), Value::Bool(active.contains(&row.user_id)));
        stamped(row.resource.0, USER, row.id, [row.created_at, row.updated_at])
    };
    Ok(rows.into_iter().map(show).collect())
}

pub async fn get(directory: &Directory, id: Uuid) -> Result<Resource> {
    let row = find(directory, &directory.service.db.reader, id).await?;
    Ok(shown(directory, vec![row]).await?.remove(0))
}

pub async fn list(directory: &Directory, query: &Query) -> Result<Listed> {
    use scim_user::Column;
    let mut found = all(directory);
    for term in &query.filter {
        found = match term.attribute.as_str() {
            "id" => found.filter(Column::Id.eq(id_in(&term.value))),
            "username" => found.filter(Column::NameKey.eq(name_key(&term.value))),
            "externalid" => found.filter(Column::ExternalId.eq(&term.value)),
            "emails" | "emails.value" => found.filter(Column::Email.eq(term.value.to_lowercase())),
            "emails.type" if term.value == "work" => found,
            _ => return Err(unfilterable(term)),
        };
    }
    let (total, rows) = query.page(&directory.service.db.reader, found, Column::Id).await?;
    Ok(Listed { total, resources: shown(directory, rows).await? })
}

/// Someone who belongs to the tenant already keeps their account. Anyone else gets a managed one.
pub async fn create(directory: &Directory, resource: Resource) -> Result<Resource> {
    let (sent, id, mut tx) = (Sent::read(resource)?, Uuid::now_v7(), directory.begin().await?);
    let (policy, active) = (tx.policy().await?, sent.active.unwrap_or(true));
    let known = managed::member_by_email(&tx, &sent.email).await?;
    let user = match &known {
        Some(user) => user.clone(),
        None => managed::create(&mut tx, &policy, sent.name.clone(), sent.email.clone(), active).await?,
    };
    let row = sent.row(&tx, id, user.id);
    check_unique(directory, &tx, &row).await?;
    if known.is_some() {
        adoption::adopt(&mut tx, &policy, &user, &row).await?;
    }
    insert(&tx.db, row).await?;
    take_effect(&mut tx, &policy, &user, &Sent { active: Some(active), ..sent }).await?;
    groups::follow(&mut tx, &policy, &[user.id].into()).await?;
    tx.commit().await?;
    get(directory, id).await
}

pub async fn change(directory: &Directory, id: Uuid, change: Change) -> Result<Resource> {
    let mut tx = directory.begin().await?;
    let (policy, old) = (tx.policy().await?, find(directory, &tx.db, id).await?);
    let sent = Sent::read(change.applied_to(old.resource.0.clone())?)?;
    let row = scim_user::Model { created_at: old.created_at, ..sent.row(&tx, id, old.user_id) };
    check_unique(directory, &tx, &row).await?;
    let user = user::Entity::find_by_id(old.user_id).one(&tx.db).await?.ok_or(Error::NotFound)?;
    adoption::redirect(&mut tx, &policy, &user, [&old, &row]).await?;
    row.into_active_model().reset_all().update(&tx.db).await?;
    take_effect(&mut tx, &policy, &user, &sent).await?;
    tx.commit().await?;
    get(directory, id).await
}

/// A deactivation. Their roles and identity go too, since the address may be given to someone else.
pub async fn delete(directory: &Directory, id: Uuid) -> Result<()> {
    let mut tx = directory.begin().await?;
    let (policy, row) = (tx.policy().await?, find(directory, &tx.db, id).await?);
    let user = user::Entity::find_by_id(row.user_id).one(&tx.db).await?.ok_or(Error::NotFound)?;
    scim_user::Entity::delete_by_id(id).exec(&tx.db).await?;
    adoption::note_leaver(&tx, row).await?;
    managed::forget_identity(&tx, user.id).await?;
    people::adjust(&mut tx, &policy, &[user.id].into(), |_, state| (state.active, state.roles) = Default::default())
        .await?;
    tx.commit_with(Event::new(Action::PersonDeprovisioned, ObjectKind::Person, user.id.0, &user.name)).await
}

async fn check_unique(directory: &Directory, tx: &Transaction, row: &scim_user::Model) -> Result<()> {
    use scim_user::Column;
    let external_id = row.external_id.as_ref().map(|id| Column::ExternalId.eq(id));
    let twins = [("userName", Column::NameKey.eq(&row.name_key)), ("email address", Column::UserId.eq(row.user_id))];
    for (what, same) in twins.into_iter().chain(external_id.map(|same| ("externalId", same))) {
        if all(directory).filter(same).filter(Column::Id.ne(row.id)).count(&tx.db).await? > 0 {
            return Err(fault(UNIQUENESS, format!("Another user has this {what}.")).into());
        }
    }
    Ok(())
}

async fn take_effect(tx: &mut Transaction, policy: &Policy, user: &user::Model, sent: &Sent) -> Result<()> {
    let mut event = Event::new(Action::PersonSynced, ObjectKind::Person, user.id.0, &user.name);
    if user.managed_by == tx.tenant.id && (&user.name, &user.email) != (&sent.name, &sent.email) {
        if managed::member_by_email(tx, &sent.email).await?.is_some_and(|other| other.id != user.id) {
            return Err(fault(UNIQUENESS, "Someone else in this tenant has this email address.").into());
        }
        managed::withdraw_invitation(tx, policy, &sent.email).await?;
        let (name, email) = (Set(sent.name.clone()), Set(sent.email.clone()));
        user::ActiveModel { id: Set(user.id), name, email, ..Default::default() }.update(&tx.db).await?;
        tx.changes_person(user.id);
        event = event
            .change(json!({"name": user.name, "email": user.email}), json!({"name": sent.name, "email": sent.email}));
    }
    tx.record(event.detail("user_name", &sent.user_name));
    let Some(active) = sent.active else { return Ok(()) };
    people::adjust(tx, policy, &[user.id].into(), |_, state| {
        // Or a former administrator who kept the token could bring themselves back as one.
        if active && !state.active {
            state.standing = Standing::Member;
        }
        state.active = active;
    })
    .await
}
