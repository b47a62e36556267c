//! What nearly every screen needs.

pub use icondata_lu as lu;
pub use leptos::prelude::{
    AriaAttributes, ClassAttribute, CustomAttribute, ElementChild, GlobalAttributes, InnerHtmlAttribute,
};
pub use plure_domain::{Keyed, Message, msg, people::Standing, plural};
pub use plure_service::{Error, OpContext, Result};

pub use crate::{
    paths::{self, here},
    ui::*,
    web::{Done, Fields, Reply, Screen, Visit, visit},
};
