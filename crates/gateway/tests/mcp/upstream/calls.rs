//! What passes through, and who may call.

use axum::{Json, response::IntoResponse};
use plure_domain::{
    area::Level,
    audit::{Action, Outcome},
    connection::WriteMode,
    layer::Layer,
    people::Standing,
    writes::WriteState,
};
use plure_practice::stand_ins::mcp::tools;
use plure_service::{connections, upstream::AcceptAs};
use serde_json::{Value, json};

use super::{Rig, client_of, token};
use crate::client::assert_refused;

fn comment() -> Value {
    json!({"title": "Returns policy", "text": "Fine."})
}

#[tokio::test]
async fn schemas_images_results_errors_and_progress_pass_through_between_any_two_eras() {
    for has_sessions in [true, false] {
        let (rig, upstream, _) = Rig::with_wiki(has_sessions).await;
        for client in [rig.client.session().await, rig.client.modern()] {
            let (listed, original) = (client.listed("wiki_search_pages").await, &tools()[0]);
            for part in ["description", "inputSchema", "outputSchema"] {
                assert_eq!(listed[part].to_string(), original[part].to_string());
            }
            let found = client.call("wiki_search_pages", json!({"query": "vest"})).await;
            assert_eq!(found.unwrap(), json!({"titles": ["Warehouse safety"]}));
            let image = &client.whole("wiki_get_floor_plan", json!({})).await["content"][0];
            assert!(image["mimeType"] == "image/png" && image["data"].as_str().unwrap().starts_with("iVBOR"));
            assert_refused(
                client.call("wiki_get_page", json!({"title": "?"})).await,
                "There is no page with that title.",
            );
        }
        let call = json!({"name": "wiki_count_pages", "_meta": {"progressToken": "mine"}});
        let messages = rig.client.post("tools/call", call).await.all().await;
        assert_eq!(
            messages[1]["params"],
            json!({"progressToken": "mine", "progress": 2.0, "total": 2.0, "message": "Working"})
        );
        assert_eq!((messages.len(), &messages[2]["result"]["content"][0]["text"]), (3, &json!("4")));

        let error = json!({"code": -32050, "message": "Out of paper.", "data": {"tray": 2}});
        let sent = error.clone();
        upstream.fail(move |_, request| {
            Some(Json(json!({"jsonrpc": "2.0", "id": request["id"], "error": sent})).into_response())
        });
        let result = rig.client.whole("wiki_count_pages", json!({})).await;
        assert_eq!((&result["isError"], &result["content"][0]["text"]), (&json!(true), &error["message"]));
        assert_eq!(result["content"][1]["text"], json!({"error": error}).to_string());
        assert_eq!(rig.site.last_call().await.outcome, Some(Outcome::Failed));
    }
}

#[tokio::test]
async fn a_tool_is_a_write_until_it_is_accepted_as_a_read_whatever_its_server_says() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    assert_eq!(rig.client.listed("wiki_count_pages").await["annotations"]["readOnlyHint"], false);
    rig.set_level(id, Level::Read).await;
    assert_refused(rig.client.call("wiki_count_pages", json!({})).await, "do not give Write on Wiki");
    assert!(upstream.requests("tools/call").is_empty());

    rig.accept(id, "wiki_count_pages", AcceptAs::Read).await;
    assert_eq!(rig.client.starting_with("wiki").await, ["wiki_count_pages"]);
    assert_eq!(rig.client.listed("wiki_count_pages").await["annotations"]["readOnlyHint"], true);
    rig.client.call("wiki_count_pages", json!({})).await.unwrap();
    assert!(rig.site.client().await.absent("wiki_count_pages").await.contains("no such tool on this endpoint"));

    connections::set_disabled(&rig.admin().await, id, true).await.unwrap();
    assert!(rig.client.starting_with("wiki").await.is_empty());
    assert_refused(rig.client.call("wiki_count_pages", json!({})).await, "disabled the connection “Wiki”");
}

#[tokio::test]
async fn a_sub_agent_is_held_to_its_parents_list_which_new_tools_never_enter() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    rig.site.publish(rig.site.desk, |desk| desk.limits.tools = Layer::only(["wiki_count_pages"])).await;
    let locked = client_of(&rig.router, &rig.user, token().with_agent(rig.site.quotes, true)).await;
    upstream.add(["brand_new"]);
    rig.read(id).await;
    assert!(rig.client.is_offered("wiki_brand_new").await);
    assert_eq!(locked.starting_with("wiki").await, ["wiki_count_pages"]);
    assert_refused(locked.call("wiki_brand_new", json!({})).await, "the parent agent “Desk” leave out");
}

#[tokio::test]
async fn each_person_keeps_one_session_which_is_opened_again_when_the_server_forgets_it() {
    let (rig, upstream, _) = Rig::with_wiki(true).await;
    let other = rig.site.world.admin.add_person("bo", Standing::Member, &[rig.role]).await;
    let other = client_of(&rig.router, &other, token()).await;
    let opened = upstream.requests("initialize").len();
    for client in [&rig.client, &other, &rig.client, &other] {
        client.call("wiki_count_pages", json!({})).await.unwrap();
    }
    assert_eq!(upstream.requests("initialize").len(), opened + 2);
    assert_eq!(upstream.server.sessions.lock().len(), 2, "the reading ended its own");
    assert!(upstream.requests("tools/call").iter().all(|(headers, _)| !headers.contains_key("authorization")));

    upstream.server.sessions.lock().clear();
    rig.client.call("wiki_count_pages", json!({})).await.unwrap();
    assert_eq!(upstream.requests("initialize").len(), opened + 3);
}

#[tokio::test]
async fn arguments_arrive_as_they_were_sent_and_in_the_headers_that_the_schema_asks_for() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    upstream.add(["route"]);
    upstream.edit("route", |tool| tool["inputSchema"]["properties"] = json!({"tenant": {"x-mcp-header": "Tenant"}}));
    rig.read(id).await;
    let arguments = json!({"tenant": "año\r\nX: 1", "deep": [{"a": null}]});
    assert_eq!(rig.client.whole("wiki_route", arguments.clone()).await["content"][0]["text"], arguments.to_string());
    assert_eq!(upstream.requests("tools/call")[0].0["mcp-param-tenant"], "=?base64?YcOxbw0KWDogMQ==?=");
}

#[tokio::test]
async fn a_write_waits_for_approval_and_is_sent_once_unless_its_tool_has_changed() {
    let (rig, upstream, id) = Rig::with_wiki(true).await;
    rig.edit(id, |definition| definition.writes = WriteMode::Approval).await.unwrap();
    let hold = async || {
        let waiting = rig.client.call("wiki_add_comment", comment()).await.unwrap();
        waiting["writeId"].as_str().unwrap().parse().unwrap()
    };
    let write = hold().await;
    assert!(upstream.requests("tools/call").is_empty());
    assert_eq!(rig.toolbox.release(&rig.admin().await, write).await.unwrap(), WriteState::Done);
    assert!(rig.toolbox.release(&rig.admin().await, write).await.is_err());
    assert_eq!(upstream.requests("tools/call")[0].1["params"]["arguments"], comment());

    let write = hold().await;
    upstream.edit("add_comment", |tool| tool["description"] = "Publishes a comment to everyone.".into());
    rig.read(id).await;
    rig.accept(id, "wiki_add_comment", AcceptAs::Write).await;
    assert_eq!(rig.toolbox.release(&rig.admin().await, write).await.unwrap(), WriteState::Cancelled);
    assert_eq!(upstream.requests("tools/call").len(), 1);
    assert_eq!(rig.site.logged(Action::ToolsAcceptedAsWrites).await.len(), 1);
}
