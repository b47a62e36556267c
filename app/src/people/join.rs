//! The page that an invitation's link opens.

use plure_domain::people::NAME_LIMIT;
use plure_service::{
    invitations::{self, Offer},
    sessions,
};

use super::terms;
use crate::{account, paths::Paths, prelude::*};

fn token(visit: &Visit) -> Result<String> {
    visit.param("token")
}

pub async fn show(_: (), visit: Visit) -> Result<Reply> {
    let offer = match invitations::offer(visit.service(), &token(&visit)?).await {
        Err(Error::NotFound) => {
            let advice =
                msg!("It has expired, or been used or replaced. If you have not joined yet, ask for a new invitation.");
            return Ok(account::spent_link(&visit, advice, msg!("Sign in"), paths::START));
        }
        other => other?,
    };
    visit.page(|| {
        let way_in = match &visit.account {
            None => as_newcomer(&visit, &offer),
            Some(account) if account.email == offer.email => Form::new("accept").wrap(html! {
                <p>{t!("You are signed in as {email}.", email = &account.email)}</p>
                {button(t!("Accept the invitation")).primary()}
            }),
            Some(account) => {
                let text = t!(
                    "This invitation is for {invited}, and you are signed in as {email}.",
                    invited = &offer.email,
                    email = &account.email
                );
                Form::new("sign_out").wrap(html! { {banner(Tone::Warning, text)}{button(t!("Sign out and continue"))} })
            }
        };
        let standing = html! { {say(&offer.standing.label())}<p class="hint">{terms::meaning(offer.standing)}</p> };
        let body = html! { {properties([(t!("Standing"), standing)])}{way_in} };
        Page::new(t!("Join {tenant}", tenant = &offer.tenant_name), body)
            .lead(t!("{inviter} has invited you.", inviter = &offer.inviter))
    })
}

/// Both ways are offered to everyone, so that the page does not tell whether the address has an account.
fn as_newcomer(visit: &Visit, offer: &Offer) -> Html {
    let form = Form::new("create_account");
    form.wrap(html! {
        {form.input("email", "email", t!("Email"), &offer.email).autocomplete("username").locked(true)}
        {form.text("name", t!("Your name"), &offer.name).limit(NAME_LIMIT).autocomplete("name").focused()}
        {account::new_password(&form, t!("Choose a password"))}
        {button(t!("Create the account and join")).primary()}
        <p class="text-center">
            {t!("Already have an account?")}" "{link(t!("Sign in to accept"), paths::login(&visit.path))}
        </p>
    })
}

/// Does `join`, and leads into the tenant. For a link that has stopped working, the page says so.
async fn enter(visit: &Visit, join: impl Future<Output = Result<()>>) -> Result<Done> {
    let offer = match invitations::offer(visit.service(), &token(visit)?).await {
        Err(Error::NotFound) => return Ok(Done::Again),
        other => other?,
    };
    join.await?;
    Ok(Done::to(Paths::of(&offer.tenant_slug).home(), msg!("Welcome to {tenant}.", tenant = offer.tenant_name)))
}

pub async fn create_account(_: (), visit: Visit) -> Result<Done> {
    let (form, token) = (visit.form(), token(&visit)?);
    let join = async {
        let (name, password) = (form.get("name"), form.secret("password"));
        let account = invitations::accept_as_new(visit.service(), &token, name, password, visit.language).await?;
        sessions::start(&visit.session, &account, &visit.user_agent).await
    };
    enter(&visit, join).await
}

pub async fn accept(_: (), visit: Visit) -> Result<Done> {
    let Some(account) = &visit.account else { return Ok(Done::quietly_to(paths::login(&visit.path))) };
    enter(&visit, invitations::accept(account, &token(&visit)?)).await
}

pub async fn sign_out(_: (), visit: Visit) -> Result<Done> {
    sessions::end(&visit.session).await?;
    Ok(Done::quietly_to(&visit.path))
}
