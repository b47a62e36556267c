//! Memory as a model uses it: what is shared and its user's own, and never an administrator's entry to change.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use plure_domain::{
    Keyed, MemoryId, Problems, TenantId,
    area::{Area, Endpoint, Level, MEMORY},
    audit::Action,
    memory::{Entry, Kind, MemoryArea, QUERY_LIMIT, Scope, Source},
    msg,
    people::Standing,
};

use super::{
    Record,
    index::{Index, Recalled},
    ledger::Ledger,
    live,
};
use crate::{
    calls::CallContext,
    store::{memory_entry, prelude::*},
};

const DIGEST_ENTRIES: usize = 8;
/// Bytes of content. The best entry is given whatever its size.
const DIGEST_SIZE: usize = 4_000;

/// Each tenant's index, with the memory revision that it is at least as new as.
///
/// A call reads the revision in force with its token, so no replica answers from a stale index.
#[derive(Default)]
pub struct Indexes(Mutex<HashMap<TenantId, Arc<tokio::sync::Mutex<Built>>>>);

type Built = Option<(i64, Arc<Index>)>;

async fn index(cx: &OpContext) -> Result<Arc<Index>> {
    let (tenant, revision) = (cx.tenant().id, cx.memory_revision());
    let slot = cx.service.memories.0.lock().entry(tenant).or_default().clone();
    // Held while it is rebuilt, so that calls which find it stale together rebuild it once.
    let mut built = slot.lock().await;
    let earlier = match &*built {
        Some((at, index)) if *at >= revision => return Ok(index.clone()),
        stale => stale.as_ref().map(|(_, index)| index.clone()).unwrap_or_default(),
    };
    let index = read_index(cx, earlier).await?;
    Ok(built.insert((revision, Arc::new(index))).1.clone())
}

struct Stamp {
    id: MemoryId,
    revision: i32,
    uses: i64,
}

impl store::FromRow for Stamp {
    fn of(row: &impl store::Row) -> Result<Self> {
        Ok(Self { id: MemoryId(row.column("id")?), revision: row.column("revision")?, uses: row.column("use_count")? })
    }
}

/// Entries that have not changed since `earlier` are not read again.
async fn read_index(cx: &OpContext, earlier: Arc<Index>) -> Result<Index> {
    use memory_entry::Column::{Disabled, Id, Revision, UseCount};
    let (db, enabled) = (&cx.service.db, live(cx.tenant().id).filter(Disabled.eq(false)));
    let stamps =
        enabled.clone().select_only().columns([Id, Revision, UseCount]).build(db.reader.get_database_backend());
    let (known, mut kept, mut changed) = (earlier.by_revision(), Vec::new(), Vec::new());
    for Stamp { id, revision, uses } in db.quickly(stamps).await? {
        match known.get(&(id, revision)) {
            Some(&entry) => kept.push((entry.clone(), uses)),
            None => changed.push(id),
        }
    }
    // A change between the two reads raises the revision, so the next call reads again.
    let rows = if changed.is_empty() { Vec::new() } else { enabled.filter(Id.is_in(changed)).all(&db.reader).await? };
    tokio::task::spawn_blocking(move || Index::new(kept, &rows)).await.map_err(Error::internal)
}

pub struct Digest {
    /// The most relevant first.
    pub entries: Vec<Arc<Recalled>>,
    /// How many more match.
    pub left_out: usize,
}

/// Counts no use: a client may read this unasked, in every conversation.
pub async fn digest(call: &CallContext, query: &str) -> Result<Digest> {
    call.decide("plure_recall")?;
    let (user, endpoint) = (call.op().user(), call.endpoint());
    let is_for_caller = |entry: &Entry| entry.area.counts_on(endpoint) && entry.owner.is_none_or(|owner| owner == user);
    let (mut entries, total) = index(call.op()).await?.search(query, DIGEST_ENTRIES, is_for_caller);
    let mut size = 0;
    entries.retain(|each| {
        let is_first = size == 0;
        size += each.entry.content.len();
        is_first || size <= DIGEST_SIZE
    });
    Ok(Digest { left_out: total - entries.len(), entries })
}

/// The use counts rise when the call is recorded.
pub async fn recall(call: &CallContext, mut query: String) -> Result<Digest> {
    let mut problems = Problems::default();
    problems.check_text("query", &mut query, QUERY_LIMIT);
    problems.or_ok()?;
    let digest = digest(call, &query).await?;
    call.count_uses(digest.entries.iter().map(|each| each.id));
    Ok(digest)
}

#[derive(Clone, Debug, Default)]
pub struct Remember {
    pub key: String,
    pub content: String,
    pub kind: Kind,
    /// Without one, the endpoint's own.
    pub area: Option<MemoryArea>,
    /// Without one, personal.
    pub scope: Option<Scope>,
    /// Without any, an entry keeps those that it has.
    pub tags: Option<Vec<String>>,
}

/// Returns the entry, and whether it replaced one.
pub async fn remember(call: &CallContext, note: Remember) -> Result<(Entry, bool)> {
    call.decide("plure_remember")?;
    let Remember { key, content, kind, area, scope, tags } = note;
    let area = area.unwrap_or(MemoryArea::of(call.endpoint()));
    check_area(call, area)?;
    let owner = (scope != Some(Scope::Tenant)).then_some(call.op().user());
    let mut entry = Entry { key, content, kind, area, owner, tags: tags.clone().unwrap_or_default(), disabled: false };
    entry.tidy().or_ok()?;

    let mut ledger = Ledger::open_at(call.op(), Standing::Member, &entry.key).await?;
    let old = ledger.twin(&entry).cloned();
    let replaces = old.is_some();
    if let Some(old) = old {
        check_is_models(&old)?;
        if tags.is_none() {
            entry.tags.clone_from(&old.tags.0);
        }
        let record = Record { entry: entry.clone(), ..old.record() };
        ledger.replace(old, record, Action::MemoryChanged).await?;
    } else {
        let added = ledger.add(Record { source: Source::Model, ..entry.clone().into() }, Action::MemoryAdded).await;
        // The entry is tidy and has no twin, so only a limit can refuse it, and no argument is at fault.
        added.map_err(|error| match error {
            Error::Invalid(mut problems) => Error::TooMany(problems.0.swap_remove(0).message),
            other => other,
        })?;
    }
    ledger.commit().await.map(|()| (entry, replaces))
}

/// What is left out of `area` and `scope` matches all that the caller recalls, as long as that is one entry.
pub async fn forget(call: &CallContext, key: &str, area: Option<MemoryArea>, scope: Option<Scope>) -> Result<Entry> {
    call.decide("plure_forget")?;
    area.map_or(Ok(()), |area| check_area(call, area))?;
    let mut ledger = Ledger::open_at(call.op(), Standing::Member, key).await?;
    let is_meant = |row: &&memory_entry::Model| {
        row.owner_id.is_none_or(|owner| owner == call.op().user())
            && area.map_or(row.area.0.counts_on(call.endpoint()), |area| area == row.area.0)
            && scope.is_none_or(|scope| scope == row.entry().scope())
    };
    let found: Vec<_> = ledger.entries().filter(is_meant).cloned().collect();
    let old = match <[_; 1]>::try_from(found) {
        Ok([old]) => old,
        Err(found) if found.is_empty() => {
            let message =
                msg!("No shared entry and none of the user's has this key. For anyone else's, ask an administrator.");
            return Err(Error::invalid("key", message));
        }
        Err(found) => {
            let place = |row: &memory_entry::Model| format!("{}/{}", row.area.0.key(), row.entry().scope().key());
            let places = found.iter().map(place).collect::<std::collections::BTreeSet<_>>();
            let places = Vec::from_iter(places).join(", ");
            return Err(Error::refused(msg!(
                "Several entries have this key. Give an area and a scope: {places}.",
                places = places
            )));
        }
    };
    check_is_models(&old)?;
    let entry = old.entry();
    ledger.delete(old).await?;
    ledger.commit().await.map(|()| entry)
}

fn check_is_models(row: &memory_entry::Model) -> Result<()> {
    let message = match (row.disabled, row.source.0) {
        (false, Source::Model) => return Ok(()),
        (true, _) => msg!("An administrator has disabled “{key}”. Ask an administrator to change it.", key = &row.key),
        _ => msg!("An administrator wrote “{key}”. Ask an administrator to change it.", key = &row.key),
    };
    Err(Error::Forbidden(message))
}

/// Roles give `Memory` by endpoint, so another endpoint's own area takes Write there too.
fn check_area(call: &CallContext, area: MemoryArea) -> Result<()> {
    let may_write = |endpoint: Endpoint| {
        let level = |memory| call.policy().catalog.level(call.access().allowed(), endpoint, memory);
        area == MemoryArea::of(endpoint) && Area::find(MEMORY).map(level) == Some(Level::Write)
    };
    if area.counts_on(call.endpoint()) || Endpoint::ALL.iter().copied().any(may_write) {
        return Ok(());
    }
    Err(Error::invalid("area", msg!("This caller may not write to the memory of {area}.", area = area.label())))
}
