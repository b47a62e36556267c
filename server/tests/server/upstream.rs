//! An MCP server with a tool in each state, for `cases.txt`.

use plure_domain::{
    connection::{
        ConnectionDefinition, Target,
        upstream::{Auth, McpSettings},
    },
    upstream::Definition,
};
use plure_practice::stand_ins::mcp;
use plure_service::{
    OpContext, Result, connections,
    upstream::{readings, sign_ins},
};

use crate::site::Site;

pub async fn objects(site: &Site, admin: &OpContext) -> Result<[(&'static str, String); 3]> {
    let url = crate::connections::no_server(admin).await?;
    let target = Target::Mcp(McpSettings { url, auth: Auth::PersonalOAuth, ..Default::default() });
    let definition = ConnectionDefinition { name: "Handbook".into(), writes: Default::default(), target };
    let id = connections::create(admin, definition, &"".into()).await?;
    let (connection, admin) = (connections::get(admin, id).await?.connection, admin.refreshed().await?);

    let tools: Vec<_> = mcp::tools().into_iter().map(|tool| Definition::read(tool).unwrap()).collect();
    for listed in [tools.clone(), tools[1..].to_vec()] {
        readings::record(&site.service, &connection, readings::Found { began: admin.now(), listed, notifies: false })
            .await?;
    }
    sign_ins::begin(&admin, &connection, "state", &"kept".into()).await?;
    sign_ins::finish(&sign_ins::resume(&site.account("admin").await, "state").await?, &"tokens".into()).await?;

    let name = format!("handbook_{}", tools[1].name);
    Ok([("mcp_server", id.to_string()), ("offered_tool", format!("{name}:{}", tools[1].digest)), ("tool", name)])
}
