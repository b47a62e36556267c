//! A forgotten password: asking for a link, and following it.

use plure_service::{
    password_reset::{self, VALID_MINUTES},
    sessions,
};

use super::{new_password, spent_link};
use crate::prelude::*;

const SENT: &str = "sent";

pub async fn show_request(_: (), visit: Visit) -> Result<Reply> {
    visit.page(|| {
        let (title, body) = if !visit.service().sends_mail() {
            (t!("Reset your password"), ask_the_operator())
        } else if visit.query.has(SENT) {
            let text = t!(
                "If that address has an account, a link is on its way. It works once, within {minutes} minutes.",
                minutes = VALID_MINUTES
            );
            (t!("Check your mail"), html! { <p>{text}</p> })
        } else {
            let form = Form::new("request");
            let email = form.input("email", "email", t!("Email"), "").autocomplete("username").focused();
            (t!("Reset your password"), form.wrap(html! { {email}{button(t!("Mail me a link")).primary()} }))
        };
        Page::new(title, html! { {body}<p class="text-center">{link(t!("Back to signing in"), paths::LOGIN)}</p> })
    })
}

fn ask_the_operator() -> Html {
    html! {
        <p>{t!("This server sends no mail. Ask its operator for a reset link.")}</p>
        <p class="text-muted">{t!("They make one on the server, with this command:")}</p>
        <p class="quote mono">"plure reset-password you@example.com"</p>
    }
}

pub async fn request(_: (), visit: Visit) -> Result<Done> {
    password_reset::request(visit.service(), visit.form().get("email"), visit.language, visit.from).await?;
    Ok(Done::quietly_to(visit.url_with(SENT, "yes")))
}

pub async fn show(_: (), visit: Visit) -> Result<Reply> {
    let email = match password_reset::email_of(visit.service(), &visit.param::<String>("token")?).await {
        Err(Error::NotFound) => {
            let advice = msg!("A reset link works once, within {minutes} minutes.", minutes = VALID_MINUTES);
            return Ok(spent_link(&visit, advice, msg!("Ask for a new link"), paths::FORGOT_PASSWORD));
        }
        other => other?,
    };
    visit.page(|| {
        let form = Form::new("reset");
        let body = form.wrap(html! {
            {form.input("email", "email", t!("Email"), &email).autocomplete("username").locked(true)}
            {new_password(&form, t!("New password"))}
            {button(t!("Set the password")).primary()}
        });
        Page::new(t!("Choose a new password"), body).lead(t!("This signs out your other browsers."))
    })
}

pub async fn reset(_: (), visit: Visit) -> Result<Done> {
    let (token, password) = (visit.param::<String>("token")?, visit.form().secret("password"));
    let account = match password_reset::complete(visit.service(), &token, &password).await {
        Err(Error::NotFound) => return Ok(Done::Again),
        other => other?,
    };
    sessions::start(&visit.session, &account, &visit.user_agent).await?;
    Ok(Done::to(paths::START, msg!("Password changed.")))
}
