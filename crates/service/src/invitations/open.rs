//! The invitations that wait to be accepted: listing them, sending them again and revoking them.

use std::collections::BTreeSet;

use plure_domain::{
    InvitationId, RoleId,
    audit::Action,
    invitation::{Delivery, VALID_DAYS},
    msg,
    people::Standing,
    policy::Policy,
    text::Search,
};

use super::{Invited, event, first_delivery, of_tenant, send};
use crate::{
    DAY, Paged, Paging,
    files::sheet,
    people::{self, Filter, IDS_PER_STATEMENT},
    store::{invitation, invitation_link, prelude::*},
};

#[derive(Clone, Debug)]
pub struct Invitation {
    pub id: InvitationId,
    pub email: String,
    pub name: String,
    pub standing: Standing,
    pub roles: BTreeSet<RoleId>,
    pub inviter: String,
    pub delivery: Delivery,
    pub expires_at: Millis,
}

fn filtered(cx: &OpContext, filter: &Filter) -> sea_orm::Select<invitation::Entity> {
    of_tenant(cx.tenant().id)
        .filter(store::matches(invitation::Column::Folded, &Search::new(&filter.search)))
        .apply_if(filter.standing, |query, standing| query.filter(invitation::Column::Standing.eq(Key(standing))))
        .apply_if(filter.role, |query, role| query.filter(invitation::Column::Roles.contains(role.to_string())))
}

pub async fn list(cx: &OpContext, filter: &Filter, paging: Paging) -> Result<Paged<Invitation>> {
    let db = cx.read(Standing::Administrator)?;
    let (query, page) = paging.narrow(db, filtered(cx, filter).order_by_asc(invitation::Column::Email)).await?;
    let shown = |row: invitation::Model| Invitation {
        id: row.id,
        email: row.email,
        name: row.name,
        standing: row.standing.0,
        roles: row.roles.0,
        inviter: row.inviter_name,
        delivery: row.delivery.0,
        expires_at: row.expires_at,
    };
    Ok(page.holding(query.all(db).await?.into_iter().map(shown).collect()))
}

/// Those of [`list`], on all of its pages.
pub async fn matching(cx: &OpContext, filter: &Filter) -> Result<BTreeSet<InvitationId>> {
    let ids = filtered(cx, filter).select_only().column(invitation::Column::Id).into_tuple::<InvitationId>();
    Ok(ids.all(cx.read(Standing::Administrator)?).await?.into_iter().collect())
}

/// All of them, by address, or an error.
async fn find(tx: &Transaction, ids: BTreeSet<InvitationId>) -> Result<Vec<invitation::Model>> {
    if ids.is_empty() {
        return Err(Error::refused(msg!("Tick at least one person.")));
    }
    let (ids, mut rows) = (Vec::from_iter(ids), Vec::new());
    for ids in ids.chunks(IDS_PER_STATEMENT) {
        rows.extend(
            of_tenant(tx.tenant.id).filter(invitation::Column::Id.is_in(ids.iter().copied())).all(&tx.db).await?,
        );
    }
    rows.sort_by(|a, b| a.email.cmp(&b.email));
    (rows.len() == ids.len()).then_some(rows).ok_or(Error::NotFound)
}

/// Invites again on the same terms, as the caller. The earlier links stop working.
pub async fn resend(cx: &OpContext, ids: BTreeSet<InvitationId>) -> Result<Vec<Invited>> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (rows, policy) = (find(&tx, ids).await?, tx.policy().await?);
    let renewed = invitation::ActiveModel {
        invited_by: Set(tx.actor.id),
        inviter_name: Set(tx.actor.name.clone()),
        delivery: Set(Key(first_delivery(&tx))),
        expires_at: Set(tx.now + VALID_DAYS * DAY),
        ..Default::default()
    };
    for rows in rows.chunks(IDS_PER_STATEMENT) {
        let ids = || rows.iter().map(|row| row.id);
        let earlier_links = invitation_link::Column::InvitationId.is_in(ids());
        invitation_link::Entity::delete_many().filter(earlier_links).exec(&tx.db).await?;
        let these = invitation::Column::Id.is_in(ids());
        invitation::Entity::update_many().set(renewed.clone()).filter(these).exec(&tx.db).await?;
    }
    for row in &rows {
        tx.record(event(Action::Invited, row).change((), people::terms(Some(&policy), row.standing.0, &row.roles.0)));
    }
    let invited = send(&tx, rows).await?;
    tx.commit().await.map(|()| invited)
}

/// A CSV file of addresses and their links, for passing them on with a mail merge.
pub fn links_file(invited: &[Invited], url_of: impl Fn(&str) -> String) -> Vec<u8> {
    let rows = invited.iter().filter_map(|each| Some([each.email.clone(), url_of(each.token.as_ref()?)]));
    let mut file = sheet::BYTE_ORDER_MARK.to_vec();
    sheet::write_rows(&mut file, [["Email", "Link"].map(str::to_owned)].into_iter().chain(rows));
    file
}

/// Returns how many they were.
pub async fn revoke(cx: &OpContext, ids: BTreeSet<InvitationId>) -> Result<usize> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (rows, policy) = (find(&tx, ids).await?, tx.policy().await?);
    remove(&mut tx, &policy, &rows).await?;
    tx.commit().await.map(|()| rows.len())
}

pub(crate) async fn revoke_where(tx: &mut Transaction, policy: &Policy, which: Condition) -> Result<()> {
    let rows = of_tenant(tx.tenant.id).filter(which).all(&tx.db).await?;
    remove(tx, policy, &rows).await
}

async fn remove(tx: &mut Transaction, policy: &Policy, rows: &[invitation::Model]) -> Result<()> {
    for row in rows {
        let terms = people::terms(Some(policy), row.standing.0, &row.roles.0);
        tx.record(event(Action::InvitationRevoked, row).change(terms, ()));
    }
    for rows in rows.chunks(IDS_PER_STATEMENT) {
        let these = invitation::Column::Id.is_in(rows.iter().map(|row| row.id));
        invitation::Entity::delete_many().filter(these).exec(&tx.db).await?;
    }
    Ok(())
}
