//! `Tenants`: the list, and a new one.

use plure_domain::{
    tenant::{NAME_LIMIT, NewTenant},
    text::Search,
};
use plure_service::{
    StaffContext,
    platform::tenants::{self, Summary},
};

use super::first_administrator;
use crate::prelude::*;

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let page = tenants::list(&cx, &Search::new(visit.query.get("q")), visit.paging()).await?;
    visit.page(|| {
        let (filters, new) = (Form::filters(), Form::new("create").guarded());
        let row = |tenant: &Summary| {
            [
                html! { <a class="name" href=paths::tenant(&tenant.slug)>{tenant.name.as_str()}</a> },
                html! { <code>{tenant.slug.as_str()}</code> },
                html! { <div class="actions">{status(tenant)}</div> },
                when(tenant.created_at),
            ]
        };
        let columns = [
            Column::new(t!("Name")),
            Column::optional(t!("Short name in links")),
            Column::new(t!("Status")),
            Column::optional(t!("Created")),
        ];
        let list = match page.total {
            0 => no_matches(),
            _ => table(t!("Tenants"), columns, page.items.iter().map(row)),
        };
        let body = html! {
            {filters.bar(filters.search("q", t!("Search by name")))}
            {results(html! { {list}{pager(&page)} })}
            {new_tenant_panel(&new)}
        };
        Page::new(t!("Tenants"), body)
            .lead(t!("The companies on this server. What you do to one shows in its audit log."))
            .actions(button(t!("New tenant")).icon(lu::LuPlus).primary().opening(&new))
    })
}

pub fn status(tenant: &Summary) -> Html {
    let state = match (&tenant.suspension, tenant.has_people) {
        (Some(_), _) => badge(Tone::Danger, t!("Suspended")),
        (None, false) => badge(Tone::Info, t!("Awaiting its administrator")),
        (None, true) => badge(Tone::Success, t!("In service")),
    };
    html! { {state}{tenant.is_sample.then(|| badge(Tone::Neutral, t!("Sample data")))} }
}

fn new_tenant_panel(form: &Form) -> Html {
    let fields = html! {
        {form.text("tenant_name", t!("Company"), "").limit(NAME_LIMIT)}
        {form.text("slug", t!("Short name in links"), "")
            .hint(t!("If empty, it is made from the company's name. It cannot be changed later."))}
        {first_administrator::fields(form, "")}
    };
    form.panel(t!("New tenant"), fields, button(t!("Create and invite")).primary())
}

pub async fn create(cx: StaffContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    let new = NewTenant { name: form.text("tenant_name"), slug: form.text("slug") };
    let (slug, invited) = tenants::create(&cx, new, first_administrator::read(form)?).await?;
    first_administrator::invited(&cx, &visit, &slug, invited).await
}
