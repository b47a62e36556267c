//! Dataverse's table definitions, from `EntityDefinitions`.

use futures_util::future::try_join_all;
use plure_domain::{
    erp::StandardTable,
    odata::{Choice, Field, Kind, Link, Table, Target, Verb, is_identifier},
};
use serde_json::Value;

use super::{Remote, Request, Result, System, garbled};

const PARTS: &str = "Attributes($select=LogicalName,DisplayName,AttributeType,AttributeTypeName,AttributeOf,\
    RequiredLevel,IsValidForRead,IsValidForCreate,IsValidForUpdate,IsValidODataAttribute),\
    ManyToOneRelationships($select=ReferencingAttribute,ReferencedEntity,ReferencingEntityNavigationPropertyName),\
    OneToManyRelationships($select=ReferencingEntity,ReferencedEntityNavigationPropertyName,CascadeConfiguration),\
    ManyToManyRelationships($select=Entity1LogicalName,Entity1NavigationPropertyName,Entity2LogicalName,\
    Entity2NavigationPropertyName)";
/// What only one kind of column has can be read only by a cast to that kind.
const CASTS: [&str; 5] = ["Picklist", "State", "Status", "MultiSelectPicklist", "DateTime"];
/// An owner is a user or a team, and is no table itself.
const OWNERS: [&str; 2] = ["systemuser", "team"];

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// It goes into requests, so anything but a plain name is left out.
fn name(value: &Value) -> Option<String> {
    value.as_str().filter(|name| is_identifier(name)).map(str::to_owned)
}

fn label(value: &Value) -> Option<String> {
    value["UserLocalizedLabel"]["Label"].as_str().map(str::to_owned)
}

pub async fn table_names(remote: &Remote) -> Result<Vec<(String, String)>> {
    let request = Request::get(System::data_path()).at("EntityDefinitions").with("$select", "LogicalName,DisplayName");
    let answer = remote.json(request.with("$filter", "IsPrivate eq false and IsIntersect eq false")).await?;
    let named = |table: &Value| Some((name(&table["LogicalName"])?, label(&table["DisplayName"])?));
    let mut names: Vec<_> = items(&answer["value"]).filter_map(named).collect();
    names.sort_by_cached_key(|(_, label)| plure_domain::text::fold(label));
    Ok(names)
}

/// `logical_name` is one that an area has, so it is an identifier.
pub async fn table(remote: &Remote, logical_name: &str) -> Result<Table> {
    let definition =
        || Request::get(System::data_path()).at(format!("EntityDefinitions(LogicalName='{logical_name}')"));
    let request = definition().with("$select", "DisplayName,EntitySetName,PrimaryIdAttribute,PrimaryNameAttribute");
    let entity = remote.json(request.with("$expand", PARTS)).await?;
    let cast = |kind| {
        let request = definition().at("Attributes").at(format!("Microsoft.Dynamics.CRM.{kind}AttributeMetadata"));
        remote.json(match kind {
            "DateTime" => request.with("$select", "LogicalName,DateTimeBehavior"),
            _ => request.with("$select", "LogicalName").with("$expand", "OptionSet($select=Options)"),
        })
    };
    let details = try_join_all(CASTS.map(cast)).await?;

    let (set, key) = name(&entity["EntitySetName"])
        .zip(name(&entity["PrimaryIdAttribute"]))
        .ok_or_else(|| garbled("it is not a table's definition"))?;
    let mut fields: Vec<_> =
        items(&entity["Attributes"]).filter_map(|column| field(&entity, &details, column)).collect();
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    // A nested record with an id of its own would change the existing one.
    fields.iter_mut().filter(|field| field.name == key).for_each(|key| (key.on_create, key.on_update) = (false, false));
    let usual = StandardTable::find(logical_name).map_or("statuscode modifiedon", |table| table.usual);
    let usual = entity["PrimaryNameAttribute"].as_str().into_iter().chain(usual.split(' ')).chain([key.as_str()]);
    Ok(Table {
        name: logical_name.to_owned(),
        label: label(&entity["DisplayName"]),
        usual: usual.filter(|name| fields.iter().any(|field| field.name == *name)).map(str::to_owned).collect(),
        links: links(&entity, logical_name),
        writes: Verb::ALL.into(),
        key: Some(key),
        set,
        fields,
        ..Table::default()
    })
}

fn field(entity: &Value, details: &[Value], column: &Value) -> Option<Field> {
    // The others are the names of lookups and choices, and the like, which the Web API gives as annotations.
    if column["IsValidForRead"] != true || column["IsValidODataAttribute"] == false || !column["AttributeOf"].is_null()
    {
        return None;
    }
    let logical_name = &column["LogicalName"];
    let detail =
        || details.iter().flat_map(|list| items(&list["value"])).find(|each| each["LogicalName"] == *logical_name);
    let choice =
        |option: &Value| Some(Choice { label: label(&option["Label"])?, number: Some(option["Value"].as_i64()?) });
    let choices =
        || detail().into_iter().flat_map(|detail| items(&detail["OptionSet"]["Options"])).filter_map(choice).collect();
    let kind = match (column["AttributeType"].as_str()?, column["AttributeTypeName"]["Value"].as_str()) {
        (_, Some("MultiSelectPicklistType")) => Kind::Choices(choices()),
        ("String" | "Memo" | "EntityName", _) => Kind::Text,
        ("Uniqueidentifier", _) => Kind::Guid,
        ("Integer" | "BigInt", _) => Kind::Integer,
        ("Decimal" | "Double" | "Money", _) => Kind::Decimal,
        ("Boolean", _) => Kind::Boolean,
        ("DateTime", _) if detail().is_some_and(|detail| detail["DateTimeBehavior"]["Value"] == "DateOnly") => {
            Kind::Date
        }
        ("DateTime", _) => Kind::Time,
        ("Picklist" | "State" | "Status", _) => Kind::Choice(choices()),
        ("Lookup" | "Customer" | "Owner", _) => Kind::Lookup(targets(entity, logical_name)),
        _ => return None,
    };
    Some(Field {
        label: label(&column["DisplayName"]),
        on_create: column["IsValidForCreate"] == true,
        on_update: column["IsValidForUpdate"] == true,
        is_required: column["RequiredLevel"]["Value"] == "ApplicationRequired",
        ..Field::new(&name(logical_name)?, kind)
    })
}

fn targets(entity: &Value, column: &Value) -> Vec<Target> {
    let mut targets = Vec::new();
    for relation in items(&entity["ManyToOneRelationships"]).filter(|each| each["ReferencingAttribute"] == *column) {
        let names = name(&relation["ReferencedEntity"]).zip(name(&relation["ReferencingEntityNavigationPropertyName"]));
        match names {
            Some((table, link)) if table == "owner" => {
                targets.extend(OWNERS.map(|table| Target { table: table.to_owned(), link: link.clone() }));
            }
            Some((table, link)) => targets.push(Target { table, link }),
            None => {}
        }
    }
    targets
}

fn links(entity: &Value, own_name: &str) -> Vec<Link> {
    let link = |relation: &Value, property: &str, target: &str, is_many| {
        let (name, target) = (name(&relation[property])?, name(&relation[target])?);
        Some(Link {
            name,
            target,
            is_many,
            nests: true,
            cascades: relation["CascadeConfiguration"]["Delete"] == "Cascade",
        })
    };
    let lookups = items(&entity["ManyToOneRelationships"])
        .filter_map(|each| link(each, "ReferencingEntityNavigationPropertyName", "ReferencedEntity", false))
        .map(|link| Link { cascades: false, ..link });
    let children = items(&entity["OneToManyRelationships"])
        .filter_map(|each| link(each, "ReferencedEntityNavigationPropertyName", "ReferencingEntity", true));
    let peers =
        items(&entity["ManyToManyRelationships"]).filter_map(|each| match each["Entity1LogicalName"] == own_name {
            true => link(each, "Entity1NavigationPropertyName", "Entity2LogicalName", true),
            false => link(each, "Entity2NavigationPropertyName", "Entity1LogicalName", true),
        });
    lookups.chain(children).chain(peers).collect()
}
