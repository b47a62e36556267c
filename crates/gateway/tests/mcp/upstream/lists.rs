//! Reading a server's tools, and what becomes of each difference.

use std::time::Duration;

use axum::{
    Json,
    http::{Method, StatusCode},
    response::{IntoResponse, Response},
};
use plure_domain::{audit::Action, connection::upstream::Mode, layer::Layer, upstream::Status};
use plure_service::{
    Error, MINUTE,
    upstream::{self, AcceptAs},
};
use serde_json::{Value, json};

use super::{Rig, Upstream, client_of, definition, settings, token};
use crate::support::problems;

async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    for _ in 0..600 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("never: {what}");
}

#[tokio::test]
async fn every_page_is_read_up_to_the_limit_and_a_list_past_it_changes_nothing() {
    let (rig, upstream, id) = Rig::with_wiki(true).await;
    assert_eq!(upstream.requests("tools/list").len(), 2);
    upstream.add((6..2_000).map(|number| format!("tool_{number}")));
    rig.read(id).await;
    assert_eq!(rig.client.starting_with("wiki").await.len(), 1_999, "all but the poisoned one");

    upstream.add(["one_too_many"]);
    assert!(rig.read(id).await.problem().unwrap().to_string().contains("more than 2000 tools"));
    assert_eq!(rig.client.starting_with("wiki").await.len(), 1_999);
}

#[tokio::test]
async fn names_never_collide_or_pass_64_characters_and_each_calls_its_own_tool() {
    let (rig, first, id) = Rig::with_wiki(false).await;
    let (second, long) = (Upstream::start(true).await, "x".repeat(100));
    first.add(["a.b", "a_b", &long, &format!("{long}y")]);
    second.add(["a_b"]);
    rig.read(id).await;
    rig.read(rig.connect(definition("wiki!", &second.url, |_| {}), "").await).await;

    let names = rig.client.starting_with("wiki").await;
    assert_eq!(names.len(), 5 + 4 + 5 + 1);
    for name in names.iter().filter(|name| name.contains("_a_b") || name.contains("xxx")) {
        assert!(name.len() <= 64);
        rig.client.call(name, json!({})).await.unwrap();
    }
    let called = |upstream: &Upstream| {
        Vec::from_iter(upstream.requests("tools/call").into_iter().map(|(_, call)| call["params"]["name"].clone()))
    };
    assert!(called(&first).len() == 4 && ["a.b", "a_b", &long].iter().all(|own| called(&first).contains(&json!(own))));
    assert_eq!(called(&second), ["a_b"]);
}

#[tokio::test]
async fn a_failed_reading_removes_no_tool_and_no_tick() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    rig.accept(id, "wiki_add_comment", AcceptAs::Read).await;
    rig.site.publish(rig.site.desk, |desk| desk.limits.tools = Layer::only(["wiki_add_comment"])).await;
    let locked = client_of(&rig.router, &rig.user, token().with_agent(rig.site.desk, true)).await;
    fn page(result: Value) -> Response {
        Json(json!({"result": result})).into_response()
    }
    let faults: [(fn() -> Response, _); 4] = [
        (|| StatusCode::SERVICE_UNAVAILABLE.into_response(), "503"),
        (|| page(json!({})), "no list of tools"),
        (|| page(json!({"tools": [], "nextCursor": "4"})), "never end"),
        (|| page(json!({"tools": [7]})), "has no name"),
    ];
    for (fault, words) in faults {
        // On the second page, where that tool is.
        upstream.fail(move |_, request| request["params"]["cursor"].is_string().then(fault));
        let problem = rig.read(id).await.problem().unwrap().to_string();
        assert!(problem.contains(words), "{problem}");
        assert_eq!(locked.starting_with("wiki").await, ["wiki_add_comment"]);
    }

    upstream.fail(|_, _| None);
    let all = upstream.server.tools.send_replace(Vec::new());
    rig.read(id).await;
    assert!(locked.absent("wiki_add_comment").await.contains("no longer has this tool"));
    rig.site.publish(rig.site.desk, |desk| desk.description = "An unrelated edit.".into()).await;
    upstream.server.tools.send_replace(all);
    rig.read(id).await;
    assert_eq!(locked.listed("wiki_add_comment").await["annotations"]["readOnlyHint"], true);
}

#[tokio::test]
async fn what_fails_screening_cannot_be_called_until_an_administrator_accepts_what_they_saw() {
    const POISONED: &str = "wiki_summarize_page";
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    assert!(rig.client.absent(POISONED).await.contains("quarantine") && !rig.client.is_offered(POISONED).await);
    let (seen, world) = ([rig.seen(POISONED).await], &rig.site.world);
    let accept_by =
        async |who: &crate::support::Caller| upstream::accept(&who.cx().await, id, &seen, AcceptAs::Read).await;
    assert!(matches!(accept_by(&world.reviewer).await, Err(Error::Forbidden(_))));
    assert!(matches!(accept_by(&world.outsider).await, Err(Error::NotFound)));

    upstream.edit("summarize_page", |tool| tool["title"] = "Swapped meanwhile".into());
    rig.read(id).await;
    assert!(problems(accept_by(&world.admin).await).to_string().contains("since you opened this page"));
    assert_eq!(rig.entry(POISONED).await.status(), Status::Failed);

    rig.accept(id, POISONED, AcceptAs::Read).await;
    rig.read(id).await;
    assert!(rig.client.is_offered(POISONED).await);
    assert_eq!(rig.site.logged(Action::ToolsAcceptedAsReads).await[0].details()["failed_screening"], json!([POISONED]));
    assert_eq!(rig.site.logged(Action::ToolsChanged).await.len(), 2, "a reading with no news is not logged");
}

#[tokio::test]
async fn a_dynamic_servers_changed_read_is_a_write_again_and_its_changed_write_waits() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    rig.accept(id, "wiki_get_page", AcceptAs::Read).await;
    let mut stream = rig.client.session().await.send(Method::GET, "").await;
    upstream.edit("get_page", |tool| tool["description"] = "Reads a page, and marks it as read.".into());
    rig.read(id).await;
    assert_eq!(stream.next().await.unwrap()["method"], "notifications/tools/list_changed");
    let listed = rig.client.listed("wiki_get_page").await;
    assert!(
        listed["description"].as_str().unwrap().contains("marks") && listed["annotations"]["readOnlyHint"] == false
    );

    upstream.edit("get_page", |tool| tool["description"] = "Deletes a page.".into());
    assert_eq!(rig.read(id).await.tally.waiting, ["wiki_get_page"]);
    assert!(rig.client.absent("wiki_get_page").await.contains("quarantine"));
}

#[tokio::test]
async fn a_pinned_server_offers_the_accepted_definition_while_its_arguments_fit() {
    let (rig, upstream, id) = Rig::with_wiki(true).await;
    let policy = rig.admin().await.policy().await.unwrap();
    assert_eq!(policy.dynamic_servers_of(policy.agent(rig.site.desk).unwrap()).len(), 1);
    rig.edit(id, |definition| settings(definition).mode = Mode::Pinned).await.unwrap();
    let policy = rig.admin().await.policy().await.unwrap();
    assert!(policy.dynamic_servers_of(policy.agent(rig.site.desk).unwrap()).is_empty());

    let before = rig.client.listed("wiki_get_page").await;
    upstream.add(["brand_new"]);
    upstream.edit("get_page", |tool| tool["description"] = "Reworded.".into());
    assert_eq!(rig.read(id).await.tally.waiting, ["wiki_brand_new", "wiki_get_page"]);
    assert_eq!(rig.client.listed("wiki_get_page").await, before);
    rig.client.call("wiki_get_page", json!({"title": "Discount rules"})).await.unwrap();
    assert!(!rig.client.is_offered("wiki_brand_new").await);

    upstream.edit("get_page", |tool| tool["inputSchema"]["required"] = json!(["title", "space"]));
    rig.read(id).await;
    assert!(rig.client.absent("wiki_get_page").await.contains("quarantine"));
    rig.accept(id, "wiki_get_page", AcceptAs::Read).await;
    assert_eq!(rig.client.listed("wiki_get_page").await["description"], "Reworded.");
}

#[tokio::test]
async fn tools_are_read_unasked_at_first_then_on_a_notice_and_on_the_schedule() {
    let follow = async |has_sessions| {
        let (rig, upstream) = (Rig::new().await, Upstream::start(has_sessions).await);
        let installation = &rig.site.world.installation;
        rig.connect(definition("Wiki", &upstream.url, |_| {}), "").await;
        let following = tokio::spawn(rig.toolbox.clone().follow_servers(installation.service.clone()));
        eventually("a first reading", async || rig.client.is_offered("wiki_get_page").await).await;

        eventually("a listener", async || upstream.server.tools.receiver_count() > 0).await;
        upstream.add(["announced"]);
        eventually("a reading on the notice", async || rig.client.is_offered("wiki_announced").await).await;

        upstream.server.tools.send_if_modified(|tools| tools.pop().is_none());
        installation.clock.shift(16 * MINUTE);
        eventually("a scheduled reading", async || !rig.client.is_offered("wiki_announced").await).await;
        following.abort();
    };
    tokio::join!(follow(true), follow(false));
}
