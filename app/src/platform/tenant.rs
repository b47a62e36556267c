//! One tenant as staff see it: its state, and the tree of its agents.

use plure_domain::{agent::Agent, platform::REASON_LIMIT, policy::Policy, text::Search};
use plure_service::{
    StaffContext,
    platform::tenants::{self, Details, Summary},
};

use super::{first_administrator, tenants_agent};
use crate::{agents::status, prelude::*};

pub async fn load(cx: &StaffContext, visit: &Visit) -> Result<Details> {
    tenants::get(cx, &visit.param::<String>("tenant")?).await
}

/// A page below the tenant's own.
pub fn page_under(tenant: &Summary, page: Page) -> Page {
    page.under(t!("Tenants"), paths::PLATFORM.into()).under(tenant.name.as_str(), paths::tenant(&tenant.slug))
}

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let details = load(&cx, &visit).await?;
    visit.page(|| {
        let Details { tenant, policy, .. } = &details;
        let suspend = Form::new("suspend");
        let facts = [
            (t!("Short name in links"), html! { <code>{tenant.slug.as_str()}</code> }),
            (t!("People"), policy.people.all().len().html()),
            (t!("AI agents"), policy.agents().len().html()),
            (t!("Created"), when(tenant.created_at)),
        ];
        let suspension = match &tenant.suspension {
            Some(reason) => {
                let text = t!("Nobody can work in this tenant. Its people are shown this reason:");
                in_force(
                    text,
                    reason,
                    Form::new("lift_suspension").wrap_as("actions", button(t!("Lift the suspension")).small()),
                )
            }
            None => suspend.dialog(
                t!("Suspend {name}?", name = &tenant.name),
                asking_why(&suspend, t!("Nobody can work in it until you lift the suspension. Nothing is deleted.")),
                button(t!("Suspend the tenant")).primary().danger(),
            ),
        };
        let body =
            html! { {suspension}{first_administrator::notice(&details)}{properties(facts)}{agents(tenant, policy)} };
        Page::new(tenant.name.as_str(), body)
            .under(t!("Tenants"), paths::PLATFORM.into())
            .status(super::tenants::status(tenant))
            .actions(each(tenant.suspension.is_none().then(|| button(t!("Suspend")).danger().opening(&suspend))))
    })
}

/// The body of a dialog in which staff stop something.
pub fn asking_why(form: &Form, consequence: String) -> Html {
    html! {
        <p>{consequence}</p>
        {form.area("reason", t!("Reason"), "", 3).limit(REASON_LIMIT).hint(t!("The tenant's people will read this."))}
    }
}

/// Something that staff have stopped, with their reason and the way to undo it.
pub fn in_force(text: String, reason: &str, undo: Html) -> Html {
    banner(Tone::Warning, html! { <p>{text}</p><p class="whitespace-pre-wrap font-medium">{reason}</p>{undo} })
}

/// The tree, or a flat list while it is searched.
fn agents(tenant: &Summary, policy: &Policy) -> Html {
    let (visit, filters) = (visit(), Form::filters());
    let search = Search::new(visit.query.get("q"));
    let page = if search.is_empty() {
        let roots = policy.children(None);
        visit.paging().of(roots.flat_map(|root| [(0, root)].into_iter().chain(policy.descendants(root.id))))
    } else {
        visit.paging().of(policy.agents().filter(|agent| search.matches(&[agent.name()])).map(|agent| (0, agent)))
    };
    let row = |&(depth, agent): &(usize, &Agent)| {
        let href = paths::tenants_agent(&tenant.slug, agent.id);
        [super::in_tree(depth, agent.appearance(), href), tenants_agent::kind(agent).html(), status(policy, agent)]
    };
    let columns = [Column::new(t!("Name")), Column::optional(t!("Kind")), Column::new(t!("Status"))];
    let list = match page.total {
        0 => no_matches(),
        _ => table(t!("AI agents"), columns, page.items.iter().map(row)),
    };
    html! { {filters.bar(filters.search("q", t!("Search its agents")))}{results(html! { {list}{pager(&page)} })} }
}

pub async fn suspend(cx: StaffContext, visit: Visit) -> Result<Done> {
    let tenant = load(&cx, &visit).await?.tenant;
    tenants::suspend(&cx, tenant.id, visit.form().get("reason")).await?;
    Ok(Done::here(&visit, msg!("The tenant is suspended.")))
}

pub async fn lift_suspension(cx: StaffContext, visit: Visit) -> Result<Done> {
    tenants::lift_suspension(&cx, load(&cx, &visit).await?.tenant.id).await?;
    Ok(Done::here(&visit, msg!("The suspension is lifted.")))
}
