//! The sidebar: where one is, where one can go, and who one is.

use plure_islands::{Palette, PaletteText};
use plure_service::Account;

use super::frame::{Frame, THEME_COOKIE};
use crate::{
    prelude::*,
    sitemap::{self, Entry, Group},
};

pub fn brand() -> Html {
    let logo = format!("/{}/icon.svg", visit().app.leptos.site_pkg_dir);
    html! {
        <a class="brand" href=paths::START>
            <img src=logo alt="" width="22" height="22" /><strong>"Plur-e"</strong><span>"Admin Center"</span>
        </a>
    }
}

/// `place` is the path by which the current entry is found.
pub fn sidebar(frame: &Frame, place: &str) -> Html {
    let visit = visit();
    let Some(account) = &visit.account else { return nothing() };
    let (name, groups) = match frame {
        Frame::Tenant(cx, waiting) => (cx.tenant().name.clone(), sitemap::of_tenant(cx, *waiting)),
        Frame::Platform => (t!("Platform"), crate::platform::sitemap()),
        Frame::Personal | Frame::Bare => (t!("Your account"), sitemap::of_account(account)),
    };
    let entries = groups.iter().flat_map(|group| &group.entries);
    let current =
        entries.map(|entry| &entry.path).filter(|path| place.starts_with(*path)).max_by_key(|path| path.len());
    let (is_sample, search) = match frame {
        Frame::Tenant(cx, _) => (cx.tenant().is_sample, Some(palette())),
        _ => (false, None),
    };
    html! {
        <header class="topbar">
            <a class="skip" href="#main">{t!("Skip to the content")}</a>
            <button type="button" class="button square quiet" popovertarget="sidebar" aria-label=t!("Menu")>
                {icon(lu::LuMenu)}
            </button>
            <strong>{name.clone()}</strong>
            {is_sample.then(|| badge(Tone::Warning, t!("Sample data")))}
        </header>
        <nav id="sidebar" class="sidebar" popover="auto" aria-label=t!("Main")>
            {brand()}
            {switcher(account, name, is_sample)}
            {search}
            <div class="entries">{each(groups.iter().map(|each| group(each, current)))}</div>
            {account_menu(account)}
        </nav>
    }
}

fn group(group: &Group, current: Option<&String>) -> Html {
    let entry = |Entry { label, icon: sign, path, waiting }: &Entry| {
        html! {
            <a href=path.as_str() aria-current={(current == Some(path)).then_some("page")}>
                {icon(sign)}<span>{say(label)}</span>
                {(*waiting > 0).then(|| html! { <span class="count">{*waiting}<span class="sr-only">" "{t!("waiting")}</span></span> })}
            </a>
        }
    };
    html! { {group.title.as_ref().map(|title| html! { <p>{say(title)}</p> })}{each(group.entries.iter().map(entry))} }
}

fn palette() -> Html {
    let text = PaletteText {
        open: t!("Search"),
        prompt: t!("Go to an agent, skill, role or page"),
        nothing_found: t!("No matches"),
    };
    html! { <Palette page=here().search() source=here().search_json() text=text /> }
}

fn switcher(account: &Account, name: String, is_sample: bool) -> Html {
    let places =
        sitemap::places(account).into_iter().map(|place| link_button(say(&place.label), place.path).icon(place.icon));
    html! {
        <button type="button" class="switcher" popovertarget="places" title=t!("Switch tenant")>
            <span><strong>{name}</strong>{is_sample.then(|| html! { <small>{t!("Sample data")}</small> })}</span>
            {icon(lu::LuChevronsUpDown)}
        </button>
        <div id="places" popover="auto" class="menu from-start">{each(places)}</div>
    }
}

fn account_menu(account: &Account) -> Html {
    let visit = visit();
    let theme = |key: &'static str, label: String, sign| {
        let is_chosen = visit.cookie(THEME_COOKIE).unwrap_or("system") == key;
        button(label).icon(if is_chosen { lu::LuCheck } else { sign }).sending("theme", key)
    };
    html! {
        <button type="button" class="switcher plain" popovertarget="account-menu">
            <span><strong>{account.name.as_str()}</strong><small>{account.email.as_str()}</small></span>
            {icon(lu::LuEllipsis)}
        </button>
        <div id="account-menu" popover="auto" class="menu from-start">
            {link_button(t!("Your account"), paths::ACCOUNT).icon(lu::LuUser)}
            <form method="post" action=paths::THEME>
                <input type="hidden" name="do" value="choose" />
                <input type="hidden" name="next" value=visit.url() />
                {theme("light", t!("Light theme"), lu::LuSun)}
                {theme("dark", t!("Dark theme"), lu::LuMoon)}
                {theme("system", t!("System theme"), lu::LuMonitor)}
            </form>
            <form method="post" action=paths::LOGOUT>
                <input type="hidden" name="do" value="sign_out" />
                {button(t!("Sign out")).icon(lu::LuLogOut)}
            </form>
        </div>
    }
}
