use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    Vec::new()
}

pub struct Retention;

impl Retention {
    pub async fn load(_: &OpContext) -> Result<Self> {
        Ok(Self)
    }

    pub fn card(&self) -> Html {
        nothing()
    }
}

pub async fn save_retention(_: OpContext, _: Visit) -> Result<Done> {
    Err(Error::NotFound)
}
