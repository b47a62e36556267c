//! Seeing runs: an administrator all of the tenant's, anyone else those that run as them.

use std::{collections::HashMap, sync::Arc};

use plure_domain::{
    AgentId, RunId, TriggerId, UserId,
    agent::Agent,
    model::{Money, Runner},
    people::Standing,
    policy::Policy,
    run::{Log, RunKind, RunState, Stop},
};

use super::{Terms, is_under_way, logs};
use crate::{
    Paged, Paging,
    store::{
        prelude::*,
        run::{self, Column},
    },
};

/// How many sub-agents' steps come with a run's own.
const STORIES_LIMIT: usize = 12;

#[derive(Clone, Debug)]
pub struct Run {
    pub id: RunId,
    pub parent: Option<RunId>,
    pub kind: RunKind,
    pub trigger: Option<TriggerId>,
    pub source: String,
    /// The start of its task.
    pub title: String,
    pub agent: AgentId,
    pub agent_name: String,
    pub person: UserId,
    pub person_name: String,
    pub terms: Terms,
    pub state: RunState,
    pub stop: Option<Stop>,
    pub detail: String,
    pub partial: String,
    pub created_at: Millis,
    pub ended_at: Option<Millis>,
    pub steps: i64,
    pub refusals: i64,
    pub tokens: i64,
    /// In a list, a root's includes its sub-agents'.
    pub cost: Money,
    pub budget: Money,
}

impl Run {
    /// The chat itself, and not a sub-agent's run within one.
    pub fn is_chat(&self) -> bool {
        self.kind == RunKind::Chat && self.parent.is_none()
    }
}

impl From<run::Model> for Run {
    fn from(row: run::Model) -> Self {
        Self {
            id: row.id,
            parent: row.parent_id,
            kind: row.kind.0,
            trigger: row.trigger_id,
            source: row.source,
            title: row.title,
            agent: row.agent_id,
            agent_name: row.agent_name,
            person: row.user_id,
            person_name: String::new(),
            terms: row.terms.0,
            state: row.state.0,
            stop: row.stop.map(|stop| stop.0),
            detail: row.detail,
            partial: row.partial,
            created_at: row.created_at,
            ended_at: row.ended_at,
            steps: row.steps,
            refusals: row.refusals,
            tokens: row.tokens,
            cost: Money(row.cost),
            budget: Money(row.budget),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Filter {
    pub state: Option<RunState>,
    pub kind: Option<RunKind>,
    /// With this, its runs as a sub-agent are listed too.
    pub agent: Option<AgentId>,
    pub trigger: Option<TriggerId>,
    pub is_own: bool,
}

pub(super) fn visible(cx: &OpContext) -> sea_orm::Select<run::Entity> {
    let own = (!cx.is(Standing::Administrator)).then(|| Column::UserId.eq(cx.user()));
    run::Entity::find().filter(Column::TenantId.eq(cx.tenant().id)).filter(Condition::all().add_option(own))
}

async fn named(cx: &OpContext, rows: Vec<run::Model>) -> Result<Vec<Run>> {
    let names = cx.names(rows.iter().map(|row| row.user_id).collect::<Vec<_>>()).await?;
    Ok(rows.into_iter().map(|row| Run { person_name: names.of(row.user_id), ..row.into() }).collect())
}

async fn listed(cx: &OpContext, rows: Vec<run::Model>) -> Result<Vec<Run>> {
    let trees = run::Entity::find().filter(Column::RootId.is_in(rows.iter().map(|row| row.id)));
    let costs = trees.select_only().column(Column::RootId).expr(Expr::cust("CAST(sum(cost) AS BIGINT)"));
    let costs = costs.group_by(Column::RootId).into_tuple::<(RunId, i64)>().all(&cx.service.db.reader).await?;
    let costs: HashMap<_, _> = costs.into_iter().collect();
    let whole = |run: Run| Run { cost: costs.get(&run.id).map_or(run.cost, |cost| Money(*cost)), ..run };
    Ok(named(cx, rows).await?.into_iter().map(whole).collect())
}

/// Latest first.
pub async fn list(cx: &OpContext, filter: Filter, paging: Paging) -> Result<Paged<Run>> {
    let db = cx.read(Standing::Member)?;
    let fits = (Condition::all().add(filter.agent.map_or(Column::ParentId.is_null(), |id| Column::AgentId.eq(id))))
        .add_option(filter.state.map(|state| Column::State.eq(Key(state))))
        .add_option(filter.kind.map(|kind| Column::Kind.eq(Key(kind))))
        .add_option(filter.trigger.map(|id| Column::TriggerId.eq(id)))
        .add_option(filter.is_own.then(|| Column::UserId.eq(cx.user())));
    let (query, page) = paging.narrow(db, visible(cx).filter(fits)).await?;
    let rows = query.order_by_desc(Column::CreatedAt).order_by_desc(Column::Id).all(db).await?;
    Ok(page.holding(listed(cx, rows).await?))
}

/// Those that are not over, sub-agents' included, oldest first.
pub async fn active(cx: &OpContext, paging: Paging) -> Result<Paged<Run>> {
    let db = cx.read(Standing::Member)?;
    let (query, page) = paging.narrow(db, visible(cx).filter(is_under_way())).await?;
    let rows = query.order_by_asc(Column::RootId).order_by_asc(Column::Id).all(db).await?;
    Ok(page.holding(listed(cx, rows).await?))
}

/// One run with those below it.
pub struct Story {
    /// It comes first, and a parent before its children.
    pub runs: Vec<Run>,
    /// Of the first few of `runs`, with long steps in brief.
    pub logs: Vec<Log>,
}

pub async fn get(cx: &OpContext, id: RunId) -> Result<Story> {
    cx.require(Standing::Member)?;
    // One moment, or a reply could show both as arriving and as a step.
    let db = cx.service.db.snapshot().await?;
    let run = visible(cx).filter(Column::Id.eq(id)).one(&db).await?.ok_or(Error::NotFound)?;
    let tree = run::Entity::find().filter(Column::RootId.eq(run.root_id)).order_by_asc(Column::Id).all(&db).await?;
    let (mut rows, mut next) = (vec![run], 0);
    while let Some(parent) = rows.get(next).map(|row| row.id) {
        rows.extend(tree.iter().filter(|row| row.parent_id == Some(parent)).cloned());
        next += 1;
    }
    let told: Vec<_> = rows.iter().take(1 + STORIES_LIMIT).map(|row| row.id).collect();
    let logs = logs(&cx.service, &db, &told, true).await?;
    db.commit().await?;
    Ok(Story { runs: named(cx, rows).await?, logs })
}

/// What any member may know of the runner, and of the agents that it runs.
pub struct Outline {
    policy: Arc<Policy>,
    viewer: UserId,
}

pub async fn outline(cx: &OpContext) -> Result<Outline> {
    Ok(Outline { policy: cx.unchecked_policy().await?, viewer: cx.user() })
}

impl Outline {
    /// Its models' addresses are not for tenants' pages.
    pub fn runner(&self) -> &Runner {
        &self.policy.runner
    }

    pub fn agent(&self, id: AgentId) -> Option<&Agent> {
        let viewer = self.policy.people.get(self.viewer)?;
        self.policy.agent(id).filter(|_| self.policy.is_known_to(id, viewer))
    }

    /// Those that are published, in alphabetical order.
    pub fn known(&self) -> impl Iterator<Item = &Agent> {
        self.policy.agents().filter(|agent| agent.is_published() && self.agent(agent.id).is_some())
    }

    /// Those that the viewer could work with, in alphabetical order.
    pub fn usable(&self) -> impl Iterator<Item = &Agent> {
        let viewer = self.policy.people.get(self.viewer);
        self.policy
            .agents()
            .filter(move |agent| viewer.is_some_and(|viewer| self.policy.is_usable_by(agent.id, viewer)))
    }
}
