//! The first tenant's objects that `cases.txt` names. What the demo lacks is added here.

use std::collections::BTreeMap;

use plure_domain::{
    agent::Definition,
    area::Endpoint,
    draft::{DraftState, Subject},
    grant::Resource,
    invitation::NewInvitation,
    people::Language,
    role::RoleDefinition,
    tenant::NewTenant,
};
use plure_practice::Demo;
use plure_service::{
    OpContext, Paging, Result, StaffContext,
    drafts::{self, Edit, Saved, Then},
    grants::{self, NewToken},
    invitations, memory,
    oauth::registered,
    password_reset,
    people::{self, Bulk},
    platform, roles, skills, trash,
};

use crate::{oauth, site::Site};

const ALL: Paging = Paging { number: 1, size: 100 };

#[derive(Default)]
pub struct Objects(BTreeMap<&'static str, String>);

impl Objects {
    pub async fn of(site: &Site, demo: &Demo) -> Result<Self> {
        let mut objects = Self::default();
        let enter = async |who| site.account(who).await.enter(&demo.tenant);
        let (admin, second_admin) = (enter("admin").await?, enter("second_admin").await?);
        objects.add_definitions(&admin).await?;
        objects.add_drafts(&admin, &second_admin).await?;
        objects.add_people(&admin, &demo.accounts["other_admin"].email).await?;
        objects.0.extend(crate::connections::objects(&site.service, &admin, &enter("member").await?).await?);
        objects.add_memory(&admin, &enter("member").await?).await?;
        objects.add("linked", crate::sign_on::link_a_newcomer(site, &admin).await?);

        objects.0.extend(crate::upstream::objects(site, &admin).await?);

        let staff = site.account("staff").await.as_staff()?;
        objects.add_clients(&admin, &staff).await?;
        objects.add_runs(&admin, &enter("member").await?, &staff).await?;
        let definition = Definition { name: "Support".into(), ..Definition::default() };
        objects.add("platform_agent", platform::agents::create(&staff, definition).await?);
        objects.add(
            "reset_token",
            password_reset::link_for_operator(&site.service, &demo.accounts["member"].email).await?,
        );
        let tenant = NewTenant { name: "Northwind".into(), slug: String::new() };
        let invitation = NewInvitation { email: "admin@northwind.example".into(), ..NewInvitation::default() };
        objects.add("empty_tenant", platform::tenants::create(&staff, tenant, invitation).await?.0);
        objects.0.extend(
            [("spent_token", "spent"), ("row", "1"), ("key", "sales")].map(|(name, value)| (name, value.into())),
        );
        objects.add("tenant", &demo.tenant);
        objects.add("other_tenant", &demo.other_tenant);
        objects.add("email", &demo.accounts["admin"].email);
        objects.add("password", &demo.accounts["admin"].password);
        Ok(objects)
    }

    fn add(&mut self, name: &'static str, value: impl ToString) {
        self.0.insert(name, value.to_string());
    }

    async fn add_definitions(&mut self, admin: &OpContext) -> Result<()> {
        let policy = admin.policy().await?;
        for (name, agent) in [("agent", "Order desk"), ("leaf", "Quote follow-up"), ("system_agent", "Purchases")] {
            self.add(name, policy.agent_named(agent).unwrap().id);
        }
        self.add("knowledge", policy.agent_named("Order desk").unwrap().definition.knowledge[0].id);
        self.add("deleted_agent", trash::list(admin, ALL).await?.items[0].agent.id);
        self.add("skill", policy.skills().iter().find(|skill| skill.version > 1).unwrap().id);
        let file = b"---\nname: spare\ndescription: Nothing lists it.\n---\nGuidance.";
        self.add("unused_skill", skills::import(admin, file, Endpoint::Bc).await?.saved.subject.id());
        for (name, endpoint) in [("bc", Endpoint::Bc), ("crm", Endpoint::Crm)] {
            self.add(name, policy.connections.iter().find(|it| it.endpoint() == endpoint).unwrap().id);
        }
        self.add("role", policy.role_named("Sales clerk").unwrap().id);
        self.add("unused_role", roles::create(admin, RoleDefinition::starting("Spare", Endpoint::Bc)).await?);
        Ok(())
    }

    async fn add_drafts(&mut self, admin: &OpContext, second_admin: &OpContext) -> Result<()> {
        let all = drafts::list(admin, drafts::Filter::default(), ALL).await?.items;
        let find = |name, state| all.iter().find(|draft| draft.name == name && draft.state == state).unwrap().id;
        self.add("proposal", find("Order status", DraftState::InReview));
        self.add("own_draft", find("Returns", DraftState::Draft));
        let file = b"name: Rush orders\naccess: {roles: [Seller]}".to_vec();
        self.add("import", plure_service::transfer::upload(admin, "rush.yaml", file).await?);
        self.add("outdated_draft", reword(admin, "Quotes", Then::Keep, |agent| &mut agent.instructions).await?.draft);
        reword(second_admin, "Quotes", Then::Publish, |agent| &mut agent.description).await?;
        reword(admin, "Purchases", Then::Publish, |overlay| &mut overlay.instructions).await.map(drop)
    }

    async fn add_people(&mut self, admin: &OpContext, outsider: &str) -> Result<()> {
        let policy = admin.policy().await?;
        let id_of = |name| policy.people.all().iter().find(|person| person.name == name).unwrap().id;
        self.add("person", id_of("Hannah Kim"));
        self.add("deactivated", id_of("Tom Becker"));
        people::change_all(admin, [id_of("Tom Becker")].into(), Bulk::Deactivate).await?;
        for (name, email) in [("newcomers_token", "newcomer@contoso.example"), ("outsiders_token", outsider)] {
            let invitation = NewInvitation { email: email.into(), ..NewInvitation::default() };
            self.add(name, invitations::invite(admin, invitation).await?.token.unwrap());
        }
        self.add("invitation", invitations::list(admin, &people::Filter::default(), ALL).await?.items[0].id);
        let file = b"Email\nimported@contoso.example".to_vec();
        self.add("upload", people::import::upload(admin, "people.csv", file, Language::English).await?);
        Ok(())
    }

    async fn add_memory(&mut self, admin: &OpContext, member: &OpContext) -> Result<()> {
        let entries = async |cx| memory::list(cx, &memory::Filter::default(), ALL).await;
        let all = entries(admin).await?.items;
        let id_of = |key| all.iter().find(|stored| stored.record.entry.key == key).unwrap().id;
        self.add("entry", id_of("MTO"));
        self.add("members_entry", entries(member).await?.items[0].id);
        self.add("deleted_entry", id_of("Hot lead"));
        memory::apply(admin, memory::Bulk::Delete, &[id_of("Hot lead")]).await.map(drop)
    }

    async fn add_clients(&mut self, admin: &OpContext, staff: &StaffContext) -> Result<()> {
        self.add("members_grant", grants::list(admin, &grants::Filter::default(), ALL).await?.items[0].id);
        grants::create_staff_token(staff, NewToken::new("Support", Resource::Super)).await?;
        self.add("staffs_grant", grants::list_for_staff(staff, ALL).await?.items[0].id);
        let client = registered::add(admin, "Copilot", oauth::REDIRECT, true).await?;
        self.add("client", &client.id);
        self.add("api_key", plure_service::api::keys::list(admin, ALL).await?.items[0].id);
        self.add("authorization_request", oauth::request_of(&client.id));
        Ok(())
    }

    async fn add_runs(&mut self, admin: &OpContext, member: &OpContext, staff: &StaffContext) -> Result<()> {
        use plure_service::{runs::chat, triggers};
        let webhook = triggers::list(admin).await?.into_iter().find(|each| each.definition.schedule.is_none()).unwrap();
        self.add("trigger", webhook.id);
        self.add("run", triggers::run_now(admin, webhook.id, false).await?);
        let (partner, message) = (chat::Partner::Published(webhook.definition.agent), "Hello".to_owned());
        self.add(
            "chat",
            chat::start(member, chat::NewChat { partner, endpoint: Endpoint::Bc, model: None, message }).await?,
        );
        self.add("model", platform::models::list(staff).await?[0].id);
        Ok(())
    }

    /// With each `{name}` replaced.
    pub fn fill_in(&self, text: &str) -> String {
        let filled =
            self.0.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value));
        assert!(!filled.contains('{'), "{text} names something that objects.rs does not");
        filled
    }

    /// Ids and names that would give the first tenant away on a page of the other.
    pub fn telltales(&self) -> impl Iterator<Item = &str> {
        // A model is the platform's, so every tenant is offered it.
        let own = self.0.iter().filter(|(name, _)| **name != "model");
        let ids = own.map(|(_, value)| value.as_str()).filter(|value| crate::matrix::has_id(value));
        ids.chain(["Contoso", "Order desk", "Sales clerk", "Hannah Kim", "case-priorities", "Key account"])
    }
}

async fn reword(cx: &OpContext, agent: &str, then: Then, text: fn(&mut Definition) -> &mut String) -> Result<Saved> {
    let cx = cx.refreshed().await?;
    let subject = Subject::Agent(cx.policy().await?.agent_named(agent).unwrap().id);
    let editing = drafts::open_for_editing(&cx, subject).await?;
    let mut definition = editing.content.agent().unwrap().clone();
    text(&mut definition).push_str("Be brief.");
    drafts::save(&cx, Edit { of: Some((subject, editing.seen)), content: definition.into(), then }).await
}
