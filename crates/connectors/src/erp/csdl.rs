//! The `$metadata` of a customer's own Business Central API (OData CSDL, in XML).

use std::{collections::HashMap, sync::Arc};

use plure_domain::odata::{Action, Choice, Field, Kind, Link, Table, Verb, is_identifier, unescape_member};
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use super::{Api, Result, garbled};

/// The platform adds these to every API.
const PLATFORM_SETS: [&str; 6] = [
    "apicategoryroutes",
    "companies",
    "entityDefinitions",
    "externalbusinesseventdefinitions",
    "externaleventsubscriptions",
    "subscriptions",
];

/// One of a schema's elements, with all that is inside it at any depth.
struct Declaration {
    head: Element,
    inside: Vec<Element>,
}

struct Element {
    tag: String,
    attributes: HashMap<String, String>,
}

impl Element {
    fn of(start: &BytesStart) -> Self {
        let attributes = start.attributes().flatten().map(|each| (each.key.0.to_owned(), each.value.into_owned()));
        Self { tag: start.local_name().into_inner().to_owned(), attributes: attributes.collect() }
    }

    fn get(&self, attribute: &str) -> &str {
        self.attributes.get(attribute).map_or("", String::as_str)
    }

    fn name(&self) -> &str {
        self.get("Name")
    }

    /// Without its namespace, or `Collection()` round it.
    fn type_in(&self, attribute: &str) -> &str {
        self.get(attribute).trim_end_matches(')').rsplit('.').next().unwrap_or_default()
    }
}

impl Declaration {
    fn named(&self, tag: &'static str) -> impl Iterator<Item = &Element> {
        self.inside.iter().filter(move |element| element.tag == tag && is_identifier(element.name()))
    }
}

struct Schema(Vec<Declaration>);

pub fn read(api: &str, xml: &str) -> Result<Api> {
    let (mut reader, mut schema) = (Reader::from_str(xml), Schema(Vec::new()));
    reader.config_mut().expand_empty_elements = true;
    let mut open: Option<Declaration> = None;
    loop {
        match (reader.read_event().map_err(garbled)?, &mut open) {
            (Event::Start(start), Some(declaration)) => declaration.inside.push(Element::of(&start)),
            (Event::Start(start), None) => {
                let is_wanted =
                    ["EntityType", "EnumType", "Action", "EntitySet"].contains(&start.local_name().into_inner());
                open = is_wanted.then(|| Declaration { head: Element::of(&start), inside: Vec::new() });
            }
            (Event::End(end), Some(declaration)) if end.local_name().into_inner() == declaration.head.tag => {
                schema.0.extend(open.take());
            }
            (Event::Eof, _) if schema.0.is_empty() => return Err(garbled("it is not an API's metadata")),
            (Event::Eof, _) => break,
            _ => {}
        }
    }
    Ok(schema.sets().filter_map(|set| Some((set.head.name().to_owned(), Arc::new(schema.table(api, set)?)))).collect())
}

impl Schema {
    fn all(&self, tag: &'static str) -> impl Iterator<Item = &Declaration> {
        self.0.iter().filter(move |each| each.head.tag == tag && is_identifier(each.head.name()))
    }

    fn sets(&self) -> impl Iterator<Item = &Declaration> {
        self.all("EntitySet").filter(|set| !PLATFORM_SETS.contains(&set.head.name()))
    }

    fn table(&self, api: &str, set: &Declaration) -> Option<Table> {
        let entity = self.all("EntityType").find(|entity| entity.head.name() == set.head.type_in("EntityType"))?;
        let keys: Vec<_> = entity.named("PropertyRef").map(Element::name).collect();
        let link = |property: &Element| {
            let target = self.sets().find(|set| set.head.type_in("EntityType") == property.type_in("Type"))?;
            Some(Link {
                name: property.name().to_owned(),
                target: format!("{api}/{}", target.head.name()),
                is_many: property.get("Type").starts_with("Collection("),
                nests: property.get("ContainsTarget") == "true",
                cascades: false,
            })
        };
        let action = |action: &Declaration| {
            let mut parameters = action.named("Parameter");
            let is_bound =
                action.head.get("IsBound") == "true" && parameters.next()?.type_in("Type") == entity.head.name();
            let parameters = parameters.filter_map(|parameter| self.field(parameter)).collect();
            is_bound.then(|| Action { name: action.head.name().to_owned(), parameters })
        };
        let denies =
            |what: &str| set.inside.iter().any(|each| each.get("Property") == what && each.get("Bool") == "false");
        let writes = Verb::ALL.into_iter().zip(["Insertable", "Updatable", "Deletable"]);
        Some(Table {
            name: set.head.name().to_owned(),
            set: set.head.name().to_owned(),
            key: (keys.len() == 1).then(|| keys[0].to_owned()),
            fields: entity.named("Property").filter_map(|property| self.field(property)).collect(),
            links: entity.named("NavigationProperty").filter_map(link).collect(),
            writes: writes.filter(|(_, what)| !denies(what)).map(|(verb, _)| verb).collect(),
            actions: self.all("Action").filter_map(action).collect(),
            ..Table::default()
        })
    }

    /// `None` for a complex type or a collection.
    fn field(&self, property: &Element) -> Option<Field> {
        let kind = match property.get("Type") {
            "Edm.String" => Kind::Text,
            "Edm.Guid" => Kind::Guid,
            "Edm.Byte" | "Edm.Int16" | "Edm.Int32" | "Edm.Int64" => Kind::Integer,
            "Edm.Decimal" | "Edm.Double" => Kind::Decimal,
            "Edm.Boolean" => Kind::Boolean,
            "Edm.Date" => Kind::Date,
            "Edm.DateTimeOffset" => Kind::Time,
            "Edm.Stream" | "Edm.Binary" => Kind::File,
            other if other.starts_with("Edm.") => Kind::Text,
            _ => {
                let members = self.all("EnumType").find(|each| each.head.name() == property.type_in("Type"))?;
                let choice = |member: &Element| Choice { label: unescape_member(member.name()), number: None };
                Kind::Choice(members.named("Member").map(choice).collect())
            }
        };
        Some(Field::new(property.name(), kind))
    }
}
