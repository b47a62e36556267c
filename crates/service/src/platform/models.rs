//! Setting up AI models. A change reaches every run at its next step.

use plure_domain::{
    ModelId,
    audit::Action,
    model::{Model, ModelDefinition},
    msg,
    text::name_key,
};
use secrecy::{ExposeSecret, SecretString};

use super::{Change, platform_event};
use crate::{
    StaffContext, models,
    store::{ai_model, prelude::*},
};

const KEY_LIMIT: usize = 4_096;
/// A field with `password` in its name is never written back into a page.
pub const KEY_FIELD: &str = "api_password";

pub struct Edit {
    pub definition: ModelDefinition,
    /// Without one, the stored key stays, unless the address changes.
    pub key: Option<SecretString>,
    pub is_default: bool,
}

/// In alphabetical order.
pub async fn list(cx: &StaffContext) -> Result<Vec<Model>> {
    models::all(&cx.service.db.reader).await
}

pub async fn get(cx: &StaffContext, id: ModelId) -> Result<Model> {
    Ok(find(&cx.service.db.reader, id).await?.into())
}

/// For testing it.
pub async fn with_key(cx: &StaffContext, id: ModelId) -> Result<(Model, Option<SecretString>)> {
    let model = get(cx, id).await?;
    models::key_of(&cx.service, &model).await.map(|key| (model, key))
}

async fn find(db: &impl ConnectionTrait, id: ModelId) -> Result<ai_model::Model> {
    ai_model::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)
}

pub async fn create(cx: &StaffContext, edit: Edit) -> Result<ModelId> {
    let change = Change::begin(cx).await?;
    let row = prepare(&change, None, edit).await?;
    let (id, event) = (row.id, event(Action::ModelAdded, &row).change((), described(&row)));
    insert(&change.db, row).await?;
    change.commit_with(event).await.map(|()| id)
}

pub async fn update(cx: &StaffContext, id: ModelId, seen: i32, edit: Edit) -> Result<()> {
    let change = Change::begin(cx).await?;
    let before = find(&change.db, id).await?;
    if before.revision != seen {
        return Err(Error::stale());
    }
    let has_new_key = edit.key.is_some();
    let row = prepare(&change, Some(&before), edit).await?;
    let event = event(Action::ModelChanged, &row).change(described(&before), described(&row));
    row.into_active_model().reset_all().update(&change.db).await?;
    change.commit_with(event.detail("key_replaced", has_new_key)).await
}

/// Agents that name it keep doing so, and their runs fail.
pub async fn delete(cx: &StaffContext, id: ModelId) -> Result<()> {
    let change = Change::begin(cx).await?;
    let row = find(&change.db, id).await?;
    ai_model::Entity::delete_by_id(id).exec(&change.db).await?;
    change.commit_with(event(Action::ModelDeleted, &row).change(described(&row), ())).await
}

/// Checks the edit, and takes the default from another model if need be.
async fn prepare(change: &Change<'_>, before: Option<&ai_model::Model>, edit: Edit) -> Result<ai_model::Model> {
    let (Edit { mut definition, key, is_default }, id) = (edit, before.map_or_else(ModelId::generate, |row| row.id));
    let mut problems = definition.tidy();
    let is_namesake =
        |other: &Model| other.id != id && name_key(&other.definition.label) == name_key(&definition.label);
    if models::all(&change.db).await?.iter().any(is_namesake) {
        problems.add("label", msg!("There is already a model named “{name}”.", name = &definition.label));
    }
    let key = key.map(|key| SecretString::from(key.expose_secret().trim()));
    let fits_a_header = |key: &str| key.len() <= KEY_LIMIT && key.bytes().all(|byte| byte.is_ascii_graphic());
    if key.as_ref().is_some_and(|key| !fits_a_header(key.expose_secret())) {
        problems.add(KEY_FIELD, msg!("Write it as the provider does, without spaces."));
    }
    let kept = before.filter(|row| row.definition.0.base_url() == definition.base_url());
    let key_sealed = key.map(|key| change.cx.service.vault.seal(&key)).or_else(|| kept?.key_sealed.clone());
    if key_sealed.is_none() && definition.provider.usual_address().is_some() {
        problems.add(KEY_FIELD, msg!("This provider needs a key. A stored one is not sent to a new address."));
    }
    problems.or_ok()?;
    if is_default {
        let none = ai_model::Entity::update_many().col_expr(ai_model::Column::IsDefault, Expr::value(false));
        none.exec(&change.db).await?;
    }
    let revision = before.map_or(1, |row| row.revision + 1);
    Ok(ai_model::Model { id, revision, definition: Json(definition), is_default, key_sealed })
}

fn event(action: Action, row: &ai_model::Model) -> Event {
    platform_event(action, row.id.0, &row.definition.0.label)
}

fn described(row: &ai_model::Model) -> serde_json::Value {
    let (definition, mut described) = (&row.definition.0, serde_json::json!(row.definition.0));
    described["input_price"] = definition.input_price.exact().into();
    described["output_price"] = definition.output_price.exact().into();
    described["default"] = row.is_default.into();
    described
}
