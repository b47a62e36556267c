//! The `Sub-agents` and `Audience` tabs: who is below an agent, and who may use it.

use plure_domain::{
    agent::{Agent, DEPTH_LIMIT},
    layer::Audience,
};

use super::{editor::Editor, look, strip::strip};
use crate::prelude::*;

const CHILDREN_SHOWN: usize = 20;

pub fn sub_agents(editor: &Editor) -> Html {
    let (policy, why) =
        (editor.policy, t!("A sub-agent does one part of this agent's work, with no more access than it has."));
    let Some(agent) = editor.stored else {
        return empty_state(lu::LuNetwork, t!("Save the agent first"), why, nothing());
    };
    let is_at_the_bottom = policy.chain(Some(agent.id)).is_none_or(|chain| chain.len() > DEPTH_LIMIT);
    let too_deep =
        is_at_the_bottom.then(|| t!("The tree goes at most {limit} levels below its root.", limit = DEPTH_LIMIT));
    let add =
        link_button(t!("Add a sub-agent"), here().new_agent(Some(agent.id))).icon(lu::LuPlus).unless(too_deep.clone());
    let add = each(editor.may_create.then_some(add));
    let children = policy.children(Some(agent.id));
    let count = children.len();
    if count == 0 {
        return empty_state(lu::LuNetwork, t!("No sub-agents"), too_deep.unwrap_or(why), add);
    }
    let row = |child: &Agent| {
        let name = html! {
            <div class="flex items-center gap-2">
                {look::avatar(child.appearance())}<a class="name" href=here().agent(child.id)>{child.name()}</a>
            </div>
        };
        [name, look::status(policy, child), strip(policy, child)]
    };
    let columns = [Column::new(t!("Agent")), Column::new(t!("Status")), Column::optional(t!("Areas kept"))];
    let rest = (count > CHILDREN_SHOWN)
        .then(|| link_button(t!("See all {count} in the tree", count = count), here().agents_under(agent.id)).quiet());
    html! {
        {table(t!("Sub-agents"), columns, children.take(CHILDREN_SHOWN).map(row))}
        <div class="actions">{add}{each(rest)}</div>
    }
}

pub fn audience(editor: &Editor) -> Html {
    let (form, policy, none) = (&editor.form, editor.policy, (Default::default(), Default::default()));
    let (mode, roles, people) = match &editor.opened.limits.audience {
        Audience::Everyone => ("everyone", &none.0, &none.1),
        Audience::Roles(roles) => ("roles", roles, &none.1),
        Audience::People(people) => ("people", &none.0, people),
    };
    let modes = [("everyone", t!("Everyone")), ("roles", t!("Chosen roles")), ("people", t!("Chosen people"))];

    let picker = Picker::new(form, "audience_roles", roles.iter().copied());
    let matches = policy.roles().iter().filter(|role| picker.search.matches(&[role.name()])).map(|role| role.id);
    let draw = |id: &_| Some(picker.tick(id, policy.role(*id)?.name()));
    let roles = picker.render((t!("Search roles"), "audience"), policy.roles().len(), matches, draw);

    let picker = Picker::new(form, "audience_people", people.iter().copied());
    let matches = policy.people.matching(&picker.search).map(|person| person.id);
    let draw =
        |id: &_| policy.people.get(*id).map(|person| picker.tick(id, person.name.as_str()).hint(person.email.as_str()));
    let people = picker.render((t!("Search people"), "audience"), policy.people.all().len(), matches, draw);

    html! {
        <div class="layer stack">
            {form.segments("audience_mode", t!("Who may use it"), mode, modes.map(|(key, label)| (key.to_owned(), label)).into())
                .hint(t!("They must be in its ancestors' audiences too. To anyone else, the agent does not exist."))}
            {form.problems("audience")}
            <div class="stack" data-mode="roles">{roles}</div>
            <div class="stack" data-mode="people">{people}</div>
        </div>
    }
}
