//! Reading all of a server's tools. It is also the test of a connection, so it says how far it got.

use std::{collections::HashSet, sync::Arc, time::Duration};

use plure_connectors::mcp::{self, Request};
use plure_domain::{
    ConnectionId, Message, msg, plural,
    upstream::{Definition, TOOLS_LIMIT, Tally},
};
use plure_service::{
    Error, OpContext, Result, Service,
    connections::{self, Credential},
    upstream::{Keeper, readings},
};
use serde_json::{Value, json};

use super::link::{Fault, Link};
use crate::{Check, Toolbox};

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// Of all pages together. Every replica keeps the list in memory.
const SIZE_LIMIT: usize = 2 * mcp::REPLY_LIMIT;

/// In the order in which they are passed.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Stage {
    SignIn,
    Reach,
    Credential,
    Protocol,
    List,
}

#[derive(Debug, Default)]
pub struct Reading {
    /// Of the protocol.
    revision: String,
    tools: usize,
    pub tally: Tally,
    failure: Option<(Stage, Message)>,
}

impl Reading {
    /// If there is one, the stored list is as it was.
    pub fn problem(&self) -> Option<&Message> {
        self.failure.as_ref().map(|(_, why)| why)
    }

    pub(crate) fn checks(self) -> Vec<Check> {
        let Self { revision, tools, failure, .. } = self;
        if let Some((Stage::SignIn, why)) = failure {
            return vec![Check { step: msg!("Have a credential"), outcome: Err(why) }];
        }
        let steps = [
            (Stage::Reach, msg!("Reach the server"), msg!("Its address answers.")),
            (Stage::Credential, msg!("Be let in"), msg!("It did not ask for another credential.")),
            (Stage::Protocol, msg!("Agree on a protocol"), msg!("It speaks MCP {revision}.", revision = revision)),
            (Stage::List, msg!("Read its tools"), plural!(tools, "{count} tool", "{count} tools")),
        ];
        let check = |(stage, step, found)| match &failure {
            Some((at, why)) if *at <= stage => (*at == stage).then(|| Check { step, outcome: Err(why.clone()) }),
            _ => Some(Check { step, outcome: Ok(found) }),
        };
        steps.into_iter().filter_map(check).collect()
    }
}

enum Stop {
    At(Stage, Message),
    Ours(Error),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        let stage = match &fault {
            Fault::Server(mcp::Error::Unreachable(_)) => Stage::Reach,
            Fault::Server(mcp::Error::Opening(cause)) if !matches!(**cause, mcp::Error::Status(403)) => Stage::Protocol,
            Fault::Server(mcp::Error::Opening(_) | mcp::Error::Unauthorized | mcp::Error::Status(403)) => {
                Stage::Credential
            }
            Fault::Server(_) => Stage::List,
            _ => Stage::SignIn,
        };
        match fault {
            Fault::Ours(error) => Self::Ours(error),
            Fault::NotSignedIn => Self::At(stage, msg!("An administrator has to sign in to the server first.")),
            Fault::Credential(cause) => Self::At(stage, msg!("There is no usable credential: {cause}.", cause = cause)),
            Fault::Server(error) => Self::At(stage, error.message()),
        }
    }
}

fn unlisted(message: Message) -> Stop {
    Stop::At(Stage::List, message)
}

impl Toolbox {
    /// At an administrator's request.
    pub async fn read_server(&self, cx: &OpContext, id: ConnectionId) -> Result<Reading> {
        self.read_tools(readings::on_request(cx)?, &connections::credential(cx, id).await?).await
    }

    /// In a session of its own, since a server may keep showing an old session its old tools.
    pub(super) async fn read_tools(&self, service: &Service, stored: &Arc<Credential>) -> Result<Reading> {
        let (connection, began, mut reading) = (&stored.connection, service.now(), Reading::default());
        let (link, keeper) = (self.servers.links.fresh(stored)?, Keeper::of_readings(service, connection).await?);
        let too_slow = |_| Err(unlisted(msg!("Reading its tools took more than a minute.")));
        let listed = tokio::time::timeout(TIME_LIMIT, every_page(&link, &keeper)).await.unwrap_or_else(too_slow);
        let notifies;
        (reading.revision, notifies) = link.session.terms().unwrap_or_default();
        if !reading.revision.is_empty()
            && let Ok(credential) = link.credential(&keeper, None).await
        {
            link.session.end(&credential).await;
        }
        let recording = async {
            let listed = screened(listed?).await?;
            reading.tools = listed.len();
            readings::record(service, connection, readings::Found { began, listed, notifies }).await.map_err(|error| {
                match error {
                    Error::Invalid(mut problems) if !problems.is_empty() => unlisted(problems.0.remove(0).message),
                    other => Stop::Ours(other),
                }
            })
        };
        match recording.await {
            Ok(tally) => reading.tally = tally,
            Err(Stop::At(stage, why)) => reading.failure = Some((stage, why)),
            Err(Stop::Ours(error)) => return Err(error),
        }
        connections::note_health(service, connection.id, reading.problem().cloned().map_or(Ok(()), Err)).await;
        Ok(reading)
    }
}

async fn every_page(link: &Link, keeper: &Keeper) -> Result<Vec<Value>, Stop> {
    let (mut all, mut size, mut cursors, mut params) = (Vec::new(), 0, HashSet::new(), json!({}));
    loop {
        let mut page = link.ask(keeper, &Request::new("tools/list", params), &|_, _| {}).await?;
        size += page.to_string().len();
        let Value::Array(tools) = page["tools"].take() else {
            return Err(unlisted(msg!("Its answer has no list of tools.")));
        };
        all.extend(tools);
        if size > SIZE_LIMIT {
            return Err(unlisted(msg!("Its tools take more than 32 MiB together, which is the limit.")));
        }
        match page["nextCursor"].as_str().filter(|cursor| !cursor.is_empty()) {
            // One too many is enough for the list to be refused.
            Some(cursor) if all.len() <= TOOLS_LIMIT => {
                if !cursors.insert(cursor.to_owned()) || cursors.len() > TOOLS_LIMIT {
                    return Err(unlisted(msg!("Its pages of tools never end.")));
                }
                params = json!({"cursor": cursor});
            }
            _ => return Ok(all),
        }
    }
}

/// Off the threads that answer calls, since there may be megabytes of text.
async fn screened(listed: Vec<Value>) -> Result<Vec<Definition>, Stop> {
    let screening = move || listed.into_iter().take(TOOLS_LIMIT + 1).map(Definition::read).collect::<Result<_, _>>();
    let outcome = tokio::task::spawn_blocking(screening).await;
    outcome.map_err(|error| Stop::Ours(Error::Internal(error.to_string())))?.map_err(unlisted)
}
