//! The island on every page. It finds its work by `data-` attributes, so screens need no code of their own here.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDialogElement, HtmlDocument, HtmlElement, HtmlInputElement};

use crate::{ZONE_COOKIE, dom, guard, live};

#[island]
pub fn Enhancements() -> impl IntoView {
    Effect::new(|| {
        tell_the_zone();
        guard::watch();
        live::watch();
        crate::upload::watch();
        dom::on("click", "[data-copy]", |_, button| copy(&button));
        dom::on("change", "[data-tick-all]", |_, all| tick_all(&all));
        dom::on("submit", "form", |_, form| remember_tab(&form));
        dom::all("dialog[open]").iter().for_each(make_modal);
        focus_first_problem();
        document().document_element().iter().for_each(|root| dom::flag(root, "data-ready", true));
    });
}

fn tell_the_zone() {
    let format = js_sys::Intl::DateTimeFormat::new(&js_sys::Array::new(), &js_sys::Object::new());
    let zone = js_sys::Reflect::get(&format.resolved_options(), &"timeZone".into()).ok();
    if let Some(zone) = zone.and_then(|zone| zone.as_string()) {
        let cookie = format!("{ZONE_COOKIE}={zone}; Path=/; Max-Age=31536000; SameSite=Lax");
        _ = document().unchecked_into::<HtmlDocument>().set_cookie(&cookie);
    }
}

fn copy(button: &Element) {
    // Browsers have no clipboard to offer over plain HTTP, except on loopback.
    if !window().is_secure_context() {
        return;
    }
    _ = window().navigator().clipboard().write_text(&button.get_attribute("data-copy").unwrap_or_default());
    for label in dom::within(button, "span") {
        label.set_text_content(button.get_attribute("data-copied").as_deref());
    }
}

fn tick_all(all: &Element) {
    let (Some(table), Some(name)) = (dom::closest(all, "table, fieldset"), all.get_attribute("data-tick-all")) else {
        return;
    };
    let is_ticked = all.unchecked_ref::<HtmlInputElement>().checked();
    for tick in dom::within(&table, &format!("input[name='{name}']:enabled")) {
        tick.unchecked_into::<HtmlInputElement>().set_checked(is_ticked);
    }
}

/// A URL's fragment is not sent, so the open tab goes along in a field.
fn remember_tab(form: &Element) {
    for (field, panel) in dom::within(form, "input[name=tab]").iter().zip(dom::within(form, ".panel:target")) {
        field.unchecked_ref::<HtmlInputElement>().set_value(&panel.id());
    }
}

/// The server can only send a dialog open, not modal. Opening it again would move the focus to its first field.
fn make_modal(dialog: &Element) {
    let typing_in = document().active_element().filter(|active| dom::is(active, "dialog :is(input, textarea)"));
    dom::flag(dialog, "open", false);
    _ = dialog.unchecked_ref::<HtmlDialogElement>().show_modal();
    if let Some(field) = typing_in.or_else(|| dom::within(dialog, "[aria-invalid]").into_iter().next()) {
        _ = field.unchecked_ref::<HtmlElement>().focus();
    }
}

fn focus_first_problem() {
    let is_typing =
        document().active_element().is_some_and(|active| dom::is(&active, "main > div :is(input, textarea)"));
    if let (false, Some(field)) = (is_typing, dom::all("[aria-invalid]").first()) {
        _ = field.unchecked_ref::<HtmlElement>().focus();
    }
}
