//! `SKILL.md`, as the Agent Skills specification has it: YAML front matter, then Markdown.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Message, area::Endpoint, msg, skill::SkillDefinition, text::unix_newlines};

pub fn parse(text: &str, endpoint: Endpoint) -> Result<SkillDefinition, Message> {
    // YAML and Markdown both count a lone CR as a line's end.
    let text = unix_newlines(text).replace('\r', "\n");
    if text.trim().is_empty() {
        return Err(msg!("SKILL.md is empty."));
    }
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut lines = text.trim_start().split_inclusive('\n');
    if !lines.next().is_some_and(is_fence) {
        return Err(msg!("SKILL.md must start with a line of three hyphens, followed by its name and description."));
    }
    let length = lines.clone().position(is_fence);
    let length = length.ok_or(msg!("The front matter of SKILL.md has no closing line of three hyphens."))?;
    // The blank line stands for the opening fence, so that an error's line number is the file's.
    let front_matter = format!("\n{}", lines.by_ref().take(length).collect::<String>());
    let at_its_line =
        |error: serde_saphyr::Error| not_yaml(&front_matter, error.location().map_or(1, |at| at.line() as usize));
    serde_saphyr::from_str::<crate::json::Shape>(&front_matter).map_err(at_its_line)?.check()?;
    let mut extra: Map<String, Value> = serde_saphyr::from_str(&front_matter).map_err(at_its_line)?;
    let mut take = |key: &str| {
        // The exact spelling first: left among the others, it would be written twice on export.
        let spellings = extra.keys().filter(|written| written.eq_ignore_ascii_case(key));
        let spelling = spellings.min_by_key(|written| *written != key).cloned();
        match spelling.and_then(|written| extra.shift_remove(&written)) {
            Some(Value::String(text)) => Ok(text),
            Some(Value::Number(number)) => Ok(number.to_string()),
            _ => Err(msg!("The front matter of SKILL.md needs “{key}”, with text after it.", key = key)),
        }
    };
    let (name, description) = (take("name")?, take("description")?);
    Ok(SkillDefinition { name, description, endpoint, body: lines.skip(1).collect(), extra })
}

fn not_yaml(front_matter: &str, line: usize) -> Message {
    let text = front_matter.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    match text.chars().find(|c| c.is_control() || (c.is_whitespace() && *c != ' ')) {
        Some(unseen) => msg!(
            "Line {line} of SKILL.md has an invisible character ({code}). Retype the line.",
            line = line,
            code = format!("U+{:04X}", u32::from(unseen))
        ),
        None => msg!(
            "Line {line} of SKILL.md is not valid YAML. If a value contains a colon, put it in quotes.",
            line = line
        ),
    }
}

pub fn write(skill: &SkillDefinition) -> String {
    #[derive(Serialize)]
    struct FrontMatter<'a> {
        name: &'a str,
        description: &'a str,
        #[serde(flatten)]
        extra: &'a Map<String, Value>,
    }
    let front_matter = FrontMatter { name: &skill.name, description: &skill.description, extra: &skill.extra };
    let yaml = serde_saphyr::to_string(&front_matter).expect("JSON values can be written as YAML");
    format!("---\n{}\n---\n\n{}\n", yaml.strip_suffix('\n').unwrap_or(&yaml), skill.body)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "---\nname: close\ndescription: 'Month end: the steps'\nlicense: MIT\nmetadata:\n  owner: Finance\n---\n\n# Close\n\n---\nDone.\n";

    fn read(text: &str) -> SkillDefinition {
        let mut skill = parse(text, Endpoint::Bc).unwrap();
        assert!(skill.tidy().is_empty());
        skill
    }

    #[test]
    fn export_then_import_keeps_everything() {
        let skill = read(CLEAN);
        assert_eq!(
            (skill.description.as_str(), skill.body.as_str()),
            ("Month end: the steps", "# Close\n\n---\nDone.")
        );
        assert_eq!(skill.extra["metadata"]["owner"], "Finance");
        assert_eq!(read(&write(&skill)), skill);
        let awkward = SkillDefinition { description: "a\n---\n\"b\": #c".into(), ..skill };
        assert_eq!(read(&write(&awkward)), awkward);
    }

    #[test]
    fn a_second_spelling_of_a_key_and_odd_line_breaks_survive_an_export() {
        for lines in ["Name: a\nname: b\ndescription: c", "name: a\ndescription: \"b\\r\\r\\nc\"\nlast: \"d\\n\\n\""] {
            let skill = read(&format!("---\n{lines}\n---\nText"));
            assert_eq!(read(&write(&skill)), skill);
        }
    }

    #[test]
    fn files_as_people_save_them_read_the_same() {
        for variant in [
            CLEAN.replace('\n', "\r\n"),
            CLEAN.replace('\n', "\r"),
            format!("\n\n{CLEAN}"),
            CLEAN.replace("name:", "Name:"),
        ] {
            assert_eq!(read(&variant), read(CLEAN));
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let refusal = |text| parse(text, Endpoint::Bc).unwrap_err().to_string();
        assert!(refusal(" \n").contains("is empty"));
        assert!(refusal("---\nname: a\ndescription:\u{a0}b\nlicense: c\n---\nText").contains("(U+00A0)"));
        assert!(refusal("---\nname: a\ndescription: \u{1b}[1mb\n---\nText").contains("(U+001B)"));
        assert!(refusal("# Close").contains("must start with"));
        assert!(refusal("---\nname: a\n").contains("no closing line"));
        assert!(refusal("---\nname: a\n---\nText").contains("needs “description”"));
        assert!(refusal("---\nname: a\ndescription: b: c\n---\nText").starts_with("Line 3 "));
    }
}
