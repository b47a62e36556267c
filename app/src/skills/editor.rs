//! One skill: writing it beside its preview, exporting it and deleting it.

use plure_domain::{
    SkillId,
    area::Endpoint,
    draft::{Content, Subject},
    policy::Policy,
    skill::{DESCRIPTION_LIMIT, NAME_LIMIT, Skill, SkillDefinition},
};
use plure_service::{
    drafts::{self as service, Edit, Editing},
    skills,
};

use super::markdown;
use crate::{drafts, prelude::*};

pub const SAVE: &str = "save";
const AGENTS_NAMED: usize = 8;

async fn open(cx: &OpContext, id: SkillId) -> Result<(Editing, SkillDefinition)> {
    let editing = service::open_for_editing(cx, Subject::Skill(id)).await?;
    let definition = editing.content.skill().cloned().ok_or(Error::NotFound)?;
    Ok((editing, definition))
}

pub async fn show_new(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    visit.page(|| {
        let form = Form::new(SAVE).guarded().live();
        let endpoint = form.select("endpoint", t!("Endpoint"), Endpoint::Bc.key(), options_of::<Endpoint>());
        let endpoint = endpoint.hint(t!("It cannot be changed later.")).html();
        let fields = fields(&cx, &form, &SkillDefinition::default(), endpoint);
        Page::new(t!("New skill"), form.wrap(fields)).under(t!("Skills"), here().skills())
    })
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let policy = cx.policy().await?;
    let skill = policy.skill(visit.param("skill")?).ok_or(Error::NotFound)?;
    let (editing, definition) = open(&cx, skill.id).await?;
    visit.page(|| {
        let (at, is_administrator) = (here(), cx.is(Standing::Administrator));
        let is_frozen = editing.mine.as_ref().is_some_and(|draft| !draft.state.is_editable());
        let form = Form::new(SAVE).guarded().live().read_only(is_frozen || !is_administrator);
        let endpoint = form.text("fixed_endpoint", t!("Endpoint"), &say(&skill.endpoint.label())).locked(true).html();
        let body = html! {
            {drafts::notices(&editing, skill.version)}
            {form.wrap(html! { {form.seen(&editing.seen)}{fields(&cx, &form, &definition, endpoint)} })}
        };
        let versions = at.versions(Subject::Skill(skill.id));
        let actions = html! {
            {each((skill.version > 0).then(|| link_button(t!("Versions"), versions).icon(lu::LuHistory)))}
            {link_button(t!("Export"), at.skill_file(skill.id)).icon(lu::LuDownload)}
            {is_administrator.then(|| deletion(skill))}
        };
        Page::new(&skill.name, body)
            .under(t!("Skills"), at.skills())
            .status(super::status(skill))
            .lead(listed_by(&policy, skill))
            .actions(actions)
    })
}

fn listed_by(policy: &Policy, skill: &Skill) -> Html {
    let agents: Vec<_> = policy.users_of_skill(skill).collect();
    if agents.is_empty() {
        return t!("No published agent lists it. Those that inherit their skills have it once it is published.").html();
    }
    let links = agents.iter().take(AGENTS_NAMED).enumerate().map(|(index, agent)| {
        html! { {(index > 0).then_some(", ")}{link(agent.name(), here().agent_tab(agent.id, "skills"))} }
    });
    let more = agents.len().saturating_sub(AGENTS_NAMED);
    html! { {t!("Listed by")}" "{each(links)}" "{(more > 0).then(|| t!("and {count} more", count = more))} }
}

fn fields(cx: &OpContext, form: &Form, skill: &SkillDefinition, endpoint: Html) -> Html {
    let name = form.text("name", t!("Name"), &skill.name).limit(NAME_LIMIT).focused_if_empty();
    let description = form.area("description", t!("Description"), &skill.description, 2).limit(DESCRIPTION_LIMIT);
    let kept = (!skill.extra.is_empty()).then(|| {
        let keys = skill.extra.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        html! { <p class="hint">{t!("Also kept from the imported file, for export: {keys}.", keys = keys)}</p> }
    });
    let buttons = (!form.is_read_only()).then(|| {
        let preview = button(t!("Update the preview")).refreshing("preview").without_scripts();
        drafts::save_bar(cx, preview)
    });
    html! {
        <div class="field-row">
            {name.hint(t!("Lower-case letters, digits and hyphens, such as month-end-close."))}{endpoint}
        </div>
        {description.hint(t!("What it is for, and when to use it. A model chooses a skill by this."))}
        <div class="skill-text">
            {form.area("body", t!("Guidance"), &skill.body, 16).monospace().live()}
            {preview(form.typed().map_or(&skill.body, |typed| typed.get("body")))}
        </div>
        {kept}
        {buttons}
    }
}

fn preview(source: &str) -> Html {
    let text = match source.trim() {
        "" => html! { <p class="text-muted">{t!("Write in Markdown, and it shows here.")}</p> },
        _ => Html::new(markdown::to_html(source)),
    };
    html! {
        <div class="field">
            <h2 id="preview-title">{t!("Preview")}</h2>
            <section id="preview" class="markdown" tabindex="0" aria-labelledby="preview-title" data-live=true>
                {text}
            </section>
        </div>
    }
}

async fn write(cx: &OpContext, visit: &Visit, of: Option<Subject>, rest: SkillDefinition) -> Result<Done> {
    let form = visit.form();
    let (name, description, body) = (form.text("name"), form.text("description"), form.text("body"));
    let edit = Edit {
        of: of.map(|subject| (subject, form.seen().to_owned())),
        content: Content::Skill(SkillDefinition { name, description, body, ..rest }),
        then: drafts::then(form),
    };
    Ok(drafts::after_save(visit, service::save(cx, edit).await?))
}

pub async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    write(&cx, &visit, None, SkillDefinition { endpoint: visit.form().choice("endpoint")?, ..Default::default() }).await
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    let id = visit.param("skill")?;
    let (_, stored) = open(&cx, id).await?;
    write(&cx, &visit, Some(Subject::Skill(id)), stored).await
}

pub async fn export(cx: OpContext, visit: Visit) -> Result<Reply> {
    let file = skills::export(&cx, visit.param("skill")?).await?;
    Ok(Reply::download("SKILL.md", "text/markdown; charset=utf-8", file))
}

fn deletion(skill: &Skill) -> Html {
    let (form, title) = (Form::new("delete"), t!("Delete {name}?", name = &skill.name));
    let text = html! { <p>{t!("Its versions and drafts go with it. This cannot be undone.")}</p> };
    html! {
        {button(t!("Delete")).icon(lu::LuTrash2).danger().opening(&form)}
        {form.dialog(title, text, button(t!("Delete the skill")).primary().danger())}
    }
}

pub async fn delete(cx: OpContext, visit: Visit) -> Result<Done> {
    skills::delete(&cx, visit.param("skill")?).await?;
    Ok(Done::to(visit.paths().skills(), msg!("Skill deleted.")))
}
