//! Import and export.

use plure_domain::{
    memory::{ENTRIES_LIMIT, Kind, MemoryArea},
    message::some_names,
};
use plure_service::memory::{self, Format, Imported, Strangers};

use crate::prelude::*;

pub async fn export(cx: OpContext, format: Format) -> Result<Reply> {
    let (extension, content_type) = match format {
        Format::Json => ("json", "application/json"),
        Format::Csv => ("csv", "text/csv; charset=utf-8"),
    };
    let file = memory::export(&cx, format).await?;
    Ok(Reply::download(&format!("{}-memory.{extension}", cx.tenant().slug), content_type, file))
}

fn page(body: Html) -> Page {
    Page::new(t!("Import memory"), body).under(t!("Memory"), here().memory()).narrow()
}

pub async fn show_import(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    visit.page(|| {
        let form = Form::new("import").with_file();
        let hint = t!("JSON, CSV or an Excel workbook, with up to {limit} entries.", limit = ENTRIES_LIMIT);
        let leave_out = t!("Leave out the personal entries of people who are not in this tenant");
        let fields = html! {
            {form.file("file", t!("File"), ".json,.csv,.tsv,.txt,.xlsx").hint(hint)}
            {form.tick("leave_out", "yes", leave_out, false).hint(t!("Otherwise such an entry stops the import."))}
            <div class="actions">{button(t!("Import")).primary()}{link_button(t!("Cancel"), here().memory())}</div>
        };
        page(html! { <div class="card">{form.wrap(fields)}</div>{guide()} })
            .lead(t!("A row with an entry's key, area and scope updates it. If any row is wrong, nothing is imported."))
    })
}

fn keys_of<T: Keyed>() -> Html {
    html! { <code>{T::ALL.iter().map(|each| each.key()).collect::<Vec<_>>().join(", ")}</code> }
}

fn guide() -> Html {
    let columns = [
        ("key, content", t!("Required.").html()),
        ("kind", keys_of::<Kind>()),
        ("area", keys_of::<MemoryArea>()),
        ("owner", t!("An email address, for a personal entry. Empty for a shared one.").html()),
        ("tags", t!("Separated by commas.").html()),
        ("enabled", html! { <code>"true, false"</code> }),
    ];
    let rows = columns.map(|(name, values)| [html! { <code>{name}</code> }, values]);
    html! {
        <h2 class="mt-2">{t!("What the file holds")}</h2>
        {table(t!("Columns"), [t!("Column"), t!("Values")].map(Column::new), rows)}
        <p class="text-muted">
            {t!("An export has every column, so it makes a good start.")}" "
            {link(t!("Export as CSV"), here().memory_file("csv"))}
        </p>
    }
}

pub async fn import(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let strangers = if visit.form().has("leave_out") { Strangers::LeaveOut } else { Strangers::Refuse };
    let Imported { added, updated, unchanged, left_out, ignored } =
        memory::import(&cx, visit.file("file")?.to_vec(), strangers).await?;
    let counts = msg!(
        "Imported. Added: {added}. Updated: {updated}. Unchanged: {unchanged}.",
        added = added,
        updated = updated,
        unchanged = unchanged
    );
    let mut notes = Vec::new();
    if left_out > 0 {
        notes.push(msg!("Left out, because their owners are not in this tenant: {count}.", count = left_out));
    }
    if !ignored.is_empty() {
        let columns = some_names(ignored.iter().map(String::as_str));
        notes.push(msg!("These columns mean nothing here, and were not read: {columns}.", columns = columns));
    }
    if notes.is_empty() {
        return Ok(Done::to(visit.paths().memory(), counts));
    }
    // What was passed over must not fade away with a toast.
    let report = visit.page(|| {
        page(html! {
            {banner(Tone::Success, say(&counts))}
            {banner(Tone::Warning, each(notes.iter().map(|note| html! { <p>{say(note)}</p> })))}
            <div class="actions">{link_button(t!("See the entries"), here().memory()).primary()}</div>
        })
    });
    report.map(Done::Reply)
}
