//! Inviting one person, and the link to pass on where there is no mail server.

use plure_domain::{
    invitation::{NewInvitation, VALID_DAYS},
    people::{Language, NAME_LIMIT},
};
use plure_service::invitations::{self, Invited};

use super::terms;
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    let (policy, sends_mail) = (cx.policy().await?, visit.service().sends_mail());
    visit.page(|| {
        let form = Form::new("invite").guarded().live();
        let language = sends_mail.then(|| {
            form.segments("language", t!("Language of the mail"), visit.language.key(), options_of::<Language>()).html()
        });
        let (lead, submit) = match sends_mail {
            true => (t!("They get a link by mail, and join when they accept."), t!("Send the invitation")),
            false => (t!("This server sends no mail, so you get a link to pass on."), t!("Create the link")),
        };
        let body = form.wrap(html! {
            <div class="field-row">
                {form.input("email", "email", t!("Email"), "").focused()}
                {form.text("name", t!("Name"), "").limit(NAME_LIMIT).hint(t!("Optional. They can change it."))}
            </div>
            {terms::standing_field(&form, Standing::Member)}
            {terms::roles_field(&form, &policy, &Default::default())}
            {language}
            <div class="actions">{button(submit).primary()}{link_button(t!("Cancel"), here().people())}</div>
        });
        Page::new(t!("Invite someone"), body).under(t!("People"), here().people()).lead(lead).narrow()
    })
}

pub async fn invite(cx: OpContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    let new = NewInvitation {
        email: form.text("email"),
        name: form.text("name"),
        standing: form.choice("standing")?,
        roles: form.ticked("roles")?,
        language: form.keyed("language").unwrap_or(visit.language),
    };
    deliver(&visit, invitations::invite(&cx, new).await?, visit.paths().invitations())
}

pub fn url(visit: &Visit, token: &str) -> String {
    visit.address(&paths::invitation(token))
}

/// Leads on to `list`. A link is shown in the answer itself, since it is not stored and a URL would be kept in history.
pub fn deliver(visit: &Visit, Invited { email, token }: Invited, list: String) -> Result<Done> {
    let Some(token) = token else {
        return Ok(Done::to(list, msg!("The invitation to {email} is on its way.", email = email)));
    };
    let page = visit.page(|| {
        let back = link_button(t!("Back to the invitations"), list).primary();
        let onward = [back, link_button(t!("Invite someone else"), here().invite())];
        link_page(&email, &token, each(onward)).under(t!("People"), here().people())
    });
    page.map(Done::Reply)
}

pub fn link_page(email: &str, token: &str, onward: impl Markup) -> Page {
    let url = url(&visit(), token);
    let terms = t!(
        "It works once, within {days} days, and is shown only now. Whoever has it can join, so send it privately.",
        days = VALID_DAYS
    );
    let body = html! {
        {banner(Tone::Warning, terms)}
        <div class="card">{copyable("link", t!("Invitation link"), &url)}</div>
        <div class="actions">{onward.html()}</div>
    };
    Page::new(t!("Pass this link to {email}", email = email), body).narrow()
}
