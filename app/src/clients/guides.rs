//! How each client is given an endpoint.

use plure_domain::{area::Endpoint, keyed};
use plure_service::{
    copilot,
    oauth::{AUTHORIZE_PATH, TOKEN_PATH},
};
use serde_json::json;

use crate::prelude::*;

keyed! {
    pub enum Guide {
        Claude = "claude" => Message::verbatim("Claude"),
        ClaudeCode = "claude-code" => Message::verbatim("Claude Code"),
        VsCode = "vs-code" => Message::verbatim("VS Code"),
        Cursor = "cursor" => Message::verbatim("Cursor"),
        Copilot = "copilot" => Message::verbatim("Copilot"),
        Script = "script" => msg!("A script"),
    }
}

impl Guide {
    pub fn steps(self, cx: &OpContext, endpoint: Endpoint) -> Html {
        let (name, url) = (format!("plure-{}", endpoint.key()), visit().address(&endpoint.path()));
        let steps = match self {
            Self::Claude => vec![
                t!("In Claude, open Settings, then Connectors, and add a custom connector.").html(),
                t!("Give it a name and the address above. Leave the client ID and the secret empty.").html(),
                t!("Press Connect, and authorize it here.").html(),
            ],
            Self::ClaudeCode => vec![
                with_code(t!("Run this in a terminal:"), &format!("claude mcp add --transport http {name} {url}")),
                t!("In Claude Code, type /mcp, choose {name} and authenticate.", name = name).html(),
            ],
            Self::VsCode => {
                let file = json!({"servers": {&name: {"type": "http", "url": url}}});
                in_editor(
                    ".vscode/mcp.json",
                    &file,
                    t!("Start {name} from that file, and authorize it here.", name = name),
                )
            }
            Self::Cursor => {
                let file = json!({"mcpServers": {&name: {"url": url}}});
                let last = t!("In Cursor's MCP settings, connect {name}, and authorize it here.", name = name);
                in_editor("~/.cursor/mcp.json", &file, last)
            }
            Self::Copilot => copilot(cx, endpoint),
            Self::Script => vec![
                link(
                    t!("Create a personal token"),
                    paths::with_query(&here().new_token(), [("endpoint", endpoint.key())]),
                ),
                with_code(t!("Have your MCP library send it with each request:"), "Authorization: Bearer plure_…"),
            ],
        };
        let is_out_of_reach =
            matches!(self, Self::Claude | Self::Copilot) && !visit().address("").starts_with("https:");
        let warning =
            t!("This client calls from its maker's cloud, so it needs this server at a public https address.");
        html! {
            {is_out_of_reach.then(|| banner(Tone::Warning, warning))}
            <ol class="guide">{each(steps.into_iter().map(|step| html! { <li>{step}</li> }))}</ol>
        }
    }
}

fn in_editor(path: &str, content: &serde_json::Value, last_step: String) -> Vec<Html> {
    vec![with_code(t!("Add this to {file}:", file = path), &format!("{content:#}")), last_step.html()]
}

fn copilot(cx: &OpContext, endpoint: Endpoint) -> Vec<Html> {
    let register = cx.is(Standing::Administrator).then(|| link(t!("Register a client"), here().registered_clients()));
    let by_hand = html! {
        {t!("Where Microsoft 365 Copilot asks for a client ID and a secret, an administrator registers a client with this redirect address.")}
        " "{register}
    };
    let code = |text: String| html! { <code class="break-all">{text}</code> };
    let settings = properties([
        (t!("Authorization address"), code(visit().address(AUTHORIZE_PATH))),
        (t!("Token and refresh address"), code(visit().address(TOKEN_PATH))),
        (t!("OAuth scope"), code(endpoint.key().to_owned())),
    ]);
    vec![
        t!("To offer one agent in Microsoft 365 Copilot, an administrator opens that agent and chooses Copilot package. The steps below are for a client of your own.").html(),
        t!("In Copilot Studio, add a Model Context Protocol tool with the address above, and OAuth 2.0 with dynamic discovery.").html(),
        with_code(by_hand, copilot::REDIRECT),
        html! { <p>{t!("With a registered client, turn PKCE on in Microsoft's form and enter these:")}</p>{settings} },
    ]
}

fn with_code(text: impl Markup, code: &str) -> Html {
    html! { <p>{text.html()}</p>{snippet(code)} }
}
