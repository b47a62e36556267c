//! One small tenant, written out, for what an example says better than a law.

use plure_domain::{
    RoleId, SkillId, UserId,
    agent::{Agent, Definition},
    area::{Endpoint, Level},
    layer::{Layer, Limits, SkillLayers},
    people::{Person, Standing},
    role::{Role, RoleDefinition},
    skill::Skill,
};
use uuid::Uuid;

use crate::{
    connections::{Connected, State},
    tenants::{Tenant, agent_id},
};

pub const READER: RoleId = RoleId(Uuid::from_u128(0));
pub const WRITER: RoleId = RoleId(Uuid::from_u128(1));
pub const AUTHOR: RoleId = RoleId(Uuid::from_u128(2));
pub const NO_ROLE: RoleId = RoleId(Uuid::from_u128(3));
pub const PUBLISHED_SKILL: SkillId = SkillId(Uuid::from_u128(0xA));
pub const DRAFT_SKILL: SkillId = SkillId(Uuid::from_u128(0xB));
pub const ANA: UserId = UserId(Uuid::from_u128(0));

/// `Sales` narrows all three layers, and `Mobile sales` inherits from it. `Draft` is an unpublished root.
pub fn tenant() -> Tenant {
    let role = |id, name, area: &str, level| {
        let levels = [(area.to_owned(), level), ("email".to_owned(), Level::Write)].into();
        Role { id, revision: 1, definition: RoleDefinition { levels, ..RoleDefinition::starting(name, Endpoint::Bc) } }
    };
    let skill = |id, name: &str, version| Skill {
        id,
        name: name.into(),
        description: String::new(),
        endpoint: Endpoint::Bc,
        version,
    };
    let agent = |number, name: &str, parent, version, limits| Agent {
        version,
        ..Agent::unpublished(agent_id(number), Definition { name: name.into(), parent, limits, ..Default::default() })
    };
    let narrowed = Limits {
        roles: Layer::only([READER, AUTHOR]),
        skills: SkillLayers {
            bc: Layer::only(["bc_sales".to_owned(), PUBLISHED_SKILL.to_string()]),
            ..Default::default()
        },
        tools: Layer::only(["bc_sales_read"]),
        ..Default::default()
    };
    Tenant {
        agents: vec![
            agent(0, "Sales", None, 1, narrowed.clone()),
            agent(1, "Mobile sales", Some(agent_id(0)), 1, Limits::default()),
            agent(2, "Draft", None, 0, narrowed),
        ],
        roles: vec![
            role(READER, "Reader", "bc_sales", Level::Read),
            role(WRITER, "Writer", "bc_sales", Level::Write),
            role(AUTHOR, "Author", "ai_agents", Level::Read),
        ],
        skills: vec![skill(PUBLISHED_SKILL, "quoting", 1), skill(DRAFT_SKILL, "returns", 0)],
        people: vec![Person {
            id: ANA,
            name: "Ana".into(),
            email: "ana@contoso.example".into(),
            standing: Standing::Member,
            roles: [READER].into(),
        }],
        connected: Connected { has_table: false, has_server: [true, false], tools: vec![State::Read; 6] },
    }
}
