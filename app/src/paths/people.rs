//! Links to people, invitations and one's own account.

use plure_domain::UserId;

use super::Paths;

pub const ACCOUNT: &str = "/account";
pub const FORGOT_PASSWORD: &str = "/reset";

pub fn invitation(token: &str) -> String {
    format!("/invitation/{token}")
}

pub fn password_reset(token: &str) -> String {
    format!("/reset/{token}")
}

impl Paths {
    pub fn people(&self) -> String {
        self.under("people")
    }

    pub fn person(&self, id: UserId) -> String {
        self.under(format_args!("people/{id}"))
    }
}
