//! Which of Business Central's entity sets and Dataverse's tables each area stands for.

mod entity_sets;
mod tables;

pub use entity_sets::{EntitySet, WAREHOUSE_SECTIONS};
pub use tables::{BOOKKEEPING_TABLES, STANDARD_TABLES, StandardTable};
