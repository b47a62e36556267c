//! A step of the tools': a call on the path that every call takes, and what it may leave a run waiting for.

use parking_lot::Mutex;
use plure_domain::{
    RunId, WriteId,
    audit::Outcome,
    json,
    run::{Answer, CALLS_PER_REPLY, Call, CallEnding, Step, Stop, shortened},
    tools::DELEGATE,
    writes::WriteState,
};
use plure_service::{runs::Then, writes};
use plure_tools::{Answer as Given, Delegated, Output, meaning_of};
use serde_json::{Map, Value};

use super::execution::{Execution, Flow, Leave};

/// How much of a result is stored, in bytes. The model may be shown less.
const RESULT_LIMIT: usize = 200_000;
const INTERRUPTED: &str = "Outcome unknown: the server stopped while this call was under way, and it has not been \
    repeated. Check whether it happened before making it again.";

impl Execution {
    fn last_calls(&self) -> &[Call] {
        self.log.replies().next_back().map_or(&[], |(_, reply)| &reply.calls)
    }

    fn answer(&mut self, call: usize, ending: CallEnding, text: &str) {
        self.note(Step::Answered { call, answer: Answer { ending, text: shortened(text, RESULT_LIMIT) } });
    }

    pub async fn call(&mut self, call: usize) -> Flow {
        let Call { tool, arguments, .. } = self.last_calls()[call].clone();
        let too_many = || format!("At most {CALLS_PER_REPLY} calls are made for one reply. Make this one again.");
        let arguments = match if call < CALLS_PER_REPLY { read(&arguments) } else { Err(too_many()) } {
            Ok(arguments) => arguments,
            Err(refusal) => {
                self.answer(call, CallEnding::Refused, &refusal);
                return Ok(());
            }
        };
        let (caller, toolbox) = (self.caller().await?, self.runner.toolbox.clone());
        if toolbox.tool(&caller, &tool).is_some_and(|tool| tool.effect.is_write()) {
            self.note(Step::Began { call });
        }
        self.store(Then::GoOn).await?;
        // It goes on to its end whatever becomes of the run, or what it did might go unrecorded.
        let (mut calling, nothing) = (std::pin::pin!(toolbox.call(&caller, &tool, arguments)), Mutex::default());
        let given = tokio::select! {
            given = &mut calling => given,
            () = self.pulse(&nothing) => calling.await,
        };
        let output = match given {
            Given::Done(Output::Structured(result)) if tool == DELEGATE => {
                let run = result["runId"].as_str().and_then(|id| id.parse().ok()).ok_or(Stop::Internal)?;
                self.note(Step::Delegated { call, run });
                return Ok(());
            }
            Given::Held { write, .. } => {
                self.note(Step::Held { call, write });
                return Ok(());
            }
            Given::Refused(text) | Given::Unknown(text) => {
                let ending = match caller.recorded_outcome() {
                    Some(Outcome::Refused) => CallEnding::Refused,
                    Some(Outcome::Failed) | None => CallEnding::Failed,
                    Some(_) => CallEnding::Unknown,
                };
                self.answer(call, ending, &text);
                return Ok(());
            }
            Given::Done(output) => output,
        };
        self.answer(call, if output.is_error() { CallEnding::Failed } else { CallEnding::Done }, &output.text());
        Ok(())
    }

    /// A write is never made twice. A sub-agent that was started can be found again.
    pub async fn recover(&mut self, call: usize) -> Flow {
        if self.last_calls()[call].tool == DELEGATE {
            let is_known = |id: &RunId| {
                self.log.0.iter().any(|(_, step)| matches!(step, Step::Delegated { run, .. } if run == id))
            };
            let started = self.lease.children().await?.iter().map(|child| child.id).rfind(|id| !is_known(id));
            match started {
                Some(run) => self.note(Step::Delegated { call, run }),
                None => self.answer(call, CallEnding::Failed, "The server stopped before it began. Call again."),
            }
        } else {
            self.answer(call, CallEnding::Unknown, INTERRUPTED);
        }
        Ok(())
    }

    pub async fn await_write(&mut self, call: usize, write: WriteId) -> Flow {
        let writes::Outcome { state, reason, result } = writes::outcome_of(&self.runner.service, write).await?;
        let ending = match state {
            WriteState::Waiting | WriteState::Sending => return Err(Leave::Then(Then::AwaitWrite(write))),
            WriteState::Done => CallEnding::Done,
            WriteState::Failed => CallEnding::Failed,
            WriteState::Unknown => CallEnding::Unknown,
            WriteState::Rejected | WriteState::Expired | WriteState::Cancelled => CallEnding::Refused,
        };
        let reason = reason.map(|reason| reason.to_string()).unwrap_or_default();
        let result = result.map(|result| result.to_string()).unwrap_or_default();
        self.answer(call, ending, format!("{} {reason}{result}", meaning_of(state)).trim_end());
        if state == WriteState::Expired { Err(Stop::ApprovalExpired.into()) } else { Ok(()) }
    }

    pub async fn await_runs(&mut self, delegated: Vec<(usize, RunId)>) -> Flow {
        let children = self.lease.children().await?;
        if children.iter().any(|child| !child.state.is_over()) {
            return Err(Leave::Then(Then::AwaitSubAgents));
        }
        for (call, id) in delegated {
            let child = children.iter().find(|child| child.id == id).ok_or(Stop::Internal)?;
            let (ending, text) = match self.lease.report_of(child).await? {
                Some(report) => (CallEnding::Done, report),
                None => (CallEnding::Failed, format!("The sub-agent made no report. {}", Delegated::why(child))),
            };
            self.answer(call, ending, &text);
        }
        Ok(())
    }
}

fn read(arguments: &str) -> Result<Map<String, Value>, String> {
    json::read(arguments.as_bytes()).map_err(|cause| {
        format!("The arguments are not a JSON object ({cause}). Call again with ones that follow the tool's schema.")
    })
}
