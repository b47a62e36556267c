//! The server's switches, which outrank every tenant's settings.

use plure_domain::{Keyed, audit::Action, platform::Switch};
use serde_json::json;

use super::{Change, platform_event};
use crate::{StaffContext, store::prelude::*};

fn position(row: &mut store::platform::Model, switch: Switch) -> &mut bool {
    match switch {
        Switch::Email => &mut row.email_enabled,
        Switch::Runner => &mut row.runner_enabled,
    }
}

/// Each switch, and whether it is on.
pub async fn list(cx: &StaffContext) -> Result<Vec<(Switch, bool)>> {
    let mut row = crate::tenants::platform(&cx.service.db.reader).await?;
    Ok(Switch::ALL.iter().map(|&switch| (switch, *position(&mut row, switch))).collect())
}

pub async fn set(cx: &StaffContext, switch: Switch, on: bool) -> Result<()> {
    let mut change = Change::begin(cx).await?;
    if std::mem::replace(position(&mut change.row, switch), on) == on {
        return Ok(());
    }
    let action = match (switch, on) {
        (Switch::Email, true) => Action::EmailSwitchedOn,
        (Switch::Email, false) => Action::EmailSwitchedOff,
        (Switch::Runner, true) => Action::RunnerSwitchedOn,
        (Switch::Runner, false) => Action::RunnerSwitchedOff,
    };
    let event = platform_event(action, None, &switch.label().to_string());
    change.commit_with(event.change(json!({"enabled": !on}), json!({"enabled": on}))).await
}
