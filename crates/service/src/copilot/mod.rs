//! An agent in Microsoft 365 Copilot: a package for each endpoint, and the OAuth client that belongs to it.
//!
//! A package is only a description, which anyone could edit. What binds is its client: see [`pin_of`].

mod contents;

use plure_domain::{
    AgentId, Keyed, Problems,
    agent::Agent,
    area::Endpoint,
    audit::{Action, ObjectKind},
    grant::{CopilotTools, NAME_LIMIT, Registration},
    msg,
    people::Standing,
    policy::Policy,
    writes::Mandate,
};
use serde_json::{Value, json};

use self::contents::Contents;
use crate::{
    calls::{self, Behalf, Caller},
    grants::{self, Revocation},
    oauth::clients::{Credentials, Metadata},
    secrets::{digest, random_token},
    store::{
        client,
        copilot_package::{ActiveModel, Column, Entity, Model},
        grant,
        prelude::*,
    },
};

pub const REDIRECT: &str = "https://teams.microsoft.com/api/platform/v1.0/oAuthRedirect";
const CLIENT_NAME: &str = "Microsoft 365 Copilot";
const REGISTRATION_ID_LIMIT: usize = 500;

/// Which package.
#[derive(Clone, Copy, Debug)]
pub struct Of {
    pub agent: AgentId,
    pub endpoint: Endpoint,
}

/// What a package says of this server.
pub struct Server<'a> {
    pub public_url: &'a str,
    /// The most that the agent allows on the endpoint, each as in the result of `tools/list`.
    pub tools: &'a [Value],
}

pub struct Package {
    pub client_id: String,
    pub registration_id: String,
    pub tools: CopilotTools,
    pub downloaded_at: Option<Millis>,
    /// Whether a download would now say something else than the last one did.
    pub is_outdated: bool,
    pub people_connected: u64,
}

pub struct Archive {
    pub file_name: String,
    pub bytes: Vec<u8>,
}

fn published(policy: &Policy, id: AgentId) -> Result<&Agent> {
    let agent = policy.agent(id).ok_or(Error::NotFound)?;
    let unpublished = || Error::Forbidden(msg!("Publish {name} first. A draft has no package.", name = agent.name()));
    agent.is_published().then_some(agent).ok_or_else(unpublished)
}

fn of_agent(cx: &OpContext, agent: AgentId) -> sea_orm::Select<Entity> {
    Entity::find().filter(Column::TenantId.eq(cx.tenant().id)).filter(Column::AgentId.eq(agent))
}

async fn find(cx: &OpContext, db: &impl ConnectionTrait, of: Of) -> Result<Option<Model>> {
    Ok(of_agent(cx, of.agent).filter(Column::Endpoint.eq(Key(of.endpoint))).one(db).await?)
}

async fn begin(cx: &OpContext, of: Of) -> Result<(Transaction, Agent, Option<Model>)> {
    let tx = cx.begin(Standing::Administrator).await?;
    let agent = published(&*tx.policy().await?, of.agent)?.clone();
    let row = find(cx, &tx.db, of).await?;
    Ok((tx, agent, row))
}

fn event(action: Action, agent: &Agent, of: Of) -> Event {
    Event::new(action, ObjectKind::Agent, agent.id.0, agent.name()).detail("endpoint", of.endpoint)
}

fn contents<'a>(cx: &'a OpContext, agent: &'a Agent, row: &'a Model, server: &'a Server<'a>) -> Contents<'a> {
    Contents { agent, tenant_name: &cx.tenant().name, package: row, server }
}

/// Those for which `agent` has a package.
pub async fn endpoints(cx: &OpContext, agent: AgentId) -> Result<Vec<Endpoint>> {
    let db = cx.read(Standing::Administrator)?;
    published(&*cx.policy().await?, agent)?;
    let mut endpoints: Vec<_> = of_agent(cx, agent).all(db).await?.iter().map(|row| row.endpoint.0).collect();
    endpoints.sort();
    Ok(endpoints)
}

/// The administrator as the package's client would bring them, for listing its tools.
pub async fn caller(cx: &OpContext, of: Of) -> Result<Caller> {
    cx.require(Standing::Administrator)?;
    let behalf = Behalf {
        user: cx.user,
        tenant: cx.tenant().id,
        resource: of.endpoint.into(),
        agent: Some(of.agent),
        pin: Some(of.agent),
        client: CLIENT_NAME.to_owned(),
        mandate: Mandate::Interactive,
        run: None,
    };
    calls::on_behalf(&cx.service, behalf).await?.ok_or(Error::NotFound)
}

pub async fn get(cx: &OpContext, of: Of, server: &Server<'_>) -> Result<Option<Package>> {
    let (db, policy) = (cx.read(Standing::Administrator)?, cx.policy().await?);
    let (agent, Some(row)) = (published(&policy, of.agent)?, find(cx, db, of).await?) else { return Ok(None) };
    let theirs = grant::Entity::find().filter(grant::Column::ClientId.eq(&row.client_id));
    let people = theirs.filter(grants::live(cx.now())).select_only().column(grant::Column::UserId).distinct();
    Ok(Some(Package {
        is_outdated: row.digest.as_ref().is_some_and(|last| *last != contents(cx, agent, &row, server).digest()),
        people_connected: people.count(db).await?,
        client_id: row.client_id,
        registration_id: row.registration_id,
        tools: row.tools.0,
        downloaded_at: row.downloaded_at,
    }))
}

/// Makes the package's client, whose secret cannot be read again.
pub async fn create(cx: &OpContext, of: Of) -> Result<Credentials> {
    let (tx, agent, existing) = begin(cx, of).await?;
    if existing.is_some() {
        return Err(Error::refused(msg!("It already has its client. If the secret is lost, make a new one.")));
    }
    let name = contents::line(&format!("{CLIENT_NAME} ({})", agent.name()), NAME_LIMIT);
    let metadata = Metadata { client_name: Some(name), redirect_uris: vec![REDIRECT.to_owned()], ..Default::default() };
    let credentials = Credentials::generate(true);
    let client = metadata.to_row(Registration::Copilot, &credentials, tx.now)?;
    insert(&tx.db, client::Model { tenant_id: Some(tx.tenant.id), expires_at: None, ..client }).await?;
    let row = Model {
        id: uuid::Uuid::now_v7(),
        tenant_id: tx.tenant.id,
        agent_id: agent.id,
        endpoint: Key(of.endpoint),
        client_id: credentials.id.clone(),
        tools: Key::default(),
        registration_id: String::new(),
        downloads: 0,
        downloaded_at: None,
        digest: None,
    };
    insert(&tx.db, row).await?;
    tx.commit_with(event(Action::CopilotSetUp, &agent, of)).await.map(|()| credentials)
}

/// The old secret stops working. Grants stay, and go on once Microsoft has the new one.
pub async fn replace_secret(cx: &OpContext, of: Of) -> Result<Credentials> {
    let (tx, agent, row) = begin(cx, of).await?;
    let (id, secret) = (row.ok_or(Error::NotFound)?.client_id, random_token());
    let client =
        client::ActiveModel { id: Set(id.clone()), secret_hash: Set(Some(digest(&secret))), ..Default::default() };
    client.update(&tx.db).await?;
    tx.commit_with(event(Action::CopilotSecretReplaced, &agent, of)).await?;
    Ok(Credentials { id, secret: Some(secret) })
}

/// Removes the client too, and revokes every grant to it.
pub async fn remove(cx: &OpContext, of: Of) -> Result<()> {
    let (tx, agent, row) = begin(cx, of).await?;
    let id = row.ok_or(Error::NotFound)?.client_id;
    client::Entity::delete_by_id(&id).exec(&tx.db).await?;
    Revocation::within(&tx).apply(&tx.db, Condition::all().add(grant::Column::ClientId.eq(id))).await?;
    tx.commit_with(event(Action::CopilotRemoved, &agent, of)).await
}

/// Each download has a higher version than the last, since Microsoft takes no update without one.
pub async fn download(
    cx: &OpContext,
    of: Of,
    server: &Server<'_>,
    mut registration_id: String,
    tools: CopilotTools,
) -> Result<Archive> {
    let (tx, agent, row) = begin(cx, of).await?;
    let (row, mut problems) = (row.ok_or(Error::NotFound)?, Problems::default());
    problems.check_name("registration_id", &mut registration_id, REGISTRATION_ID_LIMIT);
    if registration_id == row.client_id || !registration_id.bytes().all(|byte| byte.is_ascii_graphic()) {
        let advice =
            msg!("This is not Microsoft's registration ID. Its portal shows that once you save the registration.");
        problems.add("registration_id", advice);
    }
    problems.or_ok()?;

    let row = Model { registration_id, tools: Key(tools), downloads: row.downloads + 1, ..row };
    let contents = contents(cx, &agent, &row, server);
    let (archive, digest) = (contents.archive()?, Some(contents.digest()));
    let event = event(Action::CopilotDownloaded, &agent, of);
    let event = event.change((), json!({"version": contents.version(), "tools": tools.label().to_string()}));
    ActiveModel::from(Model { digest, downloaded_at: Some(tx.now), ..row }).reset_all().update(&tx.db).await?;
    tx.commit_with(event).await.map(|()| archive)
}

/// What every grant to a package's client is pinned to, whatever is asked for or posted at consent.
/// `None` once the agent has been emptied from the trash.
pub(crate) async fn pin_of(db: &impl ConnectionTrait, client: &str) -> Result<Option<Of>> {
    let row = Entity::find().filter(Column::ClientId.eq(client)).one(db).await?;
    Ok(row.map(|row| Of { agent: row.agent_id, endpoint: row.endpoint.0 }))
}

/// Removes the clients whose agents are gone for good. Nobody could authorize one any more.
pub(crate) async fn purge_orphans(db: &impl ConnectionTrait) -> Result<()> {
    let in_use = Entity::find().select_only().column(Column::ClientId).into_query();
    let ours = client::Entity::delete_many().filter(client::Column::Registration.eq(Key(Registration::Copilot)));
    ours.filter(client::Column::Id.not_in_subquery(in_use)).exec(db).await?;
    Ok(())
}
