//! `Connections`: the outside systems that tools work on. What is particular to a kind is in `erp` and `upstream`.

mod erp;
mod form;
mod list;
mod overview;
mod upstream;

use icondata_core::Icon;
use plure_domain::area::Endpoint;
use plure_service::connections::Status;
pub use upstream::changing_tools;

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    let overview = Screen::new("/t/{tenant}/connections/{connection}", overview::show)
        .action("test", overview::test)
        .action("switch", overview::switch)
        .action("delete", overview::delete);
    let shared = [
        Screen::new("/t/{tenant}/connections", list::show),
        Screen::new("/t/{tenant}/connections/new/{kind}", form::show_new).action("save", form::create),
        Screen::new("/t/{tenant}/connections/{connection}/settings", form::show).action("save", form::update),
        overview,
    ];
    shared.into_iter().chain(erp::screens()).chain(upstream::screens()).collect()
}

fn kind_name(endpoint: Endpoint) -> String {
    if endpoint == Endpoint::Mcp { t!("MCP server") } else { say(&endpoint.label()) }
}

fn sign(endpoint: Endpoint) -> Icon {
    match endpoint {
        Endpoint::Bc => lu::LuLandmark,
        Endpoint::Crm => lu::LuHandshake,
        Endpoint::Mcp => lu::LuServer,
    }
}

fn health_badge(Status { connection, health }: &Status) -> Html {
    match health.is_working() {
        _ if connection.disabled => badge(Tone::Neutral, t!("Disabled")),
        Some(true) => badge(Tone::Success, t!("Working")),
        Some(false) => badge(Tone::Danger, t!("Failing")),
        None => badge(Tone::Warning, t!("Not tried yet")),
    }
}

/// One of a connection's pages, under its name and its tabs.
fn frame(status: &Status, body: impl Markup) -> Page {
    let (connection, at) = (&status.connection, here());
    let of_kind =
        if connection.endpoint() == Endpoint::Mcp { upstream::tabs(connection) } else { erp::tabs(connection) };
    let all = [(t!("Overview"), at.connection(connection.id))].into_iter().chain(of_kind);
    let all = all.chain([(t!("Settings"), at.connection_settings(connection.id))]);

    Page::new(connection.name(), html! { {page_tabs(t!("Connection"), all)}{body.html()} })
        .under(t!("Connections"), at.connections())
        .mark(icon(sign(connection.endpoint())))
        .status(health_badge(status))
}
