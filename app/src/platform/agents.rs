//! `Platform agents`: staff's own. A save takes effect at once.

use plure_domain::agent::{Definition, NAME_LIMIT};
use plure_service::{
    StaffContext,
    platform::agents::{self, PlatformAgent},
};

use super::wording;
use crate::prelude::*;

pub async fn list(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let page = visit.paging().of(agents::list(&cx).await?);
    visit.page(|| {
        let new = || link_button(t!("New platform agent"), paths::NEW_PLATFORM_AGENT).icon(lu::LuPlus);
        let row = |agent: &PlatformAgent| {
            let name = html! {
                <a class="name" href=paths::platform_agent(agent.id)>{agent.definition.name.as_str()}</a>
                <small>{agent.definition.description.as_str()}</small>
            };
            [name, status(agent), when(agent.updated_at)]
        };
        let columns = [Column::new(t!("Name")), Column::new(t!("Status")), Column::optional(t!("Updated"))];
        let purpose = t!("An agent gives your AI client its instructions on the staff's endpoint.");
        let list = match page.total {
            0 => empty_state(lu::LuBot, t!("No platform agents yet"), purpose, new()),
            _ => table(t!("Platform agents"), columns, page.items.iter().map(row)),
        };
        Page::new(t!("Platform agents"), html! { {list}{pager(&page)} })
            .lead(t!("Staff's own agents. No tenant sees them."))
            .actions(new().primary())
    })
}

fn status(agent: &PlatformAgent) -> Html {
    if agent.disabled { badge(Tone::Neutral, t!("Disabled")) } else { badge(Tone::Success, t!("Active")) }
}

fn editor(form: &Form, stored: &Definition, submit: String) -> Html {
    html! {
        {form.text("name", t!("Name"), &stored.name).limit(NAME_LIMIT).focused_if_empty()}
        {wording::fields(form, stored)}
        <div class="actions">{button(submit).primary()}{link_button(t!("Cancel"), paths::PLATFORM_AGENTS)}</div>
    }
}

fn read(form: &Fields) -> Definition {
    Definition { name: form.text("name"), ..wording::read(form) }
}

fn page(title: String, body: Html) -> Page {
    Page::new(title, body).under(t!("Platform agents"), paths::PLATFORM_AGENTS.into()).narrow()
}

pub async fn show_new(_: StaffContext, visit: Visit) -> Result<Reply> {
    visit.page(|| {
        let form = Form::new("create").guarded();
        page(t!("New platform agent"), form.wrap(editor(&form, &Definition::default(), t!("Create the agent"))))
    })
}

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let agent = agents::get(&cx, visit.param("platform_agent")?).await?;
    visit.page(|| {
        let (save, switch, delete) = (Form::new("save").guarded(), Form::new("switch"), Form::new("delete"));
        let (name, fields) = (&agent.definition.name, editor(&save, &agent.definition, t!("Save")));
        let body = html! {
            {save.wrap(html! { {save.seen(&agent.revision.to_string())}{fields} })}
            {delete.dialog(
                t!("Delete {name}?", name = name),
                html! { <p>{t!("Platform agents have no trash, so this cannot be undone.")}</p> },
                button(t!("Delete the agent")).primary().danger(),
            )}
        };
        let (label, intent) = if agent.disabled { (t!("Enable"), "enable") } else { (t!("Disable"), "disable") };
        let actions = [
            switch.wrap(button(label).icon(lu::LuPower).intent(intent)),
            button(t!("Delete")).icon(lu::LuTrash2).danger().opening(&delete).html(),
        ];
        page(name.clone(), body).status(status(&agent)).actions(each(actions))
    })
}

pub async fn create(cx: StaffContext, visit: Visit) -> Result<Done> {
    let id = agents::create(&cx, read(visit.form())).await?;
    Ok(Done::to(paths::platform_agent(id), msg!("Agent created.")))
}

pub async fn save(cx: StaffContext, visit: Visit) -> Result<Done> {
    let seen = visit.form().seen().parse().unwrap_or_default();
    agents::update(&cx, visit.param("platform_agent")?, seen, read(visit.form())).await?;
    Ok(Done::here(&visit, msg!("Agent saved.")))
}

pub async fn switch(cx: StaffContext, visit: Visit) -> Result<Done> {
    let disabled = visit.form().intent() != "enable";
    agents::set_disabled(&cx, visit.param("platform_agent")?, disabled).await?;
    Ok(Done::here(&visit, if disabled { msg!("Agent disabled.") } else { msg!("Agent enabled.") }))
}

pub async fn delete(cx: StaffContext, visit: Visit) -> Result<Done> {
    agents::delete(&cx, visit.param("platform_agent")?).await?;
    Ok(Done::to(paths::PLATFORM_AGENTS, msg!("Agent deleted.")))
}
