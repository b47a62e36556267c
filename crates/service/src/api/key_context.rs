//! A request that came with a key. Its person's rights are read afresh each time, and the key only narrows them.

use std::collections::BTreeSet;

use plure_domain::{
    ApiKeyId, Keyed,
    access::Access,
    api_key::Permission,
    area::{AI_AGENTS, Area, Endpoint, Level},
    people::Standing,
    policy::Policy,
};

use super::{Code, Outcome};
use crate::{
    Account, MINUTE,
    calls::Via,
    drafts::Route,
    secrets::digest,
    store::{api_key, prelude::*},
};

pub struct KeyContext {
    pub(super) cx: OpContext,
    pub(super) id: ApiKeyId,
    /// What the audit log calls it.
    pub(super) client: String,
    permissions: BTreeSet<Permission>,
}

pub async fn authenticate(service: &Service, token: &str) -> Outcome<KeyContext> {
    let (now, unknown) = (service.now(), || Code::Unauthorized.saying("This API key is unknown, or has been revoked."));
    let found = api_key::Entity::find().filter(api_key::Column::TokenHash.eq(digest(token)));
    let key = found.one(&service.db.reader).await?.ok_or_else(unknown)?;
    if key.expires_at <= now {
        return Err(Code::Unauthorized.saying("This API key has expired. Make a new one in Settings."));
    }
    let account = Account::load(service, key.user_id).await?.ok_or_else(unknown)?;
    let membership = account.memberships().iter().find(|membership| membership.tenant.id == key.tenant_id);
    let mut cx = account.enter(&membership.ok_or_else(unknown)?.tenant.slug)?;
    let client = format!("API key {}", key.name);
    cx.via = Some(Via { client: client.clone(), agent: None });

    // To the minute, so that reading does not queue behind writers.
    if key.last_used_at.is_none_or(|at| at + MINUTE <= now) {
        let used = api_key::Entity::update_many().col_expr(api_key::Column::LastUsedAt, Expr::value(now));
        used.filter(api_key::Column::Id.eq(key.id)).exec(&service.db.writer).await?;
    }
    Ok(KeyContext { cx, id: key.id, client, permissions: key.permissions.0 })
}

impl KeyContext {
    pub fn tenant(&self) -> plure_domain::TenantId {
        self.cx.tenant().id
    }

    /// The key is read again under the lock, since its request's body may have taken minutes to arrive.
    pub(super) async fn begin(&self, standing: Standing) -> Outcome<Transaction> {
        let tx = self.cx.begin(standing).await?;
        let key = api_key::Entity::find_by_id(self.id).one(&tx.db).await?;
        match key.is_some_and(|key| key.expires_at > tx.now && key.permissions.0.is_superset(&self.permissions)) {
            true => Ok(tx),
            false => Err(Code::Unauthorized.saying("This API key ended or lost a permission during the request.")),
        }
    }

    pub(super) fn has(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission)
    }

    /// Without it, the operation does not exist for this key.
    pub fn require(&self, permission: Permission) -> Outcome<()> {
        let lacking = || format!("This operation needs a key with the permission {}.", permission.key());
        self.has(permission).then_some(()).ok_or_else(|| Code::NotFound.saying(lacking()))
    }

    /// What the person's roles give on `AI agents`.
    fn level(&self, policy: &Policy) -> Level {
        let (Some(person), Some(area)) = (policy.people.get(self.cx.user()), Area::find(AI_AGENTS)) else {
            return Level::None;
        };
        policy.catalog.level(Access::effective(policy, person, None, None).allowed(), Endpoint::Bc, area)
    }

    pub(super) fn reads_text(&self, policy: &Policy) -> bool {
        self.has(Permission::Live) && (self.cx.is(Standing::Reviewer) || self.level(policy) >= Level::Read)
    }

    pub(super) fn require_editor(&self, policy: &Policy) -> Outcome<()> {
        let is_editor = self.cx.is(Standing::Administrator) || self.level(policy) == Level::Write;
        let message = "This key's person may not propose agents. That takes Write on AI agents, or an administrator.";
        is_editor.then_some(()).ok_or_else(|| Code::AiAgentEditorRequired.saying(message))
    }

    /// Where this key's changes go.
    pub(super) fn route(&self, standing: Standing, two_person: bool) -> Route {
        match (self.has(Permission::Live) && standing == Standing::Administrator, two_person) {
            (true, false) => Route::Publish,
            (true, true) => Route::Submit,
            (false, _) => Route::Propose(self.client.clone()),
        }
    }

    pub(super) fn route_in(&self, tx: &Transaction) -> Route {
        self.route(tx.standing.unwrap_or_default(), tx.tenant.two_person)
    }
}
