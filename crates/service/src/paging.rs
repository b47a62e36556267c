//! One page of a long list.

use sea_orm::{ConnectionTrait, EntityTrait, QuerySelect, Select};

use crate::Result;

#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// From 1.
    pub number: usize,
    pub size: usize,
}

#[derive(Clone, Debug)]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub paging: Paging,
    pub total: usize,
}

impl Paging {
    pub fn first(size: usize) -> Self {
        Self { number: 1, size }
    }

    /// A page past the end becomes the last one, as happens when its last row is deleted.
    pub fn within(self, total: usize) -> Self {
        Self { number: self.number.clamp(1, total.div_ceil(self.size).max(1)), ..self }
    }

    pub fn offset(self) -> usize {
        (self.number - 1) * self.size
    }

    pub fn of<T>(self, all: impl IntoIterator<Item = T>) -> Paged<T> {
        let all: Vec<_> = all.into_iter().collect();
        let (total, paging) = (all.len(), self.within(all.len()));
        Paged { items: all.into_iter().skip(paging.offset()).take(self.size).collect(), paging, total }
    }

    /// Counts the rows of `query`, and narrows it to this page.
    pub(crate) async fn narrow<E>(self, db: &impl ConnectionTrait, query: Select<E>) -> Result<(Select<E>, Paged<()>)>
    where
        E: EntityTrait<Model: Sync>,
    {
        let total = sea_orm::PaginatorTrait::count(query.clone(), db).await? as usize;
        let paging = self.within(total);
        Ok((query.offset(paging.offset() as u64).limit(self.size as u64), Paged { items: Vec::new(), paging, total }))
    }
}

impl<T> Paged<T> {
    /// The same page, with other items.
    pub fn holding<U>(&self, items: Vec<U>) -> Paged<U> {
        Paged { items, paging: self.paging, total: self.total }
    }
}
