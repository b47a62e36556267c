//! A tenant's connections together, and the areas and tools that they add to its catalog.

use std::{collections::HashMap, ops::Deref, sync::Arc};

use super::{Connection, ConnectionDefinition, Target, upstream::McpSettings};
use crate::{
    ConnectionId, Message, Problems,
    area::{Area, AreaKind},
    msg,
    tools::{Listing, Tool, ToolGroup},
    upstream::{Definition, Entry, ToolList},
};

/// Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Connections {
    all: Arc<[Connection]>,
    lists: Arc<HashMap<ConnectionId, Arc<ToolList>>>,
    in_quarantine: usize,
}

/// A connection to another MCP server.
#[derive(Clone, Copy)]
pub struct Server<'a> {
    pub connection: &'a Connection,
    pub settings: &'a McpSettings,
    pub tools: &'a Arc<ToolList>,
}

impl Deref for Connections {
    type Target = [Connection];

    fn deref(&self) -> &[Connection] {
        &self.all
    }
}

impl Connections {
    /// `lists` has one for each MCP server.
    pub fn new(mut all: Vec<Connection>, lists: HashMap<ConnectionId, Arc<ToolList>>) -> Self {
        all.sort_by_cached_key(|connection| crate::text::fold(connection.name()));
        let in_quarantine = lists.values().map(|list| list.waiting().count()).sum();
        Self { all: all.into(), lists: lists.into(), in_quarantine }
    }

    /// How many of the servers' tools wait for an administrator.
    pub fn in_quarantine(&self) -> usize {
        self.in_quarantine
    }

    /// In alphabetical order.
    pub fn servers(&self) -> impl Iterator<Item = Server<'_>> {
        self.iter().filter_map(|connection| {
            Some(Server { connection, settings: connection.mcp()?, tools: self.lists.get(&connection.id)? })
        })
    }

    pub fn server(&self, id: ConnectionId) -> Option<Server<'_>> {
        self.servers().find(|server| server.connection.id == id)
    }

    /// The one whose prefix starts this name.
    pub fn server_of(&self, tool: &str) -> Option<Server<'_>> {
        let (prefix, _) = tool.split_once('_')?;
        self.servers().find(|server| server.settings.prefix == prefix)
    }

    /// A disabled connection's count too: enabling it takes no review, so it must not hide what a change gives.
    pub(crate) fn areas(&self) -> Vec<Area> {
        self.iter().flat_map(|connection| connection.definition.areas(connection.id)).collect()
    }

    pub(crate) fn tools(&self) -> Vec<Tool> {
        let mut tools = Vec::new();
        for server in self.servers() {
            let area = server.area();
            tools.extend(server.offered().map(|(name, entry, definition)| Tool {
                name: name.clone(),
                summary: Message::verbatim(definition.summary()),
                group: ToolGroup::Servers,
                listing: Listing::Listed,
                areas: vec![area.clone()],
                level: entry.level(),
            }));
        }
        tools
    }

    /// As if each tool that waits had been accepted as a read, which is the furthest that it could reach.
    pub(crate) fn accepting_all(&self) -> Self {
        let entry = |(name, entry): (&String, &Entry)| {
            (name.clone(), entry.waiting().and_then(|_| entry.accepting(true)).unwrap_or_else(|| entry.clone()))
        };
        let list =
            |old: &ToolList| ToolList { revision: old.revision, entries: old.entries.iter().map(entry).collect() };
        let lists = self.lists.iter().map(|(id, old)| (*id, Arc::new(list(old))));
        Self::new(self.all.to_vec(), lists.collect())
    }

    /// Gives the connection `id`, if it is to an MCP server, a prefix of its own; one that it has already stays.
    pub fn settle_prefix(&self, id: ConnectionId, definition: &mut ConnectionDefinition) -> Problems {
        let Target::Mcp(settings) = &mut definition.target else { return Problems::default() };
        let Some(stored) = self.server(id) else {
            let taken: Vec<_> = self.servers().map(|server| server.settings.prefix.as_str()).collect();
            return settings.choose_prefix(&definition.name, &taken);
        };
        let asked = std::mem::replace(&mut settings.prefix, stored.settings.prefix.clone());
        match asked.is_empty() || asked == settings.prefix {
            true => Problems::default(),
            false => Problems::of("prefix", msg!("It cannot be changed, since agents list tools by name.")),
        }
    }
}

/// By id, so that a server which takes a deleted one's name does not take its place in roles.
fn server_area(id: ConnectionId, name: &str) -> Area {
    Area::own(format!("mcp_{}", id.0.simple()), AreaKind::Server, name)
}

impl ConnectionDefinition {
    /// Those that it adds to the built-in ones.
    pub fn areas(&self, id: ConnectionId) -> Vec<Area> {
        match &self.target {
            Target::BusinessCentral(_) => Vec::new(),
            Target::Dataverse(settings) => settings.added_tables().collect(),
            Target::Mcp(_) => vec![server_area(id, &self.name)],
        }
    }
}

impl Connection {
    pub fn mcp(&self) -> Option<&McpSettings> {
        if let Target::Mcp(settings) = &self.definition.target { Some(settings) } else { None }
    }
}

impl<'a> Server<'a> {
    pub fn area(self) -> Area {
        server_area(self.connection.id, self.connection.name())
    }

    /// By the name under which each is offered.
    pub fn offered(self) -> impl Iterator<Item = (&'a String, &'a Entry, &'a Arc<Definition>)> {
        self.tools
            .entries
            .iter()
            .filter_map(move |(name, entry)| Some((name, entry, entry.offered(self.settings.mode)?)))
    }
}
