//! `System agents`: the seven that every tenant has, and the next version of one.

use std::sync::Arc;

use plure_domain::{
    agent::{Definition, skills_field},
    area::{Area, AreaKind, Endpoint},
    platform::SystemEdit,
    system::{SystemAgent, parent_key},
};
use plure_service::{
    StaffContext,
    platform::system_agents::{self, Edit},
};

use super::{
    system_preview::{self, section_names},
    wording,
};
use crate::{agents::avatar, prelude::*};

const PREVIEW: &str = "preview";
const PUBLISH: &str = "publish";

pub async fn list(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let all = system_agents::list(&cx).await?;
    visit.page(|| {
        let row = |agent: &Arc<SystemAgent>| {
            let depth = std::iter::successors(parent_key(&agent.key), |key| parent_key(key)).count();
            let name = super::in_tree(depth, &agent.definition, paths::system_agent(&agent.key));
            let sections = match agent.is_parent() {
                true => html! { <span class="text-muted">{t!("Those of its sub-agents")}</span> },
                false => section_names(&agent.sections()).html(),
            };
            [name, sections, agent.version.html()]
        };
        let columns = [Column::new(t!("Name")), Column::optional(t!("Sections")), Column::tight(t!("Version"))];
        Page::new(t!("System agents"), table(t!("System agents"), columns, all.iter().map(row)))
            .lead(t!("Every tenant has these. A new version reaches them all at once, and keeps their overlays."))
    })
}

fn read(visit: &Visit) -> Result<Edit> {
    let form = visit.form();
    let Definition { description, instructions, quick_prompts, .. } = wording::read(form);
    let sections = form.ticked(&skills_field(Endpoint::Bc))?;
    Ok(Edit {
        key: visit.param("key")?,
        seen: form.seen().parse().unwrap_or_default(),
        content: SystemEdit { description, instructions, quick_prompts, sections },
    })
}

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let key: String = visit.param("key")?;
    let agent = system_agents::list(&cx).await?.into_iter().find(|agent| agent.key == key).ok_or(Error::NotFound)?;
    let preview = match visit.form().intent() {
        PREVIEW | PUBLISH => match system_agents::preview(&cx, read(&visit)?).await {
            // The action met the same problems, and the fields show them.
            Err(Error::Invalid(_)) => None,
            preview => Some(preview?),
        },
        _ => None,
    };
    visit.page(|| {
        let form = Form::new("publish").guarded();
        let step = match &preview {
            None => html! { <div class="actions">{button(t!("Preview")).primary().intent(PREVIEW)}</div> },
            Some(preview) => html! {
                {system_preview::render(preview)}
                {form.hidden("digest", &preview.digest)}
                <div class="actions">
                    {button(t!("Publish version {version}", version = agent.version + 1)).primary().intent(PUBLISH)}
                    {button(t!("Back to editing")).refreshing("main")}
                </div>
            },
        };
        let body = form.wrap(html! {
            {form.seen(&agent.version.to_string())}
            <div class="stack" hidden=preview.is_some()>
                {wording::fields(&form, &agent.definition)}{sections(&form, &agent)}
            </div>
            {step}
        });
        Page::new(agent.definition.name.as_str(), body)
            .under(t!("System agents"), paths::SYSTEM_AGENTS.into())
            .mark(avatar(&agent.definition))
            .status(badge(Tone::Neutral, t!("Version {version}", version = agent.version)))
            .lead(t!("Nothing changes until you have seen the tenants affected, and publish."))
            .narrow()
    })
}

fn sections(form: &Form, agent: &SystemAgent) -> Html {
    let (field, stored) = (skills_field(Endpoint::Bc), agent.sections());
    let tick = |area: &Area| form.tick(&field, &area.key, say(&area.label()), stored.contains(&*area.key));
    let choice = match agent.is_parent() {
        true => html! { <p>{section_names(&stored)}</p><p class="hint">{t!("Those of its sub-agents")}</p> },
        false => html! { <div class="ticks">{each(Area::of_kind(AreaKind::Section).map(tick))}</div> },
    };
    let problems = form.problems(&field);
    html! { <fieldset class="field"><legend class="label">{t!("Sections")}</legend>{choice}{problems}</fieldset> }
}

pub async fn publish(cx: StaffContext, visit: Visit) -> Result<Done> {
    if visit.form().intent() != PUBLISH {
        return system_agents::preview(&cx, read(&visit)?).await.map(|_| Done::Again);
    }
    let version = system_agents::publish(&cx, read(&visit)?, visit.form().get("digest")).await?;
    Ok(Done::to(paths::SYSTEM_AGENTS, msg!("Version {version} is published.", version = version)))
}
