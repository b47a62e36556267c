//! Links to people, invitations and one's own account.

use plure_domain::UserId;
use uuid::Uuid;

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

    pub fn deactivated_people(&self) -> String {
        self.under("people/deactivated")
    }

    pub fn invitations(&self) -> String {
        self.under("people/invitations")
    }

    pub fn invite(&self) -> String {
        self.under("people/invite")
    }

    pub fn import_people(&self) -> String {
        self.under("people/import")
    }

    pub fn people_upload(&self, id: Uuid) -> String {
        self.under(format_args!("people/import/{id}"))
    }

    pub fn people_file(&self) -> String {
        self.under("people/export.csv")
    }

    pub fn person(&self, id: UserId) -> String {
        self.under(format_args!("people/{id}"))
    }
}
