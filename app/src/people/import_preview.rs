//! The second step of an import: what each row will do, and doing it.

use plure_domain::{message::some_names, policy::Policy};
use plure_service::people::import::{self, Effect, Preview, Step};

use super::terms;
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let only = visit.query.keyed("effect");
    let preview = import::preview(&cx, visit.param("upload")?, only, visit.paging()).await?;
    let policy = cx.policy().await?;
    visit.page(|| {
        let columns = [
            Column::tight(t!("Line")),
            Column::new(t!("Person")),
            Column::new(t!("What happens")),
            Column::new(t!("Standing")),
            Column::new(t!("Roles")),
        ];
        let rows = preview.steps.items.iter().map(|step| row(&policy, step));
        let body = html! {
            <div class="card">{decision(&visit, &preview)}</div>
            {tabs(&visit, &preview, only)}
            {table(t!("Rows"), columns, rows)}
            {pager(&preview.steps)}
        };
        Page::new(t!("Preview of {file}", file = &preview.file_name), body)
            .under(t!("People"), here().people())
            .under(t!("Import people"), here().import_people())
    })
}

fn decision(visit: &Visit, preview: &Preview) -> Html {
    let (invited, changed) = (preview.totals.invited(), preview.totals.of(Effect::Change));
    let summary = [
        (invited > 0).then(|| plural!(invited, "{count} person will be invited.", "{count} people will be invited.")),
        (changed > 0).then(|| plural!(changed, "{count} person will be changed.", "{count} people will be changed.")),
        (invited + changed == 0).then(|| msg!("Everything is already as the file says.")),
    ];
    let summary: Vec<_> = summary.iter().flatten().map(say).collect();
    let administrators = (!preview.new_administrators.is_empty()).then(|| {
        let names = some_names(preview.new_administrators.iter().map(String::as_str));
        banner(Tone::Warning, t!("New administrators, who can do everything in this tenant: {names}", names = names))
    });
    let ignored = (!preview.ignored_columns.is_empty()).then(|| {
        let names = some_names(preview.ignored_columns.iter().map(String::as_str));
        banner(Tone::Warning, t!("These columns are not read: {names}", names = names))
    });
    let no_mail = (invited > 0 && !visit.service().sends_mail()).then(|| {
        banner(Tone::Info, t!("This server sends no mail. After the import, download the links under Invitations."))
    });
    let form = Form::new("confirm");
    form.wrap(html! {
        <div>
            <h2>{summary.join(" ")}</h2>
            <p class="text-muted mt-1">{t!("Nothing is changed yet. People not in the file stay as they are.")}</p>
        </div>
        {administrators}{ignored}{no_mail}
        {form.hidden("digest", &preview.digest)}
        <div class="actions">
            {each((invited + changed > 0).then(|| button(t!("Import")).primary()))}
            {link_button(t!("Choose another file"), here().import_people())}
        </div>
    })
}

fn tabs(visit: &Visit, preview: &Preview, only: Option<Effect>) -> Html {
    let tab = |effect: Option<Effect>, count: usize| {
        let label = effect.map_or_else(|| t!("All rows"), |effect| say(&effect.label()));
        let href = paths::with_query(&visit.path, effect.map(|effect| ("effect", effect.key())));
        (html! { {label}" "{badge(Tone::Neutral, count)} }, href, effect == only)
    };
    let counts = Effect::ALL.iter().map(|effect| (*effect, preview.totals.of(*effect)));
    let all = tab(None, counts.clone().map(|(_, count)| count).sum());
    let some = counts.filter(|(_, count)| *count > 0).map(|(effect, count)| tab(Some(effect), count));
    link_tabs(t!("Rows"), [all].into_iter().chain(some))
}

fn row(policy: &Policy, step: &Step) -> [Html; 5] {
    let tone = match step.effect {
        Effect::Invite | Effect::InviteAgain => Tone::Success,
        Effect::Change => Tone::Info,
        Effect::Nothing => Tone::Neutral,
        Effect::StaysDeactivated => Tone::Warning,
    };
    let (before, after) = (step.before.as_ref().unwrap_or(&step.after), &step.after);
    let was = (before.standing != after.standing).then(|| format!("{} → ", say(&before.standing.label())));
    let marked = |tone, sign: &str, names: Vec<&str>| {
        each(names.into_iter().map(|name| html! { " "{badge(tone, format!("{sign} {name}"))} }))
    };
    let roles = match before.roles == after.roles {
        true => terms::roles_cell(policy, &after.roles),
        false => html! {
            {terms::role_names(policy, before.roles.intersection(&after.roles)).join(", ")}
            {marked(Tone::Success, "+", terms::role_names(policy, after.roles.difference(&before.roles)))}
            {marked(Tone::Danger, "−", terms::role_names(policy, before.roles.difference(&after.roles)))}
        },
    };
    [
        html! { <span class="text-muted">{step.line}</span> },
        html! { <span class="name">{step.email.as_str()}</span><small>{step.name.as_str()}</small> },
        badge(tone, say(&step.effect.label())),
        html! { <span class="text-muted">{was}</span>{terms::standing_badge(after.standing)} },
        roles,
    ]
}

pub async fn confirm(cx: OpContext, visit: Visit) -> Result<Done> {
    let totals = import::confirm(&cx, visit.param("upload")?, visit.form().get("digest")).await?;
    let (invited, changed) = (totals.invited(), totals.of(Effect::Change));
    let list = if invited > 0 { visit.paths().invitations() } else { visit.paths().people() };
    Ok(Done::to(list, msg!("Imported. Invited: {invited}. Changed: {changed}.", invited = invited, changed = changed)))
}
