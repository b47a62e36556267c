use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    Vec::new()
}
