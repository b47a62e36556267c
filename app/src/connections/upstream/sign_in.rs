//! Signing in to another MCP server. An AI client's link leads here, so that the person sees where they are going.

use plure_domain::connection::upstream::Auth;
use plure_service::{
    Account,
    upstream::sign_ins::{self, State},
};
use plure_tools::Callback;

use crate::{paths::Paths, prelude::*, ui::frame::moving_on};

fn standing(state: &State) -> Html {
    match &state.made {
        Some((by, at)) => html! { {badge(Tone::Success, t!("Signed in"))}" "{by.as_str()}" · "{when(*at)} },
        None => badge(Tone::Warning, t!("Not signed in")),
    }
}

/// For the overview. `people` is how many have signed in, where each has their own sign-in.
pub fn panel(state: &State, people: Option<u64>) -> Html {
    let text = match people {
        Some(count) => t!(
            "People signed in: {count}. The others are given the link when they first call a tool. The tools are read with the first administrator's sign-in.",
            count = count
        ),
        None => t!("Everyone's calls are made with this one sign-in."),
    };
    let label = if state.made.is_some() { t!("Manage the sign-in") } else { t!("Sign in") };
    let onward = link_button(label, here().server_sign_in(state.connection.id));
    card(
        t!("Sign-in"),
        html! { <p>{standing(state)}</p><p class="text-muted">{text}</p><div class="actions">{onward}</div> },
    )
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    page(&cx, &visit, None).await
}

async fn page(cx: &OpContext, visit: &Visit, problem: Option<Html>) -> Result<Reply> {
    let state = sign_ins::state(cx, visit.param("connection")?).await?;
    let (connection, is_signed_in) = (&state.connection, state.made.is_some());
    visit.page(|| {
        let lead = match connection.mcp().is_some_and(|settings| settings.auth == Auth::SharedOAuth) {
            true => t!("Everyone's calls are made with this one sign-in."),
            false if is_signed_in => {
                t!("Your AI clients can now use its tools as you. Go back to yours, and ask again.")
            }
            false => t!("Your AI clients will use its tools as you, within your roles. They never see your sign-in."),
        };
        let facts = [
            (t!("Status"), standing(&state)),
            (t!("Address"), html! { <span class="mono break-all">{connection.definition.target.address()}</span> }),
        ];
        let (sign_in, sign_out) = (Form::new("sign_in"), Form::new("sign_out"));
        let onward =
            if is_signed_in { button(t!("Sign in again")) } else { button(t!("Continue to sign in")).primary() };
        let leave = is_signed_in.then(|| button(t!("Disconnect")).danger().submitting(&sign_out));
        let body = html! {
            {problem}
            <div class="card">{properties(facts)}</div>
            {sign_in.wrap(html! { <div class="actions">{onward}{each(leave)}</div> })}
            {is_signed_in.then(|| sign_out.wrap(nothing()))}
        };
        let page = Page::new(t!("Sign in to {name}", name = connection.name()), body).lead(lead).narrow();
        match cx.is(Standing::Administrator) {
            true => (page.under(t!("Connections"), here().connections()))
                .under(connection.name(), here().connection(connection.id)),
            false => page,
        }
    })
}

/// What the other server did wrong, as opposed to a fault of ours.
fn failure(visit: &Visit, error: Error) -> Result<Html> {
    let Error::Invalid(problems) = error else { return Err(error) };
    Ok(visit.render(|| banner(Tone::Danger, each(problems.0.iter().map(|problem| say(&problem.message))))))
}

pub async fn begin(cx: OpContext, visit: Visit) -> Result<Done> {
    let url = match visit.toolbox().begin_sign_in(&cx, visit.param("connection")?).await {
        Ok(url) => url,
        Err(error) => return page(&cx, &visit, Some(failure(&visit, error)?)).await.map(Done::Reply),
    };
    let page = moving_on(&visit, url.as_str(), || {
        let label = t!("Continue to {host}", host = url.host_str().unwrap_or_default());
        Page::new(t!("Taking you to sign in"), link_button(label, url.as_str()).primary())
    });
    Ok(Done::Reply(page))
}

pub async fn end(cx: OpContext, visit: Visit) -> Result<Done> {
    sign_ins::end(&cx, visit.param("connection")?).await?;
    Ok(Done::here(&visit, msg!("Disconnected.")))
}

pub async fn callback(account: Account, visit: Visit) -> Result<Reply> {
    let (query, title) = (&visit.query, visit.say(&msg!("You are not signed in there")));
    let resumed = match sign_ins::resume(&account, query.get("state")).await {
        Err(Error::NotFound) => {
            let text = msg!(
                "This sign-in has expired, or was begun by someone else. Open the link that you were given again."
            );
            return visit.page(|| Page::new(title, banner(Tone::Warning, say(&text))).narrow());
        }
        other => other?,
    };
    let back = Paths::of(&resumed.cx.tenant().slug).server_sign_in(resumed.connection.id);
    let callback = Callback { code: query.get("code"), issuer: query.has("iss").then(|| query.get("iss")) };
    let outcome = match query.has("code") {
        true => visit.toolbox().finish_sign_in(&resumed, callback).await,
        false => Err(Error::refused(msg!("The server gave no access ({reason}).", reason = query.get("error")))),
    };
    let Err(error) = outcome else { return Ok(Reply::redirect(&back)) };
    let problem = failure(&visit, error)?;
    visit.page(|| {
        Page::new(title, html! { {problem}<div class="actions">{link_button(t!("Try again"), back)}</div> }).narrow()
    })
}
