//! `Connected clients`: the grants in force, and revoking one.

use plure_domain::{area::Endpoint, grant::Resource};
use plure_service::{
    Paged, StaffContext,
    grants::{self, Filter, Grant, StartsWith},
};

use super::{endpoint_address, tabs};
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let query = &visit.query;
    let filter =
        Filter { search: query.text("q"), resource: query.keyed("endpoint"), only_own: query.get("of") == "me" };
    let found = grants::list(&cx, &filter, visit.paging()).await?;
    let is_filtered = !filter.search.is_empty() || filter.resource.is_some() || filter.only_own;
    visit.page(|| {
        let connect = || link_button(t!("Connect a client"), here().connect()).icon(lu::LuPlug);
        let body = match found.total {
            0 if is_filtered => html! { {filters(&cx)}{results(no_matches())} },
            0 => none_yet(connect()),
            _ => html! { {filters(&cx)}{results(list(&found, Some(&cx)))} },
        };
        let lead = match cx.is(Standing::Administrator) {
            true => t!("The AI clients and personal tokens that can act for people in this tenant."),
            false => t!("The AI clients and personal tokens that can act for you in this tenant."),
        };
        Page::new(t!("Connected clients"), html! { {tabs(&cx)}{body}{question(&found)} }).lead(lead).actions(each([
            link_button(t!("API keys"), here().api_keys()).quiet(),
            link_button(t!("New token"), here().new_token()),
            connect().primary(),
        ]))
    })
}

pub async fn show_to_staff(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let found = grants::list_for_staff(&cx, visit.paging()).await?;
    visit.page(|| {
        let body = if found.total == 0 { none_yet(nothing()) } else { list(&found, None) };
        let body = html! { <div class="max-w-xl">{endpoint_address(Resource::Super)}</div>{body}{question(&found)} };
        Page::new(t!("Connected clients"), body)
            .lead(t!(
                "Your AI clients and personal tokens on the staff's endpoint. Give a client this address to connect it."
            ))
            .actions(link_button(t!("New token"), paths::NEW_STAFF_TOKEN))
    })
}

fn none_yet(next_step: impl Markup) -> Html {
    let text = t!("A client appears here once it is authorized, and stays until it is revoked or expires.");
    empty_state(lu::LuCable, t!("No connected clients"), text, next_step)
}

fn filters(cx: &OpContext) -> Html {
    let form = Form::filters();
    let whose = || {
        let options = any_or(t!("Everyone's"), [("me".to_owned(), t!("Only mine"))]);
        form.select("of", t!("Whose"), "", options).hidden_label().html()
    };
    form.bar(html! {
        {form.search("q", t!("Search clients"))}
        {form.select("endpoint", t!("Endpoint"), "", any_or(t!("Any endpoint"), options_of::<Endpoint>())).hidden_label()}
        {cx.is(Standing::Administrator).then(whose)}
    })
}

/// Without a tenant, for staff.
fn list(found: &Paged<Grant>, cx: Option<&OpContext>) -> Html {
    let (form, is) = (Form::new("revoke"), |standing| cx.is_some_and(|cx| cx.is(standing)));
    let row = |grant: &Grant| {
        let token = grant.token_expires_at.map(|at| t!("Personal token, until {date}", date = date(at)));
        let person = match is(Standing::Administrator) {
            true => link(grant.user_name.as_str(), here().person(grant.user)),
            false => grant.user_name.as_str().html(),
        };
        [
            html! { <span class="name">{grant.name.as_str()}</span><small>{token}</small> },
            person,
            say(&grant.resource.label()).html(),
            agent(grant, is(Standing::Reviewer)),
            when(grant.created_at),
            when_or_never(grant.last_used_at),
            button(t!("Revoke")).small().quiet().danger().sending("about", grant.id).html(),
        ]
    };
    let columns = [
        Column::new(t!("Client")),
        if is(Standing::Administrator) { Column::new(t!("Person")) } else { Column::optional(t!("Person")) },
        Column::new(t!("Endpoint")),
        Column::optional(t!("AI agent")),
        Column::optional(t!("Authorized")),
        Column::optional(t!("Last used")),
        Column::actions(),
    ];
    html! { {form.wrap(table(t!("Connected clients"), columns, found.items.iter().map(row)))}{pager(found)} }
}

fn agent(grant: &Grant, may_open: bool) -> Html {
    let muted = |text: String| html! { <span class="text-muted">{text}</span> };
    let name = match &grant.starts_with {
        StartsWith::Agent(id, name) if may_open => link(name.as_str(), here().agent(*id)),
        StartsWith::Agent(_, name) => name.as_str().html(),
        StartsWith::NoAgent => muted(t!("None")),
        StartsWith::DeletedAgent => muted(t!("No longer exists")),
        StartsWith::AnotherTenant => muted(t!("Starts in another tenant")),
    };
    html! { {name}" "{grant.pinned.then(|| badge(Tone::Info, html! { {icon(lu::LuLock)}{t!("Locked")} }))} }
}

fn question(found: &Paged<Grant>) -> Option<Html> {
    let grant = found.items.iter().find(|grant| Some(grant.id) == visit().form().parsed("about"))?;
    let title = t!("Revoke {client} for {person}?", client = &grant.name, person = &grant.user_name);
    let text = t!("Its next call is refused, in every tenant that it covers. This cannot be undone.");
    Form::new("revoke").about(grant.id).confirmation(title, text, t!("Revoke"))
}

async fn once_confirmed(visit: &Visit, revoke: impl Future<Output = Result<()>>) -> Result<Done> {
    if !visit.form().is_confirmed() {
        return Ok(Done::Again);
    }
    revoke.await.map(|()| Done::here(visit, msg!("Access revoked.")))
}

pub async fn revoke(cx: OpContext, visit: Visit) -> Result<Done> {
    once_confirmed(&visit, grants::revoke(&cx, visit.form().about()?)).await
}

pub async fn revoke_as_staff(cx: StaffContext, visit: Visit) -> Result<Done> {
    once_confirmed(&visit, grants::revoke_for_staff(&cx, visit.form().about()?)).await
}
