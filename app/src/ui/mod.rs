//! The UI kit. Screens are put together from these parts, so that they look and behave alike.

mod button;
mod field;
mod form;
pub mod frame;
mod html;
mod navigation;
mod page;
mod parts;
mod picker;
mod table;
mod time;

pub use button::{Button, button, copy_button, link_button, menu};
pub use field::{Options, Tick, any_or, options_of};
pub use form::Form;
pub use html::{Html, Markup, each, icon, nothing, say};
pub use page::{Page, failure};
pub use parts::{Tone, badge, banner, card, empty_state, link, link_tabs, no_matches, properties};
pub use picker::Picker;
pub use table::{Column, pager, results, table, tick_all};
pub use time::{date, date_of, exact_time, when};
