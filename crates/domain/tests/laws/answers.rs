//! The smaller questions that pages, tools and reviews ask of a policy.

use std::sync::Arc;

use plure_domain::{
    Keyed,
    access::{AccessDiff, role_excess},
    agent::Agent,
    area::{Area, Endpoint, Level},
    connection::WriteMode,
    grant::Resource,
    layer::{Audience, Layer, Limits},
    policy::Policy,
    skill::Skill,
    text::Search,
    writes::{Mandate, Verdict, WriteKind, WriteState, Writes},
};

use crate::{
    sample::{self, AUTHOR, READER, WRITER},
    tenants::agent_id,
};

fn names<'a>(agents: impl Iterator<Item = &'a Agent>) -> Vec<&'a str> {
    agents.map(Agent::name).collect()
}

#[test]
fn things_are_found_by_name_or_id() {
    let policy = sample::tenant().policy();
    assert_eq!(policy.role_named(" WRITER").map(|role| role.id), Some(WRITER));
    assert_eq!(names(policy.agents_matching(&Search::new("sales"))), ["Mobile sales", "Sales"]);
    assert_eq!(names(policy.agents_by_name(&Search::new("sales"))), ["Sales", "Mobile sales"]);
    let server = policy.connections.iter().next().unwrap().id;
    assert_eq!(policy.connection(server).map(|connection| connection.id), Some(server));
}

#[test]
fn only_published_agents_use_a_role_or_a_skill() {
    let mut tenant = sample::tenant();
    tenant.agents[1].definition.limits.audience = Audience::Roles([WRITER].into());
    let policy = tenant.policy();
    assert_eq!(names(policy.users_of_role(READER)), ["Sales"]);
    assert_eq!(names(policy.users_of_role(WRITER)), ["Mobile sales"]);
    assert_eq!(names(policy.users_of_skill(&tenant.skills[0])), ["Sales"]);
}

#[test]
fn changing_a_skill_keeps_the_rest_of_the_policy() {
    let tenant = sample::tenant();
    let (before, published) = (tenant.policy(), Skill { version: 1, ..tenant.skills[1].clone() });
    let after = before.with_skills(vec![published.clone()]);
    assert_eq!(after.skills(), [tenant.skills[0].clone(), published]);
    assert!(after.agents().eq(before.agents()) && Arc::ptr_eq(&after.runner, &before.runner));
}

#[test]
fn the_catalog_finds_areas_and_tools_on_their_own_endpoints() {
    let policy = sample::tenant().policy();
    let (catalog, sales) = (&policy.catalog, Area::find("bc_sales").unwrap());
    assert_eq!(catalog.find_area("bc_sales"), Some(sales));
    assert_eq!(catalog.area(Endpoint::Bc, sales, Level::None), None);
    let given: Vec<_> = catalog.role_areas(Endpoint::Mcp).map(|area| area.label().to_string()).collect();
    assert_eq!(given, ["System 0", "Memory", "Email"]);

    assert!(catalog.tools().any(|tool| tool.name == "one_a"));
    assert_eq!(catalog.tool_on(Endpoint::Bc, "one_a"), None);
    let only_that = catalog.of(catalog.tool_on(Endpoint::Mcp, "one_a"));
    assert_eq!(Vec::from_iter(catalog.tools_in(&only_that).map(|tool| &tool.name)), ["one_a"]);
}

#[test]
fn a_role_exceeds_what_a_person_holds_under_that_pin() {
    let mut tenant = sample::tenant();
    tenant.roles[0].definition.requires = Layer::only([agent_id(0)]);
    let policy = tenant.policy();
    let excess = |role, chain: &[_]| {
        role_excess(&policy, policy.role(role).unwrap(), &tenant.people[0], chain).map(|area| &*area.key)
    };
    assert_eq!(excess(READER, &[agent_id(0)]), None);
    assert_eq!(excess(READER, &[]), Some("bc_sales"));
    assert_eq!(excess(WRITER, &[agent_id(0)]), Some("bc_sales"));
    assert_eq!(excess(AUTHOR, &[agent_id(0)]), Some("ai_agents"));
}

#[test]
fn a_digest_tells_gains_apart_however_the_catalog_numbers_them() {
    let tenant = sample::tenant();
    let digest = |policy: &Policy, tool: &str| {
        let (sales, mut definition) = (&tenant.agents[0], tenant.agents[0].definition.clone());
        definition.limits.tools = Layer::only(["bc_sales_read", tool]);
        AccessDiff::between(policy, &policy.with_agent(sales.publishing(definition))).digest()
    };
    let policy = tenant.policy();
    assert_ne!(digest(&policy, "ai_agents_list"), digest(&policy, "ai_agents_get"));
    let mut renumbered = tenant.clone();
    renumbered.connected.has_table = true;
    renumbered.skills[1].version = 1;
    assert_eq!(digest(&policy, "ai_agents_list"), digest(&renumbered.policy(), "ai_agents_list"));
}

#[test]
fn an_empty_list_is_not_inherit_and_an_email_tick_does_not_narrow() {
    let nothing = Layer::<String>::Only([].into());
    assert!(nothing.lists_nothing());
    assert!(!Layer::<String>::Inherit.lists_nothing() && !Layer::<String>::only(["a"]).lists_nothing());
    assert!(Limits { tools: nothing, ..Default::default() }.narrow());
    assert!(!Limits { send_email: true, ..Default::default() }.narrow());
}

#[test]
fn a_token_is_for_one_path() {
    for &endpoint in Endpoint::ALL {
        let resource = Resource::from(endpoint);
        assert_eq!((resource.endpoint(), resource.path()), (Some(endpoint), endpoint.path()));
    }
    assert_eq!(Resource::Super.endpoint(), None);
}

#[test]
fn each_mandate_has_its_verdict_on_each_kind_of_write() {
    use {Verdict::*, WriteKind::*};
    let triggered = |writes, emails_at_once| Mandate::Triggered { writes, emails_at_once };
    for (mandate, verdicts) in [
        (Mandate::Interactive, [Go, Hold, Go, Go]),
        (Mandate::ReadOnly, [Refuse; 4]),
        (triggered(Writes::Deny, false), [Refuse; 4]),
        (triggered(Writes::Deny, true), [Refuse, Refuse, Go, Refuse]),
        (triggered(Writes::RequireApproval, false), [Hold, Hold, Hold, Go]),
        (triggered(Writes::RequireApproval, true), [Hold, Hold, Go, Go]),
        (triggered(Writes::Allow, false), [Go, Hold, Hold, Go]),
        (triggered(Writes::Allow, true), [Go, Hold, Go, Go]),
    ] {
        let kinds = [Record(WriteMode::Allow), Record(WriteMode::Approval), Email, Own];
        assert_eq!(kinds.map(|kind| mandate.verdict(kind)), verdicts, "{mandate:?}");
    }
    let unsettled: Vec<_> = WriteState::ALL.iter().filter(|state| !state.is_settled()).collect();
    assert_eq!(unsettled, [&WriteState::Waiting, &WriteState::Sending]);
}
