//! An offer of membership, made to an email address.

use std::collections::BTreeSet;

use crate::{
    Problems, RoleId, keyed, msg,
    people::{self, Language, Standing},
};

pub const VALID_DAYS: i64 = 7;

keyed! {
    /// How an invitation reaches the person.
    pub enum Delivery {
        ByLink = "link" => msg!("Link to pass on"),
        Queued = "queued" => msg!("Sending"),
        Sent = "sent" => msg!("Sent"),
        Failed = "failed" => msg!("Could not be sent"),
    }
}

#[derive(Clone, Debug, Default)]
pub struct NewInvitation {
    pub email: String,
    /// May be empty. It is only a suggestion: an account's name is its owner's to choose.
    pub name: String,
    pub standing: Standing,
    pub roles: BTreeSet<RoleId>,
    /// Of the mail, unless the person's account has one.
    pub language: Language,
}

impl NewInvitation {
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_email("email", &mut self.email);
        problems.check_line("name", &mut self.name, people::NAME_LIMIT);
        problems
    }
}
