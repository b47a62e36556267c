//! Mapping the entity sets of a customer's own API to the warehouse sections.

use std::collections::{BTreeMap, BTreeSet};

use plure_domain::{
    area::{Area, Endpoint},
    connection::{Connection, Target, erp::MappedSet},
    erp::WAREHOUSE_SECTIONS,
    odata::Table,
};

use super::{areas::names, business_central, load, save};
use crate::{connections::frame, prelude::*};

/// Before an entity set's name, in the name of its field.
const SECTION_OF: &str = "set_";

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let status = load(&cx, &visit, Endpoint::Bc).await?;
    let (connection, mapped) = (&status.connection, business_central(Some(&status.connection)).mapped);
    let in_use: BTreeSet<_> = mapped.iter().map(|each| each.api.as_str()).collect();
    let typed = visit.query.get("api").trim().trim_matches('/');
    let api = Some(typed).filter(|typed| !typed.is_empty()).or(in_use.first().copied());
    let found = match api {
        Some(api) => Some((api, visit.toolbox().own_api(&cx, connection.id, api).await?)),
        None => None,
    };
    visit.page(|| {
        let choice = Form::filters();
        let field = choice.text("api", t!("Publisher, group and version"), api.unwrap_or_default()).monospace();
        let field = field.placeholder("contoso/warehouse/v1.0".to_owned());
        let other = |other: &&str| html! { " "{link(other.to_string(), visit.url_with("api", other))} };
        let others: Vec<_> = in_use.iter().filter(|other| Some(**other) != api).map(other).collect();
        let sets = match &found {
            None => empty_state(
                lu::LuWarehouse,
                t!("No API is mapped yet"),
                t!("The API's address ends in /api/publisher/group/version. Whoever wrote the extension can tell you."),
                nothing(),
            ),
            Some((api, sets)) => {
                // What is mapped stays in the list even when it cannot be read, so that it can be taken off.
                let own = mapped.iter().filter(|each| each.api == *api);
                let mut rows: BTreeMap<_, _> = own.map(|each| (each.set.as_str(), (each.section.as_str(), None))).collect();
                for (name, table) in sets.iter().flat_map(|sets| sets.iter()) {
                    rows.entry(name.as_str()).or_default().1 = Some(&**table);
                }
                let problem = sets.as_ref().err().map(say).or_else(|| rows.is_empty().then(|| t!("This API has no entity sets.")));
                html! {
                    {problem.map(|problem| banner(Tone::Warning, problem))}
                    {(!rows.is_empty()).then(|| mapping(connection, api, &rows))}
                }
            }
        };
        let body = html! {
            <p class="text-muted">{t!("The standard API has no warehouse receipts, shipments, put-aways, picks, movements or counts. If an extension publishes them as an API, give each of its entity sets a section here.")}</p>
            {choice.wrap_as("filters", html! { <div class="w-80 max-w-full">{field}</div>{button(t!("List its entity sets"))} })}
            {(!others.is_empty()).then(|| html! { <p class="hint">{t!("Also mapped:")}{each(others)}</p> })}
            {results(sets)}
        };
        frame(&status, body)
    })
}

fn mapping(connection: &Connection, api: &str, rows: &BTreeMap<&str, (&str, Option<&Table>)>) -> Html {
    let form = Form::new("map").guarded();
    let sections =
        WAREHOUSE_SECTIONS.into_iter().filter_map(Area::find).map(|it| (it.key.to_string(), say(&it.label())));
    let options = any_or(t!("Not offered"), sections);
    let row = |(&set, &(section, table)): (&&str, &(&str, Option<&Table>))| {
        let allows = match table {
            None => badge(Tone::Warning, t!("Not found")),
            Some(table) => html! {
                {if table.writes.is_empty() { t!("Reading") } else { t!("Reading and writing") }}
                {(!table.actions.is_empty()).then_some(" · ")}
                {names(table.actions.iter().map(|action| action.name.as_str()))}
            },
        };
        let label = t!("Section of {name}", name = set);
        let section = form.select(&format!("{SECTION_OF}{set}"), label, section, options.clone()).hidden_label();
        [html! { <span class="mono">{set}</span> }, allows, section.html()]
    };
    let columns = [Column::new(t!("Entity set")), Column::optional(t!("Allows")), Column::new(t!("Section"))];
    form.wrap(html! {
        {form.seen(&connection.revision.to_string())}
        {form.hidden("api", api)}
        {table(t!("Entity sets"), columns, rows.iter().map(row))}
        <p class="hint">{t!("Every role and agent that has a section gets its entity sets at once. Map a document's lines together with it.")}</p>
        <div class="actions">{button(t!("Save the mapping")).primary()}</div>
    })
}

pub async fn map(cx: OpContext, visit: Visit) -> Result<Done> {
    let (connection, form) = (load(&cx, &visit, Endpoint::Bc).await?.connection, visit.form());
    let (mut settings, api) = (business_central(Some(&connection)), form.text("api"));
    let chosen = form.pairs().filter(|(_, section)| !section.is_empty()).filter_map(|(name, section)| {
        Some(MappedSet {
            api: api.clone(),
            set: name.strip_prefix(SECTION_OF)?.to_owned(),
            section: section.to_owned(),
        })
    });
    settings.mapped.retain(|each| each.api != api);
    settings.mapped.extend(chosen);
    save(&cx, &connection, form.seen(), Target::BusinessCentral(settings)).await?;
    Ok(Done::here(&visit, msg!("Mapping saved.")))
}
