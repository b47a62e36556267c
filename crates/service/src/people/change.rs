//! Changing memberships. A page's edit, a bulk action and an import all end in [`apply`], which holds the rules.

use std::collections::{BTreeSet, HashMap};

use plure_domain::{
    RoleId, UserId,
    audit::{Action, ObjectKind},
    msg,
    people::{Person, Standing},
    policy::Policy,
};
use serde_json::json;

use super::{IDS_PER_STATEMENT, check_roles, deactivated, find, terms};
use crate::{
    grants, invitations,
    store::{invitation, membership, prelude::*},
};

#[derive(Clone, Copy, Debug)]
pub enum Bulk {
    AddRole(RoleId),
    RemoveRole(RoleId),
    Appoint(Standing),
    Deactivate,
    Reactivate,
}

/// What a membership gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub standing: Standing,
    pub roles: BTreeSet<RoleId>,
    pub active: bool,
}

impl State {
    fn is(&self, standing: Standing) -> bool {
        self.active && self.standing >= standing
    }
}

pub(super) struct Change<'a> {
    person: &'a Person,
    before: State,
    after: State,
}

impl<'a> Change<'a> {
    pub fn of(person: &'a Person, active: bool, edit: impl FnOnce(&mut State)) -> Self {
        let before = State { standing: person.standing, roles: person.roles.clone(), active };
        let mut after = before.clone();
        edit(&mut after);
        Self { person, before, after }
    }

    fn loses(&self, standing: Standing) -> bool {
        self.before.is(standing) && !self.after.is(standing)
    }

    fn event(&self, policy: &Policy) -> Event {
        let action = match (self.before.active, self.after.active) {
            (true, false) => Action::Deactivated,
            (false, true) => Action::Reactivated,
            _ if self.before.standing != self.after.standing => Action::StandingChanged,
            _ => Action::RolesAssigned,
        };
        let described = |state: &State| {
            let mut described = terms(Some(policy), state.standing, &state.roles);
            described["active"] = json!(state.active);
            described
        };
        Event::new(action, ObjectKind::Person, self.person.id.0, &self.person.name)
            .change(described(&self.before), described(&self.after))
    }
}

/// `seen` is [`super::Member::seen`] as it was shown.
pub async fn edit(cx: &OpContext, id: UserId, standing: Standing, roles: BTreeSet<RoleId>, seen: &str) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let (policy, member) = (tx.policy().await?, find(&tx.db, tx.tenant.id, id).await?);
    check_roles(&policy, &roles).or_ok()?;
    let change = Change::of(&member.person, member.active, |state| (state.standing, state.roles) = (standing, roles));
    if change.before != change.after && member.seen() != seen {
        return Err(Error::stale());
    }
    commit(tx, &policy, vec![change]).await.map(drop)
}

/// Changes all of them or none. Returns how many were not already so.
pub async fn change_all(cx: &OpContext, ids: BTreeSet<UserId>, bulk: Bulk) -> Result<usize> {
    let tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    if ids.is_empty() {
        return Err(Error::refused(msg!("Tick at least one person.")));
    } else if let Bulk::AddRole(role) | Bulk::RemoveRole(role) = bulk {
        policy.role(role).ok_or(Error::NotFound)?;
    }
    let all_active = ids.iter().all(|id| policy.people.get(*id).is_some());
    let former = if all_active { Vec::new() } else { deactivated(&tx.db, tx.tenant.id).await? };
    let former: HashMap<_, _> = former.iter().map(|person| (person.id, person)).collect();
    let mut changes = Vec::new();
    for id in ids {
        let active = policy.people.get(id);
        let person = active.or(former.get(&id).copied()).ok_or(Error::NotFound)?;
        changes.push(Change::of(person, active.is_some(), |state| match bulk {
            Bulk::AddRole(role) => drop(state.roles.insert(role)),
            Bulk::RemoveRole(role) => drop(state.roles.remove(&role)),
            Bulk::Appoint(standing) => state.standing = standing,
            Bulk::Deactivate => state.active = false,
            Bulk::Reactivate => state.active = true,
        }));
    }
    commit(tx, &policy, changes).await
}

/// For a directory's changes. It reads the memberships again, since the transaction may have added or changed some.
pub(crate) async fn adjust(
    tx: &mut Transaction,
    policy: &Policy,
    ids: &BTreeSet<UserId>,
    edit: impl Fn(UserId, &mut State),
) -> Result<()> {
    let mut people = Vec::new();
    if let (Some(&id), 1) = (ids.first(), ids.len()) {
        people.push(find(&tx.db, tx.tenant.id, id).await.map(|member| (member.person, member.active))?);
    } else {
        for active in [true, false] {
            let all = crate::policies::members(&tx.db, tx.tenant.id, active).await?;
            people.extend(all.into_iter().filter(|person| ids.contains(&person.id)).map(|person| (person, active)));
        }
    }
    let changes = people.iter().map(|(person, active)| Change::of(person, *active, |state| edit(person.id, state)));
    apply(tx, policy, changes.collect()).await.map(drop)
}

async fn commit(mut tx: Transaction, policy: &Policy, changes: Vec<Change<'_>>) -> Result<usize> {
    match apply(&mut tx, policy, changes).await? {
        0 => Ok(0),
        count => tx.commit().await.map(|()| count),
    }
}

/// Refuses changes that would leave the tenant unable to run itself.
pub(super) fn check(policy: &Policy, two_person: bool, changes: &[Change<'_>]) -> Result<()> {
    let falls_below = |standing, least| {
        let now = policy.people.all().iter().filter(|person| person.standing >= standing).count();
        let gained = changes.iter().filter(|change| !change.before.is(standing) && change.after.is(standing)).count();
        let lost = changes.iter().filter(|change| change.loses(standing)).count();
        lost > 0 && now + gained < least + lost
    };
    if falls_below(Standing::Administrator, 1) {
        Err(Error::refused(msg!("The tenant would have no active administrator. Appoint another one first.")))
    } else if two_person && falls_below(Standing::Reviewer, 2) {
        Err(Error::refused(msg!(
            "The two-person rule needs two people who can approve. Appoint another reviewer first."
        )))
    } else {
        Ok(())
    }
}

/// Returns how many memberships it changed.
pub(super) async fn apply(tx: &mut Transaction, policy: &Policy, mut changes: Vec<Change<'_>>) -> Result<usize> {
    changes.retain(|change| change.before != change.after);
    check(policy, tx.tenant.two_person, &changes)?;
    let mut by_state = HashMap::<_, Vec<_>>::new();
    for change in &changes {
        by_state.entry(&change.after).or_default().push(change.person.id);
        tx.record(change.event(policy));
        tx.changes_person(change.person.id);
    }
    for (state, ids) in by_state {
        let values = membership::ActiveModel {
            standing: Set(Key(state.standing)),
            roles: Set(Json(state.roles.clone())),
            active: Set(state.active),
            ..Default::default()
        };
        for ids in ids.chunks(IDS_PER_STATEMENT) {
            membership::Entity::update_many()
                .set(values.clone())
                .filter(membership::Column::TenantId.eq(tx.tenant.id))
                .filter(membership::Column::UserId.is_in(ids.iter().copied()))
                .exec(&tx.db)
                .await?;
        }
    }
    // A former administrator could otherwise come back through a link that they kept.
    let former: Vec<_> = changes.iter().filter(|change| change.loses(Standing::Administrator)).collect();
    if !former.is_empty() {
        check_a_password_remains(tx).await?;
    }
    for former in former.chunks(IDS_PER_STATEMENT) {
        let by_them = invitation::Column::InvitedBy.is_in(former.iter().map(|change| change.person.id));
        invitations::revoke_where(tx, policy, Condition::all().add(by_them)).await?;
    }
    if changes.iter().any(|change| change.loses(Standing::Member)) {
        crate::writes::cancel_of_deactivated(tx).await?;
        crate::upstream::sign_ins::end_of_deactivated(tx).await?;
        crate::api::keys::revoke_of_deactivated(tx).await?;
        grants::revoke_of_deactivated(tx).await?;
    }
    if changes.iter().any(|change| change.loses(Standing::Member) || change.loses(Standing::Administrator)) {
        crate::triggers::end_of_former(tx).await?;
    }
    Ok(changes.len())
}

/// Only an administrator with a password can get in when the identity provider is broken.
async fn check_a_password_remains(tx: &Transaction) -> Result<()> {
    let query = "SELECT 1 FROM memberships m JOIN users u ON u.id = m.user_id \
        WHERE m.tenant_id = $1 AND m.active AND m.standing = $2 AND u.managed_by <> m.tenant_id";
    let found = tx.db.query_one_raw(sql(&tx.db, query, [tx.tenant.id.into(), Key(Standing::Administrator).into()]));
    found.await?.map(drop).ok_or_else(|| {
        Error::refused(msg!(
            "No administrator could get in if single sign-on failed. Appoint one with a password first."
        ))
    })
}
