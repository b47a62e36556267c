//! The AI models that staff have set up.

use plure_domain::ModelId;

use crate::store::prelude::*;

#[derive(Clone, Debug, PartialEq, FromQueryResult)]
pub struct Available {
    pub id: ModelId,
    pub provider: String,
    /// As its provider knows it.
    pub model: String,
    pub label: String,
}

/// Those that agents may use, in alphabetical order.
pub async fn available(cx: &OpContext) -> Result<Vec<Available>> {
    let db = &cx.service.db.reader;
    let query = "SELECT id, provider, model, label FROM models WHERE for_agents ORDER BY label";
    Ok(Available::find_by_statement(sql(db, query, [])).all(db).await?)
}
