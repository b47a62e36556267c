//! What can be done to one entry on its page, or to the ticked ones in a list.

use icondata_core::Icon;
use plure_domain::{MemoryId, memory::HISTORY_DAYS, message::some_names};
use plure_service::memory::{self, Bulk, Stored};

use crate::prelude::*;

/// The name of the field that carries the entries' ids.
pub const CHOSEN: &str = "entry";

fn chosen(visit: &Visit) -> Result<Vec<MemoryId>> {
    Ok(visit.form().ticked(CHOSEN)?.into_iter().collect())
}

pub fn button_for(bulk: Bulk) -> Button {
    let sign: Icon = match bulk {
        Bulk::Disable | Bulk::Enable => lu::LuPower,
        Bulk::Share => lu::LuUsers,
        Bulk::Delete => lu::LuTrash2,
        Bulk::Restore => lu::LuUndo2,
    };
    let button = button(say(&bulk.label())).icon(sign);
    // In a list, the same ticks then go to the other action.
    if bulk == Bulk::Delete { button.danger().sending("do", "delete") } else { button.intent(bulk.key()) }
}

pub async fn apply(cx: OpContext, visit: Visit) -> Result<Done> {
    let bulk = visit.form().choice("intent")?;
    let count = memory::apply(&cx, bulk, &chosen(&visit)?).await?;
    Ok(Done::here(&visit, outcome(bulk, count)))
}

/// From a list it asks first, by showing the page again with [`confirm_deletion`] open.
pub async fn delete(cx: OpContext, visit: Visit) -> Result<Done> {
    let ids = chosen(&visit)?;
    if !visit.form().is_confirmed() && !ids.is_empty() {
        return Ok(Done::Again);
    }
    let toast = outcome(Bulk::Delete, memory::apply(&cx, Bulk::Delete, &ids).await?);
    let is_on_its_page = visit.param::<MemoryId>("entry").is_ok();
    Ok(if is_on_its_page { Done::to(visit.paths().memory(), toast) } else { Done::here(&visit, toast) })
}

/// The entries whose deletion waits for a yes.
pub async fn to_delete(cx: &OpContext, visit: &Visit) -> Result<Vec<Stored>> {
    match visit.typed("delete") {
        Some(_) => memory::get_all(cx, chosen(visit)?).await,
        None => Ok(Vec::new()),
    }
}

pub fn confirm_deletion(entries: &[Stored]) -> Option<Html> {
    let (form, keys) = (Form::new("delete"), entries.iter().map(|stored| stored.record.entry.key.as_str()));
    let (title, names) = match entries {
        [] => return None,
        [only] => (t!("Delete “{key}”?", key = &only.record.entry.key), None),
        _ => (t!("Delete {count} entries?", count = entries.len()), Some(say(&some_names(keys)))),
    };
    let consequence = t!(
        "AI clients stop recalling what is deleted. An administrator can restore it for {days} days.",
        days = HISTORY_DAYS
    );
    let body = html! {
        {each(entries.iter().map(|stored| form.hidden(CHOSEN, stored.id)))}
        {names.map(|names| html! { <p class="quote">{names}</p> })}
        <p>{consequence}</p>
    };
    Some(form.dialog(title, body, button(t!("Delete")).primary().danger().confirming()))
}

fn outcome(bulk: Bulk, count: usize) -> Message {
    match bulk {
        _ if count == 0 => msg!("Nothing needed changing."),
        Bulk::Disable => plural!(count, "1 entry disabled.", "{count} entries disabled."),
        Bulk::Enable => plural!(count, "1 entry enabled.", "{count} entries enabled."),
        Bulk::Share => plural!(count, "1 entry is now shared.", "{count} entries are now shared."),
        Bulk::Delete => plural!(count, "1 entry deleted.", "{count} entries deleted."),
        Bulk::Restore => plural!(count, "1 entry restored.", "{count} entries restored."),
    }
}
