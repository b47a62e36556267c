//! One role: its levels, the agents that it requires, and deleting it.

use plure_domain::{
    area::{self, Area, AreaKind, Level},
    policy::Policy,
    role::{DESCRIPTION_LIMIT, NAME_LIMIT, Role, RoleDefinition},
};
use plure_service::roles;

use super::{
    area_groups, requires,
    review::{self, Review, SAVE},
    rows_note, users,
};
use crate::prelude::*;

fn stored<'a>(policy: &'a Policy, visit: &Visit) -> Result<&'a Role> {
    policy.role(visit.param("role")?).ok_or(Error::NotFound)
}

fn edited(policy: &Policy, role: &Role, form: &Fields) -> Result<Role> {
    let endpoint = role.definition.endpoint;
    let levels = policy.catalog.role_areas(endpoint).map(|area| Ok((area.key.to_string(), form.choice(&area.key)?)));
    let definition = RoleDefinition {
        name: form.text("name"),
        description: form.text("description"),
        endpoint,
        levels: levels.collect::<Result<_>>()?,
        requires: requires::read(form)?,
    };
    Ok(Role { id: role.id, revision: form.seen().parse().unwrap_or_default(), definition })
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let policy = cx.policy().await?;
    let role = stored(&policy, &visit)?;
    let typed = visit.typed(SAVE).and_then(|typed| edited(&policy, role, typed).ok());
    let review = Review::of(&cx, &visit, typed.map(|role| vec![role])).await?;
    visit.page(|| {
        let form = Form::new(SAVE).guarded().live().read_only(!cx.is(Standing::Administrator));
        let definition = &role.definition;
        let editor = html! {
            {form.text("name", t!("Name"), &definition.name).limit(NAME_LIMIT)}
            {form.area("description", t!("Description"), &definition.description, 2).limit(DESCRIPTION_LIMIT)}
            {card(t!("Levels"), levels(&form, &policy, definition))}
            {card(t!("Required agents"), requires::fields(&form, &policy, &definition.requires))}
        };
        let seen = form.seen(&role.revision.to_string());
        let editor = form.wrap(html! { {seen}{review::or_editor(review.as_ref(), &form, &policy, editor)} });
        let (body, actions) = match review {
            Some(_) => (editor, nothing()),
            None => {
                let users = users::cards(&cx, &policy, role);
                let actions = each((!form.is_read_only()).then(|| deletion(&policy, role)));
                (html! { <div class="role-editor">{editor}<div class="stack">{users}</div></div> }, actions)
            }
        };
        Page::new(role.name(), body)
            .under(t!("Roles"), here().roles())
            .status(badge(Tone::Neutral, say(&definition.endpoint.label())))
            .actions(actions)
    })
}

fn levels(form: &Form, policy: &Policy, role: &RoleDefinition) -> Html {
    let line = |area: &Area| {
        let field = form.segments(&area.key, say(&area.label()), role.level(area).key(), options_of::<Level>());
        match meaning(area) {
            Some(meaning) => field.hint(meaning),
            None => field,
        }
    };
    let group = |(heading, areas): (String, Vec<&Area>)| {
        html! { <div class="role-levels"><h3>{heading}</h3>{each(areas.into_iter().map(line))}</div> }
    };
    let groups = area_groups(&policy.catalog, role.endpoint);
    html! { <p class="text-muted">{rows_note()}</p>{each(groups.into_iter().map(group))} }
}

/// What a level means, where the area's name does not say.
fn meaning(area: &Area) -> Option<String> {
    match &*area.key {
        area::AI_AGENTS | area::SKILLS => Some(t!("Read shows definitions; Write proposes them. On every endpoint.")),
        area::MEMORY => Some(t!("Read recalls; Write also remembers and forgets.")),
        area::EMAIL => Some(t!("Sending takes Write, and an agent with email ticked.")),
        _ if area.kind == AreaKind::Server => Some(t!("Read gives the tools accepted as reads; Write gives them all.")),
        _ => None,
    }
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let policy = cx.policy().await?;
    let role = edited(&policy, stored(&policy, &visit)?, visit.form())?;
    review::save(&cx, &visit, vec![role], msg!("Role saved.")).await
}

fn deletion(policy: &Policy, role: &Role) -> Html {
    let form = Form::new("delete");
    let consequence = match policy.people.holding(role.id).len() {
        0 => t!("Nobody holds it. This cannot be undone."),
        count => say(&plural!(
            count,
            "{count} person holds it, and loses what it gives at once. This cannot be undone.",
            "{count} people hold it, and lose what it gives at once. This cannot be undone."
        )),
    };
    let title = t!("Delete {name}?", name = role.name());
    html! {
        {button(t!("Delete")).icon(lu::LuTrash2).danger().opening(&form)}
        {form.dialog(title, html! { <p>{consequence}</p> }, button(t!("Delete the role")).primary().danger())}
    }
}

pub async fn delete(cx: OpContext, visit: Visit) -> Result<Done> {
    roles::delete(&cx, visit.param("role")?).await?;
    Ok(Done::to(visit.paths().roles(), msg!("Role deleted.")))
}
