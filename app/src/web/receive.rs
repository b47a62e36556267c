//! Reading a posted form, with its files.

use axum::{
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request},
    http::{HeaderMap, header},
};
use plure_bodies::{Refusal, Room, SIZE_LIMIT, Sender, VALUES_LIMIT};
use plure_domain::{Message, Problems, TenantId, msg};
use plure_service::{OpContext, StaffContext};

use super::{Fields, Screen, Visit, screen::Caller, visit::Posted};

pub(super) async fn form(
    screen: &Screen,
    visit: &Visit,
    headers: HeaderMap,
    body: Body,
) -> Result<(Posted, Room), Refusal> {
    let member = OpContext::of(visit).ok().map(|cx| Sender { tenant: cx.tenant().id, person: Some(cx.user()) });
    let sender = member.or_else(|| StaffContext::of(visit).ok().map(|_| TenantId::PLATFORM.into()));
    let has_parts = headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"));
    let limit = if has_parts && member.is_some() { screen.body_limit << 20 } else { SIZE_LIMIT };
    let (bytes, mut room) = plure_bodies::receive(body, limit, async { sender }).await?;
    let posted = if has_parts {
        of_parts(headers, bytes, &mut room).await?
    } else {
        room.add_values(bytes.split(|byte| *byte == b'&').count())?;
        Posted::new(Fields::decode(&bytes), Problems::default())
    };
    Ok((posted, room))
}

async fn of_parts(headers: HeaderMap, bytes: Bytes, room: &mut Room) -> Result<Posted, Refusal> {
    let mut request = Request::new(bytes.into());
    *request.headers_mut() = headers;
    DefaultBodyLimit::disable().apply(&mut request);
    let mut parts = Multipart::from_request(request, &()).await.map_err(|_| Refusal::Broken)?;
    let (mut posted, mut text_left) = (Posted::default(), SIZE_LIMIT);
    while let Some(part) = parts.next_field().await.map_err(|_| Refusal::Broken)? {
        room.add_values(1)?;
        let name = part.name().unwrap_or_default().to_owned();
        let text = match part.file_name().map(str::to_owned) {
            // A file field in which nothing was chosen.
            Some(file_name) if file_name.is_empty() => continue,
            Some(file_name) => {
                posted.files.insert(name.clone(), part.bytes().await.map_err(|_| Refusal::Broken)?);
                file_name
            }
            None => part.text().await.map_err(|_| Refusal::Broken)?,
        };
        // A refused form's text is written back into its page, so only files get the larger limit.
        text_left = text_left.checked_sub(name.len() + text.len()).ok_or(Refusal::TooLarge { limit: SIZE_LIMIT })?;
        posted.fields.add(&name, text);
    }
    Ok(posted)
}

pub(super) fn explain(refusal: Refusal) -> Message {
    match refusal {
        Refusal::TooLarge { limit } => msg!("That is more than {limit} MB, so nothing was saved.", limit = limit >> 20),
        Refusal::TooManyValues => msg!("That is more than {limit} fields, so nothing was saved.", limit = VALUES_LIMIT),
        Refusal::TooSlow | Refusal::Broken => msg!("The form did not arrive whole, so nothing was saved."),
        Refusal::NoRoom => msg!("Too many uploads are under way at once, so nothing was saved. Try again in a moment."),
    }
}
