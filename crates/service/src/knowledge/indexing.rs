//! The queue of files that wait to be cut into passages. It is the entries' own table.
//!
//! A claim is a lease, so a file whose indexer died falls due again, and every step is safe to repeat.

use plure_domain::knowledge::{self, Kind, Status};

use crate::{
    jobs::LEASE,
    store::{knowledge_entry as row, knowledge_passage as passage, prelude::*},
};

/// A file that has outlived this many indexers is not tried again.
const ATTEMPTS_LIMIT: i32 = 3;
/// Other writers get their turn between two batches.
const PASSAGES_PER_STATEMENT: usize = 500;

/// A file that this indexer holds.
pub struct Claim(row::Model);

impl Claim {
    pub fn is_pdf(&self) -> bool {
        self.0.kind.0 == Kind::Pdf
    }

    pub async fn content(&self, service: &Service) -> Result<Vec<u8>> {
        super::bytes(&service.db.reader, &self.0).await
    }
}

/// Resolves when a file has been stored through this process. Those of other replicas are found by asking.
pub async fn woken(service: &Service) {
    service.knowledge.work.notified().await;
}

/// Takes the file that has waited longest.
pub async fn claim(service: &Service) -> Result<Option<Claim>> {
    loop {
        let (now, db) = (service.now(), &service.db.writer);
        let due = row::Entity::find().filter(row::Column::DueAt.lte(now)).order_by_asc(row::Column::DueAt);
        let Some(entry) = due.one(&service.db.reader).await? else { return Ok(None) };
        let is_hopeless = entry.attempts >= ATTEMPTS_LIMIT;
        let leased = row::ActiveModel {
            status: Set(Key(if is_hopeless { Status::TooLarge } else { Status::Indexing })),
            attempts: Set(entry.attempts + 1),
            due_at: Set((!is_hopeless).then_some(now + LEASE)),
            ..Default::default()
        };
        let update = row::Entity::update_many().set(leased).filter(row::Column::Id.eq(entry.id));
        if update.filter(row::Column::DueAt.eq(entry.due_at)).exec(db).await?.rows_affected == 1 && !is_hopeless {
            let as_before =
                row::ActiveModel { attempts: Set(entry.attempts), due_at: Set(Some(now)), ..Default::default() };
            let ours = row::Entity::update_many().set(as_before).filter(row::Column::Id.eq(entry.id));
            let ours = ours.filter(row::Column::DueAt.eq(now + LEASE)).into_query();
            service.leases.hold(entry.id, now..now + LEASE, ours);
            return Ok(Some(Claim(entry)));
        }
    }
}

/// `read` is the text of each page, or why there is none. Anything but a PDF is one page.
pub async fn finish(service: &Service, Claim(entry): Claim, read: Result<Vec<String>, Status>) -> Result<()> {
    let measure = move || read.and_then(|pages| Ok((super::index::measure(&pages)?, pages)));
    let settled = match tokio::task::spawn_blocking(measure).await.map_err(Error::internal)? {
        Ok((size, pages)) => store_pages(&service.db.writer, &entry, &pages, size).await,
        Err(status) => settle(&service.db.writer, &entry, status, Default::default()).await,
    };
    settled.inspect(|()| service.leases.forget(entry.id))
}

pub(super) async fn store_pages(
    db: &impl ConnectionTrait,
    entry: &row::Model,
    pages: &[String],
    index_size: usize,
) -> Result<()> {
    let (is_pdf, mut batch, mut count) = (entry.kind.0 == Kind::Pdf, Vec::new(), 0);
    for (page, text) in (1..).zip(pages) {
        for text in knowledge::passages(text) {
            let (page, text) = (is_pdf.then_some(page), text.replace('\0', ""));
            batch.push(passage::Model { entry_id: entry.id, number: count, page, text });
            count += 1;
            if batch.len() == PASSAGES_PER_STATEMENT {
                add(db, std::mem::take(&mut batch)).await?;
            }
        }
    }
    add(db, batch).await?;
    let (pages, index_size) = (Set(if is_pdf { pages.len() as i32 } else { 0 }), Set(index_size as i64));
    settle(db, entry, Status::Ready, row::ActiveModel { passages: Set(count), pages, index_size, ..Default::default() })
        .await
}

/// An earlier attempt may have written the same rows.
async fn add(db: &impl ConnectionTrait, batch: Vec<passage::Model>) -> Result<()> {
    if !batch.is_empty() {
        let rows = passage::Entity::insert_many(batch.into_iter().map(IntoActiveModel::into_active_model));
        rows.on_conflict_do_nothing().exec_without_returning(db).await?;
    }
    Ok(())
}

async fn settle(db: &impl ConnectionTrait, entry: &row::Model, status: Status, found: row::ActiveModel) -> Result<()> {
    let settled = row::ActiveModel { status: Set(Key(status)), due_at: Set(None), ..found };
    let update = row::Entity::update_many().set(settled).filter(row::Column::Id.eq(entry.id));
    update.filter(row::Column::Status.ne(Key(Status::Ready))).exec(db).await?;
    Ok(())
}
