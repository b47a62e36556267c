//! Adding, editing, and the actions that take several entries at once.

use plure_domain::{
    MemoryId, Problems,
    audit::Action,
    keyed,
    memory::{ENTRIES_LIMIT, Entry, Source},
    msg,
    people::Standing,
};

use super::{Record, find, find_all, ledger::Ledger};
use crate::store::prelude::*;

keyed! {
    pub enum Bulk {
        Disable = "disable" => msg!("Disable"),
        Enable = "enable" => msg!("Enable"),
        Share = "share" => msg!("Make shared"),
        Delete = "delete" => msg!("Delete"),
        Restore = "restore" => msg!("Restore"),
    }
}

pub async fn add(cx: &OpContext, entry: Entry) -> Result<MemoryId> {
    Ok(add_all(cx, vec![entry.into()]).await?[0])
}

/// Adds all of `records` or none.
pub async fn add_all(cx: &OpContext, records: Vec<Record>) -> Result<Vec<MemoryId>> {
    let (mut ledger, mut ids) = (Ledger::open(cx, Standing::Administrator).await?, Vec::new());
    for record in records {
        ids.push(ledger.add(record, Action::MemoryAdded).await?);
    }
    ledger.commit().await.map(|()| ids)
}

/// `seen` is the revision that was shown. Rewriting a model's content makes the entry an administrator's.
pub async fn update(cx: &OpContext, id: MemoryId, seen: i32, mut entry: Entry) -> Result<()> {
    let mut ledger = Ledger::open(cx, Standing::Administrator).await?;
    let old = find(&ledger.tx, id).await?;
    entry.tidy().or_ok()?;
    if old.deleted_at.is_some() || (old.revision != seen && entry != old.entry()) {
        return Err(Error::stale());
    }
    let source = if entry.content == old.content { old.source.0 } else { Source::Administrator };
    let record = Record { entry, source, ..old.record() };
    ledger.replace(old, record, Action::MemoryChanged).await?;
    ledger.commit().await
}

/// Does it to all of `ids` or to none, and says how many were not so already. Anyone may delete their own entries.
pub async fn apply(cx: &OpContext, bulk: Bulk, ids: &[MemoryId]) -> Result<usize> {
    let standing = if bulk == Bulk::Delete { Standing::Member } else { Standing::Administrator };
    let mut ledger = Ledger::open(cx, standing).await?;
    if !(1..=ENTRIES_LIMIT).contains(&ids.len()) {
        return Err(Error::refused(msg!("Tick the entries first, up to {limit} of them.", limit = ENTRIES_LIMIT)));
    }
    let mut count = 0;
    for old in find_all(&ledger.tx, ids).await? {
        let (key, mut record) = (old.key.clone(), old.record());
        let entry = &mut record.entry;
        let action = match (bulk, old.deleted_at) {
            (Bulk::Restore, Some(_)) => Action::MemoryRestored,
            (Bulk::Delete, None) => Action::MemoryDeleted,
            (Bulk::Disable, None) if !entry.disabled => Action::MemoryDisabled,
            (Bulk::Enable, None) if entry.disabled => Action::MemoryEnabled,
            (Bulk::Share, None) if entry.owner.is_some() => Action::MemoryShared,
            _ => continue,
        };
        match bulk {
            Bulk::Disable | Bulk::Enable => entry.disabled = bulk == Bulk::Disable,
            Bulk::Share => entry.owner = None,
            Bulk::Delete | Bulk::Restore => {}
        }
        let done = match bulk {
            Bulk::Delete => ledger.delete(old).await,
            _ => ledger.replace(old, record, action).await,
        };
        done.map_err(|error| naming(&key, error))?;
        count += 1;
    }
    ledger.commit().await.map(|()| count)
}

/// Where there is no form with the entry's fields, a refusal says which entry it concerns.
pub(super) fn naming(key: &str, error: Error) -> Error {
    let Error::Invalid(problems) = error else { return error };
    let mut named = Problems::default();
    for problem in problems.0 {
        named.add("", msg!("Nothing was changed, because of “{key}”. {cause}", key = key, cause = problem.message));
    }
    named.into()
}
