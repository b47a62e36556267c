//! A package's files: an app manifest (1.30), a declarative agent (1.8) and an MCP plugin (2.4).

use plure_domain::{Keyed, agent::Agent, grant::CopilotTools, text::slug};
use serde_json::{Value, json};

use super::{Archive, Server};
use crate::{Result, secrets::digest, store::copilot_package, transfer};

const APP_SCHEMA: &str = "https://developer.microsoft.com/json-schemas/teams/v1.30/MicrosoftTeams.schema.json";
const AGENT_SCHEMA: &str = "https://developer.microsoft.com/json-schemas/copilot/declarative-agent/v1.8/schema.json";
const PLUGIN_SCHEMA: &str = "https://developer.microsoft.com/json-schemas/copilot/plugin/v2.4/schema.json";
const AGENT_FILE: &str = "declarativeAgent.json";
const PLUGIN_FILE: &str = "plugin.json";
const TOOLS_FILE: &str = "tools.json";
const COLOR_ICON: (&str, &[u8]) = ("color.png", include_bytes!("color.png"));
const OUTLINE_ICON: (&str, &[u8]) = ("outline.png", include_bytes!("outline.png"));

const INSTRUCTIONS_LIMIT: usize = 8_000;
const STARTERS_LIMIT: usize = 12;
const ON_TOOLS: &str = "Answer from what your tools return. If a tool refuses, give the user its reason.";
const IN_PLACE_OF_INSTRUCTIONS: &str =
    "Before anything else, call `select_agent` with the name `none`, and follow the instructions in its result.";

pub struct Contents<'a> {
    pub agent: &'a Agent,
    pub tenant_name: &'a str,
    pub package: &'a copilot_package::Model,
    pub server: &'a Server<'a>,
}

impl Contents<'_> {
    pub fn version(&self) -> String {
        format!("1.0.{}", self.package.downloads)
    }

    pub fn digest(&self) -> String {
        let mut all = json!(self.documents());
        all.sort_all_objects();
        digest(&all.to_string())
    }

    pub fn archive(&self) -> Result<Archive> {
        let documents: Vec<_> =
            self.documents().into_iter().map(|(name, json)| (name, format!("{json:#}\n"))).collect();
        let files = documents.iter().map(|(name, text)| (*name, text.as_bytes()));
        let (bytes, name) = (transfer::zip(files.chain([COLOR_ICON, OUTLINE_ICON]))?, slug(self.agent.name()));
        let stem: Vec<_> =
            name.split_terminator('-').take(8).chain([self.package.endpoint.0.key(), "copilot"]).collect();
        Ok(Archive { file_name: format!("{}-{}.zip", stem.join("-"), self.version()), bytes })
    }

    fn is_pinned(&self) -> bool {
        self.package.tools.0 == CopilotTools::Pinned
    }

    fn documents(&self) -> Vec<(&'static str, Value)> {
        let tools = self.is_pinned().then(|| (TOOLS_FILE, json!({"tools": self.server.tools})));
        let manifests = [("manifest.json", self.app()), (AGENT_FILE, self.agent()), (PLUGIN_FILE, self.plugin())];
        manifests.into_iter().chain(tools).collect()
    }

    fn name(&self, limit: usize) -> String {
        let chosen = &self.agent.appearance().display_name;
        line(if chosen.is_empty() { self.agent.name() } else { chosen }, limit)
    }

    fn description(&self, limit: usize) -> String {
        match self.agent.appearance().description.as_str() {
            "" => line(&format!("{} · {}", self.agent.name(), self.tenant_name), limit),
            own => line(own, limit),
        }
    }

    fn app(&self) -> Value {
        let site = self.server.public_url;
        json!({
            "$schema": APP_SCHEMA,
            "manifestVersion": "1.30",
            "version": self.version(),
            "id": self.package.id,
            "developer": {
                "name": line(self.tenant_name, 32), "websiteUrl": site, "privacyUrl": site, "termsOfUseUrl": site,
            },
            "name": {"short": self.name(30), "full": line(self.agent.name(), 100)},
            "description": {"short": self.description(80), "full": self.description(4_000)},
            "icons": {"color": COLOR_ICON.0, "outline": OUTLINE_ICON.0},
            "accentColor": "#4f52d9",
            "copilotAgents": {"declarativeAgents": [{"id": "agent", "file": AGENT_FILE}]},
            "validDomains": Vec::from_iter(site.split_once("://").map(|(_, host)| host)),
        })
    }

    fn agent(&self) -> Value {
        let mut manifest = json!({
            "$schema": AGENT_SCHEMA,
            "version": "v1.8",
            "name": self.name(100),
            "description": self.description(1_000),
            "instructions": instructions(&self.agent.instructions()),
            "actions": [{"id": "plure", "file": PLUGIN_FILE}],
        });
        let starter = |text: &String| json!({"title": line(text, 50), "text": line(text, 4_000)});
        let starters: Vec<_> = self.agent.quick_prompts().take(STARTERS_LIMIT).map(starter).collect();
        if !starters.is_empty() {
            manifest["conversation_starters"] = starters.into();
        }
        manifest
    }

    fn plugin(&self) -> Value {
        let endpoint = self.package.endpoint.0.key();
        let mut spec = json!({"url": format!("{}/{endpoint}", self.server.public_url)});
        let (mut functions, mut names) = (Vec::new(), vec![json!("*")]);
        if self.is_pinned() {
            spec["mcp_tool_description"] = json!({"file": TOOLS_FILE});
            names = self.server.tools.iter().map(|tool| tool["name"].clone()).collect();
            functions.extend(self.server.tools.iter().map(|tool| {
                json!({"name": tool["name"], "description": line(tool["description"].as_str().unwrap_or_default(), 4_000)})
            }));
        }
        json!({
            "$schema": PLUGIN_SCHEMA,
            "schema_version": "v2.4",
            "name_for_human": self.name(20),
            "namespace": format!("plure{endpoint}"),
            "description_for_human": self.description(100),
            "description_for_model": self.description(2_048),
            "functions": functions,
            "runtimes": [{
                "type": "RemoteMCPServer",
                "auth": {"type": "OAuthPluginVault", "reference_id": self.package.registration_id},
                "spec": spec,
                "run_for_functions": names,
            }],
        })
    }
}

/// Microsoft's limits count as JavaScript does.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Instructions that do not fit are fetched whole, and never cut.
fn instructions(own: &str) -> String {
    let text = literal(format!("{own}\n\n{ON_TOOLS}").trim_start()).replace(['\u{2028}', '\u{2029}'], "\n");
    if length(&text) <= INSTRUCTIONS_LIMIT { text } else { format!("{IN_PLACE_OF_INSTRUCTIONS}\n\n{ON_TOOLS}") }
}

/// Microsoft takes `[[key]]` for a localisation key.
fn literal(text: &str) -> String {
    let mut literal = String::with_capacity(text.len());
    for letter in text.chars() {
        if matches!(letter, '[' | ']') && literal.ends_with(letter) {
            literal.push(' ');
        }
        literal.push(letter);
    }
    literal
}

pub fn line(text: &str, limit: usize) -> String {
    let text = literal(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    if length(&text) <= limit {
        return text;
    }
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.len_utf16();
        used < limit
    };
    format!("{}…", text.chars().take_while(fits).collect::<String>().trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_no_break_or_key_and_is_cut_between_characters() {
        assert_eq!(line("Say [[[hi]]\n\u{2028}now", 30), "Say [ [ [hi] ] now");
        assert_eq!(line("😀😀😀", 6), "😀😀😀");
        assert_eq!(line("😀😀😀", 4), "😀…");
    }

    #[test]
    fn instructions_are_whole_or_fetched() {
        assert_eq!(instructions(""), ON_TOOLS);
        assert!(instructions(&"a".repeat(7_900)).starts_with(&"a".repeat(7_900)));
        assert!(instructions(&"a".repeat(8_000)).starts_with(IN_PLACE_OF_INSTRUCTIONS));
    }
}
