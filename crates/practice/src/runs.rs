//! The sample model, two triggers, and a fortnight of their runs. The runs are made up: no model or tool was called.

use futures_util::future::try_join_all;
use plure_domain::{
    AgentId,
    area::Endpoint,
    model::{ModelDefinition, Money, Provider},
    run::{Answer, Call, CallEnding, Reply, Step, Stop},
    trigger::{DEFAULT_BUDGET, Schedule, TriggerDefinition},
    writes::Writes,
};
use plure_service::{
    Clock, DAY, Millis, Result, Service,
    platform::models::{self, Edit},
    runs::{self, Entry, Then},
    sample,
    triggers::{self, Delivery},
};
use serde_json::json;

use crate::{Demo, Past, sketch, tokens::enter};

const MODEL: &str = "Sample model (stand-in)";
const DAYS: i64 = 12;

fn definition(url: &str) -> ModelDefinition {
    ModelDefinition {
        label: MODEL.to_owned(),
        provider: Provider::Compatible,
        name: "sample".to_owned(),
        address: format!("{url}/models/compatible/"),
        input_price: Money::dollars(3),
        output_price: Money::dollars(15),
        reply_tokens: 8_000,
        ..ModelDefinition::default()
    }
}

/// Points the sample model at the stand-in below `url`, unless staff have made something else of it.
pub async fn connect(service: &Service, url: &str) -> Result<()> {
    let staff = sample::as_server(service);
    let found = models::list(&staff).await?.into_iter().find(|model| model.definition.label == MODEL);
    let address = definition(url).address;
    match found.filter(|model| model.definition.name == "sample" && model.definition.address != address) {
        Some(model) => {
            let edit = Edit {
                definition: ModelDefinition { address, ..model.definition },
                key: None,
                is_default: model.is_default,
            };
            models::update(&staff, model.id, model.revision, edit).await
        }
        None => Ok(()),
    }
}

pub async fn add(service: &Service, clock: &Clock, demo: &Demo) -> Result<()> {
    let staff = sample::as_server(service);
    let edit = Edit { definition: definition("http://not-connected.invalid"), key: None, is_default: true };
    models::create(&staff, edit).await?;

    let (cx, member) = (enter(service, demo, "admin", &demo.tenant).await?, &demo.accounts["member"].email);
    let policy = cx.policy().await?;
    let member =
        policy.people.all().iter().find(|person| &person.email == member).ok_or_else(|| sketch::unknown(member))?;
    let morning = TriggerDefinition {
        name: "Key accounts, every morning".to_owned(),
        agent: sketch::agent_id(&policy, "Sales")?,
        run_as: member.id,
        endpoint: Endpoint::Bc,
        task: "List yesterday's orders from key accounts.\nSay which are made to order, and when they can ship."
            .to_owned(),
        schedule: Some(Schedule { cron: "0 7 * * *".to_owned(), zone: "Europe/Madrid".to_owned() }),
        budget: DEFAULT_BUDGET,
        writes: Writes::Deny,
        emails_at_once: false,
    };
    let low_stock = TriggerDefinition {
        name: "Low stock alert".to_owned(),
        agent: sketch::agent_id(&policy, "Purchases")?,
        task: "An item is low in stock. Find its usual vendor, and say how many to order.".to_owned(),
        schedule: None,
        ..morning.clone()
    };
    let (alerted, mut past) = (low_stock.agent, Past::days_ago(clock, DAYS));
    let (morning, low_stock) = (triggers::create(&cx, morning).await?, triggers::create(&cx, low_stock).await?);
    let secret = triggers::new_secret(&cx, low_stock).await?;
    for day in 1..=DAYS {
        past.pass(DAY);
        triggers::fire(service, morning).await?;
        for number in 0..(day % 4 - 1) {
            let (id, body) =
                (format!("{day}-{number}"), json!({"item": "1896-S", "inventory": number + 2}).to_string());
            triggers::deliver(service, low_stock, Delivery { secret: &secret, id: &id, body, rate: 0 }).await?;
        }
        finish_due(service, day, Some(alerted)).await?;
    }
    Ok(())
}

/// Gives each run that is due its made-up steps. Those of `alerted` are about stock.
pub async fn finish_due(service: &Service, day: i64, alerted: Option<AgentId>) -> Result<()> {
    let claimed = runs::claim(service, &runs::due(service).await?.runs).await?;
    let finishing = claimed
        .iter()
        .map(|(lease, log)| lease.write(log.0.len(), made_up(service.now(), day, Some(lease.agent()) == alerted)));
    try_join_all(finishing).await.map(drop)
}

fn made_up(now: Millis, day: i64, is_alert: bool) -> Entry {
    let reply = |text: &str, call: Option<(&str, serde_json::Value)>| {
        let call = call.map(|(tool, arguments)| Call {
            id: "1".to_owned(),
            tool: tool.to_owned(),
            arguments: arguments.to_string(),
        });
        let (input_tokens, output_tokens) = (4_000 + (day as u32 * 731) % 2_900, 60 + text.len() as u32);
        let (text, cost) = (text.to_owned(), definition("").cost(input_tokens, output_tokens));
        Step::Replied(Reply {
            text,
            calls: call.into_iter().collect(),
            input_tokens,
            output_tokens,
            cost,
            ..Reply::default()
        })
    };
    let answer = |ending, text: &str| Step::Answered { call: 0, answer: Answer { ending, text: text.to_owned() } };
    let recalled = json!({"entries": [{"key": "MTO", "content": "Made to order. It takes six weeks."}], "more": 0});
    let mut steps = vec![
        reply("I will look up what these terms mean here.", Some(("plure_recall", json!({"query": "made to order"})))),
        answer(CallEnding::Done, &recalled.to_string()),
    ];
    let mut then = Then::End(None, String::new());
    if is_alert {
        let note = json!({"key": "1896-S", "content": "Usually bought from Fabrikam.", "kind": "fact"});
        steps.push(reply("", Some(("plure_remember", note))));
        steps.push(answer(CallEnding::Refused, "This run's trigger denies writes, so nothing was changed."));
        steps.push(reply(
            "Sample report: order **12** of item 1896-S from Fabrikam. I could not note the vendor.",
            None,
        ));
    } else if day == DAYS - 3 {
        let cause = "It answered with status 503.".to_owned();
        steps.push(Step::Retried { cause: cause.clone() });
        then = Then::End(Some(Stop::Provider), cause);
    } else {
        let report = "Sample report: two orders came from key accounts.\n\n- **101005**, Adatum: ships on Thursday.\n\
            - **101006**, Northwind: made to order, so it ships in six weeks.";
        steps.push(reply(report, None));
    }
    Entry { steps: steps.into_iter().map(|step| (now, step)).collect(), then }
}
