//! `plure_send_email`, against the Mailpit that `scripts/test` starts and against mail servers that fail.

use std::sync::Arc;

use plure_connectors::smtp::Mailer;
use plure_domain::audit::{Action, Outcome};
use plure_service::{random_token, settings};
use plure_tools::Outside;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::{
    client::{Client, assert_refused},
    site::Site,
};

const SEND: &str = "plure_send_email";

/// One email a day, through the mail server at `smtp_url`.
async fn sender(smtp_url: Option<&str>) -> (Site, Client) {
    let site = Site::new().await;
    site.publish(site.desk, |agent| agent.limits.send_email = true).await;
    settings::set_email_domains(&site.world.admin.cx().await, "contoso.example", "").await.unwrap();
    site.world.installation.service.limit_emails_per_day(1);
    let mailer = smtp_url.map(|url| Arc::new(Mailer::new(url, "Plur-e <agents@plure.example>").unwrap()));
    let router = site.reaching(&Outside { mailer, ..Default::default() });
    let client = site.client_with(site.desk, true).await.on(router);
    (site, client)
}

fn message(subject: &str) -> Value {
    json!({"to": ["ana@contoso.example"], "subject": subject, "body": "It has shipped."})
}

async fn fetch(mailpit: &str, path: &str) -> String {
    let mut stream = TcpStream::connect(mailpit.trim_start_matches("http://")).await.unwrap();
    stream.write_all(format!("GET /api/v1/{path} HTTP/1.0\r\nHost: localhost\r\n\r\n").as_bytes()).await.unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    reply.split_once("\r\n\r\n").unwrap().1.to_owned()
}

#[tokio::test]
async fn an_email_arrives_with_only_the_headers_and_recipients_asked_for() {
    let (Ok(smtp), Ok(mailpit)) = (std::env::var("PLURE_TEST_SMTP_URL"), std::env::var("PLURE_TEST_MAILPIT_URL"))
    else {
        // The harness would swallow `eprintln!` from a test that passes.
        let notice = b"Skipped the email's arrival: it needs the Mailpit that scripts/test starts.\n";
        return std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
    };
    let ((site, client), mark) = (sender(Some(&smtp)).await, random_token());
    for (argument, value, words) in [
        ("subject", json!(format!("{mark}\r\nBcc: eve@other.example")), "`subject`"),
        ("to", json!(["ana@contoso.example\r\nBcc: eve@other.example"]), "`to[0]`"),
        ("cc", json!(["Eve <eve@other.example>, ana@contoso.example"]), "`cc[0]`"),
        ("bcc", json!(["eve@other.example"]), "Email to other.example is not allowed"),
    ] {
        let mut arguments = message(&mark);
        arguments[argument] = value;
        assert_refused(client.call(SEND, arguments).await, words);
    }

    let (subject, body) = (format!("Envío {mark}"), "Bcc: eve@other.example\n\n.\nRCPT TO:<eve@other.example>\nAdiós");
    let arguments = json!({
        "to": ["ana@contoso.example"], "cc": ["bo@contoso.example"], "bcc": ["cy@contoso.example"],
        "subject": subject, "body": body,
    });
    let sent = client.call(SEND, arguments).await.unwrap();
    let (before, after) = (site.logged(Action::EmailHandedOver).await, site.last_call().await);
    assert_eq!((before.len(), before[0].seq + 1, after.outcome), (1, after.seq, Some(Outcome::Done)));
    assert_refused(client.call(SEND, message(&mark)).await, "1 emails a day");

    let found: Value = fetch(&mailpit, &format!("search?query={mark}")).await.parse().unwrap();
    let [summary] = &found["messages"].as_array().unwrap()[..] else { panic!("{found}") };
    let mail: Value = fetch(&mailpit, &format!("message/{}", summary["ID"].as_str().unwrap())).await.parse().unwrap();
    for (header, name) in [("To", "ana"), ("Cc", "bo"), ("Bcc", "cy")] {
        assert_eq!(mail[header], json!([{"Name": "", "Address": format!("{name}@contoso.example")}]));
    }
    assert_eq!((&mail["Subject"], &mail["From"]["Address"]), (&json!(subject), &json!("agents@plure.example")));
    assert_eq!(mail["Text"].as_str().unwrap().trim_end().replace("\r\n", "\n"), body);
    assert_eq!(mail["MessageID"], format!("{}@plure.example", sent["id"].as_str().unwrap()));
}

#[tokio::test]
async fn with_no_mail_server_the_refusal_says_that_email_is_disabled() {
    let (_site, client) = sender(None).await;
    assert_refused(client.call(SEND, message("Hi")).await, "This server has email disabled");
}

#[tokio::test]
async fn it_is_recorded_before_it_leaves_and_only_a_lost_answer_counts_as_sent() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (site, client) = sender(Some(&format!("smtp://{}", listener.local_addr().unwrap()))).await;
    for (attempt, greeting, words, outcome) in
        [(1, "421 Busy\r\n", "nothing was sent", Outcome::Failed), (2, "", "Outcome unknown", Outcome::Unknown)]
    {
        let mail_server = async {
            let (mut stream, _) = listener.accept().await.unwrap();
            assert_eq!(site.logged(Action::EmailHandedOver).await.len(), attempt);
            stream.write_all(greeting.as_bytes()).await.unwrap();
        };
        assert_refused(tokio::join!(client.call(SEND, message("Hi")), mail_server).0, words);
        assert_eq!(site.last_call().await.outcome, Some(outcome));
    }
    assert_refused(client.call(SEND, message("Hi")).await, "emails a day");
}
