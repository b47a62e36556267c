//! The browsers in which someone is signed in.

use plure_service::{
    Account,
    profile::{self, Browser},
};

use crate::prelude::*;

/// What a `User-Agent` holds, and what that means. Each also names those that come after it, so the first match wins.
const PROGRAMS: [(&str, &str); 7] = [
    ("Edg", "Edge"),
    ("OPR/", "Opera"),
    ("Firefox/", "Firefox"),
    ("FxiOS/", "Firefox"),
    ("Chrome/", "Chrome"),
    ("CriOS/", "Chrome"),
    ("Safari/", "Safari"),
];
const SYSTEMS: [(&str, &str); 7] = [
    ("Windows", "Windows"),
    ("Android", "Android"),
    ("iPhone", "iPhone"),
    ("iPad", "iPad"),
    ("CrOS", "ChromeOS"),
    ("Mac OS X", "macOS"),
    ("Linux", "Linux"),
];

fn describe(user_agent: &str) -> Message {
    let named = |known: [(&str, &'static str); 7]| {
        known.into_iter().find_map(|(mark, name)| user_agent.contains(mark).then_some(name))
    };
    match (named(PROGRAMS), named(SYSTEMS)) {
        (Some(program), Some(system)) => msg!("{browser} on {system}", browser = program, system = system),
        (Some(name), None) | (None, Some(name)) => Message::verbatim(name),
        (None, None) => msg!("Unknown browser"),
    }
}

pub fn list(browsers: &[Browser]) -> Html {
    let line = |browser: &Browser| {
        let state = match browser.is_current {
            true => badge(Tone::Success, t!("This browser")),
            false => Form::new("sign_out_browser").about(&browser.handle).wrap(button(t!("Sign out")).small()),
        };
        html! {
            <li>
                <div>
                    <span class="name" title=browser.user_agent.as_str()>{say(&describe(&browser.user_agent))}</span>
                    <p class="hint">{t!("Signed in:")}" "{when(browser.signed_in_at)}</p>
                </div>
                {state}
            </li>
        }
    };
    let all_others = (browsers.len() > 1)
        .then(|| Form::new("sign_out_others").wrap_as("actions", button(t!("Sign out all other browsers"))));
    card(
        t!("Signed-in browsers"),
        html! { <ul class="account-list">{each(browsers.iter().map(line))}</ul>{all_others} },
    )
}

pub async fn sign_out_one(account: Account, visit: Visit) -> Result<Done> {
    profile::sign_out_browser(&account, &visit.session, visit.form().get("about")).await?;
    Ok(Done::here(&visit, msg!("That browser is signed out.")))
}

pub async fn sign_out_others(account: Account, visit: Visit) -> Result<Done> {
    profile::sign_out_other_browsers(&account, &visit.session).await?;
    Ok(Done::here(&visit, msg!("Your other browsers are signed out.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browser_is_named_for_itself_and_not_for_those_that_it_imitates() {
        for (user_agent, name) in [
            ("Mozilla/5.0 (Windows NT 10.0) Chrome/140.0 Safari/537.36 Edg/140.0", "Edge on Windows"),
            ("Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0 Mobile Safari/537.36", "Chrome on Android"),
            ("Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Safari/604.1", "Safari on iPhone"),
            ("curl/8.5.0", "Unknown browser"),
        ] {
            assert_eq!(describe(user_agent).to_string(), name);
        }
    }
}
