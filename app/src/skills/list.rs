//! The list of custom skills, and importing one.

use plure_domain::{
    area::Endpoint,
    draft::{DraftState, Subject},
    skill::Skill,
    text::Search,
};
use plure_service::{
    Paging,
    drafts::{Filter, Summary},
    skills::{self, Imported},
};

use crate::{drafts, prelude::*};

/// Enough for several open drafts of every skill on a page.
const DRAFTS_READ: usize = 200;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let policy = cx.policy().await?;
    let (search, endpoint) = (Search::new(visit.query.get("q")), visit.query.keyed::<Endpoint>("endpoint"));
    let passes = |skill: &&Skill| {
        endpoint.is_none_or(|endpoint| skill.endpoint == endpoint) && search.matches(&[&skill.name, &skill.description])
    };
    let page = visit.paging().of(policy.skills().iter().filter(passes));
    let subjects = Some(page.items.iter().map(|skill| Subject::Skill(skill.id)).collect());
    let open = Filter { states: DraftState::OPEN.to_vec(), subjects, ..Filter::default() };
    let open = plure_service::drafts::list(&cx, open, Paging::first(DRAFTS_READ)).await?.items;
    visit.page(|| {
        let (import, may_write) = (Form::new("import").with_file(), cx.is(Standing::Administrator));
        let new_skill = || may_write.then(|| link_button(t!("New skill"), here().new_skill()).icon(lu::LuPlus));
        let list = if policy.skills().is_empty() {
            let text =
                t!("Write down how your company does something, such as closing a month, and agents can read it.");
            empty_state(lu::LuBookOpen, t!("No custom skills yet"), text, each(new_skill()))
        } else {
            let columns = [Column::new(t!("Name")), Column::optional(t!("Endpoint")), Column::new(t!("Status"))];
            let rows = page.items.iter().map(|skill| row(skill, &open));
            let found = if page.total == 0 { no_matches() } else { table(t!("Skills"), columns, rows) };
            html! { {crate::roles::endpoint_filters(t!("Search skills"))}{results(html! { {found}{pager(&page)} })} }
        };
        let importing = may_write.then(|| button(t!("Import")).icon(lu::LuUpload).opening(&import));
        let body = html! { {list}{may_write.then(|| import_panel(&import))} };
        super::page(body)
            .lead(t!("Guidance in Markdown that AI clients read. A skill grants no access."))
            .actions(each(importing.into_iter().chain(new_skill().map(Button::primary))))
    })
}

fn row(skill: &Skill, open_drafts: &[Summary]) -> [Html; 3] {
    let own = open_drafts.iter().filter(|draft| draft.subject == Subject::Skill(skill.id));
    let own = own.map(|draft| {
        html! { <a class="no-underline" href=here().draft(draft.id)>{drafts::state_badge(draft.state)}</a> }
    });
    let status = html! { <div class="flex flex-wrap gap-1">{super::status(skill)}{each(own)}</div> };
    let name = html! {
        <a class="name" href=here().skill(skill.id)>{skill.name.as_str()}</a>
        <small class="line-clamp-2">{skill.description.as_str()}</small>
    };
    [name, html! { <span class="whitespace-nowrap">{say(&skill.endpoint.label())}</span> }, status]
}

fn import_panel(form: &Form) -> Html {
    let fields = html! {
        <p class="text-muted">{t!("The file becomes your draft: of the skill that has its name, or of a new one.")}</p>
        {form.file("file", t!("File"), ".md,.zip,.skill").hint(t!("A SKILL.md, or a zip of its folder."))}
        {form.radios("endpoint", t!("Endpoint"), Endpoint::Bc.key(), options_of::<Endpoint>())}
    };
    form.panel(t!("Import a skill"), fields, button(t!("Import as a draft")).primary())
}

pub async fn import(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let Imported { saved, files_left_out } =
        skills::import(&cx, visit.file("file")?, visit.form().choice("endpoint")?).await?;
    let toast = match files_left_out {
        0 => msg!("Imported as a draft."),
        count => plural!(
            count,
            "Imported as a draft. {count} other file in the zip was left out.",
            "Imported as a draft. {count} other files in the zip were left out."
        ),
    };
    Ok(Done::to(visit.paths().subject(saved.subject), toast))
}
