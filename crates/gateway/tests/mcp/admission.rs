//! Tokens, sessions, and where a request comes from.

use axum::http::{Method, StatusCode};
use plure_domain::{Keyed, grant::Resource};
use plure_service::{DAY, MINUTE, Paging, grants};
use serde_json::json;

use crate::{
    client::Client,
    site::{ALLOWED_ORIGIN, Site, URL},
};

/// Revokes every grant of the user.
pub async fn revoke(site: &Site) {
    let cx = site.user.cx().await;
    for grant in grants::list(&cx, &Default::default(), Paging { number: 1, size: 10 }).await.unwrap().items {
        grants::revoke(&cx, grant.id).await.unwrap();
    }
}

#[tokio::test]
async fn a_request_without_a_token_is_told_where_to_get_one() {
    let site = Site::new().await;
    for resource in Resource::ALL {
        let mut client = Client::new(&site.router, resource.path(), "made-up".to_owned());
        let challenge = format!(
            r#"Bearer resource_metadata="{URL}/.well-known/oauth-protected-resource/{0}", scope="{0}""#,
            resource.key()
        );
        let reply = client.post("tools/list", json!({})).await;
        assert_eq!(reply.headers["www-authenticate"], format!(r#"{challenge}, error="invalid_token""#));
        client.headers.remove("authorization");
        for method in [Method::POST, Method::GET, Method::DELETE] {
            let reply = client.send(method, "").await;
            assert_eq!(reply.status, StatusCode::UNAUTHORIZED);
            assert_eq!(reply.headers["www-authenticate"], challenge);
        }
    }
}

#[tokio::test]
async fn a_token_works_on_its_own_endpoint_alone() {
    let site = Site::new().await;
    let client = site.client().await;
    assert_eq!(client.status().await, StatusCode::OK);
    for path in ["/crm", "/mcp", "/super"] {
        assert_eq!(Client { path: path.to_owned(), ..client.clone() }.status().await, StatusCode::UNAUTHORIZED);
    }
}

#[tokio::test]
async fn a_revoked_token_fails_the_very_next_request_on_every_replica() {
    let site = Site::new().await;
    let here = site.client().await.session().await;
    let clients = [here.on(site.replica(0).await), here.modern(), here];
    for client in &clients {
        assert_eq!(client.status().await, StatusCode::OK);
    }
    revoke(&site).await;
    for client in &clients {
        assert_eq!(client.status().await, StatusCode::UNAUTHORIZED);
    }
}

#[tokio::test]
async fn an_idle_session_expires_and_later_so_does_the_token() {
    let site = Site::new().await;
    let (client, clock) = (site.client().await, &site.world.installation.clock);
    let (busy, idle) = (client.session().await, client.session().await);
    for _ in 0..2 {
        clock.shift(6 * DAY);
        assert_eq!(busy.status().await, StatusCode::OK);
    }
    assert_eq!(idle.status().await, StatusCode::NOT_FOUND);
    clock.shift(20 * DAY);
    assert_eq!(client.status().await, StatusCode::UNAUTHORIZED);
}

#[tokio::test]
async fn a_session_is_no_use_with_another_grants_token() {
    let site = Site::new().await;
    let session = site.client().await.session().await;
    let id = session.headers["mcp-session-id"].to_str().unwrap();
    for other in [site.client().await, site.client_of(&site.world.admin, crate::site::token()).await] {
        for method in [Method::POST, Method::GET, Method::DELETE] {
            assert_eq!(other.with("mcp-session-id", id).send(method, "{}").await.status, StatusCode::NOT_FOUND);
        }
    }
    assert_eq!(session.status().await, StatusCode::OK);
    assert_eq!(session.send(Method::DELETE, "").await.status, StatusCode::OK);
    assert_eq!(session.status().await, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn the_sessionless_revision_has_no_session_stream_or_end() {
    let site = Site::new().await;
    let client = site.client().await.modern().with("mcp-session-id", "ignored");
    let reply = client.post("server/discover", json!({})).await;
    assert_eq!((reply.status, reply.headers.get("mcp-session-id")), (StatusCode::OK, None));
    for method in [Method::GET, Method::DELETE] {
        assert_eq!(client.send(method, "").await.status, StatusCode::METHOD_NOT_ALLOWED);
    }
}

#[tokio::test]
async fn another_host_or_origin_is_refused() {
    let site = Site::new().await;
    let client = site.client().await;
    for (header, value) in
        [("origin", URL), ("origin", ALLOWED_ORIGIN), ("host", "localhost:3000"), ("host", "[::1]:3000")]
    {
        assert_eq!(client.with(header, value).status().await, StatusCode::OK, "{value}");
    }
    for (header, value) in [("origin", "https://other.example"), ("origin", "null"), ("host", "other.example")] {
        assert_eq!(client.with(header, value).status().await, StatusCode::FORBIDDEN, "{value}");
    }
    let rebound = client.with("host", "other.example").with("origin", "http://other.example");
    assert_eq!(rebound.status().await, StatusCode::FORBIDDEN);
}

#[tokio::test]
async fn of_too_many_sessions_an_idle_one_ends_and_not_an_older_one_in_use() {
    let site = Site::new().await;
    let (client, clock) = (site.client().await, &site.world.installation.clock);
    let in_use = client.session().await;
    clock.shift(MINUTE);
    let idle = client.session().await;
    site.execute(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 998) \
        INSERT INTO mcp_sessions (id_hash, grant_id, expires_at) SELECT CAST(i AS text), grant_id, expires_at + 1 \
        FROM n, (SELECT * FROM mcp_sessions ORDER BY expires_at DESC LIMIT 1) AS newest",
    )
    .await;
    clock.shift(MINUTE);
    in_use.current().await;
    client.session().await;
    assert_eq!((in_use.status().await, idle.status().await), (StatusCode::OK, StatusCode::NOT_FOUND));
}
