//! Dataverse tables that an administrator adds, each as an area of its own.

use plure_domain::{
    area::Endpoint,
    connection::{Target, erp::AddedTable},
    text::Search,
};

use super::{areas::names, dataverse, load, save};
use crate::{connections::frame, prelude::*};

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let status = load(&cx, &visit, Endpoint::Crm).await?;
    let settings = dataverse(Some(&status.connection));
    let present = visit.toolbox().crm_tables(&cx, status.connection.id).await?;
    visit.page(|| {
        let search = Search::new(visit.query.get("q"));
        let others = match &present {
            Err(problem) => banner(Tone::Warning, say(problem)),
            Ok(present) => {
                let is_offered = |(name, label): &&(String, String)| settings.area_of(name).is_none() && search.matches(&[name, label]);
                let page = visit.paging().of(present.iter().filter(is_offered));
                let filters = Form::filters();
                let list = match page.total {
                    0 if search.is_empty() => html! { <p class="text-muted">{t!("Every table is in an area.")}</p> },
                    0 => no_matches(),
                    _ => html! { {table(t!("Other tables"), columns(), page.items.iter().map(|it| offered(it)))}{pager(&page)} },
                };
                html! { {filters.bar(filters.search("q", t!("Search the tables")))}{results(list)} }
            }
        };
        let added = match settings.tables.is_empty() {
            true => html! { <p class="text-muted">{t!("None yet. Add one from the list below.")}</p> },
            false => table(t!("Added tables"), columns(), settings.tables.iter().map(added)),
        };
        let body = html! {
            <section class="stack">
                <div>
                    <h2>{t!("Added tables")}</h2>
                    <p class="hint">
                        {t!("Each is an area of its own, and starts at None in every role.")}" "
                        {link(t!("Give roles a level"), here().scopes_of(Endpoint::Crm))}
                    </p>
                </div>
                {added}
            </section>
            <section class="stack"><h2>{t!("Other tables")}</h2>{others}</section>
        };
        frame(&status, body)
    })
}

fn columns() -> [Column; 3] {
    [Column::new(t!("Table")), Column::new(t!("Logical name")), Column::actions()]
}

fn row(name: &str, label: &str, action: Html) -> [Html; 3] {
    [html! { <span class="name">{label}</span> }, names([name]), action]
}

fn offered((name, label): &(String, String)) -> [Html; 3] {
    let add = button(t!("Add {name}", name = label)).small().only_icon(lu::LuPlus);
    row(name, label, Form::new("add").about(name).wrap(add))
}

fn added(AddedTable { name, label, .. }: &AddedTable) -> [Html; 3] {
    let form = Form::new("remove").about(name);
    let loss =
        t!("Every role and agent loses it at once, and adding it again starts at None. Nothing changes in Dataverse.");
    let dialog = form.dialog(
        t!("Remove the table {name}?", name = label),
        html! { <p>{loss}</p> },
        button(t!("Remove the table")).primary().danger(),
    );
    row(
        name,
        label,
        html! { {button(t!("Remove {name}", name = label)).small().only_icon(lu::LuX).opening(&form)}{dialog} },
    )
}

pub async fn add(cx: OpContext, visit: Visit) -> Result<Done> {
    let connection = load(&cx, &visit, Endpoint::Crm).await?.connection;
    let present = visit.toolbox().crm_tables(&cx, connection.id).await?.map_err(Error::refused)?;
    let (name, label) = present.iter().find(|(name, _)| name == visit.form().get("about")).ok_or(Error::NotFound)?;
    let mut settings = dataverse(Some(&connection));
    settings.tables.push(AddedTable::new(name, label));
    save(&cx, &connection, &connection.revision.to_string(), Target::Dataverse(settings)).await?;
    Ok(Done::here(&visit, msg!("Table added. No role has it yet.")))
}

pub async fn remove(cx: OpContext, visit: Visit) -> Result<Done> {
    let connection = load(&cx, &visit, Endpoint::Crm).await?.connection;
    let mut settings = dataverse(Some(&connection));
    let position = settings.tables.iter().position(|table| table.name == visit.form().get("about"));
    settings.tables.remove(position.ok_or(Error::NotFound)?);
    save(&cx, &connection, &connection.revision.to_string(), Target::Dataverse(settings)).await?;
    Ok(Done::here(&visit, msg!("Table removed.")))
}
