//! The sections' tools.

use plure_domain::{
    area::Endpoint,
    connection::{Target, WriteMode, erp::MappedSet},
    erp::EntitySet,
    layer::Layer,
    writes::WriteState,
};
use plure_practice::stand_ins::microsoft::WAREHOUSE_API;
use plure_service::{Paging, connections, writes};
use serde_json::json;

use super::{Rig, column, id_of, query, with};
use crate::{client::assert_refused, site::Site};

const READ: &str = "bc_sales_read";
const WRITE: &str = "bc_sales_write";

#[tokio::test]
async fn an_order_is_made_changed_and_posted() {
    let rig = Rig::new(Endpoint::Bc).await;
    let client = rig.client(&[], &["bc_sales"]).await;
    let lines = json!([{"lineType": "Item", "lineObjectNumber": "CH-100", "quantity": 2}]);
    let values = json!({"customerNumber": "C1005", "salesOrderLines": lines});
    let created =
        client.call(WRITE, json!({"operation": "create", "entity": "salesOrders", "values": values})).await.unwrap();
    assert_eq!(
        (&created["status"], &created["record"]["customerName"]),
        (&json!("created"), &json!("Margie's Travel"))
    );
    let order = json!({"entity": "salesOrders", "id": created["record"]["id"]});

    let lines = client.call(READ, query("salesOrderLines", json!({"parent_id": order["id"]}))).await.unwrap();
    let line = json!({"operation": "update", "entity": "salesOrderLines", "id": lines["rows"][0]["id"], "values": {"quantity": 4}});
    assert_eq!(client.call(WRITE, line).await.unwrap()["record"]["amountExcludingTax"], 996.0);

    let stale = json!({"operation": "update", "values": {"shipToName": "A"}, "version": created["version"]});
    assert_refused(client.call(WRITE, with(order.clone(), stale)).await, "the record has changed since");
    let get = with(order.clone(), json!({"operation": "get", "expand": ["salesOrderLines"]}));
    let read = client.call(READ, get.clone()).await.unwrap();
    assert_eq!(read["record"]["salesOrderLines"][0]["quantity"], 4);
    assert!(read["record"].get("shipToName").is_none() && !read.to_string().contains("@odata"), "{read}");

    let post = with(order, json!({"operation": "action", "action": "shipAndInvoice", "version": read["version"]}));
    assert_eq!(client.call(WRITE, post).await.unwrap()["status"], "done");
    assert_refused(client.call(READ, get).await, "it answered 404: The record does not exist.");
    let invoices = query("salesInvoices", json!({"filter": {"orderNumber": created["record"]["number"]}}));
    assert_eq!(client.call(READ, invoices).await.unwrap()["rows"][0]["remainingAmount"], 1075.68);
    assert_eq!(rig.sent("/oauth2/"), 1, "the token is kept");
    assert_eq!(rig.sent("/companies?") + rig.sent("/companies("), rig.sent("/api/") - 1, "so are the companies");
}

#[tokio::test]
async fn every_entity_set_can_be_described_and_read_in_its_section() {
    let rig = Rig::new(Endpoint::Bc).await;
    let sections: Vec<_> = EntitySet::all().filter_map(|set| set.section.as_deref()).collect();
    let client = rig.client(&sections, &[]).await;
    for (set, section) in EntitySet::all().filter_map(|set| Some((&set.table, set.section.as_ref()?))) {
        let tool = format!("{section}_read");
        let described = client.call(&tool, json!({"operation": "describe", "entity": set.name})).await.unwrap();
        assert_eq!(described["description"]["name"], set.name);
        let expand: Vec<_> = set.links.iter().map(|link| &link.name).collect();
        match client.call(&tool, query(&set.name, json!({"expand": expand}))).await {
            Ok(page) => assert!(page["rows"].is_array() && set.parent.is_none()),
            refused => assert_refused(refused, "Argument `parent_id`: give the id of the record of"),
        }
    }
}

#[tokio::test]
async fn a_quote_in_a_filter_value_stays_a_value() {
    let rig = Rig::new(Endpoint::Bc).await;
    let client = rig.client(&["bc_customers"], &[]).await;
    let find = async |name: &str| {
        let page = client.call("bc_customers_read", query("customers", json!({"filter": {"displayName": name}}))).await;
        column(&page.unwrap(), "number").join(" ")
    };
    assert_eq!(find("Margie's Travel").await, "C1005");
    for name in ["x' or displayName ne '", "x'&$filter=number ne '", "x%27 or displayName ne %27", "a+b#c\r\n"] {
        assert_eq!(find(name).await, "", "{name}");
    }
}

#[tokio::test]
async fn nothing_reaches_a_section_that_the_caller_lacks() {
    let rig = Rig::new(Endpoint::Bc).await;
    let client = rig.client(&["bc_items"], &["bc_sales"]).await;
    let needs = "`customers` needs Read on Customers, which the user does not have.";
    assert_refused(client.call(READ, query("customers", json!({}))).await, "is in another section");
    assert_refused(client.call(READ, query("salesOrders", json!({"expand": ["customer"]}))).await, needs);
    assert_refused(client.call(READ, query("salesOrders", json!({"filter": {"customer/city": "Reno"}}))).await, needs);
    let nested = json!({"operation": "create", "entity": "salesOrders", "values": {"salesOrderLines": [{"item": {"number": "X"}}]}});
    assert_refused(client.call(WRITE, nested).await, "needs Write on Items");
    let described = client.call(READ, json!({"operation": "describe", "entity": "salesOrders"})).await.unwrap();
    assert_eq!(described["description"]["relations"]["customer"], json!(null));
    assert_eq!(rig.sent("/companies("), 0);

    let to_items = query("salesOrders", json!({"expand": {"salesOrderLines": {"expand": {"item": {}}}}}));
    let page = client.call(READ, to_items).await.unwrap();
    assert_eq!(page["rows"][0]["salesOrderLines"][0]["item"]["number"], "DK-200");

    let (client, id) = (rig.client(&[], &["bc_items"]).await, &page["rows"][0]["salesOrderLines"][0]["item"]["id"]);
    let restock = json!({"operation": "update", "entity": "items", "id": id, "values": {"inventory": 99}});
    assert_refused(client.call("bc_items_write", restock).await, "`inventory` needs Write on Inventory");
}

#[tokio::test]
async fn an_ancestors_limits_bind_an_expansion() {
    let rig = Rig::new(Endpoint::Bc).await;
    let client = rig.client(&["bc_sales", "bc_customers"], &[]).await.with("x-plure-agent", "Quotes");
    let expanded = query("salesOrders", json!({"expand": ["customer"]}));
    assert_eq!(client.call(READ, expanded.clone()).await.unwrap()["rows"][0]["customer"]["city"], "Atlanta");
    rig.site.publish(rig.site.desk, |desk| desk.limits.tools = Layer::only([READ])).await;
    assert_refused(client.call(READ, expanded).await, "which the parent agent “Desk” does not have");
}

#[tokio::test]
async fn an_attachment_belongs_to_the_section_of_its_record() {
    let rig = Rig::new(Endpoint::Bc).await;
    let (seller, buyer) = (rig.client(&[], &["bc_sales"]).await, rig.client(&["bc_purchases"], &[]).await);
    let invoice = json!({"parent_entity": "purchaseInvoices", "parent_id": id_of(&buyer, "bc_purchases", "purchaseInvoices", "PI-1001").await});
    let theirs = buyer.call("bc_purchases_read", query("documentAttachments", invoice.clone())).await.unwrap();
    assert_eq!(column(&theirs, "fileName"), ["invoice-88213.pdf"]);

    assert_refused(seller.call(READ, query("documentAttachments", invoice.clone())).await, "in another section");
    let delete = json!({"operation": "delete", "entity": "documentAttachments", "id": theirs["rows"][0]["id"]});
    assert_refused(seller.call(WRITE, delete.clone()).await, "Argument `parent_id`");
    // Even if the service finds it by its id alone.
    let found = json!({"id": theirs["rows"][0]["id"], "parentId": invoice["parent_id"]});
    rig.meddle("/documentAttachments(", async |_, _| axum::response::IntoResponse::into_response(axum::Json(found)));
    let order = json!({"parent_entity": "salesOrders", "parent_id": id_of(&seller, "bc_sales", "salesOrders", "SO-1001").await});
    assert_refused(seller.call(WRITE, with(delete, order)).await, "that parent holds no such record");
    assert_eq!(rig.sent("DELETE"), 0);
}

#[tokio::test]
async fn pages_follow_one_another_within_one_company() {
    let rig = Rig::new(Endpoint::Bc).await;
    let client = rig.client(&["bc_sales"], &[]).await;
    let orders = query("salesOrders", json!({"limit": 4, "order_by": ["number desc"], "count": true}));
    let first = client.call(READ, orders.clone()).await.unwrap();
    let next = with(orders, json!({"cursor": first["cursor"]}));
    let second = client.call(READ, next.clone()).await.unwrap();
    assert_eq!((&first["total"], &second["cursor"]), (&json!(7), &json!(null)));
    assert_eq!(column(&first, "number"), ["SO-1007", "SO-1006", "SO-1005", "SO-1004"]);
    assert_eq!(column(&second, "number"), ["SO-1003", "SO-1002", "SO-1001"]);

    let canada = json!({"company": "contoso canada (SAMPLE)"});
    assert_refused(client.call(READ, with(next.clone(), canada.clone())).await, "not of this query");
    assert_refused(client.call(READ, with(next, json!({"entity": "salesQuotes"}))).await, "not of this query");
    assert_eq!(
        column(&client.call(READ, query("salesOrders", canada)).await.unwrap(), "customerName"),
        ["Coho Vineyard"]
    );
    let elsewhere = query("salesOrders", json!({"company": "Fabrikam (sample)"}));
    assert_refused(client.call(READ, elsewhere).await, "The companies are: `Contoso (sample)`");
}

#[tokio::test]
async fn an_approved_write_goes_once_and_only_to_the_version_that_was_shown() {
    let rig = Rig::new(Endpoint::Bc).await;
    rig.edit(|connection| connection.writes = WriteMode::Approval).await;
    let client = rig.client(&[], &["bc_sales"]).await;
    let id = id_of(&client, "bc_sales", "salesOrders", "SO-1002").await;
    let change =
        |name: &str| json!({"operation": "update", "entity": "salesOrders", "id": id, "values": {"shipToName": name}});
    let (first, second) =
        (client.call(WRITE, change("A")).await.unwrap(), client.call(WRITE, change("B")).await.unwrap());
    assert_eq!((&first["status"], rig.sent("PATCH")), (&json!("waiting_for_approval"), 0));

    assert_eq!((rig.approve(&first).await, rig.approve(&second).await), (WriteState::Done, WriteState::Cancelled));
    let outcome = client.call("plure_write_result", json!({"writeId": first["writeId"]})).await.unwrap();
    assert_eq!((&outcome["result"]["record"]["shipToName"], rig.sent("PATCH")), (&json!("A"), 1));
}

#[tokio::test]
async fn an_approver_is_told_which_document_a_line_is_in() {
    let rig = Rig::new(Endpoint::Bc).await;
    rig.edit(|connection| connection.writes = WriteMode::Approval).await;
    let client = rig.client(&[], &["bc_sales"]).await;
    let order = json!({"parent_id": id_of(&client, "bc_sales", "salesOrders", "SO-1002").await});
    let line = client.call(READ, query("salesOrderLines", order.clone())).await.unwrap()["rows"][0]["id"].take();
    let add = json!({"operation": "create", "entity": "salesOrderLines", "values": {"lineObjectNumber": "DK-100"}});
    client.call(WRITE, with(add, order)).await.unwrap();
    client.call(WRITE, json!({"operation": "delete", "entity": "salesOrderLines", "id": line})).await.unwrap();

    let waiting = writes::list(&rig.site.world.admin.cx().await, true, Paging::first(5)).await.unwrap().items;
    let in_spanish = waiting[0].summary.render(&|english| english.replace(" of ", " de ").into());
    assert!(in_spanish.ends_with(" de sales order “SO-1002”"), "{in_spanish}");
    let mut summaries: Vec<_> = waiting.iter().map(|write| write.summary.to_string()).collect();
    summaries.sort();
    let of_order = |start| format!("{start} of sales order “SO-1002”");
    assert_eq!(summaries, ["Create sales order line “DK-100”", "Delete sales order line “ST-100”"].map(of_order));
}

#[tokio::test]
async fn a_section_with_nothing_behind_it_offers_no_tool() {
    assert_refused(Site::new().await.client().await.call(READ, json!({})).await, "has not connected the system");

    let rig = Rig::new(Endpoint::Bc).await;
    let client = rig.client(&["bc_sales"], &["bc_wms_picks"]).await;
    assert!(client.is_offered(READ).await && !client.is_offered("bc_wms_picks_read").await);
    assert_refused(client.call("bc_wms_picks_read", query("picks", json!({}))).await, "standard API has nothing");

    connections::set_disabled(&rig.site.world.admin.cx().await, rig.connection, true).await.unwrap();
    assert!(!client.is_offered(READ).await);
    assert_refused(client.call(READ, query("salesOrders", json!({}))).await, "has disabled the connection");
}

#[tokio::test]
async fn a_customers_own_entity_sets_work_in_the_sections_that_they_are_mapped_to() {
    let rig = Rig::new(Endpoint::Bc).await;
    let map = async |sets: &[(&str, &str)]| {
        let mapped = |&(set, section): &(&str, &str)| MappedSet {
            api: WAREHOUSE_API.into(),
            set: set.into(),
            section: section.into(),
        };
        rig.edit(|connection| {
            let Target::BusinessCentral(settings) = &mut connection.target else { unreachable!() };
            settings.mapped = sets.iter().map(mapped).collect();
        })
        .await;
    };
    let (client, read, write) = (rig.client(&[], &["bc_wms_picks"]).await, "bc_wms_picks_read", "bc_wms_picks_write");
    let with_lines = query("picks", json!({"filter": {"status": "open"}, "expand": ["pickLines"]}));
    map(&[("picks", "bc_wms_picks")]).await;
    assert_refused(client.call(read, with_lines.clone()).await, "is in no section");
    map(&[("picks", "bc_wms_picks"), ("pickLines", "bc_wms_counts")]).await;
    assert_refused(client.call(read, with_lines.clone()).await, "needs Read on Counts");

    map(&[("picks", "bc_wms_picks"), ("pickLines", "bc_wms_picks"), ("bins", "bc_wms_picks")]).await;
    let pick = client.call(read, with_lines.clone()).await.unwrap()["rows"][0].take();
    let line = json!({
        "operation": "update", "entity": "pickLines", "id": pick["pickLines"][0]["id"], "parent_entity": "picks",
        "parent_id": pick["id"], "values": {"quantityHandled": 8},
    });
    assert_eq!(client.call(write, line).await.unwrap()["record"]["quantityHandled"], 8);
    client
        .call(write, json!({"operation": "action", "entity": "picks", "id": pick["id"], "action": "register"}))
        .await
        .unwrap();
    assert_eq!(client.call(read, with_lines).await.unwrap()["rows"], json!([]));
    let bin = json!({"operation": "create", "entity": "bins", "values": {"code": "Z"}});
    assert_refused(client.call(write, bin).await, "`bins` does not allow create");
    assert_refused(client.call(read, query("movements", json!({}))).await, "It has: picks, pickLines, bins.");
}
