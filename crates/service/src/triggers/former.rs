//! What becomes of triggers and runs when their people go.

use plure_domain::{UserId, audit::Action, people::Standing, run::Stop};
use sea_orm::ExprTrait;

use super::{event, of_tenant, revise};
use crate::{
    runs,
    store::{
        membership,
        prelude::*,
        run,
        trigger::{self, Column},
    },
};

/// Call it once people have been deactivated, or are administrators no longer.
///
/// Deactivation ends their runs, and for good the triggers that run as them or that they own. Someone who was only
/// demoted leaves their triggers disabled for another administrator to take over. No secret that either saw works.
pub(crate) async fn end_of_former(tx: &mut Transaction) -> Result<()> {
    use membership::Column::{Active, Standing as Stands, TenantId, UserId as Person};
    let people = |which| {
        let found = membership::Entity::find().filter(TenantId.eq(tx.tenant.id)).filter(which);
        found.select_only().column(Person).into_tuple::<UserId>()
    };
    let gone = people(Active.eq(false)).all(&tx.db).await?;
    let administrators = people(Stands.eq(Key(Standing::Administrator)).and(Active.eq(true))).all(&tx.db).await?;
    let living = of_tenant(tx.tenant.id).filter(Column::EndedAt.is_null()).all(&tx.db).await?;
    let (ended, others): (Vec<_>, Vec<_>) =
        living.into_iter().partition(|row| gone.contains(&row.user_id) || gone.contains(&row.owner_id));

    let their_runs = Condition::all().add(run::Column::UserId.is_in(gone));
    let of_ended = Condition::all().add(run::Column::TriggerId.is_in(ended.iter().map(|row| row.id)));
    runs::lock_where(tx, Condition::any().add(their_runs.clone()).add(of_ended.clone())).await?;
    runs::stop_where(tx, their_runs, Stop::PersonGone, "").await?;
    runs::stop_where(tx, of_ended, Stop::TriggerChanged, "").await?;
    let disabled =
        |row| trigger::Model { enabled: false, secret_hash: None, secret_by: None, next_run_at: None, ..row };
    for row in ended {
        tx.record(event(Action::TriggerEnded, &row));
        revise(tx, trigger::Model { ended_at: Some(tx.now), ..disabled(row) }).await?;
    }
    for row in others {
        let is_orphaned = [Some(row.owner_id), row.secret_by].iter().flatten().any(|id| !administrators.contains(id));
        if is_orphaned && (row.enabled || row.secret_hash.is_some()) {
            tx.record(event(Action::TriggerDisabled, &row));
            revise(tx, disabled(row)).await?;
        }
    }
    Ok(())
}
