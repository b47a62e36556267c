//! A run, while its servers are stopped and killed, and its database restarted.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use futures_util::FutureExt;
use plure_domain::{
    AgentId, RunId,
    agent::Definition,
    area::Endpoint,
    run::{CallEnding, RunState, Step},
    trigger::{DEFAULT_BUDGET, TriggerDefinition},
    writes::Writes,
};
use plure_practice::stand_ins::models::{follow_script, router_with};
use plure_service::{Clock, Location, OpContext, Service, accounts, runs, sample, triggers};
use rustix::process::Signal;
use tokio::{net::TcpListener, process::Command, sync::Notify};

use super::installed::{Installed, POSTGRES, demo, eventually, skipped};

const TASK: &str = r#"call plure_remember {"key": "Once", "content": "Noted by a run.", "kind": "fact"}
call plure_send_email {"to": ["ana@contoso.example"], "subject": "Once", "body": "Hello."}
call plure_recall {"query": "Once"}"#;

async fn open(place: &Installed) -> Service {
    let (location, key) = match place.settings.get("PLURE_DATABASE_URL") {
        Some(url) => (Location::Postgres(url.as_str().into()), place.settings["PLURE_SECRET_KEY"].clone()),
        None => (
            Location::Sqlite(place.data().join("plure.db")),
            std::fs::read_to_string(place.data().join("secret.key")).unwrap(),
        ),
    };
    Service::open(&location, Clock::default(), &key.trim().parse().unwrap()).await.unwrap()
}

struct Queued {
    service: Service,
    cx: OpContext,
    run: RunId,
    asked: Arc<AtomicUsize>,
    /// The model's second reply waits for it.
    gate: Arc<Notify>,
}

async fn queue(place: &Installed, task: &str) -> Queued {
    let (provider, service) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), open(place).await);
    plure_practice::connect(&service, &format!("http://{}", provider.local_addr().unwrap())).await.unwrap();
    let (asked, gate) = (Arc::new(AtomicUsize::new(0)), Arc::new(Notify::new()));
    let shared = (asked.clone(), gate.clone());
    let models = router_with(Arc::new(move |heard| {
        let (asked, gate) = shared.clone();
        let answer = async move {
            if asked.fetch_add(1, Ordering::Relaxed) == 1 {
                gate.notified().await;
            }
            follow_script(&heard).await
        };
        answer.boxed()
    }));
    tokio::spawn(axum::serve(provider, axum::Router::new().nest("/models", models)).into_future());

    let (login, member) = (&demo().await.accounts["admin"], &demo().await.accounts["member"].email);
    let admin = accounts::sign_in(&service, &login.email, &login.password.clone().into(), [127, 0, 0, 1].into()).await;
    let (cx, agent) = (admin.unwrap().enter("contoso").unwrap(), AgentId::generate());
    let mut definition = Definition { name: "Night shift".into(), ..Definition::default() };
    definition.limits.send_email = true;
    sample::add_agents(&cx, vec![(agent, definition)]).await.unwrap();
    let trigger = TriggerDefinition {
        name: "Nightly".into(),
        agent,
        run_as: cx.policy().await.unwrap().people.all().iter().find(|person| &person.email == member).unwrap().id,
        endpoint: Endpoint::Bc,
        task: task.into(),
        schedule: None,
        budget: DEFAULT_BUDGET,
        writes: Writes::Allow,
        emails_at_once: true,
    };
    let run = triggers::run_now(&cx, triggers::create(&cx, trigger).await.unwrap(), false).await.unwrap();
    Queued { service, cx, run, asked, gate }
}

#[tokio::test]
async fn a_run_goes_on_after_a_restart_of_the_database() {
    let Some(pg_ctl) = std::env::var_os("PLURE_TEST_PG_CTL") else { return skipped() };
    let (_alone, place) = (POSTGRES.write().await, Installed::on_postgres().await);
    let place = place.with("PLURE_ALLOW_PRIVATE_NETWORKS", "127.0.0.1/32");
    let Queued { service, cx, run, asked, gate } =
        queue(&place, "call plure_recall {}\ncall plure_list_skills {}").await;
    let database = async |verb| assert!(Command::new(&pg_ctl).arg(verb).status().await.unwrap().success());
    let server = place.serve().await;
    eventually("the model thinks", async || asked.load(Ordering::Relaxed) == 2).await;
    database("stop").await;
    gate.notify_one();
    eventually("the runner has noticed", async || server.log().contains("cannot be taken up")).await;
    database("restart").await;
    let has_succeeded =
        async || runs::get(&cx, run).await.is_ok_and(|story| story.runs[0].state == RunState::Succeeded);
    eventually("it succeeds", has_succeeded).await;
    assert_eq!(asked.load(Ordering::Relaxed), 3);
    server.stop().await;
    service.close().await.unwrap();
}

#[tokio::test]
async fn a_run_outlives_a_stop_and_a_kill_and_repeats_no_write() {
    let (mail_server, (place, _postgres)) =
        (TcpListener::bind("127.0.0.1:0").await.unwrap(), Installed::on_either().await);
    let place = (place.with("PLURE_ALLOW_PRIVATE_NETWORKS", "127.0.0.1/32"))
        .with("PLURE_SMTP_URL", format!("smtp://{}", mail_server.local_addr().unwrap()));
    let Queued { service, cx, run, asked, .. } = queue(&place, TASK).await;

    // Stopped while the model thinks: the run is free for the next server at once.
    let server = place.serve().await;
    eventually("the model thinks", async || asked.load(Ordering::Relaxed) == 2).await;
    server.stop().await;
    assert_eq!(runs::due(&service).await.unwrap().runs, [run]);

    // Killed while it sends: the next server waits out the lease, and cannot know whether the email left.
    let mut server = place.serve().await;
    let _sending = mail_server.accept().await.unwrap();
    server.signal(Signal::KILL);
    server.ended().await;
    let server = place.serve().await;
    eventually("it is over", async || runs::get(&cx, run).await.unwrap().runs[0].state.is_over()).await;
    server.stop().await;

    let story = runs::get(&cx, run).await.unwrap();
    let ending =
        |(_, step): &(_, Step)| if let Step::Answered { answer, .. } = step { Some(answer.ending) } else { None };
    let endings: Vec<_> = story.logs[0].0.iter().filter_map(ending).collect();
    assert_eq!(
        (story.runs[0].state, endings),
        (RunState::Succeeded, vec![CallEnding::Done, CallEnding::Unknown, CallEnding::Done])
    );
    let writes = "SELECT action FROM audit_log WHERE object_name = 'Once' ORDER BY seq";
    assert_eq!(place.query::<String>(writes).await, ["memory.added", "email.sending"]);
    service.close().await.unwrap();
}
