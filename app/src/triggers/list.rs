//! The tenant's triggers.

use plure_service::triggers::{self, Trigger};

use super::{schedule, status};
use crate::{
    prelude::*,
    runs::{readiness, state_badge, studio},
};

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (found, policy) = (visit.paging().of(triggers::list(&cx).await?), cx.policy().await?);
    let latest = triggers::latest_runs(&cx).await?;
    visit.page(|| {
        let new = || link_button(t!("New trigger"), here().new_trigger()).icon(lu::LuPlus);
        let row = |trigger: &Trigger| {
            let definition = &trigger.definition;
            let agent =
                policy.agent(definition.agent).map_or_else(|| t!("No longer exists"), |agent| agent.name().to_owned());
            let person = policy.people.get(definition.run_as).map(|person| t!("as {name}", name = &person.name));
            let next = definition.schedule.as_ref().zip(trigger.next_run_at);
            let next = next.map(|(schedule, at)| t!("Next: {time}", time = schedule::firing(schedule, at)));
            let last = latest.iter().find(|(id, ..)| *id == trigger.id);
            [
                html! {
                    <a class="name" href=here().trigger(trigger.id)>{definition.name.as_str()}</a>
                    <small>{agent}" "{person}</small>
                },
                status(&policy, trigger),
                html! {
                    {definition.schedule.as_ref().map_or_else(|| t!("Webhook"), schedule::in_words)}
                    <small>{next}</small>
                },
                say(&definition.writes.label()).html(),
                each(last.map(|(_, state, at)| html! { {state_badge(*state)}<small>{when(*at)}</small> })),
            ]
        };
        let columns = [
            Column::new(t!("Name")),
            Column::new(t!("Status")),
            Column::optional(t!("When")),
            Column::optional(t!("Writes")),
            Column::new(t!("Last run")),
        ];
        let purpose = t!("A trigger runs an agent on a schedule or from a webhook, as one person and within a budget.");
        let list = match found.total {
            0 => empty_state(lu::LuAlarmClock, t!("No triggers yet"), purpose, new()),
            _ => table(t!("Triggers"), columns, found.items.iter().map(row)),
        };
        studio(&cx, html! { {readiness(&policy.runner)}{list}{pager(&found)} })
            .lead(t!("What starts an agent's runs with nobody attending."))
            .actions(new().primary())
    })
}
