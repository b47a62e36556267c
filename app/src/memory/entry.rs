//! One entry: what it says, and what it said before.

use plure_domain::memory::HISTORY_DAYS;
use plure_service::{
    DAY, Paged, Paging,
    memory::{self, Bulk, Earlier, Stored},
};

use super::{actions, disabled_badge, editor, last_use, scope_of};
use crate::prelude::*;

const EARLIER_PER_PAGE: usize = 10;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let stored = memory::get(&cx, visit.param("entry")?).await?;
    let editing = if cx.is(Standing::Administrator) && stored.deleted_at.is_none() {
        let paging = Paging { size: EARLIER_PER_PAGE, ..visit.paging() };
        Some((cx.policy().await?, memory::earlier(&cx, stored.id, paging).await?))
    } else {
        None
    };
    visit.page(|| {
        let main = match &editing {
            Some((policy, earlier)) => {
                let form = Form::new("save").guarded().live();
                let fields = html! {
                    {form.seen(&stored.revision.to_string())}
                    {editor::fields(&form, &policy.people, Some(&stored))}
                    <div class="actions">{button(t!("Save")).primary()}</div>
                };
                html! { <div class="card">{form.wrap(fields)}</div>{history(&stored, earlier)} }
            }
            None => contents(&stored),
        };
        let apply = Form::new("apply");
        let buttons = each(offered(&cx, &stored).map(|bulk| match bulk {
            Bulk::Delete => actions::button_for(bulk).opening(&Form::new("delete")),
            _ => actions::button_for(bulk).submitting(&apply),
        }));
        let body = html! {
            {apply.wrap_as("bare-form", apply.hidden(actions::CHOSEN, stored.id))}
            {deletion_notice(&stored)}
            {facts(&stored)}
            {main}
            {stored.deleted_at.is_none().then(|| actions::confirm_deletion(std::slice::from_ref(&stored)))}
        };
        Page::new(&stored.record.entry.key, body)
            .under(t!("Memory"), here().memory())
            .status(disabled_badge(&stored))
            .actions(buttons)
            .narrow()
    })
}

fn offered(cx: &OpContext, stored: &Stored) -> impl Iterator<Item = Bulk> {
    let (entry, is_live) = (&stored.record.entry, stored.deleted_at.is_none());
    let can_edit = cx.is(Standing::Administrator) && is_live;
    let all = [
        (Bulk::Share, can_edit && entry.owner.is_some()),
        (if entry.disabled { Bulk::Enable } else { Bulk::Disable }, can_edit),
        (if is_live { Bulk::Delete } else { Bulk::Restore }, true),
    ];
    all.into_iter().filter_map(|(bulk, is_offered)| is_offered.then_some(bulk))
}

fn deletion_notice(stored: &Stored) -> Option<Html> {
    let until = date(stored.deleted_at? + HISTORY_DAYS * DAY);
    let text =
        t!("{name} deleted this entry. It can be restored until {date}.", name = &stored.updated_by, date = until);
    Some(banner(Tone::Warning, text))
}

fn facts(stored: &Stored) -> Html {
    properties([
        (t!("Source"), say(&stored.record.source.label()).html()),
        (t!("Uses"), stored.record.use_count.html()),
        (t!("Last use"), last_use(stored)),
        (t!("Last change"), html! { {stored.updated_by.as_str()}", "{when(stored.updated_at)} }),
    ])
}

fn contents(stored: &Stored) -> Html {
    let entry = &stored.record.entry;
    let mut about = vec![
        (t!("Kind"), say(&entry.kind.label())),
        (t!("Area"), say(&entry.area.label())),
        (t!("Scope"), scope_of(stored)),
    ];
    about.extend((!entry.tags.is_empty()).then(|| (t!("Tags"), entry.tags.join(", "))));
    let about = properties(about.into_iter().map(|(label, text)| (label, text.html())));
    card(t!("Content"), html! { <p class="quote">{entry.content.as_str()}</p>{about} })
}

fn history(stored: &Stored, earlier: &Paged<Earlier>) -> Html {
    let form = Form::new("bring_back");
    let version = |Earlier { revision, entry, replaced_at, replaced_by }: &Earlier| {
        let about = [entry.key.clone(), say(&entry.kind.label()), say(&entry.area.label())];
        let about: Vec<_> = about.into_iter().chain(entry.tags.iter().cloned()).collect();
        html! {
            <li class="earlier">
                <p>{t!("Replaced by {name}", name = replaced_by)}", "{when(*replaced_at)}</p>
                {button(t!("Bring back")).small().icon(lu::LuUndo2).sending("revision", revision)}
                <p class="quote">{entry.content.as_str()}</p>
                <small>{about.join(" · ")}</small>
            </li>
        }
    };
    let versions = html! { <ul class="stack">{each(earlier.items.iter().map(version))}</ul>{pager(earlier)} };
    let body = html! {
        <p class="text-muted">
            {t!("What an edit replaces can be brought back for {days} days.", days = HISTORY_DAYS)}
        </p>
        {form.hidden("seen", stored.revision)}
        {(earlier.total > 0).then_some(versions)}
    };
    card(t!("Earlier contents"), form.wrap(body))
}

pub async fn bring_back(cx: OpContext, visit: Visit) -> Result<Done> {
    let (id, form) = (visit.param("entry")?, visit.form());
    let [seen, revision] = ["seen", "revision"].map(|name| form.parsed(name).unwrap_or_default());
    memory::restore_earlier(&cx, id, seen, revision).await?;
    Ok(Done::to(visit.paths().memory_entry(id), msg!("The earlier content is back.")))
}
