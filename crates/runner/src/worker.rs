//! Takes jobs from the table, one at a time, and sends their mails.

use std::time::Duration;

use plure_connectors::smtp::{Mail, Mailer, SendError};
use plure_domain::{Message, people::Language};
use plure_service::{
    Result, Service,
    jobs::{self, Job, Outcome},
    mail::{self, Letter, Link},
};

const POLL_EVERY: Duration = Duration::from_secs(1);

pub struct Worker {
    pub service: Service,
    pub mailer: Mailer,
    /// Without a slash at its end.
    pub public_url: String,
    /// The pages' translations and paths, which this crate cannot see.
    pub translate: fn(Language, &Message) -> String,
    pub path_of: fn(&Link) -> String,
}

impl Worker {
    /// Runs until it is dropped. A job that is under way then falls due again when its lease ends.
    pub async fn run(self) {
        loop {
            if let Err(error) = self.drain().await {
                tracing::error!(%error, "the jobs table cannot be used");
            }
            tokio::time::sleep(POLL_EVERY).await;
        }
    }

    /// Does the jobs that are due. It stops at one that must wait, to spare a mail server that is in trouble.
    pub async fn drain(&self) -> Result<()> {
        while let Some(job) = jobs::claim(&self.service).await? {
            let outcome = self.attempt(&job).await;
            jobs::finish(&self.service, job, outcome).await?;
            if outcome == Outcome::TryLater {
                break;
            }
        }
        Ok(())
    }

    async fn attempt(&self, job: &Job) -> Outcome {
        let (outcome, cause) = match mail::compose(&self.service, job).await {
            Ok(None) => return Outcome::Done,
            Ok(Some(letter)) => match self.mailer.send(self.write(job, letter)).await {
                Ok(()) => return Outcome::Done,
                Err(error @ SendError::Refused(_)) => (Outcome::Hopeless, error.to_string()),
                Err(error) => (Outcome::TryLater, error.to_string()),
            },
            Err(error) => (Outcome::TryLater, error.to_string()),
        };
        tracing::warn!(job = %job.id(), attempt = job.attempt(), cause, "a mail was not sent");
        outcome
    }

    fn write(&self, job: &Job, letter: Letter) -> Mail {
        let say = |message: &Message| (self.translate)(letter.language, message);
        let link = format!("{}{}", self.public_url, (self.path_of)(&letter.link));
        let paragraphs: Vec<_> = letter.opening.iter().map(say).chain([link, say(&letter.closing)]).collect();
        let (subject, text) = (say(&letter.subject), paragraphs.join("\n\n"));
        Mail { id: job.id().to_string(), subject, text, to: vec![letter.to], ..Default::default() }
    }
}
