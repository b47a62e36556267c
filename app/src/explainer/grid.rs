//! The grid: a row for each area, skill and tool, and a column for the person, each agent of the chain and the result.

use plure_domain::{
    access::{Explanation, Item, Line, Verdict},
    keyed,
    people::Person,
    policy::Policy,
    text::Search,
};
use plure_service::Paging;

use super::reasons::Reasons;
use crate::{access::level_badge, prelude::*};

const TOOLS_ON_A_PAGE: usize = 100;

keyed! {
    pub enum Show {
        Everything = "all" => msg!("Everything"),
        Allowed = "allowed" => msg!("Allowed"),
        Denied = "denied" => msg!("Denied"),
    }
}

impl Show {
    /// An area that can be read and not written is both allowed and denied.
    fn includes(self, line: &Line) -> bool {
        match self {
            Self::Everything => true,
            Self::Allowed => line.result.allows_anything(),
            Self::Denied => line.denial.is_some(),
        }
    }
}

pub fn tables(policy: &Policy, person: &Person, explanation: &Explanation, reasons: &Reasons, show: Show) -> Html {
    let table = |title: String, noun: String, is_of_kind: fn(Item) -> bool| {
        let all: Vec<_> = explanation.lines.iter().filter(|line| is_of_kind(line.item)).collect();
        let allowed = all.iter().filter(|line| line.result.allows_anything()).count();
        let count = t!("{count} of {total} allowed", count = allowed, total = all.len());
        let mut shown: Vec<_> = all.iter().copied().filter(|line| show.includes(line)).collect();
        let is_long = all.len() > TOOLS_ON_A_PAGE && matches!(all[0].item, Item::Tool(_));
        let (search, pages) = is_long.then(|| one_page(&mut shown)).unzip();
        let grid = (!shown.is_empty()).then(|| {
            html! {
                <div class="table explain-grid" tabindex="0" role="group" aria-label=title.as_str()>
                    <table aria-label=title.as_str()>
                        <thead><tr><th scope="col">{noun}</th>{headings(person, explanation)}</tr></thead>
                        <tbody>{each(shown.iter().map(|line| row(policy, explanation, reasons, line)))}</tbody>
                    </table>
                </div>
            }
        });
        let heading = html! { <h2 class="mt-2">{title}" "<small class="ml-1 font-normal">{count}</small></h2> };
        (!all.is_empty()).then(|| html! { {heading}{search}{grid}{pages} })
    };
    html! {
        {table(t!("Areas"), t!("Area"), |item| matches!(item, Item::Area(..)))}
        {table(t!("Custom skills"), t!("Skill"), |item| matches!(item, Item::Skill(_)))}
        {table(t!("Tools"), t!("Tool"), |item| matches!(item, Item::Tool(_)))}
    }
}

/// Leaves in `tools` those that were sought, a page of them. Gives the search box and the pager.
fn one_page(tools: &mut Vec<&Line>) -> (Html, Html) {
    let (visit, label) = (visit(), t!("Search tools"));
    let search = Search::new(visit.query.get("tool"));
    let is_sought = |line: &&Line| matches!(line.item, Item::Tool(tool) if search.matches(&[&tool.name]));
    let page = Paging { size: TOOLS_ON_A_PAGE, ..visit.paging() }.of(tools.iter().copied().filter(is_sought));
    let pages = if page.total == 0 {
        html! { <p class="hint">{t!("No matches")}</p> }
    } else {
        pager(&page)
    };
    *tools = page.items;
    let kept = visit.query.pairs().filter(|(name, _)| !["tool", "page"].contains(name));
    let form = html! {
        <form class="filters" method="get" action=format!("{}#find-tool", visit.path) id="find-tool">
            {each(kept.map(|(name, value)| html! { <input type="hidden" name=name value=value /> }))}
            <div class="field">
                <input type="search" name="tool" value=visit.query.text("tool") placeholder=label.clone() aria-label=label />
            </div>
            {button(t!("Search"))}
        </form>
    };
    (form, pages)
}

fn headings(person: &Person, explanation: &Explanation) -> Html {
    let (at, last) = (here(), explanation.chain.len());
    let heading = |name: Html, part: String| html! { <th scope="col" class="verdict">{name}<small>{part}</small></th> };
    let agents = explanation.chain.iter().zip(1..).map(|(agent, place)| {
        let part = match last - place {
            0 => t!("Agent"),
            1 => t!("Parent"),
            _ => t!("Ancestor"),
        };
        heading(html! { <a class="name" href=at.agent(agent.id)>{agent.name()}</a> }, part)
    });
    html! {
        {heading(html! { <span class="name">{person.name.as_str()}</span> }, t!("Person"))}
        {each(agents)}
        <th scope="col" class="verdict result"><span class="name">{t!("Result")}</span></th>
        <th scope="col" class="why">{t!("Why not")}</th>
    }
}

fn row(policy: &Policy, explanation: &Explanation, reasons: &Reasons, line: &Line) -> Html {
    let name = match line.item {
        Item::Area(area, _) => {
            html! { <a class="name" href=here().who_can_reach(reasons.endpoint, area)>{say(&area.label())}</a> }
        }
        Item::Tool(tool) => html! { <code title=say(&tool.summary)>{tool.name.as_str()}</code> },
        Item::Skill(id) => {
            html! { <a class="name" href=here().skill(id)>{policy.skill(id).map(|skill| skill.name.as_str())}</a> }
        }
    };
    let at_fault = line.denial.and_then(|denial| explanation.column_of(denial.source));
    let cell = |(column, given): (usize, &Verdict)| {
        html! { <td class="verdict" data-at-fault={at_fault == Some(column)}>{verdict(*given)}</td> }
    };
    // A refused call in the audit log links to its tool's row.
    let anchor = if let Item::Tool(tool) = line.item { Some(tool.name.as_str()) } else { None };
    html! {
        <tr id=anchor>
            <th scope="row">{name}</th>
            {each(line.by_level.iter().enumerate().map(cell))}
            <td class="verdict result">{verdict(line.result)}</td>
            <td class="why">{line.denial.map(|denial| reasons.of(denial, line.item))}</td>
        </tr>
    }
}

fn verdict(verdict: Verdict) -> Html {
    match verdict {
        Verdict::Level(level) => level_badge(level),
        Verdict::Allowed(true) => html! { <span class="level" data-level="write">{t!("Yes")}</span> },
        Verdict::Allowed(false) => html! { <span class="level">{t!("No")}</span> },
    }
}
