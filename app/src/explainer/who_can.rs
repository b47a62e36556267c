//! The reverse question: who can read or write an area, and through which agents.

use plure_domain::{
    access::Holders,
    agent::Agent,
    area::{Area, Endpoint, Level},
    people::Person,
    policy::Policy,
    text::Search,
};
use plure_service::Paging;

use super::{named, place_of, switch};
use crate::prelude::*;

const ROWS: usize = 15;
const AGENTS_NAMED: usize = 3;

struct Answer<'a> {
    policy: &'a Policy,
    holders: Holders<'a>,
    endpoint: Endpoint,
    /// Narrows the list of agents to this person's.
    person: Option<&'a Person>,
    /// Narrows the list of people to those who come through it.
    agent: Option<&'a Agent>,
    /// The endpoint, the area and the level, as a query.
    question: Fields,
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (policy, query) = (cx.policy().await?, &visit.query);
    let endpoint: Endpoint = query.keyed("endpoint").unwrap_or_default();
    let areas = || policy.catalog.areas_on(endpoint);
    // Changing the endpoint can leave the query with an area of the last one.
    let area = areas().find(|area| area.key == query.get("area")).or_else(|| areas().next());
    let area = area.ok_or(Error::NotFound)?;
    let level = if query.keyed("level") == Some(Level::Read) { Level::Read } else { Level::Write };
    let answer = Answer {
        policy: &policy,
        holders: Holders::of(&policy, endpoint, area, level).ok_or(Error::NotFound)?,
        endpoint,
        person: named(&visit, "person", |id| policy.people.get(id))?,
        agent: named(&visit, "agent", |id| policy.agent(id))?,
        question: Fields::default().with("endpoint", endpoint.key()).with("area", &area.key).with("level", level.key()),
    };
    visit.page(|| super::page(html! { {answer.form(area, level)}{results(answer.render(area, level))} }))
}

impl Answer<'_> {
    fn url_with(&self, name: &str, value: impl ToString) -> String {
        visit().url_of(&self.question.clone().with(name, value))
    }

    fn form(&self, area: &Area, level: Level) -> Html {
        let (form, visit) = (Form::filters(), visit());
        let areas = self
            .policy
            .catalog
            .areas_on(self.endpoint)
            .map(|area| (area.key.to_string(), say(&area.label())))
            .collect();
        let levels = [Level::Read, Level::Write].map(|level| (level.key().to_owned(), say(&level.label())));
        let kept = visit.query.pairs().filter(|(name, _)| ["list", "person", "agent"].contains(name));
        form.bar(html! {
            {each(kept.map(|(name, value)| form.hidden(name, value)))}
            {form.select("endpoint", t!("Endpoint"), self.endpoint.key(), options_of::<Endpoint>())}
            <div id="area" data-live=true>{form.select("area", t!("Area"), &area.key, areas)}</div>
            {form.segments("level", t!("Level"), level.key(), levels.into())}
            {form.search("q", t!("Search by name"))}
        })
    }

    fn render(&self, area: &Area, level: Level) -> Html {
        let visit = visit();
        let (search, paging) = (Search::new(visit.query.get("q")), Paging { size: ROWS, ..visit.paging() });
        let lists_agents = self.person.is_some() || visit.query.get("list") == "agents";
        let (people, agents) = (self.holders.count(), self.holders.agents(None).len());
        if people == 0 {
            let text = t!(
                "No person has {level} on {area}, with or without an agent.",
                level = level.label(),
                area = area.label()
            );
            let next =
                link_button(t!("Open Scopes"), here().scopes_of(area.decided_by(self.endpoint).unwrap_or_default()));
            return empty_state(lu::LuLock, t!("Nobody"), text, next);
        }
        let lists = [
            (say(&plural!(people, "{count} person", "{count} people")), self.url_with("list", ""), !lists_agents),
            (say(&plural!(agents, "{count} agent", "{count} agents")), self.url_with("list", "agents"), lists_agents),
        ];
        let narrowed = match (self.person, self.agent) {
            (Some(person), _) => Some((t!("Only for {name}", name = &person.name), "agents")),
            (None, Some(agent)) if !lists_agents => Some((t!("Only through {name}", name = agent.name()), "")),
            _ => None,
        };
        let narrowed =
            narrowed.map(|(label, list)| link_button(label, self.url_with("list", list)).icon(lu::LuX).small());
        let assumptions =
            t!("Each client counts as locked to its agent. Disabled and unpublished agents are left out.");
        let list = if lists_agents { self.agents(&search, paging) } else { self.people(&search, paging) };
        html! {
            <div class="actions">{switch(t!("List"), lists)}{each(narrowed)}</div>
            {list.unwrap_or_else(no_matches)}
            <p class="hint">{assumptions}</p>
        }
    }

    fn explain(&self, text: &str, person: &Person, agent: Option<&Agent>) -> Html {
        link(text, here().explain(Some(person.id), agent.map(|agent| agent.id), Some(self.endpoint)))
    }

    fn people(&self, search: &Search, paging: Paging) -> Option<Html> {
        let page = paging.of(self.holders.people(self.agent.map(|agent| agent.id), search));
        let row = |person: &&Person| {
            let roles = self.holders.roles_of(person).map(|role| link(role.name(), here().role(role.id)));
            [
                html! { <span class="name">{person.name.as_str()}</span><small>{person.email.as_str()}</small> },
                html! { <p class="explain-links">{each(roles)}</p> },
                html! { <p class="explain-links">{self.routes_of(person)}</p> },
            ]
        };
        let columns = [Column::new(t!("Person")), Column::optional(t!("By role")), Column::new(t!("Through"))];
        (page.total > 0).then(|| html! { {table(t!("People"), columns, page.items.iter().map(row))}{pager(&page)} })
    }

    /// Each is a link to its explanation.
    fn routes_of(&self, person: &Person) -> Html {
        if let Some(agent) = self.agent {
            return self.explain(agent.name(), person, Some(agent));
        }
        let agents = self.holders.agents(Some(person));
        let more = agents.len().saturating_sub(AGENTS_NAMED);
        html! {
            {self.holders.needs_no_agent(person).then(|| self.explain(&t!("Directly"), person, None))}
            {each(agents.iter().take(AGENTS_NAMED).map(|agent| self.explain(agent.name(), person, Some(agent))))}
            {(more > 0).then(|| link(t!("and {count} more", count = more), self.url_with("person", person.id)))}
        }
    }

    fn agents(&self, search: &Search, paging: Paging) -> Option<Html> {
        let found = self.holders.agents(self.person).into_iter().filter(|agent| search.matches(&[agent.name()]));
        let page = paging.of(found);
        let row = |agent: &&Agent| {
            let who = match self.person {
                Some(person) => self.explain(&person.name, person, Some(agent)),
                None => {
                    let count = plural!(self.holders.count_through(agent.id), "{count} person", "{count} people");
                    link(say(&count), self.url_with("agent", agent.id))
                }
            };
            let place = place_of(self.policy, agent);
            [html! { <a class="name" href=here().agent(agent.id)>{agent.name()}</a><small>{place}</small> }, who]
        };
        let columns = [t!("Agent"), t!("People")].map(Column::new);
        (page.total > 0).then(|| html! { {table(t!("AI agents"), columns, page.items.iter().map(row))}{pager(&page)} })
    }
}
