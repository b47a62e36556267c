//! Cloning an agent for a tenant. The clones arrive unpublished, so the tenant's own review decides on them.

use plure_domain::{
    AgentId, TenantId,
    audit::Action,
    cloning::{Choices, Cloning},
    draft::Subject,
    policy::Policy,
};

use super::{event_in, record};
use crate::{
    StaffContext, policies,
    store::{agent, prelude::*, tenant},
    tenants,
};

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub source: TenantId,
    pub agent: AgentId,
    pub target: TenantId,
    pub with_sub_agents: bool,
    /// Within one tenant, a clone otherwise stands beside the original. In another it is always a root.
    pub as_root: bool,
}

impl Request {
    /// The rule that [`clone`] applies, for a page to show what there is to map.
    pub fn over<'a>(self, source: &'a Policy, target: &'a Policy) -> Result<Cloning<'a>> {
        Ok(Cloning {
            source,
            target,
            agent: source.agent(self.agent).ok_or(Error::NotFound)?,
            with_sub_agents: self.with_sub_agents,
            beside_original: self.source == self.target && !self.as_root,
        })
    }
}

/// Adds all of the clones or none, and returns their ids, the topmost first.
pub async fn clone(cx: &StaffContext, request: Request, choices: &Choices) -> Result<Vec<AgentId>> {
    let db = cx.service.db.write().await?;
    let both = tenant::Entity::find().filter(tenant::Column::Id.is_in([request.source, request.target]));
    let source = tenants::lock(&db, both).await?.into_iter().find(|tenant| tenant.id == request.source);
    let source = source.ok_or(Error::NotFound)?;
    let from = policies::current(&cx.service, &db, &source).await?;
    let mut tx = Transaction::within(&cx.service, db, request.target, cx.actor.clone()).await?;
    let into = tx.policy().await?;
    let cloning = request.over(&from, &into)?;
    let clones = cloning.clones(choices)?;

    let ids: Vec<_> = clones.iter().map(|clone| clone.id).collect();
    let summary = event_in(&tx.tenant, Action::AgentCloned, clones[0].name())
        .detail("original", format!("{} ({})", cloning.agent.name(), source.name))
        .detail("agents", ids.len());
    let mut rows = Vec::new();
    for clone in clones {
        tx.record(
            Event::of_subject(Action::AgentCloned, Subject::Agent(clone.id), clone.name())
                .change((), &clone.definition),
        );
        crate::knowledge::copy_in(&mut tx, source.id, &clone.definition.knowledge).await?;
        let row = crate::agents::new_row(&tx, clone.id, clone.definition);
        rows.push(agent::Model { disabled: clone.disabled, staff_block: clone.staff_block, ..row });
    }
    insert_all(&tx.db, rows).await?;
    tx.changes_agents(ids.iter().copied());

    // The platform's head comes first, and puts two clones that cross in a line.
    record(cx, &tx.db, TenantId::PLATFORM, vec![summary]).await?;
    if request.source != request.target {
        // Neither tenant's log names the other tenant.
        let event = Event::of_subject(Action::AgentClonedOut, Subject::Agent(request.agent), cloning.agent.name());
        record(cx, &tx.db, source.id, vec![event.detail("agents", ids.len())]).await?;
    }
    tx.commit().await.map(|()| ids)
}
