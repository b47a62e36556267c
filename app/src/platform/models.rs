//! `Models`: the AI models that runs and the training chat use.

use plure_domain::model::{Effort, LABEL_LIMIT, Model, ModelDefinition, Money, Provider};
use plure_service::{
    StaffContext,
    platform::models::{self, Edit, KEY_FIELD},
};

use crate::prelude::*;

pub async fn list(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let page = visit.paging().of(models::list(&cx).await?);
    visit.page(|| {
        let new = || link_button(t!("Add a model"), paths::NEW_MODEL).icon(lu::LuPlus);
        let row = |model: &Model| {
            let it = &model.definition;
            [
                html! {
                    <a class="name" href=paths::model(model.id)>{it.label.as_str()}</a><small>{it.name.as_str()}</small>
                },
                status(model),
                say(&it.provider.label()).html(),
                say(&it.effort.label()).html(),
                format!("${} / ${}", it.input_price.exact(), it.output_price.exact()).html(),
            ]
        };
        let [name, status] = [t!("Name"), t!("Status")].map(Column::new);
        let [provider, effort, prices] =
            [t!("Provider"), t!("Effort"), t!("A million tokens in / out")].map(Column::optional);
        let purpose = t!("Agents need one to run on the server: for delegations, triggers and the training chat.");
        let list = match page.total {
            0 => empty_state(lu::LuCpu, t!("No models yet"), purpose, new()),
            _ => table(t!("Models"), [name, status, provider, effort, prices], page.items.iter().map(row)),
        };
        Page::new(t!("Models"), html! { {list}{pager(&page)} })
            .lead(t!("The AI models that every tenant's runs and training chats can use."))
            .actions(new().primary())
    })
}

fn status(model: &Model) -> Html {
    let use_of_it = match (model.definition.for_agents, model.definition.agents_only) {
        (true, false) => badge(Tone::Success, t!("Agents and chat")),
        (true, true) => badge(Tone::Success, t!("Agents only")),
        (false, false) => badge(Tone::Neutral, t!("Chat only")),
        (false, true) => badge(Tone::Neutral, t!("Not in use")),
    };
    html! { {use_of_it}" "{model.is_default.then(|| badge(Tone::Info, t!("Default")))} }
}

fn editor(form: &Form, it: &ModelDefinition, is_default: bool, has_key: bool) -> Html {
    let provider = form.typed().and_then(|typed| typed.keyed("provider")).unwrap_or(it.provider);
    let address = match provider.usual_address() {
        Some(usual) => t!("Leave it empty for {address}", address = usual),
        None => t!("Such as http://localhost:11434/v1/ for Ollama. The operator must allow a private address's range."),
    };
    let key = match has_key {
        true => t!("One is stored. Leave this empty to keep it; a new address drops it."),
        false => t!("It is stored encrypted, and never shown again."),
    };
    let connection = html! {
        {form.text("label", t!("Name"), &it.label).limit(LABEL_LIMIT).focused_if_empty().hint(t!("What tenants see."))}
        <div class="field-row">
            {form.select("provider", t!("Provider"), it.provider.key(), options_of::<Provider>())}
            {form.text("name", t!("Model ID"), &it.name).monospace().hint(t!("As the provider writes it."))}
            {form.select("effort", t!("Effort"), it.effort.key(), options_of::<Effort>())
                .hint(t!("Ignored by providers without it."))}
        </div>
        {form.text("address", t!("Address"), &it.address).monospace()
            .hint(html! { <span id="usual-address" data-live=true>{address}</span> })}
        {form.password(KEY_FIELD, t!("API key"), "new-password").hint(key)}
    };
    // A new model has no price yet, and 0 would switch its budgets off.
    let price = |price: Money| if it.label.is_empty() { String::new() } else { price.exact() };
    let prices = html! {
        <div class="field-row">
            {form.text("input_price", t!("A million tokens in (US$)"), &price(it.input_price))}
            {form.text("output_price", t!("A million tokens out (US$)"), &price(it.output_price))}
        </div>
        <p class="hint">
            {t!("Budgets count by these prices. With both at 0, only the limits on steps and time end a run.")}
        </p>
        <div class="field-row">
            {form.text("context_tokens", t!("Context, in tokens"), &it.context_tokens.to_string())}
            {form.text("reply_tokens", t!("Longest reply, in tokens"), &it.reply_tokens.to_string())}
        </div>
    };
    let uses = html! {
        <div class="ticks">
            {form.tick("for_agents", "on", t!("Available to AI agents"), it.for_agents)
                .hint(t!("Without it, runs that use this model fail. None switches to another."))}
            {form.tick("agents_only", "on", t!("For agents only"), it.agents_only)
                .hint(t!("The training chat does not offer it."))}
            {form.tick("default", "on", t!("The server's default"), is_default)
                .hint(t!("For agents that name no model, such as the system agents."))}
        </div>
    };
    html! { {card(t!("Model"), connection)}{card(t!("Prices and limits"), prices)}{card(t!("Who uses it"), uses)} }
}

fn read(form: &Fields) -> Result<Edit> {
    let price =
        |name| Money::parse(form.get(name)).ok_or_else(|| Error::invalid(name, msg!("Give an amount, such as 2.50.")));
    // What is no number is out of range, and is refused as that.
    let tokens = |name| form.get(name).trim().parse().unwrap_or(0);
    let definition = ModelDefinition {
        label: form.text("label"),
        provider: form.choice("provider")?,
        name: form.text("name"),
        address: form.text("address"),
        effort: form.choice("effort")?,
        input_price: price("input_price")?,
        output_price: price("output_price")?,
        context_tokens: tokens("context_tokens"),
        reply_tokens: tokens("reply_tokens"),
        for_agents: form.has("for_agents"),
        agents_only: form.has("agents_only"),
    };
    let key = (!form.get(KEY_FIELD).trim().is_empty()).then(|| form.secret(KEY_FIELD));
    Ok(Edit { definition, key, is_default: form.has("default") })
}

fn page(title: String, body: Html) -> Page {
    Page::new(title, body).under(t!("Models"), paths::MODELS.into()).narrow()
}

pub async fn show_new(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let needs_default = models::list(&cx).await?.iter().all(|model| !model.is_default);
    visit.page(|| {
        let form = Form::new("create").guarded().live();
        let fields = editor(&form, &ModelDefinition::default(), needs_default, false);
        let buttons = [button(t!("Add the model")).primary(), link_button(t!("Cancel"), paths::MODELS)];
        page(t!("Add a model"), form.wrap(html! { {fields}<div class="actions">{each(buttons)}</div> }))
    })
}

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let model = models::get(&cx, visit.param("model")?).await?;
    visit.page(|| {
        let (save, test, delete) = (Form::new("save").guarded().live(), Form::new("test"), Form::new("delete"));
        let (name, fields) =
            (&model.definition.label, editor(&save, &model.definition, model.is_default, model.has_key));
        let text = html! {
            <p>{t!("The runs of agents that use it will fail until they are given another model.")}</p>
        };
        let body = html! {
            {test.bare()}
            {save.wrap(html! {
                {save.seen(&model.revision.to_string())}{fields}
                <div class="actions">{button(t!("Save")).primary()}</div>
            })}
            {delete.dialog(t!("Delete {name}?", name = name), text, button(t!("Delete the model")).primary().danger())}
        };
        let actions = html! {
            {button(t!("Test the model")).icon(lu::LuFlaskConical).submitting(&test)}
            {button(t!("Delete")).icon(lu::LuTrash2).danger().opening(&delete)}
        };
        page(name.clone(), body).status(status(&model)).actions(actions)
    })
}

pub async fn create(cx: StaffContext, visit: Visit) -> Result<Done> {
    let id = models::create(&cx, read(visit.form())?).await?;
    Ok(Done::to(paths::model(id), msg!("Model added. Test it next.")))
}

pub async fn save(cx: StaffContext, visit: Visit) -> Result<Done> {
    let seen = visit.form().seen().parse().unwrap_or_default();
    models::update(&cx, visit.param("model")?, seen, read(visit.form())?).await?;
    Ok(Done::here(&visit, msg!("Model saved.")))
}

pub async fn test(cx: StaffContext, visit: Visit) -> Result<Done> {
    let tried = visit.toolbox().try_model(&cx, visit.param("model")?).await?;
    if !tried.called_the_tool {
        return Err(Error::refused(msg!(
            "The model answered, but did not call the tool that it was asked to. Agents need one that does."
        )));
    }
    Ok(Done::here(
        &visit,
        msg!("The model answered in {count} ms, and called a tool.", count = tried.took.as_millis() as u64),
    ))
}

pub async fn delete(cx: StaffContext, visit: Visit) -> Result<Done> {
    models::delete(&cx, visit.param("model")?).await?;
    Ok(Done::to(paths::MODELS, msg!("Model deleted.")))
}
