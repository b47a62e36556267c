//! Reads `cases.txt`, which explains its own format, and brings a site to the moment before a case's request.

use axum::http::{StatusCode, header};

use crate::{
    forms::Form,
    site::{Answer, Site, original},
};

#[derive(Clone)]
pub struct Case {
    /// As written, with `{names}` in it.
    pub page: &'static str,
    pub url: String,
    /// Someone for whom the page is meant, and whose forms everybody then sends.
    pub owner: &'static str,
    /// What is typed into each form in turn. The last is the one under test; with none, that is the page itself.
    steps: Vec<Form>,
}

pub async fn all() -> Vec<Case> {
    let objects = &original().await.objects;
    let step = |text: &str| Form::decode(&format!("do={}", objects.fill_in(text.trim()).replacen(' ', "&", 1)));
    let mut cases = Vec::<Case>::new();
    for line in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        cases.push(if line.starts_with('/') {
            let usual_owner = if line.starts_with("/platform") { "staff" } else { "admin" };
            let (page, owner) = line.split_once(" as ").unwrap_or((line, usual_owner));
            Case { page, url: objects.fill_in(page), owner, steps: Vec::new() }
        } else {
            Case { steps: line.split(" > ").map(step).collect(), ..cases.last().expect("a page above").clone() }
        });
    }
    cases
}

pub fn without_query(url: &str) -> &str {
    url.split_once('?').map_or(url, |(path, _)| path)
}

impl Case {
    pub fn action(&self) -> Option<&str> {
        self.steps.last().map(|form| form.get("do"))
    }

    /// The page, or the action with the button that is pressed.
    pub fn title(&self) -> String {
        let of_action = |form: &Form| format!("  {} {}", form.get("do"), form.get("intent")).trim_end().to_owned();
        self.steps.last().map_or(without_query(self.page).to_owned(), of_action)
    }

    /// Whether this is a case of `route`, whatever the two call their parameters.
    pub fn is_of(&self, route: &str) -> bool {
        let shape = |path: &str| {
            let segments = without_query(path).split('/');
            segments.map(|segment| if segment.starts_with('{') { "{}" } else { segment }).collect::<Vec<_>>().join("/")
        };
        shape(self.page) == shape(route)
    }

    pub fn has_earlier_steps(&self) -> bool {
        self.steps.len() > 1
    }

    /// Takes the earlier steps as the owner. Returns the page that they then see, and the form under test.
    pub async fn prepare(&self, site: &Site) -> (Answer, Option<Form>) {
        let mut page = site.get(self.owner, &self.url).await;
        let Some((last, earlier)) = self.steps.split_last() else { return (page, None) };
        for typed in earlier {
            page = site.post(self.owner, &self.url, &filled(&page, typed)).await;
            assert!(!page.status.is_client_error(), "{}: {typed:?} got {}", self.page, page.status);
            if page.status == StatusCode::SEE_OTHER {
                assert!(!page.header(header::LOCATION).starts_with("/login"), "{}: the owner is signed out", self.page);
                page = site.get(self.owner, &self.url).await;
            }
        }
        let form = filled(&page, last);
        (page, Some(form))
    }
}

/// The page's own form gives the fields that nobody types, such as a revision or a digest.
fn filled(page: &Answer, typed: &Form) -> Form {
    let is_meant =
        |form: &Form| [form.get("about"), typed.get("about")].contains(&"") || form.get("about") == typed.get("about");
    let form = Form::all_on(&page.body, typed.get("do")).into_iter().find(is_meant).unwrap_or_default();
    let code = (typed.get("code") == "NOW").then(|| crate::sign_on::code(form.get("secret"), 0));
    code.iter().fold(form.filled_with(typed), |form, code| form.with("code", code))
}
