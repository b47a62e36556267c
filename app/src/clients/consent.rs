//! The consent screen. It stands alone, without the sidebar, since the person has come from a client and goes back.

use plure_domain::{area::Endpoint, grant::Resource};
use plure_service::{
    Account, Tenant, grants,
    oauth::{
        Parameters,
        consent::{self, Request},
    },
    sessions,
};

use super::choices::{self, Offer};
use crate::{
    prelude::*,
    sign_on::{gate_notice, way_through},
    ui::frame::moving_on,
};

async fn request(visit: &Visit) -> Result<Request> {
    consent::read(visit.service(), &visit.app.public_url, &Parameters::decode(visit.query.encode().as_bytes())).await
}

pub async fn show(_: (), visit: Visit) -> Result<Reply> {
    let request = request(&visit).await?;
    let Some(account) = &visit.account else { return Ok(Reply::redirect(&paths::login(&visit.url()))) };
    if let Some(fault) = request.fault() {
        let why = msg!("The client's request is faulty: {fault}", fault = &fault.description);
        // Anyone can register a client, so a link to this server must not lead on to a website or an app by itself.
        return match request.redirect.is_loopback() {
            true => Ok(hand_back(&visit, &request, why, request.decline())),
            false => impasse(&visit, &request, account, why),
        };
    }
    let gated = request.gated_tenants(account);
    let detour = match request.resource() {
        Some(Resource::Super) => account.staff_gate().map(|_| paths::second_factor(&visit.url())),
        _ => gated.first().filter(|_| request.tenants(account).is_empty()).map(|it| way_through(it, &visit.url())),
    };
    if let Some(url) = detour {
        return Ok(Reply::redirect(&url));
    }
    if request.resource() == Some(Resource::Super) {
        let Ok(staff) = account.as_staff() else {
            return impasse(&visit, &request, account, msg!("This endpoint is for Plur-e staff only."));
        };
        let offer = Offer { agents: grants::usable_platform_agents(&staff).await?, other_tenants: Vec::new() };
        return visit.page(|| ask(&request, account, &[], offer));
    }
    let tenants = request.tenants(account);
    let chosen = tenants.iter().find(|tenant| Some(tenant.id) == visit.form().parsed("tenant"));
    let Some(chosen) = chosen.or(tenants.first()) else {
        return impasse(&visit, &request, account, msg!("You belong to no tenant in which this client can work."));
    };
    let agents = grants::usable_agents(&account.enter(&chosen.slug)?).await?;
    if request.pin().is_some_and(|pin| agents.iter().all(|(id, _)| *id != pin)) {
        return impasse(&visit, &request, account, msg!("Its agent is not available to you. Ask an administrator."));
    }
    let other_tenants = tenants.iter().copied().filter(|tenant| tenant.id != chosen.id).collect();
    visit.page(|| ask(&request, account, &tenants, Offer { agents, other_tenants }))
}

fn ask(request: &Request, account: &Account, tenants: &[&Tenant], offer: Offer<'_>) -> Page {
    let form = if tenants.len() > 1 { Form::new("decide").live() } else { Form::new("decide") };
    let mut facts = Vec::from_iter(request.resource().map(|resource| (t!("Endpoint"), say(&resource.label()).html())));
    let tenant = match tenants {
        [] => nothing(),
        [only] => {
            facts.push((t!("Tenant"), only.name.as_str().html()));
            form.hidden("tenant", only.id)
        }
        several => {
            let options = several.iter().map(|tenant| (tenant.id.to_string(), tenant.name.clone())).collect();
            let refresh = button(t!("Show this tenant's agents")).refreshing("choices").without_scripts();
            html! { {form.select("tenant", t!("Tenant"), "", options)}{refresh} }
        }
    };
    let choices = match offer.agents.iter().find(|(id, _)| Some(*id) == request.pin()) {
        Some((_, name)) => {
            facts.push((t!("AI agent"), html! { {name.as_str()}" "{badge(Tone::Neutral, t!("Locked"))} }));
            html! { <p class="hint">{t!("The client can use only this agent and its sub-agents, whatever its model is told.")}</p> }
        }
        None => offer.fields(&form),
    };
    facts.push((t!("Returns to"), html! { <strong class="break-all">{request.redirect.host()}</strong> }));
    let endpoint = || form.select("endpoint", t!("Endpoint"), "", options_of::<Endpoint>()).html();
    let warning = t!(
        "The access goes to a program on this device, and any program can use this name. Go on only if you have just started connecting it yourself."
    );
    let body = form.wrap(html! {
        {properties(facts)}
        {request.redirect.is_local().then(|| banner(Tone::Warning, warning))}
        {request.resource().is_none().then(endpoint)}
        {tenant}
        {each(request.gated_tenants(account).iter().filter(|_| !tenants.is_empty()).map(gate_notice))}
        <div id="choices" class="stack" data-live=true>{choices}</div>
        <div class="actions">{button(t!("Authorize")).primary().intent("authorize")}{button(t!("Cancel"))}</div>
    });
    let origin = say(&request.registration().label().with("host", request.publisher().unwrap_or_default()));
    Page::new(t!("Connect {client}?", client = request.client_name()), html! { {body}{signed_in_as(account)} })
        .lead(html! { {t!("This AI client will act as you, within your roles.")}" "{origin} })
}

fn signed_in_as(account: &Account) -> Html {
    let line = html! {
        <span class="hint">{t!("You are signed in as {email}.", email = &account.email)}</span>
        {button(t!("Use another account")).small()}
    };
    Form::new("switch_account").wrap_as("actions consent-foot", line)
}

/// For a request to which this person cannot agree.
fn impasse(visit: &Visit, request: &Request, account: &Account, why: Message) -> Result<Reply> {
    visit.page(|| {
        let back = link_button(t!("Return to {host}", host = request.redirect.host()), request.decline());
        let body = html! { {banner(Tone::Danger, say(&why))}{back}{signed_in_as(account)} };
        Page::new(t!("{client} cannot connect", client = request.client_name()), body)
    })
}

/// With an editor's own scheme the browser stays here, so the page also says how things ended.
fn hand_back(visit: &Visit, request: &Request, outcome: Message, url: String) -> Reply {
    moving_on(visit, &url, || {
        let onward = link_button(t!("Return to {host}", host = request.redirect.host()), &url).primary();
        let body =
            html! { {onward}<p class="hint">{t!("Once the client has taken over, you can close this tab.")}</p> };
        Page::new(t!("Returning to {client}", client = request.client_name()), body).lead(say(&outcome))
    })
}

pub async fn decide(_: (), visit: Visit) -> Result<Done> {
    let (request, form) = (request(&visit).await?, visit.form());
    let Some(account) = &visit.account else { return Ok(Done::quietly_to(paths::login(&visit.url()))) };
    let (outcome, url) = if form.intent() == "authorize" {
        let approved = request.approve(account, form.keyed("endpoint"), form.parsed("tenant"), choices::read(form)?);
        (msg!("You have authorized it. You can revoke that under Connected clients."), approved.await?)
    } else {
        (msg!("It has been given no access."), request.decline())
    };
    Ok(Done::Reply(hand_back(&visit, &request, outcome, url)))
}

pub async fn switch_account(_: (), visit: Visit) -> Result<Done> {
    sessions::end(&visit.session).await?;
    Ok(Done::quietly_to(visit.url()))
}
