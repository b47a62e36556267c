//! What the pages gain once the wasm has arrived. Every page works before it, and without it.
//!
//! Nothing here holds a rule or a translation: text comes from the page, and hints from the server.

mod counter;
mod dom;
mod enhancements;
mod guard;
mod live;
mod palette;
mod upload;

pub use counter::Counter;
pub use enhancements::Enhancements;
pub use palette::{Destination, Palette, PaletteText};

/// Holds the browser's time zone, so that the server can write times in it.
pub const ZONE_COOKIE: &str = "plure_zone";
/// The intent with which a form asks to be shown again, storing nothing.
pub const REFRESH: &str = "refresh";

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
