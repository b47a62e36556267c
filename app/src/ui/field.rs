//! The fields of a [`Form`]. Each is given its stored value, and shows the typed one instead when there is one.

use leptos::prelude::RenderHtml;

use crate::prelude::*;

/// Values, each with its label.
pub type Options = Vec<(String, String)>;

pub fn options_of<T: Keyed>() -> Options {
    T::ALL.iter().map(|option| (option.key().to_owned(), say(&option.label()))).collect()
}

/// `options`, after one that stands for no choice.
pub fn any_or(label: String, options: impl IntoIterator<Item = (String, String)>) -> Options {
    [(String::new(), label)].into_iter().chain(options).collect()
}

enum Control {
    Input(&'static str),
    Area(u8),
    Select(Options),
    Radios(Options, &'static str),
    File(&'static str),
}

pub struct Field<'a> {
    form: &'a Form,
    control: Control,
    name: String,
    label: String,
    value: String,
    hint: Option<Html>,
    limit: Option<usize>,
    placeholder: Option<String>,
    autocomplete: &'static str,
    suggestions: Option<&'static str>,
    class: Option<&'static str>,
    label_is_hidden: bool,
    is_live: bool,
    is_locked: bool,
    has_focus: bool,
}

impl Form {
    fn field(&self, control: Control, name: &str, label: String, stored: &str) -> Field<'_> {
        Field {
            form: self,
            control,
            name: name.to_owned(),
            label,
            value: self.typed().filter(|typed| typed.has(name)).map_or(stored, |typed| typed.get(name)).to_owned(),
            hint: None,
            limit: None,
            placeholder: None,
            autocomplete: "off",
            suggestions: None,
            class: None,
            label_is_hidden: false,
            is_live: false,
            is_locked: self.is_read_only(),
            has_focus: false,
        }
    }

    pub fn text(&self, name: &str, label: String, stored: &str) -> Field<'_> {
        self.input("text", name, label, stored)
    }

    /// `kind` is an HTML input type, such as `email` or `date`.
    pub fn input(&self, kind: &'static str, name: &str, label: String, stored: &str) -> Field<'_> {
        self.field(Control::Input(kind), name, label, stored)
    }

    /// Never written back. `name` must contain `password`.
    pub fn password(&self, name: &str, label: String, autocomplete: &'static str) -> Field<'_> {
        Field { value: String::new(), autocomplete, ..self.input("password", name, label, "") }
    }

    pub fn search(&self, name: &str, label: String) -> Field<'_> {
        self.input("search", name, label.clone(), "").placeholder(label).hidden_label().live()
    }

    pub fn area(&self, name: &str, label: String, stored: &str, rows: u8) -> Field<'_> {
        self.field(Control::Area(rows), name, label, stored)
    }

    pub fn select(&self, name: &str, label: String, stored: &str, options: Options) -> Field<'_> {
        self.field(Control::Select(options), name, label, stored)
    }

    pub fn radios(&self, name: &str, label: String, stored: &str, options: Options) -> Field<'_> {
        self.field(Control::Radios(options, "radios"), name, label, stored)
    }

    /// A few short options, side by side.
    pub fn segments(&self, name: &str, label: String, stored: &str, options: Options) -> Field<'_> {
        self.field(Control::Radios(options, "segments"), name, label, stored)
    }

    pub fn file(&self, name: &str, label: String, accept: &'static str) -> Field<'_> {
        self.field(Control::File(accept), name, label, "")
    }

    /// One box. Several may share a name.
    pub fn tick(&self, name: &str, value: impl ToString, label: impl Markup, stored: bool) -> Tick {
        let value = value.to_string();
        Tick {
            is_ticked: self.typed().map_or(stored, |typed| typed.all(name).contains(&value)),
            name: name.to_owned(),
            value,
            label: label.html(),
            hint: None,
            is_locked: self.is_read_only(),
        }
    }
}

impl Field<'_> {
    pub fn hint(self, hint: impl Markup) -> Self {
        Self { hint: Some(hint.html()), ..self }
    }

    /// Shows a counter. The browser never cuts the text; the server refuses it.
    pub fn limit(self, characters: usize) -> Self {
        Self { limit: Some(characters), ..self }
    }

    pub fn placeholder(self, text: String) -> Self {
        Self { placeholder: Some(text), ..self }
    }

    pub fn autocomplete(self, autocomplete: &'static str) -> Self {
        Self { autocomplete, ..self }
    }

    /// The id of a `<datalist>`.
    pub fn suggestions(self, id: &'static str) -> Self {
        Self { suggestions: Some(id), ..self }
    }

    pub fn monospace(self) -> Self {
        Self { class: Some("mono"), ..self }
    }

    pub fn hidden_label(self) -> Self {
        Self { label_is_hidden: true, ..self }
    }

    /// Typing in it refreshes a live form.
    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    pub fn locked(self, is_locked: bool) -> Self {
        Self { is_locked: self.is_locked || is_locked, ..self }
    }

    pub fn focused(self) -> Self {
        Self { has_focus: true, ..self }
    }

    /// For the first field of a form that creates something.
    pub fn focused_if_empty(self) -> Self {
        Self { has_focus: self.value.is_empty(), ..self }
    }

    fn render(mut self) -> Html {
        let id = format!("{}-{}", self.form.id(), self.name);
        let described_by = match (self.form.has_problems(&self.name), &self.hint) {
            (true, _) => Some(format!("{id}-problem")),
            (false, hint) => hint.as_ref().map(|_| format!("{id}-hint")),
        };
        let hint = self.hint.take().map(|hint| html! { <p class="hint" id=format!("{id}-hint")>{hint}</p> });
        let (control, problems) = (self.control(&id, described_by.clone()), self.form.problems(&self.name));
        let label_class = if self.label_is_hidden { "sr-only" } else { "label" };
        if matches!(self.control, Control::Radios(..)) {
            return html! {
                <fieldset class="field" aria-describedby=described_by disabled=self.is_locked>
                    <legend class=label_class>{self.label}</legend>{control}{problems}{hint}
                </fieldset>
            };
        }
        let counter = self.limit.filter(|_| !self.is_locked).map(|limit| {
            let length = plure_domain::text::unix_newlines(&self.value).chars().count();
            let (id, limit, length) = (id.clone(), limit as u32, length as u32);
            html! { <plure_islands::Counter field=id limit=limit length=length /> }
        });
        html! { <div class="field"><label class=label_class for=id>{self.label}</label>{counter}{control}{problems}{hint}</div> }
    }

    fn control(&self, id: &str, described_by: Option<String>) -> Html {
        let (name, value) = (self.name.as_str(), self.value.as_str());
        let invalid = self.form.has_problems(name).then_some("true");
        match &self.control {
            Control::Input(kind) => html! {
                <input id=id type=*kind name=name value=value class=self.class placeholder=self.placeholder.clone()
                    autocomplete=self.autocomplete list=self.suggestions readonly=self.is_locked autofocus=self.has_focus
                    data-refreshes=self.is_live aria-invalid=invalid aria-describedby=described_by />
            },
            Control::Area(rows) => {
                // Leptos leaves a textarea's children unescaped, and browsers drop its first line break.
                let escaped = format!("\n{}", if value.is_empty() { String::new() } else { value.to_html() });
                html! {
                    <textarea id=id name=name rows=*rows class=self.class placeholder=self.placeholder.clone()
                        readonly=self.is_locked autofocus=self.has_focus data-refreshes=self.is_live aria-invalid=invalid
                        aria-describedby=described_by inner_html=escaped></textarea>
                }
            }
            Control::Select(options) => {
                let option = |(key, label): &(String, String)| {
                    html! { <option value=key.as_str() selected={key == value}>{label.as_str()}</option> }
                };
                html! {
                    <select id=id name=name disabled=self.is_locked aria-invalid=invalid aria-describedby=described_by>
                        {each(options.iter().map(option))}
                    </select>
                }
            }
            Control::Radios(options, class) => {
                let option = |(key, label): &(String, String)| {
                    html! {
                        <label>
                            <input type="radio" name=name value=key.as_str() checked={key == value} />
                            <span>{label.as_str()}</span>
                        </label>
                    }
                };
                html! { <div class=*class>{each(options.iter().map(option))}</div> }
            }
            Control::File(accept) => html! {
                <input id=id type="file" name=name accept=*accept aria-invalid=invalid aria-describedby=described_by />
            },
        }
    }
}

renders_by!(Field<'_>, render);

pub struct Tick {
    name: String,
    value: String,
    label: Html,
    hint: Option<Html>,
    is_ticked: bool,
    pub(super) is_locked: bool,
}

impl Tick {
    /// A line under the label. It may hold a link.
    pub fn hint(self, hint: impl Markup) -> Self {
        Self { hint: Some(hint.html()), ..self }
    }

    /// Stops it being ticked. One that is ticked already stays enabled: a disabled box is not sent, so would be lost.
    pub fn barred(self, is_barred: bool) -> Self {
        Self { is_locked: self.is_locked || (is_barred && !self.is_ticked), ..self }
    }

    fn render(self) -> Html {
        html! {
            <div class="tick">
                <label>
                    <input type="checkbox" name=self.name value=self.value checked=self.is_ticked disabled=self.is_locked />
                    <span>{self.label}</span>
                </label>
                {self.hint.map(|hint| html! { <div class="hint">{hint}</div> })}
            </div>
        }
    }
}

renders_by!(Tick, render);
