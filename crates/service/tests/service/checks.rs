//! What the tests of agents, roles and the platform share: a look at what is stored, and at what an agent allows.

use std::sync::Arc;

use plure_domain::{
    AgentId, TenantId,
    agent::{Agent, Definition},
    area::{Area, AreaKind, Endpoint, Level},
    draft::{Content, Subject},
    layer::Layer,
    policy::{Policy, Unavailable},
    skill::SkillDefinition,
};
use plure_service::{
    Error, Result, StaffContext,
    drafts::{self, Edit, Saved, Start, Then},
    sample::{self, SamplePerson},
};
use sea_orm::{ConnectionTrait, Statement};

use crate::support::{Caller, Installation, problems};

/// Every stored fact that an operation on definitions, tenants or the platform could change.
const STORED: &str = "\
    SELECT definition || version || disabled || coalesce(staff_block, '') || coalesce(deleted_at, 0) FROM agents \
    UNION ALL SELECT content || state || revision FROM drafts \
    UNION ALL SELECT content FROM versions \
    UNION ALL SELECT text FROM draft_notes \
    UNION ALL SELECT definition || revision FROM roles \
    UNION ALL SELECT name || version FROM skills \
    UNION ALL SELECT email FROM users \
    UNION ALL SELECT email FROM invitations \
    UNION ALL SELECT roles || standing FROM memberships \
    UNION ALL SELECT email_domains || revision || two_person || coalesce(suspension, '') FROM tenants \
    UNION ALL SELECT definition FROM system_agents \
    UNION ALL SELECT definition || disabled FROM platform_agents \
    UNION ALL SELECT hash FROM audit_log \
    ORDER BY 1";

impl Installation {
    async fn texts(&self, query: &str, values: Vec<sea_orm::Value>) -> Vec<String> {
        let db = self.raw().await;
        let rows = db.query_all_raw(Statement::from_sql_and_values(db.get_database_backend(), query, values)).await;
        db.close().await.unwrap();
        rows.unwrap().iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    }

    /// Runs `operation`, and asserts that it stored nothing, not even an audit row.
    pub async fn unchanged_by<T>(&self, operation: impl Future<Output = T>) -> T {
        let before = self.texts(STORED, Vec::new()).await;
        let result = operation.await;
        assert_eq!(self.texts(STORED, Vec::new()).await, before, "something was stored");
        result
    }

    /// The refusal of an operation that must store nothing, as `field: message` lines.
    pub async fn refusal<T>(&self, operation: impl Future<Output = Result<T>>) -> String {
        problems(self.unchanged_by(operation).await).to_string()
    }

    /// On the heap, since a debug build gives each of a test's dozens of operations its own room on the stack.
    pub fn assert_not_found<T>(&self, operation: impl Future<Output = Result<T>>) -> impl Future<Output = ()> {
        let operation = Box::pin(operation);
        async {
            let error = self.unchanged_by(operation).await.err();
            assert!(matches!(error, Some(Error::NotFound)), "expected not found, got {error:?}");
        }
    }

    pub async fn assert_forbidden<T>(&self, operation: impl Future<Output = Result<T>>) {
        let error = self.unchanged_by(operation).await.err();
        assert!(matches!(error, Some(Error::Forbidden(_))), "expected forbidden, got {error:?}");
    }

    /// The last rows of a chain as `actor action object`, oldest first.
    pub async fn last_logged(&self, chain: TenantId, count: usize) -> Vec<String> {
        let query = "SELECT actor_name || ' ' || action || ' ' || object_name FROM audit_log \
            WHERE tenant_id = $1 ORDER BY seq";
        let mut rows = self.texts(query, vec![chain.0.into()]).await;
        rows.split_off(rows.len().saturating_sub(count))
    }

    pub async fn last_details(&self, chain: TenantId) -> serde_json::Value {
        let query = "SELECT details FROM audit_log WHERE tenant_id = $1 ORDER BY seq DESC LIMIT 1";
        serde_json::from_str(&self.texts(query, vec![chain.0.into()]).await[0]).unwrap()
    }

    pub async fn staff_member(&self) -> StaffContext {
        let person = SamplePerson { name: "staff".into(), email: "staff@plure.example".into(), ..Default::default() };
        sample::create_staff(&self.service, person).await.unwrap().as_staff().unwrap()
    }
}

impl Caller {
    pub async fn tenant_id(&self) -> TenantId {
        self.cx().await.tenant().id
    }

    pub async fn sees(&self) -> Arc<Policy> {
        self.cx().await.policy().await.unwrap()
    }

    pub async fn agent(&self, id: AgentId) -> Agent {
        self.sees().await.agent(id).unwrap().clone()
    }

    pub async fn agent_named(&self, name: &str) -> AgentId {
        self.sees().await.agent_named(name).unwrap().id
    }

    /// The sections that anyone could reach through the agent, without their `bc_`.
    pub async fn sections(&self, id: AgentId) -> Vec<&'static str> {
        let policy = self.sees().await;
        let ceiling = &policy.reach(id).unwrap().ceiling;
        let reached = |area: &&Area| policy.catalog.level(ceiling, Endpoint::Bc, area) > Level::None;
        Area::of_kind(AreaKind::Section).filter(reached).map(|area| &area.key["bc_".len()..]).collect()
    }

    /// Staff's reason, if they have disabled the agent or an ancestor.
    pub async fn block_on(&self, id: AgentId) -> Option<String> {
        match self.sees().await.unavailable(id) {
            Some(Unavailable::Blocked(at)) => at.staff_block.clone(),
            _ => None,
        }
    }

    /// Publishes a change to an agent, agreeing to its diff.
    pub async fn change_agent(&self, id: AgentId, edit: impl FnOnce(&mut Definition)) -> i32 {
        self.approve(self.save(Some(id), Then::Keep, edit).await.unwrap()).await.unwrap()
    }

    pub async fn start(&self, start: Start) -> Result<Saved> {
        drafts::start(&self.cx().await, start).await
    }

    /// A Business Central skill.
    pub async fn add_skill(&self, name: &str, then: Then) -> Saved {
        let (name, description, body) = (name.to_owned(), "When to use it.".to_owned(), "Steps.".to_owned());
        let content = Content::Skill(SkillDefinition { name, description, body, ..Default::default() });
        drafts::save(&self.cx().await, Edit { of: None, content, then }).await.unwrap()
    }
}

/// An edit that keeps only these sections, named without their `bc_`.
pub fn only_sections(sections: &[&str]) -> impl FnOnce(&mut Definition) {
    |agent| agent.limits.skills.bc = Layer::only(sections.iter().map(|section| format!("bc_{section}")))
}

pub fn agent_of(saved: Saved) -> AgentId {
    let Subject::Agent(id) = saved.subject else { panic!("not an agent") };
    id
}
