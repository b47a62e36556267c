//! A connection and a waiting write, for `cases.txt`.

use plure_domain::{
    Message,
    connection::{ConnectionDefinition, Target, upstream::McpSettings},
    grant::Resource,
    writes::Mandate,
};
use plure_service::{
    OpContext, Result, Service,
    calls::{Behalf, on_behalf},
    connections,
    writes::{self, Request},
};
use serde_json::json;

/// An address at which the tests' own stand-ins answer 404. The site may reach loopback, so no other will do.
pub async fn no_server(admin: &OpContext) -> Result<String> {
    let stand_in = connections::list(admin).await?.remove(0).connection.definition.target.address();
    Ok(format!("{stand_in}/no-server"))
}

pub async fn objects(service: &Service, admin: &OpContext, member: &OpContext) -> Result<[(&'static str, String); 3]> {
    let target = Target::Mcp(McpSettings { url: no_server(admin).await?, ..Default::default() });
    let definition = ConnectionDefinition { name: "Intranet".into(), writes: Default::default(), target };
    let connection = connections::create(admin, definition, &"".into()).await?;

    let (user, tenant, client) = (member.user(), member.tenant().id, "Claude".to_owned());
    let (resource, mandate) = (Resource::Mcp, Mandate::Interactive);
    let behalf = Behalf { user, tenant, resource, agent: None, pin: None, client, mandate, run: None };
    let call = on_behalf(service, behalf).await?.unwrap().in_tenant()?;
    let arguments = json!({"values": {"title": "<b>New</b>"}}).as_object().unwrap().clone();
    let request = Request { arguments, company: None, version: None, present: Some(json!({"title": "Old"})) };
    let write =
        writes::hold(&call, "intranet_edit", Some(connection), Message::verbatim("Edit a page"), request).await?;
    Ok([("connection", connection.to_string()), ("members_write", write.to_string()), ("kind", "mcp".into())])
}
