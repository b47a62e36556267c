use plure_domain::{
    ConnectionId,
    connection::{ConnectionDefinition, Target, upstream::McpSettings},
};
use plure_service::{
    Result, SecretKey, Service, audit, connections,
    maintenance::{Finding, Rotated, examine_key, rotate_key},
};
use sea_orm::ConnectionTrait;
use secrecy::ExposeSecret;

use crate::support::{Installation, KEY};

const NEW: [u8; 32] = [8; 32];

/// With one connection's secret, and 120 more, which is several pages, in a table that no code knows.
async fn stopped() -> (Installation, ConnectionId) {
    let installation = Installation::empty().await;
    let mut settings = McpSettings::default();
    settings.url.push_str("https://mcp.example/mcp");
    let definition =
        ConnectionDefinition { name: "Docs".into(), writes: Default::default(), target: Target::Mcp(settings) };
    let cx = installation.tenant("contoso").await.cx().await;
    let id = connections::create(&cx, definition, &"sample-secret".into()).await.unwrap();
    let raw = installation.raw().await;
    let later = "CREATE TABLE later (a_sealed text, b_sealed text, c_sealed text); \
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60) \
        INSERT INTO later SELECT secret_sealed, secret_sealed, NULL FROM connections, n";
    raw.execute_unprepared(later).await.unwrap();
    raw.close().await.unwrap();
    installation.service.close().await.unwrap();
    (installation, id)
}

async fn secret(installation: &Installation, key: [u8; 32], id: ConnectionId) -> Result<String> {
    let service = Service::open(&installation.location(), installation.clock.clone(), &key.into()).await?;
    assert!(audit::verify(&service, None).await?.iter().all(|verdict| verdict.result.is_ok()));
    let credential = connections::credential_for_server(&service, id).await;
    service.close().await?;
    Ok(credential?.secret.as_ref().unwrap().expose_secret().to_owned())
}

#[tokio::test]
async fn every_sealed_column_gets_the_new_key_and_the_old_one_is_refused() {
    let (installation, id) = stopped().await;
    let (location, new) = (installation.location(), NEW.into());
    let wrong = rotate_key(&location, Some(&SecretKey::generate()), &new).await.unwrap_err();
    assert!(wrong.to_string().contains("not the database's"));

    assert_eq!(
        rotate_key(&location, Some(&KEY.into()), &new).await.unwrap(),
        Some(Rotated { secrets: 121, unreadable: 0 })
    );
    assert_eq!(rotate_key(&location, Some(&KEY.into()), &new).await.unwrap(), None);
    let opens_all = Finding::Fine("it is the database's; of a sample of stored secrets, it opens 51".into());
    assert_eq!(examine_key(&location, &new).await.unwrap(), [opens_all]);
    assert_eq!(secret(&installation, NEW, id).await.unwrap(), "sample-secret");
    assert!(secret(&installation, KEY, id).await.unwrap_err().to_string().contains("another key"));
}

#[tokio::test]
async fn without_the_old_key_only_the_secrets_are_lost_and_only_until_it_is_found() {
    let (installation, id) = stopped().await;
    let (location, new) = (installation.location(), NEW.into());
    assert_eq!(rotate_key(&location, None, &new).await.unwrap(), Some(Rotated { secrets: 0, unreadable: 121 }));
    assert!(secret(&installation, NEW, id).await.unwrap_err().to_string().contains("must be entered again"));
    assert!(matches!(examine_key(&location, &new).await.unwrap()[..], [Finding::Fine(_), Finding::Warning(_)]));

    assert_eq!(rotate_key(&location, Some(&new), &KEY.into()).await.unwrap().unwrap().unreadable, 0);
    assert_eq!(secret(&installation, KEY, id).await.unwrap(), "sample-secret");
}
