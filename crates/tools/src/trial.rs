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
        let outcome = checks.iter().try_for_each(|Check { step, outcome }| {
            let at_step =
                |problem| Message::plain("{step}: {problem}").with("step", step.clone()).with("problem", problem);
            outcome.clone().map(drop).map_err(at_step)
        });
        connections::note_test(cx, id, outcome).await?;
        Ok(checks)
    }
}
