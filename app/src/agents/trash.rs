//! Deleted agents, and restoring one.

use plure_domain::agent::{NAME_LIMIT, TRASH_DAYS};
use plure_service::trash::{self, Deleted, Restoration};

use super::{look, parent};
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let found = trash::list(&cx, visit.paging()).await?;
    visit.page(|| {
        let kept_for = t!("A deleted agent stays here for {days} days, with its versions.", days = TRASH_DAYS);
        let page = if found.total == 0 {
            let back = link_button(t!("Back to the agents"), here().agents());
            Page::new(t!("Trash"), empty_state(lu::LuTrash2, t!("The trash is empty"), kept_for, back))
        } else {
            let columns = [
                Column::new(t!("Agent")),
                Column::optional(t!("Deleted on")),
                Column::new(t!("Kept until")),
                Column::actions(),
            ];
            let list = table(t!("Trash"), columns, found.items.iter().map(row));
            Page::new(t!("Trash"), html! { {list}{pager(&found)} }).lead(kept_for)
        };
        page.under(t!("AI agents"), here().agents())
    })
}

fn row(Deleted { agent, deleted_at, expires_at }: &Deleted) -> [Html; 4] {
    [
        html! { <div class="flex items-center gap-2">{look::avatar(agent.appearance())}<span class="name">{agent.name()}</span></div> },
        when(*deleted_at),
        date(*expires_at).html(),
        link_button(t!("Restore"), here().restore(agent.id)).small().html(),
    ]
}

pub async fn show_one(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (agent, policy) = (trash::get(&cx, visit.param("deleted")?).await?.agent, cx.policy().await?);
    visit.page(|| {
        let form = Form::new("restore").live();
        let place = if trash::check_place(&policy, &agent, agent.parent()).is_empty() {
            let parent = agent.parent().and_then(|id| policy.agent(id));
            each(parent.map(|parent| html! { <p>{t!("It goes back under {name}.", name = parent.name())}</p> }))
        } else {
            let hint = t!("It keeps its old ancestors' limits as its own, so it gains nothing by the move.");
            html! {
                {banner(Tone::Warning, t!("It cannot go back under the parent that it had. Choose another."))}
                {form.hidden("moves", "yes")}
                {parent::field(&form, &policy, agent.id, form.typed().and_then(|typed| typed.parsed("parent")), hint)}
                <div class="without-scripts">{button(t!("Update the preview")).refreshing("main").small()}</div>
            }
        };
        let body = form.wrap(html! {
            {form.text("name", t!("Name"), agent.name()).limit(NAME_LIMIT)}
            {place}
            <div class="actions">{button(t!("Restore")).primary()}{link_button(t!("Cancel"), here().trash())}</div>
        });
        (Page::new(t!("Restore {name}", name = agent.name()), body).narrow())
            .lead(t!("It comes back disabled, so that you can look it over first."))
            .under(t!("AI agents"), here().agents())
            .under(t!("Trash"), here().trash())
    })
}

pub async fn restore(cx: OpContext, visit: Visit) -> Result<Done> {
    let (id, form) = (visit.param("deleted")?, visit.form());
    let new_parent = form.has("moves").then(|| form.optional("parent")).transpose()?;
    trash::restore(&cx, id, Restoration { name: form.text("name"), new_parent }).await?;
    Ok(Done::to(visit.paths().agent(id), msg!("Agent restored. It is disabled until you enable it.")))
}
