//! Generated connections, and the model's own account of the areas and tools that they add.

use std::sync::{Arc, LazyLock};

use plure_domain::{
    ConnectionId,
    area::{AREAS, Area, AreaKind, Level},
    connection::{
        Connection, ConnectionDefinition, Connections, Target,
        erp::{AddedTable, DataverseSettings},
        upstream::{McpSettings, Mode},
    },
    tools::{Listing, TOOLS, Tool, ToolGroup},
    upstream::{Definition, Entry, Latest, ToolList},
};
use proptest::{bool::weighted, collection::vec, prelude::*, sample::select};
use uuid::Uuid;

const PREFIXES: [&str; 2] = ["one", "two"];
pub const SERVER_TOOLS: [&str; 6] = ["one_a", "one_b", "one_c", "two_a", "two_b", "two_c"];

/// What has become of one of [`SERVER_TOOLS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Read,
    Write,
    Waiting,
    Removed,
}

#[derive(Clone, Debug)]
pub struct Connected {
    pub has_table: bool,
    pub has_server: [bool; 2],
    pub tools: Vec<State>,
}

fn connection(number: usize, target: Target) -> Connection {
    let definition = ConnectionDefinition { name: format!("System {number}"), writes: Default::default(), target };
    Connection {
        id: ConnectionId(Uuid::from_u128(number as u128)),
        revision: 1,
        disabled: false,
        has_secret: false,
        definition,
    }
}

fn server(number: usize) -> Connection {
    let settings = McpSettings { prefix: PREFIXES[number].into(), mode: Mode::Dynamic, ..Default::default() };
    connection(number, Target::Mcp(settings))
}

fn crm() -> Connection {
    let visits = AddedTable { name: "new_visit".into(), label: "Visit".into(), area: "crm_table_new_visit".into() };
    connection(2, Target::Dataverse(DataverseSettings { tables: vec![visits], ..Default::default() }))
}

/// The two servers', then the added table's.
static OWN_AREAS: LazyLock<Vec<Area>> =
    LazyLock::new(|| [server(0), server(1), crm()].iter().flat_map(|each| each.definition.areas(each.id)).collect());

/// Roles draw on these, so some name an area that their tenant lacks.
pub fn every_area() -> impl Iterator<Item = &'static Area> {
    AREAS.iter().chain(&*OWN_AREAS)
}

/// A tool as the model sees it.
pub struct Needs {
    pub name: &'static str,
    pub listing: Listing,
    pub areas: Vec<&'static str>,
    pub level: Level,
}

impl Connected {
    pub fn real(&self) -> Connections {
        let entry = |(name, state): (&&str, &State)| {
            let definition = Arc::new(Definition::default());
            let latest = match state {
                State::Read | State::Write => Latest::Same,
                State::Waiting => Latest::Waiting { definition: definition.clone(), fits: true },
                State::Removed => Latest::Removed,
            };
            (name.to_string(), Entry { accepted: Some(definition), is_read: *state == State::Read, latest })
        };
        let list = |number: usize| {
            let own = SERVER_TOOLS.iter().zip(&self.tools).filter(|(name, _)| name.starts_with(PREFIXES[number]));
            (server(number).id, Arc::new(ToolList { revision: 1, entries: own.map(entry).collect() }))
        };
        let servers = || (0..2).filter(|&number| self.has_server[number]);
        Connections::new(servers().map(server).chain(self.has_table.then(crm)).collect(), servers().map(list).collect())
    }

    pub fn tools(&self) -> Vec<Needs> {
        let built_in = |tool: &'static Tool| {
            let added = OWN_AREAS.iter().filter(|area| area.kind == AreaKind::Tables);
            let added = added.filter(|_| self.has_table && tool.group == ToolGroup::Crm);
            let areas = tool.areas.iter().chain(added).map(|area| &*area.key).collect();
            Needs { name: &tool.name, listing: tool.listing, areas, level: tool.level }
        };
        let of_server = |(index, state): (usize, &State)| {
            let level = match state {
                State::Read => Level::Read,
                State::Write => Level::Write,
                State::Waiting | State::Removed => return None,
            };
            let (name, areas) = (SERVER_TOOLS[index], vec![&*OWN_AREAS[index / 3].key]);
            self.has_server[index / 3].then_some(Needs { name, listing: Listing::Listed, areas, level })
        };
        TOOLS.iter().map(built_in).chain(self.tools.iter().enumerate().filter_map(of_server)).collect()
    }
}

pub fn connected() -> impl Strategy<Value = Connected> {
    use State::*;
    let tools = vec(select(&[Read, Read, Write, Write, Waiting, Removed][..]), SERVER_TOOLS.len());
    (weighted(0.7), [weighted(0.8), weighted(0.8)], tools).prop_map(|(has_table, has_server, tools)| Connected {
        has_table,
        has_server,
        tools,
    })
}
