//! Whether a definition fits its tenant: its name, its place in the tree, and what its ancestors allow.
//!
//! The editor's `Not allowed by parent` marks and the server's refusals both come from [`Fit`].

use crate::{
    AgentId, Keyed, Message, Problems,
    access::{Access, Capability, Denial, Item},
    agent::{Agent, DEPTH_LIMIT, Definition, skills_field},
    area::{Area, Endpoint},
    layer::{Audience, Layer, Limits},
    msg,
    policy::{Policy, Unavailable},
    role::Role,
    tools::{self, Listing},
};

/// Answers, for one agent, which ticks the levels above it would make pointless.
pub struct Fit<'a> {
    policy: &'a Policy,
    inherited: Access<'a>,
}

impl<'a> Fit<'a> {
    /// `agent` need not be stored. With an unknown parent nothing is marked: [`check`] refuses that parent.
    pub fn new(policy: &'a Policy, agent: &Agent) -> Self {
        let mut chain = policy.chain(agent.parent()).unwrap_or_default();
        chain.retain(|ancestor| ancestor.id != agent.id);
        chain.push(agent);
        Self { policy, inherited: Access::inherited(policy, &chain) }
    }

    fn denial(&self, index: usize) -> Option<Denial> {
        self.inherited.denial_of_item(index)
    }

    /// The first denial, if every one of `capabilities` is denied.
    fn denies_all(&self, capabilities: impl Iterator<Item = usize>) -> Option<Denial> {
        capabilities.map(|index| self.denial(index)).reduce(|first, next| next.and(first))?
    }

    /// The first area in which the role gives more than the ancestors' result.
    pub fn role(&self, role: &Role) -> Option<(&'a Area, Denial)> {
        let (_, given) = self.policy.roles.get(role.id)?;
        given.ones().find_map(|index| match self.policy.catalog.capability(index) {
            Capability { endpoint, item: Item::Area(area, _) } if endpoint == role.definition.endpoint => {
                Some((area, self.denial(index)?))
            }
            _ => None,
        })
    }

    /// `item` is a section key or a custom skill's id.
    pub fn skill(&self, endpoint: Endpoint, item: &str) -> Option<Denial> {
        self.denies_all(self.policy.catalog.skill(endpoint, item)?.ones())
    }

    pub fn tool(&self, name: &str) -> Option<Denial> {
        self.denies_all(self.policy.catalog.tool(name))
    }
}

/// How far a definition has come. Later stages check more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Stage {
    Saving,
    Submitting,
    Publishing,
}

/// Everything that stands in the way of giving `current` this definition.
///
/// Only additions are checked against the ancestors. Ticks that are in `earlier` may stay: when a parent narrows,
/// its children keep their entries, which then grant nothing.
pub fn check(policy: &Policy, current: &Agent, definition: &Definition, earlier: &[&Limits], stage: Stage) -> Problems {
    let mut problems = check_name(policy, current.id, &definition.name);
    if current.system.is_some() && (definition.name != current.name() || definition.parent != current.parent()) {
        problems.add("", msg!("A system agent cannot be renamed or moved. Duplicate it instead."));
    }
    let place = check_parent(policy, current.id, definition.parent);
    if place.is_empty() {
        check_additions(policy, &current.publishing(definition.clone()), earlier, &mut problems);
    }
    problems.extend(place);
    problems.extend(policy.check_model(current, definition.model));

    if definition.parent != current.parent()
        && let Some(Unavailable::Blocked(blocked)) = policy.unavailable(current.id)
    {
        problems
            .add("parent", msg!("Plur-e has disabled {name}, so this agent cannot be moved.", name = blocked.name()));
    }
    if stage == Stage::Publishing {
        check_dependencies(policy, definition, &mut problems);
    }
    problems
}

pub fn check_name(policy: &Policy, id: AgentId, name: &str) -> Problems {
    match policy.agent_named(name).filter(|other| other.id != id) {
        Some(other) => Problems::of("name", msg!("There is already an agent named “{name}”.", name = other.name())),
        None => Problems::default(),
    }
}

/// Refuses a cycle, and a place where the agent or anything below it would be too deep.
pub fn check_parent(policy: &Policy, id: AgentId, parent: Option<AgentId>) -> Problems {
    let refuse = |message| Problems::of("parent", message);
    let Some(ancestors) = policy.chain(parent) else {
        return refuse(msg!("That parent agent no longer exists. Choose another."));
    };
    if ancestors.iter().any(|ancestor| ancestor.id == id) {
        return refuse(msg!("An agent cannot be placed under itself or under one of its own sub-agents."));
    }
    let deepest = ancestors.len() + height(policy, id);
    if deepest > DEPTH_LIMIT {
        return refuse(msg!(
            "That would put an agent {depth} levels below the root; the limit is {limit}.",
            depth = deepest,
            limit = DEPTH_LIMIT
        ));
    }
    Problems::default()
}

fn height(policy: &Policy, id: AgentId) -> usize {
    policy.descendants(id).into_iter().map(|(depth, _)| depth).max().unwrap_or(0)
}

/// The agents under which `id` could be placed, each with its depth, in the order of the tree.
pub fn possible_parents(policy: &Policy, id: AgentId) -> Vec<(usize, &Agent)> {
    fn visit<'a>(
        policy: &'a Policy,
        moved: AgentId,
        under: Option<AgentId>,
        depths: std::ops::Range<usize>,
        found: &mut Vec<(usize, &'a Agent)>,
    ) {
        for agent in policy.children(under).filter(|agent| agent.id != moved && !depths.is_empty()) {
            found.push((depths.start, agent));
            visit(policy, moved, Some(agent.id), depths.start + 1..depths.end, found);
        }
    }
    let mut found = Vec::new();
    visit(policy, id, None, 0..DEPTH_LIMIT.saturating_sub(height(policy, id)), &mut found);
    found
}

fn added<'a, T: Ord + 'a>(
    now: &'a Limits,
    earlier: &'a [&Limits],
    layer: impl Fn(&Limits) -> &Layer<T> + 'a,
) -> impl Iterator<Item = &'a T> {
    layer(now).items().filter(move |item| !earlier.iter().any(|limits| layer(limits).lists(item)))
}

fn check_additions(policy: &Policy, agent: &Agent, earlier: &[&Limits], problems: &mut Problems) {
    let (fit, limits) = (Fit::new(policy, agent), &agent.definition.limits);
    let forbidden = |item: Message, denial: Denial| {
        let by = denial.source.agent().and_then(|id| policy.agent(id)).map_or(agent.name(), Agent::name);
        msg!("Not allowed by parent: {ancestor} does not allow {item}.", ancestor = by, item = item)
    };
    let unknown = || msg!("Something ticked here no longer exists. Untick it.");

    for &id in added(limits, earlier, |limits| &limits.roles) {
        let Some(role) = policy.role(id) else {
            problems.add("roles", unknown());
            continue;
        };
        if let Some((area, denial)) = fit.role(role) {
            let item = msg!("what {role} gives on {area}", role = role.name(), area = area.label());
            problems.add("roles", forbidden(item, denial));
        }
    }
    for &endpoint in Endpoint::ALL {
        for item in added(limits, earlier, move |limits| limits.skills.on(endpoint)) {
            match (skill_label(policy, endpoint, item), fit.skill(endpoint, item)) {
                (None, _) => problems.add(&skills_field(endpoint), unknown()),
                (Some(label), Some(denial)) => problems.add(&skills_field(endpoint), forbidden(label, denial)),
                (Some(_), None) => {}
            }
        }
    }
    for name in added(limits, earlier, |limits| &limits.tools) {
        if policy.catalog.find_tool(name).is_none_or(|tool| tool.listing != Listing::Listed) {
            problems.add("tools", msg!("“{name}” is not a tool that can be listed.", name = name));
        } else if let Some(denial) = fit.tool(name) {
            problems.add("tools", forbidden(Message::verbatim(name), denial));
        }
    }
    if limits.send_email
        && !earlier.iter().any(|limits| limits.send_email)
        && let Some(denial) = fit.tool(tools::SEND_EMAIL)
    {
        problems.add("send_email", forbidden(Message::verbatim(tools::SEND_EMAIL), denial));
    }

    let audience_is_known = match &limits.audience {
        Audience::Everyone => true,
        Audience::Roles(roles) => roles.iter().all(|id| policy.role(*id).is_some()),
        Audience::People(people) => people.iter().all(|id| policy.people.get(*id).is_some()),
    };
    if !audience_is_known && earlier.iter().all(|before| before.audience != limits.audience) {
        problems.add("audience", unknown());
    }
}

pub fn check_parent_is_published(policy: &Policy, parent: Option<AgentId>) -> Problems {
    match parent.and_then(|id| policy.agent(id)).filter(|parent| !parent.is_published()) {
        Some(parent) => Problems::of("parent", msg!("Publish the parent agent, {name}, first.", name = parent.name())),
        None => Problems::default(),
    }
}

fn check_dependencies(policy: &Policy, definition: &Definition, problems: &mut Problems) {
    problems.extend(check_parent_is_published(policy, definition.parent));
    for skill in policy.skills().iter().filter(|skill| skill.version == 0) {
        if definition.limits.skills.on(skill.endpoint).lists(&skill.id.to_string()) {
            problems.add(&skills_field(skill.endpoint), msg!("Publish the skill {name} first.", name = &skill.name));
        }
    }
}

/// What to call an item of the `Skills` tab; `None` if this endpoint has no such section or skill.
pub fn skill_label(policy: &Policy, endpoint: Endpoint, item: &str) -> Option<Message> {
    if let Some(section) = Area::find(item) {
        return policy.catalog.skill(endpoint, item).map(|_| section.label());
    }
    let skill = policy.skill(item.parse().ok()?).filter(|skill| skill.endpoint == endpoint);
    skill.filter(|skill| skill.id.to_string() == item).map(|skill| Message::verbatim(&skill.name))
}
