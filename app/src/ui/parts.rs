//! Small parts that hold no state.

use icondata_core::Icon;

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Neutral,
    Info,
    Success,
    Warning,
    Danger,
}

impl Tone {
    fn key(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Info => "info",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Danger => "danger",
        }
    }
}

/// A status: a colour is always paired with a word.
pub fn badge(tone: Tone, text: impl Markup) -> Html {
    html! { <span class="badge" data-tone=tone.key()>{text.html()}</span> }
}

/// For what lasts until it is resolved. Success that needs no more thought is a toast.
pub fn banner(tone: Tone, body: impl Markup) -> Html {
    let sign = match tone {
        Tone::Neutral | Tone::Info => lu::LuInfo,
        Tone::Success => lu::LuCircleCheck,
        Tone::Warning => lu::LuTriangleAlert,
        Tone::Danger => lu::LuCircleAlert,
    };
    html! {
        <div class="banner" data-tone=tone.key() role={(tone == Tone::Danger).then_some("alert")}>
            {icon(sign)}<div>{body.html()}</div>
        </div>
    }
}

pub fn card(title: String, body: impl Markup) -> Html {
    html! { <section class="card"><h2>{title}</h2>{body.html()}</section> }
}

pub fn link(text: impl Markup, href: impl Into<String>) -> Html {
    html! { <a href=href.into()>{text.html()}</a> }
}

/// Says why there is nothing, and offers the next step.
pub fn empty_state(sign: Icon, title: String, text: String, next_step: impl Markup) -> Html {
    html! { <div class="empty">{icon(sign)}<h2>{title}</h2><p>{text}</p>{next_step.html()}</div> }
}

/// For a list that its filters have emptied.
pub fn no_matches() -> Html {
    let clear = link_button(t!("Clear the filters"), visit().path.clone());
    empty_state(lu::LuSearchX, t!("No matches"), t!("Nothing fits this search and these filters."), clear)
}

pub fn properties(pairs: impl IntoIterator<Item = (String, Html)>) -> Html {
    let pair = |(name, value): (String, Html)| html! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    html! { <dl class="properties">{each(pairs.into_iter().map(pair))}</dl> }
}

/// Tabs that are pages: each with its label, its path and whether it is this one.
pub fn link_tabs(label: String, tabs: impl IntoIterator<Item = (Html, String, bool)>) -> Html {
    let tab = |(text, href, is_current): (Html, String, bool)| {
        html! { <a href=href aria-current=is_current.then_some("page")>{text}</a> }
    };
    html! { <nav class="tabs" aria-label=label>{each(tabs.into_iter().map(tab))}</nav> }
}

/// [`link_tabs`] that are told apart by their paths alone.
pub fn page_tabs(label: String, tabs: impl IntoIterator<Item = (impl Markup, String)>) -> Html {
    let visit = visit();
    link_tabs(label, tabs.into_iter().map(|(text, path)| (text.html(), path.clone(), path == visit.path)))
}
