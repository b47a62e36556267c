//! A tenant's single sign-on: its provider, its rules for signing in, and the roles that groups give.
//!
//! An identity is a subject under one tenant's provider. What it opens is in [`crate::proof`].

mod arrival;
pub(crate) mod groups;
pub(crate) mod managed;

pub use arrival::{Attempt, begin, complete, purge_expired, resume};
pub use groups::{map_group, unmap_group};
use plure_domain::{
    TenantId,
    audit::{Action, ObjectKind},
    msg,
    people::Standing,
    sign_on::{Mapping, Provider, Rules, SETTING_LIMIT},
};
use secrecy::{ExposeSecret, SecretString};
use uuid::Uuid;

use crate::store::{identity, identity_provider, prelude::*, scim_group, sign_on_rule, user};

pub struct Settings {
    pub provider: Option<Provider>,
    pub rules: Rules,
    /// Those whose role still exists.
    pub mappings: Vec<Mapping>,
    /// How many people have signed in through the provider.
    pub linked: u64,
    pub is_caller_linked: bool,
    /// How many accounts have no other way in.
    pub managed: u64,
    /// The name and the directory's id of each group that has been provisioned.
    pub groups: Vec<(String, Option<String>)>,
}

impl identity_provider::Model {
    fn provider(&self) -> Provider {
        let Self { issuer, client_id, groups_claim, admits_anyone, .. } = self.clone();
        Provider { issuer, client_id, groups_claim, admits_anyone }
    }
}

impl sign_on_rule::Model {
    fn rules(&self) -> Rules {
        Rules { requires_sign_on: self.requires_sign_on, requires_second_factor: self.requires_second_factor }
    }
}

async fn provider_of(db: &impl ConnectionTrait, tenant: TenantId) -> Result<Option<identity_provider::Model>> {
    Ok(identity_provider::Entity::find().filter(identity_provider::Column::TenantId.eq(tenant)).one(db).await?)
}

async fn rules_of(db: &impl ConnectionTrait, tenant_id: TenantId) -> Result<sign_on_rule::Model> {
    let (requires_sign_on, requires_second_factor, mappings) = Default::default();
    let none = sign_on_rule::Model { tenant_id, requires_sign_on, requires_second_factor, mappings };
    Ok(sign_on_rule::Entity::find_by_id(tenant_id).one(db).await?.unwrap_or(none))
}

async fn store_rules(tx: &Transaction, rules: sign_on_rule::Model) -> Result<()> {
    sign_on_rule::Entity::delete_by_id(tx.tenant.id).exec(&tx.db).await?;
    insert(&tx.db, rules).await
}

pub(crate) fn identities(tenant: TenantId) -> sea_orm::Select<identity::Entity> {
    identity::Entity::find().filter(identity::Column::TenantId.eq(tenant))
}

pub async fn settings(cx: &OpContext) -> Result<Settings> {
    let (db, tenant, policy) = (cx.read(Standing::Administrator)?, cx.tenant().id, cx.policy().await?);
    let stored = rules_of(db, tenant).await?;
    let groups = scim_group::Entity::find().filter(scim_group::Column::TenantId.eq(tenant));
    let groups = groups.order_by_asc(scim_group::Column::NameKey).all(db).await?;
    Ok(Settings {
        provider: provider_of(db, tenant).await?.map(|row| row.provider()),
        rules: stored.rules(),
        mappings: stored.mappings.0.into_iter().filter(|mapping| policy.role(mapping.role).is_some()).collect(),
        linked: identities(tenant).count(db).await?,
        is_caller_linked: identities(tenant).filter(identity::Column::UserId.eq(cx.user())).count(db).await? > 0,
        managed: user::Entity::find().filter(user::Column::ManagedBy.eq(tenant)).count(db).await?,
        groups: groups.into_iter().map(|group| (group.name, group.external_id)).collect(),
    })
}

/// An empty `secret` keeps the stored one, but only for the same issuer and client. Another issuer or client also
/// unlinks everyone, which ends the sessions that the old one vouched for.
pub async fn save_provider(cx: &OpContext, mut provider: Provider, secret: &SecretString) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let (mut problems, mut secret) = (provider.tidy(), secret.expose_secret().to_owned());
    problems.check_line("client_password", &mut secret, SETTING_LIMIT);
    let old = provider_of(&tx.db, tx.tenant.id).await?;
    let same = old.as_ref().filter(|old| old.provider().has_subjects_of(&provider));
    if same.is_none() && secret.is_empty() {
        problems.add("client_password", msg!("Enter the secret of this issuer and client."));
    }
    problems.or_ok()?;
    let event =
        Event::of_tenant(Action::ProviderSaved, &tx.tenant).change(old.as_ref().map(|old| old.provider()), &provider);
    let Provider { issuer, client_id, groups_claim, admits_anyone } = provider;
    let kept = same.filter(|_| secret.is_empty()).map(|same| same.secret_sealed.clone());
    let secret_sealed = kept.unwrap_or_else(|| cx.service.vault.seal(&secret.into()));
    let (id, tenant_id) = (same.map_or_else(Uuid::now_v7, |same| same.id), tx.tenant.id);
    let row = identity_provider::Model { id, tenant_id, issuer, client_id, secret_sealed, groups_claim, admits_anyone };
    if same.is_some() {
        row.into_active_model().reset_all().update(&tx.db).await?;
    } else {
        drop_provider(&tx).await?;
        insert(&tx.db, row).await?;
    }
    tx.commit_with(event).await
}

pub async fn remove_provider(cx: &OpContext) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let old = provider_of(&tx.db, tx.tenant.id).await?.ok_or(Error::NotFound)?;
    drop_provider(&tx).await?;
    let event = Event::of_tenant(Action::ProviderRemoved, &tx.tenant).change(old.provider(), ());
    tx.commit_with(event).await
}

async fn drop_provider(tx: &Transaction) -> Result<()> {
    if rules_of(&tx.db, tx.tenant.id).await?.requires_sign_on {
        let message = msg!("Single sign-on is required. Lift that before you change or remove the provider.");
        return Err(Error::refused(message));
    }
    let theirs = identity_provider::Entity::delete_many().filter(identity_provider::Column::TenantId.eq(tx.tenant.id));
    theirs.exec(&tx.db).await?;
    Ok(())
}

/// They hold from each person's next request. Grants and keys that exist go on working.
pub async fn set_rules(cx: &OpContext, rules: Rules) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let old = rules_of(&tx.db, tx.tenant.id).await?;
    if rules == old.rules() {
        return Ok(());
    } else if rules.requires_sign_on && !old.requires_sign_on && identities(tx.tenant.id).count(&tx.db).await? == 0 {
        let message = msg!("Nobody has signed in through the provider yet. Try it before you require it.");
        return Err(Error::refused(message));
    }
    let event = Event::of_tenant(Action::SignOnRulesChanged, &tx.tenant).change(old.rules(), rules);
    let Rules { requires_sign_on, requires_second_factor } = rules;
    store_rules(&tx, sign_on_rule::Model { requires_sign_on, requires_second_factor, ..old }).await?;
    tx.commit_with(event).await
}

/// For someone whom the provider now knows by another subject. It ends the sessions that the old one vouched for.
pub async fn unlink(cx: &OpContext, email: &str) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let not_linked = || Error::invalid("email", msg!("Nobody with this address has signed in through the provider."));
    let person = managed::member_by_email(&tx, &email.trim().to_lowercase()).await?.ok_or_else(not_linked)?;
    if !managed::forget_identity(&tx, person.id).await? {
        return Err(not_linked());
    }
    tx.commit_with(Event::new(Action::IdentityUnlinked, ObjectKind::Person, person.id.0, &person.name)).await
}
