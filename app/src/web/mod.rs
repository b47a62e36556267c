//! From an HTTP request to a screen's function, and from its answer back to HTTP.

mod dispatch;
mod fields;
mod receive;
mod reply;
mod screen;
mod visit;

pub use fields::Fields;
pub use reply::{Done, Reply};
pub use screen::{Scope, Screen};
pub use visit::{App, Visit, visit};
