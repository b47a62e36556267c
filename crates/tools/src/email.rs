//! Sending email. The service records it before it leaves; the call's own record then holds the outcome.

use std::sync::Arc;

use futures_util::FutureExt;
use plure_connectors::smtp::{Mail, Mailer, SendError};
use plure_domain::{
    email::{Email, RECIPIENTS_LIMIT, SUBJECT_LIMIT},
    msg,
    tools::SEND_EMAIL,
};
use plure_service::{calls::CallContext, email};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, Output, Outside, Refusal, Reply, Tool, Toolbox, Write};

pub fn register(toolbox: &mut Toolbox, outside: &Outside) {
    let description = "Sends a plain-text email from this server's mailbox, at once; it cannot be taken back. \
        Show the user the recipients and the text, and get their agreement, first. \
        Every recipient must be in a domain that the tenant allows, or nothing is sent. At most 10 recipients in all.";
    let outside = outside.clone();
    let handler = move |call, message| plan(outside.clone(), call, message);
    toolbox.add(Tool::writing(SEND_EMAIL, "Send email", Effect::Sends, description, handler).giving::<Sent>());
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Message {
    /// Plain addresses, such as name@example.com, without names or brackets.
    #[schemars(length(min = 1, max = RECIPIENTS_LIMIT))]
    to: Vec<String>,
    /// One line.
    #[schemars(length(max = SUBJECT_LIMIT))]
    subject: String,
    /// Plain text. It does not come from the user's address, so say on whose behalf it is written.
    body: String,
    cc: Option<Vec<String>>,
    /// The other recipients do not see these.
    bcc: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct Sent {
    /// The mail server has taken it. Whether it then arrives is not known.
    sent: bool,
    recipients: usize,
    /// The start of its Message-ID.
    id: String,
}

async fn plan(outside: Outside, call: CallContext, Message { to, subject, body, cc, bcc }: Message) -> Reply<Write> {
    let no_server = "This server has email disabled: its operator has set up no mail server. Give the user the text.";
    let mailer = outside.mailer.ok_or_else(|| Refusal::new(no_server))?;
    let email = Email { to, cc: cc.unwrap_or_default(), bcc: bcc.unwrap_or_default(), subject, body };
    let email = email::check(&call, email).await?;
    let summary = msg!("Send the email “{subject}”", subject = email.subject());
    let send = async move { Output::of(send(mailer, call, email).await?) }.boxed();
    Ok(Write { connection: None, summary, company: None, version: None, present: None, send })
}

async fn send(mailer: Arc<Mailer>, call: CallContext, email: email::Checked) -> Reply<Sent> {
    let cleared = email::clear(&call, email).await?;

    let (id, recipients) = (cleared.id().to_string(), cleared.email().recipients().count());
    let Email { to, cc, bcc, subject, body: text } = cleared.email().clone();
    let Err(error) = mailer.send(Mail { id: id.clone(), to, cc, bcc, subject, text }).await else {
        return Ok(Sent { sent: true, recipients, id });
    };
    // The mail server's own words may name its hosts and accounts, so only the operator reads them.
    tracing::warn!(id, %error, "an agent's email failed");
    let outcome = match error {
        SendError::Refused(_) => "The mail server refused the email, so nothing was sent. Check the addresses.",
        SendError::Unavailable(_) => "The mail server is unavailable, so nothing was sent. Try again later.",
        SendError::Unconfirmed(_) => {
            let text = "Outcome unknown: the mail server did not answer, and may have sent the email. \
                Do not send it again unless the user asks.";
            return Err(Refusal::Unknown(text.to_owned()));
        }
    };
    email::not_sent(&call, cleared).await?;
    Err(Refusal::Failed(outcome.to_owned()))
}
