//! What each kind of run may write, and runs that wait for approval.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use plure_connectors::smtp::Mailer;
use plure_domain::{
    ConnectionId, Keyed, RunId, WriteId,
    area::Endpoint,
    audit::Action,
    connection::WriteMode,
    run::{CallEnding, RunState, Stop},
    trigger::{Schedule, TriggerDefinition},
    writes::{VALID_HOURS, WriteState, Writes},
};
use plure_service::{
    DAY, HOUR, connections,
    runs::{
        self, Story,
        chat::{self, NewChat, Partner},
    },
    settings,
    triggers::{self, Delivery},
    writes,
};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use super::{ALL, Studio, answers, call, delegate, delegation::id_of, remember, stop_of};
use crate::{
    support::Caller,
    upstream::{Rig, Upstream, token},
};

/// A tenant whose agents may change a record, send an email and write to the memory, with a count of each.
struct Office {
    studio: Studio,
    user: Caller,
    wiki: (Upstream, ConnectionId),
    emails: Arc<AtomicUsize>,
}

async fn take_mail(stream: TcpStream, emails: Arc<AtomicUsize>) -> std::io::Result<()> {
    let (reading, mut writing) = stream.into_split();
    let (mut lines, mut is_in_body) = (BufReader::new(reading).lines(), false);
    writing.write_all(b"220 Ready\r\n").await?;
    while let Some(line) = lines.next_line().await? {
        if is_in_body && line != "." {
            continue;
        }
        emails.fetch_add(is_in_body.into(), Ordering::Relaxed);
        is_in_body = line == "DATA";
        writing.write_all(if is_in_body { b"354 Go\r\n" } else { b"250 Ok\r\n" }).await?;
    }
    Ok(())
}

fn comment() -> String {
    call("wiki_add_comment", json!({"title": "Returns policy", "text": "Seen."}))
}

impl Office {
    async fn new() -> Self {
        let (listener, emails) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<AtomicUsize>::default());
        let mailer =
            Mailer::new(&format!("smtp://{}", listener.local_addr().unwrap()), "agents@plure.example").unwrap();
        let counted = emails.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(take_mail(stream, counted.clone()));
            }
        });
        let (Rig { site, user, .. }, upstream, connection) = Rig::with_wiki(false).await;
        let studio = Studio::over(site, Some(mailer)).await;
        for agent in [studio.desk, studio.quotes] {
            studio.publish(agent, |agent| agent.limits.send_email = true).await;
        }
        settings::set_email_domains(&studio.admin().await, "contoso.example", "").await.unwrap();
        studio.start_runner(studio.service().clone());
        Self { studio, user, wiki: (upstream, connection), emails }
    }

    async fn set_mode(&self, mode: WriteMode) {
        let (cx, id) = (self.studio.admin().await, self.wiki.1);
        let mut stored = connections::get(&cx, id).await.unwrap().connection;
        stored.definition.writes = mode;
        connections::update(&cx, id, &stored.revision.to_string(), stored.definition, &"".into()).await.unwrap();
    }

    /// Records, emails and memory entries so far.
    async fn done(&self) -> [usize; 3] {
        let remembered = self.studio.logged(Action::MemoryAdded).await.len();
        [self.wiki.0.requests("tools/call").len(), self.emails.load(Ordering::Relaxed), remembered]
    }

    async fn start(&self, kind: &str, task: &str, writes: Writes, emails_at_once: bool) -> RunId {
        let (studio, service) = (&self.studio, self.studio.service());
        let schedule = (kind == "schedule").then(|| Schedule { cron: "0 7 * * *".into(), zone: "UTC".into() });
        let own_task = if kind == "sub-agent" { delegate("Quotes", task) } else { task.to_owned() };
        let (run_as, endpoint, cx) = (self.user.id(), Endpoint::Mcp, studio.admin().await);
        let definition =
            TriggerDefinition { run_as, endpoint, schedule, writes, emails_at_once, ..studio.definition(&own_task) };
        let id = triggers::create(&cx, definition).await.unwrap();
        match kind {
            "by hand" | "sub-agent" | "test" => triggers::run_now(&cx, id, kind == "test").await.unwrap(),
            "webhook" => {
                let secret = triggers::new_secret(&cx, id).await.unwrap();
                triggers::deliver(service, id, Delivery { secret: &secret, id: "1", body: String::new(), rate: 0 })
                    .await
                    .unwrap()
                    .run
            }
            "schedule" => {
                studio.world.installation.clock.shift(DAY);
                triggers::fire(service, id).await.unwrap();
                triggers::set_enabled(&cx, id, false).await.unwrap();
                runs::list(&cx, runs::Filter { trigger: Some(id), ..Default::default() }, ALL).await.unwrap().items[0]
                    .id
            }
            "chat" => {
                let new =
                    NewChat { partner: Partner::Published(studio.desk), endpoint, model: None, message: own_task };
                chat::start(&self.user.cx().await, new).await.unwrap()
            }
            _ => {
                let client = studio.client_of(&self.user, token().with_agent(studio.desk, true)).await;
                let arguments =
                    json!({"agent": "Quotes", "task": task, "allowWrites": kind == "with writes", "waitSeconds": 0});
                id_of(&client.call("plure_delegate", arguments).await.unwrap())
            }
        }
    }

    /// The write that the run waits for, or `None` once it is over.
    async fn next_request(&self, run: RunId) -> Option<WriteId> {
        let waiting = async || writes::list(&self.studio.admin().await, true, ALL).await.unwrap().items.pop();
        loop {
            let story = self.studio.reaches(run, |state| state.is_over() || state == RunState::AwaitingApproval).await;
            match waiting().await {
                None if !story.runs[0].state.is_over() => {
                    tokio::time::sleep(std::time::Duration::from_millis(20)).await
                }
                write => return write.map(|write| write.id),
            }
        }
    }

    /// For each of the three: whether it went, was held (and then rejected), or was refused.
    async fn fates(&self, kind: &str, writes: Writes, emails_at_once: bool) -> [&'static str; 3] {
        let email = call("plure_send_email", json!({"to": ["ana@contoso.example"], "subject": "Hi", "body": "Hello."}));
        let (task, before) = ([comment(), email, remember(&RunId::generate().to_string())].concat(), self.done().await);
        let run = self.start(kind, &task, writes, emails_at_once).await;
        while let Some(write) = self.next_request(run).await {
            writes::reject(&self.studio.admin().await, write, "").await.unwrap();
        }
        let (story, after) = (self.studio.story(run).await, self.done().await);
        let answers = answers(&story, story.runs.len() - 1);
        assert_eq!((stop_of(&story), answers.len()), (None, 3), "{kind}");
        [0, 1, 2].map(|place| match (after[place] - before[place], answers[place].ending) {
            (1, CallEnding::Done) => "goes",
            (0, CallEnding::Refused) if answers[place].text.contains("rejected") => "waits",
            (0, CallEnding::Refused) if answers[place].text.contains("nothing was changed") => "refused",
            other => panic!("{kind}: {other:?} with {:?}", answers[place]),
        })
    }

    async fn waiting_run(&self) -> (RunId, WriteId) {
        let run = self.start("by hand", &comment(), Writes::RequireApproval, false).await;
        (run, self.next_request(run).await.unwrap())
    }
}

async fn every_combination(mode: WriteMode) {
    let office = Office::new().await;
    office.set_mode(mode).await;
    let as_a_person = if mode == WriteMode::Allow { "goes" } else { "waits" };
    for (&writes, emails_at_once) in Writes::ALL.iter().flat_map(|writes| [(writes, false), (writes, true)]) {
        let triggered = match (writes, emails_at_once) {
            (Writes::Deny, false) => ["refused", "refused", "refused"],
            (Writes::Deny, true) => ["refused", "goes", "refused"],
            (Writes::RequireApproval, false) => ["waits", "waits", "goes"],
            (Writes::RequireApproval, true) => ["waits", "goes", "goes"],
            // An unattended run meets every approval that a person would.
            (Writes::Allow, false) => [as_a_person, "waits", "goes"],
            (Writes::Allow, true) => [as_a_person, "goes", "goes"],
        };
        for (kind, expected) in [
            ("schedule", triggered),
            ("webhook", triggered),
            ("by hand", triggered),
            ("test", ["refused"; 3]),
            ("sub-agent", ["refused"; 3]),
            ("chat", ["refused"; 3]),
            ("delegation", ["refused"; 3]),
            ("with writes", [as_a_person, "goes", "goes"]),
        ] {
            assert_eq!(
                office.fates(kind, writes, emails_at_once).await,
                expected,
                "{kind}, {writes:?}, {emails_at_once}"
            );
        }
    }
}

#[tokio::test]
async fn every_setting_for_every_kind_of_run_where_the_connection_allows_writes() {
    every_combination(WriteMode::Allow).await;
}

#[tokio::test]
async fn every_setting_for_every_kind_of_run_where_the_connection_asks_for_approval() {
    every_combination(WriteMode::Approval).await;
}

#[tokio::test]
async fn the_email_checkbox_does_not_get_round_the_domain_list_or_the_tick() {
    let office = Office::new().await;
    let refusal = async |to: &str| {
        let email = call("plure_send_email", json!({"to": [to], "subject": "Hi", "body": "Hello."}));
        let story: Story = office.studio.ended(office.start("by hand", &email, Writes::Allow, true).await).await;
        answers(&story, 0).remove(0).text
    };
    assert!(refusal("eve@other.example").await.contains("other.example is not allowed"));
    office.studio.publish(office.studio.desk, |desk| desk.limits.send_email = false).await;
    assert!(refusal("ana@contoso.example").await.contains("not ticked"));
    assert_eq!(office.done().await, [0; 3]);
}

#[tokio::test]
async fn a_run_waits_for_approval_without_a_worker_and_then_goes_on() {
    let office = Office::new().await;
    let (studio, (run, write)) = (&office.studio, office.waiting_run().await);
    studio.stop_runner().await;
    assert!(runs::due(studio.service()).await.unwrap().runs.is_empty());
    // The wait is not part of its 60 minutes.
    studio.world.installation.clock.shift(DAY);
    assert_eq!(studio.toolbox.release(&studio.admin().await, write).await.unwrap(), WriteState::Done);
    studio.start_runner(studio.world.installation.replica().await);
    assert_eq!((stop_of(&studio.ended(run).await), office.done().await), (None, [1, 0, 0]));
    assert!(studio.mind.heard().pop().unwrap().results[0].contains("Commented on"));
}

#[tokio::test]
async fn an_approval_that_expires_fails_its_run_and_a_cancelled_run_takes_its_write_back() {
    let office = Office::new().await;
    let (studio, (run, _)) = (&office.studio, office.waiting_run().await);
    studio.world.installation.clock.shift(VALID_HOURS * HOUR);
    let story = studio.ended(run).await;
    assert_eq!((story.runs[0].state, stop_of(&story)), (RunState::Failed, Some(Stop::ApprovalExpired)));

    let (run, write) = office.waiting_run().await;
    runs::cancel(&studio.admin().await, run).await.unwrap();
    assert_eq!(writes::outcome_of(studio.service(), write).await.unwrap().state, WriteState::Cancelled);
    assert!(studio.toolbox.release(&studio.admin().await, write).await.is_err());
    assert_eq!(office.done().await, [0; 3]);
}

#[tokio::test]
async fn a_delegation_ends_with_its_client_and_its_waiting_write_is_never_sent() {
    let office = Office::new().await;
    office.set_mode(WriteMode::Approval).await;
    let (studio, task) = (&office.studio, comment() + &remember("later"));
    let run = office.start("with writes", &task, Writes::Deny, false).await;
    let (write, cx) = (office.next_request(run).await.unwrap(), office.user.cx().await);
    for grant in plure_service::grants::list(&cx, &Default::default(), ALL).await.unwrap().items {
        plure_service::grants::revoke(&cx, grant.id).await.unwrap();
    }
    assert_eq!(studio.toolbox.release(&studio.admin().await, write).await.unwrap(), WriteState::Cancelled);
    assert_eq!((stop_of(&studio.ended(run).await), office.done().await), (Some(Stop::ClientRevoked), [0; 3]));
}
