//! A plan as text: what is missing, what changes, then who gains and loses what.

use plure_domain::{Keyed, text_diff::is_hidden};
use plure_service::api::{Effect, Items, import::Plan};

/// Beyond these, tools are counted. The areas beside them say what they reach.
const TOOLS_NAMED: usize = 8;

pub fn plan(plan: &Plan) -> String {
    let mut lines = Vec::new();
    lines.extend(plan.ignored_files.iter().map(|path| format!("  ignored {path}")));
    for missing in &plan.missing {
        let fate = match (&missing.to, missing.answered) {
            (Some(other), _) => format!("mapped to “{other}”"),
            (None, true) => "left out".to_owned(),
            (None, false) => format!("named in {}", missing.files.join(", ")),
        };
        lines.push(format!("? {} “{}” is missing: {fate}", missing.kind.key(), missing.name));
    }
    for change in &plan.changes {
        lines.push(match change.is_new {
            true => format!("+ {} {}", change.kind, change.name),
            false => format!("~ {} {}: {}", change.kind, change.name, change.changed_fields.join(", ")),
        });
    }

    let (diff, new) = (&plan.access_diff, plan.changes.iter().filter(|change| change.is_new).count());
    if plan.missing.iter().all(|missing| missing.answered) {
        for (title, effects) in [("Agents", &diff.agents), ("People", &diff.people)] {
            lines.extend((!effects.is_empty()).then(|| format!("\n{title}")));
            lines.extend(effects.iter().flat_map(effect));
        }
        let access = match (diff.widens, diff.agents.is_empty() && diff.people.is_empty()) {
            (true, _) => "This widens access.",
            (false, false) => "This only narrows access.",
            (false, true) => "Nobody gains or loses access.",
        };
        lines.push(match plan.changes.len() {
            0 => format!("No changes: all {} definitions are up to date.", plan.unchanged),
            all => format!("\n{new} to create, {} to change, {} unchanged. {access}", all - new, plan.unchanged),
        });
    }
    // Names come from files, and must not steer the terminal or hide anything from its reader.
    let shown =
        |c: char| if c != '\n' && (c.is_control() || is_hidden(c)) { c.escape_unicode().to_string() } else { c.into() };
    lines.iter().flat_map(|line| line.chars().chain(['\n'])).map(shown).collect()
}

fn some(names: &[String], count: usize) -> String {
    match count - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn effect(effect: &Effect) -> impl Iterator<Item = String> {
    let halves = [("gains", &effect.gains), ("loses", &effect.losses)];
    let halves = halves.into_iter().map(|(verb, these)| (verb, items(these))).filter(|(_, text)| !text.is_empty());
    [format!("  {}", some(&effect.names, effect.count))]
        .into_iter()
        .chain(halves.map(|(verb, text)| format!("    {verb} {text}")))
}

fn items(Items { areas, tools, skills }: &Items) -> String {
    let areas: Vec<_> = areas.iter().map(|(area, level)| format!("{area} ({level})")).collect();
    let tools =
        (!tools.is_empty()).then(|| format!("tools {}", some(&tools[..tools.len().min(TOOLS_NAMED)], tools.len())));
    let skills = (!skills.is_empty()).then(|| format!("skills {}", skills.join(", ")));
    (!areas.is_empty()).then(|| areas.join(", ")).into_iter().chain(tools).chain(skills).collect::<Vec<_>>().join("; ")
}
