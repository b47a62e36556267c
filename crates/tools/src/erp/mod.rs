//! The tools for Business Central and Dataverse, and what their connections' pages ask of those systems.

mod arguments;
mod business_central;
mod cascade;
mod check;
mod crm;
mod describe;
mod mailing;
mod reading;
mod section;
mod session;
mod systems;
mod writing;

pub(crate) use systems::Systems;

pub(crate) fn register(toolbox: &mut crate::Toolbox) {
    toolbox.erp = Systems::new(toolbox.outside.http.clone()).into();
    business_central::register(toolbox);
    crm::register(toolbox);
}
