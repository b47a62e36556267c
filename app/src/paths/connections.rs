//! Links to connections, and to the writes that wait to go to them.

use plure_domain::{ConnectionId, Keyed, WriteId, area::Endpoint};

use super::Paths;

impl Paths {
    pub fn connections(&self) -> String {
        self.under("connections")
    }

    pub fn new_connection(&self, endpoint: Endpoint) -> String {
        self.under(format_args!("connections/new/{}", endpoint.key()))
    }

    pub fn connection(&self, id: ConnectionId) -> String {
        self.under(format_args!("connections/{id}"))
    }

    pub fn connection_settings(&self, id: ConnectionId) -> String {
        self.under(format_args!("connections/{id}/settings"))
    }

    pub fn connection_warehouse(&self, id: ConnectionId) -> String {
        self.under(format_args!("connections/{id}/warehouse"))
    }

    pub fn connection_tables(&self, id: ConnectionId) -> String {
        self.under(format_args!("connections/{id}/tables"))
    }

    pub fn approvals(&self) -> String {
        self.under("approvals")
    }

    pub fn decided_approvals(&self) -> String {
        self.under("approvals/decided")
    }

    pub fn approval(&self, id: WriteId) -> String {
        self.under(format_args!("approvals/{id}"))
    }
}
