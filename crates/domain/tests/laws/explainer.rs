//! The explainer's two questions give the same answers as the model.

use std::collections::BTreeSet;

use plure_domain::{
    Keyed,
    access::{Capability, Explanation, Holders, Item},
    area::Endpoint,
    text::Search,
};
use proptest::prelude::*;

use crate::{
    model::{self, Allowed},
    tenants::{Grant, tenant},
};

fn endpoint() -> impl Strategy<Value = Endpoint> {
    prop::sample::select(Endpoint::ALL)
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn each_line_is_denied_exactly_when_the_model_denies_it_and_names_a_column(
        tenant in tenant(),
        endpoint in endpoint(),
        is_pinned: bool,
    ) {
        let policy = tenant.policy();
        let agents: Vec<_> = policy.agents().map(Some).chain([None]).collect();
        for (person, &agent) in tenant.people.iter().cycle().zip(&agents) {
            let id = agent.map(|agent| agent.id);
            let expected = model::effective(&tenant, Grant { person, agent: id, pin: id.filter(|_| is_pinned) });
            let explanation = Explanation::of(&policy, person, agent, is_pinned, endpoint);
            for line in &explanation.lines {
                let is_allowed = expected.contains(&model::name(Capability { endpoint, item: line.item }));
                prop_assert_eq!(line.denial.is_none(), is_allowed, "{:?}", line);
                let Some(denial) = line.denial else { continue };
                prop_assert!(explanation.column_of(denial.source).is_some(), "{:?}", line);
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
