//! Every denial has a reason, and the reason is true.

use std::{cell::RefCell, collections::BTreeSet};

use plure_domain::{
    access::{Access, Cause, Denial, Source},
    agent::Agent,
    area::Endpoint,
    layer::{Layer, Limits},
    tools::SEND_EMAIL,
};
use proptest::{prelude::*, test_runner::TestRunner};

use crate::{
    model::{self, Allowed, Rules, Thing},
    tenants::{Grant, Tenant, any_agent, tenant},
};

/// A grant's levels from the top: the person, then each agent's sets of limits.
struct Levels<'a> {
    tenant: &'a Tenant,
    grant: Grant<'a>,
    chain: Option<Vec<&'a Agent>>,
    limits: Vec<(Source, &'a Limits)>,
    /// What the person allows together with the first 0, 1, 2… of `limits`.
    allowed_so_far: Vec<Allowed>,
}

impl<'a> Levels<'a> {
    fn of(tenant: &'a Tenant, grant: Grant<'a>) -> Self {
        let chain = model::chain(tenant, grant.agent);
        let mut limits = Vec::new();
        for agent in chain.iter().flatten() {
            let own = model::limits_of(agent).into_iter();
            limits.extend(own.map(|(origin, limits)| (Source::Agent(agent.id, origin), limits)));
        }
        let first = |count| {
            let limits = limits[..count].iter().map(|(_, limits)| *limits).collect();
            Rules { tenant, pin: grant.pin, person: Some(grant.person), limits, email_ticked: true }.allowed()
        };
        let allowed_so_far = (0..=limits.len()).map(first).collect();
        Self { tenant, grant, chain, limits, allowed_so_far }
    }

    /// Two levels can deny together what neither denies alone, so the one at fault is the first that loses it.
    fn first_to_lose(&self, wanted: (Endpoint, Thing)) -> Option<(Source, Option<&'a Limits>)> {
        let position = self.allowed_so_far.iter().position(|allowed| !allowed.contains(&wanted))?;
        Some(position.checked_sub(1).map_or((Source::Person, None), |at| (self.limits[at].0, Some(self.limits[at].1))))
    }

    fn bear_out(&self, Denial { source, cause }: Denial, wanted: (Endpoint, Thing)) -> bool {
        let blamed = self.chain.iter().flatten().find(|agent| Some(agent.id) == source.agent());
        let at_fault = self.first_to_lose(wanted).filter(|(first, _)| *first == source).map(|(_, limits)| limits);
        let listed_roles = || {
            let ids = at_fault?.map_or(Some(&self.grant.person.roles), |limits| limits.roles.listed())?;
            Some(self.tenant.roles.iter().filter(|role| ids.contains(&role.id)).map(|role| &role.definition))
        };
        let is_email = matches!(wanted.1, Thing::Tool(SEND_EMAIL) | Thing::Area("email", _));
        match cause {
            Cause::BrokenChain => self.chain.is_none() && source.agent() == self.grant.agent,
            Cause::OutsidePin => blamed.is_none() && source.agent() == self.grant.pin,
            Cause::Blocked => blamed.is_some_and(|agent| agent.staff_block.is_some()),
            Cause::Disabled => blamed.is_some_and(|agent| agent.disabled),
            Cause::Unpublished => blamed.is_some_and(|agent| !model::is_published(agent)),
            Cause::Audience => {
                self.limits.iter().any(|(whose, limits)| *whose == source && !model::admits(limits, self.grant.person))
            }
            Cause::NoRoleForEndpoint => listed_roles().is_some_and(|mut all| all.all(|role| role.endpoint != wanted.0)),
            Cause::Roles => listed_roles().is_some(),
            Cause::RoleRequiresAgent => {
                listed_roles().is_some_and(|mut all| all.any(|role| role.requires != Layer::Inherit))
            }
            Cause::Skills => at_fault.flatten().is_some_and(|limits| *limits.skills.on(wanted.0) != Layer::Inherit),
            Cause::Tools => at_fault.flatten().is_some_and(|limits| limits.tools != Layer::Inherit),
            Cause::EmailTick => {
                let lacks_tick = blamed.is_some_and(|agent| !agent.definition.limits.send_email);
                is_email && lacks_tick && source.agent() == self.grant.agent
            }
            Cause::NoAgent => is_email && self.grant.agent.is_none(),
        }
    }
}

#[test]
fn every_denial_names_a_level_that_really_denies_it() {
    let causes_met = RefCell::new(BTreeSet::new());
    let check = |(tenant, pin, start): (Tenant, _, usize)| {
        let policy = tenant.policy();
        // Finding every reason is slow without optimization, so each case takes a share of the grants.
        for grant in tenant.grants(pin).into_iter().skip(start).step_by(13) {
            let access = Access::effective(&policy, grant.person, grant.agent, grant.pin);
            let levels = Levels::of(&tenant, grant);
            for (index, capability) in policy.catalog.capabilities().enumerate() {
                let (wanted, denial) = (model::name(capability), access.denial(index));
                prop_assert_eq!(denial.is_none(), access.allowed().contains(index), "{:?} for {:?}", wanted, grant);
                if let Some(denial) = denial {
                    prop_assert!(levels.bear_out(denial, wanted), "{:?} of {:?} for {:?}", denial, wanted, grant);
                    causes_met.borrow_mut().insert(denial.cause as u8);
                }
            }
        }
        Ok(())
    };
    TestRunner::new(crate::config()).run(&(tenant(), any_agent(), 0..13usize), check).unwrap_or_else(|e| panic!("{e}"));
    let every_cause: BTreeSet<_> = (0..=Cause::NoAgent as u8).collect();
    assert_eq!(causes_met.into_inner(), every_cause, "the generated tenants must meet every cause");
}
