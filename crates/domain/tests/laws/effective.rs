//! What a grant allows.

use plure_domain::{
    access::Item,
    area::{EMAIL, Level},
    tools::SEND_EMAIL,
};
use proptest::prelude::*;

use crate::{
    connections::{Needs, SERVER_TOOLS, State, every_area},
    model::{self, Rules, Thing, beyond, real},
    tenants::{AGENTS, Grant, ROLES, SKILLS, Tenant, any_agent, tenant},
};

fn is_email(thing: Thing) -> bool {
    matches!(thing, Thing::Tool(SEND_EMAIL) | Thing::Area(EMAIL, _))
}

fn check_nothing_widens(before: &Tenant, after: &Tenant, grants: &[Grant]) -> Result<(), TestCaseError> {
    let (was, is) = (before.policy(), after.policy());
    for &grant in grants {
        prop_assert_eq!(beyond(&real(&is, grant), &real(&was, grant)), [], "{:?}", grant);
    }
    Ok(())
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn the_rule_agrees_with_the_model(tenant in tenant(), pin in any_agent()) {
        let policy = tenant.policy();
        for grant in tenant.grants(pin) {
            let (real, expected) = (real(&policy, grant), model::effective(&tenant, grant));
            prop_assert_eq!(beyond(&real, &expected), [], "too much for {:?}", grant);
            prop_assert_eq!(beyond(&expected, &real), [], "too little for {:?}", grant);
        }
    }

    #[test]
    fn access_is_never_beyond_the_user(tenant in tenant(), pin in any_agent()) {
        let (policy, tools) = (tenant.policy(), tenant.connected.tools());
        for grant in tenant.grants(pin) {
            let (pin, person) = (grant.pin, Some(grant.person));
            let alone = Rules { tenant: &tenant, pin, person, limits: Vec::new(), email_ticked: true };
            for (endpoint, thing) in real(&policy, grant) {
                let area = |key: &str| every_area().find(|area| area.key == key).unwrap();
                let has = |key: &str, level: Level| alone.level_by_roles(endpoint, area(key)) >= level;
                let holds = match thing {
                    Thing::Area(key, level) => has(key, level),
                    Thing::Tool(name) => {
                        let Needs { areas, level, .. } = tools.iter().find(|tool| tool.name == name).unwrap();
                        areas.is_empty() || areas.iter().any(|area| has(area, *level))
                    }
                    Thing::Skill(_) => !grant.person.roles.is_empty(),
                };
                prop_assert!(holds, "{:?} on {:?} for {:?}", thing, endpoint, grant);
            }
        }
    }

    /// Email is the exception: an inheriting ancestor neither has it nor blocks it.
    #[test]
    fn access_is_never_beyond_an_ancestor(tenant in tenant(), pin in any_agent()) {
        let policy = tenant.policy();
        for grant in tenant.grants(pin) {
            let own = real(&policy, grant);
            let chain = model::chain(&tenant, grant.agent).unwrap_or_default();
            // Agents above the pin cannot be selected, so there is nothing to compare with.
            for ancestor in chain.iter().skip_while(|level| grant.pin.is_some_and(|pin| pin != level.id)) {
                let theirs = real(&policy, Grant { agent: Some(ancestor.id), ..grant });
                let extra = beyond(&own, &theirs);
                prop_assert!(extra.iter().all(|(_, thing)| is_email(*thing)), "{:?} for {:?}", extra, grant);
            }
        }
    }

    #[test]
    fn email_needs_the_active_agents_own_tick(tenant in tenant(), pin in any_agent()) {
        let policy = tenant.policy();
        for grant in tenant.grants(pin) {
            let active = grant.agent.and_then(|id| tenant.agent(id));
            if !active.is_some_and(|agent| agent.definition.limits.send_email) {
                prop_assert!(!real(&policy, grant).iter().any(|(_, thing)| is_email(*thing)), "{:?}", grant);
            }
        }
    }

    #[test]
    fn nothing_widens_when_a_role_is_deleted(tenant in tenant(), pin in any_agent(), role in 0..ROLES) {
        let mut after = tenant.clone();
        after.roles.remove(role);
        check_nothing_widens(&tenant, &after, &tenant.grants(pin))?;
    }

    #[test]
    fn nothing_widens_when_a_skill_is_deleted(tenant in tenant(), pin in any_agent(), skill in 0..SKILLS) {
        let mut after = tenant.clone();
        after.skills.remove(skill);
        check_nothing_widens(&tenant, &after, &tenant.grants(pin))?;
    }

    #[test]
    fn nothing_widens_when_an_agent_is_deleted(tenant in tenant(), pin in any_agent(), agent in 0..AGENTS) {
        let mut after = tenant.clone();
        after.agents.remove(agent);
        check_nothing_widens(&tenant, &after, &tenant.grants(pin))?;
    }

    #[test]
    fn nothing_widens_when_a_server_a_table_or_a_tool_goes(tenant in tenant(), pin in any_agent(), which in 0..9usize) {
        let mut after = tenant.clone();
        match which {
            0..6 => after.connected.tools[which] = State::Waiting,
            6 | 7 => after.connected.has_server[which - 6] = false,
            _ => after.connected.has_table = false,
        }
        check_nothing_widens(&tenant, &after, &tenant.grants(pin))?;
    }

    #[test]
    fn the_agents_affected_by_a_waiting_tool_are_those_that_gain_it(mut tenant in tenant(), tool in 0..6usize) {
        tenant.connected.tools[tool] = State::Waiting;
        let policy = tenant.policy();
        tenant.connected.tools[tool] = State::Read;
        let affected = policy.agents_affected_by(SERVER_TOOLS[tool]);
        let is_published = |id| model::chain(&tenant, Some(id)).into_iter().flatten().all(model::is_published);
        for agent in tenant.agents.iter().filter(|agent| is_published(agent.id)) {
            let gains = model::ceiling(&tenant, agent.id).iter().any(|(_, thing)| *thing == Thing::Tool(SERVER_TOOLS[tool]));
            prop_assert_eq!(affected.iter().any(|each| each.id == agent.id), gains, "{}", agent.name());
        }
    }

    #[test]
    fn an_agents_reach_gives_the_areas_that_a_pinned_grant_has(tenant in tenant()) {
        let (policy, enabled) = (tenant.policy(), tenant.with_every_agent_enabled());
        let areas = policy.catalog.select(|each| matches!(each.item, Item::Area(..)));
        let is_published = |id| model::chain(&tenant, Some(id)).into_iter().flatten().all(model::is_published);
        for id in tenant.agents.iter().map(|agent| agent.id).filter(|id| is_published(*id)) {
            for person in &tenant.people {
                let expected = model::effective(&enabled, Grant { person, agent: Some(id), pin: Some(id) });
                for index in areas.ones() {
                    let area = model::name(policy.catalog.capability(index));
                    let gives = policy.reach(id).unwrap().gives_area(&policy, person, index);
                    prop_assert_eq!(gives, expected.contains(&area), "{:?} for {} through {}", area, person.name, id);
                }
            }
        }
    }
}
