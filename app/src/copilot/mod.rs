//! `Copilot package`: the steps that put an agent into Microsoft 365 Copilot.

mod steps;

use plure_domain::{area::Endpoint, tools::SELECT_TENANT};
use plure_service::copilot::{self, Of, Server};
use serde_json::Value;

use self::steps::Steps;
use crate::{agents, prelude::*};

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/agents/{agent}/copilot", show)
            .action("create", create)
            .action("replace_secret", replace_secret)
            .action("download", download)
            .action("remove", remove),
    ]
}

fn which(visit: &Visit) -> Result<Of> {
    Ok(Of { agent: visit.param("agent")?, endpoint: visit.query.keyed("endpoint").unwrap_or_default() })
}

/// Less the one that a locked client is always refused.
async fn tools(cx: &OpContext, visit: &Visit, of: Of) -> Result<Vec<Value>> {
    let caller = copilot::caller(cx, of).await?;
    let described = visit.toolbox().tools_of_agent(&caller).into_iter().map(visit.app.describe_tool);
    Ok(described.filter(|tool| tool["name"] != SELECT_TENANT).collect())
}

async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    render(&cx, &visit, None).await
}

/// `secret` is known only to the answer of the action that made it.
async fn render(cx: &OpContext, visit: &Visit, secret: Option<String>) -> Result<Reply> {
    let of = which(visit)?;
    let in_use = copilot::endpoints(cx, of.agent).await?;
    let (policy, tools) = (cx.policy().await?, tools(cx, visit, of).await?);
    let agent = policy.agent(of.agent).ok_or(Error::NotFound)?;
    let package = copilot::get(cx, of, &Server { public_url: &visit.app.public_url, tools: &tools }).await?;
    visit.page(|| {
        let tab = |endpoint: &Endpoint| {
            let mark = in_use.contains(endpoint).then(|| html! { " "{badge(Tone::Success, t!("Has a client"))} });
            let label = html! { {say(&endpoint.label())}{mark} };
            (label, visit.url_with("endpoint", endpoint.key()), *endpoint == of.endpoint)
        };
        let warning = t!("Copilot calls from Microsoft's cloud, so it needs this server at a public https address.");
        let steps = Steps { agent, endpoint: of.endpoint, tools: &tools, package: package.as_ref(), secret };
        let body = html! {
            {link_tabs(t!("Endpoint"), Endpoint::ALL.iter().map(tab))}
            {(!visit.app.public_url.starts_with("https:")).then(|| banner(Tone::Warning, warning))}
            {steps.render()}
        };
        let lead = t!(
            "Offer {name} in Microsoft 365 Copilot. Each person signs in here, and works within their own roles and this agent's limits.",
            name = agent.name()
        );
        (Page::new(t!("Copilot package"), body).mark(agents::avatar(agent.appearance())).lead(lead))
            .status(each(policy.unavailable(agent.id).map(|_| agents::status(&policy, agent))))
            .under(t!("AI agents"), here().agents())
            .under(agent.name(), here().agent(agent.id))
            .narrow()
    })
}

async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    let credentials = copilot::create(&cx, which(&visit)?).await?;
    render(&cx, &visit, credentials.secret).await.map(Done::Reply)
}

async fn replace_secret(cx: OpContext, visit: Visit) -> Result<Done> {
    let credentials = copilot::replace_secret(&cx, which(&visit)?).await?;
    render(&cx, &visit, credentials.secret).await.map(Done::Reply)
}

async fn download(cx: OpContext, visit: Visit) -> Result<Done> {
    let (form, of) = (visit.form(), which(&visit)?);
    let tools = tools(&cx, &visit, of).await?;
    let server = Server { public_url: &visit.app.public_url, tools: &tools };
    let archive = copilot::download(&cx, of, &server, form.text("registration_id"), form.choice("tools")?).await?;
    Ok(Done::Reply(Reply::download(&archive.file_name, "application/zip", archive.bytes)))
}

async fn remove(cx: OpContext, visit: Visit) -> Result<Done> {
    copilot::remove(&cx, which(&visit)?).await?;
    Ok(Done::here(&visit, msg!("Client removed.")))
}
