//! The invitation that lets a tenant's first administrator in. It is the only one that staff make.

use plure_domain::{invitation::NewInvitation, people::Language};
use plure_service::{
    StaffContext,
    invitations::Invited,
    platform::tenants::{self, Details},
};

use super::tenant;
use crate::{people::invite::link_page, prelude::*};

pub fn fields(form: &Form, email: &str) -> Html {
    let sends_mail = visit().service().sends_mail();
    let hint = match sends_mail {
        true => t!("They get an invitation by email, and invite everyone else."),
        false => t!("This server sends no mail, so you get a link to pass on."),
    };
    let language =
        form.select("language", t!("Language of the mail"), visit().language.key(), options_of::<Language>());
    html! {
        {form.input("email", "email", t!("First administrator's email"), email).hint(hint)}
        {each(sends_mail.then_some(language))}
    }
}

pub fn read(form: &Fields) -> Result<NewInvitation> {
    let language = if form.has("language") { form.choice("language")? } else { Language::default() };
    Ok(NewInvitation { email: form.text("email"), language, ..NewInvitation::default() })
}

/// Where the invitation stands, until someone has joined.
pub fn notice(Details { tenant, invited, .. }: &Details) -> Option<Html> {
    if tenant.has_people {
        return None;
    }
    let (tone, text) = match invited {
        Some((email, expires_at)) if *expires_at > visit().service().now() => (
            Tone::Info,
            t!("{email} is invited as first administrator, until {date}.", email = email, date = date(*expires_at)),
        ),
        _ => (Tone::Warning, t!("The first administrator's invitation has expired.")),
    };
    let form = Form::new("invite_again");
    let body = html! {
        <p class="text-muted">{t!("The earlier link stops working.")}</p>
        {fields(&form, invited.as_ref().map_or("", |(email, _)| email))}
    };
    Some(html! {
        {banner(tone, html! { <p>{text}</p>{button(t!("Invite again")).small().opening(&form)} })}
        {form.dialog(t!("Invite the first administrator again?"), body, button(t!("Replace the invitation")).primary())}
    })
}

pub async fn invite_again(cx: StaffContext, visit: Visit) -> Result<Done> {
    let tenant = tenant::load(&cx, &visit).await?.tenant;
    let invitation = tenants::invite_again(&cx, tenant.id, read(visit.form())?).await?;
    invited(&cx, &visit, &tenant.slug, invitation).await
}

/// A link to pass on is in the answer itself, since it is stored nowhere that a redirect could read it from.
pub async fn invited(cx: &StaffContext, visit: &Visit, slug: &str, Invited { email, token }: Invited) -> Result<Done> {
    let Some(token) = token else {
        return Ok(Done::to(paths::tenant(slug), msg!("The invitation to {email} is on its way.", email = email)));
    };
    let tenant = tenants::get(cx, slug).await?.tenant;
    let page = visit.page(|| {
        let onward = link_button(t!("Go to the tenant"), paths::tenant(slug)).primary();
        tenant::page_under(&tenant, link_page(&email, &token, onward))
    });
    page.map(Done::Reply)
}
