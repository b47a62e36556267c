use plure_domain::{area::Endpoint, skill::SkillDefinition, skill_file};

use super::Target;

pub const FILE: Target = Target {
    name: "skill_file",
    seeds: &[
        "---\nname: month-end\ndescription: 'Close: the \"steps\"'\nlicense: MIT\n---\n\n# Close\n\n---\nDone.\n",
        "---\r\nName: a1\r\ndescription: |\r\n  Año\r\n  two\r\n\
        m: &m {a: [1, 2.5, true, ~, \"\\t\"]}\r\nn: *m\r\n---\r\nText",
        "---\nName: a\nname: b\ndescription: \"c\\r\\r\\nd\"\ne: \" f\\n g\\n\\n\"\n---\nText",
    ],
    check: an_imported_skill_can_be_exported_and_imported_unchanged,
};

fn import(text: &str) -> Result<SkillDefinition, String> {
    let mut skill = skill_file::parse(text, Endpoint::Bc).map_err(|why| why.to_string())?;
    skill.tidy().or_ok().map_err(|why| why.to_string())?;
    Ok(skill)
}

fn an_imported_skill_can_be_exported_and_imported_unchanged(input: &str) -> Option<()> {
    let skill = import(input).ok()?;
    let exported = skill_file::write(&skill);
    assert_eq!(import(&exported), Ok(skill), "{exported:?}");
    Some(())
}
