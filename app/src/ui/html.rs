//! Finished markup, and translated text.
//!
//! Each view is rendered as soon as it is made. Views can then borrow their data, and their types never nest, which
//! is what keeps this crate quick to compile.

use icondata_core::Icon;
use leptos::{prelude::*, tachys::html::InertElement};
use plure_domain::Message;

pub type Html = InertElement;

/// Anything that can stand in a view. A string counts as text, and is escaped.
pub trait Markup {
    fn html(self) -> Html;
}

impl<T: IntoRender<Output: RenderHtml>> Markup for T {
    fn html(self) -> Html {
        Html::new(self.into_render().to_html())
    }
}

pub fn say(message: &Message) -> String {
    crate::web::visit().say(message)
}

pub fn nothing() -> Html {
    Html::new("")
}

/// One after the other.
pub fn each(items: impl IntoIterator<Item = impl Markup>) -> Html {
    Html::new(items.into_iter().map(|item| item.html().to_html()).collect::<String>())
}

/// A Lucide icon. It is decoration: the text beside it, or a label, says what it means.
pub fn icon(icon: Icon) -> Html {
    Html::new(format!(r#"<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{}</svg>"#, icon.data))
}
