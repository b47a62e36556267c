//! The standard API of Business Central, read from `entity_sets.yml` on first use.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use serde::Deserialize;

use crate::odata::{Action, Choice, Field, Kind, Link, Table, Verb};

/// The standard API has nothing for these. They stand for what an administrator maps to them.
pub const WAREHOUSE_SECTIONS: [&str; 6] =
    ["bc_wms_receipts", "bc_wms_shipments", "bc_wms_putaways", "bc_wms_picks", "bc_wms_movements", "bc_wms_counts"];

#[derive(Debug)]
pub struct EntitySet {
    /// `None` for attachments and the like, each of which belongs to the section of the record that holds it.
    pub section: Option<String>,
    pub table: Arc<Table>,
}

static ENTITY_SETS: LazyLock<BTreeMap<String, EntitySet>> = LazyLock::new(|| {
    let sections: BTreeMap<String, BTreeMap<String, Entry>> =
        serde_saphyr::from_str(include_str!("entity_sets.yml")).expect("the list of entity sets is well-formed");
    let mut sets = BTreeMap::new();
    for (section, entries) in sections {
        for (name, entry) in entries {
            let section = (section != "shared").then(|| section.clone());
            sets.insert(name.clone(), EntitySet { section, table: Arc::new(entry.into_table(name)) });
        }
    }
    sets
});

impl EntitySet {
    pub fn find(name: &str) -> Option<&'static Self> {
        ENTITY_SETS.get(name)
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        ENTITY_SETS.values()
    }

    pub fn of_section(section: &str) -> impl Iterator<Item = &'static Self> {
        Self::all().filter(move |set| set.section.as_deref() == Some(section))
    }
}

/// Most are lists of words.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    writes: String,
    actions: String,
    key: Option<String>,
    usual: String,
    parent: Option<String>,
    one: String,
    many: String,
    text: String,
    guid: String,
    decimal: String,
    integer: String,
    boolean: String,
    date: String,
    time: String,
    file: String,
    choice: BTreeMap<String, Vec<String>>,
}

impl Entry {
    fn into_table(self, name: String) -> Table {
        let writes: Vec<_> = Verb::ALL.into_iter().filter(|verb| self.writes.contains(verb.word())).collect();
        let field = |marked: &str, kind| Field {
            on_create: writes.contains(&Verb::Create) && !marked.ends_with('!'),
            on_update: writes.contains(&Verb::Update) && !marked.ends_with(['!', '+']),
            ..Field::new(marked.trim_end_matches(['!', '+']), kind)
        };
        let plain = [
            (&self.text, Kind::Text),
            (&self.decimal, Kind::Decimal),
            (&self.integer, Kind::Integer),
            (&self.boolean, Kind::Boolean),
            (&self.date, Kind::Date),
            (&self.time, Kind::Time),
            (&self.guid, Kind::Guid),
            (&self.file, Kind::File),
        ];
        let plain =
            plain.iter().flat_map(|(names, kind)| names.split_whitespace().map(|name| field(name, kind.clone())));
        let choices = self.choice.iter().map(|(name, labels)| {
            field(
                name,
                Kind::Choice(labels.iter().map(|label| Choice { label: label.clone(), number: None }).collect()),
            )
        });
        let fields: Vec<_> = plain.chain(choices).collect();

        let link = |name: &str, target: &str| Link { name: name.into(), target: target.into(), ..Link::default() };
        let one = self.one.split_whitespace().filter_map(|pair| pair.split_once('=')).map(|(name, to)| link(name, to));
        let many = self.many.split_whitespace().map(|name| Link { is_many: true, nests: true, ..link(name, name) });
        let action = |name: &str| Action { name: name.to_owned(), parameters: Vec::new() };
        Table {
            set: name.clone(),
            label: None,
            name,
            key: self.key.or_else(|| fields.iter().any(|field| field.name == "id").then(|| "id".to_owned())),
            usual: self.usual.split_whitespace().map(str::to_owned).collect(),
            links: many.chain(one).collect(),
            actions: self.actions.split_whitespace().map(action).collect(),
            parent: self.parent,
            fields,
            writes,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::Value;

    use super::*;
    use crate::area::{Area, AreaKind};

    /// Microsoft's reference documents these, but the extract of its source lacks them.
    const QUERIES: [&str; 2] = ["customerSales", "vendorPurchases"];
    const FIELDS_NOT_EXTRACTED: [&str; 3] = ["code", "consolidationCode", "dimensionId"];
    /// Where the reference's name for a navigation property is not the extract's.
    const RENAMED: [(&str, &str); 4] = [
        ("baseUnitOfMeasure", "unitOfMeasure"),
        ("contacts", "contact"),
        ("customerFinancialDetails", "customerFinancialDetail"),
        ("jobQueueLogEntry", "jobQueueLogEntries"),
    ];

    #[test]
    fn the_list_refers_only_to_what_it_has() {
        for section in Area::of_kind(AreaKind::Section) {
            let key: &str = &section.key;
            assert_eq!(EntitySet::of_section(key).next().is_none(), WAREHOUSE_SECTIONS.contains(&key), "{key}");
        }
        for EntitySet { section, table } in EntitySet::all() {
            assert!(
                section.as_deref().map_or(table.parent.is_some(), |key| Area::find(key).is_some()),
                "{}",
                table.name
            );
            let parent = table.parent.iter().filter(|field| !field.is_empty());
            for name in table.usual.iter().chain(&table.key).chain(parent) {
                table.field(name).unwrap();
            }
            assert!(table.links.iter().all(|link| EntitySet::find(&link.target).is_some()), "{}", table.name);
        }
    }

    #[test]
    fn the_list_agrees_with_the_reference() {
        let Ok(text) = std::fs::read_to_string("../../../shared/data/business-central-v2.json") else {
            return eprintln!("skipped: the reference data is absent");
        };
        let reference: BTreeMap<String, Value> = serde_json::from_str(&text).unwrap();
        let documented = reference.iter().filter(|(_, set)| set["documented"] == true);
        let expected: BTreeSet<_> = documented.clone().map(|(name, _)| name.as_str()).chain(QUERIES).collect();
        assert_eq!(EntitySet::all().map(|set| set.table.name.as_str()).collect::<BTreeSet<_>>(), expected);

        for (name, theirs) in documented {
            let ours = &EntitySet::find(name).unwrap().table;
            let words = |key: &str| theirs[key].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
            for (verb, flag) in Verb::ALL.iter().zip(["insert", "modify", "delete"]) {
                assert_eq!(theirs[flag], ours.writes.contains(verb), "{name} {flag}");
            }
            assert!(ours.actions.iter().map(|action| action.name.as_str()).eq(words("actions")), "{name}");
            for link in words("navigation") {
                ours.link(RENAMED.iter().find(|(from, _)| *from == link).map_or(link, |(_, to)| to)).unwrap();
            }
            let fields = theirs["fields"].as_object().unwrap();
            for (field, kind) in fields {
                let (ours, kind) = (ours.field(field).unwrap(), kind.as_str().unwrap());
                let word = match kind.split(' ').next().unwrap() {
                    "string" => "text",
                    "GUID" => "guid",
                    "stream" => "file",
                    other if other.starts_with("NAV.") => "choice",
                    other => other,
                };
                assert_eq!(ours.kind.word(), word, "{name}.{field}");
                assert!(!(kind.contains("not editable") && ours.on_update), "{name}.{field}");
            }
            let is_known = |name: &str| fields.contains_key(name) || FIELDS_NOT_EXTRACTED.contains(&name);
            assert!(ours.fields.iter().all(|field| is_known(&field.name)), "{name}");
        }
    }
}
