//! `Connect`: an endpoint's address, how to give it to each client, and whether that has worked.

use plure_domain::area::Endpoint;
use plure_service::{
    Paging,
    grants::{self, Filter, Grant},
};

use super::{endpoint_address, guides::Guide};
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let endpoint: Endpoint = visit.query.keyed("endpoint").unwrap_or_default();
    let guide: Guide = visit.query.keyed("client").unwrap_or_default();
    let own = Filter { resource: Some(endpoint.into()), only_own: true, ..Filter::default() };
    let latest = grants::list(&cx, &own, Paging::first(1)).await?.items.pop();
    visit.page(|| {
        let address = html! { {choice(t!("Endpoint"), "endpoint", endpoint)}{endpoint_address(endpoint.into())} };
        let set_up = html! { {choice(t!("Client"), "client", guide)}{guide.steps(&cx, endpoint)} };
        let arrival = html! {
            <div id="arrival" data-live=true data-polls=true aria-live="polite">{arrival(latest)}</div>
            <div class="actions without-scripts">{link_button(t!("Check again"), visit.url()).icon(lu::LuRefreshCw)}</div>
        };
        let body = html! {
            {card(t!("1. Choose what it works with"), address)}
            {card(t!("2. Add it to your client"), set_up)}
            {card(t!("3. Ask it something"), arrival)}
        };
        Page::new(t!("Connect"), body)
            .lead(t!("Give an AI client this server's address. It then has you sign in and choose an agent."))
            .narrow()
    })
}

fn choice<T: Keyed>(label: String, name: &str, current: T) -> Html {
    let tab = |option: &T| (say(&option.label()).html(), visit().url_with(name, option.key()), *option == current);
    link_tabs(label, T::ALL.iter().map(tab))
}

/// Of the viewer's latest client on this endpoint.
fn arrival(latest: Option<Grant>) -> Html {
    let Some(Grant { name, first_used_at, .. }) = latest else {
        return banner(Tone::Neutral, t!("Waiting for you to authorize a client."));
    };
    let Some(at) = first_used_at else {
        let text =
            t!("{client} is authorized. Waiting for its first call: ask it which agents you can use.", client = name);
        return banner(Tone::Info, text);
    };
    let text = t!("The first call from {client} arrived on {time}.", client = name, time = exact_time(at));
    banner(Tone::Success, html! { {text}" "{link(t!("See connected clients"), here().clients())} })
}
