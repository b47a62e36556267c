//! What a screen answers, and how a form's action ends.

use axum::{
    Json,
    body::Body,
    http::header,
    response::{IntoResponse, Redirect, Response},
};
use cookie::{Cookie, SameSite};
use plure_domain::Message;

use super::Visit;
use crate::ui::Page;

pub enum Reply {
    Page(Box<Page>),
    Other(Response),
}

impl Reply {
    pub fn redirect(path: &str) -> Self {
        Self::Other(Redirect::to(path).into_response())
    }

    pub fn json(value: impl serde::Serialize) -> Self {
        Self::Other(Json(value).into_response())
    }

    /// `name` is made by the program, of characters that need no quoting.
    pub fn download(name: &str, content_type: &'static str, body: impl Into<Body>) -> Self {
        let disposition = [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))];
        Self::Other(([(header::CONTENT_TYPE, content_type)], disposition, body.into()).into_response())
    }
}

/// How an action that was not refused ends.
pub enum Done {
    Redirect {
        to: String,
        toast: Option<Message>,
    },
    /// Nothing was stored yet. The page is shown again with what was typed, as for a preview.
    Again,
    Reply(Reply),
}

impl Done {
    pub fn to(path: impl Into<String>, toast: Message) -> Self {
        Self::Redirect { to: path.into(), toast: Some(toast) }
    }

    pub fn quietly_to(path: impl Into<String>) -> Self {
        Self::Redirect { to: path.into(), toast: None }
    }

    /// Back to the page that the form is on, with its filters.
    pub fn here(visit: &Visit, toast: Message) -> Self {
        Self::to(visit.url(), toast)
    }
}

impl Visit {
    /// A header that sets a cookie for `seconds`, or removes it with 0.
    pub(crate) fn set_cookie(&self, name: &str, value: &str, seconds: i64) -> [(header::HeaderName, String); 1] {
        let cookie = (Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax))
            .secure(self.app.public_url.starts_with("https:"))
            .max_age(cookie::time::Duration::seconds(seconds));
        [(header::SET_COOKIE, cookie.build().encoded().to_string())]
    }
}
