//! The grid: a row for each area, skill and tool, and a column for the person, each agent of the chain and the result.

use plure_domain::{
    access::{Explanation, Item, Line, Verdict},
    keyed,
    people::Person,
    policy::Policy,
};

use super::reasons::Reasons;
use crate::{access::level_badge, prelude::*};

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
        let shown: Vec<_> = all.iter().filter(|line| show.includes(line)).collect();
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
        (!all.is_empty())
            .then(|| html! { <h2 class="mt-2">{title}" "<small class="ml-1 font-normal">{count}</small></h2>{grid} })
    };
    html! {
        {table(t!("Areas"), t!("Area"), |item| matches!(item, Item::Area(..)))}
        {table(t!("Custom skills"), t!("Skill"), |item| matches!(item, Item::Skill(_)))}
        {table(t!("Tools"), t!("Tool"), |item| matches!(item, Item::Tool(_)))}
    }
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
