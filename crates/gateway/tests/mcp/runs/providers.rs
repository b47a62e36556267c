//! Each provider's format, and the models that staff set up.

use std::sync::atomic::{AtomicUsize, Ordering};

use plure_domain::{
    Keyed,
    audit::Action,
    model::{Effort, ModelDefinition, Money, Provider},
    run::{CallEnding, Step, Stop},
};
use plure_practice::stand_ins::models::{KEY, Said};
use plure_service::{
    audit::{Cursor, Filter, Log},
    drafts::Then,
    platform::models::{self, Edit, KEY_FIELD},
};
use serde_json::{Value, json};

use super::{HOLD, Studio, answers, recall, stop_of, together};
use crate::support::problems;

#[tokio::test]
async fn each_provider_is_spoken_to_in_its_format_and_gets_its_reasoning_back() {
    let studio = Studio::running().await;
    for (provider, name, effort_at, effort) in [
        (Provider::Anthropic, "claude-opus-4-6", "/output_config/effort", "high"),
        (Provider::OpenAi, "gpt-5", "/reasoning/effort", "high"),
        (Provider::Gemini, "gemini-3-pro", "/generationConfig/thinkingConfig/thinkingLevel", "HIGH"),
        (Provider::Compatible, "qwen3:8b", "/reasoning_effort", "high"),
    ] {
        let set_up = |model: &mut ModelDefinition| (model.name, model.effort) = (name.to_owned(), Effort::High);
        let model = studio.add_model(provider, true, set_up).await;
        assert!(studio.toolbox.try_model(&studio.staff(), model).await.unwrap().called_the_tool, "{provider:?}");

        let story = studio.run(&(together(&[recall("año"), recall("b")]) + &recall("c"))).await;
        let (run, last) = (&story.runs[0], studio.mind.heard().pop().unwrap());
        assert_eq!((stop_of(&story), run.steps, last.results.len()), (None, 3, 3), "{provider:?}: {}", run.detail);
        assert!(answers(&story, 0).iter().all(|answer| answer.ending == CallEnding::Done));
        assert!(last.instructions.contains("Greet the caller.") && last.tools.contains(&"plure_recall".to_owned()));
        assert_eq!(last.body.pointer(effort_at), Some(&json!(effort)), "{provider:?}");

        // Cached input and thoughts are reported apart by some, and must still be counted.
        let (_, reply) = story.logs[0].replies().next_back().unwrap();
        let reported = (last.body.to_string().len() as u32 / 4, reply.text.len() as u32 / 4 + 1);
        assert_eq!((reply.input_tokens, reply.output_tokens), reported, "{provider:?}");
        assert_eq!(reply.cost, Money(i64::from(reported.0 + 2 * reported.1)));
    }
}

/// They are part of the event's own JSON, which the library reads before anything here can look at it.
#[tokio::test]
async fn geminis_arguments_cannot_overflow_the_stack() {
    let layer = |inner: String| {
        let text = inner.replace('\\', r"\u005c").replace('"', r"\u0022");
        format!(r#"{{"$serde_json::private::RawValue": "{}{text}{}"}}"#, "[".repeat(120), "]".repeat(120))
    };
    let nested = (0..100).fold("1".to_owned(), |inner, _| layer(inner));
    let studio = Studio::running().await;
    let calls = vec![("plure_recall".to_owned(), nested)];
    studio.mind.instead(move |_| Some(Said { calls: calls.clone(), ..Said::default() }));
    studio.add_model(Provider::Gemini, true, |_| {}).await;
    let story = studio.run("Go").await;
    assert_eq!(stop_of(&story), Some(Stop::Provider));
    assert!(story.runs[0].detail.contains("could not be read"), "{}", story.runs[0].detail);
}

#[tokio::test]
async fn an_agent_runs_with_its_own_model_and_temperature_and_no_effort_by_default() {
    let studio = Studio::running().await;
    let own = studio.add_model(Provider::Compatible, false, |model| model.name = "own".to_owned()).await;
    studio.publish(studio.desk, |desk| (desk.model, desk.temperature) = (Some(own), Some(0.5))).await;
    assert_eq!(stop_of(&studio.run(&recall("a")).await), None);
    let body = studio.mind.heard().pop().unwrap().body;
    assert_eq!(
        [&body["model"], &body["temperature"], &body["reasoning_effort"]],
        [&json!("own"), &json!(0.5), &Value::Null]
    );
}

#[tokio::test]
async fn a_rate_limit_is_retried_and_a_lasting_one_or_a_refusal_fails_the_run() {
    let (studio, failures) = (Studio::running().await, AtomicUsize::new(0));
    let failing = |status| Said { status: Some(status), ..Said::default() };
    studio.mind.instead(move |heard| match heard.task.as_str() {
        "Busy" => Some(failing(429)),
        "Shut" => Some(failing(403)),
        _ => (failures.fetch_add(1, Ordering::Relaxed) < 2).then(|| failing(429)),
    });
    for (task, stop, retries, detail) in [
        (recall("a").as_str(), None, 2, ""),
        ("Busy", Some(Stop::Provider), 5, "It answered with status 429."),
        ("Shut", Some(Stop::Provider), 0, "It answered with status 403."),
    ] {
        let story = studio.run(task).await;
        let retried = story.logs[0].0.iter().filter(|(_, step)| matches!(step, Step::Retried { .. })).count();
        assert_eq!((stop_of(&story), retried, story.runs[0].detail.as_str()), (stop, retries, detail));
    }
}

#[tokio::test]
async fn a_withdrawn_model_fails_its_runs_and_no_other_takes_its_place() {
    let studio = Studio::running().await;
    studio.add_model(Provider::Gemini, false, |_| {}).await;
    studio.publish(studio.desk, |desk| desk.model = Some(studio.model)).await;
    studio.edit_model(|model| model.for_agents = false).await;
    assert_eq!(stop_of(&studio.run(HOLD).await), Some(Stop::ModelWithdrawn));
    assert!(studio.mind.heard().is_empty());

    // The agent that has it can still be edited, and no other can take it up.
    studio.publish(studio.desk, |desk| desk.description = "Front desk.".to_owned()).await;
    let edit = |quotes: &mut plure_domain::agent::Definition| {
        (quotes.model, quotes.temperature) = (Some(studio.model), Some(2.1))
    };
    let refused = problems(studio.world.admin.save(Some(studio.quotes), Then::Keep, edit).await);
    assert_eq!(Vec::from_iter(refused.0.iter().map(|problem| problem.field.as_str())), ["temperature", "model"]);

    models::delete(&studio.staff(), studio.model).await.unwrap();
    let story = studio.ended(studio.start(HOLD, |trigger| trigger.agent = studio.quotes).await).await;
    assert_eq!(stop_of(&story), Some(Stop::NoModel));
}

#[tokio::test]
async fn a_key_survives_an_edit_never_follows_a_new_address_and_is_not_logged() {
    let studio = Studio::running().await;
    let (staff, id) = (studio.staff(), studio.add_model(Provider::Anthropic, false, |_| {}).await);
    let save = async |key: Option<&str>, edit: fn(&mut ModelDefinition)| {
        let mut model = models::get(&staff, id).await.unwrap();
        edit(&mut model.definition);
        let edit = Edit { definition: model.definition, key: key.map(Into::into), is_default: false };
        models::update(&staff, id, model.revision, edit).await
    };
    save(None, |model| model.label = "Renamed".to_owned()).await.unwrap();
    assert!(studio.toolbox.try_model(&staff, id).await.is_ok());
    assert_eq!(problems(save(None, |model| model.address += "v2").await).0[0].field, KEY_FIELD);
    assert_eq!(problems(save(Some("a\r\nb"), |_| {}).await).0[0].field, KEY_FIELD);
    assert_eq!(problems(save(Some(KEY), |model| model.address = "file:///etc".into()).await).0[0].field, "address");

    save(Some("wrong"), |_| {}).await.unwrap();
    assert!(
        problems(studio.toolbox.try_model(&staff, id).await).to_string().contains("401. The API key is not valid.")
    );
    let filter = Filter { actions: vec![Action::ModelAdded, Action::ModelChanged], ..Filter::default() };
    let rows = Log::of_platform(&staff).page(&filter, Cursor::Latest, 10).await.unwrap().rows;
    assert_eq!(rows.len(), 4);
    assert!(rows.iter().all(|row| !row.details().to_string().contains(KEY)));
    assert!(rows[0].details().to_string().contains(Provider::Anthropic.key()));
}

#[tokio::test]
async fn a_private_address_is_not_called_unless_the_operator_allows_it() {
    let studio = Studio::running().await;
    let closed = plure_tools::Toolbox::new(&Default::default(), Default::default());
    let refusal = problems(closed.try_model(&studio.staff(), studio.model).await).to_string();
    assert!(refusal.contains("PLURE_ALLOW_PRIVATE_NETWORKS"), "{refusal}");
    assert!(studio.mind.heard().is_empty());
}

#[tokio::test]
async fn a_key_that_a_provider_echoes_is_shown_to_nobody() {
    let studio = Studio::running().await;
    studio.mind.instead(|_| Some(Said { status: Some(400), text: format!("Bad key {KEY}."), ..Said::default() }));
    assert_eq!(studio.run("a").await.runs[0].detail, "It answered with status 400. Bad key [masked].");
    assert!(!problems(studio.toolbox.try_model(&studio.staff(), studio.model).await).to_string().contains(KEY));
}
