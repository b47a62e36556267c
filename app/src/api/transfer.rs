//! Exporting definitions as files, and the first step of importing them. The plan is the import's review page.

use plure_domain::import::SIZE_LIMIT;
use plure_service::transfer;

use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Reviewer)?;
    visit.page(|| {
        let export = html! {
            <p class="text-muted">{t!("The published agents, skills, roles and knowledge, as files that refer to each other by name and hold no secret.")}</p>
            <div class="actions">
                {link_button(t!("Export everything"), here().definitions_file(None)).icon(lu::LuDownload)}
                <span class="hint">{t!("For one agent and its sub-agents, use the menu on that agent's page.")}</span>
            </div>
        };
        let commands = format!(
            "export PLURE_URL={}\nplure export definitions\nplure plan definitions\nplure apply definitions",
            visit.app.public_url
        );
        let terminal = html! {
            <p class="text-muted">{t!("The same from a terminal or a pipeline, with a key in the variable PLURE_API_KEY.")}</p>
            {snippet(&commands)}
            <div class="actions">{link_button(t!("Manage API keys"), here().api_keys()).icon(lu::LuKeyRound)}</div>
        };
        let body = html! {
            {card(t!("Export"), export)}
            {cx.is(Standing::Administrator).then(importing)}
            {card(t!("Keep them in git"), terminal)}
        };
        Page::new(t!("Export and import"), body)
            .under(t!("AI agents"), here().agents())
            .lead(t!("Move agents from a test tenant to production, or keep them as code."))
            .narrow()
    })
}

fn importing() -> Html {
    let form = Form::new("upload").with_file();
    let hint = t!("A zip of an export, up to {limit} MB, or one agent's YAML file.", limit = SIZE_LIMIT / 1_000_000);
    let fields = html! {
        <p class="text-muted">{t!("You first see the plan, with who gains and loses access. An import creates and changes; it never deletes.")}</p>
        {form.file("file", t!("File"), ".zip,.yaml,.yml").hint(hint)}
        <div class="actions">{button(t!("Plan the import")).primary()}</div>
    };
    card(t!("Import"), form.wrap(fields))
}

pub async fn export(cx: OpContext, visit: Visit) -> Result<Reply> {
    let root = visit.query.optional("agent").map_err(|_| Error::NotFound)?;
    let archive = transfer::export_zip(&cx, root).await?;
    Ok(Reply::download(&format!("{}-definitions.zip", cx.tenant().slug), "application/zip", archive))
}

pub async fn upload(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let draft = transfer::upload(&cx, visit.form().get("file"), visit.file("file")?.to_vec()).await?;
    Ok(Done::quietly_to(visit.paths().draft(draft)))
}
