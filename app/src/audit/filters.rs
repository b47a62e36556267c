//! The log's filters: read from the URL, and drawn with names in place of ids.

use std::collections::HashSet;

use jiff::civil::Date;
use plure_domain::{
    audit::{Action, ObjectKind, Outcome},
    people::Person,
    policy::Policy,
};
use plure_service::{
    Paging,
    audit::{Cursor, Filter, Row},
    people,
};

use super::Chain;
use crate::prelude::*;

const NAMES: [&str; 8] = ["from", "to", "person", "agent", "action", "client", "tool", "outcome"];
/// The platform has no list of people, so its chooser offers those who acted in this many of the latest rows.
const ROWS_FOR_ACTORS: usize = 200;

/// Each takes in the actions of one [`Action::group`].
static TOPICS: &[(&str, Message)] = &[
    ("call", msg!("Calls")),
    ("write", msg!("Writes")),
    ("connection", msg!("Connections")),
    ("email", msg!("Email")),
    ("client", msg!("AI clients")),
    ("api_key", msg!("API keys")),
    ("agent", msg!("Agents")),
    ("run", msg!("Runs")),
    ("trigger", msg!("Triggers")),
    ("draft", msg!("Drafts and reviews")),
    ("skill", msg!("Skills")),
    ("knowledge", msg!("Knowledge")),
    ("role", msg!("Roles")),
    ("person", msg!("People")),
    ("invitation", msg!("Invitations")),
    ("sign_on", msg!("Sign-on")),
    ("memory", msg!("Memory")),
    ("settings", msg!("Settings")),
    ("audit", msg!("Audit log")),
    ("tenant", msg!("Tenant")),
    ("account", msg!("Accounts")),
    ("platform", msg!("Platform")),
];

/// The query less its searches and its place in the log.
pub fn in_force() -> Fields {
    visit().query.only(&NAMES)
}

/// Days are the viewer's, and both ends are included.
pub fn read(visit: &Visit) -> Filter {
    let (query, start_of) = (&visit.query, |day| start_of(visit, day));
    let is_meant = |action: &Action| [action.key(), action.group()].contains(&query.get("action"));
    Filter {
        from: query.parsed("from").and_then(start_of),
        until: query.parsed("to").and_then(|day: Date| start_of(day.tomorrow().ok()?)),
        person: query.parsed("person"),
        agent: query.parsed("agent"),
        client: Some(query.text("client")).filter(|client| !client.is_empty()),
        tool: Some(query.text("tool")).filter(|tool| !tool.is_empty()),
        actions: Action::ALL.iter().copied().filter(is_meant).collect(),
        outcome: query.keyed("outcome"),
    }
}

/// What the choosers need from the database.
pub struct Offers {
    people: Vec<Choice>,
    clients: Vec<String>,
    tools: Vec<String>,
    /// The latest rows of the chosen person and agent. They name those who have since gone.
    by_person: Option<Row>,
    of_agent: Option<Row>,
}

impl Offers {
    pub async fn load(chain: &Chain, visit: &Visit, filter: &Filter) -> Result<Self> {
        Ok(Self {
            people: people_to_offer(chain, visit).await?,
            clients: chain.log.clients().await?,
            tools: chain.log.tools().await?,
            by_person: latest(chain, Filter { person: filter.person, ..Filter::default() }).await?,
            of_agent: latest(chain, Filter { agent: filter.agent, ..Filter::default() }).await?,
        })
    }

    pub fn bar(self, filter: &Filter, policy: Option<&Policy>) -> Html {
        let form = Form::filters();
        let chosen = filter.person.map(|id| {
            let present = policy.and_then(|policy| policy.people.get(id)).map(|person| person.name.clone());
            let offered = || self.people.iter().find(|each| each.value == id.to_string()).map(|each| each.name.clone());
            let name = present.or_else(offered).or(self.by_person.map(|row| row.actor_name));
            Choice::new(id, name.unwrap_or_else(|| t!("Unknown")))
        });
        let people = Chooser {
            field: "person",
            label: t!("Person"),
            prompt: t!("Search people"),
            none: Some(t!("Anyone")),
            chosen,
        };
        // A client that is in the URL but not in the log must still show as the reason for an empty list.
        let unknown = filter.client.clone().filter(|client| !self.clients.contains(client));
        let clients: Options = self.clients.into_iter().chain(unknown).map(|name| (name.clone(), name)).collect();
        let clients =
            (!clients.is_empty()).then(|| form.select("client", t!("Client"), "", any_or(t!("Any client"), clients)));
        let fields = html! {
            {people.among(&form, &in_force(), self.people.into_iter())}
            {policy.map(|policy| agents(&form, filter, policy, self.of_agent))}
            {actions(&form)}
            {each(clients)}
            {tools(&form, filter, &self.tools)}
            {form.select("outcome", t!("Outcome"), "", any_or(t!("Any outcome"), options_of::<Outcome>()))}
            {form.input("date", "from", t!("First day"), "")}
            {form.input("date", "to", t!("Last day"), "")}
            {button(t!("Apply")).without_scripts()}
        };
        form.wrap_as("filters log-filters", fields)
    }
}

async fn latest(chain: &Chain, filter: Filter) -> Result<Option<Row>> {
    if filter == Filter::default() {
        return Ok(None);
    }
    Ok(chain.log.page(&filter, Cursor::Latest, 1).await?.rows.pop())
}

async fn people_to_offer(chain: &Chain, visit: &Visit) -> Result<Vec<Choice>> {
    let search = Chooser::search(visit, "person");
    let Some(cx) = &chain.tenant else {
        let (rows, mut seen) =
            (chain.log.page(&Filter::default(), Cursor::Latest, ROWS_FOR_ACTORS).await?.rows, HashSet::new());
        let matching = rows.into_iter().filter(|row| search.matches(&[&row.actor_name]));
        let actors = matching.filter_map(|row| row.actor.filter(|id| seen.insert(*id)).map(|id| (id, row.actor_name)));
        return Ok(actors.map(|(id, name)| Choice::new(id, name)).collect());
    };
    let choice = |person: &Person| Choice::new(person.id, &person.name).detail(&person.email);
    let mut found: Vec<_> = cx.policy().await?.people.matching(&search).take(Chooser::LISTED + 1).map(choice).collect();
    if found.len() <= Chooser::LISTED {
        let gone = people::Filter { search: search.words().join(" "), deactivated: true, ..Default::default() };
        found.extend(people::list(cx, &gone, Paging::first(Chooser::LISTED + 1)).await?.items.iter().map(choice));
    }
    Ok(found)
}

fn agents(form: &Form, filter: &Filter, policy: &Policy, latest: Option<Row>) -> Html {
    let chosen = filter.agent.map(|id| {
        let last_known = latest.filter(|row| row.object_kind == Some(ObjectKind::Agent)).map(|row| row.object_name);
        let name = policy.agent(id).map(|agent| agent.name().to_owned()).or(last_known);
        Choice::new(id, name.unwrap_or_else(|| t!("Unknown")))
    });
    let search = Chooser::search(&visit(), "agent");
    let matches = policy.agents().filter(|agent| search.matches(&[agent.name()]));
    Chooser { field: "agent", label: t!("Agent"), prompt: t!("Search agents"), none: Some(t!("Any agent")), chosen }
        .among(form, &in_force(), matches.map(|agent| Choice::new(agent.id, agent.name())))
}

fn tools(form: &Form, filter: &Filter, called: &[String]) -> Option<Html> {
    let (search, choice) = (Chooser::search(&visit(), "tool"), |name: &String| Choice::new(name, name));
    let chosen = filter.tool.as_ref().map(choice);
    (chosen.is_some() || !called.is_empty()).then(|| {
        Chooser { field: "tool", label: t!("Tool"), prompt: t!("Search tools"), none: Some(t!("Any tool")), chosen }
            .among(form, &in_force(), called.iter().filter(|name| search.matches(&[name])).map(choice))
    })
}

/// Whole topics first, then single actions.
fn actions(form: &Form) -> Html {
    let (visit, topic) = (visit(), |(key, label): &(&str, Message)| Choice::new(key, say(label)));
    let single = |action: &Action| Choice::new(action.key(), name_of(*action));
    let (search, value) = (Chooser::search(&visit, "action"), visit.query.get("action"));
    let chosen = TOPICS.iter().find(|(key, _)| *key == value).map(topic);
    let chosen = chosen.or_else(|| Action::from_key(value).as_ref().map(single));
    let all = TOPICS.iter().map(topic).chain(Action::ALL.iter().map(single));
    Chooser { field: "action", label: t!("Action"), prompt: t!("Search actions"), none: Some(t!("Any action")), chosen }
        .among(form, &in_force(), all.filter(|choice| search.matches(&[&choice.name])))
}

/// Its sentence without the subject, such as "Published …".
fn name_of(action: Action) -> String {
    let sentence = say(&action.label().with("actor", "").with("object", "…"));
    let mut letters = sentence.trim().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_has_a_topic() {
        for action in Action::ALL {
            assert!(TOPICS.iter().any(|(key, _)| *key == action.group()), "{action:?}");
        }
    }
}
