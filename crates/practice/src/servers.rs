//! The demo's other MCP servers: the sample wiki, and one that its user names.

use plure_domain::{
    ConnectionId,
    area::{Endpoint, Level},
    connection::{ConnectionDefinition, Server, Target, WriteMode, upstream::McpSettings},
    upstream::{Definition, Status},
};
use plure_service::{
    Approval, Error, OpContext, Result, Service, connections, roles, sample,
    upstream::{self, AcceptAs, Seen, readings},
};

use crate::{
    contoso,
    stand_ins::{PATH, mcp},
};

const WIKI: (&str, &str) = ("Sample wiki", "wiki");
/// The member's role for `/mcp`.
const ROLE: &str = "Connected tools";

/// The stand-in is not being served yet, so its tools are taken from it directly. A real server that has been given
/// its place is left alone.
pub(crate) async fn connect_wiki(service: &Service, stand_ins: &str) -> Result<()> {
    let Some(admin) = &sample::administrator(service, contoso::COMPANY.slug).await? else { return Ok(()) };
    let is_real = |it: Server| it.settings.prefix == WIKI.1 && !it.settings.url.ends_with(&format!("{PATH}/mcp"));
    if admin.policy().await?.connections.servers().any(is_real) {
        return Ok(());
    }
    let (id, is_new) = point(admin, WIKI, &format!("{stand_ins}/mcp")).await?;
    let listed = mcp::tools().into_iter().map(Definition::read).collect::<Result<_, _>>().map_err(Error::refused)?;
    let found = readings::Found { began: admin.now(), listed, notifies: false };
    readings::record(service, &connections::get(admin, id).await?.connection, found).await?;
    connections::note_health(service, id, Ok(())).await;
    if is_new { accept_reads(admin, id, |name| mcp::READS.contains(&name)).await } else { Ok(()) }
}

/// Adds the server at `url` as `upstream`. Its tools are still to be read.
pub async fn add_upstream(admin: &OpContext, url: &str) -> Result<ConnectionId> {
    point(admin, ("upstream", "upstream"), url).await.map(|(id, _)| id)
}

/// Of the tools that passed screening, those that `is_read` says, by their server's name for them.
pub async fn accept_reads(admin: &OpContext, id: ConnectionId, is_read: impl Fn(&str) -> bool) -> Result<()> {
    let policy = admin.refreshed().await?.policy().await?;
    let entries = &policy.connections.server(id).ok_or(Error::NotFound)?.tools.entries;
    let passed = entries.iter().filter(|(_, entry)| !matches!(entry.status(), Status::Failed | Status::Removed));
    let chosen =
        passed.filter_map(|(name, entry)| Some((name, entry.newest().filter(|newest| is_read(&newest.name))?)));
    let seen: Vec<_> =
        chosen.map(|(name, newest)| Seen { name: name.clone(), digest: newest.digest.clone() }).collect();
    if seen.is_empty() { Ok(()) } else { upstream::accept(admin, id, &seen, AcceptAs::Read).await }
}

/// Adds the server, or gives the one with this prefix its new address. Says whether it was added.
async fn point(admin: &OpContext, (name, prefix): (&str, &str), url: &str) -> Result<(ConnectionId, bool)> {
    let policy = admin.refreshed().await?.policy().await?;
    let Some(Server { connection, settings, .. }) =
        policy.connections.servers().find(|it| it.settings.prefix == prefix)
    else {
        let target = Target::Mcp(McpSettings { url: url.to_owned(), prefix: prefix.to_owned(), ..Default::default() });
        let definition = ConnectionDefinition { name: name.to_owned(), writes: WriteMode::Approval, target };
        let id = connections::create(admin, definition, &"".into()).await?;
        return give_to_members(&admin.refreshed().await?, id).await.map(|()| (id, true));
    };
    let target = Target::Mcp(McpSettings { url: url.to_owned(), mode: settings.mode, ..Default::default() });
    if settings.url != url && prefix == WIKI.1 {
        sample::move_connection(admin, connection, target, &"".into()).await?;
    } else if settings.url != url {
        let definition = ConnectionDefinition { target, ..connection.definition.clone() };
        connections::update(admin, connection.id, &connection.revision.to_string(), definition, &"".into()).await?;
    }
    Ok((connection.id, false))
}

async fn give_to_members(admin: &OpContext, id: ConnectionId) -> Result<()> {
    let policy = admin.policy().await?;
    let area = policy.connections.server(id).ok_or(Error::NotFound)?.area();
    let Some(mut role) = policy.role_named(ROLE).filter(|role| role.definition.endpoint == Endpoint::Mcp).cloned()
    else {
        return Ok(());
    };
    role.definition.levels.insert(area.key.into_owned(), Level::Write);
    let approval = Approval::of(&roles::preview(admin, vec![role.clone()]).await?);
    roles::update(admin, vec![role], Some(approval)).await.map(drop)
}
