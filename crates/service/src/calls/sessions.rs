//! MCP sessions. They are rows, so they outlive a restart and any replica can answer for them.

use plure_domain::GrantId;

use super::Caller;
use crate::{
    DAY, MINUTE, random_token,
    secrets::digest,
    store::{
        mcp_session::{Column, Entity, Model},
        prelude::*,
    },
};

/// Since its last request.
const LIFETIME: Millis = 7 * DAY;
/// Some clients open a session for every call and never end one.
const PER_GRANT: u64 = 1_000;

/// Returns the id of a new session, which starts at the choice made at consent.
pub async fn open(caller: &Caller) -> Result<String> {
    let (service, grant_id, id) = (caller.service(), caller.0.grant.id, random_token());
    let db = service.db.write().await?;
    let expires_at = service.now() + LIFETIME;
    insert(&db, Model { id_hash: digest(&id), grant_id, selection: None, expires_at }).await?;
    drop_longest_idle(&db, grant_id).await?;
    db.commit().await?;
    Ok(id)
}

async fn drop_longest_idle(db: &impl ConnectionTrait, grant: GrantId) -> Result<()> {
    let own = Entity::find().filter(Column::GrantId.eq(grant)).select_only().column(Column::IdHash);
    let surplus = own.order_by_desc(Column::ExpiresAt).offset(PER_GRANT).limit(PER_GRANT);
    Entity::delete_many().filter(Column::IdHash.in_subquery(surplus.into_query())).exec(db).await?;
    Ok(())
}

pub(super) async fn keep_alive(service: &Service, id_hash: &str, expires_at: Millis) -> Result<()> {
    let later = service.now() + LIFETIME;
    // To the minute, since it also says which sessions are the longest idle.
    if later - expires_at >= MINUTE {
        let session = Entity::update_many().filter(Column::IdHash.eq(id_hash));
        session.col_expr(Column::ExpiresAt, Expr::value(later)).exec(&service.db.writer).await?;
    }
    Ok(())
}

pub async fn end(caller: &Caller) -> Result<()> {
    let id_hash = caller.0.grant.session.clone().ok_or(Error::NotFound)?;
    Entity::delete_by_id(id_hash).exec(&caller.service().db.writer).await?;
    Ok(())
}

pub async fn purge_expired(service: &Service) -> Result<()> {
    Entity::delete_many().filter(Column::ExpiresAt.lte(service.now())).exec(&service.db.writer).await?;
    Ok(())
}
