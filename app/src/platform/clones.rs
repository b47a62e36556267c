//! `Clone`. What is cloned and where to is in the URL, since it decides what there is to name and to map.

use plure_domain::{
    agent::Agent,
    cloning::{Choices, Cloning, Kind, Reference},
    message::some_names,
    policy::Policy,
    text::Search,
};
use plure_service::{
    Paged, Paging, StaffContext,
    platform::{
        clones::{self, Request},
        tenants::{self, Details, Summary},
    },
};

use super::{tenant, tenants_agent};
use crate::prelude::*;

/// With more tenants than this, the list to choose from is narrowed by a search.
const TENANTS_OFFERED: usize = 20;

struct Plan {
    source: Details,
    target: Details,
    request: Request,
}

impl Plan {
    async fn load(cx: &StaffContext, visit: &Visit) -> Result<Self> {
        let source = tenant::load(cx, visit).await?;
        let into = Some(visit.query.get("into")).filter(|slug| !slug.is_empty());
        let target = tenants::get(cx, into.unwrap_or(&source.tenant.slug)).await?;
        let request = Request {
            source: source.tenant.id,
            agent: tenants_agent::find(&source.policy, visit)?.id,
            target: target.tenant.id,
            with_sub_agents: visit.query.has("sub_agents"),
            as_root: visit.query.has("root"),
        };
        Ok(Self { source, target, request })
    }

    fn cloning(&self) -> Result<Cloning<'_>> {
        self.request.over(&self.source.policy, &self.target.policy)
    }

    fn is_within_tenant(&self) -> bool {
        self.request.source == self.request.target
    }
}

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let plan = Plan::load(&cx, &visit).await?;
    let found = tenants::list(&cx, &Search::new(visit.query.get("q")), Paging::first(TENANTS_OFFERED)).await?;
    let (cloning, source) = (plan.cloning()?, &plan.source.tenant);
    visit.page(|| {
        let body = html! { {destination(&plan, cloning, &found)}{results(choices(&plan, cloning))} };
        tenant::page_under(source, Page::new(t!("Clone {name}", name = cloning.agent.name()), body))
            .under(cloning.agent.name(), paths::tenants_agent(&source.slug, cloning.agent.id))
            .lead(t!("Clones arrive unpublished and without the email tick, for the tenant to review and publish."))
            .narrow()
    })
}

fn destination(plan: &Plan, cloning: Cloning, found: &Paged<Summary>) -> Html {
    let (form, below) = (Form::filters(), cloning.source.descendants(cloning.agent.id).len());
    let with_sub_agents = (below > 0).then(|| {
        form.tick("sub_agents", "on", say(&plural!(below, "With its sub-agent", "With its {count} sub-agents")), false)
    });
    let as_root = (plan.is_within_tenant() && cloning.agent.parent().is_some())
        .then(|| form.tick("root", "on", t!("As a root, instead of beside the original"), false));
    let target = &plan.target.tenant;
    let others = found.items.iter().filter(|tenant| tenant.id != target.id);
    // Two tenants may have one name.
    let option = |tenant: &Summary| (tenant.slug.clone(), format!("{} ({})", tenant.name, tenant.slug));
    let options = [target].into_iter().chain(others).map(option).collect();
    let is_searched = found.total > TENANTS_OFFERED || !visit().query.get("q").is_empty();
    let search = is_searched.then(|| form.search("q", t!("Search to narrow the list of tenants")));
    let fields = html! {
        {each(search)}
        <div id="target" data-live=is_searched>{form.select("into", t!("Into the tenant"), &target.slug, options)}</div>
        <div id="extent" class="empty:hidden" data-live=true>{each(with_sub_agents)}{each(as_root)}</div>
        <div class="actions without-scripts">{button(t!("Apply"))}</div>
    };
    card(t!("Destination"), form.wrap(fields))
}

fn choices(plan: &Plan, cloning: Cloning) -> Html {
    let (form, originals) = (Form::new("clone").guarded(), cloning.originals());
    let is_taken = |agent: &&Agent| cloning.target.agent_named(agent.name()).is_some();
    let (name, copy) = (cloning.agent.name(), t!("(clone)"));
    let name = if is_taken(&cloning.agent) { format!("{name} {copy}") } else { name.to_owned() };
    let suffix = (originals.len() > 1).then(|| {
        let suggested = if originals[1..].iter().any(is_taken) { copy.as_str() } else { "" };
        form.text("suffix", t!("Added to each sub-agent's name"), suggested)
    });
    let names =
        html! { <div class="field-row">{form.text("name", t!("Name of the clone"), &name)}{each(suffix)}</div> };

    let ancestors = cloning.ancestors_left();
    let keeps_limits = (!ancestors.is_empty()).then(|| {
        let names = some_names(ancestors.iter().map(|ancestor| ancestor.name()));
        banner(Tone::Info, t!("It becomes a root, and keeps the limits of {names} as its own.", names = names))
    });
    let blocked = (cloning.arrives_blocked())
        .then(|| banner(Tone::Warning, t!("Staff have disabled the original, so the clone arrives disabled too.")));
    let submit = plural!(
        originals.len(),
        "Clone into {tenant}",
        "Clone {count} agents into {tenant}",
        tenant = &plan.target.tenant.name
    );
    form.wrap(html! {
        {card(t!("Names"), names)}
        {mapping(&form, cloning)}
        {keeps_limits}
        {blocked}
        <div class="actions">{button(say(&submit)).primary()}</div>
    })
}

fn mapping(form: &Form, cloning: Cloning) -> Option<Html> {
    let references = cloning.references();
    let fields = references.iter().map(|reference| counterpart(form, reference, cloning.target));
    let text = t!("Choose what stands in for each. What you leave unmapped is dropped, and allows nothing.");
    let body = html! { <p class="text-muted">{text}</p><div class="grid gap-4 sm:grid-cols-2">{each(fields)}</div> };
    (!references.is_empty()).then(|| card(t!("Mapping"), body))
}

/// A counterpart of the same name is chosen already. People are typed, since a tenant can have thousands.
fn counterpart(form: &Form, reference: &Reference, target: &Policy) -> Html {
    let (field, name) = (reference.field(), reference.name.as_str());
    let namesake = reference.counterpart(target, name);
    let (label, candidates): (_, Vec<_>) = match reference.kind {
        Kind::Role(endpoint) => {
            let roles = target.roles().iter().filter(|role| role.definition.endpoint == endpoint);
            (t!("Role: {name}", name = name), roles.map(|role| (role.id.0, role.name())).collect())
        }
        Kind::Skill(endpoint) => {
            let skills = target.skills().iter().filter(|skill| skill.endpoint == endpoint);
            (t!("Skill: {name}", name = name), skills.map(|skill| (skill.id.0, skill.name.as_str())).collect())
        }
        Kind::Person => {
            let (label, stored) = (t!("Person: {name}", name = name), namesake.map_or("", |_| name));
            return form.input("email", &field, label, stored).placeholder(t!("Not mapped")).html();
        }
    };
    let chosen = candidates.iter().find(|(id, _)| Some(*id) == namesake).map_or("", |(_, name)| name);
    let options = candidates.iter().map(|(_, name)| (name.to_string(), name.to_string()));
    form.select(&field, label, chosen, any_or(t!("Not mapped"), options)).html()
}

pub async fn clone(cx: StaffContext, visit: Visit) -> Result<Done> {
    let (plan, form) = (Plan::load(&cx, &visit).await?, visit.form());
    let references = plan.cloning()?.references();
    let mapping = references.iter().map(|reference| (reference.id, form.text(&reference.field()))).collect();
    let choices = Choices { name: form.text("name"), suffix: form.text("suffix"), mapping };
    let ids = clones::clone(&cx, plan.request, &choices).await?;
    let toast = plural!(ids.len(), "{count} agent cloned.", "{count} agents cloned.");
    Ok(Done::to(paths::tenants_agent(&plan.target.tenant.slug, ids[0]), toast))
}
