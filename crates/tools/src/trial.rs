//! `Test connection`: the steps of reaching a system, up to the first that fails.

use plure_domain::{ConnectionId, Message, connection::Target};
use plure_service::{OpContext, Result, connections};

use crate::Toolbox;

#[derive(Clone, Debug)]
pub struct Check {
    pub step: Message,
    /// What was found, or what went wrong and how to put it right.
    pub outcome: Result<Message, Message>,
}

impl Toolbox {
    /// It changes nothing in the system, and its outcome becomes the connection's health.
    pub async fn test_connection(&self, cx: &OpContext, id: ConnectionId) -> Result<Vec<Check>> {
        let credential = connections::credential(cx, id).await?;
        let checks: Vec<Check> = match &credential.connection.definition.target {
            Target::BusinessCentral(_) | Target::Dataverse(_) => self.test_erp(&credential).await?,

            Target::Mcp(_) => self.read_server(cx, id).await?.checks(),
        };
        let failure =
            checks.iter().find_map(|check| Some(format!("{}: {}", check.step, check.outcome.as_ref().err()?)));
        connections::note_test(cx, id, failure.as_deref().map_or(Ok(()), Err)).await?;
        Ok(checks)
    }
}
