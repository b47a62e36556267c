//! When a connection last worked, and how it last failed.

use std::collections::HashMap;

use parking_lot::Mutex;
use plure_domain::{ConnectionId, Message, people::Standing};

use crate::store::{connection, prelude::*};

/// The same news again is written at most this often, since it comes with every call.
const PRECISION: Millis = 10_000;
const ERROR_LIMIT: usize = 1_000;

#[derive(Clone, Debug, Default)]
pub struct Health {
    pub worked_at: Option<Millis>,
    pub last_error: Option<(Millis, Message)>,
}

impl Health {
    pub(super) fn of(row: connection::Model) -> Self {
        Self { worked_at: row.worked_at, last_error: row.failed_at.zip(row.last_error.map(|error| error.0)) }
    }

    /// `None` until it has been tried.
    pub fn is_working(&self) -> Option<bool> {
        let failed_at = self.last_error.as_ref().map(|(at, _)| *at);
        self.worked_at.or(failed_at).map(|_| self.worked_at > failed_at)
    }
}

/// What this replica wrote last: the outcome, and when.
#[derive(Default)]
pub struct Noted(Mutex<HashMap<ConnectionId, (bool, Millis)>>);

/// An error is a fault of the link, such as a refused secret or no answer, and not a refusal of one call.
pub async fn note_health(service: &Service, id: ConnectionId, outcome: Result<(), Message>) {
    let now = service.now();
    {
        let mut noted = service.noted_health.0.lock();
        if noted.get(&id).is_some_and(|&(worked, at)| worked == outcome.is_ok() && now - at < PRECISION) {
            return;
        }
        noted.insert(id, (outcome.is_ok(), now));
    }
    let mut changes = <connection::ActiveModel as Default>::default();
    match outcome {
        Ok(()) => changes.worked_at = Set(Some(now)),
        Err(error) => {
            (changes.failed_at, changes.last_error) = (Set(Some(now)), Set(Some(Json(error.shortened(ERROR_LIMIT)))));
        }
    }
    let update = connection::Entity::update_many().set(changes).filter(connection::Column::Id.eq(id));
    if let Err(error) = update.exec(&service.db.writer).await {
        tracing::warn!(%error, "could not note a connection's health");
    }
}

pub async fn note_test(cx: &OpContext, id: ConnectionId, outcome: Result<(), Message>) -> Result<()> {
    super::find(cx.read(Standing::Administrator)?, cx, id).await?;
    cx.service.noted_health.forget(id);
    note_health(&cx.service, id, outcome).await;
    Ok(())
}

impl Noted {
    /// After an edit or a test the next news is written, whatever it is.
    pub(super) fn forget(&self, id: ConnectionId) {
        self.0.lock().remove(&id);
    }
}
