//! What each mail says, and to whom. That is worked out as it is sent, so nobody is told what is no longer theirs.

use plure_domain::{
    DraftId, Message, TenantId, UserId,
    draft::DraftState,
    invitation::VALID_DAYS,
    msg,
    people::{Language, Standing},
};

use crate::{
    DAY, MINUTE, invitations,
    jobs::{self, Job, Task},
    password_reset::{self, VALID_MINUTES},
    store::{draft, invitation, membership, prelude::*, user},
    tenants,
};

pub struct Letter {
    pub to: String,
    pub language: Language,
    pub subject: Message,
    /// Paragraphs. The last one leads to the link.
    pub opening: Vec<Message>,
    pub link: Link,
    pub closing: Message,
}

/// A page, whose address the server knows.
pub enum Link {
    Invitation { token: String },
    PasswordReset { token: String },
    Draft { tenant_slug: String, id: DraftId },
    Run { tenant_slug: String, id: plure_domain::RunId },
    Approvals { tenant_slug: String },
}

/// Queues the news that `draft` has just changed state: for the reviewers, or for its author.
pub(crate) async fn announce(tx: &Transaction, draft: &draft::Model, reason: &str) -> Result<()> {
    let tasks = match draft.state.0 {
        _ if !tx.sends_mail() => return Ok(()),
        DraftState::InReview => {
            let approvers = membership::Entity::find()
                .filter(membership::Column::TenantId.eq(tx.tenant.id))
                .filter(membership::Column::Active.eq(true))
                .filter(membership::Column::Standing.ne(Key(Standing::Member)))
                .filter(membership::Column::UserId.ne(draft.author_id));
            let told = |approver: membership::Model| Task::Submitted { draft: draft.id, to: approver.user_id };
            approvers.all(&tx.db).await?.into_iter().map(told).collect()
        }
        _ if tx.actor.id == Some(draft.author_id) => return Ok(()),
        state => vec![Task::Decided { draft: draft.id, state, by: tx.actor.name.clone(), reason: reason.to_owned() }],
    };
    jobs::add(&tx.db, tx.now, tasks).await
}

/// `None` if there is no longer anything to say. Each call makes a new link, and leaves earlier ones working.
pub async fn compose(service: &Service, job: &Job) -> Result<Option<Letter>> {
    let letter = match &job.0.task.0 {
        Task::Invitation { id } => invited(service, *id).await,
        Task::RunFailed { run } => crate::triggers::failure_letter(service, *run).await,
        Task::PasswordReset { .. } if job.0.created_at + VALID_MINUTES * MINUTE < service.now() => return Ok(None),
        Task::PasswordReset { email, language } => reset(service, email, *language).await,
        Task::WritesWaiting { tenant, to } => writes_waiting(service, *tenant, *to).await,
        Task::Submitted { draft, to } => submitted(service, *draft, *to).await,
        Task::Decided { draft, state, by, reason } => decided(service, *draft, *state, by, reason).await,
    };
    match letter {
        Err(Error::NotFound) => Ok(None),
        other => other.map(Some),
    }
}

async fn account(service: &Service, email: &str) -> Result<Option<user::Model>> {
    crate::accounts::by_email(&service.db.reader, email).await
}

async fn invited(service: &Service, id: plure_domain::InvitationId) -> Result<Letter> {
    let db = &service.db.reader;
    let row = invitation::Entity::find_by_id(id).one(db).await?;
    let row = row.filter(|row| row.expires_at > service.now()).ok_or(Error::NotFound)?;
    let tenant = tenants::find(db, row.tenant_id).await?.name;
    let chosen = account(service, &row.email).await?.and_then(|user| user.language);
    let days = ((row.expires_at - service.now()) / DAY + 1).min(VALID_DAYS);
    Ok(Letter {
        to: row.email,
        language: chosen.unwrap_or(row.language).0,
        subject: msg!("Join {tenant} on Plur-e Admin Center", tenant = &tenant),
        opening: vec![
            msg!(
                "{inviter} has invited you to {tenant} on Plur-e Admin Center.",
                inviter = row.inviter_name,
                tenant = tenant
            ),
            msg!("Open this link to accept:"),
        ],
        link: Link::Invitation { token: invitations::new_link(&service.db.writer, id).await? },
        closing: plure_domain::plural!(
            days,
            "The link works once, within {count} day. If you did not expect it, ignore this mail.",
            "The link works once, within {count} days. If you did not expect it, ignore this mail."
        ),
    })
}

async fn reset(service: &Service, email: &str, language: Language) -> Result<Letter> {
    let user = account(service, email).await?.ok_or(Error::NotFound)?;
    Ok(Letter {
        to: user.email,
        language: user.language.map_or(language, |chosen| chosen.0),
        subject: msg!("Reset your Plur-e Admin Center password"),
        opening: vec![
            msg!("Someone asked to reset the password of your account."),
            msg!("Open this link to choose a new one:"),
        ],
        link: Link::PasswordReset {
            token: password_reset::new_link(&service.db.writer, service.now(), user.id).await?,
        },
        closing: msg!(
            "The link works once, within {minutes} minutes. If you did not ask for it, your password stays as it is.",
            minutes = VALID_MINUTES
        ),
    })
}

async fn submitted(service: &Service, id: DraftId, to: UserId) -> Result<Letter> {
    let db = &service.db.reader;
    let draft = draft::Entity::find_by_id(id).one(db).await?;
    let draft = draft.filter(|draft| draft.state.0 == DraftState::InReview).ok_or(Error::NotFound)?;
    let author = user::Entity::find_by_id(draft.author_id).one(db).await?.ok_or(Error::NotFound)?.name;
    let subject = msg!("{name} is waiting for review", name = &draft.name);
    let opening = vec![
        msg!("{author} has submitted {name} for review.", author = author, name = &draft.name),
        msg!("See what it changes, and decide:"),
    ];
    about_draft(service, &draft, (to, Standing::Reviewer), subject, opening).await
}

async fn decided(service: &Service, id: DraftId, state: DraftState, by: &str, reason: &str) -> Result<Letter> {
    let draft = draft::Entity::find_by_id(id).one(&service.db.reader).await?.ok_or(Error::NotFound)?;
    let name = &draft.name;
    let subject = match state {
        DraftState::Published => msg!("{person} published your draft of {name}", person = by, name = name),
        DraftState::ChangesRequested => msg!("{person} sent back your draft of {name}", person = by, name = name),
        DraftState::Rejected => msg!("{person} rejected your draft of {name}", person = by, name = name),
        _ => msg!("{person} withdrew your draft of {name}", person = by, name = name),
    };
    let mut opening = vec![Message::plain("{sentence}.").with("sentence", subject.clone())];
    opening.extend((!reason.is_empty()).then(|| msg!("The reason: {reason}", reason = reason)));
    opening.push(msg!("Open the draft:"));
    about_draft(service, &draft, (draft.author_id, Standing::Member), subject, opening).await
}

/// It quotes nothing of the writes, whose words are a model's.
async fn writes_waiting(service: &Service, tenant: TenantId, to: UserId) -> Result<Letter> {
    let reader = Reader::of(service, tenant, to, Standing::Administrator).await?;
    let count =
        crate::writes::waiting(&reader.account.enter(&reader.tenant.slug).map_err(|_| Error::NotFound)?).await?;
    if count == 0 {
        return Err(Error::NotFound);
    }
    let subject = plure_domain::plural!(
        count,
        "{count} write is waiting for approval",
        "{count} writes are waiting for approval"
    );
    let opening = vec![
        msg!(
            "An AI client or a run has asked to change something, and nothing is changed until an administrator agrees."
        ),
        msg!("See what it changes, and decide:"),
    ];
    Ok(reader.letter(subject, opening, |tenant_slug| Link::Approvals { tenant_slug }))
}

async fn about_draft(
    service: &Service,
    draft: &draft::Model,
    (to, standing): (UserId, Standing),
    subject: Message,
    opening: Vec<Message>,
) -> Result<Letter> {
    let reader = Reader::of(service, draft.tenant_id, to, standing).await?;
    Ok(reader.letter(subject, opening, |tenant_slug| Link::Draft { tenant_slug, id: draft.id }))
}

/// Someone who is written to as a member of a tenant.
pub(crate) struct Reader {
    account: crate::Account,
    tenant: crate::Tenant,
}

impl Reader {
    /// Not found unless they still have that standing there.
    pub async fn of(service: &Service, tenant: TenantId, id: UserId, standing: Standing) -> Result<Self> {
        let account = crate::Account::load(service, id).await?.ok_or(Error::NotFound)?;
        let membership =
            account.memberships().iter().find(|each| each.tenant.id == tenant && each.standing >= standing);
        Ok(Self { tenant: membership.ok_or(Error::NotFound)?.tenant.clone(), account })
    }

    /// `link` is given the tenant's short name.
    pub fn letter(self, subject: Message, opening: Vec<Message>, link: impl FnOnce(String) -> Link) -> Letter {
        Letter {
            language: self.account.language.unwrap_or_default(),
            to: self.account.email,
            subject,
            opening,
            link: link(self.tenant.slug),
            closing: msg!(
                "You get this mail as a member of {tenant} on Plur-e Admin Center.",
                tenant = self.tenant.name
            ),
        }
    }
}
