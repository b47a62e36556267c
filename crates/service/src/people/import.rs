//! Importing people: upload a file, see what each row will do, then do exactly that or nothing.

use std::collections::{BTreeSet, HashMap, HashSet};

use plure_domain::{
    RoleId,
    audit::Action,
    invitation::{Delivery, NewInvitation},
    keyed, msg,
    people::{Language, Person, Standing},
    policy::Policy,
};
use serde::Serialize;
use uuid::Uuid;

use super::{
    change::{self, Change},
    deactivated, existing,
    file::{self, Entries, Entry},
};
use crate::{
    DAY, Paged, Paging, invitations, secrets,
    store::{people_import, prelude::*},
};

pub use crate::files::table::FILE_LIMIT;

const FILE_NAME_LIMIT: usize = 200;

keyed! {
    pub enum Effect {
        Invite = "invite" => msg!("Invite"),
        InviteAgain = "invite_again" => msg!("Invite again"),
        Change = "change" => msg!("Change"),
        Nothing = "nothing" => msg!("No change"),
        StaysDeactivated = "deactivated" => msg!("Stays deactivated"),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Terms {
    pub standing: Standing,
    pub roles: BTreeSet<RoleId>,
}

/// What one row will do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub line: usize,
    pub email: String,
    pub name: String,
    pub effect: Effect,
    /// Of their membership or their invitation, if they have one.
    pub before: Option<Terms>,
    pub after: Terms,
    language: Language,
}

pub struct Preview {
    pub file_name: String,
    pub ignored_columns: Vec<String>,
    pub steps: Paged<Step>,
    pub totals: Totals,
    /// The addresses of those who are not administrators yet, and will be.
    pub new_administrators: Vec<String>,
    /// Names the whole plan, for [`confirm`].
    pub digest: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals(HashMap<Effect, usize>);

impl Totals {
    fn new(steps: &[Step]) -> Self {
        let mut totals = HashMap::new();
        steps.iter().for_each(|step| *totals.entry(step.effect).or_default() += 1);
        Self(totals)
    }

    pub fn of(&self, effect: Effect) -> usize {
        self.0.get(&effect).copied().unwrap_or_default()
    }

    pub fn invited(&self) -> usize {
        self.of(Effect::Invite) + self.of(Effect::InviteAgain)
    }
}

/// Checks the file, and keeps its rows for a day in place of the caller's last upload. Nobody is changed.
pub async fn upload(cx: &OpContext, file_name: &str, bytes: Vec<u8>, language: Language) -> Result<Uuid> {
    let (reader, policy) = (cx.read(Standing::Administrator)?, cx.policy().await?);
    let read = crate::files::turns::read(cx.tenant().id, {
        let policy = policy.clone();
        move || Ok(file::read(&bytes, &policy, language)?)
    });
    let (entries, _turn) = read.await?;
    let steps = plan(reader, cx, &policy, &entries.rows).await?;
    change::check(&policy, cx.tenant().two_person, &changes(&policy, &steps))?;

    let row = people_import::Model {
        id: Uuid::now_v7(),
        tenant_id: cx.tenant().id,
        user_id: cx.user(),
        file_name: file_name.chars().filter(|c| !c.is_control()).take(FILE_NAME_LIMIT).collect(),
        content: serde_json::to_string(&entries).map_err(Error::internal)?,
        created_at: cx.now(),
    };
    let (id, db) = (row.id, cx.service.db.write().await?);
    people_import::Entity::delete_many().filter(own(cx)).exec(&db).await?;
    insert(&db, row).await?;
    db.commit().await?;
    Ok(id)
}

/// Lists the rows with the effect `only`, or all of them.
pub async fn preview(cx: &OpContext, id: Uuid, only: Option<Effect>, paging: Paging) -> Result<Preview> {
    let (db, policy) = (cx.read(Standing::Administrator)?, cx.policy().await?);
    let (file_name, entries) = load(db, cx, id).await?;
    let steps = plan(db, cx, &policy, &entries.rows).await?;
    let (totals, digest) = (Totals::new(&steps), digest(&steps)?);
    let is_administrator = |terms: &Terms| terms.standing == Standing::Administrator;
    let promoted = |step: &&Step| is_administrator(&step.after) && !step.before.as_ref().is_some_and(is_administrator);
    let new_administrators = steps.iter().filter(promoted).map(|step| step.email.clone()).collect();
    let steps = paging.of(steps.into_iter().filter(|step| only.is_none_or(|only| step.effect == only)));
    Ok(Preview { file_name, ignored_columns: entries.ignored_columns, steps, totals, new_administrators, digest })
}

/// `seen` is the digest of the preview. If any row would now do something else, nothing is done.
pub async fn confirm(cx: &OpContext, id: Uuid, seen: &str) -> Result<Totals> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let ((file_name, entries), policy) = (load(&tx.db, cx, id).await?, tx.policy().await?);
    let steps = plan(&tx.db, cx, &policy, &entries.rows).await?;
    if digest(&steps)? != seen {
        return Err(Error::refused(msg!(
            "People or roles have changed since this preview, so nothing was imported. Check it again."
        )));
    }
    let totals = Totals::new(&steps);
    let invitation = |step: &Step| NewInvitation {
        email: step.email.clone(),
        name: step.name.clone(),
        standing: step.after.standing,
        roles: step.after.roles.clone(),
        language: step.language,
    };
    let invited = steps.iter().filter(|step| matches!(step.effect, Effect::Invite | Effect::InviteAgain));
    invitations::create_all(&mut tx, &policy, invited.map(invitation).collect()).await?;
    change::apply(&mut tx, &policy, changes(&policy, &steps)).await?;
    people_import::Entity::delete_by_id(id).exec(&tx.db).await?;
    let event = Event::of_tenant(Action::PeopleImported, &tx.tenant)
        .detail("file", file_name)
        .detail("invited", totals.invited())
        .detail("changed", totals.of(Effect::Change));
    tx.commit_with(event).await.map(|()| totals)
}

/// Forgets uploads that were never confirmed.
pub async fn purge_expired(service: &Service) -> Result<()> {
    let old = people_import::Column::CreatedAt.lte(service.now() - DAY);
    people_import::Entity::delete_many().filter(old).exec(&service.db.writer).await?;
    Ok(())
}

fn own(cx: &OpContext) -> Condition {
    let of_tenant = people_import::Column::TenantId.eq(cx.tenant().id);
    Condition::all().add(of_tenant).add(people_import::Column::UserId.eq(cx.user()))
}

async fn load(db: &impl ConnectionTrait, cx: &OpContext, id: Uuid) -> Result<(String, Entries)> {
    let row = people_import::Entity::find_by_id(id).filter(own(cx)).one(db).await?.ok_or(Error::NotFound)?;
    Ok((row.file_name, serde_json::from_str(&row.content).map_err(Error::internal)?))
}

fn digest(steps: &[Step]) -> Result<String> {
    Ok(secrets::digest(&serde_json::to_string(steps).map_err(Error::internal)?))
}

fn by_email(people: &[Person]) -> HashMap<&str, &Person> {
    people.iter().map(|person| (person.email.as_str(), person)).collect()
}

/// Looks only at this tenant, so that a preview does not tell which accounts exist.
async fn plan(db: &impl ConnectionTrait, cx: &OpContext, policy: &Policy, rows: &[Entry]) -> Result<Vec<Step>> {
    let (former, invited) =
        (deactivated(db, cx.tenant().id).await?, invitations::of_tenant(cx.tenant().id).all(db).await?);
    let (members, former) = (by_email(policy.people.all()), by_email(&former));
    let invited: HashMap<_, _> = invited.iter().map(|row| (row.email.as_str(), row)).collect();
    let lapsed = invited.values().filter(|row| row.expires_at <= cx.now() || row.delivery.0 == Delivery::Failed);
    let lapsed: HashSet<_> = lapsed.map(|row| row.email.as_str()).collect();

    let step = |row: &Entry| {
        let email = row.email.as_str();
        let person = members.get(email).or(former.get(email));
        let before = match person {
            Some(person) => Some((person.standing, &person.roles)),
            None => invited.get(email).map(|row| (row.standing.0, &row.roles.0)),
        };
        let roles = row.roles.as_ref().or(before.map(|(_, roles)| roles));
        let mut after = Terms {
            standing: row.standing.or(before.map(|(standing, _)| standing)).unwrap_or_default(),
            roles: roles.map(|roles| existing(policy, roles)).unwrap_or_default(),
        };
        let before = before.map(|(standing, roles)| Terms { standing, roles: existing(policy, roles) });
        let effect = match &before {
            None => Effect::Invite,
            Some(before) if former.contains_key(email) => {
                after = before.clone();
                Effect::StaysDeactivated
            }
            Some(before) if *before == after && !lapsed.contains(email) => Effect::Nothing,
            Some(_) if person.is_some() => Effect::Change,
            Some(_) => Effect::InviteAgain,
        };
        let name = person.map_or(&row.name, |person| &person.name).clone();
        Step { line: row.line, email: row.email.clone(), name, effect, before, after, language: row.language }
    };
    let steps: Vec<_> = rows.iter().map(step).collect();
    match steps.iter().find(|step| {
        members.get(step.email.as_str()).is_some_and(|person| person.id == cx.user())
            && step.after.standing < Standing::Administrator
    }) {
        // That would revoke the file's own invitations.
        Some(own) => Err(Error::invalid(
            "file",
            msg!(
                "Line {line} would end your own standing as administrator. Do that on your page instead.",
                line = own.line
            ),
        )),
        None => Ok(steps),
    }
}

fn changes<'a>(policy: &'a Policy, steps: &[Step]) -> Vec<Change<'a>> {
    let members = by_email(policy.people.all());
    let change = |step: &Step| {
        let (person, Terms { standing, roles }) = (members.get(step.email.as_str())?, step.after.clone());
        Some(Change::of(person, true, |state| (state.standing, state.roles) = (standing, roles)))
    };
    steps.iter().filter(|step| step.effect == Effect::Change).filter_map(change).collect()
}
