//! `Training chat`: trying a published agent or a draft in the browser.

use plure_domain::{agent::Agent, area::Endpoint, model::Runner, run::RunKind};
use plure_service::{
    Paging,
    runs::{
        self, Filter,
        chat::{self, NewChat, Partner},
    },
};

use super::{
    history, readiness,
    story::{model_of, spending, while_under_way},
    studio,
    timeline::timeline,
};
use crate::prelude::*;

const EARLIER_SHOWN: usize = 8;

fn promise() -> String {
    t!("The agent reads with your access, and never writes or sends. Administrators can read this chat.")
}

pub async fn show_new(cx: OpContext, visit: Visit) -> Result<Reply> {
    let draft = match visit.query.parsed("draft") {
        Some(id) => Some((id, chat::agent_of_draft(&cx, id).await?)),
        None => None,
    };
    let (outline, own) =
        (runs::outline(&cx).await?, Filter { kind: Some(RunKind::Chat), is_own: true, ..Filter::default() });
    let earlier = runs::list(&cx, own, Paging::first(EARLIER_SHOWN)).await?;
    visit.page(|| {
        let (form, runner) = (Form::new("start").live(), outline.runner());
        let asked = |name| form.typed().unwrap_or(&visit.query).text(name);
        let published = asked("agent").parse().ok().and_then(|id| outline.usable().find(|agent| agent.id == id));
        let partner = match &draft {
            Some((id, agent)) => {
                let text = t!("You are trying the draft of {name}, as it stands at each message.", name = agent.name());
                banner(Tone::Info, html! { {text}" "{link(t!("Open the draft"), here().draft(*id))} })
            }
            None => LongSelect { name: "agent", label: t!("AI agent"), none: t!("Choose…"), stored: asked("agent") }
                .among(&form, outline.usable().map(|agent| (agent.id, agent.name()))),
        };
        let agent = draft.as_ref().map(|(_, agent)| agent).or(published);
        let prompts = agent.into_iter().flat_map(Agent::quick_prompts);
        let prompts = prompts.map(|prompt| button(prompt).small().icon(lu::LuMessageSquare).sending("message", prompt));
        let fields = html! {
            {partner}
            <div class="field-row">
                {form.select("endpoint", t!("Endpoint"), &asked("endpoint"), options_of::<Endpoint>())}
                <div id="chat-model" data-live=true>{models(&form, runner, agent)}</div>
            </div>
            {form.area("message", t!("Message"), "", 3)}
            <div class="actions">{button(t!("Start the chat")).primary().icon(lu::LuSendHorizontal)}</div>
            <div id="prompts" class="actions chat-prompts empty:hidden" data-live=true>{each(prompts)}</div>
        };
        let notice = match runner.for_chat().next() {
            Some(_) if runner.is_on => None,
            _ => readiness(runner).or_else(|| {
                Some(banner(Tone::Warning, t!("Every model here is for agents only, so the chat has none.")))
            }),
        };
        let earlier = (earlier.total > 0)
            .then(|| html! { <h2>{t!("Your latest chats")}</h2>{history(t!("Your latest chats"), &earlier.items)} });
        studio(&cx, html! { {notice}{form.wrap_as("card composer", fields)}{earlier} }).lead(promise())
    })
}

/// The agent's own is offered as such only where the chat may use it, so that no other is taken silently.
fn models(form: &Form, runner: &Runner, agent: Option<&Agent>) -> Html {
    let own = agent.map(|agent| runner.for_chat().find(|model| Some(model.id) == runner.choice_of(agent)));
    let (first, hint) = match own {
        None => (t!("The agent's own"), None),
        Some(Some(model)) => (t!("The agent's own ({name})", name = &model.definition.label), None),
        Some(None) => (t!("Choose…"), Some(t!("The agent's own model is not offered in the chat. Choose another."))),
    };
    let options = runner.for_chat().map(|model| (model.id.to_string(), model.definition.label.clone()));
    let select = form.select("model", t!("Model"), "", any_or(first, options));
    hint.filter(|_| !form.has_problems("model")).into_iter().fold(select, |select, hint| select.hint(hint)).html()
}

pub async fn start(cx: OpContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    let partner = match visit.query.parsed("draft") {
        Some(id) => Partner::Draft(id),
        None => Partner::Published(form.required("agent")?),
    };
    let new = NewChat {
        partner,
        endpoint: form.choice("endpoint")?,
        model: form.optional("model")?,
        message: form.text("message"),
    };
    Ok(Done::quietly_to(visit.paths().chat(chat::start(&cx, new).await?)))
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (story, outline) = (runs::get(&cx, visit.param("chat")?).await?, runs::outline(&cx).await?);
    let run = Some(&story.runs[0]).filter(|run| run.is_chat() && run.person == cx.user()).ok_or(Error::NotFound)?;
    visit.page(|| {
        let (form, stop) = (Form::new("say"), Form::new("stop"));
        let stopping = (!run.state.is_over()).then(|| button(t!("Stop")).icon(lu::LuSquare).submitting(&stop));
        let note = [model_of(run, outline.runner()), say(&run.terms.resource.label()), spending(&story)].join(" · ");
        let composer = html! {
            {form.area("message", t!("Message"), "", 2).hidden_label().placeholder(t!("Message")).focused()}
            <div class="actions">
                {button(t!("Send")).primary().icon(lu::LuSendHorizontal)}
                <span id="chat-state" class="actions" data-live=true>
                    {each(stopping)}<span class="hint">{note}</span>
                </span>
            </div>
        };
        let body = html! {
            <div id="story" class="stack" data-live=true data-follows=true>
                {timeline(&story, 0)}{while_under_way(&story, 250)}
            </div>
            {form.wrap_as("stack composer", composer)}
            {stop.bare()}
        };
        let again = run.terms.draft.map_or_else(|| here().try_agent(run.agent), |draft| here().try_draft(draft));
        (Page::new(&run.agent_name, body).lead(promise()).narrow())
            .status(run.terms.draft.map(|_| badge(Tone::Info, t!("Draft"))))
            .actions(link_button(t!("New chat"), again).icon(lu::LuPlus))
            .under(t!("Agent Studio"), here().studio())
            .under(t!("Training chat"), here().new_chat())
    })
}

pub async fn say_more(cx: OpContext, visit: Visit) -> Result<Done> {
    chat::say(&cx, visit.param("chat")?, visit.form().text("message")).await?;
    Ok(Done::quietly_to(visit.url()))
}

pub async fn stop(cx: OpContext, visit: Visit) -> Result<Done> {
    runs::cancel(&cx, visit.param("chat")?).await?;
    Ok(Done::quietly_to(visit.url()))
}
