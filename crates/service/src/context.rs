//! Who is acting, and where. Every operation takes one of these, and only this crate can make one.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::Arc,
};

use plure_domain::{
    TenantId, UserId, msg,
    people::{Language, Person, Standing},
    policy::Policy,
};

use crate::{
    audit::Actor,
    calls::Via,
    policies::Revisions,
    proof::{Proof, Ways},
    store::prelude::*,
};

/// Where a request comes from. The server works it out, and adds it to the request's extensions.
#[derive(Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

/// What a limit per address counts by: one subscriber has a whole IPv6 /64.
pub(crate) fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

/// Someone who is signed in.
#[derive(Clone)]
pub struct Account {
    pub id: UserId,
    pub name: String,
    pub email: String,
    pub language: Option<Language>,
    is_staff: bool,
    /// Active ones, in alphabetical order.
    memberships: Vec<Membership>,
    pub(crate) ways: Ways,
    pub(crate) service: Service,
}

#[derive(Clone, Debug)]
pub struct Tenant {
    pub id: TenantId,
    pub slug: String,
    pub name: String,
    pub is_sample: bool,
    pub suspension: Option<String>,
    pub two_person: bool,
}

#[derive(Clone, Debug)]
pub struct Membership {
    pub tenant: Tenant,
    pub standing: Standing,
    pub(crate) revisions: Revisions,
    memory_revision: i64,
}

/// A person at work in one tenant.
#[derive(Clone)]
pub struct OpContext {
    pub(crate) service: Service,
    pub(crate) user: UserId,
    pub(crate) user_name: String,
    membership: Membership,
    pub(crate) via: Option<Via>,
    /// That of the session from which it was made.
    proof: Option<Proof>,
}

/// Plur-e staff at work on the platform. It gives no standing in any tenant.
#[derive(Clone)]
pub struct StaffContext {
    pub(crate) service: Service,
    pub(crate) actor: Actor,
}

impl Membership {
    /// From a query that joins memberships with their tenants and the platform's revision.
    pub(crate) fn of_row(row: &impl store::Row) -> Result<Option<Self>> {
        let Some(Key(standing)) = row.column("standing")? else { return Ok(None) };
        let tenant = Tenant {
            id: TenantId(row.column("id")?),
            slug: row.column("slug")?,
            name: row.column("tenant_name")?,
            is_sample: row.column("is_sample")?,
            suspension: row.column("suspension")?,
            two_person: row.column("two_person")?,
        };
        let revisions = Revisions { tenant: row.column("revision")?, platform: row.column("platform_revision")? };
        Ok(Some(Self { tenant, standing, revisions, memory_revision: row.column("memory_revision")? }))
    }
}

impl Account {
    /// The whole account, for the server's own use.
    pub(crate) async fn load(service: &Service, id: UserId) -> Result<Option<Self>> {
        Self::load_for(service, id, None).await
    }

    /// One query gives a request all that it needs to know of its caller, with the revisions in force.
    ///
    /// Without the password, it has only the tenants whose providers vouch for it, and is not staff.
    pub(crate) async fn load_for(service: &Service, id: UserId, mut proof: Option<Proof>) -> Result<Option<Self>> {
        let db = &service.db.reader;
        let query = "SELECT u.name, u.email, u.language, u.is_staff, p.revision AS platform_revision, m.standing, \
                t.id, t.slug, t.name AS tenant_name, t.is_sample, t.suspension, t.two_person, t.revision, \
                t.memory_revision, u.managed_by, f.last_step, r.requires_sign_on, r.requires_second_factor, \
                i.id AS identity \
            FROM users u CROSS JOIN platform p \
            LEFT JOIN memberships m ON m.user_id = u.id AND m.active \
            LEFT JOIN tenants t ON t.id = m.tenant_id \
            LEFT JOIN second_factors f ON f.user_id = u.id \
            LEFT JOIN sign_on_rules r ON r.tenant_id = t.id \
            LEFT JOIN identities i ON i.tenant_id = t.id AND i.user_id = u.id \
            WHERE u.id = $1 ORDER BY t.slug";
        let rows = db.query_all_raw(sql(db, query, [id.into()])).await?;
        let Some(first) = rows.first() else { return Ok(None) };
        proof.iter_mut().for_each(|proof| proof.vouched.retain(|(_, until)| *until > service.now()));
        let ways = Ways { proof, ..Ways::of_rows(&rows)? };
        let mut memberships: Vec<_> =
            rows.iter().filter_map(|row| Membership::of_row(row).transpose()).collect::<Result<_>>()?;
        memberships.retain(|membership| ways.has_password() || ways.is_vouched_for(membership.tenant.id));
        if !ways.has_password() && memberships.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            id,
            name: first.try_get_by("name")?,
            email: first.try_get_by("email")?,
            language: first.try_get_by::<Option<Key<Language>>, _>("language")?.map(|key| key.0),
            is_staff: ways.has_password() && first.try_get_by("is_staff")?,
            memberships,
            ways,
            service: service.clone(),
        }))
    }

    pub fn memberships(&self) -> &[Membership] {
        &self.memberships
    }

    /// Those of their tenants that are neither suspended nor behind a gate.
    pub fn open_tenants(&self) -> impl Iterator<Item = &Tenant> {
        let passed = self.memberships.iter().filter(|membership| self.gate(membership).is_none());
        passed.map(|membership| &membership.tenant).filter(|tenant| tenant.suspension.is_none())
    }

    pub fn is_staff(&self) -> bool {
        self.is_staff
    }

    /// A tenant to which they do not belong answers like one that does not exist.
    pub fn enter(&self, slug: &str) -> Result<OpContext> {
        let membership = self.memberships.iter().find(|each| each.tenant.slug == slug).ok_or(Error::NotFound)?;
        check_not_suspended(&membership.tenant.name, membership.tenant.suspension.as_deref())?;
        if let Some(gate) = self.gate(membership) {
            return Err(Error::Forbidden(gate.reason(&membership.tenant.name)));
        }
        crate::turns::charge(membership.tenant.id);
        let (service, user_name, proof) = (self.service.clone(), self.name.clone(), self.ways.proof.clone());
        Ok(OpContext { service, user: self.id, user_name, membership: membership.clone(), via: None, proof })
    }

    pub fn as_staff(&self) -> Result<StaffContext> {
        if let Some(gate) = self.staff_gate() {
            return Err(Error::Forbidden(gate.reason("Plur-e")));
        }
        let actor = Actor { id: Some(self.id), name: self.name.clone(), is_staff: true };
        self.is_staff.then(|| StaffContext { service: self.service.clone(), actor }).ok_or(Error::NotFound)
    }
}

impl OpContext {
    pub(crate) fn through(via: Via, service: &Service, person: &Person, membership: Membership) -> Result<Self> {
        check_not_suspended(&membership.tenant.name, membership.tenant.suspension.as_deref())?;
        Ok(Self {
            service: service.clone(),
            user: person.id,
            user_name: person.name.clone(),
            membership,
            via: Some(via),
            proof: None,
        })
    }

    pub fn tenant(&self) -> &Tenant {
        &self.membership.tenant
    }

    pub fn user(&self) -> UserId {
        self.user
    }

    pub fn standing(&self) -> Standing {
        self.membership.standing
    }

    pub fn is(&self, standing: Standing) -> bool {
        self.standing() >= standing
    }

    pub fn now(&self) -> Millis {
        self.service.now()
    }

    /// The same person and tenant, as things stand now. A context sees the policy of the moment it was made.
    pub async fn refreshed(&self) -> Result<Self> {
        Ok(Self { via: self.via.clone(), ..self.account().await?.enter(&self.tenant().slug)? })
    }

    /// Their account as it stands now, with only what their session opens.
    pub(crate) async fn account(&self) -> Result<Account> {
        Account::load_for(&self.service, self.user, self.proof.clone()).await?.ok_or(Error::NotFound)
    }

    /// The tenant's agents, roles, skills and people, for those who may read them all.
    pub async fn policy(&self) -> Result<Arc<Policy>> {
        self.require(Standing::Reviewer)?;
        self.unchecked_policy().await
    }

    /// For operations that show a member only their own part of it.
    pub(crate) async fn unchecked_policy(&self) -> Result<Arc<Policy>> {
        crate::policies::at(&self.service, self.tenant().id, self.membership.revisions).await
    }

    pub(crate) fn policy_revision(&self) -> i64 {
        self.membership.revisions.tenant
    }

    pub(crate) fn memory_revision(&self) -> i64 {
        self.membership.memory_revision
    }

    pub fn require(&self, standing: Standing) -> Result<()> {
        check_standing(self.standing(), standing)
    }

    /// The connection for reads, once the caller is known to have `standing`.
    pub(crate) fn read(&self, standing: Standing) -> Result<&sea_orm::DatabaseConnection> {
        self.require(standing).map(|()| &self.service.db.reader)
    }

    /// Names for ids that were found in this tenant's own rows. People who have left keep theirs.
    pub(crate) async fn names(&self, ids: impl IntoIterator<Item = UserId>) -> Result<Names> {
        let policy = self.unchecked_policy().await?;
        let (mut names, mut former) = (HashMap::new(), Vec::new());
        for id in ids {
            match policy.people.get(id) {
                Some(person) => drop(names.insert(id, person.name.clone())),
                None => former.push(id),
            }
        }
        if !former.is_empty() {
            let users = store::user::Entity::find().filter(store::user::Column::Id.is_in(former));
            names.extend(users.all(&self.service.db.reader).await?.into_iter().map(|user| (user.id, user.name)));
        }
        Ok(Names(names))
    }
}

pub(crate) struct Names(HashMap<UserId, String>);

impl Names {
    pub fn of(&self, id: UserId) -> String {
        self.0.get(&id).cloned().unwrap_or_default()
    }
}

pub(crate) fn check_standing(has: Standing, needs: Standing) -> Result<()> {
    match needs {
        _ if has >= needs => Ok(()),
        Standing::Administrator => Err(Error::Forbidden(msg!("Only an administrator of this tenant can do this."))),
        _ => Err(Error::Forbidden(msg!("This is for the tenant's administrators and reviewers."))),
    }
}

pub(crate) fn check_not_suspended(tenant: &str, suspension: Option<&str>) -> Result<()> {
    suspension.map_or(Ok(()), |reason| {
        Err(Error::Forbidden(msg!("Plur-e has suspended {tenant}: {reason}", tenant = tenant, reason = reason)))
    })
}
