//! How access is drawn, wherever it is shown.

mod affected;
mod diff;
mod levels;

pub use diff::{acknowledgement, diff};
pub use levels::{areas_in, level_badge};
