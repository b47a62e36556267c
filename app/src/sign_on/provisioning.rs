//! The address and the token with which a directory provisions people.

use plure_service::scim::{self, Token};

use crate::prelude::*;

fn tenant_url() -> Html {
    copyable("address", t!("Tenant URL"), &visit().address(scim::PATH))
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let token = scim::token(&cx).await?;
    visit.page(|| {
        let make = Form::new("make");
        let state = match &token {
            Some(token) => in_use(token, &make),
            None => make.wrap_as("actions", button(t!("Create the token")).primary()),
        };
        let body = html! {
            <div class="stack">
                <p class="text-muted">
                    {t!("Your directory adds people and groups here by SCIM 2.0, and deactivates those who leave.")}" "
                    {t!("In Microsoft Entra, map objectId to externalId, so that people are known at sign-in.")}
                </p>
                {tenant_url()}
                {state}
            </div>
        };
        super::page(card(t!("Provisioning"), body))
    })
}

fn in_use(token: &Token, make: &Form) -> Html {
    let revoke = Form::new("revoke");
    let facts = [
        (t!("Token made by"), html! { {token.created_by.as_str()}", "{when(token.created_at)} }),
        (t!("Last used"), when_or_never(token.last_used_at)),
        (t!("People provisioned"), token.people.to_string().html()),
    ];
    let text =
        || html! { <p>{t!("Provisioning stops until the directory has a new token. Nobody is deactivated.")}</p> };
    html! {
        {properties(facts)}
        <div class="actions">
            {button(t!("Replace the token")).opening(make)}{button(t!("Revoke")).danger().opening(&revoke)}
        </div>
        {make.dialog(t!("Replace the provisioning token?"), text(), button(t!("Create the token")).primary())}
        {revoke.dialog(t!("Revoke the provisioning token?"), text(), button(t!("Revoke the token")).primary().danger())}
    }
}

pub async fn make(cx: OpContext, visit: Visit) -> Result<Done> {
    let token = scim::make_token(&cx).await?;
    let shown = visit.page(|| {
        let body = html! {
            <div class="stack">
                {banner(Tone::Warning, t!("Give both to your directory now. The token is not shown again."))}
                {tenant_url()}
                {copyable("token", t!("Secret token"), &token)}
                <div class="actions">{link_button(t!("Done"), here().provisioning()).primary()}</div>
            </div>
        };
        super::page(card(t!("Provisioning"), body))
    });
    shown.map(Done::Reply)
}

pub async fn revoke(cx: OpContext, visit: Visit) -> Result<Done> {
    scim::revoke_token(&cx).await?;
    Ok(Done::here(&visit, msg!("The token is revoked.")))
}
