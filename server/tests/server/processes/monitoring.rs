use plure_connectors::http::Method;
use serde_json::Value;

use super::{
    installed::{Installed, demo},
    web::{Assistant, Browser, get, request, send},
};

const TOKEN: &str = "sample-metrics-token";
const IN_PATH: &str = "sample-token-in-a-path";

#[tokio::test]
async fn metrics_need_the_token_and_count_by_route() {
    let (place, _postgres) = Installed::on_either().await;
    let place = place.with("PLURE_METRICS_TOKEN", TOKEN);
    let server = place.serve().await;
    let assistant = Assistant::with("bc", &server.url).await;
    assistant.recall(&server.url, "order").await.unwrap();
    assistant.call(&server.url, "no_such_tool", serde_json::json!({})).await.unwrap_err();
    for path in [format!("/reset/{IN_PATH}"), format!("/{IN_PATH}")] {
        get(&server.url, &path).await;
    }

    let scrape = async |token| send(request(Method::GET, &server.url, "/metrics").bearer_auth(token)).await;
    assert_eq!((get(&server.url, "/metrics").await.0, scrape(&*assistant.token).await.0), (401, 401));
    let (_, metrics) = scrape(TOKEN).await;
    for line in [
        r#"plure_calls_total{action="call.tool",outcome="done"} 1"#,
        r#"plure_calls_total{action="call.tool",outcome="refused"} 1"#,
        r#"plure_http_request_duration_seconds_count{route="/bc"} 3"#,
        r#"plure_http_request_duration_seconds_count{route="/reset/{token}"} 1"#,
        r#"plure_http_requests_total{route="unmatched",method="GET",status="404"} 1"#,
        "plure_database_up 1",
        "plure_jobs_due 0",
    ] {
        assert!(metrics.lines().any(|each| each == line), "{line} is not in:\n{metrics}");
    }
    assert!(!metrics.contains(IN_PATH));
}

#[tokio::test]
async fn each_log_line_is_json_with_its_requests_id_and_no_secret() {
    let (place, _postgres) = Installed::on_either().await;
    let place = place.with("PLURE_LOG", "debug").with("PLURE_LOG_FORMAT", "json");
    let server = place.serve().await;
    let (admin, assistant) = (Browser::of("admin", &server.url).await, Assistant::with("bc", &server.url).await);
    for page in ["reset/", "invitation/", "setup/", "nowhere/", "oauth/authorize?code=", "login?next="] {
        get(&server.url, &format!("/{page}{IN_PATH}")).await;
    }
    place.execute("ALTER TABLE memory_entries RENAME TO out_of_reach").await;
    assistant.recall(&server.url, "order").await.unwrap_err();
    let failing = request(Method::GET, &server.url, "/t/contoso/memory").header("x-request-id", "chosen");
    let failed = failing.header("cookie", &admin.cookie).send().await.unwrap();
    let id = failed.headers()["x-request-id"].to_str().unwrap().to_owned();
    drop(failed);

    let log = server.stop().await;
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    let of_request: Vec<_> = lines.iter().filter(|line| line["span"]["request_id"] == id.as_str()).collect();
    assert_eq!(of_request.iter().map(|line| &line["message"]).collect::<Vec<_>>(), ["a request failed", "answered"]);
    assert_eq!(
        (of_request[1]["route"].as_str(), of_request[1]["status"].as_u64()),
        (Some("/t/{tenant}/memory"), Some(500))
    );
    assert!(lines.iter().any(|line| line["message"] == "a call failed" && line["span"]["request_id"].is_string()));

    let (password, cookie) = (&demo().await.accounts["admin"].password, admin.cookie.split_once('=').unwrap().1);
    let settings = ["PLURE_DATABASE_URL", "PLURE_SECRET_KEY"].into_iter().filter_map(|name| place.settings.get(name));
    for secret in [IN_PATH, "chosen", password, cookie, &assistant.token, &assistant.session] {
        assert!(!log.contains(secret), "{secret} is in the log");
    }
    settings.for_each(|secret| assert!(!log.contains(secret.trim())));
}

#[tokio::test]
async fn a_trusted_proxy_names_the_request() {
    let place = Installed::empty().with("PLURE_TRUSTED_PROXIES", "10.0.0.0/8, 127.0.0.1");
    let server = place.serve().await;
    for (sent, is_kept) in [("proxy-1", true), ("two words", false)] {
        let answer = request(Method::GET, &server.url, "/healthz").header("x-request-id", sent).send().await.unwrap();
        assert_eq!(answer.headers()["x-request-id"] == sent, is_kept);
    }
}
