//! What is particular to Business Central and Dataverse.

mod areas;
mod guide;
mod tables;
mod warehouse;

use plure_domain::{
    area::Endpoint,
    connection::{
        Connection, ConnectionDefinition, Target,
        erp::{BusinessCentralSettings, DataverseSettings, EntraApp, MICROSOFT_SIGN_IN},
    },
};
use plure_service::connections;

use super::form::secret_field;
use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    let tables = Screen::new("/t/{tenant}/connections/{connection}/tables", tables::show);
    vec![
        Screen::new("/t/{tenant}/connections/{connection}/warehouse", warehouse::show).action("map", warehouse::map),
        tables.action("add", tables::add).action("remove", tables::remove),
    ]
}

/// Those between `Overview` and `Settings`, each with its path.
pub fn tabs(connection: &Connection) -> Vec<(String, String)> {
    vec![match connection.endpoint() {
        Endpoint::Bc => (t!("Warehouse"), here().connection_warehouse(connection.id)),
        _ => (t!("Tables"), here().connection_tables(connection.id)),
    }]
}

/// What the overview shows under the facts.
pub async fn panels(_cx: &OpContext, visit: &Visit, connection: &Connection) -> Result<Html> {
    Ok(visit.render(|| html! { {guide::folded(connection.endpoint())}{areas::panel(connection)} }))
}

fn business_central(stored: Option<&Connection>) -> BusinessCentralSettings {
    match stored.map(|stored| &stored.definition.target) {
        Some(Target::BusinessCentral(settings)) => settings.clone(),
        _ => BusinessCentralSettings { environment: "Production".to_owned(), ..Default::default() },
    }
}

fn dataverse(stored: Option<&Connection>) -> DataverseSettings {
    match stored.map(|stored| &stored.definition.target) {
        Some(Target::Dataverse(settings)) => settings.clone(),
        _ => DataverseSettings::default(),
    }
}

pub fn fields(form: &Form, kind: Endpoint, stored: Option<&Connection>) -> Html {
    let (app, place, own_address) = if kind == Endpoint::Bc {
        let BusinessCentralSettings { app, environment, company, url, .. } = business_central(stored);
        let company_hint = t!("Calls go here unless they name another. Testing the connection checks the name.");
        let place = html! {
            <div class="field-row">
                {form.text("environment", t!("Environment"), &environment).hint(t!("As in Business Central's admin center."))}
                {form.text("company", t!("Default company"), &company).hint(company_hint)}
            </div>
        };
        (app, place, Some(url))
    } else {
        let DataverseSettings { app, url, .. } = dataverse(stored);
        let field = form.input("url", "url", t!("Environment address"), &url).monospace();
        (app, field.placeholder("https://contoso.crm.dynamics.com".to_owned()).html(), None)
    };
    let is_typed = |name: &str| form.typed().is_some_and(|typed| !typed.get(name).is_empty());
    let is_elsewhere = !app.sign_in_url.is_empty()
        || is_typed("sign_in_url")
        || own_address.as_ref().is_some_and(|url| !url.is_empty() || is_typed("url"));
    let own_address = own_address.map(|url| {
        let hint =
            t!("What comes before /api, such as https://erp.contoso.com:7048/BC. Empty for Business Central online.");
        form.input("url", "url", t!("Server address"), &url).monospace().hint(hint).html()
    });
    let sign_in = form.input("url", "sign_in_url", t!("Sign-in address"), &app.sign_in_url).monospace();
    html! {
        {stored.is_none().then(|| guide::folded(kind))}
        {place}
        <div class="field-row">
            {form.text("directory", t!("Directory (tenant) ID"), &app.directory).monospace()}
            {form.text("client_id", t!("Application (client) ID"), &app.client_id).monospace()}
        </div>
        {secret_field(form, t!("Client secret"), stored)}
        <details open=is_elsewhere>
            <summary>{if kind == Endpoint::Bc { t!("On premises, or in a national cloud") } else { t!("In a national cloud") }}</summary>
            <div class="stack mt-3">{own_address}{sign_in.placeholder(MICROSOFT_SIGN_IN.to_owned())}</div>
        </details>
    }
}

/// What the form does not show stays as it is stored.
pub fn posted(form: &Fields, kind: Endpoint, stored: Option<&Connection>) -> Result<Target> {
    let [directory, client_id, sign_in_url, url, environment, company] =
        ["directory", "client_id", "sign_in_url", "url", "environment", "company"].map(|name| form.text(name));
    let app = EntraApp { directory, client_id, sign_in_url };
    Ok(match kind {
        Endpoint::Bc => Target::BusinessCentral(BusinessCentralSettings {
            app,
            environment,
            company,
            url,
            ..business_central(stored)
        }),
        _ => Target::Dataverse(DataverseSettings { app, url, ..dataverse(stored) }),
    })
}

/// The connection in the URL, if it is of this kind.
async fn load(cx: &OpContext, visit: &Visit, kind: Endpoint) -> Result<connections::Status> {
    let status = connections::get(cx, visit.param("connection")?).await?;
    if status.connection.endpoint() == kind { Ok(status) } else { Err(Error::NotFound) }
}

async fn save(cx: &OpContext, connection: &Connection, seen: &str, target: Target) -> Result<()> {
    let definition = ConnectionDefinition { target, ..connection.definition.clone() };
    connections::update(cx, connection.id, seen, definition, &Default::default()).await
}
