use plure_domain::{
    invitation::Delivery,
    people::{Language, Standing},
};
use plure_service::{
    HOUR, Service,
    drafts::{self, Then},
    invitations,
    jobs::{self, Outcome},
    mail::{self, Link},
    maintenance, password_reset,
    people::{self, Bulk},
};

use crate::{
    invitations::{LOOPBACK, pending, to},
    support::World,
};

async fn world() -> World {
    let world = World::new().await;
    world.installation.service.enable_mail();
    world
}

/// Each mail's recipient and subject.
pub async fn drain(service: &Service) -> Vec<String> {
    let mut sent = Vec::new();
    while let Some(job) = jobs::claim(service).await.unwrap() {
        let letter = mail::compose(service, &job).await.unwrap();
        sent.extend(letter.map(|letter| format!("{}: {}", letter.to, letter.subject)));
        jobs::finish(service, job, Outcome::Done).await.unwrap();
    }
    sent.sort();
    sent
}

#[tokio::test]
async fn a_job_has_one_worker_until_its_lease_ends_and_a_repeat_does_no_harm() {
    let world = world().await;
    let service = &world.installation.service;
    invitations::invite(&world.admin.cx().await, to("ana@contoso.example")).await.unwrap();
    let (first, second) = tokio::join!(jobs::claim(service), jobs::claim(service));
    let lost = first.unwrap().xor(second.unwrap()).expect("exactly one worker gets it");
    let first_letter = mail::compose(service, &lost).await.unwrap().unwrap();

    world.installation.clock.shift(jobs::LEASE);
    let again = jobs::claim(service).await.unwrap().unwrap();
    jobs::finish(service, lost, Outcome::Hopeless).await.unwrap();
    for letter in [first_letter, mail::compose(service, &again).await.unwrap().unwrap()] {
        let Link::Invitation { token } = letter.link else { panic!("not an invitation") };
        assert_eq!(invitations::offer(service, &token).await.unwrap().email, "ana@contoso.example");
    }
    jobs::finish(service, again, Outcome::Done).await.unwrap();
    assert_eq!(pending(&world.admin).await[0].delivery, Delivery::Sent);
}

#[tokio::test]
async fn a_failing_job_waits_between_attempts_and_is_given_up_in_plain_sight() {
    let world = world().await;
    let service = &world.installation.service;
    invitations::invite(&world.admin.cx().await, to("ana@contoso.example")).await.unwrap();
    let mut attempts = 0;
    while let Some(job) = jobs::claim(service).await.unwrap() {
        attempts = job.attempt();
        jobs::finish(service, job, Outcome::TryLater).await.unwrap();
        assert!(jobs::claim(service).await.unwrap().is_none());
        world.installation.clock.shift(4 * HOUR);
    }
    assert_eq!((attempts, pending(&world.admin).await[0].delivery), (jobs::ATTEMPTS_LIMIT, Delivery::Failed));
}

#[tokio::test]
async fn a_reset_goes_first_and_nothing_goes_for_a_revoked_invitation_or_an_unknown_address() {
    let world = world().await;
    let (service, cx) = (&world.installation.service, world.admin.cx().await);
    invitations::invite(&cx, to("ana@contoso.example")).await.unwrap();
    for email in ["member@contoso.example", "nobody@contoso.example"] {
        password_reset::request(service, email, Language::Spanish, LOOPBACK).await.unwrap();
    }
    let letter = mail::compose(service, &jobs::claim(service).await.unwrap().unwrap()).await.unwrap().unwrap();
    assert_eq!((&*letter.to, letter.language), ("member@contoso.example", Language::Spanish));
    invitations::revoke(&cx, [pending(&world.admin).await[0].id].into()).await.unwrap();
    assert_eq!(drain(service).await, [""; 0]);
}

#[tokio::test]
async fn reviewers_hear_of_a_submission_and_the_author_of_the_decision() {
    let world = world().await;
    let (service, admin) = (&world.installation.service, &world.admin);
    let leaver = admin.add_person("leaver", Standing::Reviewer, &[]).await;
    admin.add_agent("Own work", None, |_| {}).await;
    let saved = admin.save(None, Then::Submit, |agent| agent.name = "Quotes".into()).await.unwrap();
    people::change_all(&admin.cx().await, [leaver.id()].into(), Bulk::Deactivate).await.unwrap();
    assert_eq!(drain(service).await, ["reviewer@contoso.example: Quotes is waiting for review"]);

    let cx = world.reviewer.cx().await;
    let revision = drafts::review(&cx, saved.draft).await.unwrap().revision;
    drafts::send_back(&cx, saved.draft, revision, "Too wide.").await.unwrap();
    assert_eq!(drain(service).await, ["admin@contoso.example: reviewer sent back your draft of Quotes"]);
}

#[tokio::test]
async fn queued_mail_counts_as_unfinished_after_a_restore_and_is_cancelled_with_the_rest() {
    let world = world().await;
    let service = &world.installation.service;
    invitations::invite(&world.admin.cx().await, to("ana@contoso.example")).await.unwrap();
    assert_eq!(maintenance::unfinished(&world.installation.location()).await.unwrap().mails, 1);
    maintenance::cancel_unfinished(service).await.unwrap();
    assert_eq!(drain(service).await, [""; 0]);
    assert_eq!(pending(&world.admin).await[0].delivery, Delivery::Failed);
}
