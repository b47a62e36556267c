//! Other MCP servers' tools: storing what a reading found, and an administrator's decisions on it.

mod keeper;
pub mod readings;
pub mod sign_ins;

use std::{collections::HashMap, sync::Arc};

pub use keeper::{Held, Keeper, Renewal};
use plure_domain::{
    ConnectionId, TenantId,
    audit::Action,
    connection::{ConnectionDefinition, Connections, Target},
    keyed, msg,
    people::Standing,
    upstream::{Entries, Latest, ToolList},
};

use crate::{
    connections::{self, event},
    store::{connection, prelude::*, server_secret_binding, server_sign_in, tool_list, tool_reading},
};

/// A list is taken from `earlier` unless it has changed, since it may be megabytes long.
pub(crate) async fn load(db: &impl ConnectionTrait, tenant: TenantId, earlier: &Connections) -> Result<Connections> {
    let all: Vec<_> = connections::of_tenant(tenant).all(db).await?.iter().map(connections::of_row).collect();
    let ids: Vec<_> = all.iter().filter(|connection| connection.mcp().is_some()).map(|server| server.id).collect();
    let mut lists = HashMap::new();
    if !ids.is_empty() {
        use tool_list::{Column, Entity};
        let revisions = Entity::find().select_only().columns([Column::ConnectionId, Column::Revision]);
        let revisions = revisions.filter(Column::ConnectionId.is_in(ids)).into_tuple::<(ConnectionId, i64)>();
        for (id, revision) in revisions.all(db).await? {
            let list = match earlier.server(id).filter(|known| known.tools.revision == revision) {
                Some(known) => known.tools.clone(),
                None => {
                    let row = Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)?;
                    Arc::new(ToolList { revision, entries: row.entries.0 })
                }
            };
            lists.insert(id, list);
        }
    }
    Ok(Connections::new(all, lists))
}

/// After a connection's row has been inserted.
pub(crate) async fn created(tx: &Transaction, row: &connection::Model) -> Result<()> {
    if let Target::Mcp(_) = row.definition.0.target {
        insert(&tx.db, tool_list::Model { connection_id: row.id, revision: 1, entries: Json::default() }).await?;
        insert(&tx.db, tool_reading::Model { connection_id: row.id, read_at: None, due_at: tx.now, notifies: false })
            .await?;
    }
    Ok(())
}

/// Sign-ins end with the address that they were for, and the tools are read again under the new settings.
pub(crate) async fn edited(
    tx: &Transaction,
    id: ConnectionId,
    definition: &ConnectionDefinition,
    keeps_secret: bool,
) -> Result<()> {
    use server_sign_in::{Column, Entity};
    if !keeps_secret {
        server_secret_binding::Entity::delete_by_id(id).exec(&tx.db).await?;
    }
    let outdated = Column::Recipient.ne(definition.target.recipient());
    Entity::delete_many().filter(Column::ConnectionId.eq(id)).filter(outdated).exec(&tx.db).await?;
    readings::set_due(&tx.db, id, tx.now).await
}

async fn replace(tx: &mut Transaction, id: ConnectionId, old: &ToolList, entries: Entries) -> Result<()> {
    let changes =
        tool_list::ActiveModel { revision: Set(old.revision + 1), entries: Set(Json(entries)), ..Default::default() };
    tool_list::Entity::update_many().set(changes).filter(tool_list::Column::ConnectionId.eq(id)).exec(&tx.db).await?;
    tx.changes_policy();
    Ok(())
}

keyed! {
    pub enum AcceptAs {
        Write = "write" => msg!("Write"),
        Read = "read" => msg!("Read"),
    }
}

/// A tool as an administrator saw it.
pub struct Seen {
    pub name: String,
    /// Of its newest definition.
    pub digest: String,
}

/// Puts each tool's newest definition into effect, or only changes how it counts. All of them or none.
pub async fn accept(cx: &OpContext, id: ConnectionId, tools: &[Seen], accept_as: AcceptAs) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let server = policy.connections.server(id).ok_or(Error::NotFound)?;
    if tools.is_empty() {
        return Err(Error::refused(msg!("Tick at least one tool.")));
    }
    let (mut entries, mut changed, mut overruled) = (server.tools.entries.clone(), Vec::new(), Vec::new());
    for Seen { name, digest } in tools {
        let stale = || msg!("The server has changed {name} since you opened this page. Look at it again.", name = name);
        let entry = entries.get_mut(name).filter(|entry| entry.newest().is_some_and(|newest| newest.digest == *digest));
        let entry = entry.ok_or_else(|| Error::refused(stale()))?;
        let unusable = || msg!("{name} cannot be accepted as its server describes it now.", name = name);
        let accepted = entry.accepting(accept_as == AcceptAs::Read).ok_or_else(|| Error::refused(unusable()))?;
        overruled.extend(entry.waiting().filter(|waiting| !waiting.findings.is_empty()).map(|_| name));
        changed.extend((*entry != accepted).then_some(name));
        *entry = accepted;
    }
    if changed.is_empty() {
        return Ok(());
    }
    replace(&mut tx, id, server.tools, entries).await?;
    let action = if accept_as == AcceptAs::Read { Action::ToolsAcceptedAsReads } else { Action::ToolsAcceptedAsWrites };
    let event = event(action, id, server.connection.name()).detail("accepted", changed);
    tx.commit_with(if overruled.is_empty() { event } else { event.detail("failed_screening", overruled) }).await
}

/// Drops what is remembered of the tools that the server has removed. If one comes back, it is new.
pub async fn forget_removed(cx: &OpContext, id: ConnectionId) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let server = policy.connections.server(id).ok_or(Error::NotFound)?;
    let (removed, kept): (Entries, Entries) =
        server.tools.entries.clone().into_iter().partition(|(_, entry)| entry.latest == Latest::Removed);
    if removed.is_empty() {
        return Ok(());
    }
    replace(&mut tx, id, server.tools, kept).await?;
    let event = event(Action::ToolsForgotten, id, server.connection.name());
    tx.commit_with(event.detail("removed", Vec::from_iter(removed.keys()))).await
}
