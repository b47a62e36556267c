//! Text to be pasted elsewhere, exactly as it is.

use crate::prelude::*;

/// Shown only once the islands run, since it needs them.
pub fn copy_button(text: &str) -> Html {
    html! {
        <button type="button" class="button small with-scripts" data-copy=text data-copied=t!("Copied")>
            {icon(lu::LuCopy)}<span>{t!("Copy")}</span>
        </button>
    }
}

/// One line, as a labelled field.
pub fn copyable(name: &str, label: String, text: &str) -> Html {
    html! {
        <div class="field">
            <label class="label" for=name>{label}</label>
            <div class="flex gap-2 items-center">
                <input id=name class="mono" readonly=true value=text />{copy_button(text)}
            </div>
        </div>
    }
}

/// A command, or the contents of a file.
pub fn snippet(code: &str) -> Html {
    html! { <div class="snippet"><pre class="mono">{code}</pre>{copy_button(code)}</div> }
}
