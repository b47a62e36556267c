//! Sends a form that holds a `<progress>` in the background, and shows how much of its file has gone.
//!
//! `fetch` cannot tell that, so this uses `XMLHttpRequest`.

use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use web_sys::{DomParser, Element, Event, EventTarget, FormData, SupportedType};

use crate::dom;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = XMLHttpRequest, extends = EventTarget)]
    #[derive(Clone)]
    type Request;
    #[wasm_bindgen(constructor, js_class = "XMLHttpRequest")]
    fn new() -> Request;
    #[wasm_bindgen(method, js_class = "XMLHttpRequest")]
    fn open(this: &Request, method: &str, url: &str);
    #[wasm_bindgen(method, js_class = "XMLHttpRequest")]
    fn send(this: &Request, body: &FormData);
    #[wasm_bindgen(method, getter, js_class = "XMLHttpRequest")]
    fn upload(this: &Request) -> EventTarget;
    #[wasm_bindgen(method, getter, js_class = "XMLHttpRequest")]
    fn status(this: &Request) -> u16;
    #[wasm_bindgen(method, getter, js_class = "XMLHttpRequest", js_name = responseText)]
    fn text(this: &Request) -> String;
}

pub fn watch() {
    dom::on("submit", "form:has(progress)", |event, form| {
        event.prevent_default();
        send(form);
    });
}

fn number(of: &JsValue, name: &str) -> f64 {
    js_sys::Reflect::get(of, &name.into()).ok().and_then(|value| value.as_f64()).unwrap_or_default()
}

fn send(form: Element) -> Option<()> {
    let bar = dom::within(&form, "progress[hidden]").pop()?;
    let (output, fields) = (dom::within(&form, "output").pop()?, FormData::new_with_form(form.unchecked_ref()).ok()?);
    if number(&fields.get("file"), "size") > bar.get_attribute("data-limit")?.parse().ok()? {
        output.set_text_content(bar.get_attribute("data-too-large").as_deref());
        return None;
    }
    output.set_text_content(None);
    dom::flag(&bar, "hidden", false);
    let (request, moving) = (Request::new(), bar.clone());
    dom::listen(&request.upload(), "progress", move |event: Event| {
        _ = moving.set_attribute("value", &(number(&event, "loaded") / number(&event, "total").max(1.0)).to_string());
    });
    let (answer, url) = (request.clone(), form.get_attribute("action")?);
    dom::listen(&request, "loadend", move |_| match answer.status() {
        // Signing in again leads back here.
        200 | 401 => _ = window().location().reload(),
        _ => {
            dom::flag(&bar, "hidden", true);
            dom::all("[data-pending]").iter().for_each(|element| dom::flag(element, "data-pending", false));
            output.set_text_content(reason_in(&answer.text()).or(bar.get_attribute("data-failed")).as_deref());
        }
    });
    request.open("POST", &url);
    request.send(&fields);
    Some(())
}

/// Why the page that came back says that the form was refused.
fn reason_in(page: &str) -> Option<String> {
    let page = DomParser::new().ok()?.parse_from_string(page, SupportedType::TextHtml).ok()?;
    [".problem", "[role=alert]"].iter().find_map(|place| page.query_selector(place).ok()?)?.text_content()
}
