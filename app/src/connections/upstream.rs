//! What is particular to other MCP servers.

use plure_domain::connection::{Connection, Target, upstream::McpSettings};

use super::form::secret_field;
use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    Vec::new()
}

/// Those between `Overview` and `Settings`, each with its path.
pub fn tabs(_connection: &Connection) -> Vec<(String, String)> {
    Vec::new()
}

/// What the overview shows under the facts.
pub async fn panels(_cx: &OpContext, visit: &Visit, _connection: &Connection) -> Result<Html> {
    Ok(visit.render(nothing))
}

pub fn fields(form: &Form, stored: Option<&Connection>) -> Html {
    let address = stored.map(|stored| stored.definition.target.address()).unwrap_or_default();
    html! { {form.text("url", t!("Address"), &address)}{secret_field(form, t!("Client secret"), stored)} }
}

pub fn posted(form: &Fields, _stored: Option<&Connection>) -> Result<Target> {
    Ok(Target::Mcp(McpSettings { url: form.text("url"), ..Default::default() }))
}
