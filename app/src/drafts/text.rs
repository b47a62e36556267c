//! Text as a reviewer must see it: changed words marked, and no character able to hide.

use plure_domain::text_diff::{Edit, is_hidden, words};

use crate::prelude::*;

/// Unchanged lines kept in view on each side of a change.
const CONTEXT_LINES: usize = 4;

/// With each invisible or direction-changing character replaced by its code.
pub fn revealed(text: &str) -> Html {
    each(text.split_inclusive(is_hidden).map(|piece| {
        let Some(hidden) = piece.chars().next_back().filter(|last| is_hidden(*last)) else { return piece.html() };
        let visible = Some(&piece[..piece.len() - hidden.len_utf8()]).filter(|visible| !visible.is_empty());
        html! { {visible}<mark title=t!("A hidden character")>{format!("U+{:04X}", hidden as u32)}</mark> }
    }))
}

pub fn word_diff(before: &str, after: &str) -> Html {
    let run = |(edit, text): (Edit, String)| match edit {
        Edit::Same => unchanged(&text),
        Edit::Removed => html! { <del>{revealed(&text)}</del> },
        Edit::Added => html! { <ins>{revealed(&text)}</ins> },
    };
    html! { <div class="text-diff">{each(words(before, after).into_iter().map(run))}</div> }
}

fn unchanged(text: &str) -> Html {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    if lines.len() <= 4 * CONTEXT_LINES {
        return revealed(text);
    }
    let (start, rest) = lines.split_at(CONTEXT_LINES);
    let (middle, end) = rest.split_at(rest.len() - CONTEXT_LINES);
    html! {
        {revealed(&start.concat())}
        <details><summary>{t!("{count} unchanged lines", count = middle.len())}</summary>{revealed(&middle.concat())}</details>
        {revealed(&end.concat())}
    }
}
