//! The files of agents and roles. A file is the whole definition: what it leaves out is empty, or inherits.

use std::collections::BTreeMap;

use plure_domain::{
    agent::{Color, Icon},
    area::{Endpoint, Level},
};
use serde::{Deserialize, Serialize};

use crate::drafts::proposals::LayerOrList;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a struct whose fields are written only where they say something.
macro_rules! sparse {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$field_meta])* #[serde(skip_serializing_if = "is_default")] pub $field: $kind,)*
        }
    };
}

sparse!(AgentFile {
    name: String,
    /// The key of the system agent whose overlay this is.
    system_agent: Option<String>,
    parent: Option<String>,
    description: Option<String>,
    display_name: Option<String>,
    category: Option<String>,
    icon: Icon,
    color: Color,
    /// By its label.
    model: Option<String>,
    temperature: Option<f64>,
    access: AccessFile,
    /// It keeps entries that an ancestor has stopped allowing. Without this mark, an import refuses to add such.
    exceeds_parent: bool,
    kept: Vec<KeptFile>,
    quick_prompts: Vec<String>,
    instructions: Option<String>,
    knowledge: Vec<KnowledgeFile>,
});

sparse!(
    /// Has the text of a typed entry, or the path of an uploaded one.
    KnowledgeFile {
        title: Option<String>,
        text: Option<String>,
        file: Option<String>,
    }
);

sparse!(AccessFile {
    roles: Option<LayerOrList>,
    skills: SkillsFile,
    tools: Option<LayerOrList>,
    send_email: bool,
    audience: Option<AudienceFile>,
});

sparse!(SkillsFile {
    bc: Option<LayerOrList>,
    crm: Option<LayerOrList>,
    mcp: Option<LayerOrList>,
});

sparse!(
    /// Has one of the two.
    AudienceFile {
        roles: Option<Vec<String>>,
        /// By email address.
        people: Option<Vec<String>>,
    }
);

sparse!(KeptFile { from: String, access: AccessFile });

sparse!(RoleFile {
    name: String,
    description: Option<String>,
    endpoint: Option<Endpoint>,
    levels: BTreeMap<String, Level>,
    requires: Option<LayerOrList>,
});
