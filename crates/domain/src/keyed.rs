//! Enums whose variants have a stable key, for storage, forms and URLs, and a label for people.

use crate::Message;

pub trait Keyed: Copy + PartialEq + 'static {
    const ALL: &'static [Self];

    fn key(self) -> &'static str;
    fn label(self) -> Message;

    fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.key() == key)
    }
}

/// Declares a [`Keyed`] enum: `Variant = "key" => msg!(…)`. The first variant is the default.
#[macro_export]
macro_rules! keyed {
    ($(#[$meta:meta])* pub enum $name:ident {
        $(#[$first_meta:meta])* $first:ident = $first_key:literal => $first_label:expr,
        $($(#[$variant_meta:meta])* $variant:ident = $key:literal => $label:expr,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[$first_meta])* #[default] #[serde(rename = $first_key)] $first,
            $($(#[$variant_meta])* #[serde(rename = $key)] $variant,)*
        }

        impl $crate::Keyed for $name {
            const ALL: &'static [Self] = &[Self::$first, $(Self::$variant),*];

            fn key(self) -> &'static str {
                match self { Self::$first => $first_key, $(Self::$variant => $key),* }
            }

            fn label(self) -> $crate::Message {
                match self { Self::$first => $first_label, $(Self::$variant => $label),* }
            }
        }
    };
}
