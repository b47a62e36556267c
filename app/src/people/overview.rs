//! What the three lists share: their heading, tabs and filters.

use plure_domain::policy::Policy;
use plure_service::people::Counts;

use super::terms;
use crate::prelude::*;

pub fn page(counts: Counts, body: Html) -> Page {
    let at = here();
    let tab = |label: String, count: usize, href: String| (html! { {label}" "{badge(Tone::Neutral, count)} }, href);
    let tabs = [
        tab(t!("Active people"), counts.active, at.people()),
        tab(t!("Invitations"), counts.invited, at.invitations()),
        tab(t!("Deactivated people"), counts.deactivated, at.deactivated_people()),
    ];
    let actions = [
        link_button(t!("Import"), at.import_people()).icon(lu::LuUpload),
        link_button(t!("Invite someone"), at.invite()).icon(lu::LuUserPlus).primary(),
    ];
    Page::new(t!("People"), html! { {page_tabs(t!("People"), tabs)}{body} })
        .lead(t!("Who belongs to this tenant, with which standing and roles."))
        .actions(each(actions))
}

pub fn filtered(policy: &Policy, list: Html) -> Html {
    let form = Form::filters();
    let standings = any_or(t!("Any standing"), options_of::<Standing>());
    let filters = form.bar(html! {
        {form.search("q", t!("Search by name or email"))}
        {form.select("standing", t!("Standing"), "", standings).hidden_label()}
        {form.select("role", t!("Role"), "", any_or(t!("Any role"), terms::role_options(policy))).hidden_label()}
    });
    html! { {filters}{results(list)} }
}
