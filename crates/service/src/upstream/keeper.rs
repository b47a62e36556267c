//! The tokens of one sign-in, for the code that calls out.

use plure_domain::{
    ConnectionId, UserId,
    connection::{Connection, upstream::Auth},
    people::Standing,
};
use secrecy::SecretString;
use uuid::Uuid;

use super::sign_ins::{self, EVERYONE};
use crate::{
    MINUTE,
    calls::CallContext,
    store::{
        prelude::*,
        server_sign_in::{ActiveModel, Column, Entity},
    },
};

/// Longer than a renewal may take.
const LEASE: Millis = MINUTE;

#[derive(Clone)]
pub struct Keeper {
    service: Service,
    connection: ConnectionId,
    recipient: String,
    holder: UserId,
    /// While it stays the same, nobody has signed in or out. `None` where that is not known.
    pub stamp: Option<i64>,
}

pub struct Held {
    pub tokens: SecretString,
    id: Uuid,
    renewals: i64,
}

pub enum Renewal {
    Done(SecretString),
    /// The server will not renew them, now or later.
    Ended,
    Failed,
}

fn is_personal(connection: &Connection) -> bool {
    connection.mcp().is_some_and(|settings| settings.auth == Auth::PersonalOAuth)
}

impl Keeper {
    fn new(service: &Service, connection: &Connection, holder: UserId, stamp: Option<i64>) -> Self {
        let recipient = connection.definition.target.recipient();
        Self { service: service.clone(), connection: connection.id, recipient, holder, stamp }
    }

    /// The caller's own, or the shared one.
    pub fn of_call(call: &CallContext, connection: &Connection) -> Self {
        let holder = if is_personal(connection) { call.person().id } else { EVERYONE };
        Self::new(&call.op().service, connection, holder, Some(call.op().policy_revision()))
    }

    /// The one with which the tools are read. Where each person has their own, it is that of the administrator who
    /// signed in first, so that the list does not change with the reader.
    pub async fn of_readings(service: &Service, connection: &Connection) -> Result<Self> {
        let query = "SELECT s.holder_id FROM server_sign_ins s JOIN connections c ON c.id = s.connection_id \
            JOIN memberships m ON m.tenant_id = c.tenant_id AND m.user_id = s.holder_id \
            WHERE c.id = $1 AND m.active AND m.standing = $2 ORDER BY s.made_at LIMIT 1";
        let (db, values) = (&service.db.reader, [connection.id.into(), Key(Standing::Administrator).into()]);
        let first = if is_personal(connection) { db.query_one_raw(sql(db, query, values)).await? } else { None };
        let holder = first.map(|row| row.try_get_by_index(0)).transpose()?.unwrap_or(EVERYONE);
        Ok(Self::new(service, connection, holder, None))
    }

    pub async fn held(&self) -> Result<Option<Held>> {
        let own = Entity::find().filter(sign_ins::of(self.connection, self.holder));
        let Some(row) = own.filter(Column::Recipient.eq(&self.recipient)).one(&self.service.db.reader).await? else {
            return Ok(None);
        };
        Ok(Some(Held { tokens: self.service.vault.open(&row.tokens_sealed)?, id: row.id, renewals: row.renewals }))
    }

    /// False if another replica is renewing these tokens, or has.
    pub async fn claim_renewal(&self, held: &Held) -> Result<bool> {
        let now = self.service.now();
        let lease = Entity::update_many().col_expr(Column::RenewingUntil, Expr::value(now + LEASE));
        let lease = lease.filter(unchanged(held)).filter(Column::RenewingUntil.lte(now));
        Ok(lease.exec(&self.service.db.writer).await?.rows_affected == 1)
    }

    pub async fn conclude(&self, held: &Held, renewal: Renewal) -> Result<()> {
        let (db, mut changes) = (&self.service.db.writer, ActiveModel { renewing_until: Set(0), ..Default::default() });
        match renewal {
            Renewal::Ended => return Ok(Entity::delete_many().filter(unchanged(held)).exec(db).await.map(drop)?),
            Renewal::Failed => {}
            Renewal::Done(tokens) => {
                (changes.tokens_sealed, changes.renewals) =
                    (Set(self.service.vault.seal(&tokens)), Set(held.renewals + 1));
            }
        }
        Entity::update_many().set(changes).filter(unchanged(held)).exec(db).await?;
        Ok(())
    }
}

fn unchanged(held: &Held) -> Condition {
    Condition::all().add(Column::Id.eq(held.id)).add(Column::Renewals.eq(held.renewals))
}
