//! Does a sample company's work in its people's names, with time passing between the steps.

use std::sync::Arc;

use plure_domain::{
    DraftId,
    agent::Definition,
    draft::{Content, Subject},
    layer::Layer,
    people::Standing,
    policy::Policy,
    tenant::NewTenant,
};
use plure_service::{
    Approval, HOUR, MINUTE, OpContext, Result, Service,
    drafts::{self, Edit, Then},
    memory,
    sample::{self, SamplePerson},
    settings,
};

use crate::{
    Demo, Past,
    sketch::{self, Company, unknown},
};

pub struct Workshop {
    founder: OpContext,
    past: Past,
    /// The made-up audit rows that are still to come, and how far behind the clock was at the last of them.
    traffic: (i64, i64),
}

impl Workshop {
    /// Creates the tenant, and publishes all that `company` lists.
    pub async fn found(service: &Service, past: Past, company: &Company, demo: &mut Demo) -> Result<Self> {
        let tenant = NewTenant { name: company.name.to_owned(), slug: company.slug.to_owned() };
        let (founder_name, login) = company.founder;
        let founder = demo.let_in(login, company.person(founder_name, Standing::Administrator));
        let mut shop = Self { founder: sample::create_tenant(service, tenant, founder).await?, past, traffic: (0, 0) };

        let policy = shop.policy().await?;
        let roles = company.roles.iter().map(|role| role.definition(&policy)).collect::<Result<_>>()?;
        sample::add_roles(&shop.founder().await?, roles).await?;

        let (policy, mut people) = (shop.policy().await?, Vec::new());
        for sketch in company.people {
            let roles = sketch::roles(&policy, sketch.roles)?.items().copied().collect();
            let person = SamplePerson { roles, ..company.person(sketch.name, sketch.standing) };
            people.push(match sketch.login {
                Some(login) => demo.let_in(login, person),
                None => person,
            });
        }
        sample::add_people(&shop.founder().await?, people).await?;
        settings::set_email_domains(&shop.founder().await?, company.email_domains, "").await?;

        for skill in company.skills {
            let draft = shop.create(founder_name, Content::Skill(skill.definition()), Then::Keep).await?;
            shop.publish(founder_name, draft).await?;
        }
        for agent in company.agents {
            let mut definition = agent.definition(&*shop.policy().await?)?;
            crate::knowledge::add(&shop.founder, &mut definition).await?;
            let draft = shop.create(founder_name, definition.into(), Then::Keep).await?;
            shop.publish(founder_name, draft).await?;
            shop.wait_hours(13);
        }
        Ok(shop)
    }

    pub async fn remember(&mut self, company: &Company) -> Result<()> {
        let (policy, cx) = (self.policy().await?, self.founder().await?);
        let records = company.memory.iter().map(|entry| entry.record(&policy, cx.now())).collect::<Result<_>>()?;
        memory::add_all(&cx, records).await.map(drop)
    }

    pub fn wait_hours(&mut self, hours: i64) {
        self.past.pass(hours * HOUR);
    }

    /// Lets time pass until it is only `hours` before the present.
    pub fn wait_until_hours_ago(&mut self, hours: i64) {
        self.past.pass((self.past.behind - hours * HOUR).max(0));
    }

    pub async fn policy(&self) -> Result<Arc<Policy>> {
        self.founder.refreshed().await?.policy().await
    }

    /// The first administrator's next request, a few minutes after the last one.
    pub async fn founder(&mut self) -> Result<OpContext> {
        self.past.pass(7 * MINUTE);
        let (cx, (left, was_behind)) = (self.founder.refreshed().await?, self.traffic);
        if left > 0 {
            let due = left - left * self.past.behind / was_behind.max(1);
            sample::add_audit_history(&cx, due as usize).await?;
            self.traffic = (left - due, self.past.behind);
        }
        Ok(cx)
    }

    /// From here to the present, `rows` made-up audit rows go evenly between the company's own.
    pub fn get_busy(&mut self, rows: i64) {
        self.traffic = (rows, self.past.behind);
    }

    /// The next request of the person with this name.
    pub async fn person(&mut self, name: &str) -> Result<OpContext> {
        let cx = self.founder().await?;
        let id = sketch::person_id(&*cx.policy().await?, name)?;
        sample::account_of(&cx, id).await?.enter(&cx.tenant().slug)
    }

    pub async fn create(&mut self, author: &str, content: Content, then: Then) -> Result<DraftId> {
        Ok(drafts::save(&self.person(author).await?, Edit { of: None, content, then }).await?.draft)
    }

    async fn edit(
        &mut self,
        author: &str,
        of: Subject,
        then: Then,
        edit: impl FnOnce(&mut Content),
    ) -> Result<DraftId> {
        let cx = self.person(author).await?;
        let mut editing = drafts::open_for_editing(&cx, of).await?;
        edit(&mut editing.content);
        Ok(drafts::save(&cx, Edit { of: Some((of, editing.seen)), content: editing.content, then }).await?.draft)
    }

    pub async fn edit_agent(
        &mut self,
        author: &str,
        name: &str,
        then: Then,
        edit: impl FnOnce(&mut Definition),
    ) -> Result<DraftId> {
        let subject = Subject::Agent(sketch::agent_id(&*self.policy().await?, name)?);
        self.edit(author, subject, then, |content| {
            if let Content::Agent(definition) = content {
                edit(definition);
            }
        })
        .await
    }

    /// Submits a version of the skill with `from` replaced by `to`.
    pub async fn reword_skill(&mut self, author: &str, name: &str, from: &str, to: &str) -> Result<DraftId> {
        let id = self.policy().await?.skills().iter().find(|skill| skill.name == name).map(|skill| skill.id);
        self.edit(author, Subject::Skill(id.ok_or_else(|| unknown(name))?), Then::Submit, |content| {
            if let Content::Skill(skill) = content {
                skill.body = skill.body.replace(from, to);
            }
        })
        .await
    }

    /// Opens a draft's review. Returns the reader's context, the revision that they read, and their agreement to it.
    pub async fn read(&mut self, reader: &str, draft: DraftId) -> Result<(OpContext, i32, Approval)> {
        let cx = self.person(reader).await?;
        let review = drafts::review(&cx, draft).await?;
        Ok((cx, review.revision, review.diff.as_deref().map(Approval::of).unwrap_or_default()))
    }

    pub async fn publish(&mut self, approver: &str, draft: DraftId) -> Result<()> {
        let (cx, revision, approval) = self.read(approver, draft).await?;
        drafts::publish(&cx, draft, revision, &approval).await.map(drop)
    }
}

pub fn tick(layer: &mut Layer<String>, item: &str) {
    if let Layer::Only(items) = layer {
        items.insert(item.to_owned());
    }
}

pub fn untick(layer: &mut Layer<String>, item: &str) {
    if let Layer::Only(items) = layer {
        items.remove(item);
    }
}
