//! What stands behind each of a connection's areas.

use plure_domain::{
    area::{Area, AreaKind},
    connection::{
        Connection, Target,
        erp::{BusinessCentralSettings, DataverseSettings},
    },
    erp::{EntitySet, STANDARD_TABLES},
};

use crate::prelude::*;

pub fn panel(connection: &Connection) -> Html {
    let (title, lead, table) = match &connection.definition.target {
        Target::BusinessCentral(settings) => (
            t!("Sections"),
            t!("Each has a tool that reads and a tool that writes. Attachments and dimensions go with their record."),
            sections(settings, &here().connection_warehouse(connection.id)),
        ),
        Target::Dataverse(settings) => {
            (t!("Areas"), t!("No tool reaches a table that is in none of these."), table_groups(settings))
        }
        Target::Mcp(_) => return nothing(),
    };
    let scopes = link(t!("See which roles reach them"), here().scopes_of(connection.endpoint()));
    html! { <section class="stack"><div><h2>{title}</h2><p class="hint">{lead}" "{scopes}</p></div>{table}</section> }
}

fn name(text: String) -> Html {
    html! { <span class="name md:whitespace-nowrap">{text}</span> }
}

pub fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> Html {
    html! { <span class="mono text-muted">{names.into_iter().collect::<Vec<_>>().join(", ")}</span> }
}

fn sections(settings: &BusinessCentralSettings, warehouse: &str) -> Html {
    let row = |section: &Area| {
        let standard = EntitySet::of_section(&section.key).map(|set| set.table.name.as_str());
        let sets: Vec<_> = standard.chain(settings.mapped_to(&section.key).map(|it| it.set.as_str())).collect();
        let behind = match sets.is_empty() {
            false => names(sets),
            true => html! {
                {badge(Tone::Warning, t!("No tools"))}" "
                {t!("Business Central's standard API has nothing for this section.")}" "
                {link(t!("Map your own entity sets"), warehouse)}
            },
        };
        [name(say(&section.label())), behind]
    };
    let columns = [Column::new(t!("Section")), Column::new(t!("Entity sets"))];
    table(t!("Sections"), columns, Area::of_kind(AreaKind::Section).map(row))
}

fn table_groups(settings: &DataverseSettings) -> Html {
    let standard = Area::of_kind(AreaKind::Tables).map(|area| {
        let tables = STANDARD_TABLES.iter().filter(|table| table.area == area.key).map(|table| table.name);
        [name(say(&area.label())), names(tables)]
    });
    let added = settings.tables.iter().map(|table| [name(table.label.clone()), names([table.name.as_str()])]);
    table(t!("Areas"), [Column::new(t!("Area")), Column::new(t!("Tables"))], standard.chain(added))
}
