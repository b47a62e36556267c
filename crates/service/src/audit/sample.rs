//! A long, validly chained history for a sample tenant. Each row is marked as a sample in its details.

use plure_domain::{
    Keyed,
    agent::Agent,
    area::Endpoint,
    audit::{Action, ObjectKind, Outcome},
    people::Person,
    policy::Policy,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use super::{Actor, chain};
use crate::store::{audit_row, prelude::*};

const ROWS_AT_ONCE: usize = 8_192;
const CLIENTS: [&str; 4] = ["Claude", "Microsoft 365 Copilot", "ChatGPT", "Visual Studio Code"];
/// Each with the argument that takes a subject.
const TOOLS: [(&str, &str); 5] = [
    ("plure_recall", "query"),
    ("plure_read_skill", "name"),
    ("plure_remember", "key"),
    ("plure_get_authoring_catalog", "query"),
    ("plure_forget", "key"),
];
const MEMORIES: [(&str, &str); 6] = [
    ("Quote validity", "Quotes are valid for {n} days."),
    ("Weekly report", "List the top {n} customers first."),
    ("Rush order", "An order that must ship within {n} hours."),
    ("Cycle counts", "Fast movers are counted every {n} days."),
    ("Payment reminders", "The first reminder goes out after {n} days."),
    ("Lead follow-up", "Call a new lead within {n} hours."),
];

/// Adds `count` rows in the names of the tenant's people and agents. Nothing but the log changes.
///
/// Times never fall along a chain, so the rows are spread evenly from the log's last row to now. For a history of
/// months, build the tenant with the clock shifted back, then shift it forward and call this.
pub async fn add_audit_history(cx: &OpContext, count: usize) -> Result<()> {
    let tx = crate::sample::begin(cx).await?;
    let (policy, tenant) = (tx.policy().await?, tx.tenant.id);
    let head = chain::head(&tx.db, tenant).await?;
    let since = head.at;
    let step = (tx.now - since).max(0) as f64 / count.max(1) as f64;
    drop(tx);

    let mut history = History::of(&policy, head.seq as u64);
    for start in (0..count).step_by(ROWS_AT_ONCE) {
        let numbers = start..count.min(start + ROWS_AT_ONCE);
        let rows = numbers.map(|number| history.row(cx, since + (step * (number + 1) as f64) as Millis)).collect();
        let tx = crate::sample::begin(cx).await?;
        chain::append(&tx.db, tenant, rows).await?;
        tx.db.commit().await?;
    }
    Ok(())
}

struct History<'a> {
    random: StdRng,
    people: Vec<&'a Person>,
    approvers: Vec<&'a Person>,
    agents: Vec<&'a Agent>,
}

/// The first few items get most of the turns, as the busiest people and agents do.
fn pick<T: Copy>(random: &mut StdRng, items: &[T]) -> T {
    items[((items.len() + 1) as f64).powf(random.random::<f64>().powi(2)) as usize - 1]
}

impl<'a> History<'a> {
    fn of(policy: &'a Policy, seed: u64) -> Self {
        Self {
            random: StdRng::seed_from_u64(seed),
            people: policy.people.all().iter().collect(),
            approvers: policy.people.approvers().collect(),
            agents: policy.agents().collect(),
        }
    }

    fn row(&mut self, cx: &OpContext, at: Millis) -> audit_row::Model {
        if self.random.random_ratio(3, 4) { self.call(cx, at) } else { self.change(cx, at) }
    }

    fn call(&mut self, cx: &OpContext, at: Millis) -> audit_row::Model {
        let random = &mut self.random;
        let (agent, person, (tool, argument)) =
            (pick(random, &self.agents), pick(random, &self.people), pick(random, &TOOLS));
        let event = Event::new(Action::ToolCalled, ObjectKind::Tool, None, tool)
            .detail("endpoint", Endpoint::Bc)
            .detail("agent", agent.name())
            .detail("version", agent.version)
            .detail("arguments", json!({argument: pick(random, &MEMORIES).0}))
            .detail("duration_ms", random.random_range(1..40));
        let (outcome, event) = match random.random_range(0..100) {
            0..6 => (Outcome::Refused, event.detail("reason", format!("The agent's tools leave out `{tool}`."))),
            _ => (Outcome::Done, event),
        };
        let client = pick(random, &CLIENTS);
        sample_row(cx, at, event, outcome, person, agent, Some(client))
    }

    fn change(&mut self, cx: &OpContext, at: Millis) -> audit_row::Model {
        let random = &mut self.random;
        let (agent, (key, content)) = (pick(random, &self.agents), pick(random, &MEMORIES));
        let mut memory =
            || json!({"key": key, "content": content.replace("{n}", &random.random_range(2..60).to_string())});
        let (before, after) = (memory(), memory());
        let of_memory = |action| (Event::new(action, ObjectKind::Memory, None, key), true);
        let of_agent = |action| Event::new(action, ObjectKind::Agent, agent.id.0, agent.name());
        let ((event, by_client), before, after) = match random.random_range(0..100) {
            0..35 => (of_memory(Action::MemoryAdded), None, Some(after)),
            35..65 => (of_memory(Action::MemoryChanged), Some(before), Some(after)),
            65..75 => (of_memory(Action::MemoryDeleted), Some(before), None),
            75..88 => ((of_agent(Action::DraftSaved), true), None, None),
            88..93 => ((of_agent(Action::DraftSubmitted), true), None, None),
            93..95 => ((of_agent(Action::DraftWithdrawn), true), None, None),
            95..98 => ((of_agent(Action::DraftCommented).detail("comment", "Who asked for this?"), false), None, None),
            _ => ((of_agent(Action::DraftSentBack).detail("reason", "Read access is enough."), false), None, None),
        };
        let (outcome, event) = match random.random_range(0..100) {
            0..6 if by_client => (Outcome::Refused, event.detail("reason", "The agent's roles do not allow this.")),
            6 if by_client => (Outcome::Failed, event.detail("reason", "The client disconnected.")),
            _ if before.is_some() || after.is_some() => (Outcome::Done, event.change(before, after)),
            _ => (Outcome::Done, event),
        };
        let person = pick(random, if by_client { &self.people } else { &self.approvers });
        sample_row(cx, at, event, outcome, person, agent, by_client.then(|| pick(random, &CLIENTS)))
    }
}

fn sample_row(
    cx: &OpContext,
    at: Millis,
    event: Event,
    outcome: Outcome,
    person: &Person,
    agent: &Agent,
    client: Option<&str>,
) -> audit_row::Model {
    let actor = Actor { id: Some(person.id), name: person.name.clone(), is_staff: false };
    audit_row::Model {
        outcome: outcome.key().to_owned(),
        agent_id: Some(agent.id),
        client: client.map(str::to_owned),
        ..event.detail("sample", true).into_row(cx.tenant().id, &actor, at)
    }
}
