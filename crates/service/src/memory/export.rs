//! All of a tenant's memory as a file. It holds no ids: an owner is named by email, so that any tenant can import it.

use std::collections::HashMap;

use plure_domain::{
    Keyed, UserId,
    memory::{Kind, MemoryArea, Scope, Source},
    people::Standing,
};
use serde::Serialize;

use super::{fields::Field, live};
use crate::{
    files::sheet,
    store::{memory_entry, prelude::*, user},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Csv,
}

#[derive(Serialize)]
struct File {
    entries: Vec<Exported>,
}

/// In the order of [`Field::ALL`].
#[derive(Serialize)]
struct Exported {
    key: String,
    content: String,
    kind: Kind,
    area: MemoryArea,
    scope: Scope,
    owner: Option<String>,
    tags: Vec<String>,
    enabled: bool,
    source: Source,
    use_count: i64,
    last_used: Option<String>,
}

impl Exported {
    fn cells(self) -> [String; Field::ALL.len()] {
        [
            self.key,
            self.content,
            self.kind.key().to_owned(),
            self.area.key().to_owned(),
            self.scope.key().to_owned(),
            self.owner.unwrap_or_default(),
            self.tags.join(", "),
            self.enabled.to_string(),
            self.source.key().to_owned(),
            self.use_count.to_string(),
            self.last_used.unwrap_or_default(),
        ]
    }
}

pub async fn export(cx: &OpContext, format: Format) -> Result<Vec<u8>> {
    let db = cx.read(Standing::Administrator)?;
    let rows = live(cx.tenant().id).all(db).await?;
    let owners = user::Entity::find().filter(user::Column::Id.is_in(rows.iter().filter_map(|row| row.owner_id)));
    let emails: HashMap<UserId, _> = owners.all(db).await?.into_iter().map(|user| (user.id, user.email)).collect();
    let exported = |row: memory_entry::Model| Exported {
        scope: row.entry().scope(),
        key: row.key,
        content: row.content,
        kind: row.kind.0,
        area: row.area.0,
        owner: row.owner_id.and_then(|owner| emails.get(&owner).cloned()),
        tags: row.tags.0,
        enabled: !row.disabled,
        source: row.source.0,
        use_count: row.use_count,
        last_used: row.last_used_at.map(sheet::time),
    };
    let mut entries: Vec<_> = rows.into_iter().map(exported).collect();
    entries.sort_by_cached_key(|entry| (entry.key.to_lowercase(), entry.area, entry.owner.clone()));
    match format {
        Format::Json => serde_json::to_vec_pretty(&File { entries }).map_err(Error::internal),
        Format::Csv => {
            let mut file = sheet::BYTE_ORDER_MARK.to_vec();
            sheet::write_rows(&mut file, [Field::ALL.map(Field::name)]);
            sheet::write_rows(&mut file, entries.into_iter().map(Exported::cells));
            Ok(file)
        }
    }
}
