//! Tables for scanning, and the way through a long one.

use plure_service::Paged;

use crate::prelude::*;

pub struct Column {
    heading: Html,
    class: Option<&'static str>,
}

impl Column {
    pub fn new(heading: impl Markup) -> Self {
        Self { heading: heading.html(), class: None }
    }

    /// Left out on a narrow screen.
    pub fn optional(heading: String) -> Self {
        Self { class: Some("optional"), ..Self::new(heading) }
    }

    /// As narrow as what it holds, such as a box to tick.
    pub fn tight(heading: impl Markup) -> Self {
        Self { class: Some("tight"), ..Self::new(heading) }
    }

    /// The last one, for each row's buttons or menu.
    pub fn actions() -> Self {
        Self::tight(html! { <span class="sr-only">{t!("Actions")}</span> })
    }
}

pub fn table<const N: usize>(label: String, columns: [Column; N], rows: impl IntoIterator<Item = [Html; N]>) -> Html {
    let classes = columns.each_ref().map(|column| column.class);
    let rows = rows.into_iter().map(|cells| row(cells.into_iter().zip(classes).collect()));
    frame(label, columns.into(), each(rows))
}

fn row(cells: Vec<(Html, Option<&'static str>)>) -> Html {
    html! { <tr>{each(cells.into_iter().map(|(cell, class)| html! { <td class=class>{cell}</td> }))}</tr> }
}

fn frame(label: String, columns: Vec<Column>, rows: Html) -> Html {
    let heading = |Column { heading, class }| html! { <th scope="col" class=class>{heading}</th> };
    html! {
        <div class="table" tabindex="0" role="group" aria-label=label.clone()>
            <table aria-label=label.clone()>
                <thead><tr>{each(columns.into_iter().map(heading))}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
}

/// A column's heading that ticks every box of this name in its form.
pub fn tick_all(name: &str) -> Html {
    html! {
        <input type="checkbox" class="with-scripts" data-tick-all=name aria-label=t!("Select all on this page") />
        <span class="sr-only">{t!("Selected")}</span>
    }
}

/// The part of the page that its filters decide.
pub fn results(body: impl Markup) -> Html {
    html! { <div id="results" class="stack" data-live=true>{body.html()}</div> }
}

pub fn pager<T>(page: &Paged<T>) -> Html {
    let (paging, total, visit) = (page.paging, page.total, visit());
    if total <= paging.size {
        return nothing();
    }
    let (first, last) = (paging.offset() + 1, total.min(paging.offset() + paging.size));
    let step = |label, number: usize, exists: bool| {
        each(exists.then(|| link_button(label, visit.url_with("page", number)).small()))
    };
    html! {
        <nav class="pager" aria-label=t!("Pages")>
            <span>{t!("{first}–{last} of {total}", first = first, last = last, total = total)}</span>
            {step(t!("Previous"), paging.number - 1, first > 1)}
            {step(t!("Next"), paging.number + 1, last < total)}
        </nav>
    }
}
