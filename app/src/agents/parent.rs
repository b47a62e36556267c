//! The `Parent agent` field. It offers only places where the agent would fit, and is searched when they are many.

use plure_domain::{AgentId, fit::possible_parents, policy::Policy, text::Search};

use crate::prelude::*;

const OFFERED: usize = 40;

/// Goes in a live form.
pub fn field(form: &Form, policy: &Policy, id: AgentId, chosen: Option<AgentId>, hint: String) -> Html {
    let places = possible_parents(policy, id);
    let search = Search::new(form.typed().map_or("", |typed| typed.get("find_parent")));
    let is_long = places.len() > OFFERED;
    let indent = |depth: usize| if is_long { String::new() } else { "\u{2003}".repeat(depth) };
    let offered = places.iter().filter(|(_, agent)| search.matches(&[agent.name()])).take(OFFERED);
    let mut options: Options =
        offered.map(|(depth, agent)| (agent.id.to_string(), indent(*depth) + agent.name())).collect();
    // Or the browser would choose the first option, and an unrelated save would make the agent a root.
    if let Some(chosen) = chosen.filter(|chosen| options.iter().all(|(id, _)| *id != chosen.to_string())) {
        let name = policy.agent(chosen).map_or_else(|| t!("No longer exists"), |agent| agent.name().to_owned());
        options.insert(0, (chosen.to_string(), name));
    }
    let chosen = chosen.map(|id| id.to_string()).unwrap_or_default();
    let select =
        form.select("parent", t!("Parent agent"), &chosen, any_or(t!("None (a root agent)"), options)).hint(hint);
    if !is_long || form.is_read_only() {
        return select.html();
    }
    html! {
        <div class="field-row">
            <div id="parents" data-live=true>{select}</div>
            {form.input("search", "find_parent", t!("Search for a parent"), "").live()
                .hint(t!("The list shows the first {count} that match.", count = OFFERED))}
        </div>
    }
}
