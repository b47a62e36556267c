//! What a person decides about a grant. The consent screen and the form for a token ask it alike.

use plure_domain::AgentId;
use plure_service::{Tenant, grants::Choices};

use crate::prelude::*;

pub struct Offer<'a> {
    pub agents: Vec<(AgentId, String)>,
    /// The person's tenants, less the one in which the client starts.
    pub other_tenants: Vec<&'a Tenant>,
}

impl Offer<'_> {
    pub fn fields(self, form: &Form) -> Html {
        let agents = any_or(t!("None"), self.agents.into_iter().map(|(id, name)| (id.to_string(), name)));
        let lock = t!("The client can then use only this agent and its sub-agents, whatever its model is told.");
        let tick = |tenant: &&Tenant| form.tick("other_tenants", tenant.id, tenant.name.as_str(), false);
        let others = (!self.other_tenants.is_empty()).then(|| {
            html! {
                <fieldset class="field">
                    <legend class="label">{t!("Also let it switch to")}</legend>
                    {each(self.other_tenants.iter().map(tick))}
                    {form.problems("other_tenants")}
                </fieldset>
            }
        });
        html! {
            {form.select("agent", t!("AI agent"), "", agents)
                .hint(t!("With none, the client can do all that your roles allow, and there is nothing to lock."))}
            {form.tick("lock", "on", t!("Lock to this agent"), true).hint(lock)}
            {others}
        }
    }
}

pub fn read(form: &Fields) -> Result<Choices> {
    Ok(Choices { agent: form.optional("agent")?, lock: form.has("lock"), other_tenants: form.ticked("other_tenants")? })
}
