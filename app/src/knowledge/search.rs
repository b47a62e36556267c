//! The search box that shows what the agent would find.

use plure_domain::{Problems, agent::Definition};
use plure_service::knowledge::{self, Found, Hit};

use super::{entry, page_number};
use crate::prelude::*;

/// `None` until something is typed.
pub type Outcome = Option<Result<Found, Problems>>;

pub async fn run(cx: &OpContext, visit: &Visit, agent: &Definition) -> Result<Outcome> {
    match visit.query.get("q").trim() {
        "" => Ok(None),
        query => match knowledge::preview(cx, &agent.knowledge, query).await {
            Err(Error::Invalid(problems)) => Ok(Some(Err(problems))),
            found => Ok(Some(Ok(found?))),
        },
    }
}

pub fn card_of(outcome: &Outcome) -> Html {
    let hint = |text: String| html! { <p class="hint">{text}</p> };
    let shown = match outcome {
        None => hint(t!("Type a question to see the passages that the agent would find, best first.")),
        Some(Err(problems)) => banner(Tone::Warning, each(problems.0.iter().map(|problem| say(&problem.message)))),
        Some(Ok(found)) if found.hits.is_empty() => hint(t!("The agent would find nothing. Words are not translated.")),
        Some(Ok(found)) => {
            let more = plural!(found.left_out, "{count} more passage matches.", "{count} more passages match.");
            html! {
                <ol class="stack" aria-label=t!("Passages")>{each(found.hits.iter().map(hit))}</ol>
                {(found.left_out > 0).then(|| hint(say(&more)))}
            }
        }
    };
    let form = Form::filters();
    card(
        t!("Try a search"),
        html! { <div class="stack">{form.bar(form.search("q", t!("Search the knowledge")))}{results(shown)}</div> },
    )
}

fn hit(Hit { entry, number, passage }: &Hit) -> Html {
    html! {
        <li>
            <p class="mb-1">
                <a class="name" href=entry::url_of_passage(entry.id, *number)>{entry.title.as_str()}</a>" "
                <span class="hint">{page_number(passage.page)}</span>
            </p>
            <p class="quote">{passage.text.as_str()}</p>
        </li>
    }
}
