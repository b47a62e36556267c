//! Runs, through the real loop and the real path of a call, against stand-ins for the providers.

mod chat;
mod delegation;
mod faults;
mod mandates;
mod providers;
mod rules;
mod triggers;

use std::{
    ops::Deref,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::FutureExt;
use plure_connectors::{
    http::{self, Networks},
    smtp::Mailer,
};
use plure_domain::{
    Keyed, ModelId, RunId, TriggerId,
    area::Endpoint,
    model::{ModelDefinition, Money, Provider},
    run::{Answer, RunState, Step, Stop},
    trigger::{DEFAULT_BUDGET, TriggerDefinition},
    writes::Writes,
};
use plure_practice::stand_ins::models::{self as stand_in, Heard, Said, follow_script};
use plure_runner::Runner;
use plure_service::{
    OpContext, Paging, Service, StaffContext,
    calls::RateLimit,
    platform::models::{self, Edit},
    runs::{self, Run, Story},
    sample,
};
use plure_tools::{Outside, Toolbox};
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::watch, task::JoinHandle};

use crate::{client::Client, site::Site};

pub const ALL: Paging = Paging { number: 1, size: 500 };
/// A model that has this in its task gives its last reply only once the gate is open.
pub const HOLD: &str = "Hold on.";

type Instead = Box<dyn Fn(&Heard) -> Option<Said> + Send>;

/// What stands behind the providers' stand-ins. It follows the script in its task.
#[derive(Default)]
pub struct Mind {
    heard: Mutex<Vec<Heard>>,
    instead: Mutex<Option<Instead>>,
    held: watch::Sender<usize>,
    gate: watch::Sender<bool>,
}

impl Mind {
    async fn answer(self: Arc<Self>, heard: Heard) -> Said {
        self.heard.lock().unwrap().push(heard.clone());
        if let Some(said) = self.instead.lock().unwrap().as_ref().and_then(|instead| instead(&heard)) {
            return said;
        }
        let said = follow_script(&heard).await;
        if said.calls.is_empty() && heard.task.lines().any(|line| line == HOLD) {
            self.held.send_modify(|count| *count += 1);
            _ = self.gate.subscribe().wait_for(|is_open| *is_open).await;
        }
        said
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    pub fn instead(&self, answer: impl Fn(&Heard) -> Option<Said> + Send + 'static) {
        *self.instead.lock().unwrap() = Some(Box::new(answer));
    }

    pub async fn holds(&self, count: usize) {
        eventually("the model is asked", async || *self.held.borrow() >= count).await;
    }

    pub fn open(&self) {
        self.gate.send_replace(true);
    }
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), waiting)
        .await
        .unwrap_or_else(|_| panic!("waited in vain until {what}"));
}

/// A site with a default model. Nothing runs until a runner is started.
pub struct Studio {
    site: Site,
    pub mind: Arc<Mind>,
    pub model: ModelId,
    pub toolbox: Arc<Toolbox>,
    url: String,
    runners: Mutex<Vec<(watch::Sender<bool>, JoinHandle<()>)>>,
}

impl Deref for Studio {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl Studio {
    pub async fn running() -> Self {
        let studio = Self::over(Site::new().await, None).await;
        studio.start_runner(studio.service().clone());
        studio
    }

    pub async fn over(site: Site, mailer: Option<Mailer>) -> Self {
        let (listener, mind) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(Mind::default()));
        let (url, thinking) = (format!("http://{}", listener.local_addr().unwrap()), mind.clone());
        let router = stand_in::router_with(Arc::new(move |heard| thinking.clone().answer(heard).boxed()));
        tokio::spawn(axum::serve(listener, router).into_future());
        let http = http::Client::new(Networks::public_and(&["127.0.0.1/32".parse().unwrap()]));
        let outside = Outside { http, mailer: mailer.map(Arc::new), ..Outside::default() };
        let toolbox = Arc::new(Toolbox::new(&outside, RateLimit::per_minute(0)));
        let mut studio = Self { site, mind, model: ModelId::generate(), toolbox, url, runners: Mutex::default() };
        studio.model = studio.add_model(Provider::Compatible, true, |_| {}).await;
        studio
    }

    pub fn service(&self) -> &Service {
        &self.world.installation.service
    }

    pub fn staff(&self) -> StaffContext {
        sample::as_server(self.service())
    }

    pub async fn admin(&self) -> OpContext {
        self.world.admin.cx().await
    }

    pub fn start_runner(&self, service: Service) {
        let (stop, stopping) = watch::channel(false);
        let task = tokio::spawn(Runner { service, toolbox: self.toolbox.clone(), stopping }.run());
        self.runners.lock().unwrap().push((stop, task));
    }

    pub async fn stop_runner(&self) {
        let (stop, task) = self.runners.lock().unwrap().pop().unwrap();
        stop.send_replace(true);
        task.await.unwrap();
    }

    /// It costs a dollar for each million tokens in, and two for each million out.
    pub async fn add_model(
        &self,
        provider: Provider,
        is_default: bool,
        edit: impl FnOnce(&mut ModelDefinition),
    ) -> ModelId {
        let mut definition = ModelDefinition {
            label: ModelId::generate().to_string(),
            provider,
            name: "sample".to_owned(),
            address: format!("{}/{}", self.url, provider.key()),
            input_price: Money::dollars(1),
            output_price: Money::dollars(2),
            ..ModelDefinition::default()
        };
        edit(&mut definition);
        models::create(&self.staff(), Edit { definition, key: Some(stand_in::KEY.into()), is_default }).await.unwrap()
    }

    pub async fn edit_model(&self, edit: impl FnOnce(&mut ModelDefinition)) {
        let mut model = models::get(&self.staff(), self.model).await.unwrap();
        edit(&mut model.definition);
        let edit = Edit { definition: model.definition, key: None, is_default: true };
        models::update(&self.staff(), self.model, model.revision, edit).await.unwrap();
    }

    /// A webhook that runs `Desk` as the user.
    pub fn definition(&self, task: &str) -> TriggerDefinition {
        TriggerDefinition {
            name: TriggerId::generate().to_string(),
            agent: self.desk,
            run_as: self.user.id(),
            endpoint: Endpoint::Bc,
            task: task.to_owned(),
            schedule: None,
            budget: DEFAULT_BUDGET,
            writes: Writes::Deny,
            emails_at_once: false,
        }
    }

    pub async fn trigger(&self, task: &str, edit: impl FnOnce(&mut TriggerDefinition)) -> TriggerId {
        let mut definition = self.definition(task);
        edit(&mut definition);
        plure_service::triggers::create(&self.admin().await, definition).await.unwrap()
    }

    pub async fn start(&self, task: &str, edit: impl FnOnce(&mut TriggerDefinition)) -> RunId {
        plure_service::triggers::run_now(&self.admin().await, self.trigger(task, edit).await, false).await.unwrap()
    }

    /// Runs `task` to its end, with a trigger's defaults.
    pub async fn run(&self, task: &str) -> Story {
        self.ended(self.start(task, |_| {}).await).await
    }

    pub async fn story(&self, id: RunId) -> Story {
        runs::get(&self.admin().await, id).await.unwrap()
    }

    pub async fn reaches(&self, id: RunId, wanted: impl Fn(RunState) -> bool) -> Story {
        eventually("the run gets there", async || wanted(self.story(id).await.runs[0].state)).await;
        self.story(id).await
    }

    pub async fn ended(&self, id: RunId) -> Story {
        self.reaches(id, RunState::is_over).await
    }

    /// Those that no run delegated, latest first.
    pub async fn roots(&self) -> Vec<Run> {
        runs::list(&self.admin().await, runs::Filter::default(), ALL).await.unwrap().items
    }

    /// The user's, with `Desk` active.
    pub async fn at_the_desk(&self) -> Client {
        self.client_with(self.desk, false).await
    }
}

/// Of the run at `place` in the story.
pub fn answers(story: &Story, place: usize) -> Vec<Answer> {
    let steps = story.logs[place].0.iter();
    steps
        .filter_map(|(_, step)| if let Step::Answered { answer, .. } = step { Some(answer.clone()) } else { None })
        .collect()
}

/// `None` if it succeeded.
#[track_caller]
pub fn stop_of(story: &Story) -> Option<Stop> {
    assert!(story.runs[0].state.is_over());
    story.runs[0].stop
}

/// A script's line.
pub fn call(tool: &str, arguments: Value) -> String {
    format!("call {tool} {arguments}\n")
}

pub fn recall(query: impl ToString) -> String {
    call("plure_recall", json!({"query": query.to_string()}))
}

pub fn remember(key: &str) -> String {
    call("plure_remember", json!({"key": key, "content": "Noted by a run.", "kind": "fact"}))
}

pub fn delegate(agent: &str, task: &str) -> String {
    call("plure_delegate", json!({"agent": agent, "task": task}))
}

/// The calls of `lines`, in one reply.
pub fn together(lines: &[String]) -> String {
    lines.concat().replace("\ncall ", "\nalso ")
}
