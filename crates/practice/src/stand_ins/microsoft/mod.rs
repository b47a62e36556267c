//! Stand-ins for Microsoft Entra, Business Central and Dataverse. What is written to them lasts until they stop.

mod business_central;
mod dataverse;
mod entra;
mod filter;
mod store;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use plure_domain::connection::erp::{BusinessCentralSettings, DataverseSettings, EntraApp};
use serde_json::json;

pub use business_central::WAREHOUSE_API;

/// The sample app's, in every directory.
pub const CLIENT_SECRET: &str = "sample-secret";
const CLIENT_ID: &str = "5a3f1c52-7d0e-4b6a-9c21-0d5e8f7a1b34";
pub const CONTOSO: &str = "contoso.example";
pub const FABRIKAM: &str = "fabrikam.example";
const ENVIRONMENT: &str = "Sample";
/// Both services take this many requests from one user in five minutes.
pub const ALLOWANCE: u32 = 6_000;
const WINDOW: Duration = Duration::from_secs(300);

pub fn router(allowance: u32) -> Router {
    let throttled = |router: Router| router.layer(middleware::from_fn_with_state(Throttle::new(allowance), throttle));
    entra::router().merge(throttled(business_central::router())).merge(throttled(dataverse::router()))
}

fn app(url: &str, directory: &str) -> EntraApp {
    EntraApp { directory: directory.to_owned(), client_id: CLIENT_ID.to_owned(), sign_in_url: format!("{url}/entra") }
}

/// For the stand-ins that are served below `url`.
pub fn business_central_settings(url: &str, directory: &str) -> BusinessCentralSettings {
    BusinessCentralSettings {
        app: app(url, directory),
        environment: ENVIRONMENT.to_owned(),
        company: business_central::first_company(directory).to_owned(),
        url: format!("{url}/business-central/v2.0/{directory}/{ENVIRONMENT}"),
        mapped: Vec::new(),
    }
}

pub fn dataverse_settings(url: &str) -> DataverseSettings {
    DataverseSettings { app: app(url, CONTOSO), url: format!("{url}/dataverse"), tables: Vec::new() }
}

/// An OData error: its status, code and message.
#[derive(Debug)]
struct Fault(StatusCode, &'static str, String);

type Answer<T> = Result<T, Fault>;

fn bad_request(message: impl Into<String>) -> Fault {
    Fault(StatusCode::BAD_REQUEST, "BadRequest", message.into())
}

fn not_found(what: &str) -> Fault {
    Fault(StatusCode::NOT_FOUND, "BadRequest_NotFound", format!("Resource not found for the segment '{what}'."))
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": {"code": self.1, "message": self.2}}))).into_response()
    }
}

#[derive(Clone)]
struct Throttle {
    allowance: u32,
    /// When the window began, and the requests since.
    used: Arc<Mutex<(Instant, u32)>>,
}

impl Throttle {
    fn new(allowance: u32) -> Self {
        Self { allowance, used: Arc::new(Mutex::new((Instant::now(), 0))) }
    }

    /// How long to wait, if the allowance is spent.
    fn count(&self) -> Option<Duration> {
        let mut used = self.used.lock();
        if used.0.elapsed() >= WINDOW {
            *used = (Instant::now(), 0);
        }
        used.1 = used.1.saturating_add(1);
        (used.1 > self.allowance).then(|| WINDOW.saturating_sub(used.0.elapsed()))
    }
}

async fn throttle(State(throttle): State<Throttle>, request: Request, next: Next) -> Response {
    let Some(wait) = throttle.count() else { return next.run(request).await };
    let message = format!("The number of requests exceeded the limit of {} in five minutes.", throttle.allowance);
    let fault = Fault(StatusCode::TOO_MANY_REQUESTS, "Application_TooManyRequests", message);
    ([(header::RETRY_AFTER, (wait.as_secs() + 1).to_string())], fault).into_response()
}
