//! The one form mechanism, and the one place where the service's errors become pages.
//!
//! An action that succeeds answers 303 with a toast. One that is refused shows its page again, with the problems
//! beside their fields and all input kept.

use std::sync::Arc;

use axum::{
    extract::Request,
    http::{Method, StatusCode},
    response::{IntoResponse, Redirect, Response},
};
use plure_domain::{Message, Problems, msg};
use plure_service::{Error, OpContext, Result, StaffContext};

use super::{App, Done, Fields, Reply, Scope, Screen, Visit, receive, screen::Caller, visit::Posted};
use crate::{
    paths, sign_in,
    ui::{self, frame::Frame},
};

pub(super) async fn answer(screen: Arc<Screen>, app: Arc<App>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let read = async {
        let visit = Visit::read(app, &mut parts).await?;
        if parts.method != Method::POST {
            return Ok((visit, None));
        }
        let received = receive::form(&screen, &visit, parts.headers.clone(), body).await;
        // A browser that held its form back could otherwise send it later with the access that it had then.
        Ok((visit.read_again(&mut parts).await?, Some(received)))
    };
    let (visit, received) = match read.await {
        Ok(read) => read,
        Err(error) => {
            let (status, message) = describe(error);
            return (status, message.to_string()).into_response();
        }
    };
    let must_sign_in = screen.scope != Scope::Public && visit.account.is_none();
    let Some(received) = received else {
        let detour = must_sign_in.then(|| paths::login(&visit.url()));
        return match detour.or_else(|| crate::sign_on::detour(&visit, screen.scope)) {
            Some(url) => Redirect::to(&url).into_response(),
            None => show(&screen, &visit, StatusCode::OK).await,
        };
    };
    if must_sign_in {
        let page = sign_in::expired(&visit, received.map(|(posted, _)| posted.fields).unwrap_or_default());
        return send(Scope::Public, &visit, page, StatusCode::UNAUTHORIZED).await;
    }
    let (posted, _room) = match received {
        Ok(received) => received,
        Err(refusal) => {
            let problems = Problems::of("", receive::explain(refusal));
            return refuse(&screen, &visit, Fields::default(), refusal.status(), problems).await;
        }
    };
    act(&screen, visit.with(posted)).await
}

async fn act(screen: &Screen, visit: Visit) -> Response {
    let form = visit.form();
    if screen.scope != Scope::Public && form.has(sign_in::RESUME) {
        let notice = msg!("Your sign-in had expired, so nothing was saved. Check what you typed and send it again.");
        let typed = Fields::decode(form.get(sign_in::RESUME).as_bytes());
        return refuse(screen, &visit, typed, StatusCode::OK, Problems::of("", notice)).await;
    }
    let outcome = match screen.actions.iter().find(|(name, _)| *name == form.get("do")) {
        None => Err(Error::NotFound),
        Some(_) if form.intent() == plure_islands::REFRESH => Ok(Done::Again),
        Some((_, run)) => run(visit.clone()).await,
    };
    match outcome {
        Ok(Done::Redirect { to, toast }) => {
            let toast = toast.map(|toast| visit.set_cookie(ui::frame::TOAST_COOKIE, &visit.say(&toast), 60));
            (toast, Redirect::to(&to)).into_response()
        }
        Ok(Done::Again) => show(screen, &visit, StatusCode::OK).await,
        Ok(Done::Reply(reply)) => {
            // The form has done its work, so its absence from this page loses nothing.
            visit.note_form_is_shown();
            send(screen.scope, &visit, Ok(reply), StatusCode::OK).await
        }
        Err(Error::Invalid(problems)) => {
            refuse(screen, &visit, form.clone(), StatusCode::UNPROCESSABLE_ENTITY, problems).await
        }
        Err(error @ (Error::NotFound | Error::Forbidden(_))) => {
            send(screen.scope, &visit, Err(error), StatusCode::OK).await
        }
        Err(error) => {
            let (status, message) = describe(error);
            refuse(screen, &visit, form.clone(), status, Problems::of("", message)).await
        }
    }
}

async fn refuse(screen: &Screen, visit: &Visit, typed: Fields, status: StatusCode, problems: Problems) -> Response {
    show(screen, &visit.with(Posted::new(typed, problems)), status).await
}

async fn show(screen: &Screen, visit: &Visit, status: StatusCode) -> Response {
    send(screen.scope, visit, (screen.show)(visit.clone()).await, status).await
}

async fn send(scope: Scope, visit: &Visit, reply: Result<Reply>, status: StatusCode) -> Response {
    let (status, page) = match reply {
        Ok(Reply::Other(response)) => return response,
        Ok(Reply::Page(page)) => (status, *page),
        Err(error) => {
            let (status, message) = describe(error);
            (status, visit.render(|| ui::failure(status, &message)))
        }
    };
    let frame = match (scope, OpContext::of(visit), StaffContext::of(visit)) {
        (Scope::Tenant, Ok(cx), _) => Frame::of_tenant(cx).await,
        (Scope::Platform, _, Ok(_)) => Frame::Platform,
        (Scope::Public, ..) => Frame::Bare,
        _ if visit.account.is_some() => Frame::Personal,
        _ => Frame::Bare,
    };
    (status, frame.respond(visit, page)).into_response()
}

/// An unexpected failure's cause goes to the log; the person sees only a reference to it.
fn describe(error: Error) -> (StatusCode, Message) {
    if let Some(message) = error.out_of_space() {
        tracing::error!(%error, "the database cannot grow");
        return (StatusCode::INSUFFICIENT_STORAGE, message);
    }
    match error {
        Error::NotFound => (StatusCode::NOT_FOUND, msg!("It may have been deleted, or the link may be wrong.")),
        Error::Forbidden(message) => (StatusCode::FORBIDDEN, message),
        Error::TooMany(message) => (StatusCode::TOO_MANY_REQUESTS, message),
        Error::Invalid(problems) => {
            let messages: Vec<_> = problems.0.into_iter().map(|problem| problem.message).collect();
            (StatusCode::UNPROCESSABLE_ENTITY, Message::plain("{all}").with("all", messages))
        }
        Error::Database(_) | Error::Internal(_) => {
            let reference = uuid::Uuid::now_v7().to_string();
            tracing::error!(reference, %error, "a request failed");
            let message = msg!(
                "The server could not do this. Try again, or give its operator this reference: {reference}",
                reference = reference
            );
            (StatusCode::INTERNAL_SERVER_ERROR, message)
        }
    }
}
