//! As much of Business Central's logic as makes the sample believable: numbers, prices, totals and posting.

use axum::http::StatusCode;
use plure_domain::odata::Table;
use serde_json::{Map, Value, json};

use super::{records, table};
use crate::stand_ins::microsoft::{
    Answer, Fault,
    store::{Row, Store, sample_date},
};

const TAX_PERCENT: f64 = 8.0;

const NUMBER_SERIES: [(&str, &str); 13] = [
    ("customers", "C"),
    ("vendors", "V"),
    ("items", "I"),
    ("contacts", "CT"),
    ("salesQuotes", "SQ-"),
    ("salesOrders", "SO-"),
    ("salesInvoices", "SI-"),
    ("salesCreditMemos", "SC-"),
    ("salesShipments", "SS-"),
    ("purchaseOrders", "PO-"),
    ("purchaseInvoices", "PI-"),
    ("purchaseCreditMemos", "PC-"),
    ("purchaseReceipts", "PR-"),
];

/// A set, then a referring record's fields for its number, its id and its name.
const REFERENCES: [[&str; 4]; 5] = [
    ["customers", "customerNumber", "customerId", "customerName"],
    ["vendors", "vendorNumber", "vendorId", "vendorName"],
    ["items", "lineObjectNumber", "itemId", "description"],
    ["accounts", "accountNumber", "accountId", ""],
    ["employees", "employeeNumber", "employeeId", ""],
];

fn refused(message: String) -> Fault {
    Fault(StatusCode::BAD_REQUEST, "Application_DialogException", message)
}

fn amount(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

fn cents(amount: f64) -> Value {
    // Adding zero turns the negative zero of an empty sum into a plain one.
    ((amount * 100.0).round() / 100.0 + 0.0).into()
}

/// Sets a field if the row has one of that name.
fn fill(row: &mut Row, field: &str, value: impl Into<Value>) {
    row.get_mut(field).into_iter().zip([value.into()]).for_each(|(field, value)| *field = value);
}

fn day(offset: i64) -> Option<String> {
    sample_date(&format!("today{offset:+}").into())
}

/// The set of a line's document.
fn documents_of(lines: &Table) -> Option<String> {
    lines.set.strip_suffix("Lines").filter(|_| lines.parent.as_deref() == Some("documentId")).map(|it| format!("{it}s"))
}

pub fn check_open(store: &Store, table: &Table, row: &Row) -> Answer<()> {
    let documents = documents_of(table);
    let document = documents.as_ref().and_then(|set| store.find(set, "id", &row["documentId"])).unwrap_or(row);
    let set = documents.as_ref().unwrap_or(&table.set);
    match (set.ends_with("Invoices") || set.ends_with("CreditMemos")) && document["status"] != "Draft" {
        true => Err(refused(format!("The document {} is posted, so it cannot be changed.", document["number"]))),
        false => Ok(()),
    }
}

/// Works out what follows from the `given` values.
pub fn complete(store: &Store, table: &Table, row: &mut Row, given: &Map<String, Value>) -> Answer<()> {
    if let Some((_, prefix)) = NUMBER_SERIES.iter().find(|(set, _)| *set == table.set && row["number"] == "") {
        let used =
            store.rows(&table.set).iter().filter_map(|it| it["number"].as_str()?.strip_prefix(prefix)?.parse().ok());
        row["number"] = format!("{prefix}{}", used.max().unwrap_or(1000_u64).saturating_add(1)).into();
    }
    let is_for_item = given.get("lineType").is_none_or(|kind| kind == "Item");
    for [set, number, id, name] in REFERENCES.into_iter().filter(|[set, ..]| *set != "items" || is_for_item) {
        let by = [(number, "number"), (id, "id")].into_iter().find(|(field, _)| given.contains_key(*field));
        let Some((field, theirs)) = by.filter(|_| row.get(number).is_some()) else { continue };
        let found = store.find(set, theirs, &row[field]);
        let found = found.ok_or_else(|| refused(format!("The \"{field}\" {} matches no record.", row[field])))?;
        if found["blocked"] == "All" || found["blocked"] == true {
            return Err(refused(format!("{} is blocked.", found["displayName"])));
        }
        let defaults = [
            (number, "number"),
            (id, "id"),
            (name, "displayName"),
            ("unitPrice", "unitPrice"),
            ("unitCost", "unitCost"),
            ("directUnitCost", "unitCost"),
            ("unitOfMeasureCode", "baseUnitOfMeasureCode"),
            ("currencyCode", "currencyCode"),
            ("shipToCity", "city"),
        ];
        for (ours, theirs) in
            defaults.into_iter().filter(|(ours, it)| !given.contains_key(*ours) && !found[it].is_null())
        {
            fill(row, ours, found[theirs].clone());
        }
        fill(row, "lineType", "Item");
    }
    for (field, offset) in
        [("orderDate", 0), ("documentDate", 0), ("invoiceDate", 0), ("postingDate", 0), ("dueDate", 30)]
    {
        if row[field] == "0001-01-01" {
            row[field] = day(offset).into();
        }
    }
    if row["sequence"] == 0 {
        let earlier = store.rows(&table.set).iter().filter(|line| line["documentId"] == row["documentId"]);
        row["sequence"] =
            (earlier.filter_map(|line| line["sequence"].as_u64()).max().unwrap_or(0).saturating_add(10_000)).into();
    }
    let price = ["unitPrice", "directUnitCost", "unitCost"].into_iter().find_map(|field| row[field].as_f64());
    let net = price.unwrap_or_default() * amount(&row["quantity"]) * (1.0 - amount(&row["discountPercent"]) / 100.0);
    if row.get("amountExcludingTax").is_some() {
        let tax = net * TAX_PERCENT / 100.0;
        let amounts =
            [("amountExcludingTax", net), ("netAmount", net), ("taxPercent", TAX_PERCENT), ("totalTaxAmount", tax)];
        for (field, value) in amounts.into_iter().chain([("amountIncludingTax", net + tax)]) {
            fill(row, field, cents(value));
        }
    }
    Ok(())
}

/// Brings up to date what sums up `row`: its document's totals, and the customers' balances.
pub fn total_up(store: &mut Store, changed: &Table, row: &Row) {
    let documents = documents_of(changed).and_then(|set| table(&set).ok());
    if let Some((documents, mut document)) =
        documents.and_then(|it| Some((it, store.find(&it.set, "id", &row["documentId"])?.clone())))
    {
        let lines: Vec<_> =
            store.rows(&changed.set).iter().filter(|line| line["documentId"] == document["id"]).collect();
        let sum = |field: &str| cents(lines.iter().map(|line| amount(&line[field])).sum());
        let unpaid = if document["status"] == "Open" { sum("amountIncludingTax") } else { 0.into() };
        fill(&mut document, "totalAmountExcludingTax", sum("amountExcludingTax"));
        fill(&mut document, "totalTaxAmount", sum("totalTaxAmount"));
        fill(&mut document, "totalAmountIncludingTax", sum("amountIncludingTax"));
        fill(&mut document, "remainingAmount", unpaid);
        records::save(store, documents, document);
    }
    if changed.set == "salesInvoices" {
        age_receivables(store);
    }
}

fn age_receivables(store: &mut Store) {
    let (mut customers, mut aged, mut details) = (store.rows("customers").to_vec(), Vec::new(), Vec::new());
    let limits = [0, -30, -60].map(day);
    for customer in &mut customers {
        let invoices = store.rows("salesInvoices").iter().filter(|invoice| invoice["customerId"] == customer["id"]);
        let (mut periods, mut sales) = ([0.0; 4], 0.0);
        for invoice in invoices.filter(|invoice| invoice["status"] == "Open" || invoice["status"] == "Paid") {
            let period = limits.iter().filter(|limit| invoice["dueDate"].as_str() < limit.as_deref()).count();
            periods[period] += amount(&invoice["remainingAmount"]);
            sales += amount(&invoice["totalAmountExcludingTax"]);
        }
        let (balance, overdue) = (cents(periods.iter().sum()), cents(periods[1..].iter().sum()));
        customer["balanceDue"] = balance.clone();
        let (id, number, [current, first, second, third]) = (&customer["id"], &customer["number"], periods.map(cents));
        aged.push(json!({
            "customerId": id, "customerNumber": number, "name": customer["displayName"], "balanceDue": balance,
            "currentAmount": current, "period1Amount": first, "period2Amount": second, "period3Amount": third,
            "agedAsOfDate": limits[0], "periodLengthFilter": "30D",
        }));
        details.push(json!({
            "id": id, "number": number, "balance": balance, "overdueAmount": overdue, "totalSalesExcludingTax": cents(sales),
        }));
    }
    for (set, rows) in
        [("customers", customers), ("agedAccountsReceivables", aged), ("customerFinancialDetails", details)]
    {
        *store.rows_mut(set) = rows;
    }
}

fn lines_of(set: &str) -> String {
    format!("{}Lines", set.trim_end_matches('s'))
}

/// Makes a document of another kind from `row` and its lines.
fn copy(store: &mut Store, from: &Table, row: &Row, to: &str, status: &str) -> Answer<()> {
    const NOT_COPIED: [&str; 7] = ["id", "number", "documentId", "postingDate", "dueDate", "invoiceDate", "itemId"];
    let shared = |table: &Table, row: &Row| {
        let fields = table.fields.iter().map(|field| &field.name).filter(|name| !NOT_COPIED.contains(&name.as_str()));
        let is_set = |value: &&Value| **value != "" && **value != uuid::Uuid::nil().to_string();
        fields.filter_map(|name| Some((name.clone(), row.get(name).filter(is_set)?.clone()))).collect::<Map<_, _>>()
    };
    let (target, target_lines) = (table(to)?, table(&lines_of(to))?);
    let lines = store.rows(&lines_of(&from.set)).iter().filter(|line| line["documentId"] == row["id"]);
    let mut values = shared(target, row);
    values.insert(target_lines.set.clone(), lines.map(|line| shared(target_lines, line)).collect());
    for (field, value) in [("status", status.into()), ("orderNumber", row["number"].clone())] {
        if target.find_field(field).is_some() && (field == "status" || from.set.ends_with("Orders")) {
            values.insert(field.to_owned(), value);
        }
    }
    records::create(store, target, &values, None, true).map(drop)
}

pub fn act(store: &mut Store, own: &Table, mut row: Row, action: &str) -> Answer<()> {
    let has_lines = store
        .rows(&lines_of(&own.set))
        .iter()
        .any(|line| line.as_object().is_some_and(|it| it.values().any(|id| *id == row["id"])));
    let copies: &[(&str, &str)] = match action {
        "post" | "postAndSend" | "shipAndInvoice" | "receiveAndInvoice" if !has_lines => {
            return Err(refused("There is nothing to post.".to_owned()));
        }
        "makeOrder" => &[("salesOrders", "Draft")],
        "makeInvoice" => &[("salesInvoices", "Draft")],
        "shipAndInvoice" => &[("salesShipments", ""), ("salesInvoices", "Open")],
        "receiveAndInvoice" => &[("purchaseReceipts", ""), ("purchaseInvoices", "Open")],
        "post" if own.set == "journals" => return post_journal(store, &row),
        _ => &[],
    };
    if !copies.is_empty() {
        copies.iter().try_for_each(|(to, status)| copy(store, own, &row, to, status))?;
        records::delete(store, own, &row);
        return Ok(());
    }
    let (status, remaining) = match (action, row["status"].as_str().unwrap_or_default()) {
        ("send", "Draft") if own.set == "salesQuotes" => ("Sent", 0.into()),
        ("send" | "restart", _) => return Ok(()),
        ("post" | "postAndSend", "Draft") => ("Open", row["totalAmountIncludingTax"].clone()),
        ("cancel" | "cancelAndSend", "Open") => ("Canceled", 0.into()),
        ("makeCorrectiveCreditMemo", "Open" | "Paid") => return copy(store, own, &row, "salesCreditMemos", "Draft"),
        ("register", "Open") => ("Registered", 0.into()),
        (_, status) => return Err(refused(format!("{action} is not possible while the status is {status}."))),
    };
    fill(&mut row, "status", status);
    fill(&mut row, "remainingAmount", remaining);
    let row = records::save(store, own, row);
    total_up(store, own, &row);
    Ok(())
}

fn post_journal(store: &mut Store, journal: &Row) -> Answer<()> {
    let lines: Vec<_> =
        store.rows_mut("journalLines").extract_if(.., |line| line["journalId"] == journal["id"]).collect();
    let mut balance = 0.0;
    for line in &lines {
        for (account, sign) in [("accountNumber", 1.0), ("balancingAccountNumber", -1.0)] {
            let (signed, number) = (amount(&line["amount"]) * sign, store.rows("generalLedgerEntries").len() + 1);
            let entry = json!({
                "entryNumber": number, "accountNumber": line[account], "postingDate": line["postingDate"],
                "documentNumber": line["documentNumber"], "description": line["description"],
                "debitAmount": signed.max(0.0), "creditAmount": (-signed).max(0.0),
            });
            if let Some(entry) = entry.as_object().filter(|_| line[account] != "") {
                balance += signed;
                records::create(store, table("generalLedgerEntries")?, entry, None, true)?;
            }
        }
    }
    match balance.abs() < 0.005 {
        true => Ok(()),
        false => Err(refused(format!("The journal is out of balance by {}.", cents(balance)))),
    }
}
