//! The connection, and the entities.

mod api;
mod calls;
mod columns;
mod connections;
mod copilot;
pub mod database;
mod definitions;
mod direct;
mod foundation;
mod grants;
mod identities;
mod knowledge;
mod people;
mod records;
mod runs;
mod search;
mod staff;
mod upstream;

pub use api::*;
pub use calls::*;
pub use columns::{Json, Key};
pub use connections::*;
pub use copilot::*;
pub use database::{Database, Location};
pub use definitions::*;
pub use direct::{FromRow, Row};
pub use foundation::*;
pub use grants::*;
pub use identities::*;
pub use knowledge::*;
pub use people::*;
pub use records::*;
pub use runs::*;
use sea_orm::{ActiveModelTrait, ConnectionTrait, EntityTrait, IntoActiveModel, Iterable, Statement, Value};
pub use search::matches;
pub use staff::*;
pub use upstream::*;

use crate::Result;

/// What an operation needs in order to write queries.
pub mod prelude {
    pub use sea_orm::{
        ActiveModelTrait, ActiveValue::Set, ColumnTrait, Condition, ConnectionTrait, EntityTrait, FromQueryResult,
        IntoActiveModel, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, sea_query::Expr,
    };

    pub(crate) use super::{Json, Key, insert, insert_all, sql};
    pub(crate) use crate::{Error, Millis, OpContext, Result, Service, audit::Event, store, transaction::Transaction};
}

/// Below both databases' limits on the values of one statement.
pub const VALUES_PER_STATEMENT: usize = 16_000;

/// A statement that both databases read alike, with `$1`, `$2`, … for its values.
pub fn sql<const N: usize>(db: &impl ConnectionTrait, text: &str, values: [Value; N]) -> Statement {
    Statement::from_sql_and_values(db.get_database_backend(), text, values)
}

type ModelOf<A> = <<A as ActiveModelTrait>::Entity as EntityTrait>::Model;

pub async fn insert<A>(db: &impl ConnectionTrait, row: impl IntoActiveModel<A>) -> Result<()>
where
    A: ActiveModelTrait + Send,
    ModelOf<A>: IntoActiveModel<A>,
{
    A::Entity::insert(row.into_active_model()).exec_without_returning(db).await?;
    Ok(())
}

/// Inserts any number of rows, in as few statements as the databases allow.
pub async fn insert_all<A>(db: &impl ConnectionTrait, rows: Vec<impl IntoActiveModel<A>>) -> Result<()>
where
    A: ActiveModelTrait + Send,
    ModelOf<A>: IntoActiveModel<A>,
{
    let per_statement = VALUES_PER_STATEMENT / <A::Entity as EntityTrait>::Column::iter().count();
    let mut rows = rows.into_iter().map(IntoActiveModel::into_active_model).collect::<Vec<_>>().into_iter();
    while rows.len() > 0 {
        A::Entity::insert_many(rows.by_ref().take(per_statement)).exec_without_returning(db).await?;
    }
    Ok(())
}

/// Declares a sea-orm entity with no relations, in a module of its own.
macro_rules! entity {
    ($(#[$meta:meta])* $module:ident in $table:literal { $($fields:tt)* }) => {
        $(#[$meta])*
        pub mod $module {
            use sea_orm::{
                ActiveModelBehavior, DeriveEntityModel, DerivePrimaryKey, DeriveRelation, EntityTrait, EnumIter,
                PrimaryKeyTrait,
            };

            #[allow(unused_imports, reason = "some entities have only plain columns")]
            use super::*;

            #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
            #[sea_orm(table_name = $table)]
            pub struct Model { $($fields)* }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}
use entity;
