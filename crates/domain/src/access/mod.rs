//! Effective access: a call is allowed only if the user, the agent and each of its ancestors all allow it.
//!
//! Everything that can be allowed is one bit of a [`Permissions`]. Each rule of each level is a gate that lets some
//! bits through. The result is what passes every gate, and the reason for a denial is the first gate that stops it.

mod catalog;
mod diff;
mod explanation;
mod gates;
mod holders;
mod numbering;
mod reach;

pub use catalog::{Capability, Catalog, Item, Permissions};
pub use diff::{AccessDiff, Change};
pub use explanation::{Explanation, Line, Verdict};
pub use gates::{Cause, Denial, Source, role_excess};
pub use holders::Holders;
pub use reach::Reach;

use std::sync::OnceLock;

use crate::{AgentId, agent::Agent, people::Person, policy::Policy};
use gates::{Gates, Stages};

/// What is allowed, and why the rest is not.
#[derive(Debug)]
pub struct Access<'a> {
    gates: Gates<'a>,
    allowed: Permissions,
    /// Worked out once, since a page may ask for the reasons of thousands of tools.
    usable_by_stage: OnceLock<Stages>,
    items_by_stage: OnceLock<Stages>,
}

impl<'a> Access<'a> {
    /// What `person` may do with `agent` active, on a grant pinned to `pin`.
    pub fn effective(policy: &'a Policy, person: &Person, agent: Option<AgentId>, pin: Option<AgentId>) -> Self {
        let mut gates = Gates::new(policy, &policy.chain(pin).unwrap_or_default());
        gates.add_availability(agent, pin);
        gates.add_person(&person.roles);
        let chain = policy.chain(agent).unwrap_or_default();
        gates.add_audiences(&chain, person);
        gates.add_chain(&chain);
        gates.add_email_tick(chain.last().copied());
        Self::through(gates)
    }

    /// Why `person` cannot use `agent` at all, whatever its layers say.
    pub fn obstacle(policy: &Policy, person: &Person, agent: Option<AgentId>, pin: Option<AgentId>) -> Option<Denial> {
        let mut gates = Gates::new(policy, &[]);
        gates.add_availability(agent, pin);
        gates.add_audiences(&policy.chain(agent).unwrap_or_default(), person);
        gates.first()
    }

    /// The most that anyone may do through the last agent of `chain`, which need not be stored.
    /// Disabling is left aside: it is undone without review, so it must not hide what a change gives.
    pub fn ceiling(policy: &'a Policy, chain: &[&Agent]) -> Self {
        let mut gates = Gates::new(policy, chain);
        gates.add_chain(chain);
        gates.add_email_tick(chain.last().copied());
        Self::through(gates)
    }

    /// What stands over the last agent's own layers: its ancestors, Plur-e's settings, and limits that it keeps.
    pub fn inherited(policy: &'a Policy, chain: &[&Agent]) -> Self {
        let mut gates = Gates::new(policy, chain);
        gates.add_chain(chain);
        if let Some(last) = chain.last() {
            gates.remove(Source::Agent(last.id, crate::agent::Origin::Own));
        }
        Self::through(gates)
    }

    fn through(gates: Gates<'a>) -> Self {
        Self {
            allowed: gates.usable(|_| true),
            gates,
            usable_by_stage: OnceLock::new(),
            items_by_stage: OnceLock::new(),
        }
    }

    /// An area is included only as far as some allowed tool can work on it.
    pub fn allowed(&self) -> &Permissions {
        &self.allowed
    }

    /// What the chosen levels would allow on their own.
    pub fn allowed_by(&self, chosen: impl Fn(Source) -> bool) -> Permissions {
        self.gates.usable(chosen)
    }

    /// Why the capability at `index` of the catalog is not allowed; `None` if it is.
    pub fn denial(&self, index: usize) -> Option<Denial> {
        self.first_to_stop(index, &self.usable_by_stage, Catalog::keep_usable)
    }

    /// Like [`Self::denial`], but an area counts even if no tool is left to work on it.
    pub fn denial_of_item(&self, index: usize) -> Option<Denial> {
        self.first_to_stop(index, &self.items_by_stage, Catalog::drop_tools_without_area)
    }

    fn first_to_stop(
        &self,
        index: usize,
        stages: &OnceLock<Stages>,
        settle: fn(&Catalog, &mut Permissions),
    ) -> Option<Denial> {
        if self.allowed.contains(index) {
            return None;
        }
        let stages = stages.get_or_init(|| self.gates.stages(settle));
        stages.iter().find(|(_, passed)| !passed.contains(index)).map(|(denial, _)| *denial)
    }
}
