//! How a session's person showed who they are, and what that opens.
//!
//! Any administrator can set up a provider that vouches for anyone. So a provider's word opens its own tenant and
//! nothing else: no other tenant, not the platform, and not the account's password or second factor.

use plure_domain::{
    TenantId, msg,
    sign_on::{Gate, Rules},
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Account, Error, Membership, Millis, Result, Tenant};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Proof {
    /// When the password was given, if it was.
    pub password_at: Option<Millis>,
    pub second_factor: bool,
    /// The identities that their providers have vouched for, each until when.
    pub vouched: Vec<(Uuid, Millis)>,
}

/// What an account's row and memberships say about the ways into it.
#[derive(Clone, Default)]
pub(crate) struct Ways {
    pub has_second_factor: bool,
    pub is_managed: bool,
    /// For each membership, in their order: its tenant's rules, and the person's identity there.
    pub tenants: Vec<(TenantId, Rules, Option<Uuid>)>,
    /// `None` when the server itself acts for the account, which nothing then bars.
    pub proof: Option<Proof>,
}

impl Ways {
    pub fn of_rows(rows: &[sea_orm::QueryResult]) -> Result<Self> {
        let mut ways = Self::default();
        for row in rows {
            let is_set = |column| row.try_get_by::<Option<bool>, _>(column).map(Option::unwrap_or_default);
            ways.has_second_factor = row.try_get_by::<Option<i64>, _>("last_step")?.is_some();
            ways.is_managed = row.try_get_by::<TenantId, _>("managed_by")? != TenantId::PLATFORM;
            let (requires_sign_on, requires_second_factor) =
                (is_set("requires_sign_on")?, is_set("requires_second_factor")?);
            let (rules, identity) = (Rules { requires_sign_on, requires_second_factor }, row.try_get_by("identity")?);
            ways.tenants.extend(row.try_get_by::<Option<TenantId>, _>("id")?.map(|id| (id, rules, identity)));
        }
        Ok(ways)
    }

    fn in_tenant(&self, tenant: TenantId) -> (Rules, Option<Uuid>) {
        self.tenants.iter().find(|each| each.0 == tenant).map(|each| (each.1, each.2)).unwrap_or_default()
    }

    pub fn is_vouched_for(&self, tenant: TenantId) -> bool {
        let identity = self.in_tenant(tenant).1;
        self.proof.iter().flat_map(|proof| &proof.vouched).any(|(vouched, _)| Some(*vouched) == identity)
    }

    pub fn has_password(&self) -> bool {
        self.proof.as_ref().is_none_or(|proof| proof.password_at.is_some())
    }

    pub fn awaits_code(&self) -> bool {
        self.has_second_factor && self.proof.as_ref().is_some_and(|it| it.password_at.is_some() && !it.second_factor)
    }
}

impl Account {
    /// Whether this is its owner, signed in with its password, and not only someone whom a provider vouches for.
    pub fn is_in_owners_hands(&self) -> bool {
        self.ways.has_password()
    }

    pub(crate) fn require_owner(&self) -> Result<()> {
        let message = msg!("You came through single sign-on. Sign in with the account's own password to do this.");
        self.is_in_owners_hands().then_some(()).ok_or(Error::Forbidden(message))
    }

    /// Whether a tenant's provider made it. It then has no password, and exists in that tenant alone.
    pub fn is_managed(&self) -> bool {
        self.ways.is_managed
    }

    pub fn has_second_factor(&self) -> bool {
        self.ways.has_second_factor
    }

    /// Whether the tenant's provider knows them.
    pub fn is_linked_in(&self, tenant: TenantId) -> bool {
        self.ways.in_tenant(tenant).1.is_some()
    }

    /// What they must do before the platform area opens. It stands before their tenants too.
    pub fn staff_gate(&self) -> Option<Gate> {
        let is_bound = self.is_staff() && self.ways.proof.is_some() && !self.service.is_demo();
        (is_bound && !self.has_second_factor()).then_some(Gate::SecondFactor)
    }

    /// What they must do before this tenant opens.
    pub fn gate(&self, Membership { tenant, standing, .. }: &Membership) -> Option<Gate> {
        if self.ways.proof.is_none() || self.ways.is_vouched_for(tenant.id) {
            return None;
        }
        self.ways.in_tenant(tenant.id).0.gate(*standing, self.has_second_factor()).or(self.staff_gate())
    }

    /// The tenants that would be open, but for a gate.
    pub fn gated_tenants(&self) -> impl Iterator<Item = (&Tenant, Gate)> {
        let in_use = self.memberships().iter().filter(|membership| membership.tenant.suspension.is_none());
        in_use.filter_map(|membership| Some((&membership.tenant, self.gate(membership)?)))
    }

    /// For what outlasts the session, such as a grant: it may cover only what the session itself can enter.
    pub(crate) fn check_opens(&self, tenants: impl IntoIterator<Item = TenantId>) -> Result<()> {
        tenants.into_iter().try_for_each(|id| match self.memberships().iter().find(|each| each.tenant.id == id) {
            Some(membership) => self.enter(&membership.tenant.slug).map(drop),
            None if id == TenantId::PLATFORM => self.as_staff().map(drop),
            None => Err(Error::NotFound),
        })
    }
}
