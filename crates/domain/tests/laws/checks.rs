//! What stands in the way of saving a definition.

use std::sync::Arc;

use plure_domain::{
    UserId,
    agent::Definition,
    area::Endpoint,
    fit::{self, Stage},
    layer::{Audience, Layer, Limits, SkillLayers},
    system::SystemAgent,
};
use uuid::Uuid;

use crate::{
    sample::{self, ANA, AUTHOR, DRAFT_SKILL, NO_ROLE, PUBLISHED_SKILL, READER, WRITER},
    tenants::{Tenant, agent_id},
};

/// Of an edit of `Mobile sales`.
fn problems(tenant: &Tenant, earlier: &[&Limits], stage: Stage, edit: impl Fn(&mut Definition)) -> String {
    let current = &tenant.agents[1];
    let mut definition = current.definition.clone();
    edit(&mut definition);
    fit::check(&tenant.policy(), current, &definition, earlier, stage).to_string()
}

fn skills(endpoint: Endpoint, item: impl ToString) -> Limits {
    let layer = |each| if each == endpoint { Layer::only([item.to_string()]) } else { Layer::Inherit };
    Limits { skills: SkillLayers::from_fn(layer), ..Default::default() }
}

#[test]
fn a_tick_that_is_pointless_or_unknown_is_refused_unless_it_was_there_before() {
    let roles = |id| Limits { roles: Layer::only([id]), ..Default::default() };
    let tools = |name: &str| Limits { tools: Layer::only([name]), ..Default::default() };
    let audience = |audience| Limits { audience, ..Default::default() };
    let forbidden = |field, item| format!("{field}: Not allowed by parent: Sales does not allow {item}.");
    let unknown = |field| format!("{field}: Something ticked here no longer exists. Untick it.");
    let tenant = sample::tenant();
    for (limits, expected) in [
        (roles(READER), String::new()),
        // It also gives its area on endpoints that the parent has closed, which is no reason to refuse it.
        (roles(AUTHOR), String::new()),
        (roles(WRITER), forbidden("roles", "what Writer gives on Sales")),
        (roles(NO_ROLE), unknown("roles")),
        (skills(Endpoint::Bc, "bc_sales"), String::new()),
        (skills(Endpoint::Bc, PUBLISHED_SKILL), String::new()),
        (skills(Endpoint::Bc, "bc_finance"), forbidden("skills_bc", "Finance")),
        (skills(Endpoint::Bc, PUBLISHED_SKILL.to_string().to_uppercase()), unknown("skills_bc")),
        (skills(Endpoint::Crm, PUBLISHED_SKILL), unknown("skills_crm")),
        (skills(Endpoint::Bc, "memory"), unknown("skills_bc")),
        (skills(Endpoint::Crm, "bc_sales"), unknown("skills_crm")),
        (tools("bc_sales_read"), String::new()),
        // Its own roles leave the tool nothing to work on, but that is not the parent's doing.
        (Limits { roles: Layer::only([AUTHOR]), ..tools("bc_sales_read") }, String::new()),
        (tools("bc_sales_write"), forbidden("tools", "bc_sales_write")),
        (tools("select_agent"), "tools: “select_agent” is not a tool that can be listed.".into()),
        (Limits { send_email: true, ..Default::default() }, forbidden("send_email", "plure_send_email")),
        (audience(Audience::Roles([WRITER].into())), String::new()),
        (audience(Audience::People([ANA].into())), String::new()),
        (audience(Audience::Roles([NO_ROLE].into())), unknown("audience")),
        (audience(Audience::People([UserId(Uuid::max())].into())), unknown("audience")),
    ] {
        let edit = |definition: &mut Definition| definition.limits = limits.clone();
        assert_eq!(problems(&tenant, &[&Limits::default()], Stage::Saving, edit), expected, "{limits:?}");
        assert_eq!(problems(&tenant, &[&Limits::default(), &limits], Stage::Saving, edit), "", "{limits:?}");
    }
}

#[test]
fn only_publishing_needs_the_parent_and_the_skills_to_be_published() {
    let (tenant, limits) = (sample::tenant(), skills(Endpoint::Bc, DRAFT_SKILL));
    let on_drafts = |definition: &mut Definition| {
        (definition.parent, definition.limits) = (Some(agent_id(2)), limits.clone());
    };
    assert_eq!(problems(&tenant, &[], Stage::Submitting, on_drafts), "");
    assert_eq!(
        problems(&tenant, &[], Stage::Publishing, on_drafts),
        "parent: Publish the parent agent, Draft, first.\nskills_bc: Publish the skill returns first."
    );
    let on_published = |definition: &mut Definition| definition.limits = skills(Endpoint::Bc, PUBLISHED_SKILL);
    assert_eq!(problems(&tenant, &[], Stage::Publishing, on_published), "");
}

#[test]
fn a_name_is_taken_whatever_its_case() {
    let renamed = problems(&sample::tenant(), &[], Stage::Saving, |definition| definition.name = "SALES".into());
    assert_eq!(renamed, "name: There is already an agent named “Sales”.");
}

#[test]
fn a_system_agent_keeps_its_name_and_place() {
    let mut tenant = sample::tenant();
    let system = SystemAgent { key: "mobile".into(), version: 1, definition: Default::default() };
    tenant.agents[1].system = Some(Arc::new(system));
    let refusal = "A system agent cannot be renamed or moved. Duplicate it instead.";
    assert_eq!(problems(&tenant, &[], Stage::Saving, |_| {}), "");
    assert_eq!(problems(&tenant, &[], Stage::Saving, |definition| definition.name = "Other".into()), refusal);
    assert_eq!(problems(&tenant, &[], Stage::Saving, |definition| definition.parent = None), refusal);
}

#[test]
fn an_agent_cannot_be_moved_from_under_a_block() {
    let mut tenant = sample::tenant();
    tenant.agents[0].staff_block = Some("Under investigation".into());
    assert_eq!(problems(&tenant, &[], Stage::Saving, |_| {}), "");
    assert_eq!(
        problems(&tenant, &[], Stage::Saving, |definition| definition.parent = None),
        "parent: Plur-e has disabled Sales, so this agent cannot be moved."
    );
}
