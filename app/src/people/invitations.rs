//! The invitations that have not been accepted: sending them again, and revoking them.

use plure_domain::{invitation::Delivery, policy::Policy};
use plure_service::{
    Paged,
    invitations::{self, Invitation},
    people,
};

use super::{
    filter, invite, overview,
    selection::{self, CHOSEN, Question},
    terms,
};
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let found = invitations::list(&cx, &filter(&visit), visit.paging()).await?;
    let (counts, policy) = (people::counts(&cx).await?, cx.policy().await?);
    visit.page(|| {
        if counts.invited == 0 {
            let text = t!("An invitation waits here until it is accepted. Invite one person, or import many.");
            let next_step = link_button(t!("Invite someone"), here().invite());
            return overview::page(counts, empty_state(lu::LuMailPlus, t!("No open invitations"), text, next_step));
        }
        let ask = |_: &Form, count| {
            let title = plural!(count, "Revoke {count} invitation?", "Revoke {count} invitations?");
            Question::destructive(title, t!("A revoked invitation's link stops working at once."), t!("Revoke"))
        };
        let dialog = selection::confirmation("revoke", &found, |each| (each.id.to_string(), &each.email), ask);
        let advice = (!visit.service().sends_mail()).then(|| {
            let text = t!(
                "This server sends no mail. Tick several people to download their links. A new link ends the old one."
            );
            html! { <p class="text-muted">{text}</p> }
        });
        let list = if found.total == 0 { no_matches() } else { list(&visit, &policy, &found) };
        overview::page(counts, html! { {advice}{overview::filtered(&policy, list)}{dialog} })
    })
}

fn list(visit: &Visit, policy: &Policy, found: &Paged<Invitation>) -> Html {
    let (bar, url) = (Form::new("resend"), visit.url());
    let (resend_one, resend_all) = match visit.service().sends_mail() {
        true => (t!("Send again"), t!("Send again")),
        false => (t!("New link"), t!("Download new links")),
    };
    let revoke = || button(t!("Revoke")).danger().sending("do", "revoke");
    let row = |invitation: &Invitation| {
        let who = html! {
            <span class="name address" title=invitation.email.as_str()>{invitation.email.as_str()}</span>
            <small>{invitation.name.as_str()}</small>
        };
        let actions = html! {
            <form class="row-actions" method="post" action=url.as_str()>
                {bar.hidden(CHOSEN, invitation.id)}
                {button(&resend_one).small().quiet().sending("do", "resend")}{revoke().small().quiet()}
            </form>
        };
        [
            selection::tick(&bar, invitation.id, &invitation.email),
            who,
            terms::standing_badge(invitation.standing),
            terms::roles_cell(policy, &invitation.roles),
            invitation.inviter.as_str().html(),
            status(visit, invitation),
            actions,
        ]
    };
    let columns = [
        selection::column(),
        Column::new(t!("Email")),
        Column::optional(t!("Standing")),
        Column::optional(t!("Roles")),
        Column::optional(t!("Invited by")),
        Column::new(t!("Status")),
        // On a narrow screen, the bar offers the same.
        Column::optional(t!("Actions")),
    ];
    let table = table(t!("Invitations"), columns, found.items.iter().map(row));
    selection::list(table, found, &bar, each([button(resend_all), revoke()]))
}

fn status(visit: &Visit, invitation: &Invitation) -> Html {
    if invitation.expires_at <= visit.service().now() {
        return html! { {badge(Tone::Warning, t!("Expired"))}<small>{date(invitation.expires_at)}</small> };
    }
    let tone = match invitation.delivery {
        Delivery::ByLink | Delivery::Queued => Tone::Neutral,
        Delivery::Sent => Tone::Success,
        Delivery::Failed => Tone::Danger,
    };
    let until = t!("Until {date}", date = date(invitation.expires_at));
    html! { {badge(tone, say(&invitation.delivery.label()))}<small>{until}</small> }
}

pub async fn resend(cx: OpContext, visit: Visit) -> Result<Done> {
    let chosen = selection::chosen(&visit, invitations::matching(&cx, &filter(&visit))).await?;
    match <[_; 1]>::try_from(invitations::resend(&cx, chosen).await?) {
        Ok([only]) => invite::deliver(&visit, only, visit.url()),
        Err(all) if visit.service().sends_mail() => {
            Ok(Done::here(&visit, msg!("{count} invitations are on their way.", count = all.len())))
        }
        Err(all) => {
            let file = invitations::links_file(&all, |token| invite::url(&visit, token));
            Ok(Done::Reply(Reply::download("invitation-links.csv", "text/csv; charset=utf-8", file)))
        }
    }
}

pub async fn revoke(cx: OpContext, visit: Visit) -> Result<Done> {
    if selection::awaits_confirmation(&visit) {
        return Ok(Done::Again);
    }
    let chosen = selection::chosen(&visit, invitations::matching(&cx, &filter(&visit))).await?;
    let count = invitations::revoke(&cx, chosen).await?;
    Ok(Done::here(&visit, plural!(count, "{count} invitation revoked.", "{count} invitations revoked.")))
}
