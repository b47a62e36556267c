//! The `General` tab.

use plure_domain::{
    agent::{
        CATEGORY_LIMIT, Color, DESCRIPTION_LIMIT, DISPLAY_NAME_LIMIT, Definition, INSTRUCTIONS_LIMIT, Icon, KeptLimits,
        NAME_LIMIT, QUICK_PROMPTS_LIMIT,
    },
    system::SystemAgent,
};

use super::{editor::Editor, look, parent};
use crate::{drafts::limits_in_words, prelude::*};

pub const FIELDS: &[&str] = &[
    "name",
    "description",
    "instructions",
    "parent",
    "display_name",
    "category",
    "quick_prompts",
    "model",
    "temperature",
];

pub fn panel(editor: &Editor) -> Html {
    if let Some(system) = &editor.agent.system {
        return overlay(editor, system);
    }
    let (form, opened, now) = (&editor.form, editor.opened, &editor.agent.definition);
    let published = editor.stored.filter(|agent| agent.is_published());
    let renamed = published.filter(|agent| agent.name() != now.name.trim()).map(|agent| rename_warning(agent.name()));
    let name_hint = match published {
        Some(_) => t!(
            "AI clients select the agent by this name. After a rename, those that send the old one will not find it."
        ),
        None => t!("AI clients select the agent by this name."),
    };
    let parent_hint = t!("It can never have more access than its parent. A move takes effect when it is published.");
    html! {
        {form.text("name", t!("Name"), &opened.name).limit(NAME_LIMIT).focused_if_empty().hint(name_hint).live()}
        <div id="renamed" class="empty:hidden" data-live=true>{renamed}</div>
        {form.area("description", t!("Description"), &opened.description, 2).limit(DESCRIPTION_LIMIT)}
        {parent::field(form, editor.policy, editor.agent.id, now.parent, parent_hint)}
        {kept_limits(editor)}
        {instructions(form, t!("Instructions"), opened)}
        {quick_prompts(form, t!("Quick prompts"), opened)}
        {crate::runs::model_fields(form, &editor.policy.runner, opened)}
        <div class="field-row">
            {form.text("display_name", t!("Display name"), &opened.display_name).limit(DISPLAY_NAME_LIMIT)}
            {form.text("category", t!("Category"), &opened.category).limit(CATEGORY_LIMIT)}
        </div>
        <div class="flex flex-wrap gap-4">
            {swatches(form, "icon", t!("Icon"), now.icon, |choice: Icon| html! { <span class="avatar" data-color="gray">{look::picture(choice)}</span> })}
            {swatches(form, "color", t!("Colour"), now.color, |choice: Color| html! { <span class="dot" data-color=choice.key()></span> })}
        </div>
    }
}

pub fn rename_warning(old: &str) -> Html {
    banner(Tone::Warning, t!("AI clients that send the name “{name}” will stop finding this agent.", name = old))
}

fn instructions(form: &Form, label: String, opened: &Definition) -> Html {
    let hint = t!(
        "Context, tone and procedure; never access. Only the active agent's instructions apply, not its ancestors'."
    );
    form.area("instructions", label, &opened.instructions, 7).limit(INSTRUCTIONS_LIMIT).hint(hint).html()
}

fn quick_prompts(form: &Form, label: String, opened: &Definition) -> Html {
    let hint =
        t!("One on each line, up to {limit}. AI clients offer them as starting points.", limit = QUICK_PROMPTS_LIMIT);
    form.area("quick_prompts", label, &opened.quick_prompts.join("\n"), 3).hint(hint).html()
}

fn swatches<T: Keyed>(form: &Form, name: &'static str, legend: String, chosen: T, draw: fn(T) -> Html) -> Html {
    let swatch = |&choice: &T| {
        let label = say(&choice.label());
        html! {
            <label title=label.clone()>
                <input type="radio" name=name value=choice.key() checked={choice == chosen} aria-label=label.clone() />
                {draw(choice)}
            </label>
        }
    };
    html! {
        <fieldset disabled=form.is_read_only()>
            <legend class="label">{legend}</legend><div class="swatches">{each(T::ALL.iter().map(swatch))}</div>
        </fieldset>
    }
}

fn kept_limits(editor: &Editor) -> Option<Html> {
    let entry = |(index, kept): (usize, &KeptLimits)| {
        let label = t!("Drop the limits kept from {name}", name = &kept.from);
        editor.form.tick("drop_kept", index, label, false).hint(limits_in_words(editor.policy, &kept.limits))
    };
    (!editor.opened.kept.is_empty()).then(|| {
        let text =
            t!("This agent was restored or copied away from its ancestors, so it keeps their limits as its own.");
        banner(Tone::Neutral, html! { <p>{text}</p>{each(editor.opened.kept.iter().enumerate().map(entry))} })
    })
}

/// What Plur-e set, apart from what the tenant adds.
fn overlay(editor: &Editor, system: &SystemAgent) -> Html {
    let (form, opened, original) = (&editor.form, editor.opened, &system.definition);
    let rows = [
        (t!("Description"), original.description.clone()),
        (t!("Instructions"), original.instructions.clone()),
        (t!("Limits"), limits_in_words(editor.policy, &original.limits)),
        (t!("Quick prompts"), original.quick_prompts.join("\n")),
    ];
    let rows = rows.into_iter().filter(|(_, text)| !text.is_empty());
    let row = |(label, text)| html! { <div><dt>{label}</dt><dd class="whitespace-pre-wrap">{text}</dd></div> };
    html! {
        {form.hidden("name", &opened.name)}
        {opened.parent.map(|parent| form.hidden("parent", parent))}
        <div class="set-by-us">
            <h2>{icon(lu::LuLock)}" "{t!("Set by Plur-e")}" "{badge(Tone::Neutral, t!("Version {version}", version = system.version))}</h2>
            <dl class="facts">{each(rows.map(row))}</dl>
        </div>
        <div>
            <h2>{t!("Added by your tenant")}</h2>
            <p class="hint">{t!("You can add to it here and narrow it in the other tabs. Your changes survive Plur-e's updates.")}</p>
        </div>
        {instructions(form, t!("Added instructions"), opened)}
        {quick_prompts(form, t!("Added quick prompts"), opened)}
    }
}
