//! A call's row in the audit log.
//!
//! Its object is the tool, or the resource's address. Its details are `endpoint`, `agent`, `version`, `pin` (an id),
//! `arguments`, `duration_ms`, and either `result` or `reason`. A value over its limit becomes `{"truncated": …}`.

use std::time::Duration;

use plure_domain::{
    Keyed,
    audit::{ARGUMENTS_LIMIT, Action, ObjectKind, Outcome, RESULT_LIMIT, mask_secrets},
};
use serde_json::{Value, json};

use super::{Caller, writer::Waiting};
use crate::{Result, audit::Event, secrets::digest};

/// The longest name that the protocol gives a tool.
const NAME_LIMIT: usize = 128;

pub enum Ending {
    Done(Value),
    Refused(String),
    Failed(String),
    /// A write that waits for approval, and what the client was told.
    Waiting(Value),
    /// A write that may have happened.
    Unknown(String),
}

pub struct Record<'a> {
    /// [`Action::ToolCalled`], [`Action::ResourceRead`] or [`Action::WriteSending`].
    pub action: Action,
    pub name: &'a str,
    pub arguments: Value,
    pub ending: Ending,
    pub duration: Duration,
}

impl Caller {
    /// False from a failure to write the log until it can be written again.
    pub fn can_record(&self) -> bool {
        self.service().records_calls()
    }

    /// Returns once the row is durable, together with what the call selected and counted.
    pub async fn record(&self, Record { action, name, arguments, ending, duration }: Record<'_>) -> Result<()> {
        let (outcome, field, value) = match ending {
            Ending::Done(result) => (Outcome::Done, "result", result),
            Ending::Refused(reason) => (Outcome::Refused, "reason", reason.into()),
            Ending::Failed(reason) => (Outcome::Failed, "reason", reason.into()),
            Ending::Waiting(result) => (Outcome::Waiting, "result", result),
            Ending::Unknown(reason) => (Outcome::Unknown, "reason", reason.into()),
        };
        let (agent, name) = (self.agent(), name.chars().take(NAME_LIMIT).collect::<String>());
        let event = Event::new(action, ObjectKind::Tool, None, &name)
            .detail("endpoint", self.resource().key())
            .detail("agent", agent.map(|agent| agent.name()))
            .detail("version", agent.map(|agent| agent.version))
            .detail("pin", self.pin())
            .holding("arguments", kept(arguments, ARGUMENTS_LIMIT))
            .holding(field, kept_result(value))
            .detail("duration_ms", duration.as_micros() as f64 / 1_000.0);
        let mut row = event.into_row(self.chain(), &self.actor(), self.service().now());
        (row.outcome, row.agent_id) = (outcome.key().to_owned(), agent.map(|agent| agent.id));
        row.client = Some(self.client().to_owned());

        if self.run().is_none() {
            self.service().note_a_client();
        }
        *self.0.outcome.lock() = Some(outcome);
        let effects = std::mem::take(&mut *self.0.effects.lock());
        let effects = if outcome == Outcome::Done { effects } else { Default::default() };
        let grant = &self.0.grant;
        let waiting = Waiting { row, grant: grant.id, session: grant.session.clone(), effects };
        self.service().calls.write(waiting).await
    }
}

pub fn kept_result(result: Value) -> Value {
    kept(result, RESULT_LIMIT)
}

/// Masked first: the start of a long value is text, in which no name could be found any more.
fn kept(mut value: Value, limit: usize) -> Value {
    mask_secrets(&mut value);
    let text = value.to_string();
    if text.len() <= limit {
        return value;
    }
    let start = &text[..text.floor_char_boundary(limit)];
    json!({"truncated": {"start": start, "length": text.len(), "sha256": digest(&text)}})
}
