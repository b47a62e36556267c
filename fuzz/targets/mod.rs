//! What must hold of whatever each of the domain's parsers accepts. The service's tests run these too, briefly.

mod email;
mod json;
mod memory;
mod odata;
mod scim;
mod skill_file;
mod upstream;

pub struct Target {
    pub name: &'static str,
    /// Valid inputs.
    pub seeds: &'static [&'static str],
    /// `None` if the parser refuses the input. It panics if what was accepted breaks a promise.
    check: fn(&str) -> Option<()>,
}

pub static TARGETS: [Target; 9] = [
    email::DOMAINS,
    json::SHAPE,
    memory::ENTRY,
    odata::QUERY,
    odata::BODY,
    scim::FILTER,
    scim::PATCH,
    skill_file::FILE,
    upstream::DEFINITION,
];

impl Target {
    pub fn accepts(&self, bytes: &[u8]) -> bool {
        str::from_utf8(bytes).ok().and_then(self.check).is_some()
    }
}
