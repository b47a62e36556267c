//! The training chat.

use std::time::Duration;

use plure_domain::{
    RunId,
    area::Endpoint,
    layer::{Audience, Layer},
    model::Provider,
    people::Standing,
    run::CallEnding,
};
use plure_practice::stand_ins::models::Said;
use plure_service::{
    Error, Result,
    drafts::Then,
    runs::{
        self,
        chat::{self, NewChat, Partner},
    },
};

use super::{HOLD, Studio, answers, delegate, eventually, recall, stop_of};
use crate::support::{Caller, problems};

fn with(partner: Partner, message: &str) -> NewChat {
    NewChat { partner, endpoint: Endpoint::Bc, model: None, message: message.to_owned() }
}

async fn start(person: &Caller, partner: Partner, message: &str) -> Result<RunId> {
    chat::start(&person.cx().await, with(partner, message)).await
}

#[tokio::test]
async fn a_reply_shows_while_it_arrives_and_the_chat_goes_on_after_being_stopped() {
    let studio = Studio::running().await;
    let endless = || Said { text: "word ".repeat(5_000), pause: Duration::from_millis(50), ..Said::default() };
    studio.mind.instead(move |heard| (heard.task == "Talk").then(endless));
    let (id, cx) =
        (start(&studio.user, Partner::Published(studio.desk), "Talk").await.unwrap(), studio.user.cx().await);
    eventually("words arrive", async || studio.story(id).await.runs[0].partial.starts_with("word word")).await;
    assert!(problems(chat::say(&cx, id, "And?".into()).await).to_string().contains("still answering"));
    assert!(matches!(chat::say(&studio.admin().await, id, "Mine".into()).await, Err(Error::NotFound)));

    runs::cancel(&cx, id).await.unwrap();
    // Chatting is interactive use, which a pause leaves alone.
    runs::set_paused(&studio.admin().await, studio.desk, true).await.unwrap();
    chat::say(&cx, id, recall("a") + &delegate("Quotes", HOLD)).await.unwrap();
    let story = studio.ended(id).await;
    let endings = Vec::from_iter(answers(&story, 0).iter().map(|answer| answer.ending));
    assert_eq!((stop_of(&story), endings), (None, vec![CallEnding::Done, CallEnding::Refused]));
    assert_eq!(studio.mind.heard().pop().unwrap().body["messages"][1]["content"], "Talk");
    assert_eq!(studio.last_call().await.client.as_deref(), Some("Training chat"));
}

#[tokio::test]
async fn a_draft_is_tried_with_its_own_instructions_and_limits_down_to_its_sub_agents() {
    let studio = Studio::running().await;
    let author = studio.world.admin.add_person("author", Standing::Administrator, &[studio.clerk]).await;
    let edit = |desk: &mut plure_domain::agent::Definition| {
        (desk.instructions, desk.limits.tools) =
            ("Be curt.".to_owned(), Layer::only(["plure_delegate", "plure_remember"]));
    };
    let draft = Partner::Draft(author.save(Some(studio.desk), Then::Keep, edit).await.unwrap().draft);
    assert!(matches!(start(&studio.world.reviewer, draft, "a").await, Err(Error::NotFound)));
    assert!(matches!(start(&studio.user, draft, "a").await, Err(Error::Forbidden(_))));

    let story =
        studio.ended(start(&author, draft, &(recall("a") + &delegate("Quotes", &recall("b")))).await.unwrap()).await;
    assert!(studio.mind.heard()[0].instructions.contains("Be curt."));
    assert_eq!([answers(&story, 0)[0].ending, answers(&story, 1)[0].ending], [CallEnding::Refused; 2]);
    let published = studio.ended(start(&author, Partner::Published(studio.desk), &recall("a")).await.unwrap()).await;
    assert_eq!(answers(&published, 0)[0].ending, CallEnding::Done);
}

#[tokio::test]
async fn it_uses_no_model_that_is_for_agents_only_and_no_agent_outside_the_audience() {
    let studio = Studio::running().await;
    let (desk, other) =
        (Partner::Published(studio.desk), studio.add_model(Provider::Gemini, false, |it| it.for_agents = false).await);
    studio.edit_model(|model| model.agents_only = true).await;
    assert_eq!(problems(start(&studio.user, desk, "a").await).0[0].field, "model");
    let chosen = NewChat { model: Some(other), ..with(desk, &recall("a")) };
    assert_eq!(stop_of(&studio.ended(chat::start(&studio.user.cx().await, chosen).await.unwrap()).await), None);

    let only_admin = Audience::People([studio.world.admin.id()].into());
    studio.publish(studio.desk, |desk| desk.limits.audience = only_admin).await;
    assert_eq!(problems(start(&studio.user, desk, "a").await).0[0].field, "agent");
}

#[tokio::test]
async fn a_message_that_cannot_fit_is_refused_and_so_is_any_once_the_budget_is_spent() {
    let studio = Studio::running().await;
    let desk = Partner::Published(studio.desk);
    assert!(problems(start(&studio.user, desk, &"a".repeat(96_001)).await).to_string().contains("the limit is 96000"));
    studio.edit_model(|model| model.input_price = plure_domain::model::Money::dollars(10_000)).await;
    let id = start(&studio.user, desk, "a").await.unwrap();
    assert_eq!(stop_of(&studio.ended(id).await), Some(plure_domain::run::Stop::Budget));
    assert!(problems(chat::say(&studio.user.cx().await, id, "b".into()).await).to_string().contains("Start a new one"));
}
