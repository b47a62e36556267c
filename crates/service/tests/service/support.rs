//! A migrated database of its own for each test, with two sample tenants.

use plure_domain::{
    AgentId, Problems, RoleId, UserId,
    agent::Definition,
    area::{Endpoint, Level},
    draft::Subject,
    people::Standing,
    role::RoleDefinition,
    tenant::NewTenant,
};
use plure_service::{
    Account, Approval, Clock, Error, Location, OpContext, Result, Service,
    drafts::{self, Edit, Saved, Then},
    random_token, roles,
    sample::{self, SamplePerson},
};
use sea_orm::{ConnectionTrait, DatabaseConnection};

pub const KEY: [u8; 32] = [7; 32];

pub struct Installation {
    pub service: Service,
    pub clock: Clock,
    url: String,
    _folder: tempfile::TempDir,
}

impl Installation {
    pub async fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (location, url) = match std::env::var("PLURE_TEST_POSTGRES_URL") {
            Ok(server) => {
                let name = format!("test_{}", random_token());
                let admin = sea_orm::Database::connect(format!("{server}/postgres")).await.unwrap();
                admin.execute_unprepared(&format!("CREATE DATABASE {name}")).await.unwrap();
                admin.close().await.unwrap();
                (Location::Postgres(format!("{server}/{name}").into()), format!("{server}/{name}"))
            }
            Err(_) => {
                let path = folder.path().join("plure.db");
                (Location::Sqlite(path.clone()), format!("sqlite://{}", path.display()))
            }
        };
        let clock = Clock::default();
        Self {
            service: Service::open(&location, clock.clone(), &KEY.into()).await.unwrap(),
            clock,
            url,
            _folder: folder,
        }
    }

    pub fn location(&self) -> Location {
        match self.url.strip_prefix("sqlite://") {
            Some(path) => Location::Sqlite(path.into()),
            None => Location::Postgres(self.url.clone().into()),
        }
    }

    /// Another process on the same database.
    pub async fn replica(&self) -> Service {
        Service::open(&self.location(), self.clock.clone(), &KEY.into()).await.unwrap()
    }

    /// A connection that goes round the service, to look at rows or to tamper with them.
    pub async fn raw(&self) -> DatabaseConnection {
        sea_orm::Database::connect(&self.url).await.unwrap()
    }

    pub async fn tenant(&self, slug: &str) -> Caller {
        let tenant = NewTenant { name: slug.to_owned(), slug: String::new() };
        let administrator = sample_person(&format!("admin@{slug}.example"), Standing::Administrator);
        let cx = sample::create_tenant(&self.service, tenant, administrator).await.unwrap();
        Caller(cx.clone(), sample::account_of(&cx, cx.user()).await.unwrap())
    }
}

fn sample_person(email: &str, standing: Standing) -> SamplePerson {
    SamplePerson {
        name: email.split('@').next().unwrap().to_owned(),
        email: email.to_owned(),
        standing,
        ..Default::default()
    }
}

pub struct World {
    pub installation: Installation,
    pub admin: Caller,
    pub reviewer: Caller,
    pub member: Caller,
    /// The administrator of another tenant.
    pub outsider: Caller,
}

impl World {
    pub async fn new() -> Self {
        let installation = Installation::empty().await;
        let (admin, outsider) = (installation.tenant("contoso").await, installation.tenant("fabrikam").await);
        let reviewer = admin.add_person("reviewer", Standing::Reviewer, &[]).await;
        let member = admin.add_person("member", Standing::Member, &[]).await;
        Self { installation, admin, reviewer, member, outsider }
    }
}

/// Someone in a tenant.
#[derive(Clone)]
pub struct Caller(OpContext, Account);

impl Caller {
    /// The context of a new request.
    pub async fn cx(&self) -> OpContext {
        self.0.refreshed().await.unwrap()
    }

    /// As it was when they joined.
    pub fn account(&self) -> &Account {
        &self.1
    }

    pub fn id(&self) -> UserId {
        self.0.user()
    }

    pub async fn add_person(&self, name: &str, standing: Standing, roles: &[RoleId]) -> Caller {
        let (cx, slug) = (self.cx().await, &self.0.tenant().slug);
        let person = SamplePerson {
            roles: roles.iter().copied().collect(),
            ..sample_person(&format!("{name}@{slug}.example"), standing)
        };
        let id = sample::add_people(&cx, vec![person]).await.unwrap()[0];
        let account = sample::account_of(&cx, id).await.unwrap();
        Caller(account.enter(slug).unwrap(), account)
    }

    /// A Business Central role.
    pub async fn add_role(&self, name: &str, levels: &[(&str, Level)]) -> RoleId {
        let mut role = RoleDefinition::starting(name, Endpoint::Bc);
        role.levels.extend(levels.iter().map(|(area, level)| (area.to_string(), *level)));
        roles::create(&self.cx().await, role).await.unwrap()
    }

    /// Saves a draft of `agent`, or of a new one, from a tab that has just been opened.
    pub async fn save(&self, agent: Option<AgentId>, then: Then, edit: impl FnOnce(&mut Definition)) -> Result<Saved> {
        let cx = self.cx().await;
        let (mut definition, mut of) = (Definition::default(), None);
        if let Some(subject) = agent.map(Subject::Agent) {
            let editing = drafts::open_for_editing(&cx, subject).await?;
            (definition, of) = (editing.content.agent().unwrap().clone(), Some((subject, editing.seen)));
        }
        edit(&mut definition);
        drafts::save(&cx, Edit { of, content: definition.into(), then }).await
    }

    /// Reads a draft's review page and agrees to what it shows.
    pub async fn approve(&self, saved: Saved) -> Result<i32> {
        let cx = self.cx().await;
        let review = drafts::review(&cx, saved.draft).await?;
        let approval = review.diff.as_deref().map(Approval::of).unwrap_or_default();
        Ok(drafts::publish(&cx, saved.draft, review.revision, &approval).await?.1)
    }

    /// Creates and publishes an agent.
    pub async fn add_agent(&self, name: &str, parent: Option<AgentId>, edit: impl FnOnce(&mut Definition)) -> AgentId {
        let named = |definition: &mut Definition| {
            (definition.name, definition.parent) = (name.to_owned(), parent);
            edit(definition);
        };
        let saved = self.save(None, Then::Keep, named).await.unwrap();
        self.approve(saved).await.unwrap();
        AgentId(saved.subject.id())
    }
}

/// The problems with which an operation was refused.
#[track_caller]
pub fn problems<T>(result: Result<T>) -> Problems {
    match result {
        Err(Error::Invalid(problems)) => problems,
        Err(other) => panic!("expected a refusal of the input, got {other:?}"),
        Ok(_) => panic!("expected a refusal"),
    }
}
