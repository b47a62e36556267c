//! One call's way to its tenant's system. Every table that the call touches is checked here against its area.

use std::{collections::HashMap, sync::Arc};

use plure_connectors::erp::{self, System};
use plure_domain::{
    ConnectionId, Keyed, Message,
    area::Level,
    connection::{Connection, Target},
    erp::EntitySet,
    msg,
    odata::{Dialect, Need, Outcome, Stop, Table, Tables, quoted},
};
use plure_service::{
    Error,
    calls::{CallContext, Caller},
    connections::Credential,
};

use super::Systems;
use crate::{Refusal, Reply};

pub struct Session {
    pub call: CallContext,
    pub system: Arc<System>,
    credential: Arc<Credential>,
    loaded: HashMap<String, Arc<Table>>,
}

/// The endpoint's connection, or why its tools are withheld.
pub fn connection_of(caller: &Caller) -> Result<&Connection, &'static str> {
    match caller.connection() {
        None => Err("This tenant has not connected the system. An administrator does that under `Connections`."),
        Some(connection) if connection.disabled => Err("An administrator has disabled the connection to this system."),
        Some(connection) => Ok(connection),
    }
}

impl From<Stop> for Refusal {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Refused(reason) => Self::new(reason),
            Stop::Unloaded(table) => Error::Internal(format!("{table} was not loaded")).into(),
        }
    }
}

impl Session {
    pub async fn open(systems: &Systems, call: CallContext) -> Reply<Self> {
        let credential = call.credential(connection_of(&call).map_err(Refusal::new)?.id).await?;
        Ok(Self { system: systems.get(&credential)?, call, credential, loaded: HashMap::new() })
    }

    pub fn connection(&self) -> ConnectionId {
        self.credential.connection.id
    }

    pub fn target(&self) -> &Target {
        &self.credential.connection.definition.target
    }

    /// The key of the area that has this table, if any does.
    pub fn area_of(&self, table: &str) -> Option<&str> {
        match self.target() {
            Target::BusinessCentral(settings) => settings.section_of(table),
            Target::Dataverse(settings) => settings.area_of(table),
            Target::Mcp(_) => None,
        }
    }

    pub fn check(&self, table: &str, need: Need) -> Outcome<()> {
        let Some(area) = self.area_of(table) else {
            return match (self.dialect(), EntitySet::find(table)) {
                // An attachment or the like. It belongs to the record that holds it, which has been checked.
                (Dialect::BusinessCentral, Some(_)) => Ok(()),
                (Dialect::BusinessCentral, None) => Err(Stop::Refused(format!(
                    "{} is in no section. An administrator can map it on the connection's page.",
                    quoted(table)
                ))),
                (Dialect::Dataverse, _) => Err(Stop::Refused(format!(
                    "{} is in no area. Tables go by their logical names, such as `account`, and `crm_describe` lists \
                    them. An administrator can add others on the connection's page.",
                    quoted(table)
                ))),
            };
        };
        let decide = |level| self.call.decide_area(area, level);
        let decision = match need {
            Need::Read => decide(Level::Read),
            // An agent may have the tools that write and none that reads.
            Need::Refer => decide(Level::Write).or_else(|_| decide(Level::Read)),
            Need::Write => decide(Level::Write),
        };
        decision.map_err(|reason| Stop::Refused(format!("{} {reason}", quoted(table))))
    }

    /// Runs `build` until it has the definitions of all the tables that it reaches.
    pub async fn build<T>(&mut self, build: impl Fn(&Self) -> Outcome<T>) -> Reply<T> {
        loop {
            let name = match build(self) {
                Err(Stop::Unloaded(name)) => name,
                built => return Ok(built?),
            };
            let table = self.learnt(self.system.table(&name).await).await?;
            let missing = || Refusal::new(format!("{} has no {} in this environment.", self.label(), quoted(&name)));
            let table = table.ok_or_else(missing)?;
            self.loaded.insert(name, table);
        }
    }

    pub async fn table(&mut self, name: &str, need: Need) -> Reply<Arc<Table>> {
        self.build(|session| session.reach(name, need)).await
    }

    fn label(&self) -> String {
        self.target().endpoint().label().to_string()
    }

    /// Notes what a read says of the connection's health, and words its failure.
    pub async fn heard<T>(&self, result: erp::Result<T>) -> Reply<T> {
        self.note(result.as_ref().err()).await;
        result.map_err(|error| self.refusal(&error))
    }

    /// The same for a write, whose failure may leave its outcome unknown.
    pub async fn heard_of_write<T>(&self, result: erp::Result<T>, is_action: bool) -> Reply<T> {
        self.note(result.as_ref().err()).await;
        result.map_err(|error| match error.leaves_doubt() {
            true => Refusal::Unknown(format!(
                "Outcome unknown: the write was sent to {}, and {error}. It may have happened, so read the record \
                before you send it again.",
                self.label()
            )),
            // Such as posting and sending, where the posting stands although the email fails.
            false if is_action && matches!(error.status(), Some(400 | 403 | 409 | 500)) => Refusal::Failed(format!(
                "{} An action can stop part-way, so check what it changed before you run it again.",
                self.failure(&error)
            )),
            false => self.refusal(&error),
        })
    }

    /// The same for companies and metadata. They may have come from the cache, so only a failure is news.
    pub async fn learnt<T>(&self, result: erp::Result<T>) -> Reply<T> {
        if let Err(error) = &result {
            self.call.note_health(self.connection(), Err(self.failure(error))).await;
        }
        result.map_err(|error| Refusal::Failed(self.explanation(&error)))
    }

    async fn note(&self, error: Option<&erp::Error>) {
        if error.is_none_or(erp::Error::is_of_connection) {
            let fault = error.map(|error| self.failure(error));
            self.call.note_health(self.connection(), fault.map_or(Ok(()), Err)).await;
        }
    }

    fn failure(&self, error: &erp::Error) -> Message {
        msg!("The call to {system} failed, as {cause}.", system = self.label(), cause = error.message())
    }

    fn explanation(&self, error: &erp::Error) -> String {
        use erp::Error::*;
        let advice = match error {
            Status { retry_after: Some(pause), .. } => format!("Try again in {} seconds.", pause.as_secs()),
            Status { status: 412, .. } => "Read the record again, and decide anew.".to_owned(),
            SignInRefused { .. } | Status { status: 401 | 403, .. } => {
                "Ask a tenant administrator to use `Test connection`.".to_owned()
            }
            TooLong(_) => "Use a shorter filter.".to_owned(),
            Garbled(_) => "Ask for fewer rows or fields; if it lasts, tell a tenant administrator.".to_owned(),
            _ if error.is_final() => return self.failure(error).to_string(),
            _ => "Try again later.".to_owned(),
        };
        format!("{} {advice}", self.failure(error))
    }

    fn refusal(&self, error: &erp::Error) -> Refusal {
        let text = self.explanation(error);
        // At its release, a refusal cancels a waiting write, and a failure leaves it waiting.
        if error.is_final() { Refusal::Refused(text) } else { Refusal::Failed(text) }
    }
}

impl Tables for Session {
    fn dialect(&self) -> Dialect {
        self.system.remote.dialect
    }

    fn reach(&self, table: &str, need: Need) -> Outcome<Arc<Table>> {
        self.check(table, need)?;
        let standard = || EntitySet::find(table).filter(|_| self.dialect() == Dialect::BusinessCentral);
        let known = self.loaded.get(table).or_else(|| Some(&standard()?.table));
        known.cloned().ok_or_else(|| Stop::Unloaded(table.to_owned()))
    }
}
