//! The four steps. Fields have the English names that Microsoft's portal gives them.

use plure_domain::{agent::Agent, area::Endpoint, grant::CopilotTools};
use plure_service::{
    copilot::Package,
    oauth::{AUTHORIZE_PATH, TOKEN_PATH},
};
use serde_json::Value;

use crate::prelude::*;

const PORTAL: &str = "https://dev.teams.microsoft.com/tools";
/// Beyond this many, Microsoft advises that Copilot may choose less well.
const ADVISED_TOOLS: usize = 10;

pub struct Steps<'a> {
    pub agent: &'a Agent,
    pub endpoint: Endpoint,
    pub tools: &'a [Value],
    pub package: Option<&'a Package>,
    pub secret: Option<String>,
}

impl Steps<'_> {
    pub fn render(&self) -> Html {
        let later = |text: String| html! { <p class="hint">{text}</p> };
        let [client, register, download, upload] = match self.package {
            Some(package) => [self.client(package), self.register(package), self.download(package), upload(package)],
            None => [
                self.start(),
                later(t!("You give Microsoft the client's ID and secret, and get a registration ID back.")),
                later(t!("It holds the agent's name, instructions and quick prompts, and no secret.")),
                later(t!("An administrator of Microsoft 365 adds it for the people who need it.")),
            ],
        };
        html! {
            {card(t!("1. Create its OAuth client"), client)}
            {card(t!("2. Register the client with Microsoft"), register)}
            {card(t!("3. Download the package"), download)}
            {card(t!("4. Upload it to Microsoft 365"), upload)}
        }
    }

    fn promise(&self) -> Html {
        let text = t!(
            "Whoever signs in through this client is locked to {name} on {path}. Nobody can choose otherwise.",
            name = self.agent.name(),
            path = format!("/{}", self.endpoint.key())
        );
        html! { <p>{text}</p> }
    }

    fn start(&self) -> Html {
        let make = button(t!("Create the client")).primary().icon(lu::LuKeyRound);
        Form::new("create").wrap(html! { {self.promise()}<div class="actions">{make}</div> })
    }

    fn client(&self, package: &Package) -> Html {
        let (form, name) = (Form::new("remove"), self.agent.name());
        let text = t!("The package stops working, and everyone who connected through it is disconnected at once.");
        let title = t!("Remove the Copilot client for {name}?", name = name);
        html! {
            {self.promise()}
            <div class="actions">
                {badge(Tone::Neutral, say(&plural!(package.people_connected as usize, "1 person connected", "{count} people connected")))}
                {link(t!("See connected clients"), here().clients())}
                <span class="ml-auto">{button(t!("Remove the client")).small().danger().opening(&form)}</span>
            </div>
            {form.dialog(title, html! { <p>{text}</p> }, button(t!("Remove")).primary().danger())}
        }
    }

    fn register(&self, package: &Package) -> Html {
        let field = |id, name: &str, value: &str| copyable(id, name.to_owned(), value);
        let secret = match &self.secret {
            Some(secret) => html! {
                {field("client-secret", "Client secret", secret)}
                {banner(Tone::Warning, t!("The secret is shown only now. Copy it before you leave this page."))}
            },
            None => self.lost_secret(),
        };
        html! {
            <p>
                {t!("In the Teams Developer Portal, open Tools, then OAuth client registration, and enter these.")}" "
                <a href=PORTAL target="_blank" rel="noreferrer">{t!("Open the portal in a new tab")}</a>
            </p>
            {field("base-url", "Base URL", &visit().address(&format!("/{}", self.endpoint.key())))}
            {field("client-id", "Client ID", &package.client_id)}
            {secret}
            {field("authorize", "Authorization endpoint", &visit().address(AUTHORIZE_PATH))}
            {field("token", "Token endpoint, Refresh endpoint", &visit().address(TOKEN_PATH))}
            {field("scope", "Scope", self.endpoint.key())}
            <p><strong>{t!("Turn PKCE on.")}</strong>" "{t!("Without it, this server refuses every sign-in.")}</p>
        }
    }

    fn lost_secret(&self) -> Html {
        let form = Form::new("replace_secret");
        let text = t!(
            "The old one stops working at once. Until Microsoft has the new one, nobody can sign in, and those who are connected are cut off within an hour."
        );
        let title = t!("Replace the secret for {name}?", name = self.agent.name());
        html! {
            <div class="field">
                <span class="label">"Client secret"</span>
                <div class="actions">
                    <span class="hint">{t!("It was shown once, when it was made.")}</span>
                    {button(t!("Create a new secret")).small().opening(&form)}
                </div>
            </div>
            {form.dialog(title, html! { <p>{text}</p> }, button(t!("Replace the secret")).primary().danger())}
        }
    }

    fn download(&self, package: &Package) -> Html {
        let form = Form::new("download");
        let modes = t!(
            "Dynamic: Copilot asks for each person's tools as it runs. Pinned: the package lists them, and a new tool needs a new package. Either way, every call is checked here."
        );
        let outdated = t!(
            "The agent or its tools have changed since the last download. Its limits already hold; download and upload it again to bring Copilot up to date."
        );
        form.wrap(html! {
            {package.is_outdated.then(|| banner(Tone::Info, outdated))}
            {form.text("registration_id", t!("OAuth client registration ID"), &package.registration_id).monospace()
                .hint(t!("The portal shows it once you save the registration."))}
            {form.radios("tools", t!("Tools"), package.tools.key(), options_of::<CopilotTools>()).hint(modes)}
            {self.tool_list()}
            <div class="actions">{button(t!("Download")).primary().icon(lu::LuDownload)}</div>
        })
    }

    fn tool_list(&self) -> Html {
        let count = self.tools.len();
        let name = |tool: &Value| html! { <li><code>{tool["name"].as_str().unwrap_or_default()}</code></li> };
        let advice = (count > ADVISED_TOOLS).then(|| {
            let text = t!("Copilot chooses best among {limit} tools or fewer.", limit = ADVISED_TOOLS);
            let tab = format!("{}#tools", here().agent(self.agent.id));
            html! { <p class="hint">{text}" "{link(t!("Narrow the agent's tools"), tab)}</p> }
        });
        html! {
            <details>
                <summary>{say(&plural!(count, "The agent allows 1 tool here", "The agent allows {count} tools here"))}</summary>
                <ul class="flex flex-wrap gap-x-3 gap-y-1 mt-2">{each(self.tools.iter().map(name))}</ul>
            </details>
            {advice}
        }
    }
}

fn upload(package: &Package) -> Html {
    let last = |at| html! { <p class="hint">{t!("Last downloaded on {time}.", time = exact_time(at))}</p> };
    html! {
        <p>{t!("In the Microsoft 365 admin center, upload the file as a custom agent, and choose who gets it. A later download updates the same app.")}</p>
        <p>{t!("At first use, Copilot asks each person to sign in here.")}</p>
        {package.downloaded_at.map(last)}
    }
}
