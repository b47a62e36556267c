//! Domain types in text columns.

use plure_domain::Keyed;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use sea_orm::{
    ColIdx, DbErr, QueryResult, TryGetError, TryGetable, Value,
    sea_query::{ArrayType, ColumnType, Nullable, ValueType, ValueTypeErr},
};
use serde::{Serialize, de::DeserializeOwned};

/// Stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Json<T>(pub T);

/// Stored as its key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key<T>(pub T);

macro_rules! text_column {
    ($wrapper:ident<T: $first:ident $(+ $bound:ident)*>, $write:expr, $read:expr) => {
        impl<T: $first $(+ $bound)*> From<$wrapper<T>> for Value {
            fn from(wrapped: $wrapper<T>) -> Self {
                let text: String = $write(wrapped.0);
                text.into()
            }
        }

        impl<T: $first $(+ $bound)*> TryGetable for $wrapper<T> {
            fn try_get_by<I: ColIdx>(row: &QueryResult, index: I) -> Result<Self, TryGetError> {
                let unreadable = || DbErr::Type(format!("column {index:?} holds no {}", Self::type_name())).into();
                $read(&String::try_get_by(row, index)?).map(Self).ok_or_else(unreadable)
            }
        }

        impl<T: $first $(+ $bound)*> FromSql for $wrapper<T> {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                $read(value.as_str()?).map(Self).ok_or(FromSqlError::InvalidType)
            }
        }

        impl<T: $first $(+ $bound)*> ValueType for $wrapper<T> {
            fn try_from(value: Value) -> Result<Self, ValueTypeErr> {
                $read(&<String as ValueType>::try_from(value)?).map(Self).ok_or(ValueTypeErr)
            }

            fn type_name() -> String {
                std::any::type_name::<T>().to_owned()
            }

            fn array_type() -> ArrayType {
                ArrayType::String
            }

            fn column_type() -> ColumnType {
                ColumnType::Text
            }
        }

        impl<T> Nullable for $wrapper<T> {
            fn null() -> Value {
                Value::String(None)
            }
        }
    };
}

text_column!(
    Json<T: Serialize + DeserializeOwned>,
    |value: T| serde_json::to_string(&value).expect("stored types have only text keys"),
    |text: &str| serde_json::from_str::<T>(text).ok()
);
text_column!(Key<T: Keyed>, |value: T| value.key().to_owned(), T::from_key);
