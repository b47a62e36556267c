//! Staff's test of a model: one small question, in the way that a run asks.

use std::time::{Duration, Instant};

use plure_connectors::models::{self, Question, ToolOffer, Turn};
use plure_domain::{ModelId, msg};
use plure_service::{Error, Result, StaffContext, platform};
use serde_json::json;

use crate::Toolbox;

const TIME_LIMIT: Duration = Duration::from_secs(35);
const TOOL: &str = "confirm";

pub struct Tried {
    pub called_the_tool: bool,
    pub took: Duration,
}

impl Toolbox {
    /// It tries the model as it is stored, and is refused with the provider's own words.
    pub async fn try_model(&self, cx: &StaffContext, id: ModelId) -> Result<Tried> {
        let (model, key) = platform::models::with_key(cx, id).await?;
        let schema = json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]});
        let question = Question {
            instructions: "This is a test of the connection.".to_owned(),
            tools: vec![ToolOffer { name: TOOL.to_owned(), description: "Confirms the test.".to_owned(), schema }],
            turns: vec![Turn::User(format!("Make this one tool call:\ncall {TOOL} {}", json!({"word": "ready"})))],
            temperature: None,
            reply_tokens: model.definition.reply_tokens,
        };
        let started = Instant::now();
        let asking = models::ask(&self.outside.http, (&model.definition, key.as_ref()), question, |_, _| {});
        match tokio::time::timeout(TIME_LIMIT, asking).await {
            Ok(Ok(reply)) => {
                Ok(Tried { called_the_tool: reply.calls.iter().any(|call| call.tool == TOOL), took: started.elapsed() })
            }
            Ok(Err(failure)) => Err(Error::refused(msg!("The test failed. {cause}", cause = failure.cause))),
            Err(_) => {
                Err(Error::refused(msg!("The model did not answer within {count} s.", count = TIME_LIMIT.as_secs())))
            }
        }
    }
}
