//! What one Business Central section holds, and where in which company an entity of it is.

use std::sync::Arc;

use plure_connectors::erp::{Company, System};
use plure_domain::{
    connection::{Target, erp::BusinessCentralSettings},
    erp::EntitySet,
    odata::{Dialect, Link, Need, Table, quoted},
    text::name_key,
};
use plure_service::Error;
use serde_json::{Value, json};

use super::{
    arguments::Object,
    describe,
    reading::{Parent, Place},
    session::Session,
};
use crate::{Refusal, Reply};

const STANDARD_API: &str = "v2.0";

pub struct Section {
    pub session: Session,
    pub key: &'static str,
    pub need: Need,
}

/// The arguments that say which records are meant.
pub struct Address {
    pub entity: String,
    pub company: Option<String>,
    pub parent_entity: Option<String>,
    pub parent_id: Option<String>,
    /// One record is named, which for a document's line is enough.
    pub has_id: bool,
}

/// The one that `wanted` names, by its name, its display name or its id; with none named, the only one.
pub fn find_company<'a>(companies: &'a [Company], wanted: &str) -> Option<&'a Company> {
    let key = name_key(wanted);
    let only =
        |is_it: &dyn Fn(&Company) -> bool| match companies.iter().filter(|each| is_it(each)).collect::<Vec<_>>()[..] {
            [company] => Some(company),
            _ => None,
        };
    match key.is_empty() {
        true => only(&|_| true),
        false => only(&|each| name_key(&each.name) == key || each.id.to_string() == key)
            .or_else(|| only(&|each| name_key(&each.display_name) == key)),
    }
}

impl Section {
    fn settings(&self) -> Reply<&BusinessCentralSettings> {
        match self.session.target() {
            Target::BusinessCentral(settings) => Ok(settings),
            _ => Err(Error::NotFound.into()),
        }
    }

    /// Each by the name that a caller uses, and by the one that [`Session`] knows.
    fn entities(&self) -> Reply<Vec<(String, String)>> {
        let own: Vec<_> = EntitySet::of_section(self.key).map(|set| &set.table).collect();
        let is_held = |name: &str| own.iter().any(|table| table.links.iter().any(|link| link.target == name));
        let shared = EntitySet::all().filter(|set| set.section.is_none() && is_held(&set.table.name));
        let standard =
            own.iter().copied().chain(shared.map(|set| &set.table)).map(|it| (it.name.clone(), it.name.clone()));
        Ok(standard
            .chain(self.settings()?.mapped_to(self.key).map(|mapped| (mapped.set.clone(), mapped.id())))
            .collect())
    }

    async fn entity(&mut self, argument: &str, name: &str) -> Reply<(String, Arc<Table>)> {
        let entities = self.entities()?;
        if let Some((_, id)) = entities.iter().find(|(known, _)| known == name) {
            return Ok((id.clone(), self.session.table(id, self.need).await?));
        }
        let names: Vec<_> = entities.iter().map(|(name, _)| name.as_str()).collect();
        let problem = match EntitySet::find(name).and_then(|set| set.section.as_deref()) {
            Some(other) => {
                format!("`{name}` is in another section, whose tools are `{other}_read` and `{other}_write`.")
            }
            None => format!("this section has no {}. It has: {}.", quoted(name), names.join(", ")),
        };
        Err(Refusal::argument(argument, problem))
    }

    async fn companies(&self) -> Reply<Arc<Vec<Company>>> {
        self.session.learnt(self.session.system.companies().await).await
    }

    async fn company(&self, named: Option<&str>) -> Reply<Company> {
        let companies = self.companies().await?;
        let wanted = named.filter(|name| !name.trim().is_empty()).unwrap_or(&self.settings()?.company);
        find_company(&companies, wanted).cloned().ok_or_else(|| {
            let names: Vec<_> = companies.iter().take(50).map(|company| quoted(&company.name)).collect();
            let problem =
                if wanted.is_empty() { "name one.".to_owned() } else { format!("there is no {}.", quoted(wanted)) };
            Refusal::argument("company", format_args!("{problem} The companies are: {}.", names.join(", ")))
        })
    }

    /// The section's standard entities that hold records of `target`.
    fn holders(&self, target: &str) -> Vec<&'static str> {
        let holds = |set: &&EntitySet| set.table.links.iter().any(|link| link.target == target);
        EntitySet::of_section(self.key).filter(holds).map(|set| set.table.name.as_str()).collect()
    }

    pub async fn place(&mut self, address: &Address) -> Reply<Place> {
        let (id, table) = self.entity("entity", &address.entity).await?;
        let parent = self.parent(address, &id, &table).await?;
        let company = self.company(address.company.as_deref()).await?;
        let mut base = System::api_path(id.rsplit_once('/').map_or(STANDARD_API, |(api, _)| api));
        base.push(format!("companies({})", company.id));
        let mut place = Place { company: Some(company.name), ..Place::new(table, base) };
        place.is_held = self.session.area_of(&id).is_none();
        if let Some((parent, link)) = parent {
            (place.segment, place.is_single) = link.map_or((place.segment, false), |link| (link.name, !link.is_many));
            place.parent = Some(parent);
        }
        Ok(place)
    }

    /// With its way to the entity, unless a line is named by its own id alone.
    async fn parent(&mut self, address: &Address, id: &str, table: &Table) -> Reply<Option<(Parent, Option<Link>)>> {
        let holders = if table.parent.is_some() { self.holders(id) } else { Vec::new() };
        let name = address.parent_entity.as_deref().or(holders.first().copied().filter(|_| holders.len() == 1));
        let (Some(name), Some(parent_id)) = (name, &address.parent_id) else {
            let is_line = self.session.area_of(id).is_some() && table.parent.as_ref().is_some_and(|it| !it.is_empty());
            let is_given = address.parent_id.is_some() || address.parent_entity.is_some();
            let advice = match holders[..] {
                _ if !is_given && table.parent.is_none() => return Ok(None),
                [only] if !is_given && is_line && address.has_id => {
                    return Ok(Some((Parent { table: self.entity("entity", only).await?.1, named: None }, None)));
                }
                [] => "give it together with `parent_entity`, or neither.".to_owned(),
                [only] => format!("give the id of the record of `{only}` that holds them."),
                _ => format!("give it together with `parent_entity`, which is one of: {}.", holders.join(", ")),
            };
            return Err(Refusal::argument("parent_id", advice));
        };
        let (_, parent) = self.entity("parent_entity", name).await?;
        let holds = |link: &&Link| link.target == id && (link.nests || table.parent.is_some());
        let link = parent.links.iter().find(holds).ok_or_else(|| {
            Refusal::argument("parent_entity", format_args!("`{}` holds no `{}`.", parent.name, table.name))
        })?;
        let segment = parent.segment(Dialect::BusinessCentral, &parent.set, parent_id);
        let (named, link) = (Some((parent_id.clone(), segment.map_err(|stop| stop.at("`parent_id`"))?)), link.clone());
        Ok(Some((Parent { table: parent, named }, Some(link))))
    }

    pub async fn describe(&mut self, entity: Option<&str>) -> Reply<Object> {
        if let Some(entity) = entity {
            let (id, table) = self.entity("entity", entity).await?;
            let mut description = describe::table(&self.session, &table);
            description.extend(table.parent.as_ref().map(|_| ("parents".to_owned(), json!(self.holders(&id)))));
            return Ok(description);
        }
        let companies = self.companies().await?;
        let usual = find_company(&companies, &self.settings()?.company).map(|company| company.name.as_str());
        let entities = self.entities()?.into_iter().map(|(name, _)| name).collect::<Value>();
        let names = companies.iter().map(|company| company.name.as_str()).collect();
        let parts = [("entities", entities), ("companies", names), ("default_company", json!(usual))];
        Ok(parts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }
}
