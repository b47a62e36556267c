//! Which of the directory's groups give which roles.

use plure_domain::{sign_on::Mapping, text::name_key};
use plure_service::sign_on::{self, Settings};

use crate::prelude::*;

const SUGGESTED: usize = 200;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (settings, policy) = (sign_on::settings(&cx).await?, cx.policy().await?);
    visit.page(|| {
        let role_name = |mapping: &Mapping| policy.role(mapping.role).map_or("", |role| role.name());
        let row = |(index, mapping): (usize, &Mapping)| {
            let (form, name) = (Form::new("unmap").about(index), name_of(&settings, &mapping.group));
            let confirm = html! {
                {form.hidden("group", &mapping.group)}{form.hidden("role", mapping.role)}
                <p>{t!("Those who have the role through this group lose it at once.")}</p>
            };
            let title = t!("Stop {group} from giving {role}?", group = name, role = role_name(mapping));
            [
                html! {
                    <span class="name break-all">{name}</span>
                    {(name != mapping.group).then(|| html! { <p class="hint">{mapping.group.as_str()}</p> })}
                },
                link(role_name(mapping), here().role(mapping.role)),
                html! {
                    {button(t!("Remove")).small().opening(&form)}
                    {form.dialog(title, confirm, button(t!("Remove it")).primary().danger())}
                },
            ]
        };
        let page = visit.paging().of(settings.mappings.iter().enumerate());
        let list = if settings.mappings.is_empty() {
            let text = t!("Map a group to a role, and people gain and lose the role as they join and leave.");
            let first = policy.roles().is_empty().then(|| link_button(t!("Create a role"), here().roles()));
            empty_state(lu::LuUsers, t!("No group gives a role yet"), text, each(first))
        } else {
            let columns = [Column::new(t!("Group")), Column::new(t!("Role")), Column::actions()];
            html! { {table(t!("Groups"), columns, page.items.iter().copied().map(row))}{pager(&page)} }
        };
        let roles = policy.roles().iter().map(|role| (role.id.to_string(), role.name().to_owned())).collect();
        super::page(html! { {list}{adding(&settings, roles)} })
    })
}

/// Provisioning tells us the names behind the directory's ids.
fn name_of<'a>(settings: &'a Settings, group: &'a str) -> &'a str {
    let key = Some(name_key(group));
    settings.groups.iter().find(|(_, id)| id.as_deref().map(name_key) == key).map_or(group, |(name, _)| name)
}

fn adding(settings: &Settings, roles: Options) -> Html {
    if roles.is_empty() {
        return nothing();
    }
    let form = Form::new("map");
    let option = |(name, id): &(String, Option<String>)| {
        html! { <option value=id.as_deref().unwrap_or(name)>{name.as_str()}</option> }
    };
    let hint = t!("As the provider names it. In Microsoft Entra, that is the group's object ID.");
    let fields = html! {
        <div class="field-row">
            {form.text("group", t!("Group"), "").suggestions("known-groups").hint(hint)}
            {form.select("role", t!("Role"), "", roles)}
        </div>
        <datalist id="known-groups">{each(settings.groups.iter().take(SUGGESTED).map(option))}</datalist>
        <p class="text-muted">
            {t!("From now on, groups decide who has this role among those who are linked or provisioned.")}
        </p>
        <div class="actions">{button(t!("Map the group")).primary()}</div>
    };
    card(t!("Map a group to a role"), form.wrap(fields))
}

fn read(form: &Fields) -> Result<Mapping> {
    Ok(Mapping { group: form.text("group"), role: form.required("role")? })
}

pub async fn map(cx: OpContext, visit: Visit) -> Result<Done> {
    sign_on::map_group(&cx, read(visit.form())?).await?;
    Ok(Done::here(&visit, msg!("The group now gives the role.")))
}

pub async fn unmap(cx: OpContext, visit: Visit) -> Result<Done> {
    sign_on::unmap_group(&cx, read(visit.form())?).await?;
    Ok(Done::here(&visit, msg!("The group no longer gives the role.")))
}
