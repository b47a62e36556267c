//! The demo is what its documentation, the browser tests and the benchmark take it to be.

use plure_domain::{
    Message,
    access::{Access, Item},
    area::Endpoint,
    writes::Mandate,
};
use plure_practice::{Demo, Size, connect, fill, stand_ins::PATH};
use plure_service::{
    Account, Clock, Location, MINUTE, Paging, Service, accounts,
    calls::{Behalf, on_behalf},
    runs,
    writes::{self, Request},
};

struct Filled {
    service: Service,
    demo: Demo,
    _folder: tempfile::TempDir,
}

impl Filled {
    async fn new(size: Size) -> Self {
        let (folder, clock) = (tempfile::tempdir().unwrap(), Clock::default());
        let service = Service::open(&Location::Sqlite(folder.path().join("plure.db")), clock.clone(), &[7; 32].into())
            .await
            .unwrap();
        let demo = fill(&service, &clock, size).await.unwrap();
        assert!((clock.now() - Clock::default().now()).abs() < MINUTE, "the clock is back in the present");
        Self { service, demo, _folder: folder }
    }

    async fn sign_in(&self, key: &str) -> Account {
        let login = &self.demo.accounts[key];
        let password = login.password.clone().into();
        accounts::sign_in(&self.service, &login.email, &password, [127, 0, 0, 1].into()).await.unwrap()
    }
}

#[tokio::test]
async fn the_small_demo_has_its_accounts_and_the_member_may_write_everywhere() {
    let filled = Filled::new(Size::Small).await;
    assert!(filled.sign_in("staff").await.is_staff());
    let other = filled.sign_in("other_admin").await.enter(&filled.demo.other_tenant).unwrap();
    assert!(other.tenant().is_sample);
    assert!(!other.policy().await.unwrap().people.get(other.user()).unwrap().roles.is_empty());

    let cx = filled.sign_in("reviewer").await.enter(&filled.demo.tenant).unwrap();
    let policy = cx.policy().await.unwrap();
    assert!(policy.agents().all(|agent| !agent.is_customised()));

    let member = policy.people.get(filled.sign_in("member").await.id).unwrap();
    let access = Access::effective(&policy, member, None, None);
    // Email is the one area that needs an agent.
    let areas = policy.catalog.select(|each| matches!(each.item, Item::Area(area, _) if area.key != "email"));
    assert!(areas.is_subset(access.allowed()));
}

#[tokio::test]
async fn writes_go_on_waiting_when_the_demo_moves_to_another_port() {
    let filled = Filled::new(Size::Small).await;
    connect(&filled.service, &format!("http://127.0.0.1:3000{PATH}")).await.unwrap();
    let admin = filled.sign_in("admin").await.enter(&filled.demo.tenant).unwrap();
    let behalf = Behalf {
        user: admin.user(),
        tenant: admin.tenant().id,
        resource: Endpoint::Bc.into(),
        agent: None,
        pin: None,
        client: "Test".into(),
        mandate: Mandate::Interactive,
        run: None,
    };
    let call = on_behalf(&filled.service, behalf).await.unwrap().unwrap().in_tenant().unwrap();
    for connection in call.policy().connections.iter() {
        let request = Request { arguments: Default::default(), company: None, version: None, present: None };
        writes::hold(&call, "any_tool", Some(connection.id), Message::verbatim("A write"), request).await.unwrap();
    }

    connect(&filled.service, &format!("http://127.0.0.1:3001{PATH}")).await.unwrap();
    let policy = admin.refreshed().await.unwrap().policy().await.unwrap();
    assert!(policy.connections.iter().all(|it| it.definition.target.recipient().contains(":3001")));
    assert_eq!(writes::waiting(&admin).await.unwrap(), 3);
}

#[tokio::test]
#[ignore = "takes minutes without optimization; scripts/bench makes the same data"]
async fn the_large_demo_has_the_stated_size() {
    let filled = Filled::new(Size::Large).await;
    let cx = filled.sign_in("admin").await.enter(&filled.demo.tenant).unwrap();
    assert_eq!(writes::waiting(&cx).await.unwrap(), 250);
    assert!(runs::list(&cx, Default::default(), Paging::first(1)).await.unwrap().total > 4_500);
    let policy = cx.policy().await.unwrap();
    assert_eq!((policy.agents().len(), policy.roles().len()), (1_000, 200));
    assert_eq!((policy.people.all().len(), policy.people.by_roles().len()), (5_000, 500));
    assert_eq!(policy.descendants(policy.agent_named("Group operations").unwrap().id).len(), 500);
}
