//! The tree of agents. It is flattened and paged, and what is open or closed is in the URL.

use std::collections::{BTreeSet, HashSet};

use plure_domain::{
    AgentId,
    agent::Agent,
    draft::{DraftState, Subject},
    policy::Policy,
    text::Search,
};
use plure_service::{
    Paging,
    drafts::{self, Filter, Summary},
};

use super::{look, strip};
use crate::{drafts::state_badge, prelude::*};

const ROWS: usize = 40;
/// With more agents than this, the tree starts closed.
const OPEN_UP_TO: usize = 60;

struct Row<'a> {
    agent: &'a Agent,
    depth: usize,
    /// A bit for each level: whether a later sibling follows there, so that its line goes on.
    lines: u8,
    is_open: bool,
}

enum Shown {
    /// The agents that are not as they start, open or closed.
    Toggled(BTreeSet<AgentId>),
    /// What matches a search, or one agent's sub-agents, with their ancestors.
    Found(HashSet<AgentId>),
}

impl Shown {
    fn from_query(policy: &Policy, query: &Fields) -> Self {
        let search = Search::new(query.get("q"));
        let under = query.parsed("under").filter(|_| search.is_empty());
        if search.is_empty() && under.is_none() {
            return Self::Toggled(query.get("toggled").split(',').filter_map(|id| id.parse().ok()).collect());
        }
        let wanted = policy.agents_matching(&search).filter(|agent| under.is_none() || agent.parent() == under);
        let chains = wanted.flat_map(|agent| policy.chain(Some(agent.id)).unwrap_or_default());
        Self::Found(chains.map(|agent| agent.id).collect())
    }

    fn add_rows<'a>(&self, policy: &'a Policy, above: Option<(AgentId, usize, u8)>, rows: &mut Vec<Row<'a>>) {
        let (parent, depth, lines) = above.map_or((None, 0, 0), |(id, depth, lines)| (Some(id), depth + 1, lines));
        let is_shown = |agent: &&Agent| !matches!(self, Self::Found(found) if !found.contains(&agent.id));
        let mut siblings = policy.children(parent).filter(is_shown).peekable();
        while let Some(agent) = siblings.next() {
            let lines = lines | u8::from(siblings.peek().is_some()) << depth;
            let is_open = match self {
                Self::Found(_) => true,
                Self::Toggled(toggled) => (policy.agents().len() <= OPEN_UP_TO) != toggled.contains(&agent.id),
            };
            rows.push(Row { agent, depth, lines, is_open });
            if is_open {
                self.add_rows(policy, Some((agent.id, depth, lines)), rows);
            }
        }
    }

    fn toggle(&self, policy: &Policy, row: &Row) -> Html {
        let (id, children) = (row.agent.id, policy.children(Some(row.agent.id)).len());
        let (Self::Toggled(toggled), 1..) = (self, children) else { return html! { <span class="toggle"></span> } };
        let next: Vec<_> = toggled.symmetric_difference(&[id].into()).map(AgentId::to_string).collect();
        let (label, sign) = match row.is_open {
            true => (t!("Collapse {name}", name = row.agent.name()), lu::LuChevronDown),
            false => (t!("Expand {name}", name = row.agent.name()), lu::LuChevronRight),
        };
        let href = visit().url_with("toggled", next.join(","));
        html! { <a class="toggle" id=format!("toggle-{id}") href=href aria-label=label data-in-place=true>{icon(sign)}</a> }
    }
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let policy = cx.policy().await?;
    let (shown, mut rows) = (Shown::from_query(&policy, &visit.query), Vec::new());
    shown.add_rows(&policy, None, &mut rows);
    let page = Paging { size: ROWS, ..visit.paging() }.of(rows);
    let subjects = Some(page.items.iter().map(|row| Subject::Agent(row.agent.id)).collect());
    let filter = Filter { states: DraftState::OPEN.to_vec(), subjects, ..Filter::default() };
    let open_drafts = drafts::list(&cx, filter, Paging::first(4 * ROWS)).await?.items;

    visit.page(|| {
        let form = Form::filters();
        let columns = [
            Column::new(t!("Agent")),
            Column::new(t!("Status")),
            Column::optional(t!("Version")),
            Column::optional(t!("Areas kept")),
        ];
        let rows = page.items.iter().map(|row| cells(&policy, &shown, row, &open_drafts));
        let list = match page.items.first() {
            None => no_matches(),
            Some(first) => html! {
                {continued_from(&policy, first.agent)}
                <div class="tree">{table(t!("AI agents"), columns, rows)}</div>
                <div class="flex flex-wrap items-center justify-between gap-2">{strip::legend()}{pager(&page)}</div>
            },
        };
        let transfer = link_button(t!("Export and import"), here().transfer()).icon(lu::LuArrowDownUp).quiet();
        let actions = cx.is(Standing::Administrator).then(|| {
            let trash = link_button(t!("Trash"), here().trash()).icon(lu::LuTrash2).quiet();
            each([trash, link_button(t!("New AI agent"), here().new_agent(None)).icon(lu::LuPlus).primary()])
        });
        Page::new(t!("AI agents"), html! { {form.bar(form.search("q", t!("Search agents")))}{results(list)} })
            .lead(t!("An agent can only narrow what its user and its ancestors allow."))
            .actions(html! { {transfer}{actions} })
    })
}

/// On a later page, says whose sub-agents the first rows are.
fn continued_from(policy: &Policy, first: &Agent) -> Option<Html> {
    let ancestors: Vec<_> = policy.chain(Some(first.parent()?))?.into_iter().map(Agent::name).collect();
    Some(html! { <p class="hint">{t!("Continued under {names}", names = ancestors.join(" › "))}</p> })
}

fn cells(policy: &Policy, shown: &Shown, row: &Row, open_drafts: &[Summary]) -> [Html; 4] {
    let (agent, children) = (row.agent, policy.children(Some(row.agent.id)).len());
    let line = |level: usize| {
        let shape = match (level == row.depth, row.lines >> level & 1 == 1) {
            (true, true) => "branch",
            (true, false) => "last",
            (false, true) => "through",
            (false, false) => "none",
        };
        html! { <span data-line=shape></span> }
    };
    let parent = agent.parent().and_then(|id| policy.agent(id));
    let hidden_children =
        (children > 0 && !row.is_open).then(|| plural!(children, "{count} sub-agent", "{count} sub-agents"));
    let description = agent.appearance().description.as_str();
    let name = html! {
        <div class="branch">
            {each((1..=row.depth).map(line))}
            {shown.toggle(policy, row)}
            {look::avatar(agent.appearance())}
            <a class="name" href=here().agent(agent.id)>{agent.name()}</a>
            {parent.map(|parent| html! { <span class="sr-only">{t!("under {name}", name = parent.name())}</span> })}
            <span class="about optional">
                {look::origin(agent)}
                {hidden_children.map(|count| badge(Tone::Neutral, say(&count)))}
                <span title=description>{description}</span>
            </span>
        </div>
    };
    let draft = open_drafts.iter().find(|draft| draft.subject == Subject::Agent(agent.id));
    let draft =
        draft.map(|draft| html! { <a class="no-underline" href=here().draft(draft.id)>{state_badge(draft.state)}</a> });
    let version = if agent.version > 0 { format!("v{}", agent.version) } else { "–".to_owned() };
    [
        name,
        html! { <div class="states">{look::status(policy, agent)}{draft}</div> },
        html! { <span class="text-muted">{version}</span> },
        strip::strip(policy, agent),
    ]
}
