use plure_domain::{audit::Action, people::Standing};
use plure_service::{
    drafts::{self, Then},
    home::{self, Overview, Step},
    memory,
    settings::{self, TwoPerson},
};

use crate::{
    memory::entry,
    support::{Caller, World},
};

async fn overview(caller: &Caller) -> Overview {
    home::overview(&caller.cx().await).await.unwrap()
}

#[tokio::test]
async fn the_steps_of_a_new_tenant_are_ticked_off_and_then_go() {
    let world = World::new().await;
    let admin = &world.outsider;
    let to_do =
        async || overview(admin).await.steps.iter().filter(|step| !step.1).map(|step| step.0).collect::<Vec<_>>();
    assert_eq!(to_do().await[0], Step::ConnectSystem);
    crate::connections::connect(admin).await;
    assert_eq!(to_do().await, [Step::CreateRole, Step::InvitePeople, Step::AssignRoles, Step::PublishAgent]);
    let role = admin.add_role("Sales", &[]).await;
    let member = admin.add_person("seller", Standing::Member, &[role]).await;
    assert_eq!(to_do().await, [Step::PublishAgent]);
    let theirs = overview(&member).await;
    assert_eq!((theirs.steps, theirs.roles), (vec![], vec!["Sales".to_owned()]));
    admin.add_agent("Quotes", None, |_| {}).await;
    assert_eq!(overview(admin).await.steps, []);
}

#[tokio::test]
async fn a_proposal_waits_for_its_reviewer_and_then_for_its_author() {
    let world = World::new().await;
    let saved = world.admin.save(None, Then::Submit, |agent| agent.name = "Quotes".into()).await.unwrap();
    assert_eq!(overview(&world.reviewer).await.to_review.items[0].name, "Quotes");
    for caller in [&world.admin, &world.member, &world.outsider] {
        assert_eq!(overview(caller).await.to_review.total, 0);
    }
    let cx = world.reviewer.cx().await;
    let revision = drafts::review(&cx, saved.draft).await.unwrap().revision;
    drafts::send_back(&cx, saved.draft, revision, "Say what it is for.").await.unwrap();
    assert_eq!(overview(&world.admin).await.sent_back.items[0].id, saved.draft);
    let reviewer = overview(&world.reviewer).await;
    assert_eq!((reviewer.to_review.total, reviewer.sent_back.total), (0, 0));
}

#[tokio::test]
async fn a_request_to_drop_the_two_person_rule_waits_for_someone_else() {
    let world = World::new().await;
    for step in [TwoPerson::TurnOn, TwoPerson::AskToTurnOff] {
        settings::change_two_person_rule(&world.admin.cx().await, step).await.unwrap();
    }
    assert_eq!(overview(&world.reviewer).await.off_asked_by.as_deref(), Some("admin"));
    assert_eq!(overview(&world.admin).await.off_asked_by.or(overview(&world.member).await.off_asked_by), None);
}

#[tokio::test]
async fn each_standing_hears_only_of_changes_that_it_may_read() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    world.admin.add_agent("Quotes", None, |_| {}).await;
    settings::set_email_domains(&cx, "contoso.example", "").await.unwrap();
    memory::add(&cx, entry("terms")).await.unwrap();
    let actions = async |caller| overview(caller).await.changes.iter().filter_map(|row| row.action).collect::<Vec<_>>();
    assert_eq!(actions(&world.admin).await[..2], [Action::DomainsChanged, Action::Published]);
    assert_eq!(actions(&world.reviewer).await, [Action::Published]);
    assert_eq!(actions(&world.member).await, []);
    assert_eq!(actions(&world.outsider).await, [Action::TenantCreated]);
}
