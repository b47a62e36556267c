use std::fs;

use clap::Args;
use plure::settings::Settings;
use tokio::net::TcpListener;

use super::{
    installed::{Installed, demos_key},
    web::{Assistant, Browser, get},
};
use crate::forms::Form;

#[tokio::test]
async fn a_wrong_setting_stops_the_start_with_its_name_and_an_example_and_not_its_value() {
    let settings = Settings::augment_args(clap::Command::new("plure"));
    for name in settings.get_arguments().filter_map(|setting| setting.get_env()?.to_str()) {
        let (name, place) = (&*name.to_owned().leak(), Installed::empty().with("PLURE_ADDR", "127.0.0.1:0"));
        let place = match name {
            "PLURE_MAIL_FROM" => place.with("PLURE_SMTP_URL", "smtp://127.0.0.1:0"),
            _ => place,
        };
        let wrong = if name == "PLURE_DATA_DIR" { "/dev/null/data" } else { "sample secret" };
        let said = place.with(name, wrong).refuses(&["serve"], name).await;
        let has_example = ["For example", "such as", "like"].iter().any(|words| said.contains(words));
        assert!(has_example && !said.contains("sample secret"), "{said}");
    }
}

#[tokio::test]
async fn an_empty_variable_counts_as_unset() {
    let names = ["PLURE_DATABASE_URL", "PLURE_SECRET_KEY", "PLURE_TRUSTED_PROXIES", "PLURE_METRICS_TOKEN"];
    let place = names.into_iter().fold(Installed::empty(), |place, name| place.with(name, ""));
    let server = place.serve().await;
    assert_eq!((get(&server.url, "/readyz").await.0, get(&server.url, "/metrics").await.0), (200, 404));
}

#[tokio::test]
async fn the_doctor_says_what_to_fix() {
    let (place, _postgres) = Installed::on_either().await;
    let server = place.serve().await;
    let mut place = place.with("PLURE_PUBLIC_URL", &server.url).with("PLURE_SMPT_URL", "misspelt");
    place.settings.extend(std::env::var("PLURE_TEST_SMTP_URL").map(|url| ("PLURE_SMTP_URL", url)));
    let said = place.succeeds(&["doctor"]).await;
    for words in ["it can be written", "it is the database's", "answers, and is ready", "PLURE_SMPT_URL is not"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(said.contains("lets us in"), place.settings.contains_key("PLURE_SMTP_URL"));

    let rude = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = rude.local_addr().unwrap();
    tokio::spawn(async move { while rude.accept().await.is_ok() {} });
    let place = place.with("PLURE_SECRET_KEY", "ab".repeat(32)).with("PLURE_PUBLIC_URL", format!("http://{address}"));
    let (code, said) =
        place.with("PLURE_SMTP_URL", format!("smtp://me:sample-secret@{address}")).run(&["doctor"]).await;
    let problems: Vec<_> = said.lines().filter(|line| line.starts_with("PROBLEM")).collect();
    assert!(code == 1 && problems.len() == 3 && !said.contains("sample-secret"), "{said}");
    for (problem, advice) in problems.iter().zip(["set PLURE_SECRET_KEY", "in PLURE_SMTP_URL", "start the server"]) {
        assert!(problem.contains(advice), "{problem}");
    }
}

#[tokio::test]
async fn a_key_in_the_data_folder_is_replaced_there_and_the_old_one_kept() {
    let place = Installed::on_sqlite().await.with("PLURE_ADDR", "127.0.0.1:0");
    let key = || fs::read_to_string(place.data().join("secret.key")).unwrap();
    let (old, server) = (key(), place.serve().await);
    place.refuses(&["rotate-key"], "a server is using the database").await;
    server.stop().await;
    assert_eq!(key(), old);
    place.refuses(&["rotate-key", "--old-key-is-lost"], "the present key fits").await;

    place.succeeds(&["rotate-key"]).await;
    let (new, files) = (key(), fs::read_dir(place.data()).unwrap().map(|file| file.unwrap().path()));
    let kept: Vec<_> = files.filter(|file| file.to_string_lossy().contains("secret.key.")).collect();
    assert_eq!(kept.iter().map(|file| fs::read_to_string(file).unwrap()).collect::<Vec<_>>(), [old.as_str()]);
    place.serve().await.stop().await;

    // As if it had been killed between its commit and its last step.
    fs::write(place.data().join("secret.key"), &old).unwrap();
    fs::write(place.data().join("secret.key.new"), &new).unwrap();
    place.refuses(&["serve"], "encrypted with another key").await;
    assert!(place.succeeds(&["rotate-key"]).await.contains("already has the new key"));
    assert_eq!(key(), new);
}

#[tokio::test]
async fn a_key_that_is_a_setting_is_replaced_by_another() {
    let (place, _postgres) = Installed::on_either().await;
    let new = "cd".repeat(32);
    let place = place.with("PLURE_SECRET_KEY", demos_key().await).with("PLURE_ADDR", "127.0.0.1:0");
    place.refuses(&["rotate-key"], "set PLURE_NEW_SECRET_KEY").await;
    let place = place.with("PLURE_NEW_SECRET_KEY", &new);
    assert!(!place.succeeds(&["rotate-key"]).await.contains("cannot be read"));
    place.refuses(&["serve"], "encrypted with another key").await;
    let place = place.with("PLURE_SECRET_KEY", new);
    place.serve().await.stop().await;
    assert_eq!(place.query::<i64>("SELECT seq FROM audit_log WHERE action = 'platform.key_rotated'").await.len(), 1);
}

#[tokio::test]
async fn a_full_disk_refuses_the_change_in_words_and_loses_nothing() {
    let place = Installed::on_sqlite().await;
    let server = place.start(place.cramped(400, &["serve"])).await;
    let (admin, assistant) = (Browser::of("admin", &server.url).await, Assistant::with("bc", &server.url).await);
    let (mut saved, mut answer) = (0, (303, String::new()));
    while answer.0 == 303 && saved < 100 {
        let entry = Form::decode(&format!("do=add&key=Filler {saved}&kind=glossary&content=Typed with care."));
        let blank = Form::all_on(&admin.get(&server.url, "/t/contoso/memory").await.1, "add").remove(0);
        answer = admin.post(&server.url, "/t/contoso/memory", &blank.filled_with(&entry)).await;
        saved += usize::from(answer.0 == 303);
    }
    assert_eq!(answer.0, 507);
    assert!(answer.1.contains("disk is full") && answer.1.contains("Typed with care."));
    for _ in 0..20 {
        _ = assistant.recall(&server.url, "order").await;
    }
    assert!(assistant.recall(&server.url, "order").await.unwrap_err().contains("cannot write its audit log"));
    assert_eq!(get(&server.url, "/readyz").await.0, 503);

    drop(server);
    assert_eq!(place.query::<String>("SELECT key FROM memory_entries WHERE key LIKE 'Filler%'").await.len(), saved);
    place.succeeds(&["audit", "verify"]).await;
}
