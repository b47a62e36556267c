//! The UI kit. Screens are put together from these parts, so that they look and behave alike.

mod button;
mod chooser;
mod copy;
mod days;
mod field;
mod form;
pub mod frame;
mod html;
mod long_select;
mod navigation;
mod page;
mod parts;
mod picker;
mod table;
mod time;

pub use button::{Button, button, link_button, menu};
pub use chooser::{Choice, Chooser};
pub use copy::{copy_button, copyable, snippet};
pub use days::{Bar, day_chart, last_days, share, start_of};
pub use field::{Options, Tick, any_or, options_of};
pub use form::Form;
pub use html::{Html, Markup, each, icon, nothing, say};
pub use long_select::LongSelect;
pub use page::{Page, failure};
pub use parts::{Tone, badge, banner, card, empty_state, link, link_tabs, no_matches, page_tabs, properties};
pub use picker::Picker;
pub use table::{Column, pager, results, table, tick_all};
pub use time::{date, date_of, exact_time, when, when_or_never};
