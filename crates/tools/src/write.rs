//! A write to the outside: planned first, then refused, held for approval, or recorded and sent once.

use std::time::Duration;

use futures_util::future::BoxFuture;
use plure_domain::{
    ConnectionId, Message, WriteId,
    audit::Action,
    connection::WriteMode,
    tools::WRITE_RESULT,
    writes::{Mandate, VALID_HOURS, Verdict, WriteKind},
};
use plure_service::{
    calls::{Caller, Ending, Record},
    writes::{self, Request},
};
use serde_json::{Map, Value, json};

use crate::{Answer, Output, Refusal, Reply, Tool, path::NOT_RECORDING};

/// What a writing tool would do. Making one changes nothing.
pub struct Write {
    /// `None` for an email.
    pub connection: Option<ConnectionId>,
    /// One line for an approver, such as "Change the sales order 101005".
    pub summary: Message,
    /// An approval holds only for this company, and for this version of the record.
    pub company: Option<String>,
    pub version: Option<String>,
    /// The record's values now, for an update or a deletion.
    pub present: Option<Value>,
    /// It does nothing until it is polled. It gives [`Refusal::Unknown`] if the write may have happened.
    pub send: BoxFuture<'static, Reply<Output>>,
}

impl Write {
    pub(crate) fn verdict(&self, caller: &Caller) -> Reply<Verdict> {
        let call = caller.in_tenant()?;
        let mode = |id| call.policy().connection(id).map_or(WriteMode::Approval, |it| it.definition.writes);
        Ok(caller.mandate().verdict(self.connection.map_or(WriteKind::Email, |id| WriteKind::Record(mode(id)))))
    }

    pub(crate) async fn settle(self, tool: &Tool, caller: &Caller, arguments: Map<String, Value>) -> Reply<Answer> {
        match self.verdict(caller)? {
            Verdict::Refuse => Err(Refusal::new(why_no_writes(caller.mandate()))),
            Verdict::Hold => {
                let Self { connection, summary, company, version, present, .. } = self;
                let request = Request { arguments, company, version, present };
                let write = writes::hold(&caller.in_tenant()?, &tool.name, connection, summary, request).await?;
                Ok(Answer::Held { write, result: waiting(write) })
            }
            Verdict::Go => {
                // An email is recorded by the operation that clears it.
                if self.connection.is_some() {
                    let (mut arguments, ending) = (arguments.into(), Ending::Done(Value::Null));
                    (tool.mask)(&mut arguments);
                    let (action, name, duration) = (Action::WriteSending, &*tool.name, Duration::ZERO);
                    let recorded = caller.record(Record { action, name, arguments, ending, duration }).await;
                    recorded.map_err(|_| Refusal::new(NOT_RECORDING))?;
                }
                self.send.await.map(Answer::Done)
            }
        }
    }
}

fn waiting(write: WriteId) -> Value {
    let message = format!(
        "Nothing has been changed yet: this write waits for an administrator's approval, for up to {VALID_HOURS} hours. \
        Tell the user, and do not send it again. Call `{WRITE_RESULT}` with this `writeId` for the outcome."
    );
    json!({"status": "waiting_for_approval", "writeId": write, "message": message})
}

pub(crate) fn why_no_writes(mandate: Mandate) -> &'static str {
    match mandate {
        Mandate::Triggered { .. } => {
            "This run's trigger denies writes, so nothing was changed. Say in your report what you would have done."
        }
        _ => "This run only reads, so nothing was changed or sent. Say in your report what you would have done.",
    }
}
