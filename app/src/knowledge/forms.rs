//! Writing, uploading and removing entries.

use plure_domain::{
    KnowledgeId,
    knowledge::{Entry, FILE_LIMIT, PAGES_LIMIT, TITLE_LIMIT, TYPED_LIMIT},
};
use plure_service::knowledge::{self, NewEntry};

use crate::prelude::*;

const WRITE: &str = "write";

/// The tab, with the form for this typed entry, or for a `new` one.
pub fn url_for(entry: impl ToString) -> String {
    paths::with_query(&visit().path, [(WRITE, entry.to_string())])
}

/// The typed entry whose form is open.
#[derive(Default)]
pub struct Writing {
    title: String,
    content: String,
}

impl Writing {
    pub async fn load(cx: &OpContext, visit: &Visit, entries: &[Entry]) -> Result<Option<Self>> {
        let Some(id) = visit.query.parsed::<KnowledgeId>(WRITE) else {
            return Ok(visit.query.has(WRITE).then(Self::default));
        };
        let Some(entry) = entries.iter().find(|entry| entry.id == id) else { return Ok(None) };
        let content = knowledge::typed_texts(cx, std::slice::from_ref(entry)).await?.remove(&id);
        Ok(content.map(|content| Self { title: entry.title.clone(), content }))
    }

    pub fn card(&self) -> Html {
        let form = Form::new(WRITE).guarded();
        let hint = t!("The model names this as its source.");
        let fields = html! {
            {form.text("title", t!("Title"), &self.title).limit(TITLE_LIMIT).hint(hint).focused()}
            {form.area("content", t!("Text"), &self.content, 14).limit(TYPED_LIMIT)}
            <div class="actions">
                {button(t!("Save to the draft")).primary()}{link_button(t!("Cancel"), visit().path.clone())}
            </div>
        };
        card(if self.title.is_empty() { t!("New entry") } else { self.title.clone() }, form.wrap(fields))
    }
}

pub async fn write(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let (agent, new) =
        (visit.param("agent")?, NewEntry::typed(visit.form().get("title"), visit.form().get("content"))?);
    match visit.query.parsed(WRITE) {
        Some(old) => knowledge::replace(&cx, agent, old, new).await?,
        None => knowledge::add(&cx, agent, new).await?,
    };
    Ok(Done::to(&visit.path, msg!("Draft saved.")))
}

pub fn upload_card() -> Html {
    let (form, limit) = (Form::new("upload").with_file(), FILE_LIMIT / 1_000_000);
    let hint = t!(
        "Text, Markdown or PDF, up to {limit} MB and {pages} pages. It replaces an earlier file of the same name.",
        limit = limit,
        pages = PAGES_LIMIT
    );
    let fields = html! {
        {form.file("file", t!("File"), ".txt,.md,.markdown,.pdf").hint(hint)}
        <div class="actions">
            {button(t!("Upload")).icon(lu::LuUpload)}
            <progress hidden=true aria-label=t!("Sent so far") data-limit=FILE_LIMIT
                data-too-large=t!("The file is larger than {limit} MB. Split it.", limit = limit)
                data-failed=t!("The upload was interrupted. Try again.")></progress>
            <output class="text-danger"></output>
        </div>
    };
    card(t!("Upload a file"), form.wrap(fields))
}

pub async fn upload(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let posted = visit.clone();
    let read = tokio::task::spawn_blocking(move || NewEntry::file(posted.form().get("file"), posted.file("file")?));
    let new = read.await.map_err(|error| Error::Internal(error.to_string()))??;
    knowledge::add(&cx, visit.param("agent")?, new).await?;
    Ok(Done::here(&visit, msg!("Draft saved.")))
}

pub fn removal_form(entry: &Entry) -> Form {
    Form::new("remove").about(entry.id)
}

pub fn removal(entry: &Entry) -> Html {
    let text = t!("It leaves your draft. The published version and earlier ones keep it.");
    let submit = button(t!("Remove the entry")).primary().danger();
    removal_form(entry).dialog(t!("Remove {name}?", name = &entry.title), html! { <p>{text}</p> }, submit)
}

pub async fn remove(cx: OpContext, visit: Visit) -> Result<Done> {
    knowledge::remove(&cx, visit.param("agent")?, visit.form().about()?).await?;
    Ok(Done::here(&visit, msg!("Draft saved.")))
}
