//! The document round a page: its head, its security policy, the sidebar and the toast.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use leptos::{
    hydration::HydrationScripts,
    nonce::{provide_nonce, use_nonce},
    prelude::RenderHtml,
};
use plure_islands::Enhancements;
use plure_service::sidebar::{self, Waiting};

use super::navigation;
use crate::prelude::*;

pub const TOAST_COOKIE: &str = "plure_toast";
pub const THEME_COOKIE: &str = "plure_theme";

pub enum Frame {
    /// For those who are not signed in.
    Bare,
    Personal,
    Tenant(Box<OpContext>, Waiting),
    Platform,
}

impl Frame {
    pub async fn of_tenant(cx: OpContext) -> Self {
        let waiting =
            sidebar::waiting(&cx).await.inspect_err(|error| tracing::error!(%error, "no counts for the sidebar"));
        Self::Tenant(Box::new(cx), waiting.unwrap_or_default())
    }

    pub fn respond(self, visit: &Visit, page: Page) -> Response {
        let (policy, document) = visit.render(|| {
            provide_nonce();
            (security_policy(), format!("<!DOCTYPE html>{}", self.document(visit, page).to_html()))
        });
        let toast_is_shown = visit.cookie(TOAST_COOKIE).map(|_| visit.set_cookie(TOAST_COOKIE, "", 0));
        (toast_is_shown, [(header::CONTENT_SECURITY_POLICY, policy)], axum::response::Html(document)).into_response()
    }

    fn document(&self, visit: &Visit, page: Page) -> Html {
        let (app, assets) = (&visit.app, &visit.app.leptos.site_pkg_dir);
        let title = match self {
            Self::Tenant(cx, _) => format!("{} · {} · Plur-e", page.title, cx.tenant().name),
            _ => format!("{} · Plur-e", page.title),
        };
        let scripts = app.has_islands.then(|| html! { <HydrationScripts options=app.leptos.clone() islands=true /> });
        let toast =
            visit.cookie(TOAST_COOKIE).map(|text| html! { <p class="toast">{icon(lu::LuCircleCheck)}{text}</p> });
        let (class, sidebar) = match self {
            Self::Bare => ("bare", html! { <header>{navigation::brand()}</header> }),
            _ => ("shell", navigation::sidebar(self, page.section.as_deref().unwrap_or(&visit.path))),
        };
        html! {
            <html lang=visit.language.key() data-theme=visit.cookie(THEME_COOKIE)>
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title inner_html=title.to_html()></title>
                    <link rel="icon" href=format!("/{assets}/icon.svg") />
                    <link rel="stylesheet" href=format!("/{assets}/plure.css") />
                    {scripts}
                </head>
                <body class=class>
                    {sidebar}
                    <main id="main" tabindex="-1">{page.render()}<div role="status">{toast}</div></main>
                    <Enhancements />
                </body>
            </html>
        }
    }
}

/// A page without the sidebar, for an answer that needs a status or a header of its own. It ends the form that was sent.
pub fn standing_alone(visit: &Visit, render: impl FnOnce() -> Page) -> Response {
    visit.note_form_is_shown();
    Frame::Bare.respond(visit, visit.render(render))
}

/// A page that moves on to `url` by itself. The policy's `form-action` would stop a redirect, also one after signing in.
pub fn moving_on(visit: &Visit, url: &str, render: impl FnOnce() -> Page) -> Reply {
    Reply::Other(([(header::REFRESH, format!("0; url={url}"))], standing_alone(visit, render)).into_response())
}

fn security_policy() -> String {
    let nonce = use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
    format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self'; \
         img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
}
