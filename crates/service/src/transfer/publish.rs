//! Publishing a change set, inside its draft's transaction. Each part gets the version and audit row of its own.

use plure_domain::{
    audit::Action,
    draft::{Content, Subject},
    import::ChangeSet,
};

use crate::{
    agents, drafts, roles, skills,
    store::{agent, draft, prelude::*, version},
    versions,
};

pub async fn install(tx: &mut Transaction, draft: &draft::Model, set: &ChangeSet) -> Result<()> {
    let (mut new_roles, mut new_skills, mut new_agents) = (Vec::new(), Vec::new(), Vec::new());
    for change in &set.roles {
        let role = change.role();
        let action = if change.base.is_some() { Action::RoleChanged } else { Action::RoleCreated };
        tx.record(roles::event(action, &role).detail("draft", draft.id).change(&change.before, &change.after));
        match change.base {
            Some(_) => drop(roles::row(tx, &role).into_active_model().reset_all().update(&tx.db).await?),
            None => new_roles.push(roles::row(tx, &role)),
        }
    }

    let mut published = Vec::new();
    for change in &set.skills {
        new_skills.extend(change.base.is_none().then(|| skills::row(tx, change.id, &change.after, 1)));
        let before = change.before.clone().map(Content::Skill);
        published.push((Subject::Skill(change.id), change.base, before, Content::Skill(change.after.clone())));
    }
    for change in &set.agents {
        let row = || agent::Model {
            version: 1,
            created_by: Some(draft.author_id),
            ..agents::new_row(tx, change.id, change.after.clone())
        };
        new_agents.extend(change.base.is_none().then(row));
        let before = change.before.clone().map(Content::from);
        published.push((Subject::Agent(change.id), change.base, before, change.after.clone().into()));
    }

    let mut rows = Vec::new();
    for (subject, base, before, content) in published {
        let number = base.unwrap_or(0) + 1;
        if base.is_some() {
            drafts::install(tx, subject, &content, number).await?;
        }
        let event = Event::of_subject(Action::Published, subject, content.name()).detail("draft", draft.id);
        tx.record(event.detail("version", number).change(before, &content));
        let row = versions::row(tx, subject, number, content)?;
        rows.push(version::Model { draft_id: Some(draft.id), author_id: draft.author_id, ..row });
    }
    tx.changes_roles();
    tx.changes_agents(set.agents.iter().map(|change| change.id));
    insert_all(&tx.db, new_roles).await?;
    insert_all(&tx.db, new_skills).await?;
    insert_all(&tx.db, new_agents).await?;
    insert_all(&tx.db, rows).await
}
