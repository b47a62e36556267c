//! Someone's AI client, without the protocol.

use plure_domain::{AgentId, area::Endpoint};
use plure_service::{
    Service,
    calls::{self, AgentHeader, CallContext, Presented},
    grants::{self, NewToken},
};

use crate::support::{Caller, World};

pub struct Client {
    pub service: Service,
    presented: Presented,
}

impl World {
    pub async fn client(&self, person: &Caller, endpoint: Endpoint, agent: Option<AgentId>) -> Client {
        let mut new = NewToken::new("Assistant", endpoint);
        new.choices.agent = agent;
        let token = grants::create_token(&person.cx().await, new).await.unwrap().into();
        let presented = Presented { token, resource: endpoint.into(), session: None, header: AgentHeader::Absent };
        Client { service: self.installation.service.clone(), presented }
    }
}

impl Client {
    /// The context of a new request.
    pub async fn call(&self) -> CallContext {
        calls::resolve(&self.service, &self.presented).await.unwrap().unwrap().in_tenant().unwrap()
    }
}

#[track_caller]
pub fn assert_refused<T>(result: plure_service::Result<T>, words: &str) {
    let reason = result.err().expect("expected a refusal").to_string();
    assert!(reason.contains(words), "{reason}");
}
