//! An entry's fields, for adding one and for editing one.

use plure_domain::{
    UserId,
    memory::{CONTENT_LIMIT, Entry, KEY_LIMIT, Kind, Scope, TAGS_LIMIT},
    people::People,
    text::{Search, name_key},
};
use plure_service::memory::{self, Stored};

use crate::prelude::*;

const SUGGESTIONS: usize = 20;

/// `form` is live, so that the hint and the suggested owners follow what is typed.
pub fn fields(form: &Form, people: &People, stored: Option<&Stored>) -> Html {
    let blank = Entry::default();
    let entry = stored.map_or(&blank, |stored| &stored.record.entry);
    let kind = form.typed().and_then(|typed| typed.keyed("kind")).unwrap_or(entry.kind);
    let kind_hint = html! { <span id="kind-meaning" data-live=true>{meaning(kind)}</span> };
    let owner = stored.map(|stored| shown_owner(people, stored)).unwrap_or_default();
    let search = Search::new(form.typed().map_or("", |typed| typed.get("owner")));
    let suggestions = people.matching(&search).take(SUGGESTIONS);
    let suggestions =
        suggestions.map(|person| html! { <option value=person.email.as_str()>{person.name.as_str()}</option> });
    html! {
        {form.text("key", t!("Key"), &entry.key).limit(KEY_LIMIT).hint(t!("A short name, such as a term or a topic."))}
        {form.area("content", t!("Content"), &entry.content, 5).limit(CONTENT_LIMIT)
            .hint(t!("AI models read this. Leave out secrets, business records and customers' personal data."))}
        <div class="field-row">
            {form.select("kind", t!("Kind"), entry.kind.key(), options_of::<Kind>()).hint(kind_hint)}
            {form.select("area", t!("Area"), entry.area.key(), options_of::<plure_domain::memory::MemoryArea>())
                .hint(t!("Where it is recalled."))}
        </div>
        <div class="memory-scope stack">
            {form.segments("scope", t!("Scope"), entry.scope().key(), options_of::<Scope>())}
            <div class="memory-owner">
                {form.text("owner", t!("Owner"), &owner).suggestions("owners").live()
                    .hint(t!("A name or an email address. Only this person's AI clients recall the entry."))}
                <datalist id="owners" data-live=true>{each(suggestions)}</datalist>
            </div>
        </div>
        {form.text("tags", t!("Tags"), &entry.tags.join(", "))
            .hint(t!("Up to {limit}, separated by commas.", limit = TAGS_LIMIT))}
    }
}

fn meaning(kind: Kind) -> String {
    match kind {
        Kind::Fact => t!("Something about your set-up that your systems do not hold."),
        Kind::Glossary => t!("What a term means here."),
        Kind::Preference => t!("How someone likes a thing done."),
        Kind::Correction => t!("A lasting fix to a wrong answer."),
        Kind::Procedure => t!("A few steps particular to this tenant."),
    }
}

/// An owner who was deactivated is no longer among `people`, and goes by name.
fn shown_owner(people: &People, stored: &Stored) -> String {
    let active = stored.record.entry.owner.and_then(|owner| people.get(owner));
    active.map(|person| &person.email).or(stored.owner_name.as_ref()).cloned().unwrap_or_default()
}

fn owner_named(people: &People, typed: &str, stored: Option<&Stored>) -> Result<UserId> {
    let unchanged = stored.filter(|stored| shown_owner(people, stored) == typed);
    if let Some(owner) = unchanged.and_then(|stored| stored.record.entry.owner) {
        return Ok(owner);
    }
    let (search, key) = (Search::new(typed), name_key(typed));
    let mut named = people.matching(&search).filter(|person| person.email == key || name_key(&person.name) == key);
    let problem = match (named.next(), named.next()) {
        (Some(only), None) => return Ok(only.id),
        (Some(_), Some(_)) => msg!("Several people have this name. Enter the email address."),
        (None, _) => msg!("Enter the full name or the email address of someone in this tenant."),
    };
    Err(Error::invalid("owner", problem))
}

async fn read(cx: &OpContext, form: &Fields, stored: Option<&Stored>) -> Result<Entry> {
    cx.require(Standing::Administrator)?;
    let mut entry = Entry {
        key: form.text("key"),
        content: form.text("content"),
        kind: form.choice("kind")?,
        area: form.choice("area")?,
        owner: None,
        tags: vec![form.text("tags")],
        disabled: stored.is_some_and(|stored| stored.record.entry.disabled),
    };
    if form.choice::<Scope>("scope")? == Scope::User {
        match owner_named(&cx.policy().await?.people, form.get("owner").trim(), stored) {
            Err(Error::Invalid(mut problems)) => {
                problems.extend(entry.tidy());
                return Err(problems.into());
            }
            owner => entry.owner = Some(owner?),
        }
    }
    Ok(entry)
}

pub async fn add(cx: OpContext, visit: Visit) -> Result<Done> {
    let entry = read(&cx, visit.form(), None).await?;
    let toast = msg!("“{key}” added.", key = entry.key.trim());
    memory::add(&cx, entry).await?;
    Ok(Done::here(&visit, toast))
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    let stored = memory::get(&cx, visit.param("entry")?).await?;
    let entry = read(&cx, visit.form(), Some(&stored)).await?;
    memory::update(&cx, stored.id, visit.form().seen().parse().unwrap_or_default(), entry).await?;
    Ok(Done::here(&visit, msg!("Entry saved.")))
}
