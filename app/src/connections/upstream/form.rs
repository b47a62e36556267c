//! The settings of an MCP server.

use plure_domain::connection::{
    Connection, Target,
    upstream::{Auth, McpSettings, Mode},
};

use super::meaning;
use crate::{connections::form::secret_field, prelude::*};

pub fn fields(form: &Form, stored: Option<&Connection>) -> Html {
    let settings = stored.and_then(Connection::mcp).cloned().unwrap_or_default();
    let prefix_hint = match stored {
        Some(_) => t!("It cannot be changed, since agents list tools by name."),
        None => t!(
            "Its tools are offered as prefix_name. Left empty, it is made from the name. It cannot be changed later."
        ),
    };
    let mode = |&mode: &Mode| html! { <p class="hint" data-for=mode.key()>{meaning(mode)}</p> };
    let callback = visit().address(plure_tools::CALLBACK_PATH);
    html! {
        {form.input("url", "url", t!("Address"), &settings.url).placeholder("https://mcp.example.com/mcp".to_owned())
            .hint(t!("Its Streamable HTTP endpoint. Every protocol revision since 2025-03-26 works."))}
        {form.text("prefix", t!("Prefix"), &settings.prefix).monospace().locked(stored.is_some()).hint(prefix_hint)}
        <div class="server-choice stack">
            {form.radios("auth", t!("Credential"), settings.auth.key(), options_of::<Auth>())}
            <div data-for="header">
                {form.text("header", t!("Header name"), &settings.header).placeholder("X-API-Key".to_owned())}
            </div>
            <div class="stack" data-for="oauth">
                <div class="field-row">
                    {form.text("client_id", t!("Client ID"), &settings.client_id)
                        .hint(t!("Leave it and the secret empty if the server registers clients itself."))}
                    {form.text("scopes", t!("OAuth scopes"), &settings.scopes)
                        .hint(t!("Separated by spaces. Empty asks for those that the server names."))}
                </div>
                <p class="hint">{t!("If you register a client there, give it this redirect address:")}" "<code class="break-all">{callback}</code></p>
            </div>
            <div data-for="secret">{secret_field(form, t!("Token, key or client secret"), stored)}</div>
        </div>
        <div class="server-choice field">
            {form.segments("mode", t!("Changes to its tools"), settings.mode.key(), options_of::<Mode>())}
            {each(Mode::ALL.iter().map(mode))}
        </div>
    }
}

pub fn posted(form: &Fields, _stored: Option<&Connection>) -> Result<Target> {
    Ok(Target::Mcp(McpSettings {
        url: form.text("url"),
        prefix: form.text("prefix"),
        mode: form.choice("mode")?,
        auth: form.choice("auth")?,
        header: form.text("header"),
        client_id: form.text("client_id"),
        scopes: form.text("scopes"),
    }))
}
