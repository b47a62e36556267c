//! An agent: its versioned definition, and the state that stands outside versions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, Keyed, ModelId, Problems,
    area::Endpoint,
    keyed, knowledge,
    layer::{Audience, Layer, Limits},
    msg,
    system::SystemAgent,
    text::name_key,
    tools,
};

pub const NAME_LIMIT: usize = 100;
pub const DESCRIPTION_LIMIT: usize = 500;
pub const INSTRUCTIONS_LIMIT: usize = 4_000;
pub const DISPLAY_NAME_LIMIT: usize = 40;
pub const CATEGORY_LIMIT: usize = 40;
pub const QUICK_PROMPTS_LIMIT: usize = 10;
pub const QUICK_PROMPT_LIMIT: usize = 200;
/// Levels below the root.
pub const DEPTH_LIMIT: usize = 3;
pub const TRASH_DAYS: i64 = 30;

/// What clients send to select no agent.
pub const RESERVED_NAME: &str = "none";

keyed! {
    pub enum Icon {
        Bot = "bot" => msg!("Robot"),
        Phone = "phone" => msg!("Phone"),
        Chart = "chart" => msg!("Chart"),
        Cart = "cart" => msg!("Cart"),
        Wallet = "wallet" => msg!("Wallet"),
        Warehouse = "warehouse" => msg!("Warehouse"),
        Package = "package" => msg!("Package"),
        Truck = "truck" => msg!("Truck"),
        Headset = "headset" => msg!("Headset"),
        Megaphone = "megaphone" => msg!("Megaphone"),
        Document = "document" => msg!("Document"),
        People = "people" => msg!("People"),
    }
}

keyed! {
    pub enum Color {
        Gray = "gray" => msg!("Grey"),
        Blue = "blue" => msg!("Blue"),
        Teal = "teal" => msg!("Teal"),
        Green = "green" => msg!("Green"),
        Amber = "amber" => msg!("Amber"),
        Red = "red" => msg!("Red"),
        Violet = "violet" => msg!("Violet"),
    }
}

/// What one version of an agent says. For a system agent, this is the tenant's overlay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub instructions: String,
    pub parent: Option<AgentId>,
    #[serde(flatten)]
    pub limits: Limits,
    pub kept: Vec<KeptLimits>,
    #[serde(default)]
    pub knowledge: Vec<knowledge::Entry>,
    pub display_name: String,
    pub icon: Icon,
    pub color: Color,
    pub category: String,
    pub quick_prompts: Vec<String>,
    /// For runs and the training chat. An AI client brings its own.
    pub model: Option<ModelId>,
    pub temperature: Option<f64>,
}

/// A former ancestor's limits, which an agent keeps as its own after a restore or a copy.
///
/// They cannot be folded into its own layers: roles intersect as permissions, and no list of roles need equal that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptLimits {
    pub from: String,
    pub limits: Limits,
}

impl Definition {
    pub fn tidy_name(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("name", &mut self.name, NAME_LIMIT);
        if name_key(&self.name) == RESERVED_NAME {
            problems.add("name", msg!("“none” is reserved: clients send it to select no agent."));
        }
        problems
    }

    /// Tidies the text, and reports what is wrong without regard to the rest of the tenant.
    pub fn tidy(&mut self) -> Problems {
        let mut problems = self.tidy_name();
        problems.check_text("description", &mut self.description, DESCRIPTION_LIMIT);
        problems.check_text("instructions", &mut self.instructions, INSTRUCTIONS_LIMIT);
        problems.check_line("display_name", &mut self.display_name, DISPLAY_NAME_LIMIT);
        problems.check_line("category", &mut self.category, CATEGORY_LIMIT);
        if self.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            problems.add("temperature", msg!("Give a number from {least} to {most}.", least = 0, most = 2));
        }

        self.quick_prompts.retain(|prompt| !prompt.trim().is_empty());
        for prompt in &mut self.quick_prompts {
            problems.check_line("quick_prompts", prompt, QUICK_PROMPT_LIMIT);
        }
        let count = self.quick_prompts.len();
        if count > QUICK_PROMPTS_LIMIT {
            let limit = QUICK_PROMPTS_LIMIT;
            let message = msg!("There are {count} quick prompts; the limit is {limit}.", count = count, limit = limit);
            problems.add("quick_prompts", message);
        }
        problems.extend(knowledge::check(&self.knowledge));

        let limits = &self.limits;
        let mut refuse_empty = |field: &str, empty: bool| {
            if empty {
                problems.add(field, msg!("Tick at least one, or choose Inherit."));
            }
        };
        refuse_empty("roles", limits.roles.lists_nothing());
        refuse_empty("tools", limits.tools.lists_nothing() && !limits.send_email);
        for &endpoint in Endpoint::ALL {
            refuse_empty(&skills_field(endpoint), limits.skills.on(endpoint).lists_nothing());
        }
        if limits.audience == Audience::Roles([].into()) || limits.audience == Audience::People([].into()) {
            problems.add("audience", msg!("Tick at least one, or choose Everyone."));
        }
        problems
    }

    /// An overlay adds instructions, knowledge and quick prompts, and narrows. The rest is Plur-e's.
    pub fn keep_only_what_an_overlay_sets(&mut self) {
        let Self { name, parent, instructions, limits, knowledge, quick_prompts, .. } = std::mem::take(self);
        *self = Self { name, parent, instructions, limits, knowledge, quick_prompts, ..Self::default() };
    }

    /// Whether it could neither hand off nor delegate to a sub-agent.
    pub fn cannot_reach_children(&self) -> bool {
        self.limits
            .tools
            .listed()
            .is_some_and(|kept| !kept.contains(tools::HAND_OFF) && !kept.contains(tools::DELEGATE))
    }
}

pub fn skills_field(endpoint: Endpoint) -> String {
    format!("skills_{}", endpoint.key())
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub id: AgentId,
    /// The published definition. Until there is one, the draft saved last, which gives it its place in the tree.
    pub definition: Definition,
    /// 0 until the first publication.
    pub version: i32,
    /// What Plur-e set, for a system agent.
    pub system: Option<Arc<SystemAgent>>,
    pub disabled: bool,
    /// Staff's reason, if they disabled it.
    pub staff_block: Option<String>,
}

/// Where one set of an agent's limits comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    System,
    Kept,
    Own,
}

impl Agent {
    pub fn unpublished(id: AgentId, definition: Definition) -> Self {
        Self { id, definition, version: 0, system: None, disabled: false, staff_block: None }
    }

    /// This agent as it would be with `definition` published.
    pub fn publishing(&self, definition: Definition) -> Self {
        Self { definition, version: self.version + 1, ..self.clone() }
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn parent(&self) -> Option<AgentId> {
        self.definition.parent
    }

    /// The definition that gives it its description, icon and colour.
    pub fn appearance(&self) -> &Definition {
        self.system.as_ref().map_or(&self.definition, |system| &system.definition)
    }

    /// Plur-e's, for a system agent, then the tenant's.
    pub fn instructions(&self) -> String {
        let original = self.system.as_ref().map_or("", |system| &system.definition.instructions);
        [original, &self.definition.instructions].join("\n\n").trim().to_owned()
    }

    pub fn quick_prompts(&self) -> impl Iterator<Item = &String> {
        self.system.iter().flat_map(|system| &system.definition.quick_prompts).chain(&self.definition.quick_prompts)
    }

    pub fn is_published(&self) -> bool {
        self.version > 0 || self.system.is_some()
    }

    /// Every set of limits that this one level of a chain imposes.
    pub fn limits(&self) -> impl Iterator<Item = (Origin, &Limits)> {
        let system = self.system.iter().map(|system| (Origin::System, &system.definition.limits));
        let kept = self.definition.kept.iter().map(|kept| (Origin::Kept, &kept.limits));
        system.chain(kept).chain([(Origin::Own, &self.definition.limits)])
    }

    /// The overlay that changes nothing.
    pub fn blank_overlay(&self) -> Definition {
        Definition { name: self.definition.name.clone(), parent: self.parent(), ..Definition::default() }
    }

    pub fn is_customised(&self) -> bool {
        self.system.is_some() && self.definition != self.blank_overlay()
    }

    /// A rollback keeps the agent's place: its parent, and the limits that it keeps from former ancestors.
    pub fn rolled_back_to(&self, old: Definition) -> Definition {
        let mut kept = self.definition.kept.clone();
        kept.extend(old.kept.iter().filter(|limits| !self.definition.kept.contains(limits)).cloned());
        Definition { parent: self.parent(), kept, ..old }
    }

    /// An ordinary agent's definition with the same parent, instructions and limits.
    pub fn copy_named(&self, name: &str) -> Definition {
        let Some(system) = &self.system else {
            return Definition { name: name.to_owned(), ..self.definition.clone() };
        };
        let (original, overlay) = (&system.definition, &self.definition);
        // Plur-e sets only sections, so the two sets of limits fold into one.
        let mut limits = overlay.limits.clone();
        let is_kept = |section: &&String| limits.skills.bc.listed().is_none_or(|kept| kept.contains(*section));
        limits.skills.bc = Layer::only(original.limits.skills.bc.items().filter(is_kept).cloned());
        Definition {
            name: name.to_owned(),
            parent: self.parent(),
            instructions: self.instructions(),
            limits,
            knowledge: overlay.knowledge.clone(),
            quick_prompts: self.quick_prompts().cloned().collect(),
            ..original.clone()
        }
    }
}

impl KeptLimits {
    fn of(agent: &Agent, limits: &Limits) -> Option<Self> {
        limits.narrow().then(|| Self { from: agent.name().to_owned(), limits: limits.clone() })
    }

    /// What an agent must keep so as to gain nothing by leaving these ancestors.
    pub fn of_ancestors(ancestors: &[&Agent]) -> Vec<Self> {
        ancestors.iter().flat_map(|agent| agent.limits().filter_map(|(_, limits)| Self::of(agent, limits))).collect()
    }
}
