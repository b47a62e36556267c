//! `People`: who belongs to a tenant, who is invited, and with which standing and roles.

mod import;
mod import_preview;
mod invitations;
pub mod invite;
mod join;
mod list;
mod overview;
mod person;
mod selection;
mod terms;

use plure_service::people::Filter;

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/people", list::show_active)
            .action("assign", list::assign)
            .action("appoint", list::appoint)
            .action("deactivate", list::deactivate),
        Screen::new("/t/{tenant}/people/deactivated", list::show_deactivated).action("reactivate", list::reactivate),
        Screen::new("/t/{tenant}/people/invitations", invitations::show)
            .action("resend", invitations::resend)
            .action("revoke", invitations::revoke),
        Screen::new("/t/{tenant}/people/invite", invite::show).action("invite", invite::invite),
        Screen::new("/t/{tenant}/people/import", import::show).action("upload", import::upload).taking_imports(),
        Screen::new("/t/{tenant}/people/export.csv", import::export),
        Screen::new("/t/{tenant}/people/import/{upload}", import_preview::show)
            .action("confirm", import_preview::confirm),
        Screen::new("/t/{tenant}/people/{person}", person::show)
            .action("save", person::save)
            .action("deactivate", person::deactivate)
            .action("reactivate", person::reactivate),
        Screen::new("/invitation/{token}", join::show)
            .action("create_account", join::create_account)
            .action("accept", join::accept)
            .action("sign_out", join::sign_out),
    ]
}

fn filter(visit: &Visit) -> Filter {
    let query = &visit.query;
    Filter {
        search: query.text("q"),
        standing: query.keyed("standing"),
        role: query.parsed("role"),
        deactivated: false,
    }
}

/// Back to the page, unless the caller has just given up the standing that it needs.
async fn after_change(cx: &OpContext, visit: &Visit, toast: Message) -> Done {
    match cx.refreshed().await {
        Ok(cx) if cx.is(Standing::Administrator) => Done::here(visit, toast),
        Ok(_) => Done::to(visit.paths().home(), toast),
        Err(_) => Done::to(paths::START, toast),
    }
}
