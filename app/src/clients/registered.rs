//! Clients that an administrator registers by hand.

use plure_domain::grant::NAME_LIMIT;
use plure_service::oauth::{
    AUTHORIZE_PATH, TOKEN_PATH,
    clients::Credentials,
    registered::{self, RegisteredClient},
};

use super::tabs;
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let clients = registered::list(&cx).await?;
    visit.page(|| {
        let form = Form::new("register").guarded();
        let register = || button(t!("Register a client")).icon(lu::LuPlus).opening(&form);
        let why = t!("Most clients register themselves. Register one here only if it asks you for a client ID.");
        let body = match clients.is_empty() {
            true => empty_state(lu::LuKeyRound, t!("No clients registered by hand"), why, register()),
            false => list(&clients),
        };
        Page::new(t!("Connected clients"), html! { {tabs(&cx)}{body}{panel(&form)}{question(&clients)} })
            .lead(t!("A registered client has no access until someone in this tenant authorizes it."))
            .actions(register().primary())
    })
}

fn panel(form: &Form) -> Html {
    let body = html! {
        {form.text("client_name", t!("Name"), "").limit(NAME_LIMIT).hint(t!("People see it when they authorize the client."))}
        {form.area("redirect_uris", t!("Redirect addresses"), "", 3).monospace()
            .hint(t!("One on each line, exactly as the client gives them. On localhost, any port is accepted."))}
        {form.tick("confidential", "on", t!("Give it a secret"), true)
            .hint(t!("For a client that runs on a server. An app on people's own devices cannot keep one."))}
    };
    form.panel(t!("Register a client"), body, button(t!("Register")).primary())
}

fn list(clients: &[RegisteredClient]) -> Html {
    let row = |client: &RegisteredClient| {
        let kind = if client.has_secret { t!("With a secret") } else { t!("Without a secret") };
        [
            html! { <span class="name">{client.name.as_str()}</span><small>{kind}</small> },
            html! { <div class="actions"><code>{client.id.as_str()}</code>{copy_button(&client.id)}</div> },
            each(client.redirect_uris.iter().map(|uri| html! { <p class="mono break-all">{uri.as_str()}</p> })),
            when(client.created_at),
            button(t!("Remove")).small().quiet().danger().sending("about", &client.id).html(),
        ]
    };
    let columns = [
        Column::new(t!("Client")),
        Column::new(t!("Client ID")),
        Column::optional(t!("Redirect addresses")),
        Column::optional(t!("Registered")),
        Column::actions(),
    ];
    Form::new("remove").wrap(table(t!("Registered by hand"), columns, clients.iter().map(row)))
}

fn question(clients: &[RegisteredClient]) -> Option<Html> {
    let client = clients.iter().find(|client| client.id == visit().form().get("about"))?;
    let text = t!("Its ID and secret stop working, and everyone who connected it is disconnected at once.");
    Form::new("remove").about(&client.id).confirmation(
        t!("Remove the client {client}?", client = &client.name),
        text,
        t!("Remove"),
    )
}

pub async fn register(cx: OpContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    let Credentials { id, secret } =
        registered::add(&cx, form.get("client_name"), form.get("redirect_uris"), form.has("confidential")).await?;
    let page = visit.page(|| {
        let warning = t!("The secret is shown only now. If it is lost, register the client again.");
        let body = html! {
            {secret.is_some().then(|| banner(Tone::Warning, warning))}
            <div class="card">
                {copyable("client-id", t!("Client ID"), &id)}
                {secret.as_ref().map(|secret| copyable("client-secret", t!("Client secret"), secret))}
                {copyable("authorize", t!("Authorization address"), &visit.address(AUTHORIZE_PATH))}
                {copyable("token", t!("Token and refresh address"), &visit.address(TOKEN_PATH))}
            </div>
            <div class="actions">{link_button(t!("Back to the list"), here().registered_clients()).primary()}</div>
        };
        Page::new(t!("Enter these in {client}", client = form.get("client_name")), body)
            .under(t!("Connected clients"), here().clients())
            .narrow()
    });
    page.map(Done::Reply)
}

pub async fn remove(cx: OpContext, visit: Visit) -> Result<Done> {
    if !visit.form().is_confirmed() {
        return Ok(Done::Again);
    }
    registered::remove(&cx, visit.form().get("about")).await?;
    Ok(Done::here(&visit, msg!("Client removed.")))
}
