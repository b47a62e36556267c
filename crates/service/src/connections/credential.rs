//! A connection together with its secret, for the code that calls out.

use std::{collections::HashMap, sync::Arc};

use parking_lot::RwLock;
use plure_domain::{ConnectionId, Message, connection::Connection, people::Standing};
use secrecy::SecretString;

use crate::{
    calls::CallContext,
    store::{connection, prelude::*},
};

/// Both come from one row, so take the address from here: a secret then never meets another revision's address.
pub struct Credential {
    pub connection: Connection,
    pub secret: Option<SecretString>,
}

#[derive(Default)]
pub struct Credentials(RwLock<HashMap<ConnectionId, Arc<Credential>>>);

fn opened(service: &Service, row: &connection::Model) -> Result<Arc<Credential>> {
    let secret = row.secret_sealed.as_ref().map(|sealed| service.vault.open(sealed)).transpose()?;
    Ok(Arc::new(Credential { connection: super::of_row(row), secret }))
}

/// For an administrator's test.
pub async fn credential(cx: &OpContext, id: ConnectionId) -> Result<Arc<Credential>> {
    opened(&cx.service, &super::find(cx.read(Standing::Administrator)?, cx, id).await?)
}

/// For the server's own work, such as reading a list of tools on a schedule.
pub async fn credential_for_server(service: &Service, id: ConnectionId) -> Result<Arc<Credential>> {
    opened(service, &connection::Entity::find_by_id(id).one(&service.db.reader).await?.ok_or(Error::NotFound)?)
}

impl CallContext {
    /// Of one of this tenant's enabled connections. It costs a query only after an edit.
    pub async fn credential(&self, id: ConnectionId) -> Result<Arc<Credential>> {
        let wanted = self.policy().connection(id).filter(|connection| !connection.disabled).ok_or(Error::NotFound)?;
        let service = &self.op().service;
        let cached = service.credentials.0.read().get(&id).cloned();
        if let Some(credential) = cached.filter(|cached| cached.connection.revision == wanted.revision) {
            return Ok(credential);
        }
        let credential = credential_for_server(service, id).await?;
        service.credentials.0.write().insert(id, credential.clone());
        Ok(credential)
    }

    /// See [`super::note_health`].
    pub async fn note_health(&self, id: ConnectionId, outcome: Result<(), Message>) {
        super::note_health(&self.op().service, id, outcome).await;
    }
}
