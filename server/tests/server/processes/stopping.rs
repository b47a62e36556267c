use plure_service::Clock;
use rustix::process::Signal;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use super::{
    installed::{Installed, demo, eventually},
    web::{Assistant, get, posting, send},
};
use crate::forms::Form;

#[tokio::test]
async fn while_it_drains_it_is_not_ready_and_still_serves_until_a_second_signal() {
    let (place, _postgres) = Installed::on_either().await;
    let place = place.with("PLURE_DRAIN_SECONDS", 600);
    let mut server = place.serve().await;
    server.signal(Signal::TERM);
    let stopping = (503, "the server is stopping\n".to_owned());
    eventually("it says so", async || get(&server.url, "/readyz").await == stopping).await;
    Assistant::with("bc", &server.url).await.recall(&server.url, "order").await.unwrap();
    server.signal(Signal::TERM);
    assert!(server.ended().await.success());
}

#[tokio::test]
async fn a_call_under_way_is_answered_and_recorded() {
    let (place, _postgres) = Installed::on_either().await;
    let mut server = place.serve().await;
    let (Assistant { token, session }, address) =
        (Assistant::with("bc", &server.url).await, server.url[7..].to_owned());
    let params = json!({"name": "plure_recall", "arguments": {"query": "last-words"}});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
    let head = format!(
        "POST /bc HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nMcp-Session-Id: {session}\r\n\
        Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\nExpect: 100-continue\r\n\
        Content-Length: {}\r\n\r\n",
        body.len()
    );
    let (mut client, mut answer) = (TcpStream::connect(&address).await.unwrap(), String::new());
    client.write_all(head.as_bytes()).await.unwrap();
    client.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).await.unwrap();

    server.signal(Signal::TERM);
    eventually("it takes no more requests", async || get(&server.url, "/healthz").await.0 == 0).await;
    client.write_all(body.as_bytes()).await.unwrap();
    client.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains("structuredContent"), "{answer}");
    assert!(server.ended().await.success());
    assert_eq!(place.query::<i64>("SELECT seq FROM audit_log WHERE details LIKE '%last-words%'").await.len(), 1);
}

#[tokio::test]
async fn a_job_under_way_is_handed_back() {
    let ((place, _postgres), silent) = (Installed::on_either().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let place = place.with("PLURE_SMTP_URL", format!("smtp://{}", silent.local_addr().unwrap()));
    let server = place.serve().await;
    let reset = Form::decode("do=request").with("email", &demo().await.accounts["member"].email);
    send(posting(&server.url, "/reset", &reset)).await;
    let _sending = silent.accept().await.unwrap();
    let due_at = async || place.query::<i64>("SELECT due_at FROM jobs WHERE attempts > 0").await[0];
    assert!(due_at().await > Clock::default().now());
    server.stop().await;
    assert!(due_at().await <= Clock::default().now());
}
