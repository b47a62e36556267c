//! Who holds a role, and which agents list it.

use plure_domain::{policy::Policy, role::Role};

use crate::prelude::*;

const SHOWN: usize = 8;

pub fn cards(cx: &OpContext, policy: &Policy, role: &Role) -> Html {
    let (at, is_administrator) = (here(), cx.is(Standing::Administrator));
    let holders = policy.people.holding(role.id);
    let people = holders.iter().map(|person| match is_administrator {
        true => link(person.name.as_str(), at.person(person.id)),
        false => link(person.name.as_str(), at.explain(Some(person.id), None, Some(role.definition.endpoint))),
    });
    let people = some_of(people, t!("Nobody holds this role yet."));
    let manage = is_administrator.then(|| match holders.is_empty() {
        true => link(t!("Assign it in People"), at.people()),
        false => link(t!("See them in People"), paths::with_query(&at.people(), [("role", role.id.to_string())])),
    });

    let users: Vec<_> = policy.users_of_role(role.id).collect();
    let agents = users.iter().map(|agent| {
        let tab = if agent.definition.limits.roles.lists(&role.id) { "roles" } else { "audience" };
        link(agent.name(), at.agent_tab(agent.id, tab))
    });
    html! {
        {card(t!("Held by"), html! { {people}{manage.map(|link| html! { <p class="hint">{link}</p> })} })}
        {card(t!("Listed by"), some_of(agents, t!("No published agent lists this role.")))}
    }
}

fn some_of(links: impl ExactSizeIterator<Item = Html>, if_none: String) -> Html {
    if links.len() == 0 {
        return html! { <p class="text-muted">{if_none}</p> };
    }
    let more = links.len().saturating_sub(SHOWN);
    html! {
        <ul class="role-users">
            {each(links.take(SHOWN).map(|link| html! { <li>{link}</li> }))}
            {(more > 0).then(|| html! { <li class="text-muted">{t!("and {count} more", count = more)}</li> })}
        </ul>
    }
}
