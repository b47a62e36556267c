//! `Roles`, one at a time, and `Scopes`, which is all of an endpoint's roles at once.

mod editor;
mod list;
mod requires;
mod review;
mod scopes;
mod users;

use plure_domain::{
    access::Catalog,
    area::{Area, AreaKind, Endpoint},
};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/roles", list::show).action("create", list::create),
        Screen::new("/t/{tenant}/roles/{role}", editor::show)
            .action(review::SAVE, editor::save)
            .action("delete", editor::delete),
        Screen::new("/t/{tenant}/scopes", scopes::show).action(review::SAVE, scopes::save),
    ]
}

/// The areas of an endpoint's roles, under headings: the customer's records, then this product's own features.
fn area_groups(catalog: &Catalog, endpoint: Endpoint) -> Vec<(String, Vec<&Area>)> {
    let heading = |area: &Area| match area.kind {
        AreaKind::Section => t!("Sections"),
        AreaKind::Tables => t!("Tables"),
        AreaKind::Server => t!("Servers"),
        AreaKind::Authoring | AreaKind::Common => t!("Features"),
    };
    let areas: Vec<_> = catalog.role_areas(endpoint).collect();
    let groups = areas.chunk_by(|a, b| a.holds_records() == b.holds_records());
    groups.map(|group| (heading(group[0]), group.to_vec())).collect()
}

/// A search and a choice of endpoint, for a list of roles or of skills.
pub fn endpoint_filters(search_label: String) -> Html {
    let (form, endpoints) = (Form::filters(), any_or(t!("Every endpoint"), options_of::<Endpoint>()));
    form.bar(html! {
        {form.search("q", search_label)}
        {form.select("endpoint", t!("Filter by endpoint"), "", endpoints).hidden_label()}
    })
}

fn rows_note() -> String {
    t!("Write includes Read. An area covers all of its rows: there are no row-level rules.")
}
