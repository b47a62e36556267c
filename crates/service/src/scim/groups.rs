//! SCIM's groups. One gives nothing until an administrator maps it to a role.

use std::collections::{BTreeSet, HashMap};

use plure_domain::{
    UserId,
    audit::Action,
    scim::{self, GROUP, INVALID_VALUE, Resource, UNIQUENESS, fault},
    text::name_key,
};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Change, Directory, Listed, Query, id_in, line, required, stamped, unfilterable};
use crate::{
    people::IDS_PER_STATEMENT,
    sign_on::groups,
    store::{prelude::*, scim_group, scim_member, scim_user},
};

const GROUPS_LIMIT: u64 = 5_000;

fn all(directory: &Directory) -> sea_orm::Select<scim_group::Entity> {
    scim_group::Entity::find().filter(scim_group::Column::TenantId.eq(directory.tenant))
}

async fn find(directory: &Directory, db: &impl ConnectionTrait, id: Uuid) -> Result<scim_group::Model> {
    all(directory).filter(scim_group::Column::Id.eq(id)).one(db).await?.ok_or(Error::NotFound)
}

async fn members(db: &impl ConnectionTrait, group: Uuid) -> Result<BTreeSet<Uuid>> {
    let rows = scim_member::Entity::find().filter(scim_member::Column::GroupId.eq(group)).all(db).await?;
    Ok(rows.into_iter().map(|row| row.member_id).collect())
}

fn shown(row: &scim_group::Model, members: Option<&BTreeSet<Uuid>>) -> Resource {
    let members = members.map(|ids| Value::from_iter(ids.iter().map(|id| json!({"value": id}))));
    let attributes = [
        ("displayName", Some(json!(row.name))),
        ("externalId", row.external_id.clone().map(Value::from)),
        ("members", members),
    ];
    let resource = attributes.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    stamped(resource, GROUP, row.id, [row.created_at, row.updated_at])
}

async fn read(directory: &Directory, row: &scim_group::Model, with_members: bool) -> Result<Resource> {
    let members = if with_members { Some(members(&directory.service.db.reader, row.id).await?) } else { None };
    Ok(shown(row, members.as_ref()))
}

pub async fn get(directory: &Directory, id: Uuid, with_members: bool) -> Result<Resource> {
    read(directory, &find(directory, &directory.service.db.reader, id).await?, with_members).await
}

pub async fn list(directory: &Directory, query: &Query) -> Result<Listed> {
    use scim_group::Column;
    let mut found = all(directory);
    for term in &query.filter {
        found = found.filter(match term.attribute.as_str() {
            "id" => Column::Id.eq(id_in(&term.value)),
            "displayname" => Column::NameKey.eq(name_key(&term.value)),
            "externalid" => Column::ExternalId.eq(&term.value),
            "members" | "members.value" => {
                let theirs = scim_member::Entity::find().filter(scim_member::Column::MemberId.eq(id_in(&term.value)));
                Column::Id.in_subquery(theirs.select_only().column(scim_member::Column::GroupId).into_query())
            }
            _ => return Err(unfilterable(term)),
        });
    }
    let ((total, rows), mut resources) =
        (query.page(&directory.service.db.reader, found, Column::Id).await?, Vec::new());
    for row in &rows {
        resources.push(read(directory, row, query.with_members).await?);
    }
    Ok(Listed { total, resources })
}

pub async fn create(directory: &Directory, resource: Resource) -> Result<Resource> {
    let tx = directory.begin().await?;
    if all(directory).count(&tx.db).await? >= GROUPS_LIMIT {
        return Err(fault(INVALID_VALUE, format!("A tenant can have at most {GROUPS_LIMIT} groups.")).into());
    }
    let (id, tenant_id, (name, name_key, external_id)) = (Uuid::now_v7(), tx.tenant.id, Default::default());
    let blank =
        scim_group::Model { id, tenant_id, name, name_key, external_id, created_at: tx.now, updated_at: tx.now };
    insert(&tx.db, blank.clone()).await?;
    store(directory, tx, blank, Change::Replace(resource)).await
}

pub async fn change(directory: &Directory, id: Uuid, change: Change) -> Result<Resource> {
    let tx = directory.begin().await?;
    let old = find(directory, &tx.db, id).await?;
    store(directory, tx, old, change).await
}

async fn store(directory: &Directory, mut tx: Transaction, old: scim_group::Model, change: Change) -> Result<Resource> {
    let (policy, before) = (tx.policy().await?, members(&tx.db, old.id).await?);
    let sent = change.applied_to(shown(&old, Some(&before)))?;
    let (name, external_id) = (required(&sent, "displayName")?, line(&sent, "externalId")?);
    let new = scim_group::Model { name_key: name_key(&name), name, external_id, updated_at: tx.now, ..old.clone() };
    let twins = all(directory).filter(scim_group::Column::NameKey.eq(&new.name_key));
    if twins.filter(scim_group::Column::Id.ne(new.id)).count(&tx.db).await? > 0 {
        return Err(fault(UNIQUENESS, "Another group has this displayName.").into());
    }
    let id_of = |member: &Value| id_in(member.as_object().and_then(|it| scim::text(it, "value")).unwrap_or_default());
    let after: BTreeSet<_> = match scim::attribute(&sent, "members") {
        None => BTreeSet::new(),
        Some(Value::Array(members)) => members.iter().map(id_of).collect(),
        Some(_) => return Err(fault(INVALID_VALUE, "members must be a list.").into()),
    };
    let (added, removed) =
        (people(&tx, after.difference(&before)).await?, people(&tx, before.difference(&after)).await?);
    if after.len() + removed.len() != before.len() + added.len() {
        return Err(
            fault(INVALID_VALUE, "Each member's value must be the id of a user. Groups cannot be nested.").into()
        );
    }
    new.clone().into_active_model().reset_all().update(&tx.db).await?;
    insert_all(&tx.db, added.keys().map(|&member_id| scim_member::Model { group_id: new.id, member_id }).collect())
        .await?;
    for ids in Vec::from_iter(removed.keys().copied()).chunks(IDS_PER_STATEMENT) {
        let theirs = scim_member::Entity::delete_many().filter(scim_member::Column::GroupId.eq(new.id));
        theirs.filter(scim_member::Column::MemberId.is_in(ids.iter().copied())).exec(&tx.db).await?;
    }
    groups::forget_in_tokens(&tx, &removed.values().copied().collect(), &old.keys()).await?;
    let renamed = if new.keys() == old.keys() { HashMap::new() } else { people(&tx, after.iter()).await? };
    let event = Event::of_tenant(Action::GroupSynced, &tx.tenant).detail("group", &new.name);
    tx.record(event.change(json!({"people": before.len()}), json!({"people": after.len()})));
    groups::follow(&mut tx, &policy, &[added, removed, renamed].into_iter().flat_map(HashMap::into_values).collect())
        .await?;
    tx.commit().await.map(|()| shown(&new, Some(&after)))
}

pub async fn delete(directory: &Directory, id: Uuid) -> Result<()> {
    let mut tx = directory.begin().await?;
    let (policy, group, former) = (tx.policy().await?, find(directory, &tx.db, id).await?, members(&tx.db, id).await?);
    let former = people(&tx, former.iter()).await?.into_values().collect();
    scim_group::Entity::delete_by_id(id).exec(&tx.db).await?;
    groups::forget_in_tokens(&tx, &former, &group.keys()).await?;
    tx.record(Event::of_tenant(Action::GroupDeleted, &tx.tenant).detail("group", &group.name));
    groups::follow(&mut tx, &policy, &former).await?;
    tx.commit().await
}

/// The people behind those of `ids` that are this tenant's users.
async fn people(tx: &Transaction, ids: impl Iterator<Item = &Uuid>) -> Result<HashMap<Uuid, UserId>> {
    use scim_user::Column;
    let mut found = HashMap::new();
    for ids in Vec::from_iter(ids.copied()).chunks(IDS_PER_STATEMENT) {
        let own = scim_user::Entity::find()
            .filter(Column::TenantId.eq(tx.tenant.id))
            .filter(Column::Id.is_in(ids.iter().copied()));
        found.extend(
            own.select_only().columns([Column::Id, Column::UserId]).into_tuple::<(Uuid, UserId)>().all(&tx.db).await?,
        );
    }
    Ok(found)
}
