//! A keyed enum in a JSON schema. The domain knows nothing of schemas.

use std::borrow::Cow;

use plure_domain::Keyed;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OneOf<T>(pub T);

impl<T: Keyed> JsonSchema for OneOf<T> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let keys: Vec<_> = T::ALL.iter().map(|variant| variant.key()).collect();
        json_schema!({"type": "string", "enum": keys})
    }
}
