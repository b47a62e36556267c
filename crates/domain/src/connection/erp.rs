//! The settings of Business Central and Dataverse connections.

use serde::{Deserialize, Serialize};

use crate::{
    Problems,
    area::{Area, AreaKind},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BusinessCentralSettings {
    pub url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataverseSettings {
    pub url: String,
    /// The logical names of tables that are each an area of their own.
    pub added: Vec<String>,
}

impl BusinessCentralSettings {
    pub fn address(&self) -> String {
        self.url.clone()
    }

    pub fn recipient(&self) -> String {
        self.address()
    }

    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_address("url", &mut self.url);
        problems
    }
}

impl DataverseSettings {
    pub fn added_tables(&self) -> impl Iterator<Item = Area> {
        self.added.iter().map(|table| Area::own(format!("crm_table_{table}"), AreaKind::Tables, table))
    }

    pub fn address(&self) -> String {
        self.url.clone()
    }

    pub fn recipient(&self) -> String {
        self.address()
    }

    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_address("url", &mut self.url);
        problems
    }
}
