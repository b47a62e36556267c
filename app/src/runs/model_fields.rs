//! An agent's model and temperature, in its editor and in its review.

use plure_domain::{ModelId, agent::Definition, model::Runner};

use crate::prelude::*;

pub fn model_name(runner: &Runner, chosen: Option<ModelId>) -> String {
    match chosen.map(|id| runner.model(id)) {
        None => t!("The server's default"),
        Some(Some(model)) if model.definition.for_agents => model.definition.label.clone(),
        Some(Some(model)) => t!("{name} (withdrawn)", name = &model.definition.label),
        Some(None) => t!("No longer exists"),
    }
}

pub fn model_fields(form: &Form, runner: &Runner, opened: &Definition) -> Html {
    let offered = || runner.for_agents().map(|model| model.id);
    // Or an unrelated save would switch the agent to another model.
    let withdrawn = opened.model.filter(|id| offered().all(|other| other != *id));
    let options = withdrawn.into_iter().chain(offered()).map(|id| (id.to_string(), model_name(runner, Some(id))));
    let default = match runner.for_agents().find(|model| model.is_default) {
        Some(model) => t!("The server's default ({name})", name = &model.definition.label),
        None => t!("None"),
    };
    let hint = match offered().next() {
        Some(_) => t!("For runs and the training chat. An AI client brings its own."),
        None => t!("No AI model is available to agents yet. Plur-e staff add one in the platform area, under Models."),
    };
    let chosen = opened.model.map(|id| id.to_string()).unwrap_or_default();
    let temperature = opened.temperature.map(|value| value.to_string()).unwrap_or_default();
    html! {
        <div class="field-row">
            {form.select("model", t!("Model"), &chosen, any_or(default, options)).hint(hint)}
            {form.text("temperature", t!("Temperature"), &temperature)
                .hint(t!("From 0 to 2, or empty for the model's own. Not every model takes one."))}
        </div>
    }
}
