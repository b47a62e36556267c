//! The one indexed query that gives a request its token, grant, session, memberships and policy revisions.
//!
//! Requests that arrive while it runs share the next run. None is answered from a run that began before it arrived,
//! so nothing is ever stale, and a busy server makes far fewer trips to the database than it has calls.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use plure_domain::{
    AgentId, GrantId, TenantId, UserId,
    grant::{Resource, Selection},
};
use sea_orm::{DbBackend, Statement, Value};
use tokio::sync::{mpsc, oneshot};

use crate::{
    Membership,
    store::{Database, FromRow, Row, prelude::*},
};

/// Each size is a prepared statement of its own.
const BATCH_LIMIT: usize = 32;
/// A database that has vanished without closing its connections would otherwise hold every request for good.
const TIMEOUT: Duration = Duration::from_secs(15);

/// Digests. The session's is empty for a request with none.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Wanted {
    pub token: String,
    pub session: String,
}

pub(super) struct Found {
    pub token_expires_at: Millis,
    pub id: GrantId,
    pub user: UserId,
    pub user_name: String,
    pub is_staff: bool,
    pub client: String,
    pub resource: Resource,
    pub tenant: TenantId,
    pub agent: Option<AgentId>,
    pub pinned: bool,
    pub last_used_at: Option<Millis>,
    /// The session's if there is one, else the grant's.
    pub selection: Option<Selection>,
    /// `None` unless the session is this grant's.
    pub session_expires_at: Option<Millis>,
    pub platform_revision: i64,
    /// In the tenants that were consented to.
    pub memberships: Vec<Membership>,
}

type Queued = (Wanted, oneshot::Sender<Option<Arc<Found>>>);

#[derive(Clone)]
pub struct Lookups(mpsc::UnboundedSender<Queued>);

impl Lookups {
    /// It runs until the last clone is dropped.
    pub fn start(db: Database) -> Self {
        let (queue, waiting) = mpsc::unbounded_channel();
        tokio::spawn(run(db, waiting));
        Self(queue)
    }

    /// `None` for a token that is unknown or revoked.
    pub(super) async fn find(&self, wanted: Wanted) -> Result<Option<Arc<Found>>> {
        let (reply, found) = oneshot::channel();
        _ = self.0.send((wanted, reply));
        found.await.map_err(|_| Error::internal("the token could not be looked up"))
    }
}

async fn run(db: Database, mut queue: mpsc::UnboundedReceiver<Queued>) {
    while let Some(arrived) = super::batches::next(&mut queue, BATCH_LIMIT).await {
        let mut waiting = HashMap::<_, Vec<_>>::new();
        arrived.into_iter().for_each(|(wanted, reply)| waiting.entry(wanted).or_default().push(reply));
        let (wanted, replies): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        let mut answers =
            match tokio::time::timeout(TIMEOUT, query(&db, wanted)).await.map_err(Error::internal).flatten() {
                Ok(answers) => answers,
                Err(error) => {
                    tracing::error!(%error, "tokens could not be looked up");
                    // Those behind have waited as long, and would each wait as long again.
                    while queue.try_recv().is_ok() {}
                    continue;
                }
            };
        for (place, replies) in (0..).zip(replies) {
            match answers.remove(&place).transpose().map(|found| found.map(Arc::new)) {
                Ok(found) => replies.into_iter().for_each(|reply| _ = reply.send(found.clone())),
                Err(error) => tracing::error!(%error, "a grant could not be read"),
            }
        }
    }
}

/// By the place of what was wanted. A grant that cannot be read fails only its own requests.
type Answers = BTreeMap<i32, Result<Found>>;

async fn query(db: &Database, wanted: Vec<Wanted>) -> Result<Answers> {
    let mut answers = Answers::new();
    for Line { place, found } in db.quickly(statement(db.reader.get_database_backend(), wanted)).await? {
        let found = match (answers.remove(&place), found) {
            (None, found) => found,
            (Some(Ok(mut earlier)), Ok(found)) => {
                earlier.memberships.extend(found.memberships);
                Ok(earlier)
            }
            (Some(Err(error)), _) | (_, Err(error)) => Err(error),
        };
        answers.insert(place, found);
    }
    Ok(answers)
}

/// For each of `wanted`, a row for each tenant that was consented to.
fn statement(backend: DbBackend, wanted: Vec<Wanted>) -> Statement {
    let places = (0..wanted.len()).map(|place| format!("({place}, ${}, ${})", 2 * place + 1, 2 * place + 2));
    let text = format!(
        "SELECT w.column1 AS place, a.expires_at, g.id AS grant_id, g.user_id, g.client_name, g.resource, \
            g.tenant_id, g.agent_id, g.pinned, g.last_used_at, u.name AS user_name, u.is_staff, \
            CASE WHEN s.id_hash IS NULL THEN g.selection ELSE s.selection END AS selection, \
            s.expires_at AS session_expires_at, p.revision AS platform_revision, m.standing, \
            t.id, t.slug, t.name AS tenant_name, t.is_sample, t.suspension, t.two_person, t.revision, \
            t.memory_revision \
        FROM (VALUES {}) w JOIN access_tokens a ON a.hash = w.column2 \
        JOIN grants g ON g.id = a.grant_id JOIN users u ON u.id = g.user_id CROSS JOIN platform p \
        LEFT JOIN mcp_sessions s ON s.id_hash = w.column3 AND s.grant_id = g.id \
        LEFT JOIN grant_tenants c ON c.grant_id = g.id \
        LEFT JOIN memberships m ON m.tenant_id = c.tenant_id AND m.user_id = g.user_id AND m.active \
        LEFT JOIN tenants t ON t.id = m.tenant_id \
        WHERE g.revoked_at IS NULL",
        places.collect::<Vec<_>>().join(", ")
    );
    let values = wanted.into_iter().flat_map(|Wanted { token, session }| [token, session].map(Value::from));
    Statement::from_sql_and_values(backend, text, values)
}

/// A grant with one of its memberships.
struct Line {
    place: i32,
    found: Result<Found>,
}

impl FromRow for Line {
    fn of(row: &impl Row) -> Result<Self> {
        Ok(Self { place: row.column("place")?, found: found(row) })
    }
}

fn found(row: &impl Row) -> Result<Found> {
    Ok(Found {
        token_expires_at: row.column("expires_at")?,
        id: GrantId(row.column("grant_id")?),
        user: UserId(row.column("user_id")?),
        user_name: row.column("user_name")?,
        is_staff: row.column("is_staff")?,
        client: row.column("client_name")?,
        resource: row.column::<Key<_>>("resource")?.0,
        tenant: TenantId(row.column("tenant_id")?),
        agent: row.column::<Option<_>>("agent_id")?.map(AgentId),
        pinned: row.column("pinned")?,
        last_used_at: row.column("last_used_at")?,
        selection: row.column::<Option<Json<_>>>("selection")?.map(|json| json.0),
        session_expires_at: row.column("session_expires_at")?,
        platform_revision: row.column("platform_revision")?,
        memberships: Vec::from_iter(Membership::of_row(row)?),
    })
}
