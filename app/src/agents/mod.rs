use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    Vec::new()
}

pub fn rename_warning(old: &str) -> Html {
    banner(Tone::Warning, t!("AI clients that send the name “{name}” will stop finding this agent.", name = old))
}
