//! Removing the entries that no agent, draft or version lists, as after an agent has left the trash.

use std::collections::HashSet;

use plure_domain::{KnowledgeId, TenantId, audit::Action};

use crate::{
    DAY,
    audit::Actor,
    store::{knowledge_entry as row, prelude::*},
};

/// How an entry's id begins in a stored definition. Inside a text its quotes would be escaped.
const MARK: &str = r#""knowledge_id":""#;
/// The tables and columns that hold definitions.
const LISTERS: [(&str, &str); 3] = [("agents", "definition"), ("drafts", "content"), ("versions", "content")];

pub async fn purge_unused(service: &Service) -> Result<()> {
    service.knowledge.forget_idle(service.now());
    let unchecked = row::Column::NeededAt.lte(service.now() - DAY);
    let tenants = row::Entity::find().select_only().column(row::Column::TenantId).distinct().filter(unchecked.clone());
    for tenant in tenants.into_tuple::<TenantId>().all(&service.db.reader).await? {
        let mut tx = Transaction::open(service, tenant, Actor::server()).await?;
        let (listed, own) = (listed(&tx).await?, row::Column::TenantId.eq(tenant));
        let mut unused = row::Entity::find().filter(own.clone()).filter(unchecked.clone()).all(&tx.db).await?;
        unused.retain(|entry| !listed.contains(&entry.knowledge_id));
        for entry in &unused {
            row::Entity::delete_by_id(entry.id).exec(&tx.db).await?;
            tx.record(Event::of_tenant(Action::KnowledgePurged, &tx.tenant).detail("name", &entry.title));
        }
        let checked = row::Entity::update_many().col_expr(row::Column::NeededAt, Expr::value(tx.now));
        checked.filter(own).filter(unchecked.clone()).exec(&tx.db).await?;
        if unused.is_empty() { tx.db.commit().await? } else { tx.commit().await? }
    }
    Ok(())
}

async fn listed(tx: &Transaction) -> Result<HashSet<KnowledgeId>> {
    let mut ids = HashSet::new();
    for (table, column) in LISTERS {
        let query = format!("SELECT {column} FROM {table} WHERE tenant_id = $1 AND {column} LIKE $2");
        for row in tx.db.query_all_raw(sql(&tx.db, &query, [tx.tenant.id.into(), format!("%{MARK}%").into()])).await? {
            let json: String = row.try_get_by_index(0)?;
            ids.extend(json.split(MARK).skip(1).filter_map(|rest| rest.split('"').next()?.parse::<KnowledgeId>().ok()));
        }
    }
    Ok(ids)
}
