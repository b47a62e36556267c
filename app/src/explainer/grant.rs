//! The question about one grant: a person, an agent and an endpoint.

use plure_domain::{
    access::{Explanation, Source},
    agent::Agent,
    area::Endpoint,
    people::Person,
    policy::Policy,
};

use super::{
    grid::{self, Show},
    named, place_of,
    reasons::Reasons,
    switch,
};
use crate::prelude::*;

const STATE: [&str; 5] = ["person", "agent", "endpoint", "pinned", "show"];

struct Question<'a> {
    policy: &'a Policy,
    person: &'a Person,
    agent: Option<&'a Agent>,
    endpoint: Endpoint,
    is_pinned: bool,
    /// The query less its searches. It always names the person, so that a link means the same to whoever opens it.
    state: Fields,
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let policy = cx.policy().await?;
    let person = named(&visit, "person", |id| policy.people.get(id))?;
    let person = person.or_else(|| first_example(&cx, &policy)).ok_or(Error::NotFound)?;

    let question = Question {
        policy: &policy,
        person,
        agent: named(&visit, "agent", |id| policy.agent(id))?,
        endpoint: visit.query.keyed("endpoint").unwrap_or_default(),
        is_pinned: visit.query.get("pinned") != "no",
        state: visit.query.only(&STATE).with("person", person.id),
    };
    if let Some(query) = question.only_match(&visit) {
        return Ok(Reply::redirect(&visit.url_of(&query)));
    }
    let explanation = Explanation::of(&policy, person, question.agent, question.is_pinned, question.endpoint);
    let show = visit.query.keyed("show").unwrap_or_default();
    visit.page(|| {
        let reasons = Reasons::new(&cx, &policy, person, &explanation, question.endpoint);
        super::page(html! {
            {question.form()}
            {reasons.blanket()}
            {question.pin_note(&explanation)}
            <div class="explain-bar">
                {question.roles(&explanation)}{question.switch::<Show>(t!("Show"), "show", show)}
            </div>
            {grid::tables(&policy, person, &explanation, &reasons, show)}
        })
    })
}

/// The viewer, unless they hold no role and someone else does: a grid of nothing but denials shows little.
fn first_example<'a>(cx: &OpContext, policy: &'a Policy) -> Option<&'a Person> {
    let viewer = policy.people.get(cx.user());
    viewer.into_iter().chain(policy.people.all()).find(|person| !person.roles.is_empty()).or(viewer)
}

impl Question<'_> {
    /// Where Enter in a search leads, if it has found just one.
    fn only_match(&self, visit: &Visit) -> Option<Fields> {
        let [person, agent] = ["person", "agent"].map(|field| Chooser::sent_search(visit, field));
        let people = person.iter().flat_map(|search| self.policy.people.matching(search));
        let agents = agent.iter().flat_map(|search| self.policy.agents_by_name(search));
        let mut found = people.map(|person| ("person", person.id.0)).chain(agents.map(|agent| ("agent", agent.id.0)));
        found.next().filter(|_| found.next().is_none()).map(|(field, id)| self.state.clone().with(field, id))
    }

    fn url_with(&self, name: &str, value: impl ToString) -> String {
        visit().url_of(&self.state.clone().with(name, value))
    }

    fn switch<T: Keyed>(&self, label: String, name: &str, current: T) -> Html {
        switch(label, T::ALL.iter().map(|&each| (say(&each.label()), self.url_with(name, each.key()), each == current)))
    }

    fn form(&self) -> Html {
        let form = Form::filters();
        let rest = self.state.pairs().filter(|(name, _)| !["person", "agent"].contains(name));
        let fields = html! {
            {each(rest.map(|(name, value)| form.hidden(name, value)))}
            {self.person_chooser(&form)}
            {self.agent_chooser(&form)}
            <div class="field">
                <span class="label">{t!("Endpoint")}</span>{self.switch(t!("Endpoint"), "endpoint", self.endpoint)}
            </div>
        };
        form.wrap_as("filters explain-question", fields)
    }

    fn person_chooser(&self, form: &Form) -> Html {
        let choice = |person: &Person| Choice::new(person.id, &person.name).detail(&person.email);
        let (search, chosen) = (Chooser::search(&visit(), "person"), Some(choice(self.person)));
        Chooser { field: "person", label: t!("Person"), prompt: t!("Search people"), none: None, chosen }.among(
            form,
            &self.state,
            self.policy.people.matching(&search).map(choice),
        )
    }

    fn agent_chooser(&self, form: &Form) -> Html {
        let choice = |agent: &Agent| Choice::new(agent.id, agent.name()).detail(place_of(self.policy, agent));
        let (search, chosen) = (Chooser::search(&visit(), "agent"), self.agent.map(choice));
        Chooser { field: "agent", label: t!("Agent"), prompt: t!("Search agents"), none: Some(t!("No agent")), chosen }
            .among(form, &self.state, self.policy.agents_by_name(&search).map(choice))
    }

    fn roles(&self, explanation: &Explanation) -> Html {
        let mut roles = explanation.roles_of(Source::Person);
        roles.retain(|role| role.definition.endpoint == self.endpoint);
        let links = roles.iter().map(|role| link(role.name(), here().role(role.id)));
        let label = t!("Roles of {name} here:", name = &self.person.name);
        html! {
            <p class="explain-links">
                <span class="text-muted">{label}</span>{each(links)}{roles.is_empty().then(|| t!("None"))}
            </p>
        }
    }

    /// A pin matters only where a role requires it, so it is mentioned only then.
    fn pin_note(&self, explanation: &Explanation) -> Option<Html> {
        let agent = self.agent.filter(|_| explanation.pin_matters)?.name();
        let (text, other) = match self.is_pinned {
            true => (
                t!("This is for a client locked to {agent}. A role here gives less if it is not.", agent = agent),
                link(t!("Show it unlocked"), self.url_with("pinned", "no")),
            ),
            false => (
                t!("This is for an unlocked client. A role here gives more if it is locked to {agent}.", agent = agent),
                link(t!("Show it locked"), self.url_with("pinned", "")),
            ),
        };
        Some(banner(Tone::Info, html! { {text}" "{other} }))
    }
}
