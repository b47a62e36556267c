//! The AI models that staff have set up, as policies and the runner see them.

use plure_domain::{
    TenantId,
    model::{Model, Runner},
    text::fold,
};
use secrecy::SecretString;

use crate::store::{agent_pause, ai_model, prelude::*};

impl From<ai_model::Model> for Model {
    fn from(ai_model::Model { id, revision, definition, is_default, key_sealed }: ai_model::Model) -> Self {
        Self { id, revision, is_default, has_key: key_sealed.is_some(), definition: definition.0 }
    }
}

pub(crate) async fn all(db: &impl ConnectionTrait) -> Result<Vec<Model>> {
    let mut models: Vec<Model> = ai_model::Entity::find().all(db).await?.into_iter().map(Model::from).collect();
    models.sort_by_cached_key(|model| fold(&model.definition.label));
    Ok(models)
}

pub(crate) async fn runner_of(db: &impl ConnectionTrait, tenant: TenantId) -> Result<Runner> {
    let paused = agent_pause::Entity::find().filter(agent_pause::Column::TenantId.eq(tenant)).all(db).await?;
    Ok(Runner {
        is_on: crate::tenants::platform(db).await?.runner_enabled,
        models: all(db).await?,
        paused: paused.into_iter().map(|pause| pause.agent_id).collect(),
    })
}

/// Only the key of this very revision, so that it never goes to an address that it was not given for.
pub async fn key_of(service: &Service, model: &Model) -> Result<Option<SecretString>> {
    if !model.has_key {
        return Ok(None);
    }
    let same = ai_model::Entity::find_by_id(model.id).filter(ai_model::Column::Revision.eq(model.revision));
    let row = same.one(&service.db.reader).await?.ok_or(Error::NotFound)?;
    row.key_sealed.map(|sealed| service.vault.open(&sealed)).transpose()
}
