//! What an operation says about itself.

use plure_domain::{
    AgentId, Keyed, TenantId, UserId,
    audit::{Action, ObjectKind, Outcome, RESULT_LIMIT, mask_secrets},
    draft::Subject,
};
use serde::Serialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::{Millis, store};

/// The name is stored with each row, so that it survives the account.
#[derive(Clone, Debug)]
pub struct Actor {
    pub id: Option<UserId>,
    pub name: String,
    pub is_staff: bool,
}

impl Actor {
    /// The server itself, as when the trash is emptied.
    pub fn server() -> Self {
        Self { id: None, name: "Admin Center".to_owned(), is_staff: false }
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    action: Action,
    outcome: Outcome,
    kind: ObjectKind,
    id: Option<Uuid>,
    name: String,
    details: Map<String, Value>,
}

impl Event {
    pub fn new(action: Action, kind: ObjectKind, id: impl Into<Option<Uuid>>, name: &str) -> Self {
        Self { action, outcome: Outcome::Done, kind, id: id.into(), name: name.to_owned(), details: Map::new() }
    }

    pub fn of_subject(action: Action, subject: Subject, name: &str) -> Self {
        let kind = match subject {
            Subject::Agent(_) => ObjectKind::Agent,
            Subject::Skill(_) => ObjectKind::Skill,
            Subject::Import(_) => ObjectKind::Import,
        };
        Self::new(action, kind, subject.id(), name)
    }

    pub fn of_tenant(action: Action, tenant: &store::tenant::Model) -> Self {
        Self::new(action, ObjectKind::Tenant, tenant.id.0, &tenant.name)
    }

    pub fn change(self, before: impl Serialize, after: impl Serialize) -> Self {
        self.detail("before", before).detail("after", after)
    }

    /// For what did not end as `Done`.
    pub fn ending(self, outcome: Outcome, reason: &str) -> Self {
        Self { outcome, ..self.detail("reason", &reason[..reason.floor_char_boundary(RESULT_LIMIT)]) }
    }

    pub fn detail(self, name: &str, value: impl Serialize) -> Self {
        self.holding(name, serde_json::json!(value))
    }

    /// A detail that is JSON already, and so need not be copied.
    pub fn holding(mut self, name: &str, value: Value) -> Self {
        self.details.insert(name.to_owned(), value);
        self
    }

    /// A row that [`super::append`] has yet to number and seal.
    pub fn into_row(self, tenant_id: TenantId, actor: &Actor, at: Millis) -> store::audit_row::Model {
        let mut details = Value::Object(self.details);
        mask_secrets(&mut details);
        store::audit_row::Model {
            tenant_id,
            seq: 0,
            at,
            actor_id: actor.id,
            actor_name: storable(&actor.name),
            by_staff: actor.is_staff,
            action: self.action.key().to_owned(),
            outcome: self.outcome.key().to_owned(),
            object_kind: self.kind.key().to_owned(),
            object_id: self.id,
            object_name: storable(&self.name),
            agent_id: self.id.filter(|_| self.kind == ObjectKind::Agent).map(AgentId),
            client: None,
            details: details.to_string(),
            hash: String::new(),
        }
    }
}

/// PostgreSQL's text cannot hold a NUL, so a name shows its symbol. Details are JSON, which keeps it as an escape.
pub(super) fn storable(name: &str) -> String {
    name.replace('\0', "␀")
}
