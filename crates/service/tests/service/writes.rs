use plure_domain::{
    ConnectionId, Message, WriteId,
    grant::Resource,
    writes::{Mandate, VALID_HOURS, WAITING_LIMIT, WriteState},
};
use plure_service::{
    Error, HOUR, Paging, Result,
    calls::{Behalf, CallContext, on_behalf},
    people::{self, Bulk},
    writes::{self, Ending, Request},
};
use serde_json::{Value, json};

use crate::{
    connections::{connect, edit},
    jobs::drain,
    support::{World, problems},
};

struct Inbox {
    world: World,
    connection: ConnectionId,
}

impl Inbox {
    async fn new() -> Self {
        let world = World::new().await;
        Self { connection: connect(&world.admin).await, world }
    }

    async fn call(&self) -> CallContext {
        let (cx, client) = (self.world.member.cx().await, "Claude".to_owned());
        let (user, tenant, resource, mandate) = (cx.user(), cx.tenant().id, Resource::Mcp, Mandate::Interactive);
        let behalf = Behalf { user, tenant, resource, agent: None, pin: None, client, mandate, run: None };
        on_behalf(&self.world.installation.service, behalf).await.unwrap().unwrap().in_tenant().unwrap()
    }

    async fn hold_as(&self, call: &CallContext, arguments: Value) -> Result<WriteId> {
        let (arguments, present) = (arguments.as_object().unwrap().clone(), Some(json!({"owner": "Ana"})));
        let request = Request { arguments, company: None, version: None, present };
        writes::hold(call, "tickets_close", Some(self.connection), Message::verbatim("Close a ticket"), request).await
    }

    async fn hold(&self, arguments: Value) -> WriteId {
        self.hold_as(&self.call().await, arguments).await.unwrap()
    }

    async fn state(&self, id: WriteId) -> WriteState {
        writes::outcome_of(&self.world.installation.service, id).await.unwrap().state
    }
}

#[tokio::test]
async fn the_same_request_joins_the_one_that_waits_in_any_order_of_its_arguments() {
    let inbox = Inbox::new().await;
    let (first, again) = tokio::join!(inbox.hold(json!({"a": 1, "b": "\0"})), inbox.hold(json!({"b": "\0", "a": 1})));
    assert_eq!(first, again);
    assert_ne!(first, inbox.hold(json!({"a": 2, "b": "\0"})).await);
    writes::reject(&inbox.world.admin.cx().await, first, "No.").await.unwrap();
    assert_ne!(first, inbox.hold(json!({"a": 1, "b": "\0"})).await);
}

#[tokio::test]
async fn of_approvals_that_race_one_may_send_and_a_lost_answer_is_never_sent_again() {
    let inbox = Inbox::new().await;
    let (id, cx) = (inbox.hold(json!({})).await, inbox.world.admin.cx().await);
    let (first, second) = tokio::join!(writes::begin_sending(&cx, id), writes::begin_sending(&cx, id));
    assert!(first.is_ok() != second.is_ok());

    inbox.world.installation.clock.shift(HOUR);
    assert_eq!(inbox.state(id).await, WriteState::Unknown);
    writes::sweep(&inbox.world.installation.service).await.unwrap();
    assert!(problems(writes::begin_sending(&cx, id).await).to_string().contains("Outcome unknown"));
    // An answer that was only slow still counts.
    assert_eq!(writes::conclude(&cx, id, Ending::Done(json!({"closed": true}))).await.unwrap(), WriteState::Done);
}

#[tokio::test]
async fn a_write_ends_with_its_time_its_address_or_its_person() {
    let inbox = Inbox::new().await;
    let (world, cx) = (&inbox.world, inbox.world.admin.cx().await);
    let late = inbox.hold(json!({})).await;
    world.installation.clock.shift(VALID_HOURS * HOUR);
    assert!(problems(writes::begin_sending(&cx, late).await).to_string().contains("Expired"));

    let (moved, call) = (inbox.hold(json!({})).await, inbox.call().await);
    edit(&world.admin, inbox.connection, "Renamed", "https://tickets.example/mcp", "").await.unwrap();
    assert_eq!(inbox.state(moved).await, WriteState::Waiting);
    edit(&world.admin, inbox.connection, "Renamed", "https://elsewhere.example/mcp", "new").await.unwrap();
    assert_eq!(inbox.state(moved).await, WriteState::Cancelled);
    assert!(problems(inbox.hold_as(&call, json!({})).await).to_string().contains("just been changed"));

    let orphan = inbox.hold(json!({})).await;
    for change in [Bulk::Deactivate, Bulk::Reactivate] {
        people::change_all(&world.admin.cx().await, [world.member.id()].into(), change).await.unwrap();
    }
    assert_eq!(inbox.state(orphan).await, WriteState::Cancelled);
}

#[tokio::test]
async fn only_administrators_decide_and_see_records_and_others_see_their_own_writes() {
    let inbox = Inbox::new().await;
    let (id, world) = (inbox.hold(json!({"ticket": 7})).await, &inbox.world);
    assert!(writes::get(&world.admin.cx().await, id).await.unwrap().request.present.is_some());
    let own = writes::get(&world.member.cx().await, id).await.unwrap().request;
    assert_eq!((own.present, &own.arguments["ticket"]), (None, &json!(7)));
    assert!(matches!(writes::begin_sending(&world.member.cx().await, id).await, Err(Error::Forbidden(_))));
    assert!(matches!(writes::begin_sending(&world.outsider.cx().await, id).await, Err(Error::NotFound)));
    for other in [&world.reviewer, &world.outsider] {
        let cx = other.cx().await;
        assert!(matches!(writes::get(&cx, id).await, Err(Error::NotFound)));
        assert_eq!(writes::list(&cx, true, Paging::first(10)).await.unwrap().total, 0);
    }
}

#[tokio::test]
async fn a_burst_sends_one_mail_and_stops_at_the_limit() {
    let inbox = Inbox::new().await;
    let (service, call) = (&inbox.world.installation.service, inbox.call().await);
    service.enable_mail();
    for number in 0..WAITING_LIMIT {
        inbox.hold_as(&call, json!({"ticket": number})).await.unwrap();
    }
    assert!(matches!(inbox.hold_as(&call, json!({"ticket": -1})).await, Err(Error::TooMany(_))));
    inbox.hold_as(&call, json!({"ticket": 0})).await.expect("one that waits can still be joined");
    assert_eq!(drain(service).await, ["admin@contoso.example: 500 writes are waiting for approval"]);
}
