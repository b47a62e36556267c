//! Links to single sign-on and the second factor. Each `next` is where the person goes afterwards.

use super::{Paths, START, with_query};

pub const SECOND_FACTOR: &str = "/account/second-factor";
pub const SIGN_ON: &str = "/sso";

fn leading_to(path: &str, next: &str) -> String {
    with_query(path, [("next", if next == START { "" } else { next })])
}

pub fn second_factor(next: &str) -> String {
    leading_to(SECOND_FACTOR, next)
}

/// The page that asks for the company.
pub fn choose_sign_on(next: &str) -> String {
    leading_to(SIGN_ON, next)
}

pub fn sign_on(slug: &str, next: &str) -> String {
    leading_to(&format!("{SIGN_ON}/{slug}"), next)
}

/// Each tenant has its own, so that one provider's answer cannot be passed off as another's.
pub fn sign_on_callback(slug: &str) -> String {
    format!("{SIGN_ON}/{slug}/callback")
}

impl Paths {
    pub fn sign_on(&self) -> String {
        self.under("sign-on")
    }

    pub fn sign_on_groups(&self) -> String {
        self.under("sign-on/groups")
    }

    pub fn provisioning(&self) -> String {
        self.under("sign-on/provisioning")
    }
}
