use plure_domain::{TenantId, layer::Layer};
use plure_service::{
    StaffContext,
    platform::system_agents::{self, Edit, Effect},
};

use crate::{checks::only_sections, support::World};

/// An edit of version 1 of a system agent.
fn edit(key: &str, sections: &[&str]) -> Edit {
    let mut content = plure_domain::system::originals().find(|agent| agent.key == key).unwrap().as_edit();
    content.sections = sections.iter().map(|section| format!("bc_{section}")).collect();
    Edit { key: key.into(), seen: 1, content }
}

fn with_projects() -> Edit {
    edit("sales", &["sales", "customers", "projects"])
}

async fn versions(staff: &StaffContext) -> Vec<i32> {
    system_agents::list(staff).await.unwrap().iter().map(|agent| agent.version).collect()
}

#[tokio::test]
async fn a_new_section_reaches_every_tenant_but_stays_off_under_a_restricting_overlay() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (staff, sales) = (site.staff_member().await, admin.agent_named("Sales").await);
    admin.change_agent(sales, only_sections(&["sales", "customers"])).await;
    let overlay = admin.agent(sales).await.definition;

    let preview = site.unchanged_by(system_agents::preview(&staff, with_projects())).await.unwrap();
    let set = |key: &str| [key.to_owned()].into();
    let restricted = Effect { kept_off: set("bc_projects"), customised: true, ..Effect::default() };
    let plain = Effect { gained: set("bc_projects"), lost: set("bc_items"), ..Effect::default() };
    assert_eq!(preview.groups, [(restricted, vec!["contoso".into()]), (plain, vec!["fabrikam".into()])]);

    assert_eq!(system_agents::publish(&staff, with_projects(), &preview.digest).await.unwrap(), 2);
    assert_eq!(versions(&staff).await, [2, 2, 1, 1, 1, 1, 1], "Mobile follows, as the union of its children");
    assert_eq!(outsider.sections(outsider.agent_named("Sales").await).await, ["sales", "customers", "projects"]);
    assert_eq!(
        (admin.sections(sales).await, admin.agent(sales).await.definition),
        (vec!["sales", "customers"], overlay)
    );
    for chain in [TenantId::PLATFORM, admin.tenant_id().await, outsider.tenant_id().await] {
        let logged = ["Sales", "Mobile"].map(|name| format!("staff platform.system_agent_published {name}"));
        assert_eq!(site.last_logged(chain, 2).await, logged);
    }
    let second_click = system_agents::publish(&staff, with_projects(), &preview.digest);
    assert_eq!(site.unchanged_by(second_click).await.unwrap(), 2);
    assert!(site.refusal(system_agents::preview(&staff, edit("sales", &["items"]))).await.starts_with("seen:"));
}

#[tokio::test]
async fn only_what_was_previewed_is_published() {
    let World { installation: site, admin, .. } = World::new().await;
    let staff = site.staff_member().await;
    let digest = system_agents::preview(&staff, with_projects()).await.unwrap().digest;
    let mut reworded = with_projects();
    reworded.content.instructions = "Unseen.".into();
    assert!(site.refusal(system_agents::publish(&staff, reworded, &digest)).await.starts_with("digest:"));

    // An ancestor's overlay restricts too, and by tools as well as by sections.
    admin
        .change_agent(admin.agent_named("Mobile").await, |agent| agent.limits.tools = Layer::only(["bc_sales_read"]))
        .await;
    assert!(site.refusal(system_agents::publish(&staff, with_projects(), &digest)).await.starts_with("digest:"));
    let (effect, tenants) = system_agents::preview(&staff, with_projects()).await.unwrap().groups.remove(0);
    assert_eq!((effect.kept_off.len(), tenants), (1, vec!["contoso".to_owned()]));
}

#[tokio::test]
async fn a_bad_version_is_refused_with_its_cause() {
    let World { installation: site, .. } = World::new().await;
    let staff = site.staff_member().await;
    let mut long = with_projects();
    long.content.instructions = "x".repeat(4_001);
    for (edit, refusal) in [
        (long, "instructions: This has 4001 characters; the limit is 4000."),
        (edit("sales", &[]), "skills_bc: Tick at least one section."),
        (edit("sales", &["made_up"]), "skills_bc: Something ticked here no longer exists. Untick it."),
        (edit("wms", &["employees"]), "Nothing here differs from the published version."),
    ] {
        assert_eq!(site.refusal(system_agents::publish(&staff, edit, "")).await, refusal);
    }
    site.assert_not_found(system_agents::preview(&staff, Edit { key: "unknown".into(), ..with_projects() })).await;
}
