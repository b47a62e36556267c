//! A batch of calls as one transaction: their selections, their use counts and their rows.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use plure_domain::{MemoryId, TenantId};
use sea_orm::{DbBackend, ExprTrait, Statement};

use super::writer::Waiting;
use crate::{
    audit::Head,
    store::{Database, audit_row, grant, mcp_session, memory_entry, prelude::*},
};

/// A database that has vanished without closing its connections would otherwise hold the one writer for good.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Committer {
    db: Database,
    backend: DbBackend,
    /// Where each chain ended after our last commit. It is a guess, which the database checks.
    heads: HashMap<TenantId, Head>,
    /// For the last commit.
    used_pool: bool,
}

impl Committer {
    pub fn new(db: Database) -> Self {
        Self { backend: db.writer.get_database_backend(), db, heads: HashMap::new(), used_pool: false }
    }

    pub fn has_direct_way(&self) -> bool {
        self.db.direct.is_some()
    }

    /// The quick way, which blocks. After `None` nothing is written, and [`Self::commit`] has to do it.
    pub fn commit_directly(&mut self, batch: &[Waiting]) -> Option<()> {
        let (started, direct) = (Instant::now(), self.db.direct.as_ref()?);
        // SQLite's lock has no queue, so other writers would wait for a gap. Our own use of the pool ends a moment late.
        if !std::mem::take(&mut self.used_pool) && self.db.writer.get_sqlite_connection_pool().num_idle() == 0 {
            return None;
        }
        let mut statements = self.effects(batch);
        for (tenant, rows) in chains(batch) {
            statements.extend(self.heads.get_mut(&tenant)?.append_blindly(rows)?);
        }
        direct.write(&statements).map(|()| measure(batch, started))
    }

    pub async fn commit(&mut self, batch: &[Waiting]) -> Result<()> {
        let started = Instant::now();
        self.used_pool = true;
        tokio::time::timeout(TIMEOUT, self.write_under_lock(batch)).await.map_err(Error::internal)??;
        measure(batch, started);
        Ok(())
    }

    async fn write_under_lock(&mut self, batch: &[Waiting]) -> Result<()> {
        let db = self.db.write().await?;
        for statement in self.effects(batch) {
            db.execute_raw(statement).await?;
        }
        // Heads are locked last, and in the order of their ids.
        for (tenant, rows) in chains(batch) {
            let mut head = Head::lock(&db, tenant).await?;
            head.append(&db, rows).await?;
            self.heads.insert(tenant, head);
        }
        Ok(db.commit().await?)
    }

    fn effects(&self, batch: &[Waiting]) -> Vec<Statement> {
        let selections = batch.iter().filter_map(|waiting| storing_selection(waiting, self.backend));
        selections.chain(counting_uses(batch, self.backend)).collect()
    }
}

fn measure(batch: &[Waiting], started: Instant) {
    metrics::histogram!("plure_audit_commit_duration_seconds").record(started.elapsed());
    for alike in batch.chunk_by(|a, b| (&a.row.action, &a.row.outcome) == (&b.row.action, &b.row.outcome)) {
        let audit_row::Model { action, outcome, .. } = &alike[0].row;
        metrics::counter!("plure_calls_total", "action" => action.clone(), "outcome" => outcome.clone())
            .increment(alike.len() as u64);
    }
}

fn chains(batch: &[Waiting]) -> BTreeMap<TenantId, Vec<audit_row::Model>> {
    let mut chains = BTreeMap::<_, Vec<_>>::new();
    batch.iter().for_each(|waiting| chains.entry(waiting.row.tenant_id).or_default().push(waiting.row.clone()));
    chains
}

/// With the session where there is one, else with the grant.
fn storing_selection(Waiting { grant, session, effects, .. }: &Waiting, backend: DbBackend) -> Option<Statement> {
    let selection = Expr::value(Json(effects.selection.clone()?));
    Some(if let Some(id_hash) = session {
        let session = mcp_session::Entity::update_many().filter(mcp_session::Column::IdHash.eq(id_hash));
        session.col_expr(mcp_session::Column::Selection, selection).build(backend)
    } else {
        let grant = grant::Entity::update_many().filter(grant::Column::Id.eq(*grant));
        grant.col_expr(grant::Column::Selection, selection).build(backend)
    })
}

/// One statement for all the entries that were recalled equally often.
fn counting_uses(batch: &[Waiting], backend: DbBackend) -> impl Iterator<Item = Statement> {
    use memory_entry::Column::{Id, LastUsedAt, UseCount};
    let (mut uses, mut by_uses) = (BTreeMap::<MemoryId, i64>::new(), BTreeMap::<_, Vec<_>>::new());
    batch.iter().flat_map(|waiting| &waiting.effects.recalled).for_each(|id| *uses.entry(*id).or_default() += 1);
    uses.into_iter().for_each(|(id, uses)| by_uses.entry(uses).or_default().push(id));
    let now = batch.iter().map(|waiting| waiting.row.at).max();
    by_uses.into_iter().map(move |(uses, ids)| {
        let used = memory_entry::Entity::update_many().filter(Id.is_in(ids)).col_expr(LastUsedAt, Expr::value(now));
        used.col_expr(UseCount, Expr::col(UseCount).add(uses)).build(backend)
    })
}
