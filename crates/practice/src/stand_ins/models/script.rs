//! What the demo's stand-in says. It follows the lines of its task that are commands:
//!
//! - `call TOOL ARGUMENTS` is a reply with that call, and `also TOOL ARGUMENTS` adds a call to it.
//! - `pace MILLISECONDS` is how long each reply takes.
//!
//! Then it reports the results. For a task without commands it searches the memory.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Heard, Said};

const RECALL: &str = "plure_recall";
const SLOWEST_PACE: u64 = 60_000;

pub async fn follow_script(heard: &Heard) -> Said {
    let (mut replies, mut pace) = (Vec::<Vec<(String, String)>>::new(), 0);
    for (command, rest) in heard.task.lines().filter_map(|line| line.split_once(' ')) {
        let (tool, arguments) = rest.split_once(' ').unwrap_or((rest, "{}"));
        let call = (tool.to_owned(), arguments.to_owned());
        match (command, replies.last_mut()) {
            ("call", _) => replies.push(vec![call]),
            ("also", Some(calls)) => calls.push(call),
            ("pace", _) => pace = rest.parse().unwrap_or(0).min(SLOWEST_PACE),
            _ => {}
        }
    }
    if replies.is_empty() && pace == 0 {
        return improvise(heard);
    }
    tokio::time::sleep(Duration::from_millis(pace)).await;
    let mut made = 0;
    let is_next = |calls: &Vec<_>| {
        made += calls.len();
        made > heard.results.len()
    };
    match replies.into_iter().find(is_next) {
        Some(calls) => Said { calls, ..Said::default() },
        None => Said { text: format!("Done. {}", heard.results.last().map_or("", String::as_str)), ..Said::default() },
    }
}

fn improvise(heard: &Heard) -> Said {
    let pause = Duration::from_millis(25);
    if heard.results.is_empty() && heard.tools.iter().any(|tool| tool == RECALL) {
        let query: String = heard.task.lines().next().unwrap_or_default().chars().take(100).collect();
        let calls = vec![(RECALL.to_owned(), json!({"query": query}).to_string())];
        return Said { text: "I will look in the memory first.".to_owned(), calls, pause, ..Said::default() };
    }
    let recalled = heard.results.last().and_then(|result| result.parse::<Value>().ok()).unwrap_or_default();
    let entry = |entry: &Value| Some(format!("\n- **{}**: {}", entry["key"].as_str()?, entry["content"].as_str()?));
    let found: String = recalled["entries"].as_array().into_iter().flatten().filter_map(entry).take(3).collect();
    let found = if found.is_empty() { found } else { format!("\n\nThe memory holds this on the subject:\n{found}") };
    Said {
        text: format!("This is a sample reply from a stand-in, not from an AI model.{found}"),
        pause,
        ..Said::default()
    }
}
