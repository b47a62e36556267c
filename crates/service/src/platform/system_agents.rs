//! New versions of the system agents, which every tenant gets at once. Tenants' overlays are never touched.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use plure_domain::{
    AgentId, TenantId,
    access::Access,
    agent::Agent,
    area::{Area, AreaKind, Endpoint, Level},
    audit::Action,
    draft::Subject,
    msg,
    platform::{SystemEdit, next_versions},
    policy::Policy,
    system::{self, SystemAgent},
    text::fold,
};
use serde::Serialize;

use super::{Change, platform_event};
use crate::{
    StaffContext, policies,
    secrets::digest,
    store::{agent, prelude::*, system_agent, tenant},
    tenants,
};

/// Parents come before their children.
pub async fn list(cx: &StaffContext) -> Result<Vec<Arc<SystemAgent>>> {
    let all = policies::system_agents(&cx.service.db.reader).await?;
    Ok(system::originals().filter_map(|original| all.get(&original.key).cloned()).collect())
}

pub struct Edit {
    pub key: String,
    /// The version that was opened.
    pub seen: i32,
    pub content: SystemEdit,
}

/// What a new version does to the agent in one tenant. Sections go by key.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Effect {
    pub gained: BTreeSet<String>,
    /// New sections that the tenant's overlays keep off.
    pub kept_off: BTreeSet<String>,
    pub lost: BTreeSet<String>,
    /// The tenant has an overlay on it or on an ancestor.
    pub customised: bool,
    pub disabled: bool,
}

pub struct Preview {
    pub before: Arc<SystemAgent>,
    /// The agent's next version, then those of ancestors whose sections follow.
    pub versions: Vec<SystemAgent>,
    /// The names of the tenants that are affected alike, in alphabetical order.
    pub groups: Vec<(Effect, Vec<String>)>,
    /// Names all of the above, so that only what was seen is published.
    pub digest: String,
}

/// The ids that the system agents have in each tenant, by key.
type Ids = HashMap<(TenantId, String), AgentId>;

pub async fn preview(cx: &StaffContext, edit: Edit) -> Result<Preview> {
    let snapshot = cx.service.db.snapshot().await?;
    let tenants = tenant::Entity::find().order_by_asc(tenant::Column::Id).all(&snapshot).await?;
    Ok(work_out(&cx.service, &snapshot, &tenants, edit).await?.0)
}

/// Returns the new version's number.
pub async fn publish(cx: &StaffContext, edit: Edit, seen_digest: &str) -> Result<i32> {
    let change = Change::begin(cx).await?;
    let tenants = tenants::lock(&change.db, tenant::Entity::find()).await?;
    let all = policies::system_agents(&change.db).await?;
    // The second half of a double click.
    if let Some(current) = all.get(&edit.key).filter(|current| Some(current.version) == edit.seen.checked_add(1))
        && is_published_as(current, &edit.content, &all)
    {
        return Ok(current.version);
    }
    let (Preview { versions, digest, .. }, ids) = work_out(&cx.service, &change.db, &tenants, edit).await?;
    if digest != seen_digest {
        let message = msg!("What this does to tenants has changed since you saw it. Read it again, then decide.");
        return Err(Error::invalid("digest", message));
    }

    let described = |event: Event, new: &SystemAgent| {
        event.detail("version", new.version).change(&all[&new.key].definition, &new.definition)
    };
    let action = Action::SystemAgentPublished;
    let events = versions.iter().map(|new| described(platform_event(action, None, &new.definition.name), new));
    let in_tenant = |tenant: &tenant::Model| {
        let event = |new: &SystemAgent| {
            let id = *ids.get(&(tenant.id, new.key.clone()))?;
            Some(described(Event::of_subject(action, Subject::Agent(id), &new.definition.name), new))
        };
        (tenant.id, versions.iter().filter_map(event).collect())
    };
    let row =
        |SystemAgent { key, version, definition }| system_agent::Model { key, version, definition: Json(definition) };
    insert_all(&change.db, versions.iter().cloned().map(row).collect()).await?;
    change.commit(events.collect(), tenants.iter().map(in_tenant).collect()).await?;
    Ok(versions[0].version)
}

/// Whether `edit` would change nothing in `current`.
fn is_published_as(current: &SystemAgent, edit: &SystemEdit, all: &plure_domain::platform::SystemAgents) -> bool {
    next_versions(all, current, edit.clone()).is_err_and(|problems| problems.0.iter().all(|each| each.field.is_empty()))
}

/// `db` must see `tenants` as they were read: a snapshot, or a transaction that holds their rows.
async fn work_out(
    service: &Service,
    db: &impl ConnectionTrait,
    tenants: &[tenant::Model],
    Edit { key, seen, content }: Edit,
) -> Result<(Preview, Ids)> {
    let all = policies::system_agents(db).await?;
    let before = all.get(&key).cloned().ok_or(Error::NotFound)?;
    if before.version != seen {
        return Err(Error::stale());
    }
    let versions = next_versions(&all, &before, content)?;

    let chain = std::iter::successors(Some(key.as_str()), |key| system::parent_key(key));
    let (mut ids, mut overlays) = (Ids::new(), HashMap::<_, Vec<_>>::new());
    for row in agent::Entity::find().filter(agent::Column::SystemKey.is_in(chain)).all(db).await? {
        let key = row.system_key.clone().unwrap_or_default();
        let level = Agent { system: all.get(&key).cloned(), ..policies::ordinary_agent(&row) };
        overlays.entry(row.tenant_id).or_default().push(level);
        ids.insert((row.tenant_id, key), row.id);
    }

    let added = &versions[0].sections() - &before.sections();
    let (mut groups, mut effects) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for tenant in tenants {
        let levels = overlays.remove(&tenant.id).unwrap_or_default();
        // Most tenants narrow nothing, and then there is no need to read their policy.
        let (had, has) = match ids.get(&(tenant.id, key.clone())) {
            Some(&id) if levels.iter().any(|level| level.definition.limits.narrow()) => {
                let policy = policies::current(service, db, tenant).await?;
                (sections_reached(&policy, id, &[]), sections_reached(&policy, id, &versions))
            }
            _ => (before.sections(), versions[0].sections()),
        };
        let effect = Effect {
            gained: &has - &had,
            kept_off: &added - &has,
            lost: &had - &has,
            customised: levels.iter().any(Agent::is_customised),
            disabled: levels.iter().any(|level| level.disabled || level.staff_block.is_some()),
        };
        groups.entry(effect.clone()).or_default().push(tenant.name.clone());
        effects.push((tenant.id, effect));
    }
    groups.values_mut().for_each(|names| names.sort_by_cached_key(|name| fold(name)));

    let published: Vec<_> = versions.iter().map(|new| (&new.key, new.version, &new.definition)).collect();
    let digest = digest(&serde_json::json!([published, effects]).to_string());
    Ok((Preview { before, versions, groups: groups.into_iter().collect(), digest }, ids))
}

/// The sections that someone could reach through agent `id`, with `versions` in place of those in force.
fn sections_reached(policy: &Policy, id: AgentId, versions: &[SystemAgent]) -> BTreeSet<String> {
    let Some(chain) = policy.chain(Some(id)) else { return BTreeSet::new() };
    let renewed = |agent: &Agent| {
        let new = versions.iter().find(|new| agent.system.as_ref().is_some_and(|old| old.key == new.key));
        Agent { system: new.cloned().map(Arc::new).or(agent.system.clone()), ..agent.clone() }
    };
    let chain: Vec<_> = chain.into_iter().map(renewed).collect();
    let access = Access::ceiling(policy, &chain.iter().collect::<Vec<_>>());
    let reached = |area: &&Area| policy.catalog.level(access.allowed(), Endpoint::Bc, area) > Level::None;
    Area::of_kind(AreaKind::Section).filter(reached).map(|area| area.key.to_string()).collect()
}
