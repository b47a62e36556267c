//! A form that posts to its own page. Its fields take what was typed from the request, so no screen can lose it.

use std::{cell::RefCell, collections::HashSet};

use crate::prelude::*;

pub struct Form {
    visit: Visit,
    /// `None` for filters, which are sent with GET.
    action: Option<&'static str>,
    about: Option<String>,
    url: Option<&'static str>,
    flags: Flags,
    /// The fields whose problems have a place on the page. The others' go in a banner.
    placed: RefCell<HashSet<String>>,
}

#[derive(Default)]
struct Flags {
    guarded: bool,
    live: bool,
    with_file: bool,
    read_only: bool,
}

impl Form {
    /// A form for the screen's action of this name.
    pub fn new(action: &'static str) -> Self {
        Self {
            visit: visit(),
            action: Some(action),
            about: None,
            url: None,
            flags: Flags::default(),
            placed: RefCell::default(),
        }
    }

    /// A form whose fields are the page's query. With the islands it updates [`results`] as it is filled in.
    pub fn filters() -> Self {
        Self { action: None, ..Self::new("") }.live()
    }

    /// One of several forms with the same action, such as a row's. See `Fields::about`.
    pub fn about(self, id: impl ToString) -> Self {
        Self { about: Some(id.to_string()), ..self }
    }

    /// For the rare form that is shown at another screen's URL.
    pub fn posting_to(self, url: &'static str) -> Self {
        Self { url: Some(url), ..self }
    }

    /// Leaving it with unsaved changes asks first.
    pub fn guarded(mut self) -> Self {
        self.flags.guarded = true;
        self
    }

    /// As it changes, the islands have the page rendered again and replace the elements marked `data-live`.
    /// That is done for boxes, radios and selects, and for text fields that are themselves marked live.
    pub fn live(mut self) -> Self {
        self.flags.live = true;
        self
    }

    pub fn with_file(mut self) -> Self {
        self.flags.with_file = true;
        self
    }

    pub fn read_only(mut self, read_only: bool) -> Self {
        self.flags.read_only = read_only;
        self
    }

    pub fn is_read_only(&self) -> bool {
        self.flags.read_only
    }

    pub fn id(&self) -> String {
        [Some(self.action.unwrap_or("filters")), Some("form"), self.about.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("-")
    }

    pub(super) fn dialog_id(&self) -> String {
        format!("{}-dialog", self.id())
    }

    /// What was typed, if the page is being shown again for this very form.
    pub fn typed(&self) -> Option<&Fields> {
        let Some(action) = self.action else { return Some(&self.visit.query) };
        self.visit.typed(action).filter(|typed| typed.get("about") == self.about.as_deref().unwrap_or_default())
    }

    fn was_sent(&self) -> bool {
        self.action.is_some() && self.typed().is_some()
    }

    pub fn has_problems(&self, field: &str) -> bool {
        self.was_sent() && self.visit.problems().on(field).next().is_some()
    }

    /// The problems of a field that the kit does not draw, such as a list of boxes.
    pub fn problems(&self, field: &str) -> Html {
        if !self.has_problems(field) {
            return nothing();
        }
        self.placed.borrow_mut().insert(field.to_owned());
        let lines = self.visit.problems().on(field).map(|message| html! { <p>{say(message)}</p> });
        html! { <div class="problem" id=format!("{}-{field}-problem", self.id())>{each(lines)}</div> }
    }

    pub fn hidden(&self, name: &str, value: impl ToString) -> Html {
        html! { <input type="hidden" name=name value=value.to_string() /> }
    }

    /// Names the stored state that this page shows. A save from an older one is refused, and offered again here.
    pub fn seen(&self, current: &str) -> Html {
        let offer = self.has_problems("seen").then(|| {
            let overwrite = self.tick("overwrite", current, t!("Replace the newer change with what is here"), false);
            let text = html! {
                {self.problems("seen")}
                <p><a href=self.visit.url() target="_blank">{t!("See the newer change in a new tab")}</a></p>
                {overwrite}
            };
            banner(Tone::Warning, text)
        });
        html! { {self.hidden("seen", self.typed().map_or(current, Fields::seen))}{offer} }
    }

    fn summary(&self) -> Option<Html> {
        let problems = &self.visit.problems().0;
        if !self.was_sent() || problems.is_empty() {
            return None;
        }
        let placed = self.placed.borrow();
        let mut lines: Vec<_> =
            problems.iter().filter(|each| !placed.contains(&each.field)).map(|each| say(&each.message)).collect();
        if lines.is_empty() && !self.has_problems("seen") {
            lines.push(t!("Nothing was changed. Correct what is marked below."));
        }
        (!lines.is_empty()).then(|| banner(Tone::Danger, each(lines.into_iter().map(|line| html! { <p>{line}</p> }))))
    }

    /// The form itself, with its fields one under the other.
    pub fn wrap(&self, body: impl Markup) -> Html {
        self.wrap_as("stack", body)
    }

    pub fn wrap_as(&self, class: &'static str, body: impl Markup) -> Html {
        let body = body.html();
        if self.was_sent() {
            self.visit.note_form_is_shown();
        }
        let Flags { guarded, live, with_file, .. } = self.flags;
        let (method, url) = match self.action {
            Some(_) => ("post", self.url.map_or_else(|| self.visit.url(), str::to_owned)),
            None => ("get", self.visit.path.clone()),
        };
        html! {
            <form id=self.id() class=class method=method action=url novalidate=true
                enctype=with_file.then_some("multipart/form-data") data-refreshes=live
                data-guard=guarded.then(|| t!("Discard your unsaved changes?")) data-unsaved={guarded && self.was_sent()}>
                {self.action.map(|action| self.hidden("do", action))}
                {self.about.as_ref().map(|about| self.hidden("about", about))}
                {self.summary()}
                {body}
            </form>
        }
    }

    /// For a form with no fields, whose button is elsewhere. It takes room only to say why it was refused.
    pub fn bare(&self) -> Html {
        self.wrap_as("bare-form", nothing())
    }

    /// A row of filters, above [`results`].
    pub fn bar(&self, fields: impl Markup) -> Html {
        self.wrap_as("filters", html! { {fields.html()}{button(t!("Apply")).without_scripts()} })
    }

    /// The form in a dialog, which a button opens with `Button::opening`. If it is refused, it is open again.
    pub fn dialog(&self, title: String, body: impl Markup, submit: impl Markup) -> Html {
        self.overlay("dialog", title, body.html(), submit.html())
    }

    /// Asks before something is destroyed. A row's button posts its id to show it, so a list needs no dialog per row.
    pub fn confirmation(&self, title: String, consequence: String, verb: String) -> Option<Html> {
        let submit = button(verb).primary().danger().confirming();
        self.was_sent().then(|| self.dialog(title, html! { <p>{consequence}</p> }, submit))
    }

    /// Like [`Self::dialog`], at the side, so that the list stays in view.
    pub fn panel(&self, title: String, body: impl Markup, submit: impl Markup) -> Html {
        self.overlay("dialog side", title, body.html(), submit.html())
    }

    fn overlay(&self, class: &'static str, title: String, body: Html, submit: Html) -> Html {
        let title_id = format!("{}-title", self.id());
        let form = self.wrap(html! { {body}<div class="actions">{submit}{button(t!("Cancel")).closing(self)}</div> });
        html! {
            <dialog id=self.dialog_id() class=class open=self.was_sent() aria-labelledby=title_id.clone()>
                <h2 id=title_id.clone()>{title}</h2>
                {form}
            </dialog>
        }
    }
}
