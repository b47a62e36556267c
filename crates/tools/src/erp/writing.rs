//! Planning a write to either system. Nothing is sent here: the call's path does that, at most once.

use futures_util::{FutureExt, future::try_join_all};
use plure_connectors::{erp::Request, http::Method};
use plure_domain::odata::{self, Link, Need, Projection, Verb, quoted};
use serde::Serialize;
use serde_json::Value;

use super::{
    arguments::Object,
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
    let (method, status, lead, body) = match &order.change {
        Change::Create => (Method::POST, "created", "Create in".into(), session.build(body(Verb::Create)).await?),
        Change::Update => (Method::PATCH, "updated", "Change".into(), session.build(body(Verb::Update)).await?),
        Change::Delete => {
            table.check_write(Verb::Delete).map(|()| (Method::DELETE, "deleted", "Delete".into(), None))?
        }
        Change::Action(name) => {
            let action = table.actions.iter().find(|action| action.name == *name).ok_or_else(|| {
                let names: Vec<_> = table.actions.iter().map(|action| action.name.as_str()).collect();
                let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                Refusal::argument("action", format_args!("`{}` has no {}. It has: {names}.", table.name, quoted(name)))
            })?;
            let parameters = Some(odata::parameters(&session, action, &order.values)?).filter(|body| !body.is_empty());
            (Method::POST, "done", format!("Run {name} on"), parameters)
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
        check_cascades(&session, &table.links, &request).await?;
    }

    let given = Value::Object(order.values.clone());
    let title = row.as_ref().map_or_else(|| table.title(&given), |row| table.title(row).or(id));
    let summary = match title {
        Some(title) => format!("{lead} {}: {}", table.name, title.chars().take(100).collect::<String>()),
        None => format!("{lead} {}", table.name),
    };
    let present = row.as_ref().map(|row| {
        let mut present = projection.compact(row);
        // An approver should see that a field to be set is blank now.
        for name in order.values.keys().filter(|_| matches!(order.change, Change::Update)) {
            present.entry(name).or_insert(Value::Null);
        }
        present.into()
    });
    let (connection, company) = (Some(session.connection()), place.company.clone());
    let send = async move {
        let answer = session.system.remote.json(Request { method, body, ..request }).await;
        let answer = session.heard_of_write(answer).await?;
        let record = Some(projection.compact(&answer)).filter(|record| !record.is_empty());
        Output::of(Written { status, company: place.company, record, version: version(&answer) })
    };
    Ok(Write { connection, summary, company, version: row.as_ref().and_then(version), present, send: send.boxed() })
}

/// Dataverse deletes an account's opportunities and cases with it, which is a write to their areas.
async fn check_cascades(session: &Session, links: &[Link], record: &Request) -> Reply<()> {
    let check = async |link: &Link| {
        let Err(stop) = session.check(&link.target, Need::Write) else { return Ok(()) };
        let related = Request::get(record.path.clone()).at(&link.name).with("$top", "1");
        let related = session.heard(session.system.remote.json(related).await).await?;
        match related["value"].as_array() {
            Some(rows) if rows.is_empty() => Ok(()),
            _ => Err(Refusal::from(stop.at("Related records would be deleted with it"))),
        }
    };
    let reaching = links.iter().filter(|link| link.cascades && session.area_of(&link.target).is_some());
    try_join_all(reaching.map(check).collect::<Vec<_>>()).await.map(drop)
}
