//! The tools over Dataverse.

use axum::http::{Method, header::IF_MATCH};
use plure_domain::{
    area::Endpoint,
    connection::{Target, erp::AddedTable},
};
use serde_json::{Value, json};

use super::{Rig, column, with};
use crate::client::{Client, assert_refused};

async fn find(client: &Client, table: &str, filter: Value) -> Value {
    client.call("crm_query", json!({"table": table, "filter": filter})).await.unwrap()["rows"][0].clone()
}

#[tokio::test]
async fn a_case_is_made_read_changed_and_deleted_by_labels_and_names() {
    let rig = Rig::new(Endpoint::Crm).await;
    let client = rig.client(&["crm_accounts"], &["crm_cases", "crm_activities"]).await;
    let account = find(&client, "account", json!({"name": "Margie's Travel"})).await["accountid"].take();
    let values = json!({
        "title": "Wobbly desk", "prioritycode": "high", "customerid": {"table": "account", "id": account},
        "Incident_Tasks": [{"subject": "Send a spanner"}],
    });
    let case =
        client.call("crm_create", json!({"table": "incident", "values": values})).await.unwrap()["record"].take();
    assert_eq!(case["prioritycode"], "High");
    assert_eq!(case["customerid"], json!({"id": account, "name": "Margie's Travel", "table": "account"}));

    let it = json!({"table": "incident", "id": case["incidentid"]});
    client
        .call("crm_update", with(it.clone(), json!({"values": {"prioritycode": 3, "customerid": null}})))
        .await
        .unwrap();
    let read =
        client.call("crm_get", with(it.clone(), json!({"expand": {"Incident_Tasks": {"select": ["subject"]}}}))).await;
    let read = read.unwrap()["record"].take();
    assert_eq!((&read["prioritycode"], &read["customerid"]), (&json!("Low"), &Value::Null));
    assert_eq!(read["Incident_Tasks"][0]["subject"], "Send a spanner");

    client.call("crm_delete", it.clone()).await.unwrap();
    assert_refused(client.call("crm_get", it).await, "Does Not Exist");
    assert_eq!(rig.sent("(LogicalName='incident')?"), 1, "its definition is kept");
}

#[tokio::test]
async fn queries_cross_relations_and_are_paged() {
    let rig = Rig::new(Endpoint::Crm).await;
    let client = rig.client(&["crm_accounts", "crm_cases", "crm_opportunities"], &[]).await;
    let filter = json!({"or": [
        {"incident_customer_accounts": {"any": {"prioritycode": "High"}}},
        {"primarycontactid/jobtitle": {"contains": "premises"}},
        {"opportunity_customer_accounts": {"any": {"estimatedclosedate": {"gt": "2020-01-01"}, "estimatedvalue": {"lt": 6000}}}},
    ]});
    let accounts = json!({"table": "account", "filter": filter, "order_by": ["name"], "limit": 2, "count": true});
    let first = client.call("crm_query", accounts.clone()).await.unwrap();
    let second = client.call("crm_query", with(accounts, json!({"cursor": first["cursor"]}))).await.unwrap();
    assert_eq!((column(&first, "name"), &first["total"]), (vec!["Adatum Corporation", "Alpine Ski House"], &json!(3)));
    assert_eq!(column(&second, "name"), ["Woodgrove Bank"]);
    assert_eq!(find(&client, "account", json!({"name": "x' or name ne '"})).await, Value::Null);
}

#[tokio::test]
async fn every_table_that_a_call_reaches_is_checked_against_its_area() {
    let rig = Rig::new(Endpoint::Crm).await;
    let client = rig.client(&["crm_leads"], &["crm_cases"]).await;
    let listed = client.call("crm_describe", json!({})).await.unwrap();
    assert_eq!(listed["description"], json!({"read_and_write": {"incident": "Case"}, "read_only": {"lead": "Lead"}}));

    let case = json!({"table": "incident", "id": find(&client, "incident", json!({})).await["incidentid"]});
    let (accounts, some_id) = ("needs Read on Accounts and contacts", &case["id"]);
    for (tool, arguments, reason) in [
        ("crm_query", json!({"table": "account"}), accounts),
        ("crm_describe", json!({"table": "account"}), accounts),
        ("crm_query", json!({"table": "systemuser"}), "is in no area"),
        ("crm_query", json!({"table": "incident", "filter": {"customerid_account/revenue": {"gt": 1}}}), accounts),
        ("crm_get", with(case.clone(), json!({"expand": ["customerid_account"]})), accounts),
        ("crm_get", with(case.clone(), json!({"expand": ["ownerid"]})), "is in no area"),
        (
            "crm_update",
            with(case.clone(), json!({"values": {"customerid": {"table": "account", "id": some_id}}})),
            accounts,
        ),
        ("crm_create", json!({"table": "lead", "values": {"subject": "A"}}), "needs Write on Leads"),
        ("crm_create", json!({"table": "incident", "values": {"Incident_Tasks": [{}]}}), "needs Write on Activities"),
        ("crm_delete", case.clone(), "Related records would be deleted with it"),
    ] {
        assert_refused(client.call(tool, arguments).await, reason);
    }
    assert_eq!([rig.sent("account"), rig.sent("POST /dataverse"), rig.sent("PATCH"), rig.sent("DELETE")], [0; 4]);

    let alone = find(&client, "incident", json!({"ticketnumber": "CAS-01043"})).await;
    client.call("crm_delete", json!({"table": "incident", "id": alone["incidentid"]})).await.unwrap();
}

#[tokio::test]
async fn a_deletion_needs_write_on_all_that_goes_with_it() {
    let rig = Rig::new(Endpoint::Crm).await;
    let delete = async |client: &Client, name: &str| {
        let id = find(client, "account", json!({"name": name})).await["accountid"].take();
        client.call("crm_delete", json!({"table": "account", "id": id})).await
    };
    // The account has no case, but its contact has one.
    assert_refused(delete(&rig.client(&[], &["crm_accounts"]).await, "Margie's Travel").await, "needs Write on Cases");
    let client = rig.client(&[], &["crm_accounts", "crm_cases", "crm_activities"]).await;
    assert_refused(delete(&client, "Northwind Traders").await, "`cts_warranty` is in no area");
    assert_eq!(rig.sent("DELETE"), 0);

    delete(&client, "Margie's Travel").await.unwrap();
    assert_eq!(find(&client, "incident", json!({"ticketnumber": "CAS-01043"})).await, Value::Null);
    assert_refused(client.call("crm_query", json!({"table": "activitypointer"})).await, "is in no area");
}

#[tokio::test]
async fn an_update_never_creates() {
    let rig = Rig::new(Endpoint::Crm).await;
    let client = rig.client(&[], &["crm_leads"]).await;
    let update = |id: &Value| json!({"table": "lead", "id": id, "values": {"subject": "Changed"}});
    assert_refused(client.call("crm_update", update(&json!(uuid::Uuid::now_v7()))).await, "Does Not Exist");

    // Someone deletes it between our read and our write.
    let lead = find(&client, "lead", json!({})).await;
    rig.meddle("PATCH", async |request, next| {
        let (parts, body) = request.into_parts();
        let mut deletion = parts.clone();
        (deletion.method, _) = (Method::DELETE, deletion.headers.remove(IF_MATCH));
        next.clone().run(axum::extract::Request::from_parts(deletion, Default::default())).await;
        next.run(axum::extract::Request::from_parts(parts, body)).await
    });
    assert_refused(client.call("crm_update", update(&lead["leadid"])).await, "Does Not Exist");
    assert_eq!(client.call("crm_query", json!({"table": "lead", "count": true})).await.unwrap()["total"], 2);
}

#[tokio::test]
async fn an_added_table_is_an_area_of_its_own_and_starts_at_none_each_time() {
    let rig = Rig::new(Endpoint::Crm).await;
    let add = async || {
        let table = AddedTable::new("cts_warranty", "Warranty");
        rig.edit(|connection| {
            let Target::Dataverse(settings) = &mut connection.target else { unreachable!() };
            settings.tables = vec![table.clone()];
        })
        .await;
        table.area
    };
    let (warranties, area) = (json!({"table": "cts_warranty"}), add().await);
    let (with_it, without) = (rig.client(&[&area], &[]).await, rig.client(&["crm_accounts"], &[]).await);
    assert_eq!(column(&with_it.call("crm_query", warranties.clone()).await.unwrap(), "cts_name").len(), 2);
    let expanded = json!({"table": "account", "expand": ["cts_account_warranties"]});
    assert_refused(without.call("crm_query", expanded).await, "needs Read on Warranty");

    add().await;
    assert_refused(with_it.call("crm_query", warranties).await, "The user's roles do not give");
}
