use plure_domain::{
    agent::Definition,
    area::Level,
    draft::{DraftState, Subject},
    layer::Layer,
    people::Standing,
};
use plure_service::drafts::{self, Edit, Then};

use crate::{
    checks::{agent_of, only_sections},
    support::World,
};

#[tokio::test]
async fn too_long_is_refused_beside_each_field_and_the_limit_itself_is_kept_whole() {
    let World { installation: site, admin, .. } = World::new().await;
    let filled = |extra: usize| {
        move |agent: &mut Definition| {
            agent.name = "ñ".repeat(100 + extra);
            agent.description = "😀".repeat(500 + extra);
            agent.instructions = "\r\n".repeat(4_000 + extra);
            agent.display_name = "é".repeat(40 + extra);
            agent.quick_prompts = vec!["Hello".into(); 10 + extra];
        }
    };
    insta::assert_snapshot!(site.refusal(admin.save(None, Then::Keep, filled(1))).await, @r"
    name: This has 101 characters; the limit is 100.
    description: This has 501 characters; the limit is 500.
    instructions: This has 4001 characters; the limit is 4000.
    display_name: This has 41 characters; the limit is 40.
    quick_prompts: There are 11 quick prompts; the limit is 10.
    ");
    let stored = admin.agent(agent_of(admin.save(None, Then::Keep, filled(0)).await.unwrap())).await.definition;
    assert_eq!((stored.description, stored.instructions), ("😀".repeat(500), "\n".repeat(4_000)));
}

#[tokio::test]
async fn a_name_is_unique_in_its_tenant_whatever_its_case() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    admin.add_agent("Almacén", None, |_| {}).await;
    outsider.add_agent("Almacén", None, |_| {}).await;
    for (name, refusal) in [
        (" ALMACÉN ", "name: There is already an agent named “Almacén”."),
        ("wms", "name: There is already an agent named “WMS”."),
        ("None", "name: “none” is reserved: clients send it to select no agent."),
        (" \u{200b}", "name: Fill this in."),
        ("a\0b", "name: This contains a NUL character. Remove it."),
    ] {
        assert_eq!(site.refusal(admin.save(None, Then::Keep, |agent| agent.name = name.into())).await, refusal);
    }
    let twin = || admin.save(None, Then::Keep, |agent| agent.name = "Twin".into());
    let (one, other) = tokio::join!(twin(), twin());
    assert!(one.is_ok() != other.is_ok());
}

#[tokio::test]
async fn a_forged_tick_that_an_ancestor_forbids_is_refused_and_names_it() {
    let World { installation: site, admin, .. } = World::new().await;
    let reader = admin.add_role("Reader", &[("bc_sales", Level::Read)]).await;
    let writer = admin.add_role("Writer", &[("bc_sales", Level::Write)]).await;
    let narrowed = |agent: &mut Definition| {
        agent.limits.roles = Layer::only([reader]);
        agent.limits.tools = Layer::only(["bc_sales_read"]);
        only_sections(&["sales"])(agent);
    };
    let root = admin.add_agent("Root", None, narrowed).await;
    let middle = admin.add_agent("Middle", Some(root), |_| {}).await;
    let forged = |agent: &mut Definition| {
        (agent.name, agent.parent, agent.limits.send_email) = ("Child".into(), Some(middle), true);
        agent.limits.roles = Layer::only([writer]);
        agent.limits.tools = Layer::only(["crm_delete", "made_up"]);
        only_sections(&["finance"])(agent);
    };
    insta::assert_snapshot!(site.refusal(admin.save(None, Then::Keep, forged)).await, @r"
    roles: Not allowed by parent: Root does not allow what Writer gives on Sales.
    skills_bc: Not allowed by parent: Root does not allow Finance.
    tools: Not allowed by parent: Root does not allow crm_delete.
    tools: “made_up” is not a tool that can be listed.
    send_email: Not allowed by parent: Root does not allow plure_send_email.
    ");
}

#[tokio::test]
async fn removing_the_last_item_of_a_list_never_means_everything() {
    let World { installation: site, admin, .. } = World::new().await;
    let agent = admin.add_agent("Quotes", None, only_sections(&["sales"])).await;
    let emptied = |agent: &mut Definition| {
        agent.limits.roles = Layer::Only([].into());
        only_sections(&[])(agent);
    };
    assert_eq!(
        site.refusal(admin.save(Some(agent), Then::Publish, emptied)).await,
        "roles: Tick at least one, or choose Inherit.\nskills_bc: Tick at least one, or choose Inherit."
    );
}

#[tokio::test]
async fn a_child_keeps_entries_that_its_parent_drops_and_they_grant_nothing() {
    let World { installation: site, admin, .. } = World::new().await;
    let parent = admin.add_agent("Parent", None, only_sections(&["sales", "finance"])).await;
    let child = admin.add_agent("Child", Some(parent), only_sections(&["sales", "finance"])).await;
    admin.change_agent(parent, only_sections(&["sales"])).await;
    admin.change_agent(child, |agent| agent.description = "Unrelated".into()).await;
    assert!(admin.agent(child).await.definition.limits.skills.bc.lists(&"bc_finance".into()));
    assert_eq!(admin.sections(child).await, ["sales"]);

    admin.change_agent(child, only_sections(&["sales"])).await;
    let ticked_again = admin.save(Some(child), Then::Keep, only_sections(&["sales", "finance"]));
    assert_eq!(site.refusal(ticked_again).await, "skills_bc: Not allowed by parent: Parent does not allow Finance.");
}

#[tokio::test]
async fn an_older_tab_cannot_overwrite_a_newer_save() {
    let World { installation: site, admin, .. } = World::new().await;
    let colleague = admin.add_person("colleague", Standing::Administrator, &[]).await;
    let agent = admin.add_agent("Quotes", None, |_| {}).await;
    let subject = Subject::Agent(agent);
    // Someone else publishes, then the author starts a draft, then saves it again.
    for (step, (who, then)) in
        [(&colleague, Then::Publish), (&admin, Then::Keep), (&admin, Then::Keep)].iter().enumerate()
    {
        let cx = admin.cx().await;
        let tab = drafts::open_for_editing(&cx, subject).await.unwrap();
        who.save(Some(agent), *then, |agent| agent.description = step.to_string()).await.unwrap();
        let stale = drafts::save(&cx, Edit { of: Some((subject, tab.seen)), content: tab.content, then: Then::Keep });
        assert_eq!(
            site.refusal(stale).await,
            "seen: This was changed elsewhere after you opened it, so nothing was saved."
        );
    }
}

#[tokio::test]
async fn one_step_publishing_stops_for_the_diff_when_access_changes() {
    let World { installation: site, admin, .. } = World::new().await;
    let agent = admin.add_agent("Quotes", None, only_sections(&["sales"])).await;
    let reworded =
        admin.save(Some(agent), Then::Publish, |agent| agent.instructions = "Be brief.".into()).await.unwrap();
    assert_eq!((reworded.state, reworded.version), (DraftState::Published, 2));
    let details = site.last_details(admin.tenant_id().await).await;
    assert_eq!(
        (&details["before"]["instructions"], &details["after"]["instructions"]),
        (&"".into(), &"Be brief.".into())
    );

    let widened =
        admin.save(Some(agent), Then::Publish, |agent| agent.limits.skills.bc = Layer::Inherit).await.unwrap();
    assert_eq!((widened.state, admin.sections(agent).await), (DraftState::Draft, vec!["sales"]));
}

#[tokio::test]
async fn the_twenty_first_open_draft_is_refused() {
    let World { installation: site, admin, .. } = World::new().await;
    let draft = |number: u32| admin.save(None, Then::Keep, move |agent| agent.name = format!("Agent {number}"));
    for number in 1..=20 {
        draft(number).await.unwrap();
    }
    assert!(site.refusal(draft(21)).await.starts_with("You have 20 open drafts"));
}
