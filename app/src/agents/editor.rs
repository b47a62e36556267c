//! The editor. Its tabs are panels of one form, so a change of tab cannot lose work and a save sends them all.

use plure_domain::{
    AgentId,
    agent::{Agent, Definition},
    draft::Subject,
    fit::Fit,
    policy::Policy,
};
use plure_service::drafts::{self, Edit, Editing};

use super::{effective, frame, general, layers, lifecycle, posted, relations};
use crate::{
    drafts::{after_save, notices, save_bar, then},
    prelude::*,
};

/// What the panels draw from.
pub struct Editor<'a> {
    pub form: Form,
    pub policy: &'a Policy,
    /// `None` while it is being created.
    pub stored: Option<&'a Agent>,
    /// What was opened: the viewer's draft, or else what is published.
    pub opened: &'a Definition,
    /// The agent as it would be with what is in the form now.
    pub agent: Agent,
    pub fit: Fit<'a>,
    pub may_create: bool,
}

struct Tab {
    id: &'static str,
    label: String,
    /// The problems of fields whose name starts like this are shown here.
    fields: &'static [&'static str],
    panel: Html,
}

pub async fn show_new(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    let policy = cx.policy().await?;
    let parent = visit.query.optional("parent").map_err(|_| Error::NotFound)?;
    policy.chain(parent).ok_or(Error::NotFound)?;
    let blank = Definition { parent, ..Definition::default() };
    visit.page(|| {
        let editor = Editor::new(&cx, &policy, None, &blank, false);
        Page::new(t!("New AI agent"), editor.render(&cx, None)).under(t!("AI agents"), here().agents())
    })
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (id, policy) = (visit.param("agent")?, cx.policy().await?);
    let (editing, agent) = (drafts::open_for_editing(&cx, Subject::Agent(id)).await?, policy.agent(id));
    let (agent, opened) = agent.zip(editing.content.agent()).ok_or(Error::NotFound)?;
    let is_frozen = editing.mine.as_ref().is_some_and(|draft| !draft.state.is_editable());
    visit.page(|| {
        let editor = Editor::new(&cx, &policy, Some(agent), opened, is_frozen);
        let (actions, dialogs) = lifecycle::actions(&cx, &policy, agent);
        let body = html! {
            {lifecycle::why_unavailable(&policy, agent)}
            {crate::runs::pause::notice(&policy, agent)}
            {notices(&editing, agent.version)}
            {crate::connections::changing_tools(&cx, &policy, agent)}
            {(!editor.may_create).then(|| banner(Tone::Neutral, t!("Only an administrator can edit an agent.")))}
            {editor.render(&cx, Some(&editing))}
            {dialogs}
        };
        let trial = crate::runs::try_button(agent, editing.mine.as_ref().map(|draft| draft.id));
        frame::page(&policy, agent, body).actions(html! { {trial}{actions} })
    })
}

impl<'a> Editor<'a> {
    fn new(
        cx: &OpContext,
        policy: &'a Policy,
        stored: Option<&'a Agent>,
        opened: &'a Definition,
        is_frozen: bool,
    ) -> Self {
        let may_create = cx.is(Standing::Administrator);
        let form = Form::new("save").guarded().live().read_only(is_frozen || !may_create);
        let typed = form.typed().and_then(|typed| posted::definition(typed, opened).ok());
        let definition = typed.unwrap_or_else(|| opened.clone());
        let agent = match stored {
            Some(stored) => stored.publishing(definition),
            None => Agent::unpublished(AgentId::generate(), definition),
        };
        Self { fit: Fit::new(policy, &agent), form, policy, stored, opened, agent, may_create }
    }

    fn tabs(&self) -> Vec<Tab> {
        let panels: [(&'static [&'static str], Html); 6] = [
            (general::FIELDS, general::panel(self)),
            (&["roles"], layers::roles(self)),
            (&["skills"], layers::skills(self)),
            (&["tools", "send_email"], layers::tools(self)),
            (&[], relations::sub_agents(self)),
            (&["audience"], relations::audience(self)),
        ];
        let named = frame::PANELS.iter().zip(panels);
        named.map(|((id, label), (fields, panel))| Tab { id, label: say(label), fields, panel }).collect()
    }

    fn render(&self, cx: &OpContext, editing: Option<&Editing>) -> Html {
        let (form, tabs, visit) = (&self.form, self.tabs(), visit());
        let problems = || visit.problems().0.iter().filter(|problem| form.has_problems(&problem.field));
        let is_at_fault =
            |tab: &Tab| problems().any(|each| tab.fields.iter().any(|field| each.field.starts_with(field)));
        let was_open = |tab: &&Tab| tab.id == visit.form().get("tab");
        // The panel to show while the URL names none.
        let first =
            tabs.iter().find(|tab| is_at_fault(tab)).or(tabs.iter().find(was_open)).map_or("general", |tab| tab.id);

        let links = each(tabs.iter().map(|tab| {
            let fault =
                is_at_fault(tab).then(|| html! { <span class="fault" role="img" aria-label=t!("has errors")></span> });
            html! { <a href=format!("#{}", tab.id) data-first={tab.id == first}>{tab.label.as_str()}{fault}</a> }
        }));

        let panels = each(tabs.into_iter().map(|Tab { id, label, panel, .. }| {
            let refresh = (!form.is_read_only() && id != "sub-agents").then(|| {
                html! { <div class="without-scripts">{button(t!("Update the preview")).refreshing(id).small()}</div> }
            });
            html! { <section class="panel stack" id=id aria-label=label data-first={id == first}>{panel}{refresh}</section> }
        }));
        // Enter presses a form's first button, which must be one that saves.
        let buttons = (!form.is_read_only()).then(|| save_bar(cx, nothing()));
        let on_enter = buttons.as_ref().map(|_| html! { <input type="submit" hidden=true /> });
        form.wrap(html! {
            {on_enter}
            {editing.map(|editing| form.seen(&editing.seen))}
            {form.hidden("tab", first)}
            <div class="tabbed stack">
                {frame::tabs(cx, self.stored.map(|agent| agent.id), links)}
                <div class="editor">
                    <div class="stack"><div>{panels}</div>{buttons}</div>
                    {effective::panel(self)}
                </div>
            </div>
        })
    }
}

pub async fn create(cx: OpContext, visit: Visit) -> Result<Done> {
    store(&cx, &visit, None, &Definition::default()).await
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    let subject = Subject::Agent(visit.param("agent")?);
    let opened = drafts::open_for_editing(&cx, subject).await?.content;
    let of = Some((subject, visit.form().seen().to_owned()));
    store(&cx, &visit, of, opened.agent().ok_or(Error::NotFound)?).await
}

async fn store(cx: &OpContext, visit: &Visit, of: Option<(Subject, String)>, opened: &Definition) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let content = posted::definition(visit.form(), opened)?.into();
    Ok(after_save(visit, drafts::save(cx, Edit { of, content, then: then(visit.form()) }).await?))
}
