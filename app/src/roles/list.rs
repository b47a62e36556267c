//! The list of roles, and creating one.

use plure_domain::{
    access::Catalog,
    area::{Endpoint, Level},
    role::{DESCRIPTION_LIMIT, NAME_LIMIT, Role, RoleDefinition},
    text::Search,
};
use plure_service::{Paging, roles};

use crate::{access::level_badge, prelude::*};

const ROWS: usize = 25;
const AREAS_NAMED: usize = 3;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let policy = cx.policy().await?;
    let (search, endpoint) = (Search::new(visit.query.get("q")), visit.query.keyed::<Endpoint>("endpoint"));
    let passes = |role: &&Role| {
        endpoint.is_none_or(|endpoint| role.definition.endpoint == endpoint)
            && search.matches(&[role.name(), &role.definition.description])
    };
    let page = Paging { size: ROWS, ..visit.paging() }.of(policy.roles().iter().filter(passes));
    let holders = policy.people.count_by_role();
    visit.page(|| {
        let (new, may_create) = (Form::new("create").guarded(), cx.is(Standing::Administrator));
        let new_role = || may_create.then(|| button(t!("New role")).icon(lu::LuPlus).opening(&new));
        let rows = page
            .items
            .iter()
            .map(|role| row(&policy.catalog, role, holders.get(&role.id).copied().unwrap_or_default()));
        let columns = [
            Column::new(t!("Name")),
            Column::new(t!("Endpoint")),
            Column::optional(t!("Access")),
            Column::tight(t!("People")),
        ];
        let list = if policy.roles().is_empty() {
            let text =
                t!("A role says which areas its holders may read or write. Without one, a person reaches nothing.");
            empty_state(lu::LuShield, t!("No roles yet"), text, each(new_role()))
        } else {
            let found = if page.total == 0 { no_matches() } else { table(t!("Roles"), columns, rows) };
            html! { {super::endpoint_filters(t!("Search roles"))}{results(html! { {found}{pager(&page)} })} }
        };
        Page::new(t!("Roles"), html! { {list}{may_create.then(|| creation_panel(&new))} })
            .lead(t!(
                "What people may read and write through AI clients. With several roles, the highest level counts."
            ))
            .actions(each(new_role().map(Button::primary)))
    })
}

fn row(catalog: &Catalog, role: &Role, holders: usize) -> [Html; 4] {
    let definition = &role.definition;
    let requires = definition.requires.listed().map(|_| badge(Tone::Neutral, t!("Requires an agent")));
    let name = html! {
        <a class="name" href=here().role(role.id)>{role.name()}</a>" "{requires}
        <small class="line-clamp-1">{definition.description.as_str()}</small>
    };
    let endpoint = html! { <span class="whitespace-nowrap">{say(&definition.endpoint.label())}</span> };
    [name, endpoint, summary(catalog, definition), holders.html()]
}

/// The records that it reaches. Nearly every role has Memory and Email, so they would only add noise.
fn summary(catalog: &Catalog, role: &RoleDefinition) -> Html {
    let has_records = catalog.role_areas(role.endpoint).any(|area| area.holds_records());
    let line = |level: Level| {
        let areas = catalog.role_areas(role.endpoint).filter(|area| area.holds_records() == has_records);
        let names: Vec<_> = areas.filter(|area| role.level(area) == level).map(|area| say(&area.label())).collect();
        let text = match names.len() {
            0 => return None,
            count if count <= AREAS_NAMED + 1 => names.join(", "),
            count => {
                t!("{names} and {count} more", names = names[..AREAS_NAMED].join(", "), count = count - AREAS_NAMED)
            }
        };
        Some(html! { <p class="role-summary">{level_badge(level)}<span>{text}</span></p> })
    };
    match [Level::Write, Level::Read].map(line) {
        [None, None] => html! { <span class="text-muted">"–"</span> },
        lines => each(lines.into_iter().flatten()),
    }
}

fn creation_panel(form: &Form) -> Html {
    let fields = html! {
        {form.text("name", t!("Name"), "").limit(NAME_LIMIT)}
        {form.area("description", t!("Description"), "", 3).limit(DESCRIPTION_LIMIT)}
        {form.radios("endpoint", t!("Endpoint"), Endpoint::Bc.key(), options_of::<Endpoint>())
            .hint(t!("It cannot be changed later. You set the levels next."))}
    };
    form.panel(t!("New role"), fields, button(t!("Create the role")).primary())
}

pub async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let form = visit.form();
    let starting = RoleDefinition::starting(form.get("name"), form.choice("endpoint")?);
    let id = roles::create(&cx, RoleDefinition { description: form.text("description"), ..starting }).await?;
    Ok(Done::to(visit.paths().role(id), msg!("Role created. Now set its levels.")))
}
