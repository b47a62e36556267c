//! Endpoints, and the areas of each to which a role gives a level.

use std::borrow::Cow;

use crate::{Keyed, Message, keyed, msg};

keyed! {
    pub enum Endpoint {
        Bc = "bc" => msg!("Business Central"),
        Crm = "crm" => msg!("Dynamics 365 CRM"),
        Mcp = "mcp" => msg!("Other MCP servers"),
    }
}

keyed! {
    /// Ordered: Write includes Read.
    pub enum Level {
        None = "none" => msg!("None"),
        Read = "read" => msg!("Read"),
        Write = "write" => msg!("Write"),
    }
}

/// In the order in which areas are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AreaKind {
    /// A Business Central section. It is also a built-in skill.
    Section,
    /// A group of CRM tables, or one that an administrator added.
    Tables,
    /// Another MCP server.
    Server,
    /// Set by Business Central roles alone, and counted on every endpoint.
    Authoring,
    /// Set by every role, for its own endpoint.
    Common,
}

#[derive(Clone, Debug)]
pub struct Area {
    pub key: Cow<'static, str>,
    pub kind: AreaKind,
    label: Message,
}

pub const AI_AGENTS: &str = "ai_agents";
pub const SKILLS: &str = "skills";
pub const MEMORY: &str = "memory";
pub const EMAIL: &str = "email";

const fn area(key: &'static str, kind: AreaKind, label: Message) -> Area {
    Area { key: Cow::Borrowed(key), kind, label }
}

/// The built-in ones. A tenant's catalog has its own as well.
pub static AREAS: [Area; 26] = {
    use AreaKind::*;
    [
        area("bc_sales", Section, msg!("Sales")),
        area("bc_customers", Section, msg!("Customers")),
        area("bc_purchases", Section, msg!("Purchases")),
        area("bc_vendors", Section, msg!("Vendors")),
        area("bc_payments", Section, msg!("Payments")),
        area("bc_finance", Section, msg!("Finance")),
        area("bc_items", Section, msg!("Items")),
        area("bc_inventory", Section, msg!("Inventory")),
        area("bc_projects", Section, msg!("Projects")),
        area("bc_employees", Section, msg!("Employees")),
        area("bc_wms_receipts", Section, msg!("Warehouse receipts")),
        area("bc_wms_shipments", Section, msg!("Warehouse shipments")),
        area("bc_wms_putaways", Section, msg!("Put-aways")),
        area("bc_wms_picks", Section, msg!("Picks")),
        area("bc_wms_movements", Section, msg!("Movements")),
        area("bc_wms_counts", Section, msg!("Counts")),
        area("crm_accounts", Tables, msg!("Accounts and contacts")),
        area("crm_leads", Tables, msg!("Leads")),
        area("crm_opportunities", Tables, msg!("Opportunities")),
        area("crm_cases", Tables, msg!("Cases")),
        area("crm_activities", Tables, msg!("Activities")),
        area("crm_marketing", Tables, msg!("Marketing")),
        area(AI_AGENTS, Authoring, msg!("AI agents")),
        area(SKILLS, Authoring, msg!("Skills")),
        area(MEMORY, Common, msg!("Memory")),
        area(EMAIL, Common, msg!("Email")),
    ]
};

impl Area {
    /// One that a tenant's connection adds, under the name that its administrator gave.
    pub fn own(key: String, kind: AreaKind, name: &str) -> Self {
        Self { key: key.into(), kind, label: Message::verbatim(name) }
    }

    /// Among the built-in ones.
    pub fn find(key: &str) -> Option<&'static Area> {
        AREAS.iter().find(|area| area.key == key)
    }

    pub fn of_kind(kind: AreaKind) -> impl Iterator<Item = &'static Area> {
        AREAS.iter().filter(move |area| area.kind == kind)
    }

    pub fn label(&self) -> Message {
        self.label.clone()
    }

    /// Whether it holds the customer's records, as opposed to being a feature of this product.
    pub fn holds_records(&self) -> bool {
        matches!(self.kind, AreaKind::Section | AreaKind::Tables | AreaKind::Server)
    }

    /// The endpoint whose roles decide this area for calls on `endpoint`, if it counts there at all.
    pub fn decided_by(&self, endpoint: Endpoint) -> Option<Endpoint> {
        match (self.kind, endpoint) {
            (AreaKind::Authoring, _) => Some(Endpoint::Bc),
            (AreaKind::Common, _)
            | (AreaKind::Section, Endpoint::Bc)
            | (AreaKind::Tables, Endpoint::Crm)
            | (AreaKind::Server, Endpoint::Mcp) => Some(endpoint),
            _ => None,
        }
    }
}

impl PartialEq for Area {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Endpoint {
    pub fn path(self) -> String {
        format!("/{}", self.key())
    }
}
