//! Planning a write to either system. Nothing is sent here: the call's path does that, at most once.

use futures_util::FutureExt;
use plure_connectors::{erp::Request, http::Method};
use plure_domain::{
    Message, msg,
    odata::{self, Projection, Table, Tables, Verb, quoted},
};
use serde::Serialize;
use serde_json::Value;

use super::{
    arguments::Object,
    cascade, mailing,
    reading::{Place, etag, version},
    session::Session,
};
use crate::{Output, Refusal, Reply, Write};

pub enum Change {
    Create,
    Update,
    Delete,
    Action(String),
}

impl Change {
    fn summary(&self, record: Message) -> Message {
        match self {
            Self::Create => msg!("Create {record}", record = record),
            Self::Update => msg!("Change {record}", record = record),
            Self::Delete => msg!("Delete {record}", record = record),
            Self::Action(name) => msg!("Run {action} on {record}", action = name, record = record),
        }
    }
}

pub struct Order {
    pub change: Change,
    pub id: Option<String>,
    pub values: Object,
    /// What the caller last read.
    pub version: Option<String>,
}

#[derive(Serialize)]
struct Written {
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    company: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

pub async fn plan(mut session: Session, place: Place, order: Order) -> Reply<Write> {
    let (table, id) = (place.table.clone(), order.id.as_deref());
    let body = |verb| {
        let (table, values) = (&table, &order.values);
        move |session: &Session| odata::body(session, table, verb, values).map(Some)
    };
    let (method, status, body) = match &order.change {
        Change::Create => (Method::POST, "created", session.build(body(Verb::Create)).await?),
        Change::Update => (Method::PATCH, "updated", session.build(body(Verb::Update)).await?),
        Change::Delete => table.check_write(Verb::Delete).map(|()| (Method::DELETE, "deleted", None))?,
        Change::Action(name) => {
            let action = table.actions.iter().find(|action| action.name == *name).ok_or_else(|| {
                let names: Vec<_> = table.actions.iter().map(|action| action.name.as_str()).collect();
                let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                Refusal::argument("action", format_args!("`{}` has no {}. It has: {names}.", table.name, quoted(name)))
            })?;
            let parameters = Some(odata::parameters(&session, action, &order.values)?).filter(|body| !body.is_empty());
            (Method::POST, "done", parameters)
        }
    };
    let projection = Projection::of_write(&table, &order.values);
    let (mut request, row) = match order.change {
        Change::Create => (place.collection(), None),
        _ => {
            let request = place.record(&session, id, "this operation")?;
            let row = place.fetch(&session, request.clone()).await?;
            if order.version.is_some() && order.version != version(&row) {
                return Err(Refusal::argument(
                    "version",
                    "the record has changed since. Read it again, and decide anew.",
                ));
            }
            (request, Some(row))
        }
    };
    match &order.change {
        Change::Create => {}
        Change::Action(name) => request.path.push(format!("Microsoft.NAV.{name}")),
        // Without the header, Dataverse would create a record that has gone meanwhile.
        Change::Update | Change::Delete => {
            request.if_match = Some(row.as_ref().and_then(etag).unwrap_or("*").to_owned())
        }
    }
    if matches!(order.change, Change::Delete) {
        cascade::check(&mut session, table.clone(), request.path.clone()).await?;
    }

    if let (Change::Action(name), Some(row)) = (&order.change, &row) {
        mailing::check(&session, &place, name, row).await?;
    }
    let mut record = Message::verbatim(called(&table, row.as_ref().unwrap_or(&order.values.clone().into())));
    if let Some(parent) = parent_called(&session, &place, row.as_ref()).await? {
        record = msg!("{record} of {parent}", record = record, parent = parent);
    }
    let summary = order.change.summary(record);
    let present = row.as_ref().map(|row| {
        let mut present = projection.compact(row);
        // An approver should see that a field to be set is blank now.
        for name in order.values.keys().filter(|_| matches!(order.change, Change::Update)) {
            present.entry(name).or_insert(Value::Null);
        }
        present.into()
    });
    let (connection, company) = (Some(session.connection()), place.company.clone());
    let is_action = matches!(order.change, Change::Action(_));
    let send = async move {
        let answer = session.system.remote.json(Request { method, body, ..request }).await;
        let answer = session.heard_of_write(answer, is_action).await?;
        let record = Some(projection.compact(&answer)).filter(|record| !record.is_empty());
        Output::of(Written { status, company: place.company, record, version: version(&answer) })
    };
    Ok(Write { connection, summary, company, version: row.as_ref().and_then(version), present, send: send.boxed() })
}

/// Such as "sales order “SO-1001”".
fn called(table: &Table, row: &Value) -> String {
    let title = table.title(row).map(|title| format!(" “{}”", title.chars().take(100).collect::<String>()));
    table.noun() + &title.unwrap_or_default()
}

/// The arguments have only the id of a line's document, which tells an approver nothing.
async fn parent_called(session: &Session, place: &Place, row: Option<&Value>) -> Reply<Option<String>> {
    let id = place.parent_named().map(|(id, _)| id.as_str()).or_else(|| row?[place.table.parent.as_ref()?].as_str());
    let Some((parent, id)) = place.parent.as_ref().zip(id) else { return Ok(None) };
    let segment = parent.table.segment(session.dialect(), &parent.table.set, id)?;
    let row = session.heard(session.system.remote.json(Request::get(place.base.clone()).at(segment)).await).await?;
    Ok(Some(called(&parent.table, &row)))
}
