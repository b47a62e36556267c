//! The one anatomy of a page: breadcrumbs, a title with its status, actions, a line of help, then the body.

use axum::http::StatusCode;

use crate::prelude::*;

pub struct Page {
    pub(super) title: String,
    crumbs: Vec<Html>,
    mark: Option<Html>,
    status: Option<Html>,
    lead: Option<Html>,
    actions: Option<Html>,
    body: Html,
    /// The path of the sidebar's entry to mark, where it does not follow from the URL.
    pub(super) section: Option<String>,
    is_narrow: bool,
}

impl Page {
    pub fn new(title: impl Into<String>, body: impl Markup) -> Self {
        Self {
            title: title.into(),
            crumbs: Vec::new(),
            mark: None,
            status: None,
            lead: None,
            actions: None,
            body: body.html(),
            section: None,
            is_narrow: false,
        }
    }

    /// Adds a breadcrumb. The first also says which of the sidebar's entries this page belongs to.
    pub fn under(mut self, label: impl Markup, href: String) -> Self {
        self.section.get_or_insert_with(|| href.clone());
        self.crumbs.push(html! { <li>{link(label, href)}</li> });
        self
    }

    /// An icon before the title.
    pub fn mark(self, mark: impl Markup) -> Self {
        Self { mark: Some(mark.html()), ..self }
    }

    /// Badges after the title.
    pub fn status(self, status: impl Markup) -> Self {
        Self { status: Some(status.html()), ..self }
    }

    /// One sentence on what the page is for.
    pub fn lead(self, lead: impl Markup) -> Self {
        Self { lead: Some(lead.html()), ..self }
    }

    pub fn actions(self, actions: impl Markup) -> Self {
        Self { actions: Some(actions.html()), ..self }
    }

    /// For a page that is mostly a form or prose.
    pub fn narrow(self) -> Self {
        Self { is_narrow: true, ..self }
    }

    pub(super) fn render(self) -> Html {
        let crumbs = (!self.crumbs.is_empty())
            .then(|| html! { <nav class="crumbs" aria-label=t!("Breadcrumbs")><ol>{each(self.crumbs)}</ol></nav> });
        html! {
            <div class={if self.is_narrow { "page narrow" } else { "page" }}>
                <div class="page-head">
                    {crumbs}
                    <div class="page-title">{self.mark}<h1>{self.title}</h1>{self.status}</div>
                    {self.actions.map(|actions| html! { <div class="page-actions">{actions}</div> })}
                    {self.lead.map(|lead| html! { <p class="lead">{lead}</p> })}
                </div>
                {lost_form()}
                {self.body}
            </div>
        }
    }
}

/// When a refused form has no place on the page any more, its problems and its text still do.
fn lost_form() -> Option<Html> {
    const PLUMBING: [&str; 7] = ["do", "about", "intent", "seen", "digest", "revision", "tab"];
    let visit = visit();
    if !visit.form_is_lost() {
        return None;
    }
    let problems = &visit.problems().0;
    let typed = visit.form().clone().without_passwords();
    // Boxes, radios and selects send keys and ids, which have no spaces and would mean nothing here.
    let texts: Vec<_> = (typed.pairs())
        .filter(|(name, value)| !PLUMBING.contains(name) && (*name == "name" || value.trim().contains(' ')))
        .map(|(_, value)| html! { <p class="quote">{value}</p> })
        .collect();
    (!problems.is_empty() || !texts.is_empty()).then(|| {
        let text = html! {
            {each(problems.iter().map(|problem| html! { <p>{say(&problem.message)}</p> }))}
            {(!texts.is_empty()).then(|| html! { <p>{t!("What you wrote was not saved. Copy it from here:")}</p>{each(texts)} })}
        };
        banner(Tone::Danger, text)
    })
}

pub fn failure(status: StatusCode, message: &Message) -> Page {
    let (title, sign) = match status {
        StatusCode::NOT_FOUND => (t!("Not found"), lu::LuSearchX),
        StatusCode::FORBIDDEN => (t!("Not allowed"), lu::LuLock),
        _ => (t!("That did not work"), lu::LuCircleAlert),
    };
    let way_out = link_button(t!("Go to the start page"), paths::START);
    Page::new(title, html! { <div class="empty">{icon(sign)}<p>{say(message)}</p>{way_out}</div> })
}
