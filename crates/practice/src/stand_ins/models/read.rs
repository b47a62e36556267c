//! Reads each provider's request, and refuses what that provider would.

use plure_domain::model::Provider;
use serde_json::Value;

use super::{Heard, SIGNATURE};

#[derive(Default)]
struct Reading {
    heard: Heard,
    unanswered: usize,
    fault: Option<&'static str>,
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| list(value).iter().map(|part| text(&part["text"])).collect(), str::to_owned)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Reading {
    fn require(&mut self, holds: bool, fault: &'static str) {
        self.fault = self.fault.or((!holds).then_some(fault));
    }

    fn user(&mut self, message: String) {
        self.require(self.unanswered == 0, "A call has no result.");
        (self.heard.task, self.heard.results) = (message, Vec::new());
    }

    fn call(&mut self, arguments_are_an_object: bool, is_signed: bool) {
        self.require(arguments_are_an_object, "A call's arguments must be an object.");
        self.require(is_signed, "The reasoning before a call must come back with its signature.");
        self.unanswered += 1;
    }

    fn result(&mut self, result: String) {
        self.require(self.unanswered > 0, "A result has no call.");
        self.unanswered = self.unanswered.saturating_sub(1);
        self.heard.results.push(result);
    }

    fn anthropic(&mut self, body: &Value) {
        self.require(body["max_tokens"].is_u64(), "max_tokens is required.");
        for message in list(&body["messages"]) {
            let blocks = list(&message["content"]);
            if message["role"] == "user" && message["content"].is_string() {
                self.user(text(&message["content"]));
            }
            for block in blocks {
                match block["type"].as_str() {
                    Some("tool_use") => self.call(block["input"].is_object(), blocks[0]["signature"] == SIGNATURE),
                    Some("tool_result") => self.result(text(&block["content"])),
                    _ => {}
                }
            }
        }
    }

    fn responses(&mut self, body: &Value) {
        let mut is_signed = body["include"].is_null();
        for item in list(&body["input"]) {
            match item["type"].as_str() {
                Some("reasoning") => is_signed = item["encrypted_content"] == SIGNATURE,
                Some("function_call") => self.call(text(&item["arguments"]).starts_with('{'), is_signed),
                Some("function_call_output") => self.result(text(&item["output"])),
                _ if item["role"] == "user" => self.user(text(&item["content"])),
                _ => {}
            }
        }
    }

    fn gemini(&mut self, body: &Value) {
        for content in list(&body["contents"]) {
            let parts = list(&content["parts"]);
            let is_signed = parts.iter().any(|part| part["thoughtSignature"] == SIGNATURE);
            for part in parts {
                if let Some(call) = part.get("functionCall") {
                    self.call(call["args"].is_object(), is_signed);
                } else if let Some(result) = part.get("functionResponse") {
                    self.result(text(&result["response"]["content"]));
                } else if content["role"] == "user" {
                    self.user(text(&part["text"]));
                }
            }
        }
    }

    fn completions(&mut self, body: &Value) {
        for message in list(&body["messages"]) {
            match message["role"].as_str() {
                Some("user") => self.user(text(&message["content"])),
                Some("tool") => self.result(text(&message["content"])),
                _ => {}
            }
            for call in list(&message["tool_calls"]) {
                self.call(text(&call["function"]["arguments"]).starts_with('{'), true);
            }
        }
    }
}

pub fn request(provider: Provider, body: Value) -> Result<Heard, &'static str> {
    let mut reading = Reading::default();
    let (read, [instructions, tools, name, limit]): (fn(&mut Reading, &Value), _) = match provider {
        Provider::Anthropic => (Reading::anthropic, ["/system", "/tools", "/name", "/max_tokens"]),
        Provider::OpenAi => (Reading::responses, ["/instructions", "/tools", "/name", "/max_output_tokens"]),
        Provider::Gemini => (
            Reading::gemini,
            ["/systemInstruction/parts", "/tools/0/functionDeclarations", "/name", "/generationConfig/maxOutputTokens"],
        ),
        Provider::Compatible => {
            (Reading::completions, ["/messages/0/content", "/tools", "/function/name", "/max_tokens"])
        }
    };
    read(&mut reading, &body);
    reading.require(reading.unanswered == 0, "A call has no result.");
    let at = |pointer: &str| body.pointer(pointer).unwrap_or(&Value::Null);
    let tools = list(at(tools)).iter().filter_map(|tool| tool.pointer(name)).map(text).collect();
    let (instructions, reply_tokens) = (text(at(instructions)), at(limit).as_u64().unwrap_or(u64::MAX));
    reading.fault.map_or(Ok(Heard { instructions, tools, reply_tokens, body, ..reading.heard }), Err)
}
