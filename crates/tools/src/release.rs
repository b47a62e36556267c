//! Releasing an approved write, and the tool by which its client learns the outcome.

use std::{sync::Arc, time::Duration};

use plure_domain::{
    Keyed, WriteId, msg,
    tools::WRITE_RESULT,
    writes::{Verdict, WriteState},
};
use plure_service::{
    Error, OpContext, Result,
    calls::{CallContext, Caller},
    writes::{self, Ending, Release},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::{Effect, Refusal, Reply, Tool, Toolbox, Write, path::guarded, tool::Step, write::why_no_writes};

/// Clients give up at 45 to 60 seconds.
const LONGEST_WAIT: u64 = 40;
const POLL_EVERY: Duration = Duration::from_millis(500);

impl Toolbox {
    /// Approves a write and sends it. That goes on to its end even if the approver leaves.
    pub async fn release(self: &Arc<Self>, cx: &OpContext, id: WriteId) -> Result<WriteState> {
        let (toolbox, cx) = (self.clone(), cx.clone());
        let sending = tokio::spawn(async move { toolbox.send_approved(&cx, id).await });
        sending.await.map_err(|error| Error::Internal(error.to_string()))?
    }

    async fn send_approved(&self, cx: &OpContext, id: WriteId) -> Result<WriteState> {
        let write =
            match guarded("the plan of an approved write", self.plan_again(writes::for_release(cx, id).await?)).await {
                Ok(write) => write,
                Err(Refusal::Refused(reason)) => {
                    return writes::cancel(cx, id, &reason).await.map(|()| WriteState::Cancelled);
                }
                Err(Refusal::Failed(cause) | Refusal::Unknown(cause)) => {
                    return Err(Error::refused(msg!(
                        "Nothing was sent, and the write still waits. {cause}",
                        cause = cause
                    )));
                }
                Err(Refusal::Internal(error)) => return Err(error),
            };
        writes::begin_sending(cx, id).await?;
        let ending = match guarded("an approved write", write.send).await {
            Ok(output) if output.is_error() => Ending::Failed(output.text(), Some(output.into())),
            Ok(output) => Ending::Done(output.into()),
            Err(Refusal::Refused(reason) | Refusal::Failed(reason)) => Ending::Failed(reason, None),
            Err(Refusal::Unknown(reason)) => Ending::Unknown(reason),
            Err(Refusal::Internal(error)) => Ending::Unknown(error.report("an approved write failed")),
        };
        writes::conclude(cx, id, ending).await
    }

    /// Every check of the call, as things stand now.
    async fn plan_again(&self, Release { tool, request, caller }: Release) -> Reply<Write> {
        let caller = caller.ok_or_else(|| Refusal::new("The client that asked for it is no longer connected."))?;
        let tool = self.tool(&caller, &tool).ok_or_else(|| Refusal::new("Its tool is no longer offered."))?;
        let Step::Write(write) = tool.start(&caller, &request.arguments.into())?.await? else {
            return Err(Refusal::new("Its tool no longer writes."));
        };
        if write.verdict(&caller)? == Verdict::Refuse {
            Err(Refusal::new(why_no_writes(caller.mandate())))
        } else if write.company != request.company {
            Err(Refusal::new("It would now go to another company than the one that it was asked for."))
        } else if write.version != request.version {
            Err(Refusal::new("The record has changed since the write was asked for. Read it again, and ask anew."))
        } else {
            Ok(write)
        }
    }
}

pub fn register(toolbox: &mut Toolbox) {
    let description = "Gives the outcome of a write that answered `waiting_for_approval`: whether an administrator \
        has decided, and what the system answered. It never sends anything.";
    let tool = Tool::new(WRITE_RESULT, "Outcome of a waiting write", Effect::Reads, description, outcome);
    toolbox.add(tool.withheld_when(why_no_outcomes));
}

fn why_no_outcomes(caller: &Caller) -> Option<&'static str> {
    let is_connected = |call: CallContext| call.policy().connections.iter().any(|it| it.endpoint() == call.endpoint());
    match caller.run() {
        Some(_) => Some("A run waits for its writes by itself, and is then told their outcome."),
        None if caller.in_tenant().is_ok_and(is_connected) => None,
        None => Some("This endpoint has no connection, so no write can be waiting."),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Which {
    write_id: uuid::Uuid,
    /// How long to wait for a decision, at most 40. By default it answers at once.
    wait_seconds: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Outcome {
    /// `waiting`, `sending`, `done`, `failed`, `unknown`, `rejected`, `expired` or `cancelled`.
    status: &'static str,
    message: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// What the system answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<serde_json::Map<String, Value>>,
}

async fn outcome(call: CallContext, Which { write_id, wait_seconds }: Which) -> Reply<Outcome> {
    let deadline = Instant::now() + Duration::from_secs(wait_seconds.unwrap_or(0).min(LONGEST_WAIT));
    loop {
        let writes::Outcome { state, reason, result } = writes::outcome_for(&call, WriteId(write_id)).await?;
        if state.is_settled() || Instant::now() + POLL_EVERY > deadline {
            let (reason, result) = (reason.map(|it| it.to_string()), result.and_then(|it| it.as_object().cloned()));
            return Ok(Outcome { status: state.key(), message: meaning_of(state), reason, result });
        }
        sleep(POLL_EVERY).await;
    }
}

/// What a write's state means, in words for a model.
pub fn meaning_of(state: WriteState) -> &'static str {
    match state {
        WriteState::Waiting => "No administrator has decided yet. Nothing has been changed. Ask again later.",
        WriteState::Sending => "It was approved, and is being sent. Ask again in a moment.",
        WriteState::Done => "It was approved and done.",
        WriteState::Failed => {
            "It was approved, and ended with the error in `reason`. Check what was changed, if anything, before asking again."
        }
        WriteState::Unknown => {
            "Outcome unknown: it was sent, and the answer was lost. Check whether it happened before asking again."
        }
        WriteState::Rejected => {
            "An administrator rejected it. Nothing was changed. Do not ask again unless the user does."
        }
        WriteState::Expired => "Nobody decided on it in time. Nothing was changed.",
        WriteState::Cancelled => "It was cancelled before it was sent. Nothing was changed.",
    }
}
