//! A run's steps. They are all that there is to know about it, so any server can read them and go on.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{MINUTES_LIMIT, STEPS_LIMIT, Stop};
use crate::{RunId, WriteId, keyed, model::Money, msg};

/// So many replies in a row with the very same calls are a loop.
const REPEATS_LIMIT: usize = 6;

/// `call` is a position among the calls of the last reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// The task, or a message in a chat. `delivery` is a webhook's body.
    Asked {
        text: String,
        delivery: Option<String>,
    },
    Replied(Reply),
    /// A reply never reached its end. Its provider charges for it all the same, so this is an estimate.
    BrokeOff {
        tokens: u32,
        cost: Money,
    },
    /// The provider was busy or out of reach.
    Retried {
        cause: String,
    },
    /// Stored before a call that must not be made twice.
    Began {
        call: usize,
    },
    Held {
        call: usize,
        write: WriteId,
    },
    Delegated {
        call: usize,
        run: RunId,
    },
    Answered {
        call: usize,
        answer: Answer,
    },
    /// A server has taken it from the queue, or after a wait.
    TakenUp,
    /// The same, after the server that had it stopped.
    Resumed,
    /// It was encrypted with a key that has been lost.
    Unreadable,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// What the provider wants back unchanged, such as signed reasoning.
    pub original: String,
    pub is_cut_off: bool,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub cost: Money,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub tool: String,
    /// As the model wrote them, so not always JSON.
    pub arguments: String,
}

keyed! {
    pub enum CallEnding {
        Done = "done" => msg!("Done"),
        Refused = "refused" => msg!("Refused"),
        Failed = "failed" => msg!("Failed"),
        Unknown = "unknown" => msg!("Outcome unknown"),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub ending: CallEnding,
    pub text: String,
}

/// How far one call has come.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stage<'a> {
    pub has_begun: bool,
    pub write: Option<WriteId>,
    pub run: Option<RunId>,
    pub answer: Option<&'a Answer>,
}

#[derive(Debug, PartialEq)]
pub enum Next {
    AskModel,
    Call(usize),
    /// It began, and its end was never stored.
    Recover(usize),
    /// Calls are made in order, so none passes one that waits for approval.
    AwaitWrite(usize, WriteId),
    AwaitRuns(Vec<(usize, RunId)>),
    Succeed,
    Stop(Stop),
}

/// Each step with its time.
#[derive(Clone, Debug, Default)]
pub struct Log(pub Vec<(i64, Step)>);

impl Log {
    /// Each with its position in the log.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &Reply)> {
        self.0.iter().enumerate().filter_map(|(position, (_, step))| match step {
            Step::Replied(reply) => Some((position, reply)),
            _ => None,
        })
    }

    /// Of each call of the reply at `position`.
    pub fn stages(&self, position: usize) -> Vec<Stage<'_>> {
        let Some((_, Step::Replied(reply))) = self.0.get(position) else { return Vec::new() };
        let mut stages = HashMap::<usize, Stage>::new();
        for (_, step) in &self.0[position + 1..] {
            match step {
                Step::Asked { .. } | Step::Replied(_) => break,
                Step::Began { call } => stages.entry(*call).or_default().has_begun = true,
                Step::Held { call, write } => stages.entry(*call).or_default().write = Some(*write),
                Step::Delegated { call, run } => stages.entry(*call).or_default().run = Some(*run),
                Step::Answered { call, answer } => stages.entry(*call).or_default().answer = Some(answer),
                _ => {}
            }
        }
        (0..reply.calls.len()).map(|call| stages.remove(&call).unwrap_or_default()).collect()
    }

    pub fn next(&self) -> Next {
        if self.0.iter().any(|(_, step)| matches!(step, Step::Unreadable)) {
            return Next::Stop(Stop::Internal);
        }
        let asked = self.0.iter().rposition(|(_, step)| matches!(step, Step::Asked { .. })).unwrap_or_default();
        let latest = || self.replies().rev().take_while(|(position, _)| *position > asked);
        let ask = || if self.replies().count() < STEPS_LIMIT { Next::AskModel } else { Next::Stop(Stop::Steps) };
        let Some((position, reply)) = latest().next() else { return ask() };
        if reply.is_cut_off {
            return Next::Stop(Stop::CutOff);
        } else if reply.calls.is_empty() {
            return if reply.text.trim().is_empty() { Next::Stop(Stop::EmptyReply) } else { Next::Succeed };
        }
        let same = |(_, earlier): &(usize, &Reply)| wording(earlier).eq(wording(reply));
        if latest().take_while(same).count() >= REPEATS_LIMIT {
            return Next::Stop(Stop::Looping);
        }
        let mut delegated = Vec::new();
        for (call, stage) in self.stages(position).into_iter().enumerate() {
            match stage {
                Stage { answer: Some(_), .. } => {}
                Stage { write: Some(write), .. } => return Next::AwaitWrite(call, write),
                Stage { run: Some(run), .. } => delegated.push((call, run)),
                Stage { has_begun: true, .. } => return Next::Recover(call),
                _ => return Next::Call(call),
            }
        }
        if delegated.is_empty() { ask() } else { Next::AwaitRuns(delegated) }
    }

    /// In milliseconds. Only the time for which a server has held it counts.
    pub fn time_left(&self, now: i64) -> i64 {
        let worked = |pair: &[(i64, Step)]| match pair[1].1 {
            Step::Asked { .. } | Step::TakenUp | Step::Resumed => 0,
            _ => pair[1].0 - pair[0].0,
        };
        let since_last = self.0.last().map_or(0, |(at, _)| now - at);
        MINUTES_LIMIT * 60_000 - self.0.windows(2).map(worked).sum::<i64>() - since_last
    }
}

fn wording(reply: &Reply) -> impl Iterator<Item = (&str, &str)> {
    reply.calls.iter().map(|call| (call.tool.as_str(), call.arguments.as_str()))
}
