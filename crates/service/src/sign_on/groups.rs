//! Keeping roles in step with the directory's groups.
//!
//! A role that some group gives follows the groups, for everyone whom the directory knows. Other roles, and other
//! people, are left as administrators set them.

use std::collections::{BTreeSet, HashMap};

use plure_domain::{
    Problems, RoleId, UserId,
    audit::Action,
    msg,
    people::Standing,
    policy::Policy,
    sign_on::{MAPPINGS_LIMIT, Mapping, SETTING_LIMIT, roles_of},
    text::name_key,
};
use serde_json::json;
use uuid::Uuid;

use super::{identities, rules_of, store_rules};
use crate::{
    people,
    store::{identity, prelude::*, scim_group, scim_member, scim_user, sign_on_rule},
};

/// Past this many people it is quicker to read everyone's groups.
const FEW: usize = 500;

pub async fn map_group(cx: &OpContext, mut mapping: Mapping) -> Result<()> {
    cx.require(Standing::Administrator)?;
    let mut problems = Problems::default();
    problems.check_name("group", &mut mapping.group, SETTING_LIMIT);
    problems.or_ok()?;
    change(cx, mapping, true).await
}

/// Those who had the role through this group lose it.
pub async fn unmap_group(cx: &OpContext, mapping: Mapping) -> Result<()> {
    change(cx, mapping, false).await
}

async fn change(cx: &OpContext, mapping: Mapping, is_wanted: bool) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (policy, rules) = (tx.policy().await?, rules_of(&tx.db, tx.tenant.id).await?);
    let role = policy.role(mapping.role).ok_or(Error::NotFound)?;
    let is_it = |other: &Mapping| other.role == mapping.role && name_key(&other.group) == name_key(&mapping.group);
    let mut mappings = rules.mappings.0.clone();
    if mappings.iter().any(is_it) == is_wanted {
        return Ok(());
    }
    mappings.retain(|other| !is_it(other) && policy.role(other.role).is_some());
    if is_wanted && mappings.len() >= MAPPINGS_LIMIT {
        return Err(Error::refused(msg!("At most {limit} groups can give roles.", limit = MAPPINGS_LIMIT)));
    }
    let described = json!({"group": mapping.group, "roles": [role.name()]});
    tx.record(match is_wanted {
        true => Event::of_tenant(Action::GroupMapped, &tx.tenant).change((), described),
        false => Event::of_tenant(Action::GroupUnmapped, &tx.tenant).change(described, ()),
    });
    mappings.extend(is_wanted.then(|| mapping.clone()));
    mappings.sort();
    store_rules(&tx, sign_on_rule::Model { mappings: Json(mappings.clone()), ..rules }).await?;
    let groups = groups_of(&tx, None).await?;
    assign(&mut tx, &policy, &mappings, Some(mapping.role), &groups).await?;
    tx.commit().await
}

/// Call it once their groups have been stored. `policy` is from before the transaction's changes.
pub(crate) async fn follow(tx: &mut Transaction, policy: &Policy, people: &BTreeSet<UserId>) -> Result<()> {
    let mappings = rules_of(&tx.db, tx.tenant.id).await?.mappings.0;
    if mappings.is_empty() || people.is_empty() {
        return Ok(());
    }
    let mut groups = groups_of(tx, Some(people).filter(|people| people.len() <= FEW)).await?;
    groups.retain(|id, _| people.contains(id));
    assign(tx, policy, &mappings, None, &groups).await
}

type Groups = HashMap<UserId, BTreeSet<String>>;

async fn assign(
    tx: &mut Transaction,
    policy: &Policy,
    mappings: &[Mapping],
    released: Option<RoleId>,
    groups: &Groups,
) -> Result<()> {
    let led: BTreeSet<_> = mappings.iter().map(|mapping| mapping.role).chain(released).collect();
    people::adjust(tx, policy, &groups.keys().copied().collect(), |id, state| {
        state.roles.retain(|role| !led.contains(role));
        state.roles.extend(roles_of(mappings, &groups[&id]).filter(|role| policy.role(*role).is_some()));
    })
    .await
}

impl scim_group::Model {
    /// What a mapping or a token may call it.
    pub(crate) fn keys(&self) -> Vec<String> {
        [self.name_key.clone()].into_iter().chain(self.external_id.as_deref().map(name_key)).collect()
    }
}

/// The groups of their last token, and those that they were provisioned into.
async fn groups_of(tx: &Transaction, only: Option<&BTreeSet<UserId>>) -> Result<Groups> {
    let (tenant, only) = (tx.tenant.id, only.map(|people| Vec::from_iter(people.iter().copied())));
    let linked =
        identities(tenant).apply_if(only.clone(), |all, only| all.filter(identity::Column::UserId.is_in(only)));
    let mut groups: Groups = linked.all(&tx.db).await?.into_iter().map(|it| (it.user_id, it.group_keys.0)).collect();

    let provisioned = scim_user::Entity::find().filter(scim_user::Column::TenantId.eq(tenant));
    let provisioned = provisioned.apply_if(only, |all, only| all.filter(scim_user::Column::UserId.is_in(only)));
    let provisioned = provisioned.select_only().column(scim_user::Column::Id);
    let members = scim_member::Column::MemberId.in_subquery(provisioned.clone().into_query());
    let users: Vec<(Uuid, UserId)> = provisioned.column(scim_user::Column::UserId).into_tuple().all(&tx.db).await?;
    let all = scim_group::Entity::find().filter(scim_group::Column::TenantId.eq(tenant)).all(&tx.db).await?;
    let keys: HashMap<_, _> = all.iter().map(|group| (group.id, group.keys())).collect();
    let mut of_member = HashMap::<_, Vec<_>>::new();
    for member in scim_member::Entity::find().filter(members).all(&tx.db).await? {
        of_member.entry(member.member_id).or_default().extend(keys[&member.group_id].clone());
    }
    for (id, user) in users {
        groups.entry(user).or_default().extend(of_member.remove(&id).unwrap_or_default());
    }
    Ok(groups)
}

/// Provisioning has taken them out of a group, which is later news than their last token.
pub(crate) async fn forget_in_tokens(tx: &Transaction, people: &BTreeSet<UserId>, keys: &[String]) -> Result<()> {
    for people in Vec::from_iter(people.iter().copied()).chunks(people::IDS_PER_STATEMENT) {
        let theirs = identities(tx.tenant.id).filter(identity::Column::UserId.is_in(people.iter().copied()));
        for row in theirs.all(&tx.db).await? {
            let left: BTreeSet<_> = row.group_keys.0.iter().filter(|key| !keys.contains(key)).cloned().collect();
            if left != row.group_keys.0 {
                identity::ActiveModel { group_keys: Set(Json(left)), ..row.into() }.update(&tx.db).await?;
            }
        }
    }
    Ok(())
}
