//! Each denial as a sentence that names the level at fault, with a link to where it can be put right.

use plure_domain::{
    AgentId,
    access::{Cause, Denial, Explanation, Item, Source},
    agent::Origin,
    area::Endpoint,
    people::Person,
    policy::Policy,
};

use crate::{paths::Paths, prelude::*};

pub struct Reasons<'a> {
    pub endpoint: Endpoint,
    policy: &'a Policy,
    person: &'a Person,
    explanation: &'a Explanation<'a>,
    at: Paths,
    may_open_people: bool,
}

impl<'a> Reasons<'a> {
    pub fn new(
        cx: &OpContext,
        policy: &'a Policy,
        person: &'a Person,
        explanation: &'a Explanation<'a>,
        endpoint: Endpoint,
    ) -> Self {
        Self { endpoint, policy, person, explanation, at: here(), may_open_people: cx.is(Standing::Administrator) }
    }

    /// One banner, where a single cause closes the whole endpoint.
    pub fn blanket(&self) -> Option<Html> {
        let (denial, item) = self.explanation.closed_by()?;
        let text = html! { <strong>{t!("One cause denies nearly everything.")}</strong>" "{self.of(denial, item)} };
        Some(banner(Tone::Warning, text))
    }

    pub fn of(&self, denial: Denial, item: Item) -> Html {
        if denial.cause == Cause::RoleRequiresAgent
            && let Some(role) = self.explanation.role_requiring_a_pin(denial.source, item)
        {
            let text = t!(
                "{name} has this from {role}, which needs a client locked to one of its agents.",
                name = self.name(denial.source),
                role = role.name()
            );
            return html! { {text}" "{link(t!("Open the role"), self.at.role(role.id))} };
        }
        let fix = match denial.source {
            Source::Person => self.fix_for_person(denial.cause),
            Source::Agent(id, origin) => self.fix_for_agent(id, origin, denial.cause),
        };
        html! { {self.sentence(denial, item)}" "{fix} }
    }

    fn name(&self, source: Source) -> &str {
        source.agent().map_or(&self.person.name, |id| self.policy.agent(id).map_or("", |agent| agent.name()))
    }

    fn sentence(&self, Denial { source, cause }: Denial, item: Item) -> String {
        let name = self.name(source);
        match (source, cause) {
            (Source::Agent(_, Origin::System), _) => t!("Plur-e leaves this out of {name}.", name = name),
            (Source::Agent(_, Origin::Kept), _) => {
                t!("{name} keeps the limits of a former ancestor, which leave this out.", name = name)
            }
            (_, Cause::BrokenChain | Cause::OutsidePin) => t!("{name} has an ancestor that is missing.", name = name),
            (_, Cause::Blocked) => t!("Plur-e has disabled {name}.", name = name),
            (_, Cause::Disabled) => t!("{name} is disabled.", name = name),
            (_, Cause::Unpublished) => t!("{name} has never been published.", name = name),
            (_, Cause::Audience) => {
                t!("{person} is not in the audience of {name}.", person = &self.person.name, name = name)
            }
            (_, Cause::NoRoleForEndpoint) => {
                t!("{name} has no role for {endpoint}.", name = name, endpoint = self.endpoint.label())
            }
            (_, Cause::Roles | Cause::RoleRequiresAgent) => too_low(name, item),
            (_, Cause::Skills) if matches!(item, Item::Skill(_)) => t!("{name} does not list this skill.", name = name),
            (_, Cause::Skills) => t!("{name} does not list this section.", name = name),
            (_, Cause::Tools) => match item {
                Item::Area(_, level) => {
                    t!("{name} lists no tool for {level} here.", name = name, level = level.label())
                }
                _ => t!("{name} does not list this tool.", name = name),
            },
            (_, Cause::EmailTick) => t!("{name} does not have email ticked.", name = name),
            (_, Cause::NoAgent) => t!("Only an agent with email ticked can send email."),
        }
    }

    fn fix_for_person(&self, cause: Cause) -> Html {
        match cause {
            Cause::NoAgent => link(t!("Open AI agents"), self.at.agents()),
            _ if self.may_open_people => link(t!("Open their roles"), self.at.person(self.person.id)),
            _ => link(t!("Open Scopes"), self.at.scopes_of(self.endpoint)),
        }
    }

    fn fix_for_agent(&self, id: AgentId, origin: Origin, cause: Cause) -> Html {
        let tab = |label, tab| link(label, self.at.agent_tab(id, tab));
        match (origin, cause) {
            (Origin::Own, Cause::NoRoleForEndpoint | Cause::Roles) => tab(t!("Open its roles"), "roles"),
            (Origin::Own, Cause::Skills) => tab(t!("Open its skills"), "skills"),
            (Origin::Own, Cause::Tools | Cause::EmailTick) => tab(t!("Open its tools"), "tools"),
            (Origin::Own, Cause::Audience) => tab(t!("Open its audience"), "audience"),
            _ => link(t!("Open the agent"), self.at.agent(id)),
        }
    }
}

fn too_low(name: &str, item: Item) -> String {
    match item {
        Item::Area(_, level) => t!("No role of {name} gives {level}.", name = name, level = level.label()),
        Item::Tool(tool) if tool.areas.len() == 1 => {
            let (level, area) = (tool.level.label(), tool.areas[0].label());
            t!("No role of {name} gives {level} on {area}.", name = name, level = level, area = area)
        }
        _ => t!("The roles of {name} leave it no area to work on.", name = name),
    }
}
