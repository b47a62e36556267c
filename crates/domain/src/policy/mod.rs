//! One tenant's agents, roles, skills and people at one revision: all that an access decision reads.

mod changes;
mod tree;

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use crate::{
    AgentId, ConnectionId, RoleId, SkillId,
    access::{Catalog, Permissions, Reach},
    agent::Agent,
    connection::{Connection, Connections},
    people::People,
    role::Role,
    skill::Skill,
    text::{Search, fold, name_key},
};

pub use tree::Unavailable;

/// A diff looks ids up by the ten thousand, and nobody outside chooses them.
type ById<K, V> = HashMap<K, V, foldhash::fast::RandomState>;

/// Immutable. The `with_` methods make the policy that a change would lead to, sharing the rest.
#[derive(Clone, Debug)]
pub struct Policy {
    pub catalog: Arc<Catalog>,
    pub people: Arc<People>,
    pub connections: Connections,
    pub runner: Arc<crate::model::Runner>,
    pub(crate) roles: Arc<Roles>,
    skills: Arc<Vec<Skill>>,
    /// In alphabetical order.
    nodes: Vec<Node>,
    by_id: ById<AgentId, usize>,
    children: ById<Option<AgentId>, Vec<usize>>,
    /// A header names an agent on every request.
    by_name: OnceLock<HashMap<String, usize>>,
    accepting_all: OnceLock<Arc<Policy>>,
}

#[derive(Clone, Debug)]
struct Node {
    agent: Arc<Agent>,
    /// Its name, by which agents are ordered, then the other words by which it is found.
    folded_text: Arc<str>,
    reach: OnceLock<Reach>,
    is_usable: OnceLock<bool>,
}

#[derive(Debug)]
pub(crate) struct Roles {
    all: Vec<Role>,
    /// Each role's position, and the areas that it gives.
    by_id: ById<RoleId, (usize, Permissions)>,
    /// The agents that some role requires.
    pub(crate) required: HashSet<AgentId>,
}

impl Roles {
    fn new(catalog: &Catalog, mut all: Vec<Role>) -> Arc<Self> {
        all.sort_by_cached_key(|role| fold(role.name()));
        let entry = |(index, role): (usize, &Role)| (role.id, (index, catalog.given_by(&role.definition)));
        let required = all.iter().flat_map(|role| role.definition.requires.items().copied()).collect();
        Arc::new(Self { by_id: all.iter().enumerate().map(entry).collect(), required, all })
    }

    pub(crate) fn get(&self, id: RoleId) -> Option<(&Role, &Permissions)> {
        self.by_id.get(&id).map(|(index, areas)| (&self.all[*index], areas))
    }
}

impl Node {
    fn new(agent: Agent) -> Self {
        let shown = agent.appearance();
        let text = [agent.name(), &shown.display_name, &shown.category, &shown.description].join("\n");
        Self {
            folded_text: fold(&text).into(),
            agent: Arc::new(agent),
            reach: OnceLock::new(),
            is_usable: OnceLock::new(),
        }
    }
}

impl Policy {
    pub fn new(
        agents: Vec<Agent>,
        roles: Vec<Role>,
        mut skills: Vec<Skill>,
        connections: Connections,
        people: Arc<People>,
    ) -> Self {
        skills.sort_by(|a, b| a.name.cmp(&b.name));
        let catalog = Arc::new(Catalog::new(&skills, connections.areas(), connections.tools()));
        let roles = Roles::new(&catalog, roles);
        let (nodes, by_id, children, by_name, accepting_all) = Default::default();
        Self {
            catalog,
            people,
            connections,
            roles,
            runner: Arc::default(),
            skills: Arc::new(skills),
            nodes,
            by_id,
            children,
            by_name,
            accepting_all,
        }
        .with_nodes(agents.into_iter().map(Node::new).collect())
    }

    fn with_nodes(&self, mut nodes: Vec<Node>) -> Self {
        nodes.sort_by(|a, b| (&a.folded_text, a.agent.id).cmp(&(&b.folded_text, b.agent.id)));
        let mut children = ById::<_, Vec<_>>::default();
        for (index, node) in nodes.iter().enumerate() {
            children.entry(node.agent.parent()).or_default().push(index);
        }
        let by_id = nodes.iter().enumerate().map(|(index, node)| (node.agent.id, index)).collect();
        let (catalog, people, connections) = (self.catalog.clone(), self.people.clone(), self.connections.clone());
        let (roles, skills) = (self.roles.clone(), self.skills.clone());
        Self {
            catalog,
            people,
            connections,
            runner: self.runner.clone(),
            roles,
            skills,
            nodes,
            by_id,
            children,
            by_name: OnceLock::new(),
            accepting_all: OnceLock::new(),
        }
    }

    pub fn roles(&self) -> &[Role] {
        &self.roles.all
    }

    pub fn role(&self, id: RoleId) -> Option<&Role> {
        self.roles.get(id).map(|(role, _)| role)
    }

    pub fn role_named(&self, name: &str) -> Option<&Role> {
        let key = name_key(name);
        self.roles().iter().find(|role| name_key(role.name()) == key)
    }

    pub fn connection(&self, id: ConnectionId) -> Option<&Connection> {
        self.connections.iter().find(|connection| connection.id == id)
    }

    pub fn skills(&self) -> &[Skill] {
        &self.skills
    }

    pub fn skill(&self, id: SkillId) -> Option<&Skill> {
        self.skills.iter().find(|skill| skill.id == id)
    }

    /// In alphabetical order.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = &Agent> {
        self.nodes.iter().map(|node| &*node.agent)
    }

    /// By name, display name, category or description; in alphabetical order.
    pub fn agents_matching<'a>(&'a self, search: &Search) -> impl Iterator<Item = &'a Agent> {
        self.nodes.iter().filter(|node| search.matches_folded(&node.folded_text)).map(|node| &*node.agent)
    }

    /// For a short list. Names that start with the search come first, so that others never crowd out an exact one.
    pub fn agents_by_name<'a>(&'a self, search: &Search) -> impl Iterator<Item = &'a Agent> {
        let with_start = |wanted: bool| {
            let start = search.words().join(" ");
            let nodes = self.nodes.iter().filter(move |node| node.folded_text.starts_with(&start) == wanted);
            nodes.filter(|node| search.matches_folded(node.folded_text.lines().next().unwrap_or_default()))
        };
        with_start(true).chain(with_start(false)).map(|node| &*node.agent)
    }

    pub fn agent(&self, id: AgentId) -> Option<&Agent> {
        self.by_id.get(&id).map(|&index| &*self.nodes[index].agent)
    }

    pub fn agent_named(&self, name: &str) -> Option<&Agent> {
        let entry = |(index, node): (usize, &Node)| (name_key(node.agent.name()), index);
        let by_name = self.by_name.get_or_init(|| self.nodes.iter().enumerate().rev().map(entry).collect());
        by_name.get(&name_key(name)).map(|&index| &*self.nodes[index].agent)
    }

    /// The most that anyone can do through this agent.
    pub fn reach(&self, id: AgentId) -> Option<&Reach> {
        self.by_id.get(&id).map(|&index| self.reach_of(&self.nodes[index]))
    }

    fn reach_of<'a>(&self, node: &'a Node) -> &'a Reach {
        node.reach.get_or_init(|| Reach::of(self, self.chain(Some(node.agent.id)).as_deref()))
    }

    pub(crate) fn agents_with_reach(&self) -> impl Iterator<Item = (&Agent, &Reach)> {
        self.nodes.iter().map(|node| (&*node.agent, self.reach_of(node)))
    }

    /// The agents that are not [`Unavailable`], each with its reach, in alphabetical order.
    pub(crate) fn usable_agents(&self) -> impl Iterator<Item = (&Agent, &Reach)> {
        let is_usable = |node: &&Node| *node.is_usable.get_or_init(|| self.unavailable(node.agent.id).is_none());
        self.nodes.iter().filter(is_usable).map(|node| (&*node.agent, self.reach_of(node)))
    }

    /// Agents whose published definition lists this skill.
    pub fn users_of_skill(&self, skill: &Skill) -> impl Iterator<Item = &Agent> {
        let (item, endpoint) = (skill.id.to_string(), skill.endpoint);
        let lists = move |agent: &&Agent| agent.limits().any(|(_, limits)| limits.skills.on(endpoint).lists(&item));
        self.agents().filter(|agent| agent.is_published()).filter(lists)
    }

    /// Agents whose published definition names this role.
    pub fn users_of_role(&self, role: RoleId) -> impl Iterator<Item = &Agent> {
        self.agents().filter(move |agent| agent.is_published() && agent.limits().any(|(_, own)| own.name_role(role)))
    }
}
