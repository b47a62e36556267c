//! Models that misbehave, budgets, and servers and databases that go away.

use plure_domain::{
    audit::Action,
    layer::Layer,
    model::Money,
    platform::Switch,
    run::{CallEnding, RunState, STEPS_LIMIT, Step, Stop},
    writes::Writes,
};
use plure_practice::stand_ins::models::Said;
use plure_service::{
    DAY, HOUR,
    platform::switches,
    runs::{self, Entry, Grant, LEASE, Then, Wish},
};
use serde_json::json;

use super::{HOLD, Studio, answers, call, delegate, eventually, recall, remember, stop_of, together};
use crate::site::Site;

fn recalling(query: impl ToString) -> Said {
    Said {
        calls: vec![("plure_recall".to_owned(), json!({"query": query.to_string()}).to_string())],
        ..Said::default()
    }
}

#[tokio::test]
async fn an_unknown_tool_and_malformed_arguments_are_readable_steps() {
    let studio = Studio::running().await;
    let task = "call drop_tables {}\ncall plure_recall {\"query\": \ncall plure_recall [1]\ncall plure_recall {\"q\": \"\\u0000\"}";
    let story = studio.run(task).await;
    assert_eq!((stop_of(&story), story.runs[0].refusals), (None, 4));
    let words = ["no such tool", "not a JSON object", "not a JSON object", "unknown field `q`"];
    for (answer, words) in answers(&story, 0).iter().zip(words) {
        assert!(answer.text.contains(words), "{answer:?}");
    }
    let reserved = studio.run(r#"call plure_recall {"$serde_json::private::RawValue": "1"}"#).await;
    assert_eq!(stop_of(&reserved), Some(Stop::Provider));
}

#[tokio::test]
async fn an_empty_reply_and_an_endless_loop_fail_the_run() {
    let studio = Studio::running().await;
    studio.publish(studio.desk, |desk| desk.limits.tools = Layer::only(["plure_recall"])).await;
    studio.mind.instead(|heard| match heard.task.as_str() {
        "Empty" => Some(Said::default()),
        "Same" => Some(recalling("again")),
        _ => Some(recalling(heard.results.len())),
    });
    for (task, stop, steps) in
        [("Empty", Stop::EmptyReply, 1), ("Same", Stop::Looping, 6), ("On", Stop::Steps, STEPS_LIMIT)]
    {
        let story = studio.ended(studio.start(task, |trigger| trigger.budget = Money::dollars(100)).await).await;
        assert_eq!((stop_of(&story), story.runs[0].steps), (Some(stop), steps as i64));
    }
}

#[tokio::test]
async fn a_run_ends_after_an_hour_of_work() {
    let studio = Studio::running().await;
    let clock = studio.world.installation.clock.clone();
    studio.mind.instead(move |heard| {
        clock.shift(HOUR / 2 + 1);
        Some(recalling(heard.results.len()))
    });
    let story = studio.run("Slow").await;
    assert_eq!((stop_of(&story), story.runs[0].steps), (Some(Stop::Time), 2));
}

#[tokio::test]
async fn long_results_are_cut_and_the_oldest_dropped_to_fit_the_context() {
    let studio = Studio::running().await;
    studio.publish(studio.desk, |desk| desk.limits.tools = Layer::only(["plure_recall"])).await;
    studio.edit_model(|model| (model.context_tokens, model.reply_tokens) = (3_256, 256)).await;
    let client = studio.client().await;
    for number in 0..4 {
        let entry = json!({"key": format!("chair {number}"), "content": "Chairs, é. ".repeat(180), "kind": "fact"});
        client.call("plure_remember", entry).await.unwrap();
    }
    let story = studio.run(&["chair", "chairs", "chair 1", "chair 2", "chair 3"].map(recall).concat()).await;
    let last = studio.mind.heard().pop().unwrap();
    assert_eq!(stop_of(&story), None);
    assert!(
        last.results[0].contains("dropped to make room") && last.results[4].contains("[Cut here"),
        "{:?}",
        last.results
    );
    assert!(last.instructions.len() + last.results.concat().len() < 9_000);
    assert_eq!(stop_of(&studio.run(&"Long. ".repeat(3_000)).await), Some(Stop::Context));
}

#[tokio::test]
async fn sub_agents_at_work_together_never_overspend_their_roots_budget() {
    let studio = Studio::running().await;
    studio.start_runner(studio.world.installation.replica().await);
    // The longest reply costs a dollar, and the sub-agents' replies are all as long as they may be.
    let dear = (Money(0), Money::dollars(1_000), 1_000);
    studio.edit_model(|model| (model.input_price, model.output_price, model.reply_tokens) = dear).await;
    studio.mind.instead(|heard| {
        (heard.task == "Spend").then(|| Said { tokens: Some(heard.reply_tokens), ..recalling(heard.results.len()) })
    });
    let (task, budget) = (together(&["Spend"; 3].map(|task| delegate("Quotes", task))), Money(4_500_000));
    let story = studio.ended(studio.start(&task, |trigger| trigger.budget = budget).await).await;
    assert_eq!(Vec::from_iter(story.runs.iter().map(|run| run.stop)), [Some(Stop::Budget); 4]);
    let spent = Money(story.runs.iter().map(|run| run.cost.0).sum());
    assert!(spent <= budget && spent > Money::dollars(4), "{spent:?}");
    assert_eq!(studio.roots().await[0].cost, spent);
    let usage = runs::usage(&studio.admin().await, None, studio.service().now() - DAY, 2).await.unwrap();
    assert_eq!((usage.total.cost, usage.total.failed, usage.by_agent[0].0), (spent, 4, studio.quotes));
}

#[tokio::test]
async fn a_run_whose_agent_has_lost_its_tools_stops_before_spending() {
    let studio = Studio::running().await;
    let without_roles = studio.world.member.id();
    let story = studio.ended(studio.start(HOLD, |trigger| trigger.run_as = without_roles).await).await;
    assert_eq!(stop_of(&story), Some(Stop::NoTools));
    assert!(studio.mind.heard().is_empty());
}

#[tokio::test]
async fn access_is_checked_at_every_step() {
    for stop in [Stop::AgentUnavailable, Stop::RunnerOff] {
        let studio = Studio::running().await;
        let id = studio.start(&(delegate("Quotes", HOLD) + &recall("a")), |_| {}).await;
        studio.mind.holds(1).await;
        match stop {
            Stop::RunnerOff => switches::set(&studio.staff(), Switch::Runner, false).await.unwrap(),
            _ => studio.set_disabled(studio.desk, true).await,
        }
        studio.mind.open();
        let story = studio.ended(id).await;
        assert_eq!((stop_of(&story), story.runs[0].steps), (Some(stop), 1));
    }
}

#[tokio::test]
async fn a_server_that_stops_hands_its_runs_to_another_at_once() {
    let studio = Studio::running().await;
    let id = studio.start(&(remember("once") + HOLD), |trigger| trigger.writes = Writes::Allow).await;
    studio.mind.holds(1).await;
    studio.stop_runner().await;
    assert_eq!(runs::due(studio.service()).await.unwrap().runs, [id]);

    studio.mind.open();
    studio.start_runner(studio.world.installation.replica().await);
    let story = studio.ended(id).await;
    assert_eq!((stop_of(&story), studio.logged(Action::ToolCalled).await.len()), (None, 1));
    assert!(story.logs[0].0.iter().any(|(_, step)| *step == Step::Resumed));
}

#[tokio::test]
async fn a_server_whose_lease_has_passed_on_can_write_no_more() {
    let studio = Studio::over(Site::new().await, None).await;
    let (id, service) = (studio.start("a", |_| {}).await, studio.service());
    let (first, _) = runs::claim(service, &[id]).await.unwrap().remove(0);
    assert!(runs::claim(service, &[id]).await.unwrap().is_empty());
    let entry = || Entry { steps: vec![(0, Step::Resumed)], then: Then::GoOn };
    // As after an answer that was lost.
    assert_eq!([first.write(1, entry()).await.unwrap(), first.write(1, entry()).await.unwrap()], [Grant::Stored; 2]);

    studio.world.installation.clock.shift(LEASE + 1);
    let (_second, log) = runs::claim(service, &[id]).await.unwrap().remove(0);
    assert_eq!(first.write(2, entry()).await.unwrap(), Grant::Lost);
    assert_eq!((log.0.len(), studio.story(id).await.logs[0].0.len()), (2, 2));
}

#[tokio::test]
async fn a_reply_that_was_lost_with_its_server_is_charged() {
    let studio = Studio::over(Site::new().await, None).await;
    let (id, service) = (studio.start("a", |_| {}).await, studio.service());
    let (crashed, _) = runs::claim(service, &[id]).await.unwrap().remove(0);
    for then in [Then::Reserve(Wish { least: Money(1), most: Money::dollars(1) }), Then::StillAt("So far".repeat(500))]
    {
        crashed.write(1, Entry { steps: Vec::new(), then }).await.unwrap();
    }
    studio.world.installation.clock.shift(LEASE + 1);
    studio.start_runner(service.clone());

    let story = studio.ended(id).await;
    let [_, (_, Step::Resumed), (_, Step::BrokeOff { cost: lost, .. }), rest @ ..] = &story.logs[0].0[..] else {
        panic!("{:?}", story.logs[0]);
    };
    let replies = rest.iter().map(|(_, step)| if let Step::Replied(reply) = step { reply.cost.0 } else { 0 });
    // Its thousand tokens out, and the question.
    assert!(*lost > Money(2_000) && *lost < Money::dollars(1), "{lost:?}");
    assert_eq!((stop_of(&story), story.runs[0].cost), (None, Money(lost.0 + replies.sum::<i64>())));
}

#[tokio::test]
async fn a_run_outlasts_a_database_that_refuses_its_steps() {
    let studio = Studio::running().await;
    let id = studio.start(&(call("plure_current_agent", json!({})) + HOLD), |_| {}).await;
    studio.mind.holds(1).await;
    studio.execute("ALTER TABLE runs RENAME TO away").await;
    studio.mind.open();
    studio.world.installation.clock.shift(2 * LEASE);
    tokio::time::sleep(std::time::Duration::from_millis(1_500)).await;
    studio.execute("ALTER TABLE away RENAME TO runs").await;
    eventually("it succeeds", async || studio.story(id).await.runs[0].state == RunState::Succeeded).await;
    // The reply that it held meanwhile was not paid for again.
    assert_eq!((studio.mind.heard().len(), answers(&studio.story(id).await, 0)[0].ending), (2, CallEnding::Done));
}

#[tokio::test]
async fn many_runs_on_two_replicas_each_take_each_step_once() {
    let studio = Studio::running().await;
    studio.start_runner(studio.world.installation.replica().await);
    let (trigger, cx) = (studio.trigger(&(recall("a") + HOLD), |_| {}).await, studio.admin().await);
    for _ in 0..40 {
        plure_service::triggers::run_now(&cx, trigger, false).await.unwrap();
    }
    studio.mind.holds(40).await;
    studio.mind.open();
    eventually("all succeed", async || studio.roots().await.iter().all(|run| run.state == RunState::Succeeded)).await;
    assert_eq!((studio.mind.heard().len(), studio.logged(Action::ToolCalled).await.len()), (80, 40));

    studio.world.installation.clock.shift(401 * DAY);
    runs::purge_expired(studio.service()).await.unwrap();
    assert!(studio.roots().await.is_empty());
}

#[tokio::test]
async fn replies_that_break_off_are_paid_for_from_the_budget() {
    let studio = Studio::running().await;
    let dear = (Money(0), Money::dollars(1_000), 1_000);
    studio.edit_model(|model| (model.input_price, model.output_price, model.reply_tokens) = dear).await;
    studio.mind.instead(|_| Some(Said { text: "word ".repeat(2_000), breaks_off: true, ..Said::default() }));
    let story = studio.ended(studio.start("a", |trigger| trigger.budget = Money::dollars(1)).await).await;
    assert_eq!((stop_of(&story), story.runs[0].cost), (Some(Stop::Budget), Money::dollars(1)));
    assert_eq!(studio.mind.heard().len(), 1);
}

#[tokio::test]
async fn an_outage_does_not_use_up_the_time_of_a_run_that_is_queued_or_waits_for_a_sub_agent() {
    let studio = Studio::running().await;
    let waiting = studio.start(&delegate("Quotes", HOLD), |_| {}).await;
    studio.mind.holds(1).await;
    studio.stop_runner().await;
    let queued = studio.start(&recall("a"), |_| {}).await;
    studio.world.installation.clock.shift(2 * HOUR);
    studio.mind.open();
    studio.start_runner(studio.service().clone());
    for id in [waiting, queued] {
        assert!(studio.ended(id).await.runs.iter().all(|run| run.state == RunState::Succeeded));
    }
}

#[tokio::test]
async fn steps_are_stored_encrypted() {
    use sea_orm::{ConnectionTrait, Statement};
    let studio = Studio::running().await;
    let story = studio.run(&recall("hunter22")).await;
    let db = studio.world.installation.raw().await;
    let all = Statement::from_string(db.get_database_backend(), "SELECT step_sealed FROM run_steps");
    let rows = db.query_all_raw(all).await.unwrap();
    assert_eq!(rows.len(), story.logs[0].0.len());
    assert!(rows.iter().all(|row| !row.try_get_by_index::<String>(0).unwrap().contains("hunter22")));
}
