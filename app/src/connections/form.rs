//! Adding a connection, and changing its settings.

use plure_domain::{
    area::Endpoint,
    connection::{Connection, ConnectionDefinition, NAME_LIMIT, WriteMode},
};
use plure_service::connections::{self, SECRET_FIELD};

use super::{erp, frame, kind_name, upstream};
use crate::prelude::*;

fn kind(cx: &OpContext, visit: &Visit) -> Result<Endpoint> {
    cx.require(Standing::Administrator)?;
    Endpoint::from_key(&visit.param::<String>("kind")?).ok_or(Error::NotFound)
}

pub async fn show_new(cx: OpContext, visit: Visit) -> Result<Reply> {
    let kind = kind(&cx, &visit)?;
    visit.page(|| {
        let title = t!("New connection: {kind}", kind = kind_name(kind));
        Page::new(title, form(kind, None)).under(t!("Connections"), here().connections()).narrow()
    })
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let status = connections::get(&cx, visit.param("connection")?).await?;
    visit.page(|| frame(&status, form(status.connection.endpoint(), Some(&status.connection))).narrow())
}

fn form(kind: Endpoint, stored: Option<&Connection>) -> Html {
    let form = Form::new("save").guarded();
    let usual_name = if kind == Endpoint::Mcp { String::new() } else { kind_name(kind) };
    let name = stored.map_or(&*usual_name, Connection::name);
    let writes = stored.map(|stored| stored.definition.writes).unwrap_or_default();
    let writes_hint = t!("A write that waits changes nothing until an administrator approves it under Approvals.");
    let of_kind =
        if kind == Endpoint::Mcp { upstream::fields(&form, stored) } else { erp::fields(&form, kind, stored) };
    let buttons = match stored {
        Some(_) => button(t!("Save")).primary().html(),
        None => each([button(t!("Add the connection")).primary(), link_button(t!("Cancel"), here().connections())]),
    };
    let fields = html! {
        {stored.map(|stored| form.seen(&stored.revision.to_string()))}
        {form.text("name", t!("Name"), name).limit(NAME_LIMIT).focused_if_empty()}
        {of_kind}
        {form.segments("writes", t!("Writes"), writes.key(), options_of::<WriteMode>()).hint(writes_hint)}
        <div class="actions">{buttons}</div>
    };
    form.wrap(fields)
}

/// For a kind's `fields`. It is never filled in for the person, and left empty it keeps what is stored.
pub(super) fn secret_field(form: &Form, label: String, stored: Option<&Connection>) -> Html {
    let hint = match stored.is_some_and(|stored| stored.has_secret) {
        true => t!("One is stored. Leave this empty to keep it, unless you change the address."),
        false => t!("It is stored encrypted, and never shown again."),
    };
    form.password(SECRET_FIELD, label, "new-password").hint(hint).html()
}

fn posted(form: &Fields, kind: Endpoint, stored: Option<&Connection>) -> Result<ConnectionDefinition> {
    let target = if kind == Endpoint::Mcp { upstream::posted(form, stored)? } else { erp::posted(form, kind, stored)? };
    Ok(ConnectionDefinition { name: form.text("name"), writes: form.choice("writes")?, target })
}

pub async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    let definition = posted(visit.form(), kind(&cx, &visit)?, None)?;
    let id = connections::create(&cx, definition, &visit.form().secret(SECRET_FIELD)).await?;
    Ok(Done::to(visit.paths().connection(id), msg!("Connection added. Test it next.")))
}

pub async fn update(cx: OpContext, visit: Visit) -> Result<Done> {
    let (stored, form) = (connections::get(&cx, visit.param("connection")?).await?.connection, visit.form());
    let definition = posted(form, stored.endpoint(), Some(&stored))?;
    connections::update(&cx, stored.id, form.seen(), definition, &form.secret(SECRET_FIELD)).await?;
    Ok(Done::to(visit.paths().connection(stored.id), msg!("Connection saved.")))
}
