//! Short ways to say common things to the DOM.

use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, EventTarget, RequestInit, Response};

/// Listens for as long as the page lives. It captures, so that events which do not bubble are heard too.
pub fn listen(target: &EventTarget, kind: &str, handle: impl Fn(Event) + 'static) {
    let handle = Closure::<dyn Fn(Event)>::new(handle).into_js_value();
    _ = target.add_event_listener_with_callback_and_bool(kind, handle.unchecked_ref(), true);
}

/// Listens on the document, so that it also holds for elements that arrive later.
pub fn on(kind: &str, selector: &'static str, handle: impl Fn(&Event, Element) + 'static) {
    listen(&document(), kind, move |event| {
        if let Some(element) = target(&event).and_then(|target| closest(&target, selector)) {
            handle(&event, element);
        }
    });
}

pub fn target(event: &Event) -> Option<Element> {
    event.target()?.dyn_into().ok()
}

pub fn closest(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok()?
}

pub fn within(root: &Element, selector: &str) -> Vec<Element> {
    let Ok(found) = root.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| Some(found.get(index)?.unchecked_into())).collect()
}

pub fn all(selector: &str) -> Vec<Element> {
    document().document_element().map_or_else(Vec::new, |root| within(&root, selector))
}

pub fn is(element: &Element, selector: &str) -> bool {
    element.matches(selector).unwrap_or(false)
}

pub fn flag(element: &Element, attribute: &str, on: bool) {
    _ = element.toggle_attribute_with_force(attribute, on);
}

pub fn value(field: &Element) -> String {
    js_sys::Reflect::get(field, &"value".into()).ok().and_then(|value| value.as_string()).unwrap_or_default()
}

/// The text of a successful answer. A redirect is not one: it leads to the sign-in page.
pub async fn fetch(url: &str, posted: Option<JsValue>) -> Option<String> {
    let request = RequestInit::new();
    if let Some(body) = posted {
        request.set_method("POST");
        request.set_body(&body);
    }
    let response: Response =
        JsFuture::from(window().fetch_with_str_and_init(url, &request)).await.ok()?.unchecked_into();
    if !response.ok() || response.redirected() {
        return None;
    }
    JsFuture::from(response.text().ok()?).await.ok()?.as_string()
}
