//! The one path of a resolved call: decide, execute, record. No answer leaves before its record is durable.

use std::{mem::take, panic::AssertUnwindSafe, time::Instant};

use futures_util::FutureExt;
use plure_domain::{WriteId, audit::Action, tools::SELECT_TENANT};
use plure_service::{
    Error,
    calls::{Caller, Ending, Record},
};
use serde_json::{Map, Value};

use crate::{Output, Refusal, Reply, Tool, Toolbox, tool::Step, upstream::why_not_offered};

pub(crate) const NOT_RECORDING: &str =
    "This server cannot write its audit log just now, so it refuses every call. Try again later.";
const NOT_RECORDED: &str = "This server could not write the call to its audit log, so the result is withheld. \
    If the call changes something, check whether it did before repeating it.";

#[derive(Debug)]
pub enum Answer {
    /// Another server's output may be an error.
    Done(Output),
    /// A write that waits for approval, and what to tell the client.
    Held { write: WriteId, result: Value },
    /// What went wrong, and what to do next.
    Refused(String),
    /// This endpoint has no such tool or resource.
    Unknown(String),
}

impl Toolbox {
    /// Run it to its end even if the client leaves, or what it did may go unrecorded.
    pub async fn call(&self, caller: &Caller, name: &str, arguments: Map<String, Value>) -> Answer {
        let tool = self.tool(caller, name);
        let tool = tool.as_deref();
        let tenant = tool.map_or(Ok(()), |tool| check_tenant(tool, caller, &arguments));
        // What is meant for another tenant must not be left in this one's log.
        let is_for_elsewhere = name == SELECT_TENANT || tenant.is_err();
        let for_log = Value::Object(if is_for_elsewhere { Map::new() } else { arguments.clone() });
        let work = tool.map(|tool| async {
            tenant?;
            execute(tool, caller, arguments).await
        });
        let unknown = "There is no such tool on this endpoint. List the tools again.";
        let work = work.ok_or_else(|| why_not_offered(caller, name).unwrap_or(unknown));
        self.run(caller, Action::ToolCalled, name, for_log, work).await
    }

    /// A resource's text is read on the same path as a tool is called.
    pub async fn read(&self, caller: &Caller, uri: &str) -> Answer {
        let work = self.resources.iter().find(|resource| resource.uri(caller) == uri);
        let work = work.filter(|resource| caller.endpoint_has(resource.tool)).map(|resource| async {
            caller.decide(resource.tool)?;
            Ok(Answer::Done(Output::Structured((resource.reader)(caller)?.await?.into())))
        });
        let work = work.ok_or("There is no such resource on this endpoint. List the resources again.");
        self.run(caller, Action::ResourceRead, uri, Map::new().into(), work).await
    }

    async fn run(
        &self,
        caller: &Caller,
        action: Action,
        name: &str,
        mut arguments: Value,
        work: Result<impl Future<Output = Reply<Answer>>, &str>,
    ) -> Answer {
        if !caller.can_record() {
            return Answer::Refused(NOT_RECORDING.to_owned());
        }
        let started = Instant::now();
        let (answer, mut ending) = match (self.rate.admit(caller), work) {
            (Err(limit), _) => {
                // Or a flood would still fill the log with its arguments.
                arguments = Map::new().into();
                conclude(Err(limit.into()))
            }
            (Ok(()), Err(unknown)) => (Answer::Unknown(unknown.to_owned()), Ending::Refused(unknown.to_owned())),
            (Ok(()), Ok(work)) => conclude(guarded(name, work).await),
        };
        // A tenant's administrators are not told which other tenants a person works in.
        match &mut ending {
            Ending::Done(Value::Object(result)) if name == SELECT_TENANT => result.clear(),
            Ending::Done(Value::Object(result)) if caller.tenant().is_some() => _ = result.shift_remove("tenants"),
            _ => {}
        }
        // By name alone: a secret is no less one for having been sent to the wrong endpoint.
        if let Some(Tool { mask, .. }) = self.tools.iter().find(|tool| tool.name == name).map(|tool| &**tool) {
            mask(&mut arguments);
            // A refusal may quote the argument that it is about.
            if let Ending::Refused(reason) = &mut ending {
                let mut text = Value::from(take(reason));
                mask(&mut text);
                *reason = text.as_str().unwrap_or_default().to_owned();
            }
        }
        match caller.record(Record { action, name, arguments, ending, duration: started.elapsed() }).await {
            Ok(()) => answer,
            Err(_) => Answer::Refused(NOT_RECORDED.to_owned()),
        }
    }
}

/// A handler's panic fails its own call alone.
pub(crate) async fn guarded<T>(what: &str, work: impl Future<Output = Reply<T>>) -> Reply<T> {
    let panicked = |_| Err(Error::Internal(format!("{what} panicked")).into());
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(panicked)
}

async fn execute(tool: &Tool, caller: &Caller, mut arguments: Map<String, Value>) -> Reply<Answer> {
    // On `/super` it is the tool's own argument.
    if tool.effect.is_write() && caller.tenant().is_some() {
        arguments.shift_remove(tool.tenant_argument());
    }
    let mut arguments = Value::Object(arguments);
    match tool.start(caller, &arguments)?.await? {
        Step::Output(output) => Ok(Answer::Done(output)),
        Step::Write(write) => write.settle(tool, caller, arguments.as_object_mut().map(take).unwrap_or_default()).await,
    }
}

/// Two conversations may share a grant, and one may have switched its tenant under the other.
fn check_tenant(tool: &Tool, caller: &Caller, arguments: &Map<String, Value>) -> Reply<()> {
    let Some(slug) = caller.tenant().filter(|_| tool.effect.is_write()).map(|tenant| &tenant.slug) else {
        return Ok(());
    };
    let problem = match arguments.get(tool.tenant_argument()) {
        None if caller.tenants().len() == 1 => return Ok(()),
        Some(named) if named == slug.as_str() => return Ok(()),
        None => "this client works in several tenants, so each write must name its own.",
        Some(_) => "that is not the active tenant, so nothing was done.",
    };
    let advice = format!("The active one is `{slug}`. Name it, or call `select_tenant` first to work in another.");
    Err(Refusal::argument(tool.tenant_argument(), problem).then(&advice))
}

fn conclude(reply: Reply<Answer>) -> (Answer, Ending) {
    let (reason, ending): (_, fn(String) -> Ending) = match reply {
        Ok(answer) => {
            let ending = match &answer {
                Answer::Done(output) if output.is_error() => Ending::Failed(output.text()),
                Answer::Done(output) => Ending::Done(output.clone().into()),
                Answer::Held { result, .. } => Ending::Waiting(result.clone()),
                Answer::Refused(reason) | Answer::Unknown(reason) => Ending::Refused(reason.clone()),
            };
            return (answer, ending);
        }
        Err(Refusal::Refused(reason)) => (reason, Ending::Refused),
        Err(Refusal::Failed(reason)) => (reason, Ending::Failed),
        Err(Refusal::Unknown(reason)) => (reason, Ending::Unknown),
        Err(Refusal::Internal(error)) => (error.report("a call failed"), Ending::Failed),
    };
    (Answer::Refused(reason.clone()), ending(reason))
}
