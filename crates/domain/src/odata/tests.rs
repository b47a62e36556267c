//! The builder, on Business Central's real list and on two small Dataverse tables.

use serde_json::{Value, json};

use super::*;
use crate::erp::EntitySet;

const ID: &str = "0a077d18-45e3-ea11-bb43-000d3a2feca1";

/// Everything can be reached but the table that it names.
struct AllBut(Dialect, &'static str);

const BC: AllBut = AllBut(Dialect::BusinessCentral, "");
const CRM: AllBut = AllBut(Dialect::Dataverse, "");

impl Tables for AllBut {
    fn dialect(&self) -> Dialect {
        self.0
    }

    fn reach(&self, name: &str, need: Need) -> Outcome<Arc<Table>> {
        if name == self.1 {
            return refuse(format!("no {need:?}"));
        }
        let link = |name: &str, target: &str, is_many| Link {
            name: name.into(),
            target: target.into(),
            is_many,
            nests: true,
            cascades: false,
        };
        let stage = |(label, number): (&str, i64)| Choice { label: label.into(), number: Some(number) };
        let fields = vec![
            Field { on_create: false, on_update: false, ..Field::new("id", Kind::Guid) },
            Field::new("name", Kind::Text),
            Field::new("stage", Kind::Choice([("New", 1), ("Closed", 2), ("Closed", 3)].map(stage).into())),
            Field::new("person", Kind::Lookup(vec![Target { table: "contact".into(), link: "person".into() }])),
        ];
        let links = vec![link("person", "contact", false), link("people", "contact", true)];
        let (set, key, writes) = (format!("{name}s"), Some("id".into()), Verb::ALL.into());
        let made_up = Table { name: name.into(), set, key, fields, links, writes, ..Table::default() };
        Ok(EntitySet::find(name).map_or_else(|| made_up.into(), |set| set.table.clone()))
    }
}

fn build(tables: &AllBut, table: &str, query: Value) -> Outcome<Built> {
    serde_json::from_value::<Query>(query).unwrap().build(tables, &tables.reach(table, Need::Read)?)
}

fn filter(tables: &AllBut, table: &str, filter: Value) -> Outcome<String> {
    Ok(build(tables, table, json!({"filter": filter, "select": ["*"]}))?.options.remove(0).1)
}

fn written(tables: &AllBut, table: &str, verb: Verb, values: Value) -> Outcome<Value> {
    body(tables, &*tables.reach(table, Need::Write)?, verb, values.as_object().unwrap()).map(Value::from)
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Outcome<T>, words: &str) {
    assert!(matches!(&outcome, Err(Stop::Refused(reason)) if reason.contains(words)), "{outcome:?}");
}

#[test]
fn values_are_written_by_their_fields_kind() {
    let conditions = json!({
        "status": ["in review", "Open"], "orderDate": {"ge": "2026-01-01", "lt": "2026-02-01"}, "customerId": ID,
        "number": 1001, "discountAmount": {"gt": 1e-7}, "requestedDeliveryDate": null,
        "lastModifiedDateTime": {"gt": "2026-01-01T10:00:00+02:00"},
    });
    let expected = format!(
        "(status eq 'In_x0020_Review' or status eq 'Open') and (orderDate ge 2026-01-01 and orderDate lt 2026-02-01) \
        and customerId eq {ID} and number eq '1001' and discountAmount gt 0.0000001 \
        and requestedDeliveryDate eq 0001-01-01 and lastModifiedDateTime gt 2026-01-01T08:00:00Z"
    );
    assert_eq!(filter(&BC, "salesOrders", conditions), Ok(expected));
}

#[test]
fn nothing_that_a_caller_writes_becomes_syntax() {
    let quoted = filter(&BC, "customers", json!({"city": "x' or city ne '"}));
    assert_eq!(quoted.unwrap(), "city eq 'x'' or city ne '''");
    let pattern = filter(&CRM, "account", json!({"name": {"contains": "5%_[a]'"}}));
    assert_eq!(pattern.unwrap(), "contains(name,'5[%][_][[]a]''')");
    for field in ["customerId", "orderDate", "discountAmount", "fullyShipped", "lastModifiedDateTime"] {
        assert_refused(filter(&BC, "salesOrders", json!({field: "1 or 1 eq 1"})), &format!("`{field}` takes"));
    }
    assert_refused(filter(&BC, "customers", json!({"city": {"eq 'a' or city": "b"}})), "is not an operator");
    assert_refused(build(&BC, "customers", json!({"select": ["id&$expand=picture"]})), "has no field");
    assert_refused(build(&BC, "customers", json!({"order_by": ["city desc,id"]})), "`order_by`");
    assert_refused(build(&BC, "customers", json!({"expand": {"*": {}}})), "has no relation");
    assert_refused(written(&CRM, "account", Verb::Update, json!({"person@odata.bind": "/x(1)"})), "has no field");
    assert_refused(written(&CRM, "account", Verb::Update, json!({"person": "1)/x(2"})), "takes an id");
}

#[test]
fn what_business_central_would_refuse_or_ignore_is_not_sent() {
    assert_refused(filter(&BC, "customers", json!({"or": [{"city": "A"}, {"state": "B"}]})), "one field only");
    assert_refused(filter(&BC, "customers", json!({"not": {"city": "A"}})), "no `not`");
    let lines = json!({"salesOrderLines": {"any": {"quantity": 1}}});
    assert_refused(filter(&BC, "salesOrders", lines), "cannot filter across");
    assert_refused(filter(&BC, "attachments", json!({"parentId": ID})), "follows from the parent");
    assert_refused(filter(&BC, "customers", json!({"or": [{}]})), "at least one field");
    assert_refused(filter(&BC, "customers", json!({"city": []})), "at least one value");
}

#[test]
fn dataverse_filters_across_relations() {
    let conditions =
        json!({"person/name": "A", "person": ID, "people": {"any": {"stage": "new"}}, "not": {"name": null}});
    let expected = format!(
        "person/name eq 'A' and _person_value eq {ID} and people/any(x1:x1/stage eq 1) and (not (name eq null))"
    );
    assert_eq!(filter(&CRM, "account", conditions), Ok(expected));
    assert_refused(filter(&CRM, "account", json!({"stage": "Closed"})), "`Closed` (2), `Closed` (3)");
}

#[test]
fn every_step_to_another_table_is_checked() {
    let (crm, bc) = (AllBut(Dialect::Dataverse, "contact"), AllBut(Dialect::BusinessCentral, "items"));
    assert_refused(filter(&crm, "account", json!({"or": [{"name": "A"}, {"person/name": "A"}]})), "no Read");
    assert_refused(filter(&crm, "account", json!({"people": {"all": {"name": "A"}}})), "no Read");
    assert_refused(written(&crm, "account", Verb::Update, json!({"person": ID})), "no Refer");
    assert_refused(written(&crm, "account", Verb::Create, json!({"person": {"name": "A"}})), "no Write");
    assert_refused(written(&crm, "account", Verb::Create, json!({"people": [{"name": "A"}]})), "no Write");
    assert_refused(
        build(&bc, "salesOrders", json!({"expand": {"salesOrderLines": {"expand": {"item": {}}}}})),
        "no Read",
    );
    assert_refused(written(&bc, "salesOrders", Verb::Create, json!({"salesOrderLines": [{"item": {}}]})), "no Write");
}

#[test]
fn the_limits_are_exact() {
    let nested = |depth| (1..depth).fold(json!({"name": "A"}), |inner, _| json!({"not": inner}));
    assert!(filter(&CRM, "account", nested(FILTER_DEPTH_LIMIT)).is_ok());
    assert_refused(filter(&CRM, "account", nested(FILTER_DEPTH_LIMIT + 1)), "at most 10 deep");
    assert_refused(filter(&CRM, "account", json!({"person/".repeat(100_000) + "name": "A"})), "at most 10 deep");

    let terms = |inside| json!({"filter": {"name": vec!["A"; 150]}, "expand": {"people": {"filter": {"name": vec!["A"; inside]}}}});
    assert!(build(&CRM, "account", terms(50)).is_ok());
    assert_refused(build(&CRM, "account", terms(51)), "at most 200 terms");

    let expanded = |depth| (0..depth).fold(json!({}), |inner, _| json!({"expand": {"person": inner}}));
    assert!(build(&CRM, "account", expanded(3)).is_ok());
    assert_refused(build(&CRM, "account", expanded(4)), "at most 3 deep");

    let page = |limit| Query { limit: Some(limit), ..Query::default() }.page_size();
    assert_eq!(page(1_000), Ok(1_000));
    [0, 1_001].into_iter().for_each(|limit| assert_refused(page(limit), "from 1 to 1000"));
}

#[test]
fn a_write_holds_only_what_may_be_written() {
    let order = json!({"number": "7", "salesOrderLines": [{"lineType": "Fixed Asset", "quantity": "2"}]});
    let expected = json!({"number": "7", "salesOrderLines": [{"lineType": "Fixed_x0020_Asset", "quantity": 2}]});
    assert_eq!(written(&BC, "salesOrders", Verb::Create, order.clone()), Ok(expected));
    assert_refused(written(&BC, "salesOrders", Verb::Update, order), "only when the record is created");
    assert_refused(written(&BC, "salesOrders", Verb::Update, json!({"salesOrderLines": []})), "a call of its own");
    assert_refused(written(&BC, "salesOrders", Verb::Create, json!({"customer": {}})), "a call of its own");
    assert_refused(written(&BC, "attachments", Verb::Update, json!({"parentId": ID})), "read-only");
    assert_refused(written(&BC, "salesShipments", Verb::Update, json!({"email": ""})), "does not allow update");
    let bound = written(&CRM, "account", Verb::Update, json!({"person": {"id": ID, "name": "As it was read"}}));
    assert_eq!(bound, Ok(json!({"person@odata.bind": format!("/contacts({ID})")})));
}

#[test]
fn an_answer_keeps_only_what_was_asked_for_and_is_not_blank() {
    let select = ["status", "email", "postingDate", "currencyId", "shipToName", "discountAmount"];
    let built = build(&BC, "salesOrders", json!({"select": select})).unwrap();
    let row = json!({
        "@odata.etag": "W/\"1\"", "id": ID, "number": "1", "status": "In_x0020_Review", "email": "",
        "postingDate": "0001-01-01", "currencyId": uuid::Uuid::nil(), "shipToName": "a_x0020_b", "discountAmount": 0,
        "customer": {"balanceDue": 1},
    });
    let expected = json!({"id": ID, "status": "In Review", "shipToName": "a_x0020_b", "discountAmount": 0});
    assert_eq!(Value::from(built.projection.compact(&row)), expected);
}

#[test]
fn a_cursor_holds_a_position_and_nothing_else() {
    let of = |company: &str| Cursor::of(&[company.to_owned()], &[]);
    let cursor = of("a").write("https://elsewhere.example/vendors?$expand=x&%24skiptoken=7%26a").unwrap();
    assert_eq!(of("a").read(&cursor), Ok(("$skiptoken", "7&a".to_owned())));
    assert_refused(of("b").read(&cursor), "not of this query");
    assert_refused(of("a").read("https://elsewhere.example/"), "not of this query");
    assert_eq!(of("a").write("https://elsewhere.example/vendors?page=2"), None);
}
