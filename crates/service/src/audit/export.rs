//! A chain as a file, oldest row first. It is made a batch at a time, as fast as its reader takes it.

use futures_util::{Stream, StreamExt, stream};
use plure_domain::{AgentId, TenantId, UserId};
use serde::Serialize;
use uuid::Uuid;

use super::{Filter, Log, chain, index::Direction, list::parse_details};
use crate::{
    files::sheet,
    store::{audit_row, prelude::*},
};

const BATCH_ROWS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    JsonLines,
    Csv,
}

/// In the order in which the hash covers them.
#[derive(Serialize)]
struct Line {
    tenant_id: TenantId,
    seq: i64,
    at: Millis,
    actor_id: Option<UserId>,
    actor_name: String,
    by_staff: bool,
    action: String,
    outcome: String,
    object_kind: String,
    object_id: Option<Uuid>,
    object_name: String,
    agent_id: Option<AgentId>,
    client: Option<String>,
    details: serde_json::Value,
    hash: String,
}

#[rustfmt::skip]
const CSV_HEADER: [&str; 14] = [
    "seq", "time", "actor_id", "actor_name", "by_staff", "action", "outcome", "object_kind", "object_id", "object_name",
    "agent_id", "client", "details", "hash",
];

fn json_line(file: &mut Vec<u8>, row: audit_row::Model) {
    let line = Line {
        tenant_id: row.tenant_id,
        seq: row.seq,
        at: row.at,
        actor_id: row.actor_id,
        actor_name: row.actor_name,
        by_staff: row.by_staff,
        action: row.action,
        outcome: row.outcome,
        object_kind: row.object_kind,
        object_id: row.object_id,
        object_name: row.object_name,
        agent_id: row.agent_id,
        client: row.client,
        details: parse_details(&row.details),
        hash: row.hash,
    };
    serde_json::to_writer(&mut *file, &line).expect("text and numbers can be written as JSON");
    file.push(b'\n');
}

fn csv_cells(row: audit_row::Model) -> [String; CSV_HEADER.len()] {
    fn or_empty(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    [
        row.seq.to_string(),
        sheet::time(row.at),
        or_empty(row.actor_id),
        row.actor_name,
        row.by_staff.to_string(),
        row.action,
        row.outcome,
        row.object_kind,
        or_empty(row.object_id),
        row.object_name,
        or_empty(row.agent_id),
        or_empty(row.client),
        row.details,
        row.hash,
    ]
}

impl Log {
    /// The rows that pass `filter` now. No connection is held between batches, so a slow reader keeps none.
    pub async fn export(
        self,
        filter: Filter,
        format: Format,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + Send + 'static> {
        let (first, last) = self.range(&filter).await?.into_inner();
        let mut header = Vec::new();
        if format == Format::Csv {
            header.extend(sheet::BYTE_ORDER_MARK);
            sheet::write_rows(&mut header, [CSV_HEADER]);
        }
        let batches = stream::try_unfold((self, filter, first), move |(log, filter, next)| async move {
            let rows = log.matching(&filter, next..=last, Direction::Newer, BATCH_ROWS).await?;
            if next <= last && chain::head(&log.service.db.reader, log.tenant).await?.pruned_seq >= next {
                return Err(Error::internal("retention overtook an export of the audit log, which would have a gap"));
            }
            let Some(next) = rows.last().map(|row| row.seq + 1) else { return Ok(None) };
            let mut file = Vec::new();
            match format {
                Format::JsonLines => rows.into_iter().for_each(|row| json_line(&mut file, row)),
                Format::Csv => sheet::write_rows(&mut file, rows.into_iter().map(csv_cells)),
            }
            Ok(Some((file, (log, filter, next))))
        });
        Ok(stream::iter([Ok(header)]).chain(batches))
    }
}
