//! The pages, one module per subject, and the UI kit that they share.
//!
//! A screen parses, calls the service and shapes the reply. It holds no rule and no query.

#![recursion_limit = "256"]

#[macro_use]
mod macros;

pub mod paths;

mod prelude;
mod sitemap;
mod ui;
mod web;

mod access;
mod account;
mod agents;
mod api;
mod approvals;
mod audit;
mod clients;
mod connections;
mod copilot;
mod drafts;
mod explainer;
mod home;
mod knowledge;
mod memory;
mod people;
mod platform;
mod roles;
mod runs;
mod search;
mod settings;
mod sign_in;
mod sign_on;
mod skills;
mod triggers;

use std::{borrow::Cow, sync::Arc};

use plure_domain::{Keyed, Message, people::Language};
pub use plure_service::ClientAddress;
pub use web::{App, Scope, Screen};

rust_i18n::i18n!("locales");

/// The English text is the key, and stands in where a translation is missing.
pub fn translate(language: Language, message: &Message) -> String {
    message.render(&|english| match language {
        Language::English => Cow::Borrowed(english),
        _ => _rust_i18n_backend().translate(language.key(), english).unwrap_or(Cow::Borrowed(english)),
    })
}

/// Every page and form action. The router is made from this list, and so is the test of who may reach what.
pub fn screens() -> Vec<Screen> {
    let subjects = [
        sign_in::screens(),
        sign_on::screens(),
        account::screens(),
        home::screens(),
        people::screens(),
        agents::screens(),
        api::screens(),
        drafts::screens(),
        runs::screens(),
        triggers::screens(),
        knowledge::screens(),
        skills::screens(),
        roles::screens(),
        explainer::screens(),
        connections::screens(),
        approvals::screens(),
        memory::screens(),
        audit::screens(),
        clients::screens(),
        copilot::screens(),
        settings::screens(),
        search::screens(),
        platform::screens(),
    ];
    subjects.into_iter().flatten().collect()
}

/// Needs the session layer and a [`ClientAddress`] round it.
pub fn router(app: App) -> axum::Router {
    let app = Arc::new(app);
    let not_found = Screen::new("", async |(), _| Err(plure_service::Error::NotFound)).into_route(app.clone());
    let add = |router: axum::Router, screen: Screen| router.route(screen.path, screen.into_route(app.clone()));
    screens().into_iter().fold(axum::Router::new(), add).fallback(not_found)
}
