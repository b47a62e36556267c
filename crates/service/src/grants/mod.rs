//! Grants: made by consent or as a personal token, listed as connected clients, and revoked.

mod create;

pub use create::{Choices, NewToken, create_staff_token, create_token};
