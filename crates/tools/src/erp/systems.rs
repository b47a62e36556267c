//! Each connection's link to its system, with its token and what is known of its tables.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use plure_connectors::{
    erp::{Entra, Remote, System, Turns},
    http,
};
use plure_domain::{
    ConnectionId,
    connection::{Target, erp::BUSINESS_CENTRAL_ONLINE},
    odata::Dialect,
};
use plure_service::{Error, Result, connections::Credential};

#[derive(Default)]
pub struct Systems {
    http: http::Client,
    /// With the revision of the connection that each was made for.
    open: Mutex<HashMap<ConnectionId, (i32, Arc<System>)>>,
}

impl Systems {
    pub fn new(http: http::Client) -> Self {
        Self { http, open: Mutex::default() }
    }

    pub(super) fn get(&self, credential: &Credential) -> Result<Arc<System>> {
        self.open(credential, true)
    }

    /// One that has no token yet and knows nothing. Later calls use it too.
    pub(super) fn fresh(&self, credential: &Credential) -> Result<Arc<System>> {
        self.open(credential, false)
    }

    fn open(&self, Credential { connection, secret }: &Credential, may_reuse: bool) -> Result<Arc<System>> {
        let mut open = self.open.lock();
        let earlier = open.get(&connection.id);
        if let Some((_, system)) = earlier.filter(|(revision, _)| may_reuse && *revision == connection.revision) {
            return Ok(system.clone());
        }
        let target = &connection.definition.target;
        let (dialect, app, resource) = match target {
            Target::BusinessCentral(settings) => (Dialect::BusinessCentral, &settings.app, BUSINESS_CENTRAL_ONLINE),
            Target::Dataverse(settings) => (Dialect::Dataverse, &settings.app, settings.url.as_str()),
            Target::Mcp(_) => return Err(Error::NotFound),
        };
        let system = Arc::new(System::new(Remote {
            dialect,
            address: target.address(),
            entra: Entra::new(app, secret.clone().ok_or(Error::NotFound)?, resource),
            http: self.http.clone(),
            turns: earlier.map_or_else(|| Turns::new(dialect), |(_, system)| system.remote.turns.clone()),
        }));
        open.insert(connection.id, (connection.revision, system.clone()));
        Ok(system)
    }
}
