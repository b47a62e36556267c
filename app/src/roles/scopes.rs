//! `Scopes`: an endpoint's roles against its areas, as one matrix.
//!
//! Each row goes out with the levels that it showed, so a save changes only the cells that were edited.

use leptos::prelude::RenderHtml;
use plure_domain::{
    RoleId,
    area::{Area, Endpoint, Level},
    policy::Policy,
    role::Role,
    text::Search,
};
use plure_service::Paging;

use super::{
    area_groups,
    review::{self, Review, SAVE},
    rows_note,
};
use crate::prelude::*;

const ROWS: usize = 20;
/// The columns that the page showed: a server or a table may be added or removed while it is open.
const COLUMNS: &str = "columns";

/// The roles of a matrix, each with its revision.
fn seen(roles: &[&Role]) -> String {
    roles.iter().map(|role| format!("{}.{}", role.id, role.revision)).collect::<Vec<_>>().join(",")
}

fn parse_seen(form: &Fields) -> impl Iterator<Item = (RoleId, i32)> {
    let pairs = form.seen().split(',').filter_map(|pair| pair.split_once('.'));
    pairs.filter_map(|(id, revision)| Some((id.parse().ok()?, revision.parse().ok()?)))
}

fn shown_field(id: RoleId) -> String {
    format!("shown_{id}")
}

/// The roles with an edited cell: as they are stored now but for those cells, at the revision that was seen.
fn edited(policy: &Policy, form: &Fields) -> Vec<Role> {
    let edit = |(id, revision): (RoleId, i32)| {
        let mut role = Role { revision, ..policy.role(id)?.clone() };
        let levels = form.all(&id.to_string()).iter().zip(form.get(&shown_field(id)).split(','));
        let mut cells = form.get(COLUMNS).split(',').zip(levels).filter(|(_, (is, was))| is != was).peekable();
        cells.peek()?;
        for (area, (level, _)) in cells.filter(|(area, _)| policy.catalog.find_area(area).is_some()) {
            role.definition.levels.insert(area.to_owned(), Level::from_key(level).unwrap_or_default());
        }
        Some(role)
    };
    parse_seen(form).filter_map(edit).collect()
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let (policy, form) = (cx.policy().await?, visit.form());
    // The page is then shown without that row, and with the other edits.
    if parse_seen(form).any(|(id, _)| policy.role(id).is_none() && form.has(&shown_field(id))) {
        return Err(Error::refused(msg!("A role on this page has been deleted. Check the rest, and save again.")));
    }
    review::save(&cx, &visit, edited(&policy, form), msg!("Scopes saved.")).await
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let policy = cx.policy().await?;
    let (endpoint, search) = (visit.query.keyed("endpoint").unwrap_or_default(), Search::new(visit.query.get("q")));
    let of = |endpoint: Endpoint| policy.roles().iter().filter(move |role| role.definition.endpoint == endpoint);
    let page = Paging { size: ROWS, ..visit.paging() }.of(of(endpoint).filter(|role| search.matches(&[role.name()])));
    // A form that comes back keeps its rows, even if a new role has since pushed one to the next page.
    let rows: Vec<_> = match visit.typed(SAVE) {
        Some(typed) => parse_seen(typed).filter_map(|(id, _)| of(endpoint).find(|role| role.id == id)).collect(),
        None => page.items.clone(),
    };
    let typed = visit.typed(SAVE).map(|typed| edited(&policy, typed));
    let review = Review::of(&cx, &visit, typed.clone()).await?;
    visit.page(|| {
        let form = Form::new(SAVE).guarded().read_only(!cx.is(Standing::Administrator));
        let form = if review.is_some() { form.live() } else { form };
        let tab = |&each: &Endpoint| {
            let label = html! { {say(&each.label())}{badge(Tone::Neutral, of(each).count())} };
            (label, here().scopes_of(each), each == endpoint)
        };
        let body = if rows.is_empty() {
            no_rows(endpoint, search.is_empty())
        } else {
            let matrix = matrix(&form, &policy, endpoint, &rows, &typed.unwrap_or_default());
            let editor = html! { {matrix}{pager(&page)} };
            form.wrap(html! { {form.seen(&seen(&rows))}{review::or_editor(review.as_ref(), &form, &policy, editor)} })
        };
        let navigation = review.is_none().then(|| {
            let search = (of(endpoint).count() > ROWS || !search.is_empty()).then(|| search_bar(endpoint));
            html! {
                {link_tabs(t!("Endpoint"), Endpoint::ALL.iter().map(tab))}
                <div class="scopes-bar">{search}{(!rows.is_empty()).then(legend)}</div>
            }
        });
        Page::new(t!("Scopes"), html! { {navigation}{body} }).lead(rows_note())
    })
}

/// Not live: leaving the page asks about unsaved cells, and replacing its rows would not.
fn search_bar(endpoint: Endpoint) -> Html {
    let (visit, label) = (visit(), t!("Search roles"));
    html! {
        <form class="filters" method="get" action=visit.path.clone()>
            <input type="hidden" name="endpoint" value=endpoint.key() />
            <div class="field">
                <input type="search" name="q" value=visit.query.text("q") placeholder=label.clone() aria-label=label />
            </div>
            {button(t!("Search"))}
        </form>
    }
}

fn no_rows(endpoint: Endpoint, has_no_roles: bool) -> Html {
    if !has_no_roles {
        return no_matches();
    }
    let text = t!("Each role for {endpoint} becomes a row here.", endpoint = endpoint.label());
    empty_state(lu::LuGrid3x3, t!("No roles yet"), text, link_button(t!("Go to roles"), here().roles()))
}

fn legend() -> Html {
    let entry =
        |level: &Level| html! { <li><span class="scope" data-level=level.key()></span>{say(&level.label())}</li> };
    html! { <ul class="scopes-legend" aria-hidden="true">{each(Level::ALL.iter().map(entry))}</ul> }
}

fn matrix(form: &Form, policy: &Policy, endpoint: Endpoint, rows: &[&Role], edited: &[Role]) -> Html {
    let (at, groups) = (here(), area_groups(&policy.catalog, endpoint));
    let areas: Vec<_> = policy.catalog.role_areas(endpoint).map(|area| (area, say(&area.label()))).collect();
    // There are hundreds of cells, and only three lists of options.
    let options: Vec<_> = Level::ALL.iter().map(|level| options_with(*level).to_html()).collect();
    let row = |role: &&Role| {
        let (name, typed) = (role.id.to_string(), edited.iter().find(|typed| typed.id == role.id).unwrap_or(role));
        let cell = |(area, label): &(&Area, String)| {
            let (level, label) = (typed.definition.level(area), format!("{}: {label}", role.name()));
            if form.is_read_only() {
                let text = html! { <span class="sr-only">{say(&level.label())}</span> };
                return html! { <td><span class="scope" data-level=level.key() title=label>{text}</span></td> };
            }
            html! {
                <td><span class="scope" data-edited={level != role.definition.level(area)}>
                    <select name=name.as_str() title=label.as_str() aria-label=label.as_str()
                        inner_html={options[level as usize].as_str()}></select>
                </span></td>
            }
        };
        let shown: Vec<_> = areas.iter().map(|(area, _)| role.definition.level(area).key()).collect();
        html! {
            <tr>
                <th scope="row">
                    <a class="name" href=at.role(role.id)>{role.name()}</a>
                    {form.hidden(&shown_field(role.id), shown.join(","))}
                </th>
                {each(areas.iter().map(cell))}
            </tr>
        }
    };
    let heading = |(area, label): &(&Area, String)| {
        let title = t!("Who can write to {area}", area = label);
        html! { <th scope="col"><a href=at.who_can_reach(endpoint, area) title=title>{label.as_str()}</a></th> }
    };
    let columns = groups.iter().map(|(_, areas)| html! { <colgroup span=areas.len()></colgroup> });
    let keys: Vec<_> = areas.iter().map(|(area, _)| &*area.key).collect();
    html! {
        {form.hidden(COLUMNS, keys.join(","))}
        <div class="table scopes" tabindex="0" role="group" aria-label=t!("Scopes")>
            <table aria-label=t!("Scopes")>
                <colgroup></colgroup>{each(columns)}
                <thead><tr><th scope="col">{t!("Role")}</th>{each(areas.iter().map(heading))}</tr></thead>
                <tbody>{each(rows.iter().map(row))}</tbody>
            </table>
        </div>
    }
}

fn options_with(chosen: Level) -> Html {
    let option =
        |&level: &Level| html! { <option value=level.key() selected={level == chosen}>{say(&level.label())}</option> };
    each(Level::ALL.iter().map(option))
}
