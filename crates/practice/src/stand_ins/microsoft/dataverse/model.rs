//! The sample environment's tables, and their metadata in the shape that Dataverse gives it.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use serde_json::{Map, Value, json};

/// Deleting what these point at deletes the record too.
const PARENTAL: [&str; 4] = ["cts_accountid", "customerid", "parentcustomerid", "regardingobjectid"];
pub const STAMPS: [&str; 2] = ["createdon", "modifiedon"];

#[derive(Deserialize)]
pub struct Table {
    pub name: String,
    pub set: String,
    label: String,
    pub key: String,
    /// The primary name's column.
    pub title: String,
    /// Each with its `AttributeType`, or `DateOnly`.
    #[serde(default)]
    columns: BTreeMap<String, String>,
    /// Numbered from 1; those of `statecode` from 0.
    #[serde(default)]
    pub choices: BTreeMap<String, Vec<String>>,
    /// For each table that a lookup may point at, the name of the way back.
    #[serde(default)]
    lookups: BTreeMap<String, BTreeMap<String, String>>,
    #[serde(default)]
    pub rows: Vec<Map<String, Value>>,
}

/// One table at which one lookup may point.
pub struct Reference {
    pub from: &'static Table,
    pub column: &'static str,
    pub to: &'static Table,
    pub link: String,
    pub way_back: &'static str,
}

pub static TABLES: LazyLock<Vec<Table>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("contoso.yml")).expect("the sample is well-formed"));

pub static REFERENCES: LazyLock<Vec<Reference>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for (from, (column, targets)) in TABLES.iter().flat_map(|table| table.lookups.iter().map(move |it| (table, it))) {
        for (to, way_back) in targets.iter().filter_map(|(name, way_back)| Some((Table::named(name)?, way_back))) {
            let link = if targets.len() == 1 { column.clone() } else { format!("{column}_{}", to.name) };
            all.push(Reference { from, column, to, link, way_back });
        }
    }
    all
});

impl Reference {
    pub fn value(&self) -> String {
        format!("_{}_value", self.column)
    }

    pub fn cascades(&self) -> bool {
        PARENTAL.contains(&self.column)
    }
}

fn label(text: &str) -> Value {
    json!({"UserLocalizedLabel": {"Label": text, "LanguageCode": 1033}})
}

pub fn first_option(column: &str) -> usize {
    usize::from(column != "statecode")
}

impl Table {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLES.iter().find(|table| table.name == name)
    }

    pub fn of_set(set: &str) -> Option<&'static Self> {
        TABLES.iter().find(|table| table.set == set)
    }

    pub fn references(&self) -> impl Iterator<Item = &'static Reference> {
        REFERENCES.iter().filter(|reference| reference.from.name == self.name)
    }

    pub fn referrers(&self) -> impl Iterator<Item = &'static Reference> {
        REFERENCES.iter().filter(|reference| reference.to.name == self.name)
    }

    /// Every column, with its type.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let choices = self.choices.keys().map(|name| match name.as_str() {
            "statecode" => ("statecode", "State"),
            "statuscode" => ("statuscode", "Status"),
            name => (name, "Picklist"),
        });
        [(self.key.as_str(), "Uniqueidentifier"), (&self.title, "String")]
            .into_iter()
            .chain(STAMPS.map(|name| (name, "DateTime")))
            .chain(self.columns.iter().map(|(name, kind)| (name.as_str(), kind.as_str())))
            .chain(choices)
            .chain(self.lookups.keys().map(|name| (name.as_str(), "Lookup")))
    }

    pub fn summary(&self) -> Value {
        json!({"LogicalName": self.name, "DisplayName": label(&self.label)})
    }

    pub fn definition(&self) -> Value {
        let attribute = |(name, kind): (&str, &str)| {
            let (kind, is_stamp) = (if kind == "DateOnly" { "DateTime" } else { kind }, STAMPS.contains(&name));
            json!({
                "LogicalName": name, "AttributeType": kind, "AttributeTypeName": {"Value": format!("{kind}Type")},
                "AttributeOf": null, "DisplayName": {"UserLocalizedLabel": null}, "IsValidODataAttribute": true,
                "IsValidForRead": true, "IsValidForCreate": !is_stamp, "IsValidForUpdate": !is_stamp && name != self.key,
                "RequiredLevel": {"Value": if name == self.title { "ApplicationRequired" } else { "None" }},
            })
        };
        let lookup = |it: &Reference| json!({"ReferencingAttribute": it.column, "ReferencedEntity": it.to.name, "ReferencingEntityNavigationPropertyName": it.link});
        let child = |it: &Reference| {
            json!({
                "ReferencingEntity": it.from.name, "ReferencedEntityNavigationPropertyName": it.way_back,
                "CascadeConfiguration": {"Delete": if it.cascades() { "Cascade" } else { "RemoveLink" }},
            })
        };
        json!({
            "EntitySetName": self.set, "PrimaryIdAttribute": self.key, "PrimaryNameAttribute": self.title,
            "DisplayName": label(&self.label),
            "Attributes": self.attributes().map(attribute).collect::<Value>(),
            "ManyToOneRelationships": self.references().map(lookup).collect::<Value>(),
            "OneToManyRelationships": self.referrers().map(child).collect::<Value>(),
            "ManyToManyRelationships": [],
        })
    }

    /// The columns of one kind, with what only that kind has.
    pub fn cast(&self, wanted: &str) -> Value {
        let detail = |(name, kind): (&str, &str)| match (self.choices.get(name), kind) {
            (Some(labels), _) if kind == wanted => {
                let options = labels.iter().zip(first_option(name)..);
                let options: Value =
                    options.map(|(text, value)| json!({"Value": value, "Label": label(text)})).collect();
                Some(json!({"LogicalName": name, "OptionSet": {"Options": options}}))
            }
            (_, "DateOnly" | "DateTime") if wanted == "DateTime" => {
                let behavior = if kind == "DateOnly" { kind } else { "UserLocal" };
                Some(json!({"LogicalName": name, "DateTimeBehavior": {"Value": behavior}}))
            }
            _ => None,
        };
        json!({"value": self.attributes().filter_map(detail).collect::<Value>()})
    }
}
