//! A row as a sentence, with a link to its object if the viewer can open that.

use std::{collections::HashSet, sync::Arc};

use plure_domain::{
    AgentId, ConnectionId, MemoryId, RoleId, SkillId, UserId, WriteId,
    audit::{Action, ObjectKind, Outcome},
    policy::Policy,
};
use plure_service::{audit::Row, memory, writes};

use crate::{drafts::revealed, prelude::*};

/// They hold the places of the actor and the object in a translated sentence, which may have them in any order.
const ACTOR: &str = "\u{1}";
const OBJECT: &str = "\u{2}";

/// What some rows can link to. By default nothing, as for members and outside a tenant.
#[derive(Default)]
pub struct Links {
    pub(super) policy: Option<Arc<Policy>>,
    memories: HashSet<MemoryId>,
    is_administrator: bool,
}

impl Links {
    pub async fn load(cx: &OpContext, rows: &[Row]) -> Result<Self> {
        let of_memory = rows.iter().filter(|row| row.object_kind == Some(ObjectKind::Memory));
        let memories: Vec<_> = of_memory.filter_map(|row| row.object.map(MemoryId)).collect();
        Ok(Self {
            policy: if cx.is(Standing::Reviewer) { Some(cx.policy().await?) } else { None },
            memories: memory::still_there(cx, memories).await?,
            is_administrator: cx.is(Standing::Administrator),
        })
    }

    pub(super) fn object(&self, row: &Row) -> Option<String> {
        let (id, policy) = (row.object?, self.policy.as_deref());
        match row.object_kind? {
            ObjectKind::Agent => policy?.agent(AgentId(id)).map(|agent| here().agent(agent.id)),
            ObjectKind::Skill => policy?.skill(SkillId(id)).map(|skill| here().skill(skill.id)),
            ObjectKind::Role => policy?.role(RoleId(id)).map(|role| here().role(role.id)),
            ObjectKind::Import | ObjectKind::ApiKey => None,
            ObjectKind::Person => self.is_administrator.then(|| here().person(UserId(id))),
            ObjectKind::Memory => self.memories.get(&MemoryId(id)).map(|id| here().memory_entry(*id)),
            ObjectKind::Connection if self.is_administrator => {
                policy?.connection(ConnectionId(id)).map(|connection| here().connection(connection.id))
            }
            // Old ones are removed.
            ObjectKind::Write => (self.is_administrator
                && visit().service().now() - row.at < writes::OUTLIVES_ITS_ROWS)
                .then(|| here().approval(WriteId(id))),
            ObjectKind::Connection => None,
            ObjectKind::Tenant | ObjectKind::Invitation | ObjectKind::Client | ObjectKind::Platform => None,
            ObjectKind::Run => self.is_administrator.then(|| here().run(plure_domain::RunId(id))),
            ObjectKind::Trigger => self.is_administrator.then(|| here().triggers()),
            ObjectKind::Tool | ObjectKind::Email => None,
        }
    }
}

pub fn sentence(row: &Row, links: &Links) -> Html {
    let template = row.action.map_or(msg!("{actor} did something that this version cannot describe"), Action::label);
    let text = say(&template.with("actor", ACTOR).with("object", OBJECT));
    let actor = || html! { <strong><bdi>{row.actor_name.as_str()}</bdi></strong> };
    let object = || match links.object(row) {
        Some(href) => html! { <a href=href><bdi>{row.object_name.as_str()}</bdi></a> },
        None if row.object_kind == Some(ObjectKind::Tool) => html! { <code>{revealed(&row.object_name)}</code> },
        None => html! { <strong><bdi>{row.object_name.as_str()}</bdi></strong> },
    };
    let piece = |piece: &str| match (piece.strip_suffix(ACTOR), piece.strip_suffix(OBJECT)) {
        (Some(""), _) => actor(),
        (Some(words), _) => html! { {words}{actor()} },
        (_, Some(words)) => html! { {words}{object()} },
        _ => piece.html(),
    };
    let pieces = text.split_inclusive(|c| ACTOR.contains(c) || OBJECT.contains(c));
    // The sentence says that it happened, so a row in which it did not says so first.
    let outcome = row.outcome.filter(|outcome| *outcome != Outcome::Done);
    let outcome = outcome.map(|outcome| html! { {outcome_badge(outcome)}" " });
    let staff = row.by_staff.then(|| html! { " "{badge(Tone::Info, t!("Plur-e staff"))} });
    html! { <span class="sentence">{outcome}{each(pieces.map(piece))}{staff}</span> }
}

pub(super) fn outcome_badge(outcome: Outcome) -> Html {
    let tone = match outcome {
        Outcome::Done => Tone::Success,
        Outcome::Refused => Tone::Warning,
        Outcome::Waiting => Tone::Info,
        Outcome::Failed | Outcome::Unknown => Tone::Danger,
    };
    badge(tone, say(&outcome.label()))
}

/// The icon of the page on which such things are done.
pub fn sign(row: &Row) -> Html {
    icon(match (row.action.map(Action::group), row.object_kind) {
        (Some("settings"), _) => lu::LuSettings,
        (Some("audit"), _) => lu::LuScrollText,
        (Some("person"), _) | (_, Some(ObjectKind::Person | ObjectKind::Invitation)) => lu::LuUsers,
        (_, Some(ObjectKind::Agent)) => lu::LuBot,
        (_, Some(ObjectKind::Skill)) => lu::LuBookOpen,
        (_, Some(ObjectKind::Role)) => lu::LuShield,
        (_, Some(ObjectKind::Import)) => lu::LuFolderInput,
        (_, Some(ObjectKind::ApiKey)) => lu::LuKeyRound,
        (_, Some(ObjectKind::Memory)) => lu::LuBrain,
        (_, Some(ObjectKind::Tool)) => lu::LuWrench,
        (_, Some(ObjectKind::Connection)) => lu::LuDatabaseZap,
        (_, Some(ObjectKind::Write)) => lu::LuStamp,
        (_, Some(ObjectKind::Email)) => lu::LuMail,
        (_, Some(ObjectKind::Client)) => lu::LuCable,
        (_, Some(ObjectKind::Run)) => lu::LuPlay,
        (_, Some(ObjectKind::Trigger)) => lu::LuAlarmClock,
        (_, Some(ObjectKind::Tenant)) => lu::LuBuilding2,
        (_, Some(ObjectKind::Platform) | None) => lu::LuServer,
    })
}
