//! The list of entries, and the list of those that can be restored.

use plure_domain::{
    memory::{HISTORY_DAYS, Kind, MemoryArea, Scope, Source},
    text::Search,
};
use plure_service::{
    Paged, Paging,
    memory::{self, Bulk, Filter, Order, Stored, Usage},
};

use super::{actions, disabled_badge, editor, last_use, scope_of};
use crate::prelude::*;

/// Each row takes two lines.
const ROWS_PER_PAGE: usize = 25;
/// More than one line of the widest screen holds.
const EXCERPT: usize = 160;
const FILTERS: [&str; 6] = ["q", "kind", "area", "scope", "source", "state"];

async fn find(cx: &OpContext, visit: &Visit, deleted: bool) -> Result<Paged<Stored>> {
    let query = &visit.query;
    let filter = Filter {
        search: Search::new(query.get("q")),
        kind: query.keyed("kind"),
        area: query.keyed("area"),
        scope: query.keyed("scope"),
        source: query.keyed("source"),
        disabled: [("enabled", false), ("disabled", true)]
            .into_iter()
            .find_map(|(state, disabled)| (query.get("state") == state).then_some(disabled)),
        deleted,
        order: query.keyed("order").unwrap_or(if deleted { Order::LatestChanged } else { Order::ByKey }),
    };
    memory::list(cx, &filter, Paging { size: ROWS_PER_PAGE, ..visit.paging() }).await
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (found, usage) = (find(&cx, &visit, false).await?, memory::usage(&cx).await?);
    let to_delete = actions::to_delete(&cx, &visit).await?;
    let policy = if cx.is(Standing::Administrator) { Some(cx.policy().await?) } else { None };
    visit.page(|| {
        let confirmation = actions::confirm_deletion(&to_delete);
        let Some(policy) = policy else {
            let none = || {
                let text = t!("When you ask an AI client to remember a preference of yours, it appears here.");
                empty_state(lu::LuBrain, t!("Nothing remembered yet"), text, nothing())
            };
            let list = if usage.used == 0 { none() } else { filtered(&found, false, &[Bulk::Delete]) };
            let lead = t!("What your AI clients remember for you alone. Administrators can read these entries too.");
            return Page::new(t!("Memory"), html! { {list}{confirmation} }).lead(lead).status(count(usage));
        };
        let add = Form::new("add").guarded().live();
        let opener = || button(t!("Add an entry")).icon(lu::LuPlus).opening(&add);
        let none = || {
            let text = t!("Add your terms and ways of working, so that nobody has to explain them twice.");
            empty_state(lu::LuBrain, t!("Nothing remembered yet"), text, opener())
        };
        let bulk = [Bulk::Enable, Bulk::Disable, Bulk::Share, Bulk::Delete];
        let full = t!("Memory is full. Entries can be changed, but none added until some are deleted.");
        let longest_unused =
            link(t!("See the longest unused"), visit.url_with("order", Order::LeastRecentlyUsed.key()));
        let body = html! {
            {tabs()}
            {(usage.used >= usage.limit).then(|| banner(Tone::Warning, html! { {full}" "{longest_unused} }))}
            {if usage.used == 0 { none() } else { filtered(&found, true, &bulk) }}
            {add.panel(t!("Add an entry"), editor::fields(&add, &policy.people, None), button(t!("Add")).primary())}
            {confirmation}
        };
        frame(body, usage).actions(html! { {opener().primary()}{files_menu()} })
    })
}

pub async fn show_deleted(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    let (found, usage) = (find(&cx, &visit, true).await?, memory::usage(&cx).await?);
    visit.page(|| {
        let list = if found.total == 0 && FILTERS.iter().all(|name| visit.query.get(name).is_empty()) {
            let text = t!("Deleted entries wait here for {days} days, and can be restored.", days = HISTORY_DAYS);
            empty_state(lu::LuTrash2, t!("Nothing deleted lately"), text, nothing())
        } else {
            filtered(&found, true, &[Bulk::Restore])
        };
        frame(html! { {tabs()}{list} }, usage)
    })
}

fn frame(body: Html, usage: Usage) -> Page {
    let lead = t!("What AI clients recall about this tenant: its terms, its ways of working and people's preferences.");
    Page::new(t!("Memory"), body).lead(lead).status(count(usage))
}

fn count(Usage { used, limit }: Usage) -> Html {
    let tone = if used * 10 >= limit * 9 { Tone::Warning } else { Tone::Neutral };
    badge(tone, t!("{used} of {limit} entries", used = used, limit = limit))
}

fn tabs() -> Html {
    page_tabs(t!("Memory"), [(t!("Entries"), here().memory()), (t!("Recently deleted"), here().deleted_memory())])
}

fn files_menu() -> Html {
    let items = [
        link_button(t!("Import from a file"), here().memory_import()).icon(lu::LuUpload),
        link_button(t!("Export as JSON"), here().memory_file("json")).icon(lu::LuDownload),
        link_button(t!("Export as CSV"), here().memory_file("csv")).icon(lu::LuDownload),
    ];
    menu("files", t!("Import and export"), items)
}

fn filtered(found: &Paged<Stored>, with_others: bool, bulk: &[Bulk]) -> Html {
    let form = Form::filters();
    let select = |name, label, any, options| form.select(name, label, "", any_or(any, options)).hidden_label();
    let states = vec![("enabled".to_owned(), t!("Enabled")), ("disabled".to_owned(), t!("Disabled"))];
    let order = if bulk == [Bulk::Restore] { Order::LatestChanged } else { Order::ByKey };
    let filters = html! {
        {form.search("q", t!("Search memory"))}
        {select("kind", t!("Kind"), t!("Any kind"), options_of::<Kind>())}
        {select("area", t!("Area"), t!("Any area"), options_of::<MemoryArea>())}
        {each(with_others.then(|| select("scope", t!("Scope"), t!("Any scope"), options_of::<Scope>())))}
        {select("source", t!("Source"), t!("Any source"), options_of::<Source>())}
        {select("state", t!("State"), t!("Any state"), states)}
        {form.select("order", t!("Order"), order.key(), options_of::<Order>()).hidden_label()}
    };
    html! { {form.bar(filters)}{results(if found.total == 0 { no_matches() } else { entries(found, bulk) })} }
}

fn entries(found: &Paged<Stored>, bulk: &[Bulk]) -> Html {
    let (visit, at) = (visit(), here());
    let row = |stored: &Stored| {
        let (entry, id) = (&stored.record.entry, stored.id.to_string());
        let is_ticked = visit.form().all(actions::CHOSEN).contains(&id);
        let label = t!("Select {name}", name = &entry.key);
        [
            html! { <input type="checkbox" name=actions::CHOSEN value=id checked=is_ticked aria-label=label /> },
            html! {
                <a class="name" href=at.memory_entry(stored.id)>{entry.key.as_str()}</a>" "{disabled_badge(stored)}
                <small class="truncate">{entry.content.chars().take(EXCERPT).collect::<String>()}</small>
            },
            say(&entry.kind.label()).html(),
            say(&entry.area.label()).html(),
            scope_of(stored).html(),
            say(&stored.record.source.label()).html(),
            stored.record.use_count.html(),
            stored.deleted_at.map_or_else(|| last_use(stored), when),
        ]
    };
    let columns = [
        Column::tight(tick_all(actions::CHOSEN)),
        Column::new(t!("Key")),
        Column::new(t!("Kind")),
        Column::optional(t!("Area")),
        Column::optional(t!("Scope")),
        Column::optional(t!("Source")),
        Column::optional(t!("Uses")),
        Column::optional(if bulk == [Bulk::Restore] { t!("Deleted") } else { t!("Last use") }),
    ];
    let body = html! {
        {table(t!("Entries"), columns, found.items.iter().map(row))}
        {pager(found)}
        <div class="selection-bar" role="group" aria-label=t!("Selected entries")>
            <p class="selection-count">{t!("Selected")}": "</p>
            <div class="actions">{each(bulk.iter().map(|bulk| actions::button_for(*bulk)))}</div>
        </div>
    };
    Form::new("apply").wrap_as("selection memory-list", body)
}
