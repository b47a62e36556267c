//! One's own account, and getting back into it.

mod browsers;
mod overview;
mod reset;
mod second_factor;

use axum::{http::StatusCode, response::IntoResponse};
use plure_domain::people::PASSWORD_MINIMUM;

use crate::{prelude::*, ui::frame::standing_alone};

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new(paths::ACCOUNT, overview::show)
            .action("profile", overview::save_profile)
            .action("change_password", overview::change_password)
            .action("sign_out_browser", browsers::sign_out_one)
            .action("sign_out_others", browsers::sign_out_others),
        Screen::new(paths::SECOND_FACTOR, second_factor::show)
            .action("turn_on", second_factor::turn_on)
            .action("renew", second_factor::renew)
            .action("turn_off", second_factor::turn_off),
        Screen::new(paths::FORGOT_PASSWORD, reset::show_request).action("request", reset::request),
        Screen::new("/reset/{token}", reset::show).action("reset", reset::reset),
    ]
}

pub fn new_password(form: &Form, label: String) -> Html {
    let hint = t!("At least {count} characters.", count = PASSWORD_MINIMUM);
    form.password("password", label, "new-password").hint(hint).html()
}

/// A 404 that says what to do, for a mailed link that no longer works.
pub fn spent_link(visit: &Visit, advice: Message, way_out: Message, path: &str) -> Reply {
    let page = standing_alone(visit, || {
        let body = html! { <p>{say(&advice)}</p>{link_button(say(&way_out), path)} };
        Page::new(t!("This link no longer works"), body)
    });
    Reply::Other((StatusCode::NOT_FOUND, page).into_response())
}
