//! The explainer's two questions give the same answers as the model.

use std::collections::BTreeSet;

use plure_domain::{
    Keyed,
    access::{Capability, Explanation, Holders, Item, Line, Source, Verdict},
    agent::Origin,
    area::{Endpoint, Level},
    layer::Layer,
    people::Person,
    role::Role,
    text::Search,
};
use proptest::prelude::*;

use crate::{
    model::{self, Allowed, Rules, Thing},
    tenants::{AGENTS, Grant, tenant},
};

fn endpoint() -> impl Strategy<Value = Endpoint> {
    prop::sample::select(Endpoint::ALL)
}

/// With whether it allows anything.
fn verdict(allowed: &Allowed, (endpoint, thing): (Endpoint, Thing)) -> (Verdict, bool) {
    let has = |thing| allowed.contains(&(endpoint, thing));
    let Thing::Area(key, _) = thing else { return (Verdict::Allowed(has(thing)), has(thing)) };
    let highest = [Level::Write, Level::Read].into_iter().find(|level| has(Thing::Area(key, *level)));
    (Verdict::Level(highest.unwrap_or(Level::None)), highest.is_some())
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn an_explanation_agrees_with_the_model(tenant in tenant(), endpoint in endpoint(), is_pinned: bool) {
        let policy = tenant.policy();
        let agents: Vec<_> = policy.agents().map(Some).chain([None]).collect();
        for (person, &agent) in tenant.people.iter().cycle().zip(&agents) {
            let id = agent.map(|agent| agent.id);
            let grant = Grant { person, agent: id, pin: id.filter(|_| is_pinned) };
            let expected = model::effective(&tenant, grant);
            let explanation = Explanation::of(&policy, person, agent, is_pinned, endpoint);

            let subject = |item| match model::name(Capability { endpoint, item }).1 {
                Thing::Area(key, _) => Thing::Area(key, Level::None),
                other => other,
            };
            let here = policy.catalog.capabilities().filter(|each| each.endpoint == endpoint);
            let subjects: BTreeSet<_> = here.map(|each| subject(each.item)).collect();
            prop_assert_eq!(explanation.lines.len(), subjects.len());
            prop_assert_eq!(BTreeSet::from_iter(explanation.lines.iter().map(|line| subject(line.item))), subjects);

            let (pin, email_ticked) = (grant.pin, model::chain(&tenant, id).is_some_and(|chain| !chain.is_empty()));
            let alone = Rules { tenant: &tenant, pin, person: Some(person), limits: vec![], email_ticked }.allowed();
            for line in &explanation.lines {
                let wanted = model::name(Capability { endpoint, item: line.item });
                prop_assert_eq!(line.denial.is_none(), expected.contains(&wanted), "{:?}", line);
                prop_assert_eq!((line.result, line.result.allows_anything()), verdict(&expected, wanted), "{:?}", line);
                prop_assert_eq!(line.by_level[0], verdict(&alone, wanted).0, "{:?}", line);
                let Some(denial) = line.denial else { continue };
                let blamed = explanation.column_of(denial.source).unwrap().checked_sub(1);
                prop_assert_eq!(blamed.map(|depth| explanation.chain[depth].id), denial.source.agent(), "{:?}", line);
            }

            let otherwise = model::effective(&tenant, Grant { pin: id.filter(|_| !is_pinned), ..grant });
            let pin_matters = expected.symmetric_difference(&otherwise).any(|(on, _)| *on == endpoint);
            prop_assert_eq!(explanation.pin_matters, pin_matters);
            let is_open = expected.contains(&(endpoint, Thing::Tool("plure_list_skills")));
            prop_assert_eq!(explanation.closed_by().is_none(), is_open);
        }
    }

    #[test]
    fn an_explanation_names_the_role_that_another_pin_would_bring_in(
        tenant in tenant(),
        endpoint in endpoint(),
        active in 0..AGENTS,
    ) {
        let (policy, person, agent) = (tenant.policy(), &tenant.people[0], &tenant.agents[active]);
        let explanation = Explanation::of(&policy, person, Some(agent), false, endpoint);
        let mut unrestricted = tenant.clone();
        unrestricted.roles.iter_mut().for_each(|role| role.definition.requires = Layer::Inherit);
        let given_by = |role: &Role| {
            let person = Some(&Person { roles: [role.id].into(), ..person.clone() });
            Rules { tenant: &unrestricted, pin: None, person, limits: vec![], email_ticked: true }.allowed()
        };
        let own = (Source::Agent(agent.id, Origin::Own), agent.definition.limits.roles.items().copied().collect());
        for (source, ids) in [(Source::Person, person.roles.clone()), own] {
            let held = explanation.roles_of(source);
            prop_assert_eq!(&held, &Vec::from_iter(tenant.roles.iter().filter(|role| ids.contains(&role.id))));
            let idle = held.into_iter().filter(|role| role.definition.requires != Layer::Inherit);
            let idle: Vec<_> = idle.map(|role| (role, given_by(role))).collect();
            for &Line { item, .. } in explanation.lines.iter().filter(|line| line.denial.is_some()) {
                let giver = idle.iter().find(|(_, given)| given.contains(&model::name(Capability { endpoint, item })));
                let named = explanation.role_requiring_a_pin(source, item);
                prop_assert_eq!(named, giver.map(|(role, _)| *role), "{:?}", item);
            }
        }
    }

    #[test]
    fn the_holders_of_an_area_are_those_with_a_pinned_grant_that_has_it(tenant in tenant(), endpoint in endpoint()) {
        let policy = tenant.policy();
        let routes = || tenant.agents.iter().map(|agent| Some(agent.id)).chain([None]);
        let grants_of = |person| routes().map(move |id| Grant { person, agent: id, pin: id });
        let grants = tenant.people.iter().flat_map(grants_of);
        let grants: Vec<(Grant, Allowed)> = grants.map(|grant| (grant, model::effective(&tenant, grant))).collect();
        for capability in policy.catalog.capabilities().filter(|each| each.endpoint == endpoint) {
            let Item::Area(area, level) = capability.item else { continue };
            let having = grants.iter().filter(|(_, allowed)| allowed.contains(&model::name(capability)));
            let expected: BTreeSet<_> = having.map(|(grant, _)| (grant.person.id, grant.agent)).collect();

            let (holders, everyone) = (Holders::of(&policy, endpoint, area, level).unwrap(), Search::default());
            let (mut by_person, mut by_agent) = (BTreeSet::new(), BTreeSet::new());
            for person in holders.people(None, &everyone) {
                by_person.extend(holders.agents(Some(person)).iter().map(|agent| (person.id, Some(agent.id))));
                by_person.extend(holders.needs_no_agent(person).then_some((person.id, None)));
            }
            for agent in holders.agents(None) {
                let people = holders.people(Some(agent.id), &everyone);
                prop_assert_eq!(people.len(), holders.count_through(agent.id));
                by_agent.extend(people.iter().map(|person| (person.id, Some(agent.id))));
            }
            prop_assert_eq!(holders.count(), expected.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len());
            prop_assert_eq!(&by_person, &expected, "{} {:?}", area.key, level);
            prop_assert!(by_agent.iter().eq(expected.iter().filter(|(_, agent)| agent.is_some())));
        }
    }
}
