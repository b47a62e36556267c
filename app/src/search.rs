//! Finds any agent, skill, role or page: for the command palette, and as a page for those without it.

use plure_domain::text::{Search, fold};
use plure_islands::Destination;

use crate::{prelude::*, sitemap};

const IN_PALETTE: usize = 12;

pub fn screens() -> Vec<Screen> {
    vec![Screen::new("/t/{tenant}/search", show), Screen::new("/t/{tenant}/search.json", for_palette)]
}

/// An exact name first, then names that start with the query, then the rest.
async fn find(cx: &OpContext, visit: &Visit) -> Result<Vec<Destination>> {
    let (at, query) = (visit.paths(), fold(visit.query.get("q").trim()));
    let (search, mut found) = (Search::new(&query), Vec::new());
    let mut offer = |name: &str, kind: &str, path: &dyn Fn() -> String| {
        let folded = fold(name);
        if search.matches_folded(&folded) {
            let rank = (folded != query, !folded.starts_with(&query));
            found.push((rank, Destination { name: name.to_owned(), kind: kind.to_owned(), path: path() }));
        }
    };
    let [page, agent, skill, role] =
        [msg!("Page"), msg!("Agent"), msg!("Skill"), msg!("Role")].map(|kind| visit.say(&kind));
    let groups = sitemap::of_tenant(cx, Default::default()).into_iter();
    let groups = groups.chain(visit.account.iter().flat_map(sitemap::of_account));
    let mut pages: Vec<_> = groups.flat_map(|group| group.entries).map(|entry| (entry.label, entry.path)).collect();
    pages.extend([
        (msg!("Runs"), at.runs()),
        (msg!("Training chat"), at.new_chat()),
        (msg!("API keys"), at.api_keys()),
    ]);
    if cx.is(Standing::Administrator) {
        pages.extend([
            (msg!("New AI agent"), at.new_agent(None)),
            (msg!("New skill"), at.new_skill()),
            (msg!("Trash"), at.trash()),
            (msg!("Invite someone"), at.invite()),
            (msg!("Triggers"), at.triggers()),
            (msg!("Export and import"), at.transfer()),
        ]);
    }
    pages.iter().for_each(|(label, path)| offer(&visit.say(label), &page, &|| path.clone()));
    if cx.is(Standing::Reviewer) && !query.is_empty() {
        let policy = cx.policy().await?;
        policy.agents().for_each(|each| offer(each.name(), &agent, &|| at.agent(each.id)));
        policy.skills().iter().for_each(|each| offer(&each.name, &skill, &|| at.skill(each.id)));
        policy.roles().iter().for_each(|each| offer(each.name(), &role, &|| at.role(each.id)));
    }
    found.sort_by_key(|(rank, _)| *rank);
    Ok(found.into_iter().map(|(_, destination)| destination).collect())
}

async fn for_palette(cx: OpContext, visit: Visit) -> Result<Reply> {
    let mut found = find(&cx, &visit).await?;
    found.truncate(IN_PALETTE);
    Ok(Reply::json(found))
}

async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let found = visit.paging().of(find(&cx, &visit).await?);
    visit.page(|| {
        let form = Form::filters();
        let row = |each: &Destination| {
            [html! { <a class="name" href=each.path.as_str()>{each.name.as_str()}</a> }, each.kind.as_str().html()]
        };
        let list = match found.total {
            0 => no_matches(),
            _ => table(t!("Results"), [t!("Name"), t!("Kind")].map(Column::new), found.items.iter().map(row)),
        };
        let body = html! {
            {form.bar(form.search("q", t!("Go to an agent, skill, role or page")).focused())}
            {results(html! { {list}{pager(&found)} })}
        };
        Page::new(t!("Search"), body).narrow()
    })
}
