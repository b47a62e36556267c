//! A month of the large tenant's runs, and of its writes. They are made up: no model or system was called.

use plure_domain::{
    Message,
    area::Endpoint,
    trigger::{DEFAULT_BUDGET, TriggerDefinition},
    writes::{Mandate, Writes},
};
use plure_service::{
    Clock, DAY, Error, Result, Service,
    calls::{Behalf, on_behalf},
    triggers,
    writes::{self, Request},
};
use serde_json::{Map, json};

use super::{LARGEST_ROOT, unit_name};
use crate::{Demo, Past, business_systems, runs::finish_due, sketch, stand_ins, tokens::enter};

const DAYS: i64 = 30;
const TRIGGERS: usize = 50;
const RUNS_A_DAY: usize = 150;
const REJECTED_A_DAY: usize = 20;
/// Half the limit, which leaves room for more.
const WAITING: usize = 250;

pub async fn add_runs(service: &Service, clock: &Clock, demo: &Demo) -> Result<()> {
    let cx = enter(service, demo, "admin", &demo.tenant).await?;
    let policy = cx.policy().await?;
    let member = enter(service, demo, "member", &demo.tenant).await?.user();
    let member = policy.people.get(member).ok_or(Error::NotFound)?;
    let branches = policy.descendants(sketch::agent_id(&policy, LARGEST_ROOT)?);
    let mut made = Vec::new();
    for (_, agent) in branches.into_iter().filter(|(_, it)| policy.is_usable_by(it.id, member)).take(TRIGGERS) {
        let definition = TriggerDefinition {
            name: format!("Order received at {}", agent.name()),
            agent: agent.id,
            run_as: member.id,
            endpoint: Endpoint::Bc,
            task: "List the new orders from key accounts.".to_owned(),
            schedule: None,
            budget: DEFAULT_BUDGET,
            writes: Writes::Deny,
            emails_at_once: false,
        };
        made.push(triggers::create(&cx, definition).await?);
    }
    let mut past = Past::days_ago(clock, DAYS);
    for day in 1..=DAYS {
        past.pass(DAY);
        for &trigger in made.iter().cycle().take(RUNS_A_DAY) {
            triggers::run_now(&cx, trigger, false).await?;
        }
        finish_due(service, day, None).await?;
    }
    Ok(())
}

pub async fn add_writes(service: &Service, clock: &Clock, demo: &Demo) -> Result<()> {
    // A write needs its connection, which then moves to wherever the demo is served.
    business_systems::connect(service, &format!("http://127.0.0.1{}", stand_ins::PATH)).await?;
    let admin = enter(service, demo, "admin", &demo.tenant).await?;
    let behalf = Behalf {
        user: enter(service, demo, "member", &demo.tenant).await?.user(),
        tenant: admin.tenant().id,
        resource: Endpoint::Crm.into(),
        agent: None,
        pin: None,
        client: "Sample script".to_owned(),
        mandate: Mandate::Interactive,
        run: None,
    };
    let call = on_behalf(service, behalf).await?.ok_or(Error::NotFound)?.in_tenant()?;
    let connection = call.policy().connections.iter().find(|it| it.endpoint() == Endpoint::Crm).map(|it| it.id);
    let hold = async |number: usize| {
        let subject = format!("Desks for {}", unit_name(number));
        let arguments = [("table".to_owned(), json!("lead")), ("values".to_owned(), json!({"subject": subject}))];
        let request = Request { arguments: Map::from_iter(arguments), company: None, version: None, present: None };
        writes::hold(&call, "crm_create", connection, Message::verbatim(format!("Create lead “{subject}”")), request)
            .await
    };
    let mut past = Past::days_ago(clock, DAYS);
    for _ in 0..DAYS {
        past.pass(DAY);
        for number in 0..REJECTED_A_DAY {
            writes::reject(&admin, hold(number).await?, "This lead is already there.").await?;
        }
    }
    for number in 0..WAITING {
        hold(number).await?;
    }
    Ok(())
}
