//! The command palette. Without the wasm, its button is a link to the search page.

use leptos::{ev, html, prelude::*};
use serde::{Deserialize, Serialize};

use crate::dom;

#[derive(Clone, Serialize, Deserialize)]
pub struct PaletteText {
    pub open: String,
    pub prompt: String,
    pub nothing_found: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub name: String,
    /// What it is, such as "Agent".
    pub kind: String,
    pub path: String,
}

#[island]
pub fn Palette(page: String, source: String, text: PaletteText) -> impl IntoView {
    let (dialog, input) = (NodeRef::<html::Dialog>::new(), NodeRef::<html::Input>::new());
    // What was found, with the query that it answers.
    let (found, chosen) = (RwSignal::new((None::<String>, Vec::<Destination>::new())), RwSignal::new(0usize));
    let (source, goes_when_found) = (StoredValue::new(source), StoredValue::new(false));
    let typed = move || input.get_untracked().map(|input| input.value());

    let go = move || {
        let (answered, destinations) = found.get_untracked();
        goes_when_found.set_value(answered != typed());
        if let Some(destination) = destinations.get(chosen.get_untracked()).filter(|_| answered == typed()) {
            _ = window().location().set_href(&destination.path);
        }
    };
    let search = move || {
        let query = typed().unwrap_or_default();
        goes_when_found.set_value(false);
        wasm_bindgen_futures::spawn_local(async move {
            let url = format!("{}?q={}", source.get_value(), String::from(js_sys::encode_uri_component(&query)));
            let answer = dom::fetch(&url, None).await.and_then(|json| serde_json::from_str(&json).ok());
            if typed().as_ref() == Some(&query) {
                found.set((Some(query), answer.unwrap_or_default()));
                chosen.set(0);
                goes_when_found.get_value().then(go);
            }
        });
    };
    let open = move || {
        dialog.get_untracked().iter().for_each(|dialog| _ = dialog.show_modal());
        input.get_untracked().iter().for_each(|input| input.select());
        search();
    };
    Effect::new(move || {
        window_event_listener(ev::keydown, move |event| {
            if (event.ctrl_key() || event.meta_key()) && event.key() == "k" {
                event.prevent_default();
                open();
            }
        });
    });
    let steer = move |event: ev::KeyboardEvent| {
        let count = found.with_untracked(|(_, all)| all.len().max(1));
        match event.key().as_str() {
            "ArrowDown" => chosen.update(|chosen| *chosen = (*chosen + 1) % count),
            "ArrowUp" => chosen.update(|chosen| *chosen = (*chosen + count - 1) % count),
            "Enter" => go(),
            _ => return,
        }
        event.prevent_default();
    };
    let option = move |(index, Destination { name, kind, path })| {
        view! {
            <a id=format!("found-{index}") role="option" href=path tabindex="-1"
                aria-selected=move || if chosen.get() == index { "true" } else { "false" }>
                <span>{name}</span><small>{kind}</small>
            </a>
        }
    };
    let is_empty = move || found.with(|(_, all)| all.is_empty());

    view! {
        <a class="palette-opener" href=page on:click=move |event| { event.prevent_default(); open() }>
            <span>{text.open.clone()}</span><kbd class="with-scripts">"Ctrl K"</kbd>
        </a>
        <dialog class="dialog palette" node_ref=dialog aria-label=text.open.clone() closedby="any">
            <input type="text" role="combobox" node_ref=input autocomplete="off" aria-expanded="true" aria-controls="found"
                aria-activedescendant=move || (!is_empty()).then(|| format!("found-{}", chosen.get()))
                aria-label=text.prompt.clone() placeholder=text.prompt.clone() on:input=move |_| search() on:keydown=steer />
            <div id="found" role="listbox" aria-label=text.open.clone() hidden=is_empty>
                {move || found.get().1.into_iter().enumerate().map(option).collect_view()}
            </div>
            <p hidden=move || found.with(|(answered, all)| answered.is_none() || !all.is_empty())>{text.nothing_found}</p>
        </dialog>
    }
}
