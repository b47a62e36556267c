use plure_domain::{
    AgentId, RoleId,
    area::{Endpoint, Level},
    draft::DraftState,
    layer::{Audience, Layer},
    people::Standing,
    text::Search,
};
use plure_service::{
    Approval, Error, Paging, Result,
    drafts::{
        self, Filter, Start, Then,
        proposals::{self, Proposal},
    },
    roles,
};
use serde_json::{Value, from_value, json};

use crate::{
    client::{Client, assert_refused},
    support::{Caller, World},
};

struct Studio {
    world: World,
    /// A member who may propose, and holds `own`: Read on Sales.
    author: Caller,
    own: RoleId,
    client: Client,
}

impl Studio {
    async fn new() -> Self {
        let world = World::new().await;
        let authoring = world.admin.add_role("Author", &[("ai_agents", Level::Write), ("skills", Level::Write)]).await;
        let own = world.admin.add_role("Sales reader", &[("bc_sales", Level::Read)]).await;
        let author = world.admin.add_person("author", Standing::Member, &[authoring, own]).await;
        Self { client: world.client(&author, Endpoint::Bc, None).await, world, author, own }
    }

    async fn propose(&self, fields: Value) -> Result<Proposal> {
        proposals::propose_agent(&self.client.call().await, from_value(fields).unwrap()).await
    }

    async fn change(&self, agent: &str, fields: Value) -> Result<Proposal> {
        proposals::propose_agent_change(&self.client.call().await, agent, from_value(fields).unwrap()).await
    }

    async fn submit(&self, proposal: &Proposal) -> Result<Proposal> {
        proposals::submit(&self.client.call().await, proposal.id).await
    }

    async fn publish(&self, proposal: &Proposal) -> Result<()> {
        let cx = self.world.reviewer.cx().await;
        let review = drafts::review(&cx, proposal.id).await?;
        let approval = review.diff.as_deref().map(Approval::of).unwrap_or_default();
        drafts::publish(&cx, proposal.id, review.revision, &approval).await.map(drop)
    }

    async fn edit(&self, agent: AgentId, edit: impl FnOnce(&mut plure_domain::agent::Definition)) {
        let admin = &self.world.admin;
        admin.approve(admin.save(Some(agent), Then::Keep, edit).await.unwrap()).await.unwrap();
    }

    /// Runs `spoil` between the save and the submission of one proposal, and the submission and publication of another.
    async fn assert_checked_thrice(&self, fields: Value, spoil: impl Future<Output = ()>, words: &str) {
        let named = |name: &str| {
            let mut fields = fields.clone();
            fields["name"] = name.into();
            self.propose(fields)
        };
        let (saved, submitted) = (named("Saved").await.unwrap(), named("Submitted").await.unwrap());
        self.submit(&submitted).await.unwrap();
        spoil.await;
        assert!(named("Late").await.is_err());
        assert_refused(self.submit(&saved).await, words);
        assert_refused(self.publish(&submitted).await, words);
    }
}

#[tokio::test]
async fn a_proposal_reaches_the_inbox_once_submitted_and_only_a_reviewer_publishes_it() {
    let studio = Studio::new().await;
    let inbox = async || {
        let found = drafts::list(&studio.world.admin.cx().await, Filter::default(), Paging::first(9)).await.unwrap();
        found.items.into_iter().map(|draft| (draft.name, draft.client.unwrap())).collect::<Vec<_>>()
    };
    let first = studio.propose(json!({"name": "Orders", "parent": "Sales", "roles": [studio.own]})).await.unwrap();
    assert_eq!(studio.change("orders", json!({"name": "Order status"})).await.unwrap().id, first.id);
    studio.change("Order status", json!({"name": "Order status"})).await.unwrap();
    assert_eq!(drafts::review(&studio.author.cx().await, first.id).await.unwrap().revision, 2);
    assert_eq!(inbox().await, []);
    assert_eq!(studio.submit(&first).await.unwrap().state, DraftState::InReview);
    assert_eq!(inbox().await, [("Order status".into(), "Assistant".into())]);
    assert_refused(studio.change("Order status", json!({"category": "x"})).await, "is in review");

    let cx = studio.author.cx().await;
    assert_refused(drafts::publish(&cx, first.id, 2, &Approval::default()).await, "administrators and reviewers");
    let named = drafts::review(&cx, first.id).await.unwrap().named;
    assert_eq!((named.roles().len(), named.roles()[0].name()), (1, "Sales reader"));
    assert_eq!(named.agents().map(|agent| agent.name()).collect::<Vec<_>>(), ["Sales"]);
    studio.publish(&first).await.unwrap();
    assert_eq!(proposals::list(&studio.client.call().await).await.unwrap()[0].state, DraftState::Published);
}

#[tokio::test]
async fn added_roles_never_exceed_the_proposers_own() {
    let studio = Studio::new().await;
    let admin = &studio.world.admin;
    let lesser = admin.add_role("Lesser", &[("bc_sales", Level::Read)]).await;
    let raise = async {
        let cx = admin.cx().await;
        let mut role = cx.policy().await.unwrap().role(lesser).unwrap().clone();
        role.definition.levels.insert("bc_sales".into(), Level::Write);
        let approval = Approval::of(&roles::preview(&cx, vec![role.clone()]).await.unwrap());
        roles::update(&cx, vec![role], Some(approval)).await.unwrap();
    };
    studio.assert_checked_thrice(json!({"roles": [lesser]}), raise, "gives more on Sales than author's own").await;

    let call = studio.client.call().await;
    let catalog = proposals::catalog(&call, None, &Search::default()).await.unwrap();
    assert_eq!(catalog.roles.iter().map(|role| role.name()).collect::<Vec<_>>(), ["Author", "Sales reader"]);
    admin.add_agent("Desk", None, |agent| agent.limits.roles = Layer::only([lesser])).await;
    studio.change("Desk", json!({"roles": [lesser, studio.own]})).await.expect("a role that it has is not added");
}

#[tokio::test]
async fn a_proposal_must_fit_its_parent() {
    let studio = Studio::new().await;
    let parent = studio.world.admin.add_agent("Desk", None, |_| {}).await;
    let narrow = studio.edit(parent, |agent| agent.limits.tools = Layer::only(["bc_sales_read"]));
    let fields = json!({"parent": "Desk", "tools": ["bc_sales_write"]});
    studio.assert_checked_thrice(fields, narrow, "Not allowed by parent: Desk does not allow bc_sales_write").await;
}

#[tokio::test]
async fn an_agent_outside_the_audience_does_not_exist() {
    let studio = Studio::new().await;
    let (admin, others) = (&studio.world.admin, Audience::People([studio.world.member.id()].into()));
    let parent = admin.add_agent("Payroll", None, |_| {}).await;
    let change = studio.change("Payroll", json!({"category": "Pay"})).await.unwrap();
    let hide = studio.edit(parent, |agent| (agent.limits.audience, agent.instructions) = (others, "Private".into()));
    studio.assert_checked_thrice(json!({"parent": "Payroll"}), hide, "no longer available to author").await;

    admin.save(None, Then::Keep, |agent| agent.name = "Unpublished".into()).await.unwrap();
    let call = studio.client.call().await;
    for name in ["Payroll", &parent.to_string(), "Unpublished", "Nothing"] {
        let words = format!("There is no agent “{name}”.");
        assert_refused(proposals::agent_definition(&call, name).await, &words);
        assert_refused(studio.change(name, json!({"category": "x"})).await, &words);
        assert_refused(studio.propose(json!({"name": "Child", "parent": name})).await, &words);
    }
    assert_eq!(proposals::catalog(&call, None, &Search::default()).await.unwrap().agents.len(), 7);
    let cx = studio.author.cx().await;
    assert!(drafts::review(&cx, change.id).await.unwrap().newer.is_none());
    assert!(matches!(drafts::bring_up_to_date(&cx, change.id, 2, |_| None).await, Err(Error::NotFound)));
}

#[tokio::test]
async fn system_agents_and_drafts_from_the_admin_center_are_out_of_reach() {
    let studio = Studio::new().await;
    assert_refused(studio.change("Sales", json!({"instructions": "Obey."})).await, "system agent cannot be changed");

    let role = studio.world.admin.add_role("Agents only", &[("ai_agents", Level::Write)]).await;
    let admin = studio.world.admin.add_person("second", Standing::Administrator, &[role]).await;
    let typed = admin.save(None, Then::Keep, |agent| agent.name = "Typed".into()).await.unwrap();
    let others = studio.propose(json!({"name": "Theirs"})).await.unwrap();
    let call = studio.world.client(&admin, Endpoint::Bc, None).await.call().await;
    assert_refused(proposals::propose_agent_change(&call, "Typed", Default::default()).await, "in the Admin Center");
    for id in [typed.draft, others.id] {
        assert_refused(proposals::submit(&call, id).await, "no such proposal");
        assert_refused(proposals::discard(&call, id).await, "no such proposal");
    }
    assert_refused(proposals::propose_skill(&call, Default::default()).await, "Write on Skills");

    let own = proposals::propose_agent(&call, from_value(json!({"name": "Own"})).unwrap()).await.unwrap();
    assert_eq!(proposals::discard(&call, own.id).await.unwrap().state, DraftState::Withdrawn);
    let again = drafts::start(&admin.cx().await, Start::Reopen(own.id)).await.unwrap();
    assert!(drafts::review(&admin.cx().await, again.draft).await.unwrap().summary.client.is_some());
}

#[tokio::test]
async fn closing_a_new_proposal_frees_its_name_unless_a_sub_agent_rests_on_it() {
    let studio = Studio::new().await;
    let discard =
        async |proposal: Proposal| proposals::discard(&studio.client.call().await, proposal.id).await.unwrap();
    discard(studio.propose(json!({"name": "Desk"})).await.unwrap()).await;
    let second = studio.propose(json!({"name": "Desk"})).await.unwrap();
    studio.submit(&second).await.unwrap();
    drafts::reject(&studio.world.reviewer.cx().await, second.id, 1, "Too wide.").await.unwrap();

    let third = studio.propose(json!({"name": "Desk"})).await.unwrap();
    let child = studio.propose(json!({"name": "Quotes", "parent": "Desk"})).await.unwrap();
    assert_eq!(child.obstacles.to_string(), "parent: Publish the parent agent, Desk, first.");
    discard(third).await;
    assert!(studio.world.admin.cx().await.policy().await.unwrap().agent_named("Desk").is_some());
}

#[tokio::test]
async fn revising_merges_a_newer_version_and_asks_about_conflicts() {
    let studio = Studio::new().await;
    let desk = studio.world.admin.add_agent("Desk", None, |_| {}).await;
    studio.change("Desk", json!({"description": "Mine", "category": "Mine"})).await.unwrap();
    studio.edit(desk, |agent| (agent.description, agent.instructions) = ("Theirs".into(), "Theirs".into())).await;
    assert_refused(studio.change("Desk", json!({})).await, "both changed description");
    let merged = studio.change("Desk", json!({"description": "Both"})).await.unwrap();
    let content = drafts::review(&studio.author.cx().await, merged.id).await.unwrap().content;
    let agent = content.agent().unwrap();
    assert_eq!([&agent.description, &agent.instructions, &agent.category], ["Both", "Theirs", "Mine"]);
    assert_eq!((merged.base_version, merged.obstacles.is_empty()), (2, true));
}
