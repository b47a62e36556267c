//! The AI models that staff configure, what they cost, and which one an agent gets.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{AgentId, Message, ModelId, Problems, agent::Agent, keyed, msg, policy::Policy, run::Stop};

pub const LABEL_LIMIT: usize = 100;
pub const NAME_LIMIT: usize = 200;
pub const ADDRESS_LIMIT: usize = 500;
const CONTEXT_TOKENS: std::ops::RangeInclusive<u32> = 2_000..=10_000_000;
const PRICE_LIMIT: Money = Money::dollars(10_000);
/// A reply that may not be this long is not worth asking for.
pub const SHORTEST_REPLY: u32 = 256;

/// Millionths of a US dollar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Money(pub i64);

impl Money {
    const UNIT: i64 = 1_000_000;

    pub const fn dollars(dollars: i64) -> Self {
        Self(dollars * Self::UNIT)
    }

    /// Dollars, with a point or a comma before the decimals. `1,000` could mean two things, so it is refused.
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.trim().trim_start_matches('$');
        let (whole, decimals) = typed.split_once(['.', ',']).unwrap_or((typed, ""));
        let is_ambiguous = typed.contains(',') && decimals.len() == 3 && whole != "0";
        let digits = format!("{whole}{decimals}");
        if is_ambiguous || digits.is_empty() || decimals.len() > 6 || !digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        format!("{whole}{decimals:0<6}").parse().ok().map(Self)
    }

    /// Exact, with at least two decimals.
    pub fn exact(self) -> String {
        let decimals = format!("{:06}", self.0 % Self::UNIT);
        format!("{}.{:0<2}", self.0 / Self::UNIT, decimals.trim_end_matches('0'))
    }
}

keyed! {
    pub enum Provider {
        Anthropic = "anthropic" => Message::plain("Anthropic"),
        OpenAi = "openai" => Message::plain("OpenAI"),
        Gemini = "gemini" => Message::plain("Gemini"),
        Compatible = "compatible" => msg!("OpenAI-compatible"),
    }
}

impl Provider {
    pub fn usual_address(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com/v1/"),
            Self::OpenAi => Some("https://api.openai.com/v1/"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com/v1beta/"),
            Self::Compatible => None,
        }
    }
}

keyed! {
    pub enum Effort {
        ModelDefault = "default" => msg!("Model default"),
        Low = "low" => msg!("Low"),
        Medium = "medium" => msg!("Medium"),
        High = "high" => msg!("High"),
        ExtraHigh = "xhigh" => msg!("Extra high"),
        Max = "max" => msg!("Max"),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelDefinition {
    /// What people see.
    pub label: String,
    pub provider: Provider,
    /// What the provider calls it.
    pub name: String,
    /// Empty for the provider's usual one. Otherwise it ends in a slash.
    pub address: String,
    pub effort: Effort,
    /// For a million tokens.
    pub input_price: Money,
    pub output_price: Money,
    // The audit log masks whatever has "token" in its name.
    #[serde(rename = "context")]
    pub context_tokens: u32,
    /// The longest reply, with its reasoning.
    #[serde(rename = "longest_reply")]
    pub reply_tokens: u32,
    pub for_agents: bool,
    /// The training chat does not offer it.
    pub agents_only: bool,
}

impl Default for ModelDefinition {
    fn default() -> Self {
        Self {
            label: String::new(),
            provider: Provider::default(),
            name: String::new(),
            address: String::new(),
            effort: Effort::default(),
            input_price: Money(0),
            output_price: Money(0),
            context_tokens: 128_000,
            reply_tokens: 32_000,
            for_agents: true,
            agents_only: false,
        }
    }
}

impl ModelDefinition {
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("label", &mut self.label, LABEL_LIMIT);
        problems.check_name("name", &mut self.name, NAME_LIMIT);
        // Gemini has the name in its address.
        if self.name.contains(['?', '#', ' ']) || self.name.contains("..") {
            problems.add("name", msg!("Write it as the provider does, without spaces."));
        }
        problems.check_line("address", &mut self.address, ADDRESS_LIMIT);
        if !self.address.is_empty() && !self.address.ends_with('/') {
            self.address.push('/');
        }
        let is_plain = |url: url::Url| {
            let has_more = url.query().or(url.fragment()).or(url.password()).is_some() || !url.username().is_empty();
            matches!(url.scheme(), "http" | "https") && !has_more
        };
        if !self.base_url().parse().is_ok_and(is_plain) {
            problems.add(
                "address",
                msg!("Write it like {example}, with no key in it.", example = "https://llm.example.com/v1/"),
            );
        }
        for (field, price) in [("input_price", self.input_price), ("output_price", self.output_price)] {
            if price > PRICE_LIMIT {
                problems.add(field, msg!("The most is {limit}.", limit = PRICE_LIMIT.exact()));
            }
        }
        let between = |least: u32, most: u32| msg!("Give a number from {least} to {most}.", least = least, most = most);
        if !CONTEXT_TOKENS.contains(&self.context_tokens) {
            problems.add("context_tokens", between(*CONTEXT_TOKENS.start(), *CONTEXT_TOKENS.end()));
        } else if !(SHORTEST_REPLY..=self.context_tokens / 2).contains(&self.reply_tokens) {
            problems.add("reply_tokens", between(SHORTEST_REPLY, self.context_tokens / 2));
        }
        problems
    }

    pub fn base_url(&self) -> &str {
        if self.address.is_empty() { self.provider.usual_address().unwrap_or_default() } else { &self.address }
    }

    /// Rounded up. Cached input counts at the full price.
    pub fn cost(&self, input_tokens: u32, output_tokens: u32) -> Money {
        let exact = i128::from(input_tokens) * i128::from(self.input_price.0)
            + i128::from(output_tokens) * i128::from(self.output_price.0);
        Money(((exact + 999_999) / 1_000_000) as i64)
    }

    /// The longest reply that `money` is sure to pay for, after the input.
    pub fn reply_within(&self, money: Money, input_tokens: u32) -> u32 {
        let left = i128::from(money.0 - self.cost(input_tokens, 0).0) * 1_000_000;
        let tokens = left.checked_div(self.output_price.0.into()).unwrap_or(i128::MAX);
        tokens.clamp(0, self.reply_tokens.into()) as u32
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub id: ModelId,
    pub revision: i32,
    /// It serves the agents that name none.
    pub is_default: bool,
    pub has_key: bool,
    pub definition: ModelDefinition,
}

/// The part of a [`Policy`] that says whether agents can be run on the server, and with what.
#[derive(Debug, Default)]
pub struct Runner {
    pub is_on: bool,
    /// In alphabetical order.
    pub models: Vec<Model>,
    pub paused: HashSet<AgentId>,
}

impl Runner {
    pub fn model(&self, id: ModelId) -> Option<&Model> {
        self.models.iter().find(|model| model.id == id)
    }

    pub fn for_agents(&self) -> impl Iterator<Item = &Model> {
        self.models.iter().filter(|model| model.definition.for_agents)
    }

    /// Those that an agent which has `current` may have, starting with that one, withdrawn or not.
    pub fn open_to(&self, current: Option<ModelId>) -> impl Iterator<Item = &Model> {
        let others = self.for_agents().filter(move |model| Some(model.id) != current);
        current.and_then(|id| self.model(id)).into_iter().chain(others)
    }

    pub fn for_chat(&self) -> impl Iterator<Item = &Model> {
        self.models.iter().filter(|model| !model.definition.agents_only)
    }

    /// The one that the agent names, or else the default. It may have been withdrawn.
    pub fn choice_of(&self, agent: &Agent) -> Option<ModelId> {
        agent.definition.model.or_else(|| self.models.iter().find(|model| model.is_default).map(|model| model.id))
    }

    /// Never another in place of one that was withdrawn.
    pub fn model_of(&self, agent: &Agent) -> Result<&Model, Stop> {
        let id = self.choice_of(agent).ok_or(Stop::NoModel)?;
        self.for_agents().find(|model| model.id == id).ok_or(Stop::ModelWithdrawn)
    }
}

impl Policy {
    /// The agent or its nearest ancestor that is paused.
    pub fn paused_by(&self, agent: AgentId) -> Option<&Agent> {
        self.chain(Some(agent))?.into_iter().rfind(|level| self.runner.paused.contains(&level.id))
    }

    /// What someone has decided that keeps the agent from working on its own.
    pub fn why_no_runs(&self, agent: AgentId) -> Option<Stop> {
        if self.runner.is_on { self.paused_by(agent).map(|_| Stop::Paused) } else { Some(Stop::RunnerOff) }
    }

    /// A model that was withdrawn since may stay, so that an unrelated edit can be saved.
    pub fn check_model(&self, current: &Agent, chosen: Option<ModelId>) -> Problems {
        let is_kept = current.is_published() && chosen == current.definition.model;
        match chosen {
            Some(id) if !is_kept && self.runner.for_agents().all(|model| model.id != id) => {
                Problems::of("model", msg!("This model is not available to AI agents. Choose another."))
            }
            _ => Problems::default(),
        }
    }
}
