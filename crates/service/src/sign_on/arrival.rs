//! Sending a browser to its tenant's provider, and deciding who has come back.

use std::net::IpAddr;

use plure_domain::{
    Message, Problems, UserId,
    audit::{Action, ObjectKind},
    msg,
    people::{NAME_LIMIT, Standing},
    policy::Policy,
    sign_on::{Challenge, Claims, Provider},
    text::name_key,
};
use secrecy::SecretString;
use tower_sessions::Session;
use uuid::Uuid;

use super::{groups, identities, managed, provider_of, rules_of};
use crate::{
    Account, MINUTE, accounts,
    audit::Actor,
    context::{check_not_suspended, subscriber},
    secrets::{digest, random_token},
    sessions,
    store::{
        identity, identity_provider, membership, prelude::*, scim_member, scim_user, sign_on_attempt, tenant, user,
    },
};

const ATTEMPT_LIFETIME: Millis = 15 * MINUTE;
/// For one tenant and address, which a whole office may share.
const UNFINISHED_LIMIT: u64 = 1_000;
/// OpenID Connect's own limit.
const SUBJECT_LIMIT: usize = 255;

/// One trip to the provider.
pub struct Attempt {
    pub tenant_name: String,
    pub provider: Provider,
    pub client_secret: SecretString,
    /// For a cookie. The challenge is made from it, so only the browser that started can finish.
    pub browser_key: String,
    pub challenge: Challenge,
    /// Where the person was going.
    pub next: String,
    /// The account to which the identity will be linked.
    pub linking: Option<UserId>,
    row: identity_provider::Model,
    throttle: String,
}

impl Attempt {
    /// A tenant with no provider answers like one that does not exist.
    async fn new(service: &Service, slug: &str, browser_key: String, from: IpAddr) -> Result<Self> {
        let db = &service.db.reader;
        let tenant = tenant::Entity::find().filter(tenant::Column::Slug.eq(slug.replace('\0', " "))).one(db).await?;
        let tenant = tenant.ok_or(Error::NotFound)?;
        let row = provider_of(db, tenant.id).await?.ok_or(Error::NotFound)?;
        let [state, nonce, verifier] =
            ["state", "nonce", "verifier"].map(|use_| digest(&format!("{use_} {browser_key}")));
        Ok(Self {
            tenant_name: tenant.name,
            provider: row.provider(),
            client_secret: service.vault.open(&row.secret_sealed).map_err(|_| {
                Error::refused(msg!("An administrator must enter the identity provider's client secret again."))
            })?,
            challenge: Challenge { state, nonce, verifier },
            throttle: digest(&format!("sign-on {} {}", tenant.id, subscriber(from))),
            browser_key,
            next: String::new(),
            linking: None,
            row,
        })
    }
}

/// A member who is signed in with their password, and whom the provider does not know yet, will be linked.
pub async fn begin(
    service: &Service,
    slug: &str,
    visitor: Option<&Account>,
    next: &str,
    from: IpAddr,
) -> Result<Attempt> {
    let attempt = Attempt::new(service, slug, random_token(), from).await?;
    // Each makes the server call the provider.
    accounts::count_up_to(service, &attempt.throttle, UNFINISHED_LIMIT).await?;
    let tenant = attempt.row.tenant_id;
    let is_member = |account: &&Account| account.memberships().iter().any(|each| each.tenant.id == tenant);
    let unlinked = visitor.filter(is_member).filter(|it| it.is_in_owners_hands() && !it.is_linked_in(tenant));
    let (linking, next) = (unlinked.map(|account| account.id), next.to_owned());
    let (state, provider_id, expires_at) =
        (attempt.challenge.state.clone(), attempt.row.id, service.now() + ATTEMPT_LIFETIME);
    insert(&service.db.writer, sign_on_attempt::Model { state, provider_id, linking, next: next.clone(), expires_at })
        .await?;
    Ok(Attempt { linking, next, ..attempt })
}

/// Works once, in the browser that began it, and at the address of the tenant for which it began.
pub async fn resume(service: &Service, slug: &str, browser_key: &str, state: &str, from: IpAddr) -> Result<Attempt> {
    let attempt = Attempt::new(service, slug, browser_key.to_owned(), from).await?;
    let found = sign_on_attempt::Entity::find_by_id(&attempt.challenge.state).one(&service.db.reader).await?;
    if let Some(row) = found.filter(|row| row.state == state && row.provider_id == attempt.row.id)
        && sign_on_attempt::Entity::delete_by_id(state).exec(&service.db.writer).await?.rows_affected == 1
        && row.expires_at > service.now()
    {
        return Ok(Attempt { linking: row.linking, next: row.next, ..attempt });
    }
    Err(Error::refused(msg!("This sign-in has expired, was used already, or was started in another browser.")))
}

/// Signs in whoever the provider has vouched for, and brings their roles in step with their groups.
pub async fn complete(
    service: &Service,
    attempt: &Attempt,
    claims: Claims,
    session: &Session,
    user_agent: &str,
) -> Result<()> {
    let visitor = sessions::account(service, session).await?;
    let actor = Actor { name: "Single sign-on".to_owned(), ..Actor::server() };
    let mut tx = Transaction::open(service, attempt.row.tenant_id, actor).await?;
    check_not_suspended(&tx.tenant.name, tx.tenant.suspension.as_deref())?;
    let provider =
        provider_of(&tx.db, tx.tenant.id).await?.filter(|now| now.id == attempt.row.id).ok_or(Error::NotFound)?;
    if !(1..=SUBJECT_LIMIT).contains(&claims.subject.len()) || claims.subject.contains('\0') {
        return Err(Error::refused(msg!("The provider did not say who you are.")));
    }
    let policy = tx.policy().await?;
    let known = identity::Entity::find().filter(identity::Column::ProviderId.eq(provider.id));
    let known = known.filter(identity::Column::Subject.eq(&claims.subject)).one(&tx.db).await?;
    let owner = visitor.as_ref().filter(|it| it.is_in_owners_hands() && Some(it.id) == attempt.linking);
    let user_id = match (&known, owner) {
        (Some(_), Some(_)) => return Err(Error::refused(msg!("That identity is linked to another account here."))),
        (Some(known), None) => known.user_id,
        (None, Some(owner)) => check_is_owners(&tx, owner, &claims).await.map(|()| owner.id)?,
        (None, None) => newcomer(&mut tx, &policy, &claims, provider.admits_anyone).await?,
    };
    if !membership::Entity::find_by_id((tx.tenant.id, user_id)).one(&tx.db).await?.is_some_and(|it| it.active) {
        return Err(Error::refused(msg!("You have been deactivated here. Ask an administrator.")));
    }
    if let Some(cause) = &claims.groups_unread
        && !rules_of(&tx.db, tx.tenant.id).await?.mappings.0.is_empty()
        && !is_in_provisioned_groups(&tx, user_id).await?
    {
        return Err(Error::refused(msg!(
            "Your groups could not be read, and your roles follow them: {cause}",
            cause = cause
        )));
    }
    let name = user::Entity::find_by_id(user_id).one(&tx.db).await?.ok_or(Error::NotFound)?.name;
    let (provider_id, tenant_id, known_as) = (provider.id, tx.tenant.id, Json(claims.known_as()));
    let group_keys = Json(claims.groups.iter().map(|group| name_key(group)).collect());
    let id = known.as_ref().map_or_else(Uuid::now_v7, |known| known.id);
    let row = identity::Model { id, provider_id, tenant_id, user_id, subject: claims.subject, known_as, group_keys };
    let event = |action| Event::new(action, ObjectKind::Person, user_id.0, &name).detail("issuer", &provider.issuer);
    if known.is_some() {
        row.into_active_model().reset_all().update(&tx.db).await?;
    } else if identities(tenant_id).filter(identity::Column::UserId.eq(user_id)).count(&tx.db).await? > 0 {
        return Err(Error::refused(msg!(
            "Your account here is linked to another identity. Ask an administrator to unlink it."
        )));
    } else {
        tx.record(event(Action::IdentityLinked).detail("user_name", &row.subject));
        insert(&tx.db, row).await?;
    }
    groups::follow(&mut tx, &policy, &[user_id].into()).await?;
    tx.commit_with(event(Action::SignedOn)).await?;
    accounts::forget_attempts(service, &attempt.throttle).await?;
    sessions::vouch(service, session, visitor.filter(|it| it.id == user_id), (user_id, id), user_agent).await
}

async fn provisioned(tx: &Transaction, user: UserId) -> Result<Option<scim_user::Model>> {
    let own = scim_user::Entity::find().filter(scim_user::Column::TenantId.eq(tx.tenant.id));
    Ok(own.filter(scim_user::Column::UserId.eq(user)).one(&tx.db).await?)
}

async fn is_in_provisioned_groups(tx: &Transaction, user: UserId) -> Result<bool> {
    let Some(row) = provisioned(tx, user).await? else { return Ok(false) };
    Ok(scim_member::Entity::find().filter(scim_member::Column::MemberId.eq(row.id)).count(&tx.db).await? > 0)
}

/// Or a stolen password would pass a gate, by linking the thief's own identity. Someone who can administer the
/// tenant already gains nothing by that, and must be able to try a provider that verifies no addresses.
async fn check_is_owners(tx: &Transaction, owner: &Account, claims: &Claims) -> Result<()> {
    let external_id = provisioned(tx, owner.id).await?.and_then(|row| row.external_id);
    let (known_as, cx) = (claims.known_as(), owner.enter(&tx.tenant.slug));
    let is_them = external_id.iter().chain([&owner.email]).any(|id| known_as.contains(id));
    (is_them || cx.is_ok_and(|cx| cx.is(Standing::Administrator))).then_some(()).ok_or_else(|| {
        Error::refused(msg!(
            "The provider has not verified that you are {email}. Ask an administrator.",
            email = &owner.email
        ))
    })
}

/// Whose account a subject gets that the tenant has not met. It is never one that has an owner.
async fn newcomer(tx: &mut Transaction, policy: &Policy, claims: &Claims, admits_anyone: bool) -> Result<UserId> {
    let ids = [Some(&claims.subject), claims.object_id.as_ref()].into_iter().flatten().filter(|id| !id.contains('\0'));
    let provisioned = scim_user::Entity::find().filter(scim_user::Column::TenantId.eq(tx.tenant.id));
    let provisioned = provisioned.filter(scim_user::Column::ExternalId.is_in(ids)).one(&tx.db).await?;
    let (mut email, mut problems) = (claims.email.clone(), Problems::default());
    problems.check_email("email", &mut email);
    let found = match &provisioned {
        Some(provisioned) => user::Entity::find_by_id(provisioned.user_id).one(&tx.db).await?,
        None => managed::member_by_email(tx, &email).await?,
    };
    let refusal: Message = match found {
        Some(user) if user.managed_by != tx.tenant.id => {
            return Err(Error::invalid("password", msg!("Sign in once with your password, to link your account.")));
        }
        Some(user) if provisioned.is_some() || claims.is_email_verified => return Ok(user.id),
        Some(_) => msg!(
            "The provider has not verified your address. Ask an administrator to provision you with your object ID as externalId."
        ),
        None if !admits_anyone => {
            msg!("You do not belong to {tenant} yet. Ask an administrator.", tenant = &tx.tenant.name)
        }
        None if !problems.is_empty() => msg!("The provider did not give your email address. Ask an administrator."),
        None => {
            let mut name = claims.name.clone();
            problems.check_name("name", &mut name, NAME_LIMIT);
            let name = if problems.is_empty() { name } else { email.chars().take(NAME_LIMIT).collect() };
            return Ok(managed::create(tx, policy, name, email, true).await?.id);
        }
    };
    Err(Error::refused(refusal))
}

pub async fn purge_expired(service: &Service) -> Result<()> {
    let expired = sign_on_attempt::Column::ExpiresAt.lte(service.now());
    sign_on_attempt::Entity::delete_many().filter(expired).exec(&service.db.writer).await?;
    Ok(())
}
