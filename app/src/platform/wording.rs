//! The fields in which staff write what an agent is for and how it behaves.

use plure_domain::agent::{DESCRIPTION_LIMIT, Definition, INSTRUCTIONS_LIMIT, QUICK_PROMPTS_LIMIT};

use crate::prelude::*;

pub fn fields(form: &Form, stored: &Definition) -> Html {
    html! {
        {form.area("description", t!("Description"), &stored.description, 2).limit(DESCRIPTION_LIMIT)}
        {form.area("instructions", t!("Instructions"), &stored.instructions, 7).limit(INSTRUCTIONS_LIMIT)}
        {form.area("quick_prompts", t!("Quick prompts"), &stored.quick_prompts.join("\n"), 3)
            .hint(t!("One on each line, up to {limit}.", limit = QUICK_PROMPTS_LIMIT))}
    }
}

/// A definition that holds only these fields.
pub fn read(form: &Fields) -> Definition {
    Definition {
        description: form.text("description"),
        instructions: form.text("instructions"),
        quick_prompts: form.get("quick_prompts").lines().map(str::to_owned).collect(),
        ..Definition::default()
    }
}
