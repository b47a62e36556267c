//! What the client refuses. It is only ever pointed at loopback servers that these tests start.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{Router, extract::RawQuery, response::Redirect, routing::get, serve::ListenerExt};
use plure_connectors::http::{Client, Error, Fetched, Networks};

struct Site {
    address: SocketAddr,
    connections: Arc<AtomicUsize>,
}

impl Site {
    async fn start(host: &str) -> Self {
        let listener = tokio::net::TcpListener::bind((host, 0)).await.unwrap();
        let site = Self { address: listener.local_addr().unwrap(), connections: Arc::default() };
        let connections = site.connections.clone();
        let listener = listener.tap_io(move |_| _ = connections.fetch_add(1, Ordering::SeqCst));
        let router = Router::new()
            .route("/", get(([("cache-control", "public, max-age=600"), ("age", "100")], "hello")))
            .route("/go", get(async |RawQuery(to): RawQuery| Redirect::temporary(&to.unwrap_or("/go".into()))));
        tokio::spawn(axum::serve(listener, router).into_future());
        site
    }

    fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

fn networks(private: &[&str]) -> Networks {
    Networks::public_and(&private.iter().map(|range| range.parse().unwrap()).collect::<Vec<_>>())
}

async fn fetch(private: &[&str], url: String, limit: usize) -> Result<Fetched, Error> {
    Client::new(networks(private)).get_json(&url.parse().unwrap(), limit).await
}

#[tokio::test]
async fn loopback_is_not_dialled_however_it_is_written_until_it_is_allowed() {
    let site = Site::start("127.0.0.1").await;
    let url = |host| format!("http://{host}:{}/", site.address.port());
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        assert!(matches!(fetch(&[], url(host), 99).await, Err(Error::NotPublic(_))), "{host}");
    }
    assert_eq!(site.connections(), 0);

    let fetched = fetch(&["127.0.0.1/32"], url("localhost"), 99).await.unwrap();
    assert_eq!((&fetched.body[..], fetched.max_age), (&b"hello"[..], Some(Duration::from_secs(500))));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_redirect_cannot_lead_out_of_what_is_allowed() {
    let (allowed, other) = (Site::start("127.0.0.2").await, Site::start("127.0.0.1").await);
    let url = |host| format!("http://{}/go?http://{host}:{}/", allowed.address, other.address.port());
    for host in ["127.0.0.1", "localhost"] {
        assert_eq!(fetch(&["127.0.0.2/32"], url(host), 99).await.unwrap_err(), Error::NotPublic(host.into()));
    }
    assert_eq!((allowed.connections(), other.connections()), (2, 0));
    assert_eq!(fetch(&["127.0.0.0/8"], url("127.0.0.1"), 99).await.unwrap().url.port(), Some(other.address.port()));
}

#[tokio::test]
async fn a_long_answer_a_missing_one_and_endless_redirects_are_errors() {
    let site = Site::start("127.0.0.1").await;
    for (path, error) in [("", Error::TooLong(4)), ("gone", Error::Status(404)), ("go", Error::Status(307))] {
        assert_eq!(fetch(&["127.0.0.1/32"], format!("http://{}/{path}", site.address), 4).await.unwrap_err(), error);
    }
}

/// Nothing is dialled here.
#[test]
fn only_public_ranges_and_named_ones_are_included() {
    let includes = |private, address: &str| networks(private).include(address.parse().unwrap());
    let private = "0.0.0.0 10.1.2.3 100.64.0.1 169.254.1.1 172.31.255.255 192.168.1.1 198.18.0.1 224.0.0.1 \
        255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: fd00::1 fe80::1 ff02::1";
    for address in private.split(' ') {
        assert!(!includes(&[], address), "{address}");
    }
    for address in ["11.0.0.1", "172.32.0.1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1", "2a00::1"] {
        assert!(includes(&[], address), "{address}");
    }
    assert!(includes(&["10.1.0.0/16"], "10.1.2.3") && !includes(&["10.1.0.0/16"], "10.2.0.1"));
}
