//! A trigger's form, with what its choices lead to.

use plure_domain::{
    AgentId, Problems, UserId,
    access::Access,
    area::Endpoint,
    model::Money,
    policy::Policy,
    run::{Stop, TASK_LIMIT},
    tools::SEND_EMAIL,
    trigger::{DEFAULT_BUDGET, NAME_LIMIT, TriggerDefinition},
    writes::Writes,
};
use plure_service::triggers;

use super::{page, schedule, trigger::reveal_new_secret};
use crate::{prelude::*, runs::readiness};

pub async fn show_new(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    let policy = cx.policy().await?;
    visit.page(|| {
        let form = Form::new("create").guarded().live();
        let fields = html! {
            {fields(&form, &policy, None)}
            <div class="actions">
                {button(t!("Create the trigger")).primary()}{link_button(t!("Cancel"), here().triggers())}
            </div>
        };
        page(t!("New trigger"), html! { {readiness(&policy.runner)}{form.wrap(fields)} }).narrow()
    })
}

pub fn fields(form: &Form, policy: &Policy, stored: Option<&TriggerDefinition>) -> Html {
    let text = |of: fn(&TriggerDefinition) -> String| stored.map(of).unwrap_or_default();
    let select = |name, label, stored| LongSelect { name, label, none: t!("Choose…"), stored };
    let agents = policy.agents().filter(|agent| agent.is_published()).map(|agent| (agent.id, agent.name()));
    let people = policy.people.all().iter().map(|person| (person.id, person.name.as_str()));
    let what = html! {
        {form.text("name", t!("Name"), &text(|it| it.name.clone())).limit(NAME_LIMIT).focused_if_empty()}
        <div class="field-row">
            {select("agent", t!("AI agent"), text(|it| it.agent.to_string())).among(form, agents)}
            {select("run_as", t!("Run as"), text(|it| it.run_as.to_string())).among(form, people)}
            {form.select("endpoint", t!("Endpoint"), &text(|it| it.endpoint.key().to_owned()),
                options_of::<Endpoint>())}
        </div>
        <div id="outlook" data-live=true>{outlook(form, policy, stored)}</div>
        {form.area("task", t!("Task"), &text(|it| it.task.clone()), 4).limit(TASK_LIMIT)
            .hint(t!("The agent sees its instructions and this task, and answers with a report."))}
    };
    let when = schedule::fields(
        form,
        stored.and_then(|it| it.schedule.as_ref()),
        stored.is_some_and(|it| it.schedule.is_none()),
    );
    let writes = stored.map_or(Writes::Deny, |it| it.writes);
    let meaning = match form.typed().and_then(|typed| typed.keyed("writes")).unwrap_or(writes) {
        Writes::Deny => t!("The run only reads. It cannot change records or the memory, or send email."),
        Writes::RequireApproval => {
            t!("Each change to a record, and each email, waits for an administrator. The run then goes on.")
        }
        Writes::Allow => {
            t!("Changes go at once, unless their connection asks for approval. Email waits for an administrator.")
        }
    };
    let emails = form.tick(
        "emails_at_once",
        "on",
        t!("Send emails without approval"),
        stored.is_some_and(|it| it.emails_at_once),
    );
    let limits = html! {
        {form.segments("writes", t!("Writes"), writes.key(), options_of::<Writes>())
            .hint(html! {
                <span id="writes-meaning" data-live=true>{meaning}</span>" "{t!("Sub-agents never write.")}
            })}
        {emails.hint(t!("Even under Deny. The agent still needs its email tick, and the allowed domains still apply."))}
        <div class="field-row">
            {form.text("budget", t!("Budget per run (US$)"), &stored.map_or(DEFAULT_BUDGET, |it| it.budget).exact())
                .hint(t!("With its sub-agents. The run stops before a step that could cost more."))}
        </div>
    };
    html! { {card(t!("What it runs"), what)}{card(t!("When"), when)}{card(t!("What it may do"), limits)} }
}

/// What would stop its runs today, found by the rules that will judge them.
fn outlook(form: &Form, policy: &Policy, stored: Option<&TriggerDefinition>) -> Html {
    let chosen: Option<(AgentId, UserId, Endpoint, bool)> = match form.typed() {
        Some(typed) => (typed.parsed("agent").zip(typed.parsed("run_as")).zip(typed.keyed("endpoint")))
            .map(|((agent, person), endpoint)| (agent, person, endpoint, typed.has("emails_at_once"))),
        None => stored.map(|it| (it.agent, it.run_as, it.endpoint, it.emails_at_once)),
    };
    let rule = t!("A run can do only what this person, the agent and its ancestors all allow.");
    let found = chosen.and_then(|(agent, person, ..)| policy.agent(agent).zip(policy.people.get(person)));
    let Some(((agent, person), (.., endpoint, emails))) = found.zip(chosen) else {
        return html! { <p class="hint">{rule}</p> };
    };
    let access = Access::effective(policy, person, Some(agent.id), Some(agent.id));
    let may_email = policy.catalog.tool_on(endpoint, SEND_EMAIL).is_some_and(|index| access.allowed().contains(index));
    let obstacle = Access::obstacle(policy, person, Some(agent.id), Some(agent.id)).map(|_| Stop::AgentUnavailable);
    let stop = obstacle.or(policy.runner.model_of(agent).err()).or(policy.why_no_runs(agent.id));
    let warnings = [
        stop.map(|stop| say(&stop.label())),
        (emails && !may_email).then(|| t!("This agent cannot send email as this person, whatever is ticked below.")),
    ];
    let warnings: Vec<_> = warnings.into_iter().flatten().map(|line| html! { <p>{line}</p> }).collect();
    let explain = link(t!("See what that is"), here().explain(Some(person.id), Some(agent.id), Some(endpoint)));
    html! {
        <div class="stack">
            <p class="hint">{rule}" "{explain}</p>
            {(!warnings.is_empty()).then(|| banner(Tone::Warning, each(warnings)))}
        </div>
    }
}

/// Every field that cannot be read is reported at once.
fn read(form: &Fields) -> Result<TriggerDefinition> {
    fn noting<T>(problems: &mut Problems, read: Result<T>) -> Option<T> {
        read.map_err(|error| {
            if let Error::Invalid(more) = error {
                problems.extend(more)
            }
        })
        .ok()
    }
    let mut problems = Problems::default();
    let budget =
        Money::parse(form.get("budget")).ok_or_else(|| Error::invalid("budget", msg!("Give an amount, such as 2.50.")));
    let fields = (
        noting(&mut problems, form.required("agent")),
        noting(&mut problems, form.required("run_as")),
        noting(&mut problems, form.choice("endpoint")),
        noting(&mut problems, schedule::read(form)),
        noting(&mut problems, budget),
        noting(&mut problems, form.choice("writes")),
    );
    let (Some(agent), Some(run_as), Some(endpoint), Some(schedule), Some(budget), Some(writes)) = fields else {
        return Err(problems.into());
    };
    let (name, task, emails_at_once) = (form.text("name"), form.text("task"), form.has("emails_at_once"));
    Ok(TriggerDefinition { name, agent, run_as, endpoint, task, schedule, budget, writes, emails_at_once })
}

pub async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let definition = read(visit.form())?;
    let is_webhook = definition.schedule.is_none();
    let id = triggers::create(&cx, definition).await?;
    if is_webhook {
        return reveal_new_secret(&cx, &visit, id).await;
    }
    Ok(Done::to(visit.paths().trigger(id), msg!("Trigger created.")))
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    let (id, seen) =
        (triggers::get(&cx, visit.param("trigger")?).await?.id, visit.form().seen().parse().unwrap_or_default());
    triggers::update(&cx, id, seen, read(visit.form())?).await?;
    Ok(Done::here(&visit, msg!("Trigger saved.")))
}
