//! Business Central can email a sales document. An agent can also set the address, so the allowed domains bind it.

use std::collections::BTreeSet;

use plure_connectors::erp::Request;
use plure_domain::erp::EntitySet;
use plure_service::email;
use serde_json::Value;
use uuid::Uuid;

use super::{reading::Place, session::Session};
use crate::{Refusal, Reply};

const SENDING_ACTIONS: [&str; 3] = ["send", "postAndSend", "cancelAndSend"];

/// The system chooses among the document's address and its customers', so each of them must be allowed.
pub async fn check(session: &Session, place: &Place, action: &str, document: &Value) -> Reply<()> {
    if !SENDING_ACTIONS.contains(&action) || EntitySet::find(&place.table.name).is_none() {
        return Ok(());
    }
    let address = |row: &Value| row["email"].as_str().unwrap_or_default().to_owned();
    let id_in = |field: &str| document[field].as_str()?.parse::<Uuid>().ok().filter(|id| !id.is_nil());
    let customers: BTreeSet<_> = ["customerId", "billToCustomerId"].into_iter().filter_map(id_in).collect();
    let mut addresses = vec![address(document)];
    for id in customers {
        let request = Request::get(place.base.clone()).at(format!("customers({id})")).with("$select", "email");
        addresses.push(address(&session.heard(session.system.remote.json(request).await).await?));
    }
    let advice = "This action emails the customer, so none of it was done. The user can send it from Business Central.";
    email::check_recipients(&session.call, &addresses).await.map_err(|error| Refusal::from(error).then(advice))
}
