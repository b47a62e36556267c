//! When each server's tools are read, and what becomes of a reading. One that fails never gets here.

use plure_domain::{
    ConnectionId,
    audit::Action,
    connection::Connection,
    msg,
    people::Standing,
    upstream::{Definition, Tally},
};

use crate::{
    MINUTE,
    audit::Actor,
    connections::event,
    store::{connection, prelude::*, tool_reading},
};

const EVERY: Millis = 15 * MINUTE;
/// After a reading that failed, or whose replica died.
const RETRY_AFTER: Millis = 2 * MINUTE;

/// An enabled server of a tenant that is not suspended.
#[derive(FromQueryResult)]
pub struct Followed {
    pub id: ConnectionId,
    pub revision: i32,
    pub due_at: Millis,
    pub notifies: bool,
}

pub async fn followed(service: &Service) -> Result<Vec<Followed>> {
    let query = "SELECT c.id, c.revision, r.due_at, r.notifies FROM tool_readings r \
        JOIN connections c ON c.id = r.connection_id JOIN tenants t ON t.id = c.tenant_id \
        WHERE NOT c.disabled AND t.suspension IS NULL";
    let db = &service.db.reader;
    Ok(Followed::find_by_statement(sql(db, query, [])).all(db).await?)
}

fn update(id: ConnectionId) -> sea_orm::UpdateMany<tool_reading::Entity> {
    tool_reading::Entity::update_many().filter(tool_reading::Column::ConnectionId.eq(id))
}

pub(super) async fn set_due(db: &impl ConnectionTrait, id: ConnectionId, at: Millis) -> Result<()> {
    update(id).col_expr(tool_reading::Column::DueAt, Expr::value(at)).exec(db).await?;
    Ok(())
}

pub async fn retry_later(service: &Service, id: ConnectionId) -> Result<()> {
    set_due(&service.db.writer, id, service.now() + RETRY_AFTER).await
}

/// Whether a reading is due, and this replica is the one to do it.
pub async fn claim(service: &Service, server: &Followed) -> Result<bool> {
    let (due_at, now) = (tool_reading::Column::DueAt, service.now());
    if server.due_at > now {
        return Ok(false);
    }
    let claim = update(server.id).col_expr(due_at, Expr::value(now + RETRY_AFTER)).filter(due_at.eq(server.due_at));
    Ok(claim.exec(&service.db.writer).await?.rows_affected == 1)
}

pub async fn last_read_at(cx: &OpContext, id: ConnectionId) -> Result<Option<Millis>> {
    cx.policy().await?.connections.server(id).ok_or(Error::NotFound)?;
    let row = tool_reading::Entity::find_by_id(id).one(cx.read(Standing::Administrator)?).await?;
    Ok(row.and_then(|row| row.read_at))
}

/// For a reading at an administrator's request. What it finds is the server's doing, not theirs.
pub fn on_request(cx: &OpContext) -> Result<&Service> {
    cx.require(Standing::Administrator).map(|()| &cx.service)
}

pub struct Found {
    pub began: Millis,
    /// All of the server's tools.
    pub listed: Vec<Definition>,
    pub notifies: bool,
}

/// It is dropped if a later reading has overtaken it.
pub async fn record(service: &Service, connection: &Connection, found: Found) -> Result<Tally> {
    let Found { began, listed, notifies } = found;
    let (id, db) = (connection.id, &service.db.reader);
    let tenant = connection::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)?.tenant_id;
    let mut tx = Transaction::open(service, tenant, Actor::server()).await?;
    let policy = tx.policy().await?;
    let server = policy.connections.server(id).ok_or(Error::NotFound)?;
    if server.connection.revision != connection.revision {
        return Err(Error::refused(msg!("The connection was edited meanwhile. Try again.")));
    }
    let reading = tool_reading::Entity::find_by_id(id).one(&tx.db).await?.ok_or(Error::NotFound)?;
    if reading.read_at > Some(began) {
        return Ok(Tally::default());
    }
    let list = server.tools.after(listed, &server.settings.prefix, server.settings.mode).map_err(Error::refused)?;
    let times = tool_reading::ActiveModel {
        read_at: Set(Some(began)),
        due_at: Set(began + EVERY),
        notifies: Set(notifies),
        ..Default::default()
    };
    update(id).set(times).exec(&tx.db).await?;
    let tally = list.changes_since(server.tools);
    if tally == Tally::default() {
        tx.db.commit().await?;
    } else {
        super::replace(&mut tx, id, server.tools, list.entries).await?;
        let details = [("live", &tally.live), ("waiting", &tally.waiting), ("removed", &tally.removed)];
        let details = details.into_iter().filter(|(_, names)| !names.is_empty());
        let event = event(Action::ToolsChanged, id, connection.name());
        tx.commit_with(details.fold(event, |event, (what, names)| event.detail(what, names))).await?;
    }
    Ok(tally)
}
