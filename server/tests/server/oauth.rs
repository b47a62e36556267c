//! OAuth's routes for machines, over HTTP. The rules behind them are tested in the service.

use axum::{
    body::Body,
    http::{StatusCode, header},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::{
    forms::Form,
    site::{ANONYMOUS, Answer, PUBLIC_URL, REGISTRATIONS_PER_HOUR, Site},
};

pub const REDIRECT: &str = "https://app.example/callback";
/// RFC 7636's example.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// The query of a request for `/bc`.
pub fn request_of(client_id: &str) -> String {
    let fixed = format!("response_type=code&code_challenge={CHALLENGE}&code_challenge_method=S256&scope=bc");
    Form::decode(&fixed).with("client_id", client_id).encode()
}

fn json_of(answer: &Answer) -> Value {
    serde_json::from_str(&answer.body).unwrap()
}

/// As a page of another site sends it, which the pages' own routes would refuse.
async fn from_elsewhere(site: &Site, method: &str, url: &str, headers: &[(&str, &str)], body: String) -> Answer {
    let mut request = site.request(ANONYMOUS, method, url).body(Body::from(body)).unwrap();
    for (name, value) in [("origin", "https://app.example"), ("sec-fetch-site", "cross-site")].iter().chain(headers) {
        request.headers_mut().insert(name.parse::<header::HeaderName>().unwrap(), value.parse().unwrap());
    }
    site.send(request).await
}

async fn register(site: &Site) -> Answer {
    from_elsewhere(site, "POST", "/oauth/register", &[], json!({"redirect_uris": [REDIRECT]}).to_string()).await
}

#[tokio::test]
async fn both_documents_are_at_the_root_and_at_each_endpoints_suffix() {
    let site = Site::new().await;
    let get = async |name, suffix| site.get(ANONYMOUS, &format!("/.well-known/oauth-{name}{suffix}")).await;
    for suffix in ["", "/bc", "/crm", "/mcp", "/super"] {
        let resource = json_of(&get("protected-resource", suffix).await);
        assert_eq!(resource["resource"], format!("{PUBLIC_URL}{suffix}"));
        assert_eq!(resource["authorization_servers"], json!([PUBLIC_URL]));
        let server = json_of(&get("authorization-server", suffix).await);
        assert_eq!(server["issuer"], PUBLIC_URL);
        assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    }
    assert_eq!(get("protected-resource", "/other").await.status, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn a_client_with_a_secret_gets_a_token_from_another_origin_and_gives_it_up() {
    let site = Site::new().await;
    let client = json_of(&register(&site).await);
    let [id, secret] = ["client_id", "client_secret"].map(|name| client[name].as_str().unwrap());
    let begun = site.get("member", &format!("/oauth/authorize?{}", request_of(id))).await;
    let consent = begun.header(header::LOCATION);
    let form = Form::all_on(&site.get("member", consent).await.body, "decide").remove(0).with("intent", "authorize");
    let agreed = site.post("member", consent, &form).await;
    let answer = Form::decode(agreed.header(header::REFRESH).strip_prefix(&format!("0; url={REDIRECT}?")).unwrap());

    let post = async |url, secret, form: &Form| {
        let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")));
        from_elsewhere(&site, "POST", url, &[("authorization", &basic)], form.encode()).await
    };
    let redeem = Form::decode("grant_type=authorization_code").with("code", answer.get("code"));
    let redeem = redeem.with("code_verifier", VERIFIER);
    let refused = post("/oauth/token", "wrong", &redeem).await;
    assert_eq!((refused.status, &json_of(&refused)["error"]), (StatusCode::UNAUTHORIZED, &json!("invalid_client")));
    let issued = post("/oauth/token", secret, &redeem).await;
    assert_eq!((issued.status, issued.header(header::CACHE_CONTROL)), (StatusCode::OK, "no-store"));
    assert_eq!(issued.header(header::ACCESS_CONTROL_ALLOW_ORIGIN), "*");

    let token = json_of(&issued)["refresh_token"].as_str().unwrap().to_owned();
    assert_eq!(post("/oauth/revoke", secret, &Form::default().with("token", &token)).await.status, StatusCode::OK);
    let refresh = Form::decode("grant_type=refresh_token").with("refresh_token", &token);
    assert_eq!(json_of(&post("/oauth/token", secret, &refresh).await)["error"], "invalid_grant");
}

#[tokio::test]
async fn malformed_requests_get_oauths_own_errors() {
    let site = Site::new().await;
    for (route, body, status, error) in [
        ("register", "{", 400, "invalid_client_metadata"),
        ("token", "", 400, "invalid_request"),
        ("token", r#"{"grant_type": "refresh_token"}"#, 400, "invalid_request"),
        ("token", "grant_type=refresh_token&client_id=%00%FF", 401, "invalid_client"),
        ("revoke", "token=x", 401, "invalid_client"),
    ] {
        let answer = from_elsewhere(&site, "POST", &format!("/oauth/{route}"), &[], body.to_owned()).await;
        assert_eq!((answer.status.as_u16(), &json_of(&answer)["error"]), (status, &json!(error)), "{route} {body}");
    }
    let long = from_elsewhere(&site, "POST", "/oauth/register", &[], " ".repeat(1 << 20)).await;
    assert_eq!(long.status, StatusCode::PAYLOAD_TOO_LARGE);
}

#[tokio::test]
async fn one_registration_too_many_is_refused_by_name() {
    let site = Site::new().await;
    for _ in 0..REGISTRATIONS_PER_HOUR {
        assert_eq!(register(&site).await.status, StatusCode::CREATED);
    }
    let refused = register(&site).await;
    assert_eq!(refused.status, StatusCode::TOO_MANY_REQUESTS);
    assert!(refused.body.contains(&format!("{REGISTRATIONS_PER_HOUR} clients an hour")));
}

#[tokio::test]
async fn a_metadata_document_at_a_private_address_is_not_fetched() {
    let (site, own) = (Site::new().await, std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    own.set_nonblocking(true).unwrap();
    for host in ["127.0.0.1", "localhost"] {
        let id = format!("https://{host}:{}/client.json", own.local_addr().unwrap().port());
        let begun = site.get("member", &format!("/oauth/authorize?{}", request_of(&id))).await;
        assert!(
            site.get("member", begun.header(header::LOCATION)).await.body.contains("no valid, current description")
        );
    }
    assert_eq!(own.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
