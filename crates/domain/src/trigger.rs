//! A trigger: what an administrator lets an agent do unattended, as whom, and when.

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, Problems, UserId,
    area::Endpoint,
    model::Money,
    msg,
    policy::Policy,
    run::TASK_LIMIT,
    writes::{Mandate, Writes},
};

pub const NAME_LIMIT: usize = 100;
pub const DEFAULT_BUDGET: Money = Money::dollars(2);
const BUDGET_LIMIT: Money = Money::dollars(1_000);
/// In bytes.
pub const DELIVERY_LIMIT: usize = 1_000_000;
pub const DELIVERIES_PER_MINUTE: u64 = 120;
/// How many runs of one tenant's triggers may be under way, apart from those that wait for approval.
pub const UNATTENDED_LIMIT: u64 = 250;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// Five fields.
    pub cron: String,
    /// An IANA name.
    pub zone: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriggerDefinition {
    pub name: String,
    pub agent: AgentId,
    pub run_as: UserId,
    pub endpoint: Endpoint,
    pub task: String,
    /// `None` for a webhook.
    pub schedule: Option<Schedule>,
    /// For each run, with its sub-agents.
    pub budget: Money,
    pub writes: Writes,
    pub emails_at_once: bool,
}

impl TriggerDefinition {
    /// All but the schedule, which needs the clock and the zones.
    pub fn tidy(&mut self, policy: &Policy) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("name", &mut self.name, NAME_LIMIT);
        problems.check_prose("task", &mut self.task, TASK_LIMIT);
        if self.budget <= Money(0) || self.budget > BUDGET_LIMIT {
            problems.add("budget", msg!("Give an amount above 0, up to {limit}.", limit = BUDGET_LIMIT.exact()));
        }
        let (agent, person) = (policy.agent(self.agent), policy.people.get(self.run_as));
        if !agent.is_some_and(|agent| agent.is_published()) {
            problems.add("agent", msg!("Choose a published agent."));
        }
        if person.is_none() {
            problems.add("run_as", msg!("Choose someone who is active in this tenant."));
        }
        problems
    }

    pub fn mandate(&self) -> Mandate {
        Mandate::Triggered { writes: self.writes, emails_at_once: self.emails_at_once }
    }

    /// Whether a run that started under `earlier` may go on.
    pub fn allows_the_same_as(&self, earlier: &Self) -> bool {
        let terms = |each: &Self| (each.agent, each.run_as, each.endpoint, each.writes, each.emails_at_once);
        terms(self) == terms(earlier)
    }
}
