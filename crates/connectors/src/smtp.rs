//! The operator's mail server.

use std::time::Duration;

use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox, MessageBuilder,
        header::{ContentType, HeaderName, HeaderValue},
    },
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SEND_TIMEOUT: Duration = Duration::from_secs(35);
/// The replies that say that this recipient or this message will never be taken (RFC 5321, section 4.2.3).
/// Other permanent ones, such as a wrong password, are the operator's to put right, so the mail is kept.
const REFUSALS: std::ops::RangeInclusive<u16> = 550..=553;

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

#[derive(Default)]
pub struct Mail {
    /// The same for every attempt, so that a mailbox can drop a repeat.
    pub id: String,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    /// In the envelope, and in no header.
    pub bcc: Vec<String>,
    pub subject: String,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    /// Without the URL, which may hold a password.
    #[error("PLURE_SMTP_URL cannot be used ({0}); write it like smtps://user:password@mail.example.com")]
    Url(String),
    #[error("PLURE_MAIL_FROM is not a sender; write it like \"Admin Center <admin@example.com>\"")]
    Sender,
}

#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("the mail was refused: {0}")]
    Refused(String),
    #[error("the mail server is unavailable: {0}")]
    Unavailable(String),
    /// It may have taken the mail.
    #[error("the mail server did not answer: {0}")]
    Unconfirmed(String),
}

impl Mailer {
    /// Connects only when there is something to send.
    pub fn new(url: &str, from: &str) -> Result<Self, SettingError> {
        let from = from.parse().map_err(|_| SettingError::Sender)?;
        let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(url)
            .map_err(|error| SettingError::Url(error.to_string()))?;
        Ok(Self { transport: builder.timeout(Some(CONNECT_TIMEOUT)).build(), from })
    }

    /// Connects and signs in, and sends nothing.
    pub async fn try_connecting(&self) -> Result<(), SendError> {
        let is_open =
            self.transport.test_connection().await.map_err(|error| SendError::Unavailable(error.to_string()))?;
        is_open.then_some(()).ok_or_else(|| SendError::Unavailable("it closed the connection".into()))
    }

    pub async fn send(&self, mail: Mail) -> Result<(), SendError> {
        let refused = |cause: &dyn std::error::Error| SendError::Refused(cause.to_string());
        let mailbox = |address: &String| Ok(Mailbox::new(None, address.parse().map_err(|error| refused(&error))?));
        let mut builder = Message::builder();
        for (addresses, add) in [
            (&mail.to, MessageBuilder::to as fn(_, _) -> _),
            (&mail.cc, MessageBuilder::cc),
            (&mail.bcc, MessageBuilder::bcc),
        ] {
            builder = addresses.iter().map(mailbox).try_fold(builder, |builder, to| Ok(add(builder, to?)))?;
        }
        let message = builder
            .message_id(Some(format!("<{}@{}>", mail.id, self.from.email.domain())))
            .from(self.from.clone())
            .subject(mail.subject)
            // RFC 3834: no out-of-office replies.
            .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into()))
            .header(ContentType::TEXT_PLAIN)
            .body(mail.text)
            .map_err(|error| refused(&error))?;
        match tokio::time::timeout(SEND_TIMEOUT, self.transport.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) if error.status().is_some_and(|code| REFUSALS.contains(&code.into())) => {
                Err(refused(&error))
            }
            Ok(Err(error)) if surely_unsent(&error) => Err(SendError::Unavailable(error.to_string())),
            Ok(Err(error)) => Err(SendError::Unconfirmed(error.to_string())),
            Err(elapsed) => Err(SendError::Unconfirmed(elapsed.to_string())),
        }
    }
}

/// The server said no, or was never reached.
fn surely_unsent(error: &lettre::transport::smtp::Error) -> bool {
    let cause = std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<std::io::Error>());
    error.status().is_some()
        || error.is_client()
        || cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::ConnectionRefused)
}
