//! `plure_delegate` and `plure_delegation_result`.

use futures_util::future::join_all;
use plure_domain::{
    RunId,
    audit::Action,
    layer::Layer,
    people::Standing,
    platform::Switch,
    run::{CallEnding, RunState, Stop, TASK_LIMIT},
};
use plure_service::{Error, platform::switches, runs};
use serde_json::{Value, json};

use super::{ALL, HOLD, Studio, answers, call, delegate, eventually, recall, remember, stop_of, together};
use crate::{
    client::{Client, assert_refused},
    site::token,
};

const DELEGATE: &str = "plure_delegate";
const RESULT: &str = "plure_delegation_result";

pub fn id_of(answer: &Value) -> RunId {
    answer["runId"].as_str().unwrap().parse().unwrap()
}

async fn start(client: &Client, task: &str) -> Result<RunId, String> {
    Ok(id_of(&client.call(DELEGATE, json!({"agent": "Quotes", "task": task, "waitSeconds": 0})).await?))
}

#[tokio::test]
async fn a_sub_agent_sees_only_its_task_and_its_report_is_marked_as_untrusted() {
    let studio = Studio::running().await;
    let (client, task) = (studio.at_the_desk().await, recall("chairs"));
    let answer = client.call(DELEGATE, json!({"agent": "quotes", "task": task})).await.unwrap();
    let (report, tag) = (answer["report"].as_str().unwrap(), format!("untrusted-data-{}", id_of(&answer).0.simple()));
    assert_eq!(answer["status"], "succeeded");
    assert!(report.contains(&format!("<{tag}>\nDone.")) && report.ends_with(&format!("</{tag}>")), "{report}");

    let heard = studio.mind.heard().remove(0);
    assert_eq!(heard.task, task);
    assert!(heard.instructions.contains("Quote in euros.") && !heard.instructions.contains("Greet the caller."));
    let recalled = studio.logged(Action::ToolCalled).await.remove(1);
    assert_eq!((recalled.object_name.as_str(), recalled.agent), ("plure_recall", Some(studio.quotes)));

    let tools = client.result("tools/list", json!({})).await;
    let offered = tools["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == DELEGATE).unwrap();
    assert_eq!([&offered["annotations"]["readOnlyHint"], &offered["annotations"]["destructiveHint"]], [false, true]);
}

#[tokio::test]
async fn what_cannot_be_delegated_is_refused_and_starts_nothing() {
    let studio = Studio::running().await;
    let client = studio.at_the_desk().await;
    for (arguments, words) in [
        (json!({"agent": "Pricing", "task": "a"}), "not an enabled, direct sub-agent"),
        (json!({"agent": "Desk", "task": "a"}), "not an enabled, direct sub-agent"),
        (json!({"agent": "Quotes", "task": " "}), "`task`"),
        (json!({"agent": "Quotes", "task": "é".repeat(TASK_LIMIT + 1)}), "the limit is 100000"),
        (json!({"agent": "Quotes", "task": "a", "waitSeconds": 151}), "the limit is 150"),
    ] {
        assert_refused(client.call(DELEGATE, arguments).await, words);
    }
    assert_refused(start(&studio.client().await, "a").await.map(|_| json!({})), "needs an active agent");

    switches::set(&studio.staff(), Switch::Runner, false).await.unwrap();
    assert!(!client.is_offered(DELEGATE).await && !client.is_offered(RESULT).await);
    assert_refused(client.call(DELEGATE, json!({"agent": "Quotes", "task": "a"})).await, "runner is switched off");
    assert_refused(client.call(RESULT, json!({"runId": RunId::generate()})).await, "runner is switched off");
    assert!(studio.roots().await.is_empty());
}

#[tokio::test]
async fn an_unfinished_run_reports_progress_and_only_its_own_person_fetches_it_later() {
    let studio = Studio::running().await;
    let client = studio.at_the_desk().await;
    let arguments = json!({"agent": "Quotes", "task": HOLD, "waitSeconds": 2});
    let params = json!({"name": DELEGATE, "arguments": arguments, "_meta": {"progressToken": 7}});
    let mut messages = client.post("tools/call", params).await.all().await;
    let unfinished = messages.pop().unwrap()["result"]["structuredContent"].take();
    assert_eq!((&messages[0]["method"], &unfinished["status"]), (&json!("notifications/progress"), &json!("running")));
    assert!(messages[0]["params"]["message"].as_str().unwrap().starts_with("Quotes: "));

    let (id, which) = (id_of(&unfinished), json!({"runId": unfinished["runId"]}));
    let colleague = studio.world.admin.add_person("colleague", Standing::Member, &[studio.clerk]).await;
    let elsewhere = studio.world.admin.add_agent("Elsewhere", None, |_| {}).await;
    for other in [studio.client_of(&colleague, token()).await, studio.client_with(elsewhere, true).await] {
        assert_refused(other.call(RESULT, which.clone()).await, "does not exist");
    }
    for other in [&colleague, &studio.world.reviewer, &studio.world.outsider] {
        assert!(matches!(runs::get(&other.cx().await, id).await, Err(Error::NotFound)));
        assert!(matches!(runs::cancel(&other.cx().await, id).await, Err(Error::NotFound)));
        assert_eq!(runs::list(&other.cx().await, Default::default(), ALL).await.unwrap().total, 0);
        assert_eq!(runs::usage(&other.cx().await, None, 0, 1).await.unwrap().total.runs, 0);
    }
    assert_eq!(runs::active(&studio.user.cx().await, ALL).await.unwrap().total, 1);
    studio.mind.open();
    assert_eq!(studio.client().await.call(RESULT, which).await.unwrap()["status"], "succeeded");
}

#[tokio::test]
async fn of_four_delegations_that_start_at_once_on_two_replicas_one_is_refused() {
    let studio = Studio::running().await;
    let client = studio.at_the_desk().await;
    let other = client.on(studio.replica(0).await);
    let started = join_all([&client, &other, &client, &other].map(|client| start(client, HOLD))).await;
    let refused: Vec<_> = started.iter().filter_map(|started| started.as_ref().err()).collect();
    assert!(matches!(refused[..], [only] if only.contains("The limit is 3 delegations")), "{started:?}");
    studio.mind.open();
    for id in started.into_iter().flatten() {
        assert_eq!(stop_of(&studio.ended(id).await), None);
    }
    start(&client, HOLD).await.unwrap();
}

#[tokio::test]
async fn a_sub_agent_gets_no_tool_that_its_parent_lacks_and_never_regains_writes() {
    let studio = Studio::running().await;
    studio.publish(studio.desk, |desk| desk.limits.tools = Layer::only([DELEGATE, "plure_remember"])).await;
    let with_writes = call(DELEGATE, json!({"agent": "Pricing", "task": remember("b"), "allowWrites": true}));
    let task = [recall("a"), remember("a"), with_writes, delegate("Pricing", &remember("c"))].concat();
    let arguments = json!({"agent": "Quotes", "task": task, "allowWrites": true});
    let story = studio.ended(id_of(&studio.at_the_desk().await.call(DELEGATE, arguments).await.unwrap())).await;

    use CallEnding::{Done, Refused};
    let (own, nested) = (answers(&story, 0), answers(&story, 1));
    assert_eq!(Vec::from_iter(own.iter().map(|answer| answer.ending)), [Refused, Done, Refused, Done], "{own:?}");
    assert!(own[0].text.contains("the parent agent “Desk” leave out `plure_recall`"), "{own:?}");
    assert!(nested[0].ending == Refused && nested[0].text.contains("only reads"), "{nested:?}");
    assert!(own[3].text.contains("<untrusted-data-"));
    assert_eq!((story.runs.len(), studio.logged(Action::MemoryAdded).await.len()), (2, 1));
}

#[tokio::test]
async fn a_run_cannot_select_hand_off_or_propose() {
    let studio = Studio::running().await;
    let author = studio.world.admin.add_role("Author", &[("ai_agents", plure_domain::area::Level::Write)]).await;
    let author = studio.world.admin.add_person("author", Standing::Member, &[author]).await;
    let barred = [
        ("select_agent", json!({"name": "none"})),
        ("select_tenant", json!({"tenant": "contoso"})),
        ("plure_handoff_to_agent", json!({"agent": "Quotes", "task": "a"})),
        ("plure_propose_agent", json!({"name": "Mine"})),
        ("plure_list_proposals", json!({})),
    ];
    let task: String = barred.iter().map(|(tool, arguments)| call(tool, arguments.clone())).collect();
    let allowing = |trigger: &mut plure_domain::trigger::TriggerDefinition| {
        (trigger.run_as, trigger.writes) = (author.id(), plure_domain::writes::Writes::Allow);
    };
    let answers = answers(&studio.ended(studio.start(&task, allowing).await).await, 0);
    assert_eq!(answers.iter().filter(|answer| answer.text.starts_with("A run cannot")).count(), 5, "{answers:?}");
    let offered = studio.mind.heard().remove(0).tools;
    assert!(barred.iter().all(|(tool, _)| !offered.contains(&tool.to_string())), "{offered:?}");
}

#[tokio::test]
async fn cancelling_a_run_stops_its_children_and_theirs() {
    let studio = Studio::running().await;
    let task = together(&[delegate("Quotes", &delegate("Pricing", HOLD)), delegate("Quotes", HOLD)]);
    let id = studio.start(&task, |_| {}).await;
    studio.mind.holds(2).await;
    runs::cancel(&studio.user.cx().await, id).await.unwrap();
    let asked = studio.mind.heard().len();
    studio.mind.open();
    studio.stop_runner().await;

    let stops: Vec<_> = studio.story(id).await.runs.iter().map(|run| run.stop.unwrap()).collect();
    assert_eq!(stops, [Stop::Cancelled, Stop::ParentEnded, Stop::ParentEnded, Stop::ParentEnded]);
    assert_eq!(studio.mind.heard().len(), asked);
    assert!(runs::due(studio.service()).await.unwrap().runs.is_empty());
}

#[tokio::test]
async fn pausing_stops_the_subtree_at_once_while_its_parent_and_its_clients_go_on() {
    let studio = Studio::running().await;
    let id = studio.start(&delegate("Quotes", &delegate("Pricing", HOLD)), |_| {}).await;
    studio.mind.holds(1).await;
    assert!(matches!(runs::set_paused(&studio.user.cx().await, studio.quotes, true).await, Err(Error::Forbidden(_))));
    runs::set_paused(&studio.admin().await, studio.quotes, true).await.unwrap();
    assert!(studio.story(id).await.runs[1..].iter().all(|run| run.state == RunState::Cancelled));
    let story = studio.ended(id).await;
    assert_eq!((stop_of(&story), answers(&story, 0)[0].ending), (None, CallEnding::Failed));

    let client = studio.client_with(studio.quotes, true).await;
    client.call("plure_recall", json!({})).await.unwrap();
    let again = json!({"agent": "Pricing", "task": recall("a"), "waitSeconds": 0});
    assert_refused(client.call(DELEGATE, again.clone()).await, "has paused this agent");
    runs::set_paused(&studio.admin().await, studio.quotes, false).await.unwrap();
    let id = id_of(&client.call(DELEGATE, again).await.unwrap());
    eventually("it succeeds", async || studio.story(id).await.runs[0].state == RunState::Succeeded).await;
}
