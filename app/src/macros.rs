//! Shorthand that every view uses.

/// Leptos's `view!`, rendered at once.
macro_rules! html {
    ($($view:tt)*) => { $crate::ui::Markup::html(leptos::view! { $($view)* }) };
}

/// `msg!`, in the viewer's language.
macro_rules! t {
    ($($message:tt)*) => { $crate::ui::say(&plure_domain::msg!($($message)*)) };
}

/// Lets a builder stand in a view.
macro_rules! renders_by {
    ($builder:ty, $method:ident) => {
        impl leptos::prelude::IntoRender for $builder {
            type Output = $crate::ui::Html;

            fn into_render(self) -> Self::Output {
                self.$method()
            }
        }
    };
}
