//! A draft that is written and decided in one step, as the management API does. Its dry run has shown the gains.

use plure_domain::{
    access::AccessDiff,
    draft::{Content, Subject},
    policy::Policy,
};

use super::{Origin, checks, decide, subject, write};
use crate::store::{draft, prelude::*};

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Publish,
    Submit,
    /// Submits it as a proposal from this client, which must stay within its author's own roles.
    Propose(String),
}

pub async fn put_forward(
    tx: &mut Transaction,
    policy: &Policy,
    subject: Subject,
    mut content: Content,
    route: &Route,
) -> Result<(draft::Model, Option<AccessDiff>)> {
    let client = if let Route::Propose(client) = route { Some(client.clone()) } else { None };
    let proposer = client.as_ref().and(tx.actor.id);
    subject::check(policy, subject, &mut content, None, proposer, plure_domain::fit::Stage::Saving)?.or_ok()?;
    let mut draft = write(tx, policy, subject, None, content, Origin { base_version: None, client }).await?;
    if *route != Route::Publish {
        decide::submit_in(tx, policy, &mut draft).await?;
        let diff = subject::diff(policy, subject, &draft.content.0);
        return Ok((draft, diff));
    }
    let diff = checks::check_publishable(tx, policy, &draft).await?;
    decide::publish_in(tx, policy, &mut draft).await?;
    Ok((draft, diff))
}
