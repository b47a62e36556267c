use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    Vec::new()
}

pub fn sitemap() -> Vec<crate::sitemap::Group> {
    Vec::new()
}
