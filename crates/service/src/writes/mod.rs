//! Writes that wait for an administrator. Each is sent at most once, exactly as it was asked for.

mod decide;
mod hold;
mod read;

pub use decide::{Ending, Release, begin_sending, cancel, conclude, for_release, reject, sweep};
pub(crate) use decide::{cancel_of_deactivated, cancel_where};
pub use hold::hold;
use plure_domain::{
    AgentId, Message, TenantId, WriteId,
    audit::{Action, ObjectKind},
    grant::Resource,
    writes::{Mandate, VALID_HOURS, WriteState},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    DAY, HOUR, MINUTE,
    store::{held_write, prelude::*},
};

pub use read::{Detail, Outcome, Summary, get, list, outcome_for, outcome_of, waiting};

/// A write that is still being sent after this long was cut off with its server.
const SENDING_LIMIT: Millis = 10 * MINUTE;
/// From when it was asked for. The audit log keeps its story.
const KEPT_FOR: Millis = 30 * DAY;
/// For this long after any of its audit rows, a write can still be opened. The last of them comes as it expires.
pub const OUTLIVES_ITS_ROWS: Millis = KEPT_FOR - VALID_HOURS * HOUR;

/// Through what a write was asked for. The names are those of that moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub resource: Resource,
    pub agent: Option<AgentId>,
    pub agent_name: Option<String>,
    pub pin: Option<AgentId>,
    pub client: String,
    pub mandate: Mandate,
    /// `None` for an email.
    pub connection_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub arguments: Map<String, Value>,
    pub company: Option<String>,
    /// Of the record that it changes.
    pub version: Option<String>,
    /// That record's values.
    pub present: Option<Value>,
}

fn of_tenant(tenant: TenantId) -> sea_orm::Select<held_write::Entity> {
    held_write::Entity::find().filter(held_write::Column::TenantId.eq(tenant))
}

fn is_waiting(now: Millis) -> Condition {
    Condition::all()
        .add(held_write::Column::State.eq(Key(WriteState::Waiting)))
        .add(held_write::Column::ExpiresAt.gt(now))
}

/// Time alone changes a state, whether or not a sweep has stored that yet.
fn state_at(stored: WriteState, expires_at: Millis, decided_at: Option<Millis>, now: Millis) -> WriteState {
    match stored {
        WriteState::Waiting if expires_at <= now => WriteState::Expired,
        WriteState::Sending if decided_at.is_some_and(|at| at + SENDING_LIMIT <= now) => WriteState::Unknown,
        state => state,
    }
}

impl held_write::Model {
    fn state_at(&self, now: Millis) -> WriteState {
        state_at(self.state.0, self.expires_at, self.decided_at, now)
    }
}

fn event(action: Action, id: WriteId, summary: &Message) -> Event {
    Event::new(action, ObjectKind::Write, id.0, &summary.to_string())
}
