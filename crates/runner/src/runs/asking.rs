//! A step of the model's: reserve what it can cost, ask, and note the reply.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use parking_lot::Mutex;
use plure_connectors::models::{self, Failure};
use plure_domain::{
    area::Level,
    model::{Model, ModelDefinition, Money, SHORTEST_REPLY},
    run::{Step, Stop},
    tools::{self, TOOLS, ToolGroup},
};
use plure_service::{
    Error,
    calls::CallContext,
    runs::{Grant, Then, Wish},
};
use tokio::time::sleep;

use super::{
    conversation::{self, BYTES_PER_TOKEN},
    execution::{Execution, Flow, Leave},
};

const RETRIES: usize = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// For money that another run of the tree has reserved.
const WAIT_FOR_MONEY: Duration = Duration::from_millis(250);
/// What a provider may add to a question, such as its own words on how to call tools.
const OVERHEAD_TOKENS: u32 = 1_000;

impl Execution {
    pub async fn ask(&mut self) -> Flow {
        let call = self.caller().await?;
        let model = self.model(&call)?;
        if self.key.as_ref().is_none_or(|(revision, _)| *revision != model.revision) {
            match plure_service::models::key_of(&self.runner.service, model).await {
                // It was edited just now.
                Err(Error::NotFound) => return Ok(()),
                key => (self.key, self.measured) = (Some((model.revision, key?)), None),
            }
        }
        let briefing = conversation::briefing(&self.runner, &call, self.lease.is_chat());
        if !self.lease.is_chat() && !has_work(&call, &briefing) {
            return Err(Stop::NoTools.into());
        }
        let (model, run) = (&model.definition, self.lease.id());
        let (_, size) = conversation::turns(&self.log, run, model, briefing.size)?;
        let input_tokens = self.most_tokens(size);
        let (least, most) = (model.cost(input_tokens, SHORTEST_REPLY), model.cost(input_tokens, model.reply_tokens));
        let reply_tokens = match self.store(Then::Reserve(Wish { least, most })).await? {
            Grant::Reserved(money) => model.reply_within(money, input_tokens),
            Grant::NotYet => return self.unless_interrupted(sleep(WAIT_FOR_MONEY), &Mutex::default()).await,
            _ => return Err(Stop::Budget.into()),
        };

        let (turns, _) = conversation::turns(&self.log, run, model, briefing.size)?;
        let temperature = call.agent().and_then(|agent| agent.definition.temperature);
        let (instructions, tools, partial) = (briefing.instructions, briefing.tools, Mutex::new(String::new()));
        let question = models::Question { instructions, tools, turns, temperature, reply_tokens };
        let (http, key) = (&self.runner.toolbox.outside.http, self.key.as_ref().and_then(|(_, key)| key.as_ref()));
        let mut received = 0;
        let asking = models::ask(http, (model, key), question, |words, bytes| {
            partial.lock().push_str(words);
            received = bytes;
        });
        let answered = self.unless_interrupted(asking, &partial).await;
        // Only a question that was turned away is free.
        if answered.as_ref().map_or(true, |answered| answered.is_err() && received > 0) {
            self.note(broke_off(model, (size.bytes, input_tokens), (received, reply_tokens)));
        }
        let mut reply = match answered? {
            Ok(reply) => reply,
            Err(failure) => return self.back_off(failure).await,
        };
        (self.waits, self.measured) = (None, (reply.input_tokens > 0).then_some((size.bytes, reply.input_tokens)));
        // Some servers count nothing.
        if reply.input_tokens == 0 {
            reply.input_tokens = (size.bytes / BYTES_PER_TOKEN) as u32;
            reply.output_tokens = ((reply.text.len() + reply.original.len()) / BYTES_PER_TOKEN) as u32;
        }
        reply.cost = model.cost(reply.input_tokens, reply.output_tokens);
        let ran_out = reply.is_cut_off && reply_tokens < model.reply_tokens && most > Money(0);
        self.note(Step::Replied(reply));
        if ran_out { Err(Stop::Budget.into()) } else { Ok(()) }
    }

    /// The server that asked for it stopped without a word. The steps are as they were, so the question is too.
    pub async fn charge_lost_reply(&mut self, received: usize) -> Flow {
        let call = self.caller().await?;
        let model = &self.model(&call)?.definition;
        let briefing = conversation::briefing(&self.runner, &call, self.lease.is_chat());
        let (_, size) = conversation::turns(&self.log, self.lease.id(), model, briefing.size)?;
        self.note(broke_off(model, (size.bytes, self.most_tokens(size)), (received, model.reply_tokens)));
        Ok(())
    }

    /// The one that the run began with.
    fn model<'a>(&self, call: &'a CallContext) -> Flow<&'a Model> {
        let id = self.lease.terms().model.ok_or(Stop::NoModel)?;
        let is_offered = |model: &&Model| match self.lease.is_chat() {
            true => !model.definition.agents_only,
            false => model.definition.for_agents,
        };
        Ok(call.policy().runner.model(id).filter(is_offered).ok_or(Stop::ModelWithdrawn)?)
    }

    /// No token is shorter than a byte, and what the provider has counted once need not be guessed again.
    fn most_tokens(&self, size: conversation::Size) -> u32 {
        match self.measured.filter(|(bytes, _)| size.is_whole && *bytes <= size.bytes) {
            Some((bytes, tokens)) => tokens.saturating_add((size.bytes - bytes) as u32),
            None => size.bytes as u32 + OVERHEAD_TOKENS,
        }
    }

    async fn back_off(&mut self, failure: Failure) -> Flow {
        // A refusal may quote a part of the key. The test button shows staff the whole of it.
        let cause = if failure.is_passing { &failure.cause } else { &failure.summary };
        tracing::warn!(run = %self.lease.id(), cause, "a model did not answer");
        let waits = || ExponentialBuilder::default().with_max_times(RETRIES).with_jitter().build();
        let Some(wait) = self.waits.get_or_insert_with(waits).next().filter(|_| failure.is_passing) else {
            return Err(Leave::because(Stop::Provider, failure.summary));
        };
        self.note(Step::Retried { cause: failure.summary });
        self.store(Then::GoOn).await?;
        self.unless_interrupted(sleep(failure.retry_after.unwrap_or(wait).min(LONGEST_WAIT)), &Mutex::default()).await
    }
}

/// The question and the reply are each given as their bytes, and the most tokens that they can have had.
fn broke_off(model: &ModelDefinition, question: (usize, u32), reply: (usize, u32)) -> Step {
    let [input, output] = [question, reply].map(|(bytes, most)| most.min(bytes.div_ceil(BYTES_PER_TOKEN) as u32));
    Step::BrokeOff { tokens: input + output, cost: model.cost(input, output) }
}

/// Whether it has any tool but those that are always on. A write counts even where this run may make none.
fn has_work(call: &CallContext, briefing: &conversation::Briefing) -> bool {
    let is_basic = |name: &str| tools::Tool::find(name).is_some_and(|tool| tool.group == ToolGroup::Basics);
    let may_write = || {
        let (allows, mut writes) = (call.offers(), TOOLS.iter().filter(|tool| tool.level == Level::Write));
        writes.any(|tool| matches!(tool.group, ToolGroup::Memory | ToolGroup::Email) && allows(&tool.name))
    };
    briefing.tools.iter().any(|tool| !is_basic(&tool.name)) || may_write()
}
