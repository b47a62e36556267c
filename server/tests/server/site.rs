//! The real router over a copy of the demo. Requests go straight into it, without a socket.

use std::{collections::BTreeMap, fs, net::SocketAddr, sync::Arc};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::ConnectInfo,
    http::{HeaderMap, Request, StatusCode, header, request::Builder},
};
use plure_connectors::http::{Client, Networks};
use plure_gateway::oauth::AuthorizationServer;
use plure_practice::{Demo, Size};
use plure_service::{
    Account, Clock, Location, Service,
    audit::{Cursor, Filter, Log},
    oauth::Throttle,
    sessions,
};
use tokio::sync::OnceCell;
use tower::ServiceExt;

use crate::{forms::Form, objects::Objects};

pub const PUBLIC_URL: &str = "https://admin.example";
pub const REGISTRATIONS_PER_HOUR: u32 = 3;
/// Any other caller is a key of the demo's accounts.
pub const ANONYMOUS: &str = "anonymous";

/// The demo with each of its accounts signed in. It is filled once, since copying is much quicker.
pub struct Original {
    pub demo: Demo,
    pub objects: Objects,
    database: Vec<u8>,
    cookies: BTreeMap<String, String>,
}

pub async fn original() -> &'static Original {
    static ORIGINAL: OnceCell<Original> = OnceCell::const_new();
    let fill = async || {
        let mut site = Site::open(&[], BTreeMap::new()).await;
        let demo = plure_practice::fill(&site.service, &site.clock, Size::Small).await.unwrap();
        for (who, login) in &demo.accounts {
            // The administrator has a second browser, to sign out.
            for _ in 0..if who == "admin" { 2 } else { 1 } {
                let answer = site.post(ANONYMOUS, "/login", &Form::signing_in(&login.email, &login.password)).await;
                site.keep_session(who, &answer);
            }
        }
        plure_practice::connect(&site.service, &serve_stand_ins()).await.unwrap();
        let objects = Objects::of(&site, &demo).await.unwrap();
        site.service.close().await.unwrap();
        Original { demo, objects, database: fs::read(site.folder.path().join(FILE)).unwrap(), cookies: site.cookies }
    };
    ORIGINAL.get_or_init(fill).await
}

/// On a thread of their own, since each test has its own runtime. Gives their address.
fn serve_stand_ins() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let serve = async move {
        axum::serve(tokio::net::TcpListener::from_std(listener)?, plure_practice::stand_ins::router()).await
    };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve));
    url
}

const FILE: &str = "plure.db";

pub struct Site {
    pub service: Service,
    pub clock: Clock,
    router: Router,
    cookies: BTreeMap<String, String>,
    folder: tempfile::TempDir,
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
}

impl Answer {
    /// Empty if there is none.
    pub fn header(&self, name: header::HeaderName) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn session_cookie(&self) -> Option<&str> {
        let cookies = self.headers.get_all(header::SET_COOKIE).iter();
        cookies.map(|value| value.to_str().unwrap()).find(|cookie| cookie.starts_with("plure_session="))
    }
}

impl Site {
    pub async fn new() -> Self {
        let original = original().await;
        let site = Self::open(&original.database, original.cookies.clone()).await;
        // Mail is then queued, and stays so, since no worker runs.
        site.service.enable_mail();
        site
    }

    async fn open(database: &[u8], cookies: BTreeMap<String, String>) -> Self {
        let (folder, clock) = (tempfile::tempdir().unwrap(), Clock::default());
        fs::write(folder.path().join(FILE), database).unwrap();
        let service =
            Service::open(&Location::Sqlite(folder.path().join(FILE)), clock.clone(), &[7; 32].into()).await.unwrap();
        service.run_as_demo();
        let authorization = AuthorizationServer {
            service: service.clone(),
            issuer: PUBLIC_URL.to_owned(),
            http: Client::new(Networks::default()),
            throttle: Throttle::per_hour(REGISTRATIONS_PER_HOUR),
        };
        let http = Client::new(Networks::public_and(&["127.0.0.1/32".parse().unwrap()]));
        let outside = plure_tools::Outside { http, ..Default::default() };
        let toolbox = Arc::new(plure_tools::Toolbox::new(&outside, Default::default()));
        let pages = plure::http::router(&service, &toolbox, PUBLIC_URL, &[]).unwrap();
        Self { router: pages.merge(plure::http::oauth_router(authorization, &[])), service, clock, cookies, folder }
    }

    /// From now on `who` sends the session cookie that `answer` set.
    pub fn keep_session(&mut self, who: &str, answer: &Answer) {
        let cookie = answer.session_cookie().expect("a session").split(';').next().unwrap();
        self.cookies.insert(who.to_owned(), cookie.to_owned());
    }

    pub async fn account(&self, who: &str) -> Account {
        let id = self.cookies[who].split_once('=').unwrap().1.parse().unwrap();
        let session = tower_sessions::Session::new(Some(id), Arc::new(sessions::Store(self.service.clone())), None);
        sessions::account(&self.service, &session).await.unwrap().expect("signed in")
    }

    pub async fn audit_logs(&self) -> AuditLogs {
        let of_tenant = async |who| {
            let account = self.account(who).await;
            Log::of_tenant(&account.enter(&account.memberships()[0].tenant.slug).unwrap()).unwrap()
        };
        let platform = Log::of_platform(&self.account("staff").await.as_staff().unwrap());
        AuditLogs([of_tenant("admin").await, of_tenant("other_admin").await, platform])
    }

    /// A request as a browser on one of our pages makes it.
    pub fn request(&self, who: &str, method: &str, url: &str) -> Builder {
        let request = Request::builder().method(method).uri(url).header(header::HOST, "admin.example");
        let request = request.header(header::ORIGIN, PUBLIC_URL).header("sec-fetch-site", "same-origin");
        let request = request.extension(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 50_000))));
        if who == ANONYMOUS { request } else { request.header(header::COOKIE, &self.cookies[who]) }
    }

    pub async fn send(&self, request: Request<Body>) -> Answer {
        let (parts, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let body = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into_owned();
        Answer { status: parts.status, headers: parts.headers, body }
    }

    pub async fn get(&self, who: &str, url: &str) -> Answer {
        self.send(self.request(who, "GET", url).body(Body::empty()).unwrap()).await
    }

    pub async fn post(&self, who: &str, url: &str, form: &Form) -> Answer {
        self.send(form.as_body_of(self.request(who, "POST", url))).await
    }
}

/// The first tenant's, the other tenant's and the platform's.
pub struct AuditLogs([Log; 3]);

impl AuditLogs {
    pub async fn last_rows(&self) -> [i64; 3] {
        let mut last = [0; 3];
        for (seq, log) in last.iter_mut().zip(&self.0) {
            let page = log.page(&Filter::default(), Cursor::Latest, 1).await.unwrap();
            *seq = page.rows.first().map_or(0, |row| row.seq);
        }
        last
    }
}
