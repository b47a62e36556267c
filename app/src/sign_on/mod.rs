//! `Sign-on`: a tenant's identity provider, rules, groups and provisioning, and the way in through the provider.

mod arrival;
mod groups;
mod provider;
mod provisioning;

use plure_domain::sign_on::Gate;
use plure_service::Tenant;

use crate::{prelude::*, web::Scope};

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new(paths::SIGN_ON, arrival::choose),
        Screen::new("/sso/{tenant}", arrival::start),
        Screen::new("/sso/{tenant}/callback", arrival::come_back),
        Screen::new("/t/{tenant}/sign-on", provider::show)
            .action("provider", provider::save)
            .action("rules", provider::save_rules)
            .action("unlink", provider::unlink)
            .action("remove", provider::remove),
        Screen::new("/t/{tenant}/sign-on/groups", groups::show)
            .action("map", groups::map)
            .action("unmap", groups::unmap),
        Screen::new("/t/{tenant}/sign-on/provisioning", provisioning::show)
            .action("make", provisioning::make)
            .action("revoke", provisioning::revoke),
    ]
}

fn page(body: Html) -> Page {
    let tabs = [
        (t!("Signing in"), here().sign_on()),
        (t!("Groups"), here().sign_on_groups()),
        (t!("Provisioning"), here().provisioning()),
    ];
    Page::new(t!("Sign-on"), html! { {page_tabs(t!("Sign-on"), tabs)}{body} })
        .lead(t!("Let your company's directory decide who gets in, and with which roles."))
        .narrow()
}

/// Where to send someone whom a gate keeps from this page. A courtesy: the service refuses them anyway.
pub fn detour(visit: &Visit, scope: Scope) -> Option<String> {
    let account = visit.account.as_ref()?;
    match scope {
        Scope::Platform => account.staff_gate().map(|_| paths::second_factor(&visit.url())),
        Scope::Tenant => {
            let slug: String = visit.param("tenant").ok()?;
            account.gated_tenants().find(|(tenant, _)| tenant.slug == slug).map(|it| way_through(&it, &visit.url()))
        }
        Scope::Public | Scope::Personal => None,
    }
}

pub fn way_through((tenant, gate): &(&Tenant, Gate), next: &str) -> String {
    match gate {
        Gate::SignOn => paths::sign_on(&tenant.slug, next),
        Gate::SecondFactor => paths::second_factor(next),
    }
}

/// Why a tenant is missing from a choice on this page.
pub fn gate_notice(gated: &(&Tenant, Gate)) -> Html {
    let label = if gated.1 == Gate::SignOn { t!("Use single sign-on") } else { t!("Set up a second factor") };
    let way = link(label, way_through(gated, &visit().url()));
    html! { <p class="hint">{say(&gated.1.reason(&gated.0.name))}" "{way}</p> }
}
