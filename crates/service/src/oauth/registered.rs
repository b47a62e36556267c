//! Clients that an administrator registers by hand, for those that cannot introduce themselves.

use plure_domain::{
    audit::{Action, ObjectKind},
    grant::Registration,
    msg,
    people::Standing,
    text::fold,
};
use serde_json::json;

use super::clients::{self, Credentials, Metadata};
use crate::{
    grants::Revocation,
    store::{client, grant, prelude::*},
};

const CLIENTS_LIMIT: u64 = 50;

#[derive(Clone, Debug)]
pub struct RegisteredClient {
    pub id: String,
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub has_secret: bool,
    pub created_at: Millis,
}

fn of_tenant(cx: &OpContext) -> sea_orm::Select<client::Entity> {
    let by_hand = client::Entity::find().filter(client::Column::Registration.eq(Key(Registration::Manual)));
    by_hand.filter(client::Column::TenantId.eq(cx.tenant().id))
}

fn event(action: Action, row: &client::Model) -> Event {
    Event::new(action, ObjectKind::Client, row.id.parse::<uuid::Uuid>().ok(), &row.name)
}

fn terms(row: &client::Model) -> serde_json::Value {
    json!({"redirects": row.redirect_uris.0})
}

/// In alphabetical order.
pub async fn list(cx: &OpContext) -> Result<Vec<RegisteredClient>> {
    let mut rows = of_tenant(cx).all(cx.read(Standing::Administrator)?).await?;
    rows.sort_by_cached_key(|row| (fold(&row.name), row.created_at));
    let shown = |client::Model { id, name, redirect_uris, secret_hash, created_at, .. }| RegisteredClient {
        id,
        name,
        redirect_uris: redirect_uris.0,
        has_secret: secret_hash.is_some(),
        created_at,
    };
    Ok(rows.into_iter().map(shown).collect())
}

/// `redirect_uris` are separated by spaces or line breaks. The client can be authorized for this tenant alone.
pub async fn add(cx: &OpContext, name: &str, redirect_uris: &str, with_secret: bool) -> Result<Credentials> {
    let tx = cx.begin(Standing::Administrator).await?;
    if of_tenant(cx).count(&tx.db).await? >= CLIENTS_LIMIT {
        return Err(Error::refused(msg!(
            "A tenant can register {limit} clients. Remove one first.",
            limit = CLIENTS_LIMIT
        )));
    }
    let redirect_uris = redirect_uris.split_whitespace().map(str::to_owned).collect();
    let metadata = Metadata { client_name: Some(name.to_owned()), redirect_uris, ..Default::default() };
    let credentials = Credentials::generate(with_secret);
    let row = metadata.to_row(Registration::Manual, &credentials, tx.now)?;
    let event = event(Action::ClientRegistered, &row).change((), terms(&row));
    insert(&tx.db, client::Model { tenant_id: Some(tx.tenant.id), expires_at: None, ..row }).await?;
    tx.commit_with(event).await.map(|()| credentials)
}

/// Also revokes every grant to it.
pub async fn remove(cx: &OpContext, id: &str) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let row = clients::find(&tx.db, id).await?.filter(|row| row.tenant_id == Some(tx.tenant.id));
    let row = row.filter(|row| row.registration.0 == Registration::Manual).ok_or(Error::NotFound)?;
    client::Entity::delete_by_id(id).exec(&tx.db).await?;
    Revocation::within(&tx).apply(&tx.db, Condition::all().add(grant::Column::ClientId.eq(id))).await?;
    tx.commit_with(event(Action::ClientRemoved, &row).change(terms(&row), ())).await
}
