//! Buttons, links that look like them, and menus of them.

use icondata_core::Icon;

use crate::prelude::*;

#[derive(Default)]
pub struct Button {
    label: String,
    href: Option<String>,
    icon: Option<Icon>,
    class: Vec<&'static str>,
    icon_only: bool,
    field: Option<(&'static str, String)>,
    command: Option<(&'static str, String)>,
    form: Option<String>,
    form_action: Option<String>,
    disabled: Option<String>,
}

/// Submits the form that it is in, unless it is given something else to do.
pub fn button(label: impl Into<String>) -> Button {
    Button { label: label.into(), class: vec!["button"], ..Button::default() }
}

pub fn link_button(label: impl Into<String>, href: impl Into<String>) -> Button {
    Button { href: Some(href.into()), ..button(label) }
}

impl Button {
    fn styled(mut self, class: &'static str) -> Self {
        self.class.push(class);
        self
    }

    /// A page has one of these.
    pub fn primary(self) -> Self {
        self.styled("primary")
    }

    pub fn danger(self) -> Self {
        self.styled("danger")
    }

    pub fn quiet(self) -> Self {
        self.styled("quiet")
    }

    pub fn small(self) -> Self {
        self.styled("small")
    }

    /// For what the islands do by themselves once they run.
    pub fn without_scripts(self) -> Self {
        self.styled("without-scripts")
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// The label stays, for screen readers and as a tooltip.
    pub fn only_icon(self, icon: Icon) -> Self {
        Self { icon_only: true, ..self.icon(icon).styled("square") }
    }

    /// What `Fields::intent` answers when this button is pressed.
    pub fn intent(self, intent: &str) -> Self {
        self.sending("intent", intent)
    }

    /// See `Fields::is_confirmed`.
    pub fn confirming(self) -> Self {
        self.intent(Fields::CONFIRMED)
    }

    pub fn sending(self, name: &'static str, value: impl ToString) -> Self {
        Self { field: Some((name, value.to_string())), ..self }
    }

    /// Shows the page again with what was typed, at `anchor`, and stores nothing.
    pub fn refreshing(self, anchor: &str) -> Self {
        Self { form_action: Some(format!("{}#{anchor}", visit().url())), ..self.intent(plure_islands::REFRESH) }
    }

    /// Submits a form that it is not inside.
    pub fn submitting(self, form: &Form) -> Self {
        Self { form: Some(form.id()), ..self }
    }

    /// Opens the dialog or side panel of `form`.
    pub fn opening(self, form: &Form) -> Self {
        Self { command: Some(("show-modal", form.dialog_id())), ..self }
    }

    pub(super) fn closing(self, form: &Form) -> Self {
        Self { command: Some(("close", form.dialog_id())), ..self }
    }

    /// With a reason it stays in view, disabled, and says why.
    pub fn unless(self, reason: Option<String>) -> Self {
        Self { disabled: reason, ..self }
    }

    fn render(self) -> Html {
        let title = self.disabled.clone().or_else(|| self.icon_only.then(|| self.label.clone()));
        let class = self.class.join(" ");
        let content =
            html! { {self.icon.map(icon)}<span class=self.icon_only.then_some("sr-only")>{self.label}</span> };
        if let (Some(href), None) = (self.href, &self.disabled) {
            return html! { <a class=class href=href title=title>{content}</a> };
        }
        let kind = if self.command.is_some() { "button" } else { "submit" };
        let ((name, value), (command, target)) = (self.field.unzip(), self.command.unzip());
        html! {
            <button type=kind class=class title=title name=name value=value form=self.form formaction=self.form_action
                command=command commandfor=target disabled=self.disabled.is_some()>{content}</button>
        }
    }
}

renders_by!(Button, render);

/// A "⋯" button that opens `items`. The dialogs and forms that they work go outside it.
pub fn menu(id: impl std::fmt::Display, label: String, items: impl IntoIterator<Item = Button>) -> Html {
    let id = format!("menu-{id}");
    html! {
        <button type="button" class="button square quiet" popovertarget=id.clone() aria-label=label>
            {icon(lu::LuEllipsis)}
        </button>
        <div id=id popover="auto" class="menu">{each(items)}</div>
    }
}
