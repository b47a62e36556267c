//! `Settings` → `API keys`.

use std::collections::BTreeSet;

use plure_domain::api_key::{NAME_LIMIT, Permission};
use plure_service::api::keys::{self, ApiKey, NewKey};

use super::reference_button;
use crate::prelude::*;

const LIFETIMES: [u32; 4] = [7, 30, 90, 365];

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let page = keys::list(&cx, visit.paging()).await?;
    visit.page(|| {
        let form = Form::new("create").guarded();
        let create = || button(t!("New API key")).icon(lu::LuPlus).opening(&form);
        let why = t!("A key lets a script or a pipeline read agents, and with permissions change them.");
        let list = match page.total {
            0 => empty_state(lu::LuKeyRound, t!("No API keys yet"), why, create()),
            _ => html! { {list(&cx, &page.items)}{pager(&page)} },
        };
        let asked = page.items.iter().find(|key| key.id.to_string() == visit.form().get("about"));
        let body = html! { {list}{creating(&cx, &form)}{asked.map(questions)} };
        let page = Page::new(t!("API keys"), body)
            .lead(t!("A key acts for the person who made it, and never exceeds them."))
            .actions(html! { {reference_button()}{create().primary()} });
        if cx.is(Standing::Reviewer) { page.under(t!("Settings"), here().settings()) } else { page }
    })
}

fn list(cx: &OpContext, keys: &[ApiKey]) -> Html {
    let (editing, revoking) = (Form::new("permissions"), Form::new("revoke"));
    let row = |key: &ApiKey| {
        let permissions =
            key.permissions.iter().map(|each| html! { <li title=say(&each.label())><code>{each.key()}</code></li> });
        let step = |label, form: &Form| button(label).small().quiet().sending("about", key.id).submitting(form);
        let edit = cx.is(Standing::Administrator).then(|| step(t!("Permissions"), &editing));
        let owner = if key.owner == cx.user() { t!("You") } else { key.owner_name.clone() };
        [
            html! { <span class="name">{key.name.as_str()}</span><small class="mono">"…"{key.ending.as_str()}</small> },
            owner.html(),
            match key.permissions.is_empty() {
                true => html! { <span class="text-muted">{t!("Read only")}</span> },
                false => html! { <ul class="key-permissions">{each(permissions)}</ul> },
            },
            when_or_never(key.last_used_at),
            if key.expires_at <= cx.now() { badge(Tone::Warning, t!("Expired")) } else { when(key.expires_at) },
            html! { <div class="key-steps">{each(edit)}{step(t!("Revoke"), &revoking).danger()}</div> },
        ]
    };
    let columns = [
        Column::new(t!("Name")),
        Column::optional(t!("Acts for")),
        Column::optional(t!("Permissions")),
        Column::optional(t!("Last used")),
        Column::optional(t!("Expires")),
        Column::actions(),
    ];
    html! {
        {table(t!("API keys"), columns, keys.iter().map(row))}
        {each([editing, revoking].map(|form| form.bare()))}
    }
}

fn permission_boxes(boxes: impl Iterator<Item = Tick>) -> Html {
    html! {
        <fieldset class="field">
            <legend class="label">{t!("Permissions")}</legend>
            <div class="stack gap-2">{each(boxes)}</div>
            <p class="hint">{t!("Any key lists and reads agents, without their instructions.")}</p>
        </fieldset>
    }
}

fn tick(form: &Form, permission: Permission, stored: bool) -> Tick {
    let code = html! { <code>{permission.key()}</code> };
    let hint = match permission {
        Permission::Live => {
            html! { {code}<p>{t!("An administrator's changes are published at once, unless the two-person rule is on.")}</p> }
        }
        _ => code,
    };
    form.tick("permissions", permission.key(), say(&permission.label()), stored).hint(hint)
}

fn creating(cx: &OpContext, form: &Form) -> Html {
    let lifetimes = LIFETIMES.map(|days| (days.to_string(), say(&plural!(days, "{count} day", "{count} days"))));
    let permissions = match cx.is(Standing::Administrator) {
        true => permission_boxes(Permission::ALL.iter().map(|&permission| tick(form, permission, false))),
        false => banner(Tone::Neutral, t!("It will only read. An administrator can add permissions to it afterwards.")),
    };
    let body = html! {
        {form.text("name", t!("Name"), "").limit(NAME_LIMIT).hint(t!("The audit log shows it as the client."))}
        {form.select("days", t!("Expires after"), "90", lifetimes.into())}
        {permissions}
    };
    form.panel(t!("New API key"), body, button(t!("Create the key")).primary())
}

/// A row's button posts its id to show one of these, so that the list needs no dialog per row.
fn questions(key: &ApiKey) -> Html {
    let form = Form::new("permissions").about(key.id);
    let editing = form.typed().is_some().then(|| {
        // Nothing has been typed yet, so the boxes come from a form that was not sent.
        let unsent = Form::new("permissions");
        let boxes = Permission::ALL.iter().map(|each| tick(&unsent, *each, key.permissions.contains(each)));
        let title = t!("Permissions of {name}", name = &key.name);
        form.dialog(title, permission_boxes(boxes), button(t!("Save")).primary().confirming())
    });
    let title = t!("Revoke the key {name}?", name = &key.name);
    let text = t!("Its very next request is refused. This cannot be undone.");
    html! { {editing}{Form::new("revoke").about(key.id).confirmation(title, text, t!("Revoke the key"))} }
}

fn ticked(form: &Fields) -> BTreeSet<Permission> {
    form.all("permissions").iter().filter_map(|key| Permission::from_key(key)).collect()
}

/// Shown in the answer itself, since the key is not stored and a URL would be kept in history.
pub async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    let new = NewKey { name: form.text("name"), days: form.required("days")?, permissions: ticked(form) };
    let key = keys::create(&cx, new).await?;
    let page = visit.page(|| {
        let example = format!("curl -H \"Authorization: Bearer $PLURE_API_KEY\" {}/v1/ai/agents", visit.app.public_url);
        let body = html! {
            {banner(Tone::Warning, t!("It is shown only now. Whoever has it can act as you, so keep it like a password."))}
            <div class="card">
                {copyable("key", t!("API key"), &key)}
                <p class="hint">{t!("Put it in the variable PLURE_API_KEY, and try it:")}</p>
                {snippet(&example)}
            </div>
            <div class="actions">{link_button(t!("Back to the list"), here().api_keys()).primary()}{reference_button()}</div>
        };
        Page::new(t!("Copy your key"), body).under(t!("API keys"), here().api_keys()).narrow()
    });
    page.map(Done::Reply)
}

pub async fn set_permissions(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    if !visit.form().is_confirmed() {
        return Ok(Done::Again);
    }
    keys::set_permissions(&cx, visit.form().about()?, ticked(visit.form())).await?;
    Ok(Done::here(&visit, msg!("Permissions saved.")))
}

pub async fn revoke(cx: OpContext, visit: Visit) -> Result<Done> {
    if !visit.form().is_confirmed() {
        return Ok(Done::Again);
    }
    keys::revoke(&cx, visit.form().about()?).await?;
    Ok(Done::here(&visit, msg!("Key revoked.")))
}
