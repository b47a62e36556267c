//! Passing a call on to its server, and the answer back as it is.

use std::sync::Arc;

use futures_util::FutureExt;
use plure_connectors::mcp::{self, Request};
use plure_domain::{ConnectionId, Message, connection::upstream::Auth, msg, upstream::Definition};
use plure_service::{
    calls::{CallContext, Caller, Progress},
    connections::Credential,
    upstream::Keeper,
};
use serde_json::{Map, Value, json};

use super::{
    link::{Fault, Link, Links},
    sign_in,
};
use crate::{Effect, Output, Refusal, Reply, Tool, Write, tool::Step};

/// What all calls of one tool share.
struct Remote {
    links: Arc<Links>,
    connection: ConnectionId,
    definition: Arc<Definition>,
    is_read: bool,
}

struct Call {
    remote: Arc<Remote>,
    context: CallContext,
    stored: Arc<Credential>,
    link: Arc<Link>,
    keeper: Keeper,
}

pub fn tool(
    links: &Arc<Links>,
    connection: ConnectionId,
    name: &str,
    definition: &Arc<Definition>,
    is_read: bool,
) -> Tool {
    let remote = Arc::new(Remote { links: links.clone(), connection, definition: definition.clone(), is_read });
    let handler = move |caller: &Caller, arguments: &Value| {
        Ok(start(remote.clone(), caller.in_tenant()?, arguments.clone()).boxed())
    };
    let texts = [name, &definition.title, &definition.description].map(|text| text.to_owned().into());
    let effect = if is_read { Effect::Reads } else { Effect::Sends };
    let mut tool = Tool::untyped(texts, effect, definition.input_schema.clone(), handler);
    (tool.output_schema, tool.relayed) = (definition.output_schema.clone(), Some(definition.clone()));
    tool
}

async fn start(remote: Arc<Remote>, context: CallContext, arguments: Value) -> Reply<Step> {
    let id = remote.connection;
    if let Some(disabled) = context.policy().connection(id).filter(|connection| connection.disabled) {
        let name = disabled.name();
        return Err(Refusal::new(format!("An administrator has disabled the connection “{name}”. Tell the user.")));
    }
    let stored = context.credential(id).await?;
    let (link, keeper) =
        (remote.links.of(&stored, context.person().id)?, Keeper::of_call(&context, &stored.connection));
    let call = Call { remote: remote.clone(), context, stored, link, keeper };
    if remote.is_read {
        return call.send(arguments).await.map(Step::Output);
    }
    // Or an administrator would be asked to approve what cannot be sent.
    if let Err(fault) = call.link.credential(&call.keeper, None).await {
        return Err(call.refusal(fault).await);
    }
    Ok(Step::Write(Write {
        connection: Some(id),
        summary: Message::verbatim(
            Some(remote.definition.summary()).filter(|it| !it.is_empty()).unwrap_or(remote.definition.name.clone()),
        ),
        company: None,
        // An approval is for the tool as it was defined then.
        version: Some(remote.definition.digest.clone()),
        present: None,
        send: call.send(arguments).boxed(),
    }))
}

impl Call {
    async fn send(self, arguments: Value) -> Reply<Output> {
        let (definition, context) = (&self.remote.definition, &self.context);
        let request = Request {
            method: "tools/call",
            params: Map::from_iter([("name".into(), definition.name.as_str().into()), ("arguments".into(), arguments)]),
            schema: Some(&definition.input_schema),
            wants_progress: context.wants_progress(),
            is_repeatable: self.remote.is_read,
            keep_turn: &|turn| context.keep_to_the_end(turn),
        };
        let listener = |method: &str, news: &Value| match (method, news["progress"].as_f64()) {
            ("notifications/progress", Some(progress)) => {
                let message = news["message"].as_str().map(str::to_owned);
                context.report(Progress { progress, total: news["total"].as_f64(), message });
            }
            (mcp::TOOLS_CHANGED, _) => self.remote.links.notices.give(self.remote.connection),
            _ => {}
        };
        let result = match self.link.ask(&self.keeper, &request, &listener).await {
            Ok(result) if result.get("resultType").is_none_or(|kind| kind == "complete") => result,
            Ok(_) => {
                let name = self.stored.connection.name();
                return Err(Refusal::Failed(format!(
                    "The server “{name}” asks for input in mid-call, which cannot be passed on."
                )));
            }
            Err(Fault::Server(mcp::Error::Refused(error))) => as_result(&error),
            Err(fault) => return Err(self.refusal(fault).await),
        };
        context.note_health(self.remote.connection, Ok(())).await;
        Ok(Output::Whole(result))
    }

    async fn refusal(&self, fault: Fault) -> Refusal {
        let connection = &self.stored.connection;
        let (name, is_personal) =
            (connection.name(), connection.mcp().is_some_and(|it| it.auth == Auth::PersonalOAuth));
        let (problem, may_have_acted) = match fault {
            Fault::Ours(error) => return error.into(),
            Fault::NotSignedIn if is_personal => {
                let link = sign_in::link(&self.remote.links.outside, self.context.op(), connection.id);
                return Refusal::new(format!(
                    "The user has to sign in to “{name}” first. Give them this link, and call again once they have: {link}"
                ));
            }
            Fault::NotSignedIn => (msg!("An administrator has to sign in to the server, under Connections."), false),
            Fault::Credential(cause) => (msg!("There is no usable credential: {cause}.", cause = cause), false),
            Fault::Server(error) => (error.message(), error.may_have_acted()),
        };
        self.context.note_health(connection.id, Err(problem.clone())).await;
        match may_have_acted && !self.remote.is_read {
            true => Refusal::Unknown(format!(
                "Outcome unknown at “{name}”. {problem} Check whether the change was made before asking again."
            )),
            false => Refusal::Failed(format!("The call to “{name}” failed. {problem}")),
        }
    }
}

/// A protocol error of the server's becomes a failed result that holds all of it. Passed on as our own, its code
/// would tell the client that something was wrong with its request to us.
fn as_result(error: &Value) -> Value {
    let texts = [error["message"].as_str().unwrap_or_default().to_owned(), json!({"error": error}).to_string()];
    json!({"isError": true, "content": texts.map(|text| json!({"type": "text", "text": text}))})
}
