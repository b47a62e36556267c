use plure_domain::{
    AgentId,
    agent::Definition,
    area::Level,
    cloning::Choices,
    layer::{Audience, Layer},
};
use plure_service::{
    drafts::Then,
    platform::{
        clones::{self, Request},
        tenants,
    },
};

use crate::{
    checks::only_sections,
    support::{Caller, World},
};

async fn request(from: &Caller, agent: AgentId, into: &Caller) -> Request {
    let (source, target) = (from.tenant_id().await, into.tenant_id().await);
    Request { source, agent, target, with_sub_agents: true, as_root: false }
}

fn named(name: &str, suffix: &str) -> Choices {
    Choices { name: name.into(), suffix: suffix.into(), ..Choices::default() }
}

#[tokio::test]
async fn clones_arrive_unpublished_without_the_email_tick_and_all_or_nothing() {
    let World { installation: site, admin, .. } = World::new().await;
    let staff = site.staff_member().await;
    let top =
        admin.add_agent("Top", Some(admin.agent_named("Sales").await), |agent| agent.limits.send_email = true).await;
    admin.add_agent("Below", Some(top), |agent| agent.limits.send_email = true).await;
    let request = request(&admin, top, &admin).await;
    assert_eq!(
        site.refusal(clones::clone(&staff, request, &named("New", ""))).await,
        "suffix: There is already an agent named “Below”."
    );
    assert!(site.refusal(clones::clone(&staff, request, &named("none", "2"))).await.starts_with("name: “none”"));

    let ids = clones::clone(&staff, request, &named("New", " 2 ")).await.unwrap();
    let (new, below) = (admin.agent(ids[0]).await, admin.agent(ids[1]).await);
    assert_eq!(
        (new.parent(), below.parent(), below.name()),
        (admin.agent(top).await.parent(), Some(new.id), "Below 2")
    );
    assert!([&new, &below].iter().all(|clone| !clone.is_published() && !clone.definition.limits.send_email));
    assert_eq!(admin.change_agent(new.id, |_| {}).await, 1);
    let alone = clones::clone(&staff, Request { with_sub_agents: false, ..request }, &named("Alone", "")).await;
    assert_eq!(alone.unwrap().len(), 1);
}

#[tokio::test]
async fn a_child_cloned_as_a_root_keeps_its_ancestors_limits() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (staff, sales) = (site.staff_member().await, admin.agent_named("Sales").await);
    admin.change_agent(sales, only_sections(&["sales", "items"])).await;
    let child = admin.add_agent("Child", Some(sales), |_| {}).await;
    for into in [&admin, &outsider] {
        let request = Request { as_root: true, ..request(&admin, child, into).await };
        let clone = clones::clone(&staff, request, &named("Root", "")).await.unwrap()[0];
        into.change_agent(clone, |_| {}).await;
        assert_eq!((into.agent(clone).await.parent(), into.sections(clone).await), (None, vec!["sales", "items"]));
    }
    assert_eq!(site.last_logged(admin.tenant_id().await, 1).await, ["staff agent.cloned_out Child"]);
    assert_eq!(site.last_logged(outsider.tenant_id().await, 3).await[0], "staff agent.cloned Root");
}

#[tokio::test]
async fn what_is_mapped_points_into_the_target_and_what_is_not_denies() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (staff, levels) = (site.staff_member().await, [("bc_sales", Level::Write)]);
    let (role, their_role) = (admin.add_role("Sales", &levels).await, outsider.add_role("Sales", &levels).await);
    let skill = admin.add_skill("returns", Then::Publish).await.subject.id();
    let their_skill = outsider.add_skill("refunds", Then::Publish).await.subject.id();
    let limited = |role, skill: uuid::Uuid, person| {
        move |agent: &mut Definition| {
            (agent.limits.roles, agent.limits.audience) = (Layer::only([role]), Audience::People([person].into()));
            agent.limits.skills.bc = Layer::only(["bc_sales".to_owned(), skill.to_string()]);
        }
    };
    let agent = admin.add_agent("Quotes", None, limited(role, skill, admin.id())).await;
    let request = request(&admin, agent, &outsider).await;

    let unmapped = clones::clone(&staff, request, &named("Unmapped", "")).await.unwrap()[0];
    let limits = outsider.agent(unmapped).await.definition.limits;
    assert_eq!((limits.roles.lists_nothing(), limits.audience), (true, Audience::People([].into())));
    assert_eq!(outsider.sections(unmapped).await, [""; 0], "a role of the same name is not assumed");
    crate::trash::delete(&outsider, unmapped).await.unwrap();
    crate::trash::restore(&outsider, unmapped, "Unmapped", None).await.unwrap();

    let mapping = [(role.0, "sales"), (skill, "refunds"), (admin.id().0, " Admin@Fabrikam.example")];
    let mut choices =
        Choices { mapping: mapping.map(|(id, name)| (id, name.to_owned())).into(), ..named("Mapped", "") };
    let mapped = clones::clone(&staff, request, &choices).await.unwrap()[0];
    let mut expected = Definition::default();
    limited(their_role, their_skill, outsider.id())(&mut expected);
    assert_eq!(outsider.agent(mapped).await.definition.limits, expected.limits);

    choices.name = "Wrong".into();
    choices.mapping.insert(skill, "returns".into());
    assert_eq!(
        site.refusal(clones::clone(&staff, request, &choices)).await,
        format!("map_{skill}: That tenant has no skill “returns” for Business Central.")
    );
    site.assert_not_found(clones::clone(&staff, Request { source: request.target, ..request }, &choices)).await;
}

#[tokio::test]
async fn a_clone_does_not_get_round_a_disable_by_staff() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (staff, basic) = (site.staff_member().await, admin.agent_named("WMS Basic").await);
    tenants::disable_agent(&staff, admin.tenant_id().await, admin.agent_named("WMS").await, "Private.").await.unwrap();
    let their_basic = outsider.agent_named("WMS Basic").await;
    let cases =
        [(&admin, basic, &admin, true), (&admin, basic, &outsider, false), (&outsider, their_basic, &admin, true)];
    for (number, (from, agent, into, has_its_reason)) in cases.into_iter().enumerate() {
        let request = Request { as_root: true, ..request(from, agent, into).await };
        let clone = clones::clone(&staff, request, &named(&number.to_string(), "")).await.unwrap()[0];
        into.change_agent(clone, |_| {}).await;
        assert_eq!(into.block_on(clone).await.unwrap() == "Private.", has_its_reason);
    }
}

#[tokio::test]
async fn clones_that_cross_between_two_tenants_both_arrive() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (staff, choices) = (site.staff_member().await, named("Copy", "copy"));
    let there = request(&admin, admin.agent_named("WMS").await, &outsider).await;
    let back = request(&outsider, outsider.agent_named("WMS").await, &admin).await;
    let (there, back) = tokio::join!(clones::clone(&staff, there, &choices), clones::clone(&staff, back, &choices));
    assert_eq!((there.unwrap().len(), back.unwrap().len()), (3, 3));
}
