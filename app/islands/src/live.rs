//! Live forms. The server renders the page for what is in the form now, and the parts marked `data-live` are replaced.
//!
//! A hint is then the very code that will judge the save, and the same page works with a button and no wasm.

use std::{cell::Cell, time::Duration};

use leptos::prelude::{document, set_timeout, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    DomParser, Element, FormData, HtmlElement, HtmlFormElement, KeyboardEvent, SupportedType, UrlSearchParams,
};

use crate::{REFRESH, dom};

const TYPING_PAUSE: Duration = Duration::from_millis(150);
const POLL_PAUSE: Duration = Duration::from_secs(2);
/// So that a forgotten tab falls silent.
const POLL_FOR: Duration = Duration::from_secs(60 * 60);
/// In pixels from the end of the page.
const NEAR_THE_END: i32 = 80;

thread_local! {
    /// Counts changes. An answer to an earlier one is dropped, or it would undo what was ticked since.
    static LATEST: Cell<u32> = const { Cell::new(0) };
}

pub fn watch() {
    dom::on("input", "form[data-refreshes]", |event, form| {
        let Some(field) = dom::target(event) else { return };
        if dom::is(&field, "select, [type=checkbox], [type=radio], [type=date]") {
            refresh_after(Duration::ZERO, form);
        } else if field.has_attribute("data-refreshes") {
            refresh_after(TYPING_PAUSE, form);
        }
    });
    dom::on("click", "a[data-in-place]", |event, link| {
        event.prevent_default();
        wasm_bindgen_futures::spawn_local(follow_in_place(link.get_attribute("href").unwrap_or_default()));
    });
    // Enter in a list's search box must not save the form round it.
    dom::on("keydown", "form[method=post] [type=search]", |event, _| {
        if event.unchecked_ref::<KeyboardEvent>().key() == "Enter" {
            event.prevent_default();
        }
    });
    // Something may have been ticked, chosen or typed before the wasm arrived.
    for form in dom::all("form[data-refreshes]") {
        let ticked = dom::within(&form, "input:checked:not([checked]), :is([checked], [selected]):not(:checked)");
        let mut searches = dom::within(&form, "[type=search]").into_iter();
        if !ticked.is_empty() || searches.any(|field| Some(dom::value(&field)) != field.get_attribute("value")) {
            refresh_after(Duration::ZERO, form);
        }
    }
    dom::on("keydown", ".composer textarea", |event, field| {
        let key = event.unchecked_ref::<KeyboardEvent>();
        if let (true, Some(form)) =
            (key.key() == "Enter" && !key.shift_key() && !key.is_composing(), dom::closest(&field, "form"))
        {
            event.prevent_default();
            _ = form.unchecked_ref::<HtmlFormElement>().request_submit();
        }
    });
    poll(POLL_FOR);
}

/// For a page that waits for something to happen elsewhere. It asks only while it is in view, and while something on
/// it is marked `data-polls`, which may give the pause in milliseconds.
fn poll(left: Duration) {
    let Some(asked) = dom::all("[data-polls]").first().and_then(|mark| mark.get_attribute("data-polls")) else {
        return;
    };
    let pause = asked.parse().map_or(POLL_PAUSE, Duration::from_millis);
    let ask = async move {
        if document().hidden() {
            return poll(left);
        }
        let (url, turn) = (window().location().href().unwrap_or_default(), LATEST.get());
        let page = dom::fetch(&url, None).await;
        let is_current = LATEST.get() == turn && window().location().href().is_ok_and(|now| now == url);
        // Replacing a part would close a dialog in it.
        if let Some(page) = page.filter(|_| is_current && dom::all("[data-live] dialog[open]").is_empty()) {
            keeping_to_the_end(|| replace_live_parts(&page));
        }
        left.checked_sub(pause).into_iter().for_each(poll);
    };
    set_timeout(move || wasm_bindgen_futures::spawn_local(ask), pause);
}

/// Someone who is at the end of a page marked `data-follows` stays there as it grows.
fn keeping_to_the_end(change: impl FnOnce() -> Option<()>) {
    let is_at_the_end = |page: &Element| page.scroll_height() - page.client_height() - page.scroll_top() < NEAR_THE_END;
    let follower =
        document().document_element().filter(|page| !dom::all("[data-follows]").is_empty() && is_at_the_end(page));
    change();
    follower.into_iter().for_each(|page| page.scroll_to_with_x_and_y(0.0, page.scroll_height().into()));
}

fn take_turn() -> u32 {
    LATEST.set(LATEST.get() + 1);
    LATEST.get()
}

/// For a link to another state of the same page, so that the page keeps its scroll position and focus.
async fn follow_in_place(url: String) {
    let turn = take_turn();
    if go_to_state(&url, turn).await.is_none() && LATEST.get() == turn {
        _ = window().location().set_href(&url);
    }
}

async fn go_to_state(url: &str, turn: u32) -> Option<()> {
    let page = dom::fetch(url, None).await.filter(|_| LATEST.get() == turn)?;
    _ = window().history().ok()?.replace_state_with_url(&JsValue::NULL, "", Some(url));
    replace_live_parts(&page);
    Some(())
}

fn refresh_after(pause: Duration, form: Element) {
    let turn = take_turn();
    dom::flag(&form, "data-refreshing", true);
    let run = async move {
        refresh(&form, turn).await;
        if LATEST.get() == turn {
            dom::flag(&form, "data-refreshing", false);
        }
    };
    set_timeout(move || wasm_bindgen_futures::spawn_local(run), pause);
}

async fn refresh(form: &Element, turn: u32) -> Option<()> {
    let is_latest = || (LATEST.get() == turn).then_some(());
    is_latest()?;
    let fields = FormData::new_with_form(form.unchecked_ref()).ok()?;
    let fields = UrlSearchParams::new_with_str_sequence_sequence(&fields).ok()?;
    let url = form.get_attribute("action")?;
    if !dom::is(form, "[method=post]") {
        return go_to_state(&format!("{url}?{}", String::from(fields.to_string())), turn).await;
    }
    fields.set("intent", REFRESH);
    let page = dom::fetch(&url, Some(fields.into())).await?;
    is_latest()?;
    replace_live_parts(&page)
}

fn replace_live_parts(page: &str) -> Option<()> {
    let page = DomParser::new().ok()?.parse_from_string(page, SupportedType::TextHtml).ok()?;
    let focused = document().active_element();
    // A part that differs only by what was ticked is left alone, so that a click under way is not lost.
    for tick in dom::all("[data-live] input") {
        dom::flag(&tick, "checked", dom::is(&tick, ":checked"));
    }
    for unfolded in dom::all("[data-live] details[id][open]") {
        page.get_element_by_id(&unfolded.id()).iter().for_each(|new| dom::flag(new, "open", true));
    }
    for old in dom::all("[data-live]") {
        if let Some(new) = page.get_element_by_id(&old.id()).filter(|new| !new.is_equal_node(Some(&old))) {
            // Only what is inside, so that the part keeps its scroll position.
            old.set_inner_html(&new.inner_html());
        }
    }
    let replaced = focused.filter(|field| !field.is_connected())?;
    let is_twin = |other: &Element| {
        ["id", "name", "value"].iter().all(|key| other.get_attribute(key) == replaced.get_attribute(key))
    };
    dom::all("[data-live] :is(input, select, a[id], summary[id])")
        .into_iter()
        .find(is_twin)?
        .unchecked_into::<HtmlElement>()
        .focus()
        .ok()
}
