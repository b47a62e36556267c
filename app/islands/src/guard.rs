//! Guards against losing what was typed, and against sending it twice.

use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlFormElement, SubmitEvent};

use crate::dom;

const UNSAVED: &str = "data-unsaved";
const PENDING: &str = "data-pending";
/// An answer that is a download leaves the page in place, so the block must lift by itself.
const PENDING_FOR: std::time::Duration = std::time::Duration::from_secs(5);

pub fn watch() {
    dom::on("input", "form[data-guard]", |event, form| {
        if dom::target(event).is_some_and(|field| !dom::is(&field, "[type=search]")) {
            dom::flag(&form, UNSAVED, true);
        }
    });
    dom::on("submit", "form[method=post]", send_once);
    dom::on("cancel", "dialog", confirm_closing);
    dom::on("click", "[command=close]", |event, button| {
        dom::closest(&button, "dialog").into_iter().for_each(|dialog| confirm_closing(event, dialog));
    });
    dom::listen(&window(), "beforeunload", |event| {
        if !dom::all("form[data-unsaved]:not([data-pending])").is_empty() {
            event.prevent_default();
        }
    });
    // Back can bring the page back just as it was left.
    dom::listen(&window(), "pageshow", |_| lift_block());
}

fn send_once(event: &Event, form: Element) {
    if form.has_attribute(PENDING) {
        return event.prevent_default();
    }
    dom::flag(&form, PENDING, true);
    event.unchecked_ref::<SubmitEvent>().submitter().iter().for_each(|button| dom::flag(button, PENDING, true));
    leptos::prelude::set_timeout(lift_block, PENDING_FOR);
}

fn lift_block() {
    dom::all("[data-pending]").iter().for_each(|element| dom::flag(element, PENDING, false));
}

fn confirm_closing(event: &Event, dialog: Element) {
    for form in dom::within(&dialog, "form[data-unsaved]") {
        if window().confirm_with_message(&form.get_attribute("data-guard").unwrap_or_default()) != Ok(true) {
            return event.prevent_default();
        }
        form.unchecked_ref::<HtmlFormElement>().reset();
        dom::flag(&form, UNSAVED, false);
    }
}
