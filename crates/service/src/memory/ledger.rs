//! The one way to write an entry. It holds the tenant's row, so the limits and unique keys survive any race.

use std::{collections::HashMap, sync::Arc};

use plure_domain::{
    MemoryId, Problems, UserId,
    audit::{Action, ObjectKind},
    memory::{ENTRIES_LIMIT, Entry, MemoryArea, PERSONAL_LIMIT},
    msg,
    people::Standing,
    policy::Policy,
    text::{fold, name_key},
};
use serde_json::json;

use super::{Record, live};
use crate::store::{
    membership,
    memory_entry::{self, Column, Model as Row},
    memory_history,
    prelude::*,
};

/// A refused write changes nothing, so a caller may go on in order to report more refusals.
pub struct Ledger {
    pub tx: Transaction,
    pub policy: Arc<Policy>,
    live: HashMap<(String, MemoryArea, Option<UserId>), Row>,
    /// How many live entries `live` leaves out.
    unread: usize,
    changed: bool,
}

impl Ledger {
    pub async fn open(cx: &OpContext, standing: Standing) -> Result<Self> {
        let tx = cx.begin(standing).await?;
        let rows = live(tx.tenant.id).all(&tx.db).await?;
        Self::holding(tx, rows, 0).await
    }

    /// Reads only the entries with this key, so it may write no others.
    pub async fn open_at(cx: &OpContext, standing: Standing, key: &str) -> Result<Self> {
        let (tx, key) = (cx.begin(standing).await?, name_key(key));
        let keys = live(tx.tenant.id).select_only().columns([Column::Id, Column::Key]);
        let keys: Vec<(MemoryId, String)> = keys.into_tuple().all(&tx.db).await?;
        let ids = keys.iter().filter(|(_, other)| name_key(other) == key).map(|(id, _)| *id);
        let rows = memory_entry::Entity::find().filter(Column::Id.is_in(ids)).all(&tx.db).await?;
        let unread = keys.len() - rows.len();
        Self::holding(tx, rows, unread).await
    }

    async fn holding(tx: Transaction, rows: Vec<Row>, unread: usize) -> Result<Self> {
        let live = rows.into_iter().map(|row| (row.entry().identity(), row)).collect();
        Ok(Self { policy: tx.policy().await?, tx, live, unread, changed: false })
    }

    /// The live entry with the same key, area and scope.
    pub fn twin(&self, entry: &Entry) -> Option<&Row> {
        self.live.get(&entry.identity())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Row> {
        self.live.values()
    }

    pub async fn add(&mut self, mut record: Record, action: Action) -> Result<MemoryId> {
        self.check(&mut record.entry, None).await?;
        let row = self.row(MemoryId::generate(), 1, record);
        insert(&self.tx.db, row.clone()).await?;
        self.note(action, None, row.clone());
        Ok(row.id)
    }

    /// Also brings `old` back, if it was deleted.
    pub async fn replace(&mut self, old: Row, mut record: Record, action: Action) -> Result<()> {
        self.check(&mut record.entry, Some(&old)).await?;
        if record == old.record() && old.deleted_at.is_none() {
            return Ok(());
        }
        if old.entry() != (Entry { disabled: old.disabled, owner: old.owner_id, ..record.entry.clone() }) {
            let earlier = memory_history::Model {
                entry_id: old.id,
                revision: old.revision,
                entry: Json(old.entry()),
                source: old.source,
                replaced_at: self.tx.now,
                replaced_by: self.tx.actor.name.clone(),
            };
            insert(&self.tx.db, earlier).await?;
        }
        let row = self.row(old.id, old.revision + 1, record);
        self.overwrite(action, old, row).await
    }

    pub async fn delete(&mut self, old: Row) -> Result<()> {
        let row = Row { deleted_at: Some(self.tx.now), ..self.row(old.id, old.revision + 1, old.record()) };
        self.overwrite(Action::MemoryDeleted, old, row).await
    }

    pub async fn commit(self) -> Result<()> {
        if !self.changed {
            return Ok(());
        }
        // Tells every replica that its index for recall is stale.
        let (id, revision) = (self.tx.tenant.id, self.tx.tenant.memory_revision + 1);
        let revised = store::tenant::ActiveModel { id: Set(id), memory_revision: Set(revision), ..Default::default() };
        revised.update(&self.tx.db).await?;
        self.tx.commit().await
    }

    async fn check(&self, entry: &mut Entry, old: Option<&Row>) -> Result<()> {
        let mut problems = entry.tidy();
        if let Some(twin) = self.twin(entry).filter(|twin| old.is_none_or(|old| old.id != twin.id)) {
            let message = msg!("There is already an entry “{key}” with this area and scope.", key = &twin.key);
            problems.add("key", message);
        }
        let counted = old.filter(|old| old.deleted_at.is_none());
        if counted.is_none() && self.live.len() + self.unread >= ENTRIES_LIMIT {
            let limit = ENTRIES_LIMIT;
            problems.add("key", msg!("Memory is full: it holds {limit} entries. Delete one first.", limit = limit));
        }
        if let Some(owner) = entry.owner.filter(|owner| counted.is_none_or(|old| old.owner_id != Some(*owner))) {
            self.check_owner(owner, &mut problems).await?;
        }
        Ok(problems.or_ok()?)
    }

    /// Someone who was deactivated keeps their entries.
    async fn check_owner(&self, owner: UserId, problems: &mut Problems) -> Result<()> {
        let theirs = live(self.tx.tenant.id).filter(Column::OwnerId.eq(owner));
        if membership::Entity::find_by_id((self.tx.tenant.id, owner)).one(&self.tx.db).await?.is_none() {
            problems.add("owner", msg!("Choose someone who belongs to this tenant."));
        } else if theirs.count(&self.tx.db).await? as usize >= PERSONAL_LIMIT {
            let limit = PERSONAL_LIMIT;
            problems
                .add("owner", msg!("One person can have {limit} personal entries. Delete one first.", limit = limit));
        }
        Ok(())
    }

    fn row(&self, id: MemoryId, revision: i32, record: Record) -> Row {
        let Record { entry, source, use_count, last_used_at } = record;
        Row {
            id,
            tenant_id: self.tx.tenant.id,
            sort_key: fold(&entry.key),
            search_text: fold(&format!("{} {} {}", entry.key, entry.content, entry.tags.join(" "))),
            key: entry.key,
            content: entry.content,
            kind: Key(entry.kind),
            area: Key(entry.area),
            owner_id: entry.owner,
            tags: Json(entry.tags),
            disabled: entry.disabled,
            source: Key(source),
            use_count,
            last_used_at,
            revision,
            updated_at: self.tx.now,
            updated_by: self.tx.actor.name.clone(),
            deleted_at: None,
        }
    }

    async fn overwrite(&mut self, action: Action, old: Row, row: Row) -> Result<()> {
        let mut changes = row.clone().into_active_model().reset_all();
        // Recalls are counted without holding the tenant's row, so `old` may be behind on these.
        if (row.use_count, row.last_used_at) == (old.use_count, old.last_used_at) {
            (changes.use_count, changes.last_used_at) = Default::default();
        }
        changes.update(&self.tx.db).await?;
        self.note(action, Some(old).filter(|old| old.deleted_at.is_none()), row);
        Ok(())
    }

    fn note(&mut self, action: Action, old: Option<Row>, row: Row) {
        let after = Some(&row).filter(|row| row.deleted_at.is_none());
        let event = Event::new(action, ObjectKind::Memory, row.id.0, &row.key);
        let event = event.change(old.as_ref().map(|old| self.for_audit(old)), after.map(|row| self.for_audit(row)));
        self.tx.record(event);
        self.changed = true;
        if let Some(old) = old {
            self.live.remove(&old.entry().identity());
        }
        if row.deleted_at.is_none() {
            self.live.insert(row.entry().identity(), row);
        }
    }

    fn for_audit(&self, row: &Row) -> serde_json::Value {
        let mut fields = json!(row.entry());
        fields["scope"] = json!(row.entry().scope());
        fields["source"] = json!(row.source.0);
        if let Some(person) = row.owner_id.and_then(|owner| self.policy.people.get(owner)) {
            fields["owner"] = json!(person.name);
        }
        fields
    }
}
