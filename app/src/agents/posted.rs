//! Reads the editor's form. A layer's mode is a field of its own, so a lost field is refused and never widens.

use std::str::FromStr;

use plure_domain::{
    agent::{Definition, skills_field},
    area::Endpoint,
    layer::{Audience, Layer, Limits, SkillLayers},
};

use crate::prelude::*;

pub const INHERIT: &str = "inherit";
pub const ONLY: &str = "only";

/// The part of the tools layer that is picked from other servers' tools.
pub const SERVER_TOOLS: &str = "server_tools";

pub fn mode_field(layer: &str) -> String {
    format!("{layer}_mode")
}

fn layer<T: FromStr + Ord>(form: &Fields, name: &str) -> Result<Layer<T>> {
    match form.get(&mode_field(name)) {
        INHERIT => Ok(Layer::Inherit),
        ONLY => Ok(Layer::Only(form.ticked(name)?)),
        _ => Err(Error::invalid(name, msg!("Choose one of the options."))),
    }
}

fn audience(form: &Fields) -> Result<Audience> {
    match form.get("audience_mode") {
        "everyone" => Ok(Audience::Everyone),
        "roles" => Ok(Audience::Roles(form.ticked("audience_roles")?)),
        "people" => Ok(Audience::People(form.ticked("audience_people")?)),
        _ => Err(Error::invalid("audience", msg!("Choose one of the options."))),
    }
}

/// `opened` is what the editor showed. Kept limits come from there: the form can only drop them.
pub fn definition(form: &Fields, opened: &Definition) -> Result<Definition> {
    let skills = |endpoint| layer(form, &skills_field(endpoint));
    let mut tools = layer(form, "tools")?;
    if let Layer::Only(names) = &mut tools {
        names.extend(form.ticked::<String>(SERVER_TOOLS)?);
    }
    let dropped = form.ticked::<usize>("drop_kept")?;
    let kept = opened.kept.iter().enumerate().filter(|(index, _)| !dropped.contains(index));
    Ok(Definition {
        name: form.text("name"),
        description: form.text("description"),
        instructions: form.text("instructions"),
        parent: form.optional("parent")?,
        limits: Limits {
            roles: layer(form, "roles")?,
            skills: SkillLayers { bc: skills(Endpoint::Bc)?, crm: skills(Endpoint::Crm)?, mcp: skills(Endpoint::Mcp)? },
            tools,
            send_email: form.has("send_email"),
            audience: audience(form)?,
        },
        kept: kept.map(|(_, kept)| kept.clone()).collect(),
        knowledge: opened.knowledge.clone(),
        display_name: form.text("display_name"),
        icon: form.keyed("icon").unwrap_or(opened.icon),
        color: form.keyed("color").unwrap_or(opened.color),
        category: form.text("category"),
        quick_prompts: form.get("quick_prompts").lines().map(str::to_owned).collect(),
        model: form.optional("model")?,
        // What is no number is out of range, and is refused as that.
        temperature: Some(form.get("temperature").trim())
            .filter(|typed| !typed.is_empty())
            .map(|typed| typed.replace(',', ".").parse().unwrap_or(-1.0)),
    })
}
