//! The first step of an import: choosing the file.

use plure_service::people::{
    self,
    import::{self, FILE_LIMIT},
};

use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    visit.page(|| {
        let form = Form::new("upload").with_file();
        let hint = t!("CSV or Excel (.xlsx), up to {limit} MB.", limit = FILE_LIMIT / 1_000_000);
        let upload = form.wrap(html! {
            {form.file("file", t!("File"), ".csv,.tsv,.txt,.xlsx").hint(hint)}
            <div class="actions">{button(t!("Preview the import")).primary()}</div>
        });
        let export = link_button(t!("Download the current people"), here().people_file()).icon(lu::LuDownload);
        let body = html! {
            <div class="card">{upload}</div>
            <h2 class="mt-2">{t!("What the file holds")}</h2>
            <p class="text-muted -mt-3">
                {t!("A row for each person, under headers in English or Spanish. Only Email is needed.")}
            </p>
            {columns()}
            <div class="actions">
                {export}<span class="hint">{t!("A file in this format, to edit and import.")}</span>
            </div>
        };
        Page::new(t!("Import people"), body)
            .under(t!("People"), here().people())
            .lead(t!("Invite many people, or change their standings and roles. You first see what each row will do."))
            .narrow()
    })
}

fn columns() -> Html {
    let rows = [
        (t!("Email"), t!("A new address is invited. Someone who is already here is changed.")),
        (t!("Name"), t!("Suggested to a new person. Nobody is renamed.")),
        (
            t!("Standing"),
            t!("Member, Reviewer or Administrator. If empty it stays as it is, or is Member for a new person."),
        ),
        (t!("Roles"), t!("Names, separated by commas. They replace the person's roles: an empty cell leaves none.")),
        (t!("Language"), t!("English or Spanish, for the invitation's mail.")),
    ];
    let row = |(header, meaning): (String, String)| [html! { <span class="name">{header}</span> }, meaning.html()];
    table(t!("What the file holds"), [t!("Header"), t!("Meaning")].map(Column::new), rows.map(row))
}

pub async fn export(cx: OpContext, visit: Visit) -> Result<Reply> {
    let file = people::export(&cx, |message| visit.say(message)).await?;
    Ok(Reply::download("people.csv", "text/csv; charset=utf-8", file))
}

pub async fn upload(cx: OpContext, visit: Visit) -> Result<Done> {
    let id = import::upload(&cx, visit.form().get("file"), visit.file("file")?.to_vec(), visit.language).await?;
    Ok(Done::quietly_to(visit.paths().people_upload(id)))
}
