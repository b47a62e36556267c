//! The agents that a role requires.

use plure_domain::{AgentId, layer::Layer, message::some_names, policy::Policy};

use crate::prelude::*;

const FIELD: &str = "requires";
/// A field of its own, so that lost ticks are refused and never taken for "no requirement".
const MODE: &str = "requires_mode";

pub fn read(form: &Fields) -> Result<Layer<AgentId>> {
    Ok(if form.get(MODE) == "any" { Layer::Inherit } else { Layer::Only(form.ticked(FIELD)?) })
}

pub fn fields(form: &Form, policy: &Policy, stored: &Layer<AgentId>) -> Html {
    let modes = vec![
        ("any".to_owned(), t!("Works with any agent, or none")),
        ("only".to_owned(), t!("Works only on a client locked to one of these agents, or to one below them")),
    ];
    let mode = form.radios(MODE, t!("Required agents"), if stored.listed().is_some() { "only" } else { "any" }, modes);
    let picker = Picker::new(form, FIELD, stored.items().copied());
    let found = policy.agents_by_name(&picker.search).map(|agent| agent.id);
    let draw = |id: &AgentId| policy.agent(*id).map(|agent| picker.tick(id, agent.name()));
    html! {
        <div class="stack role-requires" id="required-agents">
            {mode.hidden_label()}
            <div class="stack" role="group" aria-label=t!("AI agents")>
                {form.problems(FIELD)}
                {picker.render((t!("Search agents"), "required-agents"), policy.agents().len(), found, draw)}
            </div>
        </div>
    }
}

pub fn in_words(policy: &Policy, requires: &Layer<AgentId>) -> String {
    let Some(ids) = requires.listed() else { return t!("None") };
    let gone = t!("No longer exists");
    say(&some_names(ids.iter().map(|id| policy.agent(*id).map_or(gone.as_str(), |agent| agent.name()))))
}
