//! The product's vocabulary and its pure rules: definitions, limits, effective access and diffs.
//!
//! Nothing here does I/O or reads the clock, so a hint on a page and a check on the server are the same code.

pub mod access;
pub mod agent;
pub mod api_key;
pub mod area;
pub mod audit;
pub mod cloning;
pub mod connection;
pub mod draft;
pub mod email;
pub mod erp;
pub mod fit;
pub mod grant;
pub mod ids;
pub mod import;
pub mod invitation;
pub mod json;
pub mod knowledge;
pub mod layer;
pub mod memory;

pub mod message;
pub mod model;
pub mod odata;
pub mod people;
pub mod platform;
pub mod policy;
pub mod proposal;
pub mod role;
pub mod run;
pub mod scim;
pub mod sign_on;
pub mod skill;
pub mod skill_file;
pub mod system;
pub mod tenant;
pub mod text;
pub mod text_diff;
pub mod tools;
pub mod trigger;
pub mod upstream;
pub mod writes;

mod keyed;

pub use ids::*;
pub use keyed::Keyed;
pub use message::{Message, Problem, Problems};
