//! Forms, read from a page and sent as a browser does it.

use axum::{
    body::Body,
    http::{Request, header, request::Builder},
};
use scraper::{ElementRef, Html, Selector};

const BOUNDARY: &str = "form-boundary";

/// A value that starts with `@` is sent as a file that holds the rest.
#[derive(Clone, Debug, Default)]
pub struct Form(Vec<(String, String)>);

pub fn selector(css: &str) -> Selector {
    Selector::parse(css).unwrap()
}

impl Form {
    pub fn decode(encoded: &str) -> Self {
        Self(form_urlencoded::parse(encoded.as_bytes()).into_owned().collect())
    }

    pub fn signing_in(email: &str, password: &str) -> Self {
        Self::decode("do=sign_in").with("email", email).with("password", password)
    }

    /// Each form of `action` on the page, with what it would send if nobody touched it.
    pub fn all_on(page: &str, action: &str) -> Vec<Self> {
        let controls = selector(":is(input, textarea, select)[name]:not([disabled], [type=file])");
        let field = |control: ElementRef| Some((control.attr("name")?.to_owned(), value_of(control)?));
        let read = |form: ElementRef| Self(form.select(&controls).filter_map(field).collect());
        Html::parse_document(page).select(&selector("form")).map(read).filter(|form| form.get("do") == action).collect()
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        self.filled_with(&Self(vec![(name.to_owned(), value.to_owned())]))
    }

    /// With the fields of `typed` in place of those of the same names.
    pub fn filled_with(mut self, typed: &Self) -> Self {
        self.0.retain(|(name, _)| typed.0.iter().all(|(other, _)| other != name));
        Self([self.0, typed.0.clone()].concat())
    }

    pub fn encode(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }

    pub fn as_body_of(&self, request: Builder) -> Request<Body> {
        let part = |(name, value): &(String, String)| {
            let file = value.strip_prefix('@').map(|rest| rest.split_once('|').unwrap_or(("upload", rest)));
            let (file, value) =
                file.map_or((String::new(), &**value), |(name, text)| (format!("; filename=\"{name}\""), text));
            format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{name}\"{file}\r\n\r\n{value}\r\n")
        };
        let (kind, body) = if self.0.iter().any(|(_, value)| value.starts_with('@')) {
            let parts: String = self.0.iter().map(part).collect();
            (format!("multipart/form-data; boundary={BOUNDARY}"), format!("{parts}--{BOUNDARY}--\r\n"))
        } else {
            ("application/x-www-form-urlencoded".to_owned(), self.encode())
        };
        request.header(header::CONTENT_TYPE, kind).body(body.into()).unwrap()
    }
}

fn value_of(control: ElementRef) -> Option<String> {
    let option = |css| control.select(&selector(css)).next();
    match (control.value().name(), control.attr("type")) {
        ("textarea", _) => Some(control.text().collect()),
        ("select", _) => option("[selected]").or_else(|| option("option"))?.attr("value").map(str::to_owned),
        (_, Some("checkbox" | "radio")) if control.attr("checked").is_none() => None,
        _ => Some(control.attr("value").unwrap_or_default().to_owned()),
    }
}
