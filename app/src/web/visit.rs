//! One request, as screens see it. While a page renders it is Leptos's context, so it is never in a global.

use std::{
    collections::HashMap,
    net::IpAddr,
    str::FromStr,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{
    body::Bytes,
    extract::{FromRequestParts, RawPathParams},
    http::{header, request::Parts},
};
use cookie::Cookie;
use hydration_context::SsrSharedContext;
use jiff::tz::TimeZone;
use leptos::prelude::{LeptosOptions, Owner, provide_context, use_context};
use plure_domain::{Keyed, Message, Problems, msg, people::Language};
use plure_service::{Account, ClientAddress, Error, Paging, Result, Service, sessions};
use plure_tools::Toolbox;
use tower_sessions::Session;

use super::{Fields, Reply};
use crate::{paths::Paths, ui::Page};

const ROWS_PER_PAGE: usize = 50;

/// What the server gives the pages.
pub struct App {
    pub service: Service,
    pub toolbox: Arc<Toolbox>,
    /// As the MCP endpoints list it. The pages do not know the protocol.
    pub describe_tool: fn(plure_tools::Offered) -> serde_json::Value,
    pub leptos: LeptosOptions,
    /// False in a build without the wasm target.
    pub has_islands: bool,
    /// Without a slash at its end.
    pub public_url: String,
    /// The management API's OpenAPI document.
    pub api_document: fn() -> &'static serde_json::Value,
}

#[derive(Clone)]
pub struct Visit {
    incoming: Arc<Incoming>,
    posted: Option<Arc<Posted>>,
}

pub struct Incoming {
    pub app: Arc<App>,
    pub path: String,
    pub query: Fields,
    pub account: Option<Account>,
    pub session: Session,
    pub from: IpAddr,
    pub user_agent: String,
    pub language: Language,
    /// Known once the browser has run the islands.
    pub zone: Option<TimeZone>,
    params: HashMap<String, String>,
    cookies: HashMap<String, String>,
}

/// A form that was sent, and what was wrong with it.
#[derive(Default)]
pub(super) struct Posted {
    pub fields: Fields,
    pub files: HashMap<String, Bytes>,
    pub problems: Problems,
    shown: AtomicBool,
}

impl Posted {
    pub fn new(fields: Fields, problems: Problems) -> Self {
        Self { fields, problems, ..Self::default() }
    }
}

impl std::ops::Deref for Visit {
    type Target = Incoming;

    fn deref(&self) -> &Incoming {
        &self.incoming
    }
}

/// The request whose page is being rendered.
pub fn visit() -> Visit {
    use_context().expect("markup is made inside Visit::page")
}

impl Visit {
    pub(super) async fn read(app: Arc<App>, parts: &mut Parts) -> Result<Self> {
        let missing = |layer: &str| Error::Internal(format!("the router has no {layer} layer"));
        let session = parts.extensions.get::<Session>().cloned().ok_or_else(|| missing("session"))?;
        let ClientAddress(from) = *parts.extensions.get().ok_or_else(|| missing("client address"))?;
        let params = RawPathParams::from_request_parts(parts, &()).await.ok();
        let params = params.iter().flatten().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();

        let values = |name| parts.headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
        let cookies: HashMap<_, _> = (values(header::COOKIE).flat_map(Cookie::split_parse_encoded).flatten())
            .map(|cookie| (cookie.name().to_owned(), cookie.value().to_owned()))
            .collect();
        let account = sessions::account(&app.service, &session).await?;
        // Browsers list languages in order of preference.
        let mut accepted = values(header::ACCEPT_LANGUAGE).flat_map(|list| list.split(','));
        let browser_language = accepted.find_map(|tag| Language::from_key(tag.trim().split(['-', ';']).next()?));
        let incoming = Incoming {
            path: parts.uri.path().to_owned(),
            query: Fields::decode(parts.uri.query().unwrap_or_default().as_bytes()),
            user_agent: values(header::USER_AGENT).next().unwrap_or_default().to_owned(),
            language: account.as_ref().and_then(|account| account.language).or(browser_language).unwrap_or_default(),
            zone: cookies.get(plure_islands::ZONE_COOKIE).and_then(|name| TimeZone::get(name).ok()),
            app,
            account,
            session,
            from,
            params,
            cookies,
        };
        Ok(Self { incoming: Arc::new(incoming), posted: None })
    }

    /// As things stand now, if the sign-in has ended since.
    pub(super) async fn read_again(self, parts: &mut Parts) -> Result<Self> {
        if self.account.is_none() {
            return Ok(self);
        }
        self.session.load().await.map_err(|error| Error::Internal(error.to_string()))?;
        Self::read(self.app.clone(), parts).await
    }

    pub(super) fn with(&self, posted: Posted) -> Self {
        Self { incoming: self.incoming.clone(), posted: Some(Arc::new(posted)) }
    }

    pub fn service(&self) -> &Service {
        &self.app.service
    }

    /// For what reaches the outside, such as testing a connection.
    pub fn toolbox(&self) -> &Arc<Toolbox> {
        &self.app.toolbox
    }

    /// A `{name}` of the route. A value that cannot exist answers as one that does not.
    pub fn param<T: FromStr>(&self, name: &str) -> Result<T> {
        self.params.get(name).and_then(|value| value.parse().ok()).ok_or(Error::NotFound)
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        self.cookies.get(name).map(String::as_str)
    }

    /// The paths of the tenant in the URL.
    pub fn paths(&self) -> Paths {
        Paths::of(self.params.get("tenant").map_or("", String::as_str))
    }

    /// The full address of one of this server's paths.
    pub fn address(&self, path: &str) -> String {
        format!("{}{path}", self.app.public_url)
    }

    /// This page's path and query.
    pub fn url(&self) -> String {
        self.url_of(&self.query)
    }

    /// This page, with one value of its query changed or, if empty, removed.
    pub fn url_with(&self, name: &str, value: impl ToString) -> String {
        self.url_of(&self.query.clone().with(name, value))
    }

    pub fn url_of(&self, query: &Fields) -> String {
        crate::paths::with_query(&self.path, query.pairs())
    }

    pub fn paging(&self) -> Paging {
        Paging { number: self.query.parsed("page").unwrap_or(1), size: ROWS_PER_PAGE }
    }

    /// The form that was sent; empty on a plain visit.
    pub fn form(&self) -> &Fields {
        static NONE: LazyLock<Fields> = LazyLock::new(Fields::default);
        self.posted.as_ref().map_or(&NONE, |posted| &posted.fields)
    }

    /// What was typed in the form of `action`, if the page is being shown again for it.
    pub fn typed(&self, action: &str) -> Option<&Fields> {
        Some(self.form()).filter(|form| form.get("do") == action)
    }

    pub fn file(&self, name: &str) -> Result<&[u8]> {
        let file = self.posted.as_ref().and_then(|posted| posted.files.get(name)).map(|file| &file[..]);
        file.ok_or_else(|| Error::invalid(name, msg!("Choose a file.")))
    }

    /// Why the form that was sent was refused.
    pub fn problems(&self) -> &Problems {
        static NONE: Problems = Problems(Vec::new());
        self.posted.as_ref().map_or(&NONE, |posted| &posted.problems)
    }

    pub(crate) fn note_form_is_shown(&self) {
        self.posted.iter().for_each(|posted| posted.shown.store(true, Ordering::Relaxed));
    }

    /// Whether a refused form is no longer on the page, as when its object was deleted meanwhile.
    pub(crate) fn form_is_lost(&self) -> bool {
        self.posted.as_ref().is_some_and(|posted| !posted.shown.load(Ordering::Relaxed))
    }

    pub fn say(&self, message: &Message) -> String {
        crate::translate(self.language, message)
    }

    /// Renders a page. Load its data first: nothing in here can wait.
    pub fn page(&self, render: impl FnOnce() -> Page) -> Result<Reply> {
        Ok(Reply::Page(Box::new(self.render(render))))
    }

    pub(crate) fn render<T>(&self, render: impl FnOnce() -> T) -> T {
        let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
        let rendered = owner.with(|| {
            provide_context(self.clone());
            render()
        });
        owner.unset_with_forced_cleanup();
        rendered
    }
}
