//! Agents' knowledge: storing entries, reading them, indexing them and searching them.
//!
//! Make a [`NewEntry`], put its [`NewEntry::entry`] in a definition, and [`store`] it before the draft is saved.
//! Storing changes nothing for any agent, and an entry that nothing lists is removed after a day.

mod editing;
mod index;
pub mod indexing;
mod new_entry;
mod purge;
mod search;

use std::collections::HashMap;

pub use editing::{add, remove, replace};
use futures_util::{Stream, StreamExt, stream};
pub(crate) use index::Indexes;
pub use new_entry::NewEntry;
use plure_domain::{
    KnowledgeId, TenantId,
    audit::Action,
    knowledge::{Entry, Kind, Room, Status},
    msg,
    people::Standing,
};
pub use purge::purge_unused;
pub use search::{Found, Hit, preview, search};
use uuid::Uuid;

use crate::{
    Paged, Paging,
    store::{knowledge_entry as row, knowledge_part as part, knowledge_passage as passage, prelude::*},
};

const PART_SIZE: usize = 256 * 1024;

/// An entry, and how far its indexing is.
#[derive(Clone, Debug)]
pub struct Stored {
    pub entry: Entry,
    /// Bytes.
    pub size: i64,
    pub status: Status,
    pub passages: i32,
    /// 0 for anything but an indexed PDF.
    pub pages: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// From 1, in a PDF.
    pub page: Option<i32>,
    pub text: String,
}

impl row::Model {
    fn stored(&self) -> Stored {
        let entry = Entry { id: self.knowledge_id, title: self.title.clone(), kind: self.kind.0 };
        Stored { entry, size: self.size, status: self.status.0, passages: self.passages, pages: self.pages }
    }

    fn parts(&self) -> std::ops::Range<i32> {
        0..(self.size as usize).div_ceil(PART_SIZE) as i32
    }
}

type Rows = HashMap<KnowledgeId, row::Model>;

async fn rows(db: &impl ConnectionTrait, tenant: TenantId, ids: impl IntoIterator<Item = KnowledgeId>) -> Result<Rows> {
    let (ids, mut found) = (Vec::from_iter(ids), Rows::new());
    for ids in ids.chunks(crate::people::IDS_PER_STATEMENT) {
        let named = row::Column::KnowledgeId.is_in(ids.iter().copied());
        let rows = row::Entity::find().filter(row::Column::TenantId.eq(tenant)).filter(named).all(db).await?;
        found.extend(rows.into_iter().map(|row| (row.knowledge_id, row)));
    }
    Ok(found)
}

async fn find(db: &impl ConnectionTrait, tenant: TenantId, id: KnowledgeId) -> Result<row::Model> {
    rows(db, tenant, [id]).await?.remove(&id).ok_or(Error::NotFound)
}

async fn read_part(db: &impl ConnectionTrait, entry: Uuid, number: i32) -> Result<Vec<u8>> {
    Ok(part::Entity::find_by_id((entry, number)).one(db).await?.ok_or(Error::NotFound)?.bytes)
}

async fn bytes(db: &impl ConnectionTrait, row: &row::Model) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(row.size as usize);
    for number in row.parts() {
        bytes.extend(read_part(db, row.id, number).await?);
    }
    Ok(bytes)
}

/// Stores those that the tenant does not have yet. Typed ones can be searched at once; files wait for an indexer.
pub async fn store(cx: &OpContext, new: &[NewEntry]) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    store_in(&mut tx, new).await?;
    if !new.is_empty() {
        tx.commit().await?;
        cx.service.knowledge.work.notify_one();
    }
    Ok(())
}

/// Like [`store`], for an operation that has checked its caller's right to the draft that will list them.
pub(crate) async fn store_in(tx: &mut Transaction, new: &[NewEntry]) -> Result<()> {
    for NewEntry { entry, content } in new {
        let event = Event::of_tenant(Action::KnowledgeStored, &tx.tenant).detail("name", &entry.title);
        tx.record(event.detail("size", content.len()));
        let waiting = row::Model {
            id: Uuid::now_v7(),
            tenant_id: tx.tenant.id,
            knowledge_id: entry.id,
            title: entry.title.clone(),
            kind: Key(entry.kind),
            size: content.len() as i64,
            status: Key(Status::Waiting),
            passages: 0,
            pages: 0,
            attempts: 0,
            due_at: Some(tx.now),
            needed_at: tx.now,
            index_size: 0,
        };
        if let Some(old) = rows(&tx.db, tx.tenant.id, [entry.id]).await?.remove(&entry.id) {
            let again = match old.status.0.remedy() {
                // A busy server may have been the cause, so uploading it again tries again.
                Some(_) => row::ActiveModel::from(row::Model { id: old.id, ..waiting }).reset_all(),
                None => row::ActiveModel { needed_at: Set(tx.now), ..old.into() },
            };
            again.update(&tx.db).await?;
            continue;
        }
        insert(&tx.db, waiting.clone()).await?;
        for (number, bytes) in (0..).zip(content.chunks(PART_SIZE)) {
            insert(&tx.db, part::Model { entry_id: waiting.id, number, bytes: bytes.to_vec() }).await?;
        }
        if entry.kind == Kind::Typed {
            let pages = [String::from_utf8_lossy(content).into_owned()];
            indexing::store_pages(&tx.db, &waiting, &pages, index::size_of_short(content)).await?;
        }
    }
    Ok(())
}

/// Refuses a list that names what this tenant does not hold.
pub(crate) async fn check_stored(tx: &Transaction, entries: &[Entry]) -> Result<()> {
    let held = rows(&tx.db, tx.tenant.id, entries.iter().map(|entry| entry.id)).await?;
    let is_missing = |entry: &&Entry| held.get(&entry.id).is_none_or(|row| row.stored().entry != **entry);
    entries.iter().find(is_missing).map_or(Ok(()), |Entry { title, .. }| {
        Err(Error::invalid(
            "knowledge",
            msg!("The knowledge entry “{title}” is not stored. Add it again.", title = title),
        ))
    })
}

/// Gives the transaction's tenant its own copy of another's entries, to be indexed there.
pub(crate) async fn copy_in(tx: &mut Transaction, source: TenantId, entries: &[Entry]) -> Result<()> {
    if source != tx.tenant.id {
        for entry in entries {
            let content = content_in(&tx.db, source, entry.id).await?;
            store_in(tx, &[NewEntry { entry: entry.clone(), content: content.into() }]).await?;
        }
    }
    Ok(())
}

/// In the order of `entries`.
pub async fn list(cx: &OpContext, entries: &[Entry]) -> Result<Vec<Stored>> {
    let held = rows(cx.read(Standing::Reviewer)?, cx.tenant().id, entries.iter().map(|entry| entry.id)).await?;
    let mut room = Room::default();
    let listed =
        |row: &row::Model| Stored { status: room.admit(row.status.0, row.index_size as usize), ..row.stored() };
    Ok(entries.iter().filter_map(|entry| held.get(&entry.id)).map(listed).collect())
}

pub async fn get(cx: &OpContext, id: KnowledgeId) -> Result<Stored> {
    Ok(find(cx.read(Standing::Reviewer)?, cx.tenant().id, id).await?.stored())
}

/// A PDF as it was uploaded. Anything else is UTF-8, with LF for line breaks. It is read as fast as it is taken.
pub async fn content(cx: &OpContext, id: KnowledgeId) -> Result<impl Stream<Item = Result<Vec<u8>>> + Send + use<>> {
    let row = find(cx.read(Standing::Reviewer)?, cx.tenant().id, id).await?;
    let db = cx.service.db.reader.clone();
    Ok(stream::iter(row.parts()).then(move |number| {
        let db = db.clone();
        async move { read_part(&db, row.id, number).await }
    }))
}

pub(crate) async fn content_in(db: &impl ConnectionTrait, tenant: TenantId, id: KnowledgeId) -> Result<Vec<u8>> {
    bytes(db, &find(db, tenant, id).await?).await
}

/// The texts of those among `entries` that were typed.
pub async fn typed_texts(cx: &OpContext, entries: &[Entry]) -> Result<HashMap<KnowledgeId, String>> {
    typed_texts_in(cx.read(Standing::Reviewer)?, cx.tenant().id, entries).await
}

pub(crate) async fn typed_texts_in(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    entries: &[Entry],
) -> Result<HashMap<KnowledgeId, String>> {
    let typed = Vec::from_iter(entries.iter().filter(|entry| entry.kind == Kind::Typed).map(|entry| entry.id));
    let ids: HashMap<_, _> = rows(db, tenant, typed).await?.into_iter().map(|(id, row)| (row.id, id)).collect();
    let mut texts = HashMap::new();
    for rows in Vec::from_iter(ids.keys().copied()).chunks(crate::people::IDS_PER_STATEMENT) {
        // A typed entry fits in one part.
        let parts = part::Entity::find().filter(part::Column::EntryId.is_in(rows.iter().copied())).all(db).await?;
        texts.extend(parts.iter().map(|part| (ids[&part.entry_id], String::from_utf8_lossy(&part.bytes).into_owned())));
    }
    Ok(texts)
}

/// What a search can find in the entry, in order.
pub async fn passages(cx: &OpContext, id: KnowledgeId, paging: Paging) -> Result<Paged<Passage>> {
    let db = cx.read(Standing::Reviewer)?;
    let row = find(db, cx.tenant().id, id).await?;
    let (total, paging) = (row.passages as usize, paging.within(row.passages as usize));
    let found = passages_from(db, &row, paging.offset(), paging.size).await?;
    let items = found.into_iter().map(|row| Passage { page: row.page, text: row.text }).collect();
    Ok(Paged { items, paging, total })
}

async fn passages_from(
    db: &impl ConnectionTrait,
    row: &row::Model,
    first: usize,
    most: usize,
) -> Result<Vec<passage::Model>> {
    let numbers = passage::Column::Number.between(first as i32, row.passages.min((first + most) as i32) - 1);
    let theirs = passage::Entity::find().filter(passage::Column::EntryId.eq(row.id));
    Ok(theirs.filter(numbers).order_by_asc(passage::Column::Number).all(db).await?)
}
