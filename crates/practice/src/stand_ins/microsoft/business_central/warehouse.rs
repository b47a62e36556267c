//! A sample of a customer's own API extension: the warehouse documents that the standard API lacks.

use std::sync::LazyLock;

use plure_domain::odata::{Action, Choice, Field, Kind, Link, Table, Verb};

pub const WAREHOUSE_API: &str = "contoso/warehouse/v1.0";
const DOCUMENTS: [&str; 6] = ["warehouseReceipt", "warehouseShipment", "putAway", "pick", "movement", "binCount"];
const STATUSES: [&str; 2] = ["Open", "Registered"];

static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let table = |set: String, texts: &[&str], others: Vec<Field>| {
        let id = Field { on_create: false, on_update: false, ..Field::new("id", Kind::Guid) };
        let fields =
            [id].into_iter().chain(texts.iter().map(|name| Field::new(name, Kind::Text))).chain(others).collect();
        Table { name: set.clone(), set, key: Some("id".into()), fields, writes: Verb::ALL.into(), ..Table::default() }
    };
    let pair = |name: &str| {
        let statuses = STATUSES.map(|label| Choice { label: label.to_owned(), number: None });
        let (status, lines) = (Field::new("status", Kind::Choice(statuses.into())), format!("{name}Lines"));
        let texts = ["number", "locationCode", "sourceNumber", "assignedTo"];
        let document = Table {
            links: vec![Link {
                name: lines.clone(),
                target: lines.clone(),
                is_many: true,
                nests: true,
                cascades: false,
            }],
            actions: vec![Action { name: "register".to_owned(), parameters: Vec::new() }],
            ..table(format!("{name}s"), &texts, vec![Field::new("workDate", Kind::Date), status])
        };
        let numbers = [("headerId", Kind::Guid), ("quantity", Kind::Decimal), ("quantityHandled", Kind::Decimal)];
        let numbers = numbers.map(|(name, kind)| Field::new(name, kind)).into();
        [document, Table { parent: Some("headerId".to_owned()), ..table(lines, &["itemNumber", "binCode"], numbers) }]
    };
    let bins =
        Table { writes: Vec::new(), ..table("bins".to_owned(), &["code", "locationCode", "zoneCode"], Vec::new()) };
    DOCUMENTS.into_iter().flat_map(pair).chain([bins]).collect()
});

pub fn table(set: &str) -> Option<&'static Table> {
    TABLES.iter().find(|table| table.set == set)
}

/// CSDL, in the shape that Business Central gives it.
pub fn metadata() -> String {
    let members = STATUSES.iter().zip(0..).map(|(name, value)| format!(r#"<Member Name="{name}" Value="{value}" />"#));
    let mut schema = format!(r#"<EnumType Name="warehouseStatus">{}</EnumType>"#, members.collect::<String>());
    let mut container = r#"<EntitySet Name="companies" EntityType="Microsoft.NAV.company" />"#.to_owned();
    for table in TABLES.iter() {
        let (set, entity) = (&table.set, table.set.trim_end_matches('s'));
        schema += &format!(r#"<EntityType Name="{entity}"><Key><PropertyRef Name="id" /></Key>"#);
        for Field { name, kind, .. } in &table.fields {
            let kind = match kind {
                Kind::Guid => "Edm.Guid",
                Kind::Decimal => "Edm.Decimal",
                Kind::Date => "Edm.Date",
                Kind::Choice(_) => "Microsoft.NAV.warehouseStatus",
                _ => "Edm.String",
            };
            schema += &format!(r#"<Property Name="{name}" Type="{kind}" />"#);
        }
        for Link { name, .. } in &table.links {
            let kind = format!("Collection(Microsoft.NAV.{})", name.trim_end_matches('s'));
            schema += &format!(r#"<NavigationProperty Name="{name}" Type="{kind}" ContainsTarget="true" />"#);
        }
        schema += "</EntityType>";
        for Action { name, .. } in &table.actions {
            let binding = format!(r#"<Parameter Name="bindingParameter" Type="Microsoft.NAV.{entity}" />"#);
            schema += &format!(r#"<Action Name="{name}" IsBound="true">{binding}</Action>"#);
        }
        container += &format!(r#"<EntitySet Name="{set}" EntityType="Microsoft.NAV.{entity}">"#);
        for (term, property) in [("Insert", "Insertable"), ("Update", "Updatable"), ("Delete", "Deletable")] {
            let value = format!(r#"<PropertyValue Property="{property}" Bool="{}" />"#, !table.writes.is_empty());
            let term = format!("Org.OData.Capabilities.V1.{term}Restrictions");
            container += &format!(r#"<Annotation Term="{term}"><Record>{value}</Record></Annotation>"#);
        }
        container += "</EntitySet>";
    }
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx"><edmx:DataServices>
<Schema Namespace="Microsoft.NAV" xmlns="http://docs.oasis-open.org/odata/ns/edm">{schema}
<EntityContainer Name="default">{container}</EntityContainer></Schema></edmx:DataServices></edmx:Edmx>"#
    )
}
