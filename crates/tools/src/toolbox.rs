//! The registry: every tool that has a handler, and every resource.

use std::sync::Arc;

use plure_connectors::{http, smtp::Mailer};
use plure_service::calls::RateLimit;

use crate::{Resource, Tool, upstream::Servers};

/// What handlers reach the outside through.
#[derive(Clone, Default)]
pub struct Outside {
    pub http: http::Client,
    pub mailer: Option<Arc<Mailer>>,
    /// For links in answers.
    pub public_url: String,
}

#[derive(Default)]
pub struct Toolbox {
    pub outside: Outside,
    pub(crate) erp: Arc<crate::erp::Systems>,
    pub(crate) tools: Vec<Arc<Tool>>,
    pub(crate) servers: Servers,
    pub(crate) resources: Vec<Resource>,
    pub(crate) rate: RateLimit,
}

impl Toolbox {
    /// Tools are offered in this order.
    pub fn new(outside: &Outside, rate: RateLimit) -> Self {
        let mut toolbox = Self { outside: outside.clone(), servers: Servers::new(outside), rate, ..Self::default() };
        crate::agents::register(&mut toolbox);
        crate::hand_off::register(&mut toolbox);
        crate::delegation::register(&mut toolbox);
        crate::staff::register(&mut toolbox);
        crate::erp::register(&mut toolbox);
        crate::release::register(&mut toolbox);
        crate::memory::register(&mut toolbox);
        crate::skills::register(&mut toolbox);
        crate::knowledge::register(&mut toolbox);
        crate::email::register(&mut toolbox, outside);
        crate::proposals::register(&mut toolbox, outside);
        crate::management::register(&mut toolbox);

        toolbox
    }

    pub fn limits(&self) -> &RateLimit {
        &self.rate
    }

    pub(crate) fn add(&mut self, tool: Tool) {
        self.tools.push(tool.into());
    }

    pub(crate) fn add_resource(&mut self, resource: Resource) {
        self.resources.push(resource);
    }
}
