//! The tools' handlers, and the one path that every call takes.
//!
//! Each family of tools is a module with a `register` function, listed in [`Toolbox::new`]. Who may call a tool is
//! not said here, but in `plure_domain::tools`, under the same name.

mod agents;
mod delegation;
mod email;
mod erp;
mod hand_off;
mod knowledge;
mod management;
mod masking;
mod memory;
mod models;
mod offer;
mod path;
mod proposals;
mod refusal;
mod release;
mod resource;
mod shortlist;
mod skills;
mod staff;
mod tool;
mod toolbox;
mod trial;
mod upstream;
mod write;

pub use delegation::Delegated;
pub use models::Tried;
pub use offer::{Offered, QuickPrompt, quick_prompts};
pub use path::Answer;
pub use refusal::{Refusal, Reply};
pub use release::meaning_of;
pub use resource::Resource;
pub use tool::{Effect, NoArguments, Output, Tool};
pub use toolbox::{Outside, Toolbox};
pub use trial::Check;
pub use upstream::{CALLBACK_PATH, Callback, Reading};
pub use write::Write;
