//! Links to particular states of `Scopes` and of the explainer.

use plure_domain::{
    Keyed,
    area::{Area, Endpoint},
};

use super::{Paths, with_query};

impl Paths {
    pub fn scopes_of(&self, endpoint: Endpoint) -> String {
        with_query(&self.scopes(), [("endpoint", endpoint.key())])
    }

    pub fn who_can_reach(&self, endpoint: Endpoint, area: &Area) -> String {
        with_query(&self.who_can(), [("endpoint", endpoint.key()), ("area", &*area.key)])
    }
}
