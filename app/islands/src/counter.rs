//! How much of a field's limit is used.

use leptos::prelude::*;

use crate::dom;

/// Counts as the server does: Unicode characters, with a line break as one.
#[island]
pub fn Counter(field: String, limit: u32, length: u32) -> impl IntoView {
    let (length, set_length) = signal(length);
    Effect::new(move || {
        let Some(field) = document().get_element_by_id(&field) else { return };
        let count = move |field: &web_sys::Element| set_length.set(dom::value(field).chars().count() as u32);
        // Someone may have typed before the wasm arrived.
        count(&field);
        dom::listen(&field.clone(), "input", move |_| count(&field));
    });
    view! {
        <span class="counter" data-over=move || { length.get() > limit }>{move || format!("{}/{limit}", length.get())}</span>
    }
}
