//! The three ways in which a client becomes known, and what it may ask for.

use plure_domain::grant::Resource;
use plure_service::{
    Error, HOUR, MINUTE,
    grants::Choices,
    oauth::{
        Failure, Throttle,
        clients::{self, Credentials},
        documents, registered,
    },
};
use serde_json::{Value, json};

use crate::{
    oauth_client::{Client, ISSUER, REDIRECT, error, query_of},
    support::{Installation, World, problems},
};

#[tokio::test]
async fn a_native_client_may_change_its_port_or_use_its_own_scheme() {
    let world = World::new().await;
    let uris = ["http://127.0.0.1/callback", "cursor://anysphere.cursor-mcp/oauth/callback"];
    let client = Client::register(&world.installation.service, &json!({"redirect_uris": uris})).await.unwrap();
    for uri in ["http://127.0.0.1:53124/callback", uris[1]] {
        let change = [("redirect_uri", uri)];
        assert!(client.ask(&change).await.unwrap().redirect.is_local());
        let url = client.approved_by(&world.member, &change, Choices::default()).await.unwrap();
        assert!(url.starts_with(&format!("{uri}?code=")), "{url}");
        let answer = query_of(&url);
        assert_eq!([&answer["state"], &answer["iss"]], ["a b&c", ISSUER]);
        assert!(client.can_call(&client.redeem(&answer["code"], &change).await.unwrap()).await);
    }
}

#[tokio::test]
async fn an_unknown_client_or_an_altered_redirect_gets_no_answer_at_all() {
    let installation = Installation::empty().await;
    let client = Client::public(&installation.service).await;
    for change in [("client_id", "un\0known"), ("client_id", ""), ("redirect_uri", "https://other.example/callback")] {
        assert!(matches!(client.ask(&[change]).await, Err(Error::Invalid(_))), "{change:?}");
    }
}

#[tokio::test]
async fn a_faulty_request_is_answered_with_its_error_and_cannot_be_approved() {
    let world = World::new().await;
    let client = Client::public(&world.installation.service).await;
    for (change, refusal) in [
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge", "short"), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://other.example/bc"), "invalid_target"),
        (("resource", "https://admin.example.other.example/bc"), "invalid_target"),
        (("resource", "https://admin.example/bc#part"), "invalid_target"),
    ] {
        let answer = query_of(&client.ask(&[change]).await.unwrap().decline());
        assert_eq!([&answer["error"], &answer["state"], &answer["iss"]], [refusal, "a b&c", ISSUER], "{change:?}");
        assert!(client.approved_by(&world.member, &[change], Choices::default()).await.is_err());
    }
    assert_eq!(query_of(&client.ask(&[]).await.unwrap().decline())["error"], "access_denied");
}

#[tokio::test]
async fn without_a_resource_one_scope_names_the_endpoint_or_else_the_person_does() {
    let world = World::new().await;
    let client = Client::public(&world.installation.service).await;
    let asked =
        async |resource, scope| client.ask(&[("resource", resource), ("scope", scope)]).await.unwrap().resource();
    assert_eq!(asked("", "offline_access crm").await, Some(Resource::Crm));
    assert_eq!(asked("https://admin.example/bc", "super").await, Some(Resource::Bc));
    assert_eq!(asked(ISSUER, "bc crm mcp").await, None);
    let unchosen = client.approved_by(&world.member, &[("resource", "")], Choices::default()).await;
    assert_eq!(problems(unchosen).0[0].field, "endpoint");
}

#[tokio::test]
async fn registration_refuses_bad_metadata_and_gives_a_secret_unless_told_not_to() {
    let world = World::new().await;
    let register = async |metadata: Value| Client::register(&world.installation.service, &metadata).await;
    for (metadata, refusal) in [
        (json!({}), "invalid_redirect_uri"),
        (json!({"redirect_uris": ["http://app.example/callback"]}), "invalid_redirect_uri"),
        (json!({"redirect_uris": REDIRECT}), "invalid_client_metadata"),
        (json!({"redirect_uris": [REDIRECT], "client_name": "x".repeat(101)}), "invalid_client_metadata"),
        (json!({"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "other"}), "invalid_client_metadata"),
    ] {
        assert_eq!(error(register(metadata).await), refusal);
    }

    let mut client = register(json!({"redirect_uris": [REDIRECT], "client_name": "Co\u{202e}pilot"})).await.unwrap();
    assert_eq!(client.ask(&[]).await.unwrap().client_name(), "Copilot");
    let (issued, secret) = (client.connect(&world.member).await, client.credentials.secret.clone());
    for wrong in [None, Some("wrong".to_owned())] {
        client.credentials.secret = wrong;
        assert_eq!(error(client.refresh(&issued).await), "invalid_client");
    }
    client.credentials.secret = secret;
    assert!(client.refresh(&issued).await.is_ok());
}

#[tokio::test]
async fn each_address_may_register_only_so_many_clients() {
    let (installation, throttle) = (Installation::empty().await, Throttle::per_hour(2));
    let body = json!({"redirect_uris": [REDIRECT]}).to_string();
    let from = async |address: &str| {
        clients::register(&installation.service, &throttle, address.parse().unwrap(), body.as_bytes()).await
    };
    assert!(from("2001:db8::1").await.is_ok() && from("2001:db8::2").await.is_ok());
    assert!(matches!(from("2001:db8::3").await, Err(Failure::Service(Error::TooMany(_)))));
    assert!(from("2001:db8:0:1::1").await.is_ok());
}

#[tokio::test]
async fn a_metadata_document_counts_if_it_names_itself_and_while_it_is_fresh() {
    const ID: &str = "https://app.example/client.json";
    let world = World::new().await;
    let (service, clock, url) = (&world.installation.service, &world.installation.clock, ID.parse().unwrap());
    let client = Client { service: service.clone(), credentials: Credentials { id: ID.into(), secret: None } };
    let is_due =
        async |id| documents::due(service, &Throttle::per_hour(0), [127, 0, 0, 1].into(), id).await.unwrap().is_some();
    let store = async |field: &str, value: Value| {
        let mut document = json!({"client_id": ID, "client_name": "App", "redirect_uris": [REDIRECT]});
        document[field] = value;
        documents::store(service, &url, document.to_string().as_bytes(), Some(HOUR)).await
    };
    for id in ["http://app.example/c", "https://app.example/", "https://app.example/a/../c", "https://u@app.example/c"]
    {
        assert!(!is_due(id).await, "{id}");
    }
    for (field, value) in [
        ("client_id", json!("https://other.example/client.json")),
        ("client_name", Value::Null),
        ("redirect_uris", json!([])),
        ("token_endpoint_auth_method", json!("client_secret_post")),
    ] {
        assert_eq!(error(store(field, value).await), "invalid_client_metadata");
    }
    assert!(is_due(ID).await && client.ask(&[]).await.is_err());

    store("logo_uri", json!("ignored")).await.unwrap();
    assert!(!is_due(ID).await);
    assert_eq!(client.ask(&[]).await.unwrap().publisher().unwrap(), "app.example");
    let issued = client.connect(&world.member).await;

    clock.shift(HOUR + 30 * MINUTE);
    assert!(is_due(ID).await && client.ask(&[]).await.is_err());
    store("client_name", json!("Renamed")).await.unwrap();
    assert_eq!(client.ask(&[]).await.unwrap().client_name(), "Renamed");
    documents::distrust(service, &url).await.unwrap();
    assert!(client.ask(&[]).await.is_err() && client.refresh(&issued).await.is_ok());
}

#[tokio::test]
async fn a_client_registered_by_hand_is_its_tenants_alone_and_takes_its_grants_with_it() {
    let World { installation, admin, reviewer, member, outsider } = World::new().await;
    assert!(matches!(registered::add(&reviewer.cx().await, "App", REDIRECT, true).await, Err(Error::Forbidden(_))));
    assert_eq!(problems(registered::add(&admin.cx().await, " ", "app.example", true).await).0.len(), 2);
    let credentials = registered::add(&admin.cx().await, "App", REDIRECT, true).await.unwrap();
    let (id, client) = (credentials.id.clone(), Client { service: installation.service.clone(), credentials });

    assert!(matches!(client.approved_by(&outsider, &[], Choices::default()).await, Err(Error::NotFound)));
    assert!(registered::list(&outsider.cx().await).await.unwrap().is_empty());
    assert!(matches!(registered::remove(&outsider.cx().await, &id).await, Err(Error::NotFound)));

    let issued = client.connect(&member).await;
    registered::remove(&admin.cx().await, &id).await.unwrap();
    assert!(!client.can_call(&issued).await);
    assert_eq!(error(client.refresh(&issued).await), "invalid_client");
}
