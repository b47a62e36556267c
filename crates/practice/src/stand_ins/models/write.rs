//! Writes a reply as each provider's server-sent events.

use plure_domain::{json::Shape, model::Provider};
use serde_json::{Value, json};

use super::{SIGNATURE, Said};

struct Call<'a> {
    id: String,
    name: &'a str,
    /// In two pieces, as they come in pieces from a real model.
    arguments: [&'a str; 2],
}

/// Tokens in, and tokens out.
type Usage = (u64, u64);

pub fn events(provider: Provider, said: &Said, first_call: usize, usage: Usage) -> Vec<String> {
    let words: Vec<_> = said.text.split_inclusive(' ').collect();
    let mut calls = Vec::new();
    for (number, (name, arguments)) in (first_call..).zip(&said.calls) {
        let arguments = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2)).into();
        calls.push(Call { id: format!("call_{number}"), name, arguments });
    }
    let named = |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default());
    let plain = |event: Value| format!("data: {event}\n\n");
    match provider {
        Provider::Anthropic => anthropic(&words, &calls, usage).into_iter().map(named).collect(),
        Provider::OpenAi => responses(&words, &calls, usage).into_iter().map(named).collect(),
        Provider::Gemini => {
            let filled = |event| calls.iter().fold(plain(event), with_arguments);
            gemini(&words, &calls, usage).into_iter().map(filled).collect()
        }
        Provider::Compatible => {
            completions(&words, &calls, usage).into_iter().map(plain).chain(["data: [DONE]\n\n".to_owned()]).collect()
        }
    }
}

fn anthropic(words: &[&str], calls: &[Call], (input, output): Usage) -> Vec<Value> {
    let thinking = vec![
        json!({"type": "thinking_delta", "thinking": "Sample reasoning."}),
        json!({"type": "signature_delta", "signature": SIGNATURE}),
    ];
    let mut blocks = vec![(json!({"type": "thinking", "thinking": "", "signature": ""}), thinking)];
    if !words.is_empty() {
        let deltas = words.iter().map(|word| json!({"type": "text_delta", "text": word}));
        blocks.push((json!({"type": "text", "text": ""}), deltas.collect()));
    }
    for Call { id, name, arguments } in calls {
        let deltas = arguments.map(|piece| json!({"type": "input_json_delta", "partial_json": piece}));
        blocks.push((json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas.into()));
    }
    // What came from the cache is counted apart.
    let usage = json!({"input_tokens": input - input / 2, "cache_read_input_tokens": input / 2, "output_tokens": 1});
    let message = json!({"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let delta = json!({"stop_reason": if calls.is_empty() { "end_turn" } else { "tool_use" }});
    events.push(json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": output}}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn responses(words: &[&str], calls: &[Call], (input, output): Usage) -> Vec<Value> {
    let reasoning = json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE});
    let mut items = vec![(reasoning, "", Vec::new())];
    if !words.is_empty() {
        let content = json!([{"type": "output_text", "text": words.concat()}]);
        items.push((json!({"type": "message", "role": "assistant", "content": content}), "output_text", words.into()));
    }
    for Call { id, name, arguments } in calls {
        let item = json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.concat()});
        items.push((item, "function_call_arguments", arguments.into()));
    }
    let mut response = json!({"id": "resp_1", "object": "response", "model": "sample", "status": "in_progress"});
    let mut events = vec![json!({"type": "response.created", "response": response})];
    for (index, (item, kind, pieces)) in items.iter().enumerate() {
        let delta = |piece| json!({"type": format!("response.{kind}.delta"), "output_index": index, "delta": piece});
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": item}));
        events.extend(pieces.iter().map(delta));
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }
    response["status"] = "completed".into();
    response["output"] = items.into_iter().map(|(item, ..)| item).collect();
    response["usage"] = json!({"input_tokens": input, "output_tokens": output, "total_tokens": input + output});
    events.push(json!({"type": "response.completed", "response": response}));
    events
}

fn gemini(words: &[&str], calls: &[Call], (input, output): Usage) -> Vec<Value> {
    let chunk = |parts: Value| json!({"candidates": [{"content": {"role": "model", "parts": parts}, "index": 0}]});
    let call = |Call { id, name, .. }: &Call| json!({"functionCall": {"name": name, "args": id}});
    let mut parts: Vec<_> = if calls.is_empty() { vec![json!({"text": ""})] } else { calls.iter().map(call).collect() };
    parts[0]["thoughtSignature"] = SIGNATURE.into();
    let mut last = chunk(parts.into());
    last["candidates"][0]["finishReason"] = "STOP".into();
    // Thoughts are counted apart.
    last["usageMetadata"] = json!({
        "promptTokenCount": input, "candidatesTokenCount": output - output / 2, "thoughtsTokenCount": output / 2,
        "totalTokenCount": input + output,
    });
    words.iter().map(|word| chunk(json!([{"text": word}]))).chain([last]).collect()
}

/// Puts a call's arguments where [`gemini`] left its id. They stay text, so that they go out as they were said.
fn with_arguments(event: String, call: &Call) -> String {
    let arguments = call.arguments.concat().replace(['\r', '\n'], " ");
    let arguments = if serde_json::from_str::<Shape>(&arguments).is_ok() { &arguments } else { "null" };
    event.replace(&format!(r#""args":"{}""#, call.id), &format!(r#""args":{arguments}"#))
}

fn completions(words: &[&str], calls: &[Call], (input, output): Usage) -> Vec<Value> {
    let chunk = |choices: Value| json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": choices});
    let delta = |delta: Value| chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]));
    let mut events: Vec<_> = words.iter().map(|word| delta(json!({"content": word}))).collect();
    for (index, Call { id, name, arguments: [start, rest] }) in calls.iter().enumerate() {
        let function = json!({"name": name, "arguments": start});
        events
            .push(delta(json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]})));
        events.push(delta(json!({"tool_calls": [{"index": index, "function": {"arguments": rest}}]})));
    }
    let reason = if calls.is_empty() { "stop" } else { "tool_calls" };
    events.push(chunk(json!([{"index": 0, "delta": {}, "finish_reason": reason}])));
    let mut usage = chunk(json!([]));
    usage["usage"] = json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output});
    events.push(usage);
    events
}
