//! The API's reference, drawn on the server from its OpenAPI document, so that it needs no script and no network.

use serde_json::Value;

use crate::prelude::*;

struct Operation<'a> {
    method: String,
    path: &'a str,
    spec: &'a Value,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub async fn show((): (), visit: Visit) -> Result<Reply> {
    let document = (visit.app.api_document)();
    let operations = entries(&document["paths"]).flat_map(|(path, methods)| {
        entries(methods).map(|(method, spec)| Operation { method: method.to_uppercase(), path, spec })
    });
    let operations: Vec<_> = operations.collect();
    visit.page(|| {
        let entry = |operation: &Operation| {
            let target = format!("#{}", text(&operation.spec["operationId"]));
            [html! { <span lang="en">{link(text(&operation.spec["summary"]), target)}</span> }, route(operation)]
        };
        let body = html! {
            {table(t!("Operations"), [t!("Operation"), t!("Route")].map(Column::new), operations.iter().map(entry))}
            {each(operations.iter().map(|each| operation(&visit.app.public_url, each)))}
            <h2>{t!("Schemas")}</h2>
            {each(entries(&document["components"]["schemas"]).map(|(name, spec)| schema(name, spec)))}
        };
        Page::new(t!("API reference"), html! { <div class="api-reference stack">{body}</div> })
            .lead(t!("Send a key from Settings in the header “Authorization: Bearer”. Times are epoch milliseconds."))
            .actions(link_button(t!("OpenAPI document"), paths::API_DOCUMENT).icon(lu::LuFileJson))
    })
}

fn route(Operation { method, path, .. }: &Operation) -> Html {
    let tone = match method.as_str() {
        "GET" => Tone::Info,
        "DELETE" => Tone::Danger,
        _ => Tone::Warning,
    };
    html! { {badge(tone, method.as_str())}" "<code>{*path}</code> }
}

/// The document is in English, with `code` between backticks.
fn prose(value: &Value) -> Html {
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{piece}</code> }
        } else {
            piece.html()
        }
    };
    html! { <span lang="en">{each(text(value).split('`').enumerate().filter(|(_, piece)| !piece.is_empty()).map(piece))}</span> }
}

fn operation(url: &str, operation: &Operation) -> Html {
    let (spec, id) = (operation.spec, text(&operation.spec["operationId"]));
    let body = &spec["requestBody"]["content"]["application/json"];
    let parameters = items(&spec["parameters"])
        .map(|each| (text(&each["name"]), each["required"] == true, &each["schema"], &each["description"]));
    let response = |(status, response): (&String, &Value)| {
        let shape = kind(&response["content"]["application/json"]["schema"]);
        [html! { <code>{status.as_str()}</code> }, shape, prose(&response["description"])]
    };
    let columns = [Column::tight(t!("Status")), Column::new(t!("Body")), Column::new(t!("Meaning"))];
    let mut example = format!(
        "curl -X {} {url}{} \\\n  -H \"Authorization: Bearer $PLURE_API_KEY\"",
        operation.method, operation.path
    );
    if let Some(sent) = body.get("example") {
        example += &format!(" \\\n  --json '{sent}'");
    }
    html! {
        <section class="card" id=id>
            <h2 lang="en">{text(&spec["summary"])}</h2>
            <p>{route(operation)}</p>
            <p>{prose(&spec["description"])}</p>
            {snippet(&example)}
            {fields(t!("Parameters of {name}", name = id), parameters)}
            {body.get("schema").map(|shape| html! { <p>{t!("Request body:")}" "{kind(shape)}</p> })}
            {table(t!("Answers of {name}", name = id), columns, entries(&spec["responses"]).map(response))}
        </section>
    }
}

fn fields<'a>(label: String, all: impl Iterator<Item = (&'a str, bool, &'a Value, &'a Value)>) -> Option<Html> {
    let row = |(name, is_required, shape, description): (&str, bool, &Value, &Value)| {
        [
            html! { <code>{name}</code>{is_required.then(|| html! { <small>{t!("Always there")}</small> })} },
            kind(shape),
            prose(description),
        ]
    };
    let rows: Vec<_> = all.map(row).collect();
    (!rows.is_empty()).then(|| table(label, [t!("Name"), t!("Type"), t!("Meaning")].map(Column::new), rows))
}

fn choices(shape: &Value) -> impl Iterator<Item = &Value> {
    items(&shape["oneOf"])
}

fn schema(name: &str, spec: &Value) -> Html {
    let properties = entries(&spec["properties"]).map(|(field, shape)| {
        let described = [shape].into_iter().chain(choices(shape)).find_map(|each| each.get("description"));
        let is_required = items(&spec["required"]).any(|each| each == field.as_str());
        (field.as_str(), is_required, shape, described.unwrap_or(&Value::Null))
    });
    let forms = choices(spec).map(|form| html! { <li>{kind(form)}" "{prose(&form["description"])}</li> });
    let shape = match (fields(t!("Fields of {name}", name = name), properties), spec.get("oneOf")) {
        (Some(table), _) => table,
        (None, Some(_)) => html! { <p>{t!("One of:")}</p><ul class="stack gap-2">{each(forms)}</ul> },
        (None, None) => html! { <p>{kind(spec)}</p> },
    };
    html! {
        <section class="stack gap-2" id=name>
            <h3 class="mono">{name}</h3>
            {spec.get("description").map(|about| html! { <p class="text-muted">{prose(about)}</p> })}
            {shape}
        </section>
    }
}

/// A type on one line, with links to the schemas that it names.
fn kind(shape: &Value) -> Html {
    html! { <span class="mono">{written(shape)}</span> }
}

fn written(shape: &Value) -> Html {
    let joined = |mark: &'static str, parts: Vec<Html>| {
        each(parts.into_iter().enumerate().map(|(index, part)| html! { {(index > 0).then_some(mark)}{part} }))
    };
    if let Some((_, name)) = text(&shape["$ref"]).rsplit_once('/') {
        return link(name, format!("#{name}"));
    } else if shape.get("oneOf").is_some() {
        let (null, others): (Vec<_>, Vec<_>) = choices(shape).partition(|each| each["type"] == "null");
        return joined(" | ", others.into_iter().chain(null).map(written).collect());
    } else if shape.get("enum").is_some() {
        return joined(" | ", items(&shape["enum"]).map(|value| value.to_string().html()).collect());
    }
    let one = |name: &Value| match text(name) {
        "array" => html! { "["{written(&shape["items"])}"]" },
        "object" if shape["additionalProperties"].is_object() => {
            html! { "{string: "{written(&shape["additionalProperties"])}"}" }
        }
        "object" => {
            let field = |(name, inner): (&String, &Value)| html! { {name.as_str()}": "{written(inner)} };
            html! { "{"{joined(", ", entries(&shape["properties"]).map(field).collect())}"}" }
        }
        "string" if shape["format"] == "uuid" => "uuid".html(),
        other => other.html(),
    };
    let single = shape.get("type").filter(|name| name.is_string());
    joined(" | ", single.into_iter().chain(items(&shape["type"])).map(one).collect())
}
