//! A tenant's connections, and the kinds that it can add.

use plure_domain::{area::Endpoint, policy::Policy};
use plure_service::connections::{self, Status};

use super::{health_badge, kind_name, sign, upstream};
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (all, policy) = (connections::list(&cx).await?, cx.policy().await?);
    visit.page(|| {
        let can_add =
            |kind: &&Endpoint| **kind == Endpoint::Mcp || all.iter().all(|it| it.connection.endpoint() != **kind);
        let offers = html! { <ul class="feed">{each(Endpoint::ALL.iter().filter(can_add).map(offer))}</ul> };
        let body = html! {
            {(!all.is_empty()).then(|| list(&all, &policy))}
            <section class="stack"><h2>{t!("Add a connection")}</h2>{offers}</section>
        };
        Page::new(t!("Connections"), body).lead(t!(
            "The systems that AI clients reach through this server. Roles and agents decide what they may do there."
        ))
    })
}

fn offer(&kind: &Endpoint) -> Html {
    let (text, action) = match kind {
        Endpoint::Bc => {
            (t!("Sales, purchases, finance and the warehouse, section by section."), t!("Connect Business Central"))
        }
        Endpoint::Crm => {
            (t!("Accounts, leads, opportunities, cases and marketing, through Dataverse."), t!("Connect Dynamics 365"))
        }
        Endpoint::Mcp => (t!("Any other server's tools, screened before they are offered."), t!("Add an MCP server")),
    };
    html! {
        <li>
            {icon(sign(kind))}
            <div><h3>{kind_name(kind)}</h3><p class="hint">{text}</p></div>
            {link_button(action, here().new_connection(kind))}
        </li>
    }
}

fn host(address: &str) -> String {
    url::Url::parse(address).map(|url| url.authority().to_owned()).unwrap_or_default()
}

fn list(all: &[Status], policy: &Policy) -> Html {
    let row = |status: &Status| {
        let (connection, health) = (&status.connection, &status.health);
        let error = health.last_error.as_ref().filter(|_| health.is_working() == Some(false) && !connection.disabled);
        [
            html! {
                <a class="name" href=here().connection(connection.id)>{connection.name()}</a>
                <small>{kind_name(connection.endpoint())}{upstream::in_quarantine(policy, connection)}</small>
            },
            html! { {health_badge(status)}{error.map(|(_, error)| html! { <small>{say(error)}</small> })} },
            html! { <span class="mono">{host(&connection.definition.target.address())}</span> },
            say(&connection.definition.writes.label()).html(),
            when_or_never(health.worked_at),
        ]
    };
    let columns = [
        Column::new(t!("Connection")),
        Column::new(t!("Health")),
        Column::optional(t!("Server")),
        Column::optional(t!("Writes")),
        Column::optional(t!("Last worked")),
    ];
    table(t!("Connections"), columns, all.iter().map(row))
}
