//! One run, for as long as this process holds it. What comes next follows from its steps alone.

use std::time::Duration;

use backon::ExponentialBackoff;
use parking_lot::Mutex;
use plure_domain::run::{Log, Next, Step, Stop, shortened};
use plure_service::{
    Error, Millis,
    calls::CallContext,
    runs::{Entry, Grant, Lease, Then},
};
use secrecy::SecretString;
use tokio::time::sleep;

use super::Runner;

/// How long a run waits for its database, in tries a second apart, before it leaves the rest to a later lease.
const PATIENCE: usize = 300;
/// A run that brings down every server that takes it up must end somewhere.
const RESUMPTIONS_LIMIT: usize = 50;
/// How much of a reply is shown while it arrives, in bytes.
const PARTIAL_LIMIT: usize = 16_000;

/// Why this process lets go of a run.
pub enum Leave {
    Then(Then),
    /// It is no longer ours to write.
    Lost,
    Error(Error),
}

pub type Flow<T = ()> = Result<T, Leave>;

impl Leave {
    pub fn because(stop: Stop, detail: impl Into<String>) -> Self {
        Self::Then(Then::End(Some(stop), detail.into()))
    }
}

impl From<Stop> for Leave {
    fn from(stop: Stop) -> Self {
        Self::because(stop, "")
    }
}

impl From<Error> for Leave {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub struct Execution {
    pub runner: Runner,
    pub lease: Lease,
    pub log: Log,
    /// How many of the log's steps are in the database.
    stored: usize,
    /// With the revision of the model that it is for.
    pub key: Option<(i32, Option<SecretString>)>,
    /// The waits that are left, while the provider keeps failing.
    pub waits: Option<ExponentialBackoff>,
    /// The last question's size in bytes, and in tokens as the provider counted it.
    pub measured: Option<(usize, u32)>,
}

impl Execution {
    pub fn new(runner: Runner, lease: Lease, log: Log) -> Self {
        Self { runner, lease, stored: log.0.len(), log, key: None, waits: None, measured: None }
    }

    pub async fn run(mut self) {
        let (mut step, mut failures) = (self.resume().await, 0);
        let then = loop {
            match step {
                Ok(()) => failures = 0,
                Err(Leave::Then(then)) => break then,
                // A cancelled run's last steps still belong in its story.
                Err(Leave::Lost) if self.stored < self.log.0.len() => break Then::GoOn,
                Err(Leave::Lost) => return,
                Err(Leave::Error(Error::Database(_))) if failures < PATIENCE => {
                    failures += 1;
                    sleep(Duration::from_secs(1)).await;
                }
                Err(Leave::Error(error)) => {
                    tracing::error!(run = %self.lease.id(), %error, "a run failed");
                    break Then::End(Some(Stop::Internal), String::new());
                }
            }
            step = self.step().await;
        };
        _ = self.store(then).await;
    }

    async fn resume(&mut self) -> Flow {
        if !self.lease.was_interrupted() {
            self.note(Step::TakenUp);
            return Ok(());
        } else if self.log.0.iter().filter(|(_, step)| *step == Step::Resumed).count() >= RESUMPTIONS_LIMIT {
            return Err(Stop::Internal.into());
        }
        self.note(Step::Resumed);
        if let Some(received) = self.lease.lost_reply() {
            self.charge_lost_reply(received).await?;
        }
        self.store(Then::GoOn).await.map(drop)
    }

    async fn step(&mut self) -> Flow {
        match self.log.next() {
            Next::Succeed => Err(Leave::Then(Then::End(None, String::new()))),
            Next::Stop(stop) => Err(stop.into()),
            _ if self.runner.is_stopping() => Err(Leave::Then(Then::HandBack)),
            Next::AskModel => self.ask().await,
            Next::Call(call) => self.call(call).await,
            Next::Recover(call) => self.recover(call).await,
            Next::AwaitWrite(call, write) => self.await_write(call, write).await,
            Next::AwaitRuns(delegated) => self.await_runs(delegated).await,
        }
    }

    /// It is stored with the next entry.
    pub fn note(&mut self, step: Step) {
        self.log.0.push((self.runner.service.now(), step));
    }

    pub fn time_left(&self) -> Millis {
        self.log.time_left(self.runner.service.now())
    }

    /// Makes the steps so far durable. It is also how a run learns that it was cancelled.
    pub async fn store(&mut self, then: Then) -> Flow<Grant> {
        let entry = Entry { steps: self.log.0[self.stored..].to_vec(), then };
        for _ in 0..PATIENCE {
            match self.lease.write(self.stored, entry.clone()).await {
                Ok(grant) => {
                    self.stored = self.log.0.len();
                    return if grant == Grant::Lost { Err(Leave::Lost) } else { Ok(grant) };
                }
                Err(_) if self.runner.is_stopping() => break,
                Err(_) => sleep(Duration::from_secs(1)).await,
            }
        }
        Err(Leave::Lost)
    }

    /// The run's caller as access stands now, unless that ends the run.
    pub async fn caller(&self) -> Flow<CallContext> {
        let caller = self.lease.caller().await??;
        if let Some(obstacle) = caller.unavailability_for_run() {
            return Err(Leave::because(Stop::AgentUnavailable, obstacle));
        }
        let call = caller.in_tenant()?;
        match call.policy().why_no_runs(self.lease.agent()) {
            Some(stop) if stop != Stop::Paused || !self.lease.is_chat() => Err(stop.into()),
            _ if self.time_left() <= 0 => Err(Stop::Time.into()),
            _ => Ok(call),
        }
    }

    /// Keeps the lease and shows the reply so far, until the run is lost.
    pub async fn pulse(&self, partial: &Mutex<String>) {
        let period: u64 = if self.lease.is_chat() { 250 } else { 1_000 };
        loop {
            // On the same beat as every other run, so that they share a commit.
            let to_the_beat = period - self.runner.service.now().unsigned_abs() % period;
            sleep(Duration::from_millis(to_the_beat + if to_the_beat < period / 2 { period } else { 0 })).await;
            let then = Then::StillAt(shortened(&partial.lock(), PARTIAL_LIMIT));
            if let Ok(Grant::Lost) = self.lease.write(self.stored, Entry { steps: Vec::new(), then }).await {
                return;
            }
        }
    }

    /// For work that can be dropped at any point.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = T>, partial: &Mutex<String>) -> Flow<T> {
        tokio::select! {
            done = work => Ok(done),
            () = self.pulse(partial) => Err(Leave::Lost),
            () = self.runner.stopped() => Err(Leave::Then(Then::HandBack)),
            () = sleep(Duration::from_millis(self.time_left().max(0).unsigned_abs())) => Err(Stop::Time.into()),
        }
    }
}
