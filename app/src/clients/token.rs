//! Making a personal token, for a script that cannot open a browser.

use plure_domain::{
    area::Endpoint,
    grant::{NAME_LIMIT, Resource},
};
use plure_service::{
    StaffContext,
    grants::{self, NewToken},
};

use super::{
    choices::{self, Offer},
    endpoint_address,
};
use crate::prelude::*;

const LIFETIMES: [u32; 5] = [1, 7, 30, 90, 365];

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let tenants = visit.account.iter().flat_map(|account| account.open_tenants());
    let other_tenants = tenants.filter(|tenant| tenant.id != cx.tenant().id).collect();
    let offer = Offer { agents: grants::usable_agents(&cx).await?, other_tenants };
    visit.page(|| page(Some(visit.query.keyed("endpoint").unwrap_or_default()), offer, here().clients()))
}

pub async fn show_to_staff(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let offer = Offer { agents: grants::usable_platform_agents(&cx).await?, other_tenants: Vec::new() };
    visit.page(|| page(None, offer, paths::STAFF_CLIENTS.to_owned()))
}

fn page(endpoint: Option<Endpoint>, offer: Offer<'_>, list: String) -> Page {
    let form = Form::new("create").guarded();
    let lifetimes = LIFETIMES.map(|days| (days.to_string(), say(&plural!(days, "{count} day", "{count} days"))));
    let endpoint = endpoint.map(|first| form.select("endpoint", t!("Endpoint"), first.key(), options_of::<Endpoint>()));
    let body = form.wrap(html! {
        {form.text("name", t!("Name"), "").limit(NAME_LIMIT).focused().hint(t!("The audit log shows it as the client."))}
        <div class="field-row">{each(endpoint)}{form.select("days", t!("Expires after"), "30", lifetimes.into())}</div>
        {offer.fields(&form)}
        <div class="actions">{button(t!("Create the token")).primary()}{link_button(t!("Cancel"), list.clone())}</div>
    });
    Page::new(t!("New token"), body)
        .under(t!("Connected clients"), list)
        .lead(t!("For a script that cannot sign in through a browser. It acts as you, within your roles."))
        .narrow()
}

fn read(form: &Fields, resource: Resource) -> Result<NewToken> {
    Ok(NewToken { name: form.text("name"), resource, days: form.required("days")?, choices: choices::read(form)? })
}

pub async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    let resource = visit.form().choice::<Endpoint>("endpoint")?.into();
    let token = grants::create_token(&cx, read(visit.form(), resource)?).await?;
    reveal(&visit, &token, resource, visit.paths().clients())
}

pub async fn create_as_staff(cx: StaffContext, visit: Visit) -> Result<Done> {
    let token = grants::create_staff_token(&cx, read(visit.form(), Resource::Super)?).await?;
    reveal(&visit, &token, Resource::Super, paths::STAFF_CLIENTS.to_owned())
}

/// In the answer itself, since the token is not stored and a URL would be kept in history.
fn reveal(visit: &Visit, token: &str, resource: Resource, list: String) -> Result<Done> {
    let page = visit.page(|| {
        let usage = t!("Send it with each request, in the header “Authorization: Bearer” followed by the token.");
        let body = html! {
            {banner(Tone::Warning, t!("It is shown only now. Whoever has it can act as you, so keep it like a password."))}
            <div class="card">
                {copyable("token", t!("Token"), token)}{endpoint_address(resource)}<p class="hint">{usage}</p>
            </div>
            <div class="actions">{link_button(t!("See connected clients"), list.clone()).primary()}</div>
        };
        Page::new(t!("Copy your token"), body).under(t!("Connected clients"), list).narrow()
    });
    page.map(Done::Reply)
}
