//! A tenant's settings: where agents may send email, and the review policy.

use plure_domain::{UserId, audit::Action, email::parse_domains, msg, people::Standing};
use serde_json::json;

use crate::{
    store::{prelude::*, tenant},
    tenants,
};

pub struct Settings {
    pub email_domains: Vec<String>,
    /// Whether the server's own switch for email is on.
    pub email_enabled: bool,
    pub two_person: bool,
    /// Who has asked to turn the rule off, while that waits for a second person.
    pub off_asked_by: Option<(UserId, String)>,
}

pub async fn get(cx: &OpContext) -> Result<Settings> {
    let db = cx.read(Standing::Reviewer)?;
    let tenant = tenants::find(db, cx.tenant().id).await?;
    let names = cx.names(tenant.two_person_off_asked_by).await?;
    Ok(Settings {
        email_domains: tenant.email_domains.0,
        email_enabled: tenants::platform(db).await?.email_enabled,
        two_person: tenant.two_person,
        off_asked_by: tenant.two_person_off_asked_by.map(|id| (id, names.of(id))),
    })
}

/// `seen` is the list as it was shown, joined by commas.
pub async fn set_email_domains(cx: &OpContext, typed: &str, seen: &str) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (before, after) = (tx.tenant.email_domains.0.clone(), parse_domains("domains", typed)?);
    if after == before {
        return Ok(());
    } else if seen != before.join(",") {
        return Err(Error::stale());
    }
    let event = Event::of_tenant(Action::DomainsChanged, &tx.tenant)
        .change(json!({"domains": before}), json!({"domains": after}));
    tenant::ActiveModel { email_domains: Set(Json(after)), ..tx.tenant.clone().into() }.update(&tx.db).await?;
    tx.changes_policy();
    tx.commit_with(event).await
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TwoPerson {
    TurnOn,
    AskToTurnOff,
    /// By someone other than who asked.
    AgreeToTurnOff,
    /// Drops the request.
    Keep,
}

pub async fn change_two_person_rule(cx: &OpContext, step: TwoPerson) -> Result<()> {
    let answers = matches!(step, TwoPerson::AgreeToTurnOff | TwoPerson::Keep);
    let tx = cx.begin(if answers { Standing::Reviewer } else { Standing::Administrator }).await?;
    let (was_on, asked_by) = (tx.tenant.two_person, tx.tenant.two_person_off_asked_by);
    let (action, on, asked_by) = match step {
        TwoPerson::TurnOn if !was_on => {
            if tx.policy().await?.people.approvers().count() < 2 {
                return Err(Error::refused(msg!(
                    "The rule needs two people who can approve. Appoint a reviewer first."
                )));
            }
            (Action::TwoPersonOn, true, None)
        }
        TwoPerson::AskToTurnOff if was_on && asked_by.is_none() => (Action::TwoPersonOffAsked, true, Some(cx.user())),
        TwoPerson::AgreeToTurnOff if asked_by == Some(cx.user()) => {
            return Err(Error::refused(msg!("You asked for this, so someone else must agree to it.")));
        }
        TwoPerson::AgreeToTurnOff if asked_by.is_some() => (Action::TwoPersonOff, false, None),
        TwoPerson::Keep if asked_by.is_some() => (Action::TwoPersonKept, true, None),
        _ => return Err(Error::refused(msg!("The review policy was changed elsewhere. This is how it stands now."))),
    };
    let changes =
        tenant::ActiveModel { two_person: Set(on), two_person_off_asked_by: Set(asked_by), ..tx.tenant.clone().into() };
    changes.update(&tx.db).await?;
    let event = Event::of_tenant(action, &tx.tenant).change(json!({"two_person": was_on}), json!({"two_person": on}));
    tx.commit_with(event).await
}
