//! The settings of Business Central and Dataverse connections.

use serde::{Deserialize, Serialize};
use url::Url;
use uuid::Uuid;

use crate::{
    Problems,
    area::{Area, AreaKind},
    erp::{EntitySet, StandardTable, WAREHOUSE_SECTIONS},
    msg,
    odata::is_identifier,
};

pub const MICROSOFT_SIGN_IN: &str = "https://login.microsoftonline.com";
/// Also what tokens are for, on premises too.
pub const BUSINESS_CENTRAL_ONLINE: &str = "https://api.businesscentral.dynamics.com";
pub const MAPPED_SETS_LIMIT: usize = 200;
/// Each is a column of `Scopes`.
pub const ADDED_TABLES_LIMIT: usize = 50;
const NAME_LIMIT: usize = 100;

/// An app registration in Microsoft Entra.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntraApp {
    /// The directory's id, or one of its domains.
    pub directory: String,
    pub client_id: String,
    /// Empty for Microsoft's global cloud.
    pub sign_in_url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BusinessCentralSettings {
    #[serde(flatten)]
    pub app: EntraApp,
    pub environment: String,
    /// The one that a call means unless it names another. It may be empty.
    pub company: String,
    /// What comes before `/api`. Empty for Business Central online.
    pub url: String,
    pub mapped: Vec<MappedSet>,
}

/// An entity set of the customer's own API, and the warehouse section that offers it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MappedSet {
    /// Publisher, group and version, such as `contoso/warehouse/v1.0`.
    pub api: String,
    pub set: String,
    pub section: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataverseSettings {
    #[serde(flatten)]
    pub app: EntraApp,
    /// The environment's, without a last slash.
    pub url: String,
    pub tables: Vec<AddedTable>,
}

/// A table that an administrator has made an area of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddedTable {
    /// Its logical name.
    pub name: String,
    pub label: String,
    /// New each time, so that a table that is removed and added again starts with nobody's access.
    pub area: String,
}

impl EntraApp {
    pub fn token_url(&self) -> String {
        let host = if self.sign_in_url.is_empty() { MICROSOFT_SIGN_IN } else { &self.sign_in_url };
        format!("{host}/{}/oauth2/v2.0/token", self.directory)
    }

    fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        self.directory = self.directory.trim().to_ascii_lowercase();
        let is_domain = self.directory.contains('.') && self.directory.split('.').all(is_word);
        if !is_domain && Uuid::try_parse(&self.directory).ok().is_none_or(|id| id.to_string() != self.directory) {
            problems.add("directory", msg!("Write the directory's ID, or a domain such as contoso.onmicrosoft.com."));
        }
        match Uuid::try_parse(self.client_id.trim()) {
            Ok(id) => self.client_id = id.to_string(),
            Err(_) => {
                problems.add("client_id", msg!("Copy the ID from the app registration's Overview. It is a GUID."))
            }
        }
        problems.check_optional_root("sign_in_url", &mut self.sign_in_url, &[]);
        problems
    }
}

impl BusinessCentralSettings {
    pub fn address(&self) -> String {
        match self.url.is_empty() {
            true => format!("{BUSINESS_CENTRAL_ONLINE}/v2.0/{}/{}", self.app.directory, self.environment),
            false => self.url.clone(),
        }
    }

    pub fn recipient(&self) -> String {
        format!("{} {}", self.app.token_url(), self.address())
    }

    pub fn mapped_to(&self, section: &str) -> impl Iterator<Item = &MappedSet> {
        self.mapped.iter().filter(move |mapped| mapped.section == section)
    }

    /// Of a standard entity set by its name, or of a mapped one by its [`MappedSet::id`].
    pub fn section_of(&self, table: &str) -> Option<&str> {
        match table.rsplit_once('/') {
            None => EntitySet::find(table)?.section.as_deref(),
            Some((api, set)) => self.mapped.iter().find(|it| it.api == api && it.set == set).map(|it| &*it.section),
        }
    }

    pub fn tidy(&mut self) -> Problems {
        let mut problems = self.app.tidy();
        problems.check_optional_root("url", &mut self.url, &["/api/"]);
        problems.check_line("company", &mut self.company, NAME_LIMIT);
        self.environment = self.environment.trim().to_owned();
        if !is_word(&self.environment) && (self.url.is_empty() || !self.environment.is_empty()) {
            problems.add("environment", msg!("Write the environment's name, such as Production."));
        }
        if self.mapped.len() > MAPPED_SETS_LIMIT {
            problems.add("", msg!("At most {limit} entity sets can be mapped.", limit = MAPPED_SETS_LIMIT));
        }
        for (index, MappedSet { api, set, section }) in self.mapped.iter().enumerate() {
            // A caller names an entity set without its API.
            let clashes = |it: &MappedSet| it.set == *set && (it.api == *api || it.section == *section);
            if !is_api(api) || !is_identifier(set) || !WAREHOUSE_SECTIONS.contains(&section.as_str()) {
                problems.add("", msg!("Only entity sets of your own API can be mapped, and to warehouse sections."));
            } else if self.mapped[..index].iter().any(clashes) {
                problems.add("", msg!("The section already has an entity set named {name}.", name = set));
            }
        }
        problems
    }
}

impl MappedSet {
    pub fn id(&self) -> String {
        format!("{}/{}", self.api, self.set)
    }
}

impl DataverseSettings {
    pub fn address(&self) -> String {
        self.url.clone()
    }

    pub fn recipient(&self) -> String {
        format!("{} {}", self.app.token_url(), self.url)
    }

    pub fn added_tables(&self) -> impl Iterator<Item = Area> {
        self.tables.iter().map(|table| Area::own(table.area.clone(), AreaKind::Tables, &table.label))
    }

    pub fn area_of(&self, table: &str) -> Option<&str> {
        let added = || self.tables.iter().find(|added| added.name == table).map(|added| added.area.as_str());
        StandardTable::find(table).map(|table| table.area).or_else(added)
    }

    pub fn tidy(&mut self) -> Problems {
        let mut problems = self.app.tidy();
        problems.check_root("url", &mut self.url, &["/api/", "/main.aspx"]);
        if self.tables.len() > ADDED_TABLES_LIMIT {
            problems.add("", msg!("At most {limit} tables can be added.", limit = ADDED_TABLES_LIMIT));
        }
        for (index, AddedTable { name, .. }) in self.tables.iter().enumerate() {
            if !is_identifier(name) {
                problems.add("", msg!("Choose one of the options."));
            } else if StandardTable::find(name).is_some() || self.tables[..index].iter().any(|it| it.name == *name) {
                problems.add("", msg!("The table {name} is already in an area.", name = name));
            }
        }
        problems
    }
}

impl AddedTable {
    pub fn new(name: &str, label: &str) -> Self {
        let label: String = label.chars().filter(|letter| !letter.is_control()).take(NAME_LIMIT).collect();
        let area = format!("crm_table_{name}_{}", hex::encode(&Uuid::now_v7().as_bytes()[12..]));
        Self { name: name.to_owned(), label, area }
    }

    /// The name of the table whose area has this key, if it is an added one.
    pub fn named_in(area: &str) -> Option<&str> {
        Some(area.strip_prefix("crm_table_")?.rsplit_once('_')?.0)
    }
}

fn is_word(text: &str) -> bool {
    is_identifier(&text.replace('-', "_"))
}

/// Whether it is the publisher, group and version of an API, such as `contoso/warehouse/v1.0`.
pub fn is_api(text: &str) -> bool {
    text.split('/').count() == 3 && text.split(['/', '.']).all(is_word)
}

impl Problems {
    fn check_optional_root(&mut self, field: &str, text: &mut String, endings: &[&str]) {
        match text.trim().is_empty() {
            true => text.clear(),
            false => self.check_root(field, text, endings),
        }
    }

    /// An address to which paths are added. People paste longer ones, so it is cut before any of `endings`.
    fn check_root(&mut self, field: &str, text: &mut String, endings: &[&str]) {
        let known = self.0.len();
        self.check_address(field, text);
        let Some(url) = Url::parse(text).ok().filter(|_| self.0.len() == known) else { return };
        let path = format!("{}/", url.path());
        let end = endings.iter().filter_map(|ending| path.find(ending)).min().unwrap_or(path.len());
        *text = format!("{}{}", url.origin().ascii_serialization(), path[..end].trim_end_matches('/'));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn app() -> EntraApp {
        EntraApp { directory: " Contoso.example ".into(), client_id: Uuid::max().to_string(), ..Default::default() }
    }

    #[test]
    fn a_pasted_address_is_cut_to_its_root_and_must_be_encrypted() {
        let tidied = |url: &str| {
            let mut settings = DataverseSettings { app: app(), url: url.to_owned(), tables: Vec::new() };
            settings.tidy().or_ok().map(|()| settings.url).map_err(|problems| problems.to_string())
        };
        for pasted in
            ["https://org.example/", "https://org.example/main.aspx?a=1#b", "https://org.example/api/data/v9.2"]
        {
            assert_eq!(tidied(pasted).unwrap(), "https://org.example");
        }
        assert_eq!(tidied("http://org.example").unwrap_err(), "url: Write a full address, starting with https://.");
    }

    #[test]
    fn no_setting_can_add_to_a_path() {
        let mapped = vec![MappedSet { api: "../v2.0/x".into(), set: "picks".into(), section: "bc_wms_picks".into() }];
        let app = EntraApp { directory: "a.example/../b".into(), ..app() };
        let mut settings = BusinessCentralSettings { app, environment: "a?b".into(), mapped, ..Default::default() };
        let fields: Vec<_> = settings.tidy().0.into_iter().map(|problem| problem.field).collect();
        assert_eq!(fields, ["directory", "environment", ""]);
    }
}
