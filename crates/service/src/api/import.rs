//! Export and import with a key. An import's dry run is its plan.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use plure_domain::{
    AgentId, Keyed, Message, TenantId,
    api_key::Permission,
    draft::{Content, Subject},
    import::{Answer, Change, ChangeSet, Reference},
    people::Standing,
};
use serde::{Deserialize, Serialize};
use utoipa::{
    ToSchema,
    openapi::{Object, ObjectBuilder, Type},
};
use uuid::Uuid;

use super::{AccessDiff, Code, Failure, KeyContext, Outcome, Sending, State, change::differing, confirm::Ticket};
use crate::{
    drafts, knowledge,
    store::prelude::*,
    transfer::{self, Choice, Choices, Files, Source},
};

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Export {
    /// Text by path, in order.
    pub files: BTreeMap<String, String>,
    /// PDFs by path, in Base64.
    pub binary_files: BTreeMap<String, String>,
}

/// Send `files`, with any `binary_files`, or else `archive`.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// Text by path, as an export gives it.
    pub files: Option<BTreeMap<String, String>>,
    /// PDFs by path, in Base64.
    pub binary_files: Option<BTreeMap<String, String>>,
    /// A zip, in Base64.
    pub archive: Option<String>,
    /// What stands in for the things that the plan lists as `missing`.
    pub mapping: Option<Vec<Mapping>>,
    /// Leaves out whatever else is missing, which then allows nothing. A parent cannot be left out.
    pub leave_out_missing: Option<bool>,
    /// Plans it, and changes nothing.
    pub dry_run: Option<bool>,
    /// From the dry run of the same files and mapping.
    pub confirm_token: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    #[schema(schema_with = kinds)]
    pub kind: Reference,
    pub name: String,
    /// Its counterpart's name, or a person's email address. Null leaves it out.
    pub to: Option<String>,
}

fn kinds() -> Object {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(Reference::ALL.iter().map(|it| it.key()))).build()
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    pub plan: Plan,
    /// Where it has ended up or, after a dry run, will.
    pub state: State,
    /// After a dry run, unless there is nothing to apply or something missing is unanswered.
    pub confirm_token: Option<String>,
    pub confirm_expires_at: Option<i64>,
    /// Its review in the Admin Center. A dry run has one if the same import is already waiting there.
    pub draft_id: Option<Uuid>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Plan {
    pub changes: Vec<PlannedChange>,
    /// How many files say what the tenant already has.
    pub unchanged: usize,
    pub missing: Vec<Missing>,
    /// Those that are no definitions.
    pub ignored_files: Vec<String>,
    pub access_diff: AccessDiff,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PlannedChange {
    /// `role`, `skill` or `agent`.
    pub kind: String,
    pub name: String,
    pub file: String,
    pub is_new: bool,
    /// Empty for a new one.
    pub changed_fields: Vec<String>,
}

/// Something that the files name, and that neither they nor the tenant have.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Missing {
    #[schema(schema_with = kinds)]
    pub kind: Reference,
    pub name: String,
    /// The first few that name it.
    pub files: Vec<String>,
    pub answered: bool,
    /// What stands in for it.
    pub to: Option<String>,
}

pub async fn export(key: &KeyContext, root: Option<AgentId>) -> Outcome<Files> {
    key.require(Permission::Live)?;
    of_known_agent(transfer::export(&key.cx, root).await)
}

pub async fn export_zip(key: &KeyContext, root: Option<AgentId>) -> Outcome<Vec<u8>> {
    key.require(Permission::Live)?;
    of_known_agent(transfer::export_zip(&key.cx, root).await)
}

fn of_known_agent<T>(export: Result<T>) -> Outcome<T> {
    match export {
        Err(Error::NotFound) => Err(Failure::no_such_agent()),
        other => Ok(other?),
    }
}

impl From<Files> for Export {
    fn from(files: Files) -> Self {
        let mut export = Self::default();
        for (path, bytes) in files.0 {
            match transfer::is_binary(&path) {
                true => export.binary_files.insert(path, STANDARD.encode(bytes)),
                false => export.files.insert(path, String::from_utf8_lossy(&bytes).into_owned()),
            };
        }
        export
    }
}

async fn source(tenant: TenantId, request: Import) -> Outcome<Source> {
    let decode =
        |text: &str| STANDARD.decode(text).map_err(|_| Message::verbatim("This must be Base64, with padding."));
    let read = match request {
        Import { archive: Some(archive), files: None, binary_files: None, .. } => {
            Source::read(tenant, "archive", move || Files::of_zip(&decode(&archive)?)).await
        }
        Import { archive: None, files: Some(texts), binary_files, .. } => {
            let unpack = move || {
                let texts = texts.into_iter().map(|(path, text)| Ok((path, text.into_bytes())));
                let others = binary_files.into_iter().flatten().map(|(path, text)| Ok((path, decode(&text)?)));
                Files::of(texts.chain(others).collect::<Result<_, Message>>()?)
            };
            Source::read(tenant, "files", unpack).await
        }
        _ => return Err(Failure::invalid("files", "Send either files or archive.")),
    };
    Ok(read?)
}

pub async fn import(key: &KeyContext, mut request: Import) -> Outcome<Imported> {
    key.require(Permission::Live)?;
    let (cx, policy) = (&key.cx, key.cx.unchecked_policy().await?);
    key.require_editor(&policy)?;
    let denied = |_| Code::AiAgentAccessDenied.saying("Only an administrator can import.");
    let db = cx.read(Standing::Administrator).map_err(denied)?;
    let sending = Sending { dry_run: request.dry_run == Some(true), confirm_token: request.confirm_token.take() };
    let choice = |Mapping { kind, name, to }| Choice { kind, name, answer: to.map_or(Answer::LeaveOut, Answer::Use) };
    let each = request.mapping.take().into_iter().flatten().map(choice).collect();
    let choices = Choices { each, leave_out_the_rest: request.leave_out_missing == Some(true) };
    let source = source(cx.tenant().id, request).await?;

    let ticket = Ticket::open(key, &sending, ("import", source.files.digest(), &choices)).await?;
    let set = transfer::plan(db, cx.tenant().id, &policy, &source, &choices, ticket.seed).await?;
    let outcome = set.outcome(&policy);
    let diff = outcome.diff();
    let mut answer = Imported {
        plan: Plan::of(&set, AccessDiff::of(&diff, &outcome.after, true)),
        state: State::after(&key.route(cx.standing(), cx.tenant().two_person)),
        confirm_token: None,
        confirm_expires_at: None,
        draft_id: None,
    };
    if let Some(missing) = set.unanswered().next() {
        let (kind, name) = (missing.kind.key(), &missing.name);
        let message =
            format!("The {kind} “{name}” is missing. Send mapping for all that the dry run lists as missing.");
        return if sending.dry_run { Ok(answer) } else { Err(Code::ImportNeedsMapping.saying(message)) };
    } else if set.is_empty() {
        return Ok(Imported { state: State::Unchanged, ..answer });
    } else if answer.state == State::InReview
        && let Some(waiting) = transfer::waiting_twin(db, cx.tenant().id, &policy, &ticket.request).await?
    {
        return Ok(Imported { draft_id: Some(waiting.0), ..answer });
    } else if sending.dry_run {
        (answer.confirm_token, answer.confirm_expires_at) = Some(ticket.issue(key, diff.digest()).await?).unzip();
        return Ok(answer);
    }

    let (entries, archive) = (source.knowledge_new_in(&set), source.files.into_zip().await?);
    let mut tx = key.begin(Standing::Administrator).await?;
    let (policy, route) = (tx.policy().await?, key.route_in(&tx));
    let name = key.client.clone();
    let content = Content::Import(Box::new(ChangeSet { name, ..set }));
    // The gains are worked out again under the lock, and only those count.
    let (draft, diff) = drafts::put_forward(&mut tx, &policy, Subject::Import(ticket.seed), content, &route).await?;
    ticket.spend(&tx, &diff.map(|diff| diff.digest()).unwrap_or_default()).await?;
    knowledge::store_in(&mut tx, &entries).await?;
    if draft.state.0.is_open() {
        transfer::keep_files(&tx, draft.id, ticket.request, archive).await?;
    }
    tx.commit().await?;
    Ok(Imported { state: State::after(&route), draft_id: Some(draft.id.0), ..answer })
}

impl Plan {
    fn of(set: &ChangeSet, access_diff: AccessDiff) -> Self {
        fn planned<Id, D: Serialize>(kind: &str, name: &str, change: &Change<Id, D>) -> PlannedChange {
            let changed = |before| differing(&serde_json::json!(before), &serde_json::json!(change.after));
            PlannedChange {
                kind: kind.to_owned(),
                name: name.to_owned(),
                file: change.file.clone(),
                is_new: change.before.is_none(),
                changed_fields: change.before.as_ref().map(changed).unwrap_or_default(),
            }
        }
        let roles = set.roles.iter().map(|change| planned("role", &change.after.name, change));
        let skills = set.skills.iter().map(|change| planned("skill", &change.after.name, change));
        let agents = set.agents.iter().map(|change| planned("agent", &change.after.name, change));
        let missing = set.missing.iter().map(|missing| Missing {
            kind: missing.kind,
            name: missing.name.clone(),
            files: missing.files.iter().cloned().collect(),
            answered: missing.answer.is_some(),
            to: missing.answer.as_ref().and_then(Answer::counterpart).map(str::to_owned),
        });
        Self {
            changes: roles.chain(skills).chain(agents).collect(),
            unchanged: set.unchanged,
            missing: missing.collect(),
            ignored_files: set.ignored.clone(),
            access_diff,
        }
    }
}
