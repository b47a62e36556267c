//! The access explainer: why one person can or cannot do each thing through one agent, and the reverse question.

mod grant;
mod grid;
mod reasons;
mod who_can;

use std::str::FromStr;

use plure_domain::{agent::Agent, policy::Policy};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![Screen::new("/t/{tenant}/explain", grant::show), Screen::new("/t/{tenant}/explain/who", who_can::show)]
}

/// What the query names in `field`, if anything. An id that this tenant lacks answers as a missing page.
fn named<Id: FromStr, T>(visit: &Visit, field: &str, find: impl FnOnce(Id) -> Option<T>) -> Result<Option<T>> {
    let is_named = !visit.query.get(field).is_empty();
    is_named.then(|| visit.query.parsed(field).and_then(find).ok_or(Error::NotFound)).transpose()
}

fn page(body: Html) -> Page {
    let at = here();
    let tabs = [(t!("What can a person do?"), at.explainer()), (t!("Who can reach an area?"), at.who_can())];
    Page::new(t!("Access explainer"), html! { {page_tabs(t!("Question"), tabs)}{body} })
        .lead(t!("A call is allowed only if the person, the agent and each of its ancestors all allow it."))
}

/// The agent's ancestors, from the root down.
fn place_of(policy: &Policy, agent: &Agent) -> String {
    policy.chain(agent.parent()).unwrap_or_default().iter().map(|above| above.name()).collect::<Vec<_>>().join(" › ")
}

/// Links side by side, of which one is this page.
fn switch(label: String, choices: impl IntoIterator<Item = (String, String, bool)>) -> Html {
    let choice = |(text, href, is_current): (String, String, bool)| {
        html! { <a href=href aria-current=is_current.then_some("true")>{text}</a> }
    };
    html! { <nav class="segments" aria-label=label>{each(choices.into_iter().map(choice))}</nav> }
}
