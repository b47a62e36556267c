use plure_domain::{
    ConnectionId, Message,
    connection::{
        ConnectionDefinition, Target, WriteMode,
        upstream::{Auth, McpSettings},
    },
};
use plure_service::{Clock, Error, Service, connections};
use sea_orm::{ConnectionTrait, Statement};
use secrecy::ExposeSecret;

use crate::support::{Caller, World, problems};

const SECRET: &str = "a secret that is easy to find";

pub fn server(name: &str, url: &str) -> ConnectionDefinition {
    let settings = McpSettings { url: url.to_owned(), auth: Auth::Bearer, ..Default::default() };
    ConnectionDefinition { name: name.to_owned(), writes: WriteMode::default(), target: Target::Mcp(settings) }
}

pub async fn connect(admin: &Caller) -> ConnectionId {
    connections::create(&admin.cx().await, server("Tickets", "https://tickets.example/mcp"), &SECRET.into())
        .await
        .unwrap()
}

pub async fn edit(admin: &Caller, id: ConnectionId, name: &str, url: &str, secret: &str) -> plure_service::Result<()> {
    let cx = admin.cx().await;
    let seen = connections::get(&cx, id).await?.connection.revision.to_string();
    connections::update(&cx, id, &seen, server(name, url), &secret.into()).await
}

async fn secret(admin: &Caller, id: ConnectionId) -> String {
    let credential = connections::credential(&admin.cx().await, id).await.unwrap();
    credential.secret.as_ref().unwrap().expose_secret().to_owned()
}

#[tokio::test]
async fn a_secret_survives_a_new_name_and_never_follows_a_new_address() {
    let World { admin, installation: _kept, .. } = World::new().await;
    let id = connect(&admin).await;
    edit(&admin, id, "Help desk", "https://tickets.example/mcp", "").await.unwrap();
    assert_eq!(secret(&admin, id).await, SECRET);

    let refused = problems(edit(&admin, id, "Help desk", "https://elsewhere.example/mcp", "").await);
    assert!(refused.to_string().contains("never sent to a new address"), "{refused}");
    edit(&admin, id, "Help desk", "https://elsewhere.example/mcp", " another\r\n").await.unwrap();
    assert_eq!(secret(&admin, id).await, "another");
}

#[tokio::test]
async fn a_secret_is_in_no_row_as_it_was_typed_and_another_key_is_refused() {
    let world = World::new().await;
    connect(&world.admin).await;
    let db = world.installation.raw().await;
    for query in ["SELECT secret_sealed || definition FROM connections", "SELECT details FROM audit_log"] {
        let rows = db.query_all_raw(Statement::from_string(db.get_database_backend(), query)).await.unwrap();
        assert!(!rows.is_empty());
        assert!(rows.iter().all(|row| !row.try_get_by_index::<String>(0).unwrap().contains(SECRET)));
    }
    let opened = Service::open(&world.installation.location(), Clock::default(), &[8; 32].into()).await;
    assert!(opened.err().unwrap().to_string().contains("another key"));
}

#[tokio::test]
async fn bad_settings_and_a_stale_tab_are_refused_by_field() {
    let world = World::new().await;
    let (id, cx) = (connect(&world.admin).await, world.admin.cx().await);
    for (name, url, secret, field) in [
        (" TICKETS ", "https://other.example", SECRET, "name"),
        ("Other", "other.example", SECRET, "url"),
        ("Other", "file:///etc/hosts", SECRET, "url"),
        ("Other", "https://me:pass@other.example", SECRET, "url"),
        ("Other", "https://other.example", " ", connections::SECRET_FIELD),
    ] {
        let refused = problems(connections::create(&cx, server(name, url), &secret.into()).await);
        assert_eq!(Vec::from_iter(refused.0.iter().map(|problem| &problem.field)), [field], "{url}");
    }
    let stale = connections::update(&cx, id, "0", server("Late", "https://tickets.example/mcp"), &"".into()).await;
    assert_eq!(problems(stale).0[0].field, "seen");
    assert_eq!(connections::list(&cx).await.unwrap().len(), 1);
}

#[tokio::test]
async fn only_its_tenants_administrators_reach_a_connection() {
    let world = World::new().await;
    let id = connect(&world.admin).await;
    let (reviewer, outsider) = (world.reviewer.cx().await, world.outsider.cx().await);
    assert!(matches!(connections::credential(&reviewer, id).await, Err(Error::Forbidden(_))));
    assert!(matches!(connections::credential(&outsider, id).await, Err(Error::NotFound)));
    assert!(matches!(connections::delete(&outsider, id).await, Err(Error::NotFound)));
    assert!(connections::list(&outsider).await.unwrap().is_empty());
}

#[tokio::test]
async fn health_follows_the_latest_outcome_and_keeps_the_last_error() {
    let world = World::new().await;
    let (id, service) = (connect(&world.admin).await, &world.installation.service);
    let health = async || connections::get(&world.admin.cx().await, id).await.unwrap().health;
    assert_eq!(health().await.is_working(), None);
    connections::note_health(service, id, Err(Message::verbatim("no\0answer"))).await;
    assert_eq!(health().await.is_working(), Some(false));
    world.installation.clock.shift(1);
    connections::note_health(service, id, Ok(())).await;
    assert_eq!(
        (health().await.is_working(), health().await.last_error.unwrap().1),
        (Some(true), Message::verbatim("no\0answer"))
    );
}
