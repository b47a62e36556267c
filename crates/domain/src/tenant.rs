//! A tenant's name, and the short form of it that stands in URLs.

use crate::{Problems, msg, text::slug};

pub const NAME_LIMIT: usize = 100;
pub const SLUG_LIMIT: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct NewTenant {
    pub name: String,
    /// Made from the name if empty.
    pub slug: String,
}

impl NewTenant {
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("tenant_name", &mut self.name, NAME_LIMIT);
        self.slug = self.slug.trim().to_lowercase();
        if self.slug.is_empty() {
            self.slug = slug_of(&self.name);
        }
        if problems.is_empty() && (self.slug.is_empty() || self.slug != slug_of(&self.slug)) {
            let message =
                msg!("Use up to {limit} lower-case letters and digits, joined by hyphens.", limit = SLUG_LIMIT);
            problems.add("slug", message);
        }
        problems
    }
}

fn slug_of(name: &str) -> String {
    slug(name).chars().take(SLUG_LIMIT).collect::<String>().trim_end_matches('-').to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slug_is_made_from_the_name() {
        assert_eq!(super::slug_of(" Almacenes Núñez, S.L. "), "almacenes-nunez-s-l");
    }
}
