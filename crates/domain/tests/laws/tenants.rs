//! Generated tenants. Ids come from small pools, so that things meet; some ids stand for what has been deleted.

use std::{collections::BTreeSet, fmt::Debug, sync::Arc};

use plure_domain::{
    AgentId, Keyed, RoleId, SkillId, UserId,
    agent::{Agent, Definition, KeptLimits},
    area::{Area, AreaKind, Endpoint, Level},
    layer::{Audience, Layer, Limits, SkillLayers},
    people::{People, Person, Standing},
    policy::Policy,
    role::{Role, RoleDefinition},
    skill::Skill,
    system::SystemAgent,
    tools::TOOLS,
};
use proptest::{
    bool::weighted,
    collection::{btree_set, vec},
    option,
    prelude::*,
    sample::{select, subsequence},
};
use uuid::Uuid;

use crate::connections::{Connected, SERVER_TOOLS, connected, every_area};

pub const AGENTS: usize = 6;
pub const ROLES: usize = 5;
pub const SKILLS: usize = 3;
const PEOPLE: usize = 4;

#[derive(Clone, Debug)]
pub struct Tenant {
    pub agents: Vec<Agent>,
    pub roles: Vec<Role>,
    pub skills: Vec<Skill>,
    pub people: Vec<Person>,
    pub connected: Connected,
}

/// One person's connection: the active agent, and the agent that it is pinned to.
#[derive(Clone, Copy, Debug)]
pub struct Grant<'a> {
    pub person: &'a Person,
    pub agent: Option<AgentId>,
    pub pin: Option<AgentId>,
}

impl Tenant {
    pub fn policy(&self) -> Policy {
        let people = Arc::new(People::new(self.people.clone()));
        Policy::new(self.agents.clone(), self.roles.clone(), self.skills.clone(), self.connected.real(), people)
    }

    pub fn agent(&self, id: AgentId) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    /// Each person with no agent, each agent and an unknown one: unpinned, pinned to it, and pinned to `other_pin`.
    pub fn grants(&self, other_pin: AgentId) -> Vec<Grant<'_>> {
        let mut grants = Vec::new();
        for person in &self.people {
            for agent in (0..=AGENTS).map(agent_id).map(Some).chain([None]) {
                let pins = BTreeSet::from([None, agent, Some(other_pin)]);
                grants.extend(pins.into_iter().map(|pin| Grant { person, agent, pin }));
            }
        }
        grants
    }

    pub fn with_every_agent_enabled(&self) -> Self {
        let enabled = |agent: &Agent| Agent { disabled: false, staff_block: None, ..agent.clone() };
        Self { agents: self.agents.iter().map(enabled).collect(), ..self.clone() }
    }
}

fn uuid(number: usize) -> Uuid {
    Uuid::from_u128(number as u128)
}

pub fn agent_id(number: usize) -> AgentId {
    AgentId(uuid(number))
}

/// Mostly one of the tenant's, and now and then the one past them, which does not exist.
pub fn any_agent() -> impl Strategy<Value = AgentId> {
    (0..=AGENTS).prop_map(agent_id)
}

fn role_ids() -> impl Strategy<Value = BTreeSet<RoleId>> {
    btree_set((0..=ROLES).prop_map(|number| RoleId(uuid(number))), 0..=4)
}

fn layer<T: Ord + Debug>(chance: f64, items: impl Strategy<Value = BTreeSet<T>>) -> impl Strategy<Value = Layer<T>> {
    option::weighted(chance, items).prop_map(|items| items.map_or(Layer::Inherit, Layer::Only))
}

fn some_of(items: Vec<String>) -> impl Strategy<Value = BTreeSet<String>> {
    let count = items.len();
    subsequence(items, 0..=count).prop_map(BTreeSet::from_iter)
}

/// Sections and skills are offered on every endpoint, so some ticks stand where they mean nothing.
fn skill_layer() -> impl Strategy<Value = Layer<String>> {
    let sections = Area::of_kind(AreaKind::Section).map(|section| section.key.to_string());
    layer(0.25, some_of(sections.chain((0..=SKILLS).map(|number| uuid(number).to_string())).collect()))
}

fn limits() -> impl Strategy<Value = Limits> {
    let tools =
        TOOLS.iter().map(|tool| &*tool.name).chain(SERVER_TOOLS).chain(["no_such_tool"]).map(str::to_owned).collect();
    let audience = prop_oneof![
        12 => Just(Audience::Everyone),
        1 => role_ids().prop_map(Audience::Roles),
        1 => btree_set((0..=PEOPLE).prop_map(|number| UserId(uuid(number))), 0..=3).prop_map(Audience::People),
    ];
    let skills = (skill_layer(), skill_layer(), skill_layer()).prop_map(|(bc, crm, mcp)| SkillLayers { bc, crm, mcp });
    (layer(0.3, role_ids()), skills, layer(0.3, some_of(tools)), weighted(0.5), audience)
        .prop_map(|(roles, skills, tools, send_email, audience)| Limits { roles, skills, tools, send_email, audience })
}

/// A root's definition.
pub fn definition() -> impl Strategy<Value = Definition> {
    let kept = prop_oneof![6 => Just(Vec::new()), 1 => vec(limits(), 1..=2)];
    (limits(), kept).prop_map(|(limits, kept)| Definition {
        limits,
        kept: kept.into_iter().map(|limits| KeptLimits { from: "Former parent".into(), limits }).collect(),
        ..Default::default()
    })
}

fn agent(number: usize) -> impl Strategy<Value = Agent> {
    let earlier = (0..number).map(agent_id).map(Some);
    // The last choice makes broken chains: cycles, and parents that do not exist.
    let parent = prop_oneof![
        14 => select(earlier.chain([None]).collect::<Vec<_>>()),
        6 => Just(number.checked_sub(1).map(agent_id)),
        1 => any_agent().prop_map(Some),
    ];
    let state = (weighted(0.94), weighted(0.05), weighted(0.03));
    (definition(), parent, option::weighted(0.15, limits()), state).prop_map(
        move |(definition, parent, set_by_plure, (published, disabled, blocked))| Agent {
            id: agent_id(number),
            definition: Definition { name: format!("Agent {number}"), parent, ..definition },
            version: published.into(),
            system: set_by_plure.map(|limits| {
                let definition = Definition { limits, ..Default::default() };
                Arc::new(SystemAgent { key: number.to_string(), version: 1, definition })
            }),
            disabled,
            staff_block: blocked.then(|| "Under investigation".to_owned()),
        },
    )
}

fn endpoint() -> impl Strategy<Value = Endpoint> {
    select(&[Endpoint::Bc, Endpoint::Bc, Endpoint::Crm, Endpoint::Crm, Endpoint::Mcp, Endpoint::Mcp][..])
}

pub fn role(number: usize) -> impl Strategy<Value = Role> {
    let levels = vec(select(Level::ALL), every_area().count());
    (endpoint(), levels, layer(0.25, btree_set(any_agent(), 1..=2))).prop_map(move |(endpoint, levels, requires)| {
        let areas = every_area().filter(|area| area.decided_by(endpoint) == Some(endpoint));
        let levels = areas.map(|area| area.key.to_string()).zip(levels).collect();
        let starting = RoleDefinition::starting(&format!("Role {number}"), endpoint);
        Role { id: RoleId(uuid(number)), revision: 1, definition: RoleDefinition { levels, requires, ..starting } }
    })
}

fn skill(number: usize) -> impl Strategy<Value = Skill> {
    (endpoint(), weighted(0.8)).prop_map(move |(endpoint, published)| Skill {
        id: SkillId(uuid(number)),
        name: format!("skill-{number}"),
        description: String::new(),
        endpoint,
        version: published.into(),
    })
}

/// Some people hold the same roles, which is where a diff takes its short cuts.
fn people() -> impl Strategy<Value = Vec<Person>> {
    vec(role_ids(), PEOPLE - 1).prop_map(|sets| {
        let person = |(number, roles)| Person {
            id: UserId(uuid(number)),
            name: format!("Person {number}"),
            email: format!("{number}@contoso.example"),
            standing: Standing::Member,
            roles,
        };
        sets.into_iter().cycle().take(PEOPLE).enumerate().map(person).collect()
    })
}

pub fn tenant() -> impl Strategy<Value = Tenant> {
    let agents: Vec<_> = (0..AGENTS).map(|number| agent(number).boxed()).collect();
    let roles: Vec<_> = (0..ROLES).map(role).collect();
    let skills: Vec<_> = (0..SKILLS).map(skill).collect();
    (agents, roles, skills, people(), connected()).prop_map(|(agents, roles, skills, people, connected)| Tenant {
        connected,
        agents,
        roles,
        skills,
        people,
    })
}
