//! Every link is built here.

mod access;
mod api;
mod clients;
mod connections;
mod knowledge;
mod people;
mod platform;
mod records;
mod runs;
mod sign_on;
mod upstream;

use plure_domain::{
    AgentId, DraftId, Keyed, RoleId, SkillId, UserId,
    area::Endpoint,
    draft::{Subject, SubjectKind},
};
use plure_service::mail::Link;

pub use self::{api::*, clients::*, people::*, platform::*, records::*, runs::*, sign_on::*};

pub const START: &str = "/";
pub const LOGIN: &str = "/login";
pub const LOGOUT: &str = "/logout";
pub const THEME: &str = "/theme";

/// The sign-in page, which then leads on to `next`.
pub fn login(next: &str) -> String {
    with_query(LOGIN, [("next", if next == START { "" } else { next })])
}

pub fn set_up(token: &str) -> String {
    format!("/setup/{token}")
}

/// Leaves out the pairs whose value is empty.
pub fn with_query<'a>(path: &str, pairs: impl IntoIterator<Item = (&'a str, impl AsRef<str>)>) -> String {
    let filled = pairs.into_iter().filter(|(_, value)| !value.as_ref().is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(filled).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// `typed` if it is a path on this server, so that a link from elsewhere cannot send someone off it.
pub fn local_or_start(typed: &str) -> &str {
    let is_plain = typed.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && typed.starts_with('/') && !typed.starts_with("//") { typed } else { START }
}

/// Where a mail's link leads.
pub fn of_link(link: &Link) -> String {
    match link {
        Link::Invitation { token } => invitation(token),
        Link::PasswordReset { token } => password_reset(token),
        Link::Approvals { tenant_slug } => Paths::of(tenant_slug).approvals(),
        Link::Run { tenant_slug, id } => Paths::of(tenant_slug).run(*id),
        Link::Draft { tenant_slug, id } => Paths::of(tenant_slug).draft(*id),
    }
}

/// The paths of the tenant whose page is being rendered.
pub fn here() -> Paths {
    crate::web::visit().paths()
}

/// The paths inside one tenant.
#[derive(Clone)]
pub struct Paths(String);

impl Paths {
    pub fn of(slug: &str) -> Self {
        Self(format!("/t/{slug}"))
    }

    fn under(&self, rest: impl std::fmt::Display) -> String {
        format!("{}/{rest}", self.0)
    }

    pub fn home(&self) -> String {
        self.0.clone()
    }

    pub fn search(&self) -> String {
        self.under("search")
    }

    pub fn search_json(&self) -> String {
        self.under("search.json")
    }

    pub fn agents(&self) -> String {
        self.under("agents")
    }

    /// The tree, showing only this agent's line and its sub-agents.
    pub fn agents_under(&self, id: AgentId) -> String {
        with_query(&self.agents(), [("under", id.to_string())])
    }

    pub fn new_agent(&self, parent: Option<AgentId>) -> String {
        with_query(&self.under("agents/new"), parent.map(|id| ("parent", id.to_string())))
    }

    pub fn agent(&self, id: AgentId) -> String {
        self.under(format_args!("agents/{id}"))
    }

    /// `tab` is `general`, `roles`, `skills`, `tools`, `audience` or `sub-agents`.
    pub fn agent_tab(&self, id: AgentId, tab: &str) -> String {
        format!("{}#{tab}", self.agent(id))
    }

    pub fn trash(&self) -> String {
        self.under("trash")
    }

    pub fn restore(&self, id: AgentId) -> String {
        self.under(format_args!("trash/{id}"))
    }

    pub fn subject(&self, subject: Subject) -> String {
        match subject {
            Subject::Agent(id) => self.agent(id),
            Subject::Skill(id) => self.skill(id),
            Subject::Import(_) => self.agents(),
        }
    }

    pub fn versions(&self, subject: Subject) -> String {
        format!("{}/versions", self.subject(subject))
    }

    pub fn compare(&self, subject: Subject, from: i32, to: i32) -> String {
        with_query(&self.versions(subject), [("from", from.to_string()), ("to", to.to_string())])
    }

    pub fn studio(&self) -> String {
        self.under("studio")
    }

    /// Where proposals of this kind wait.
    pub fn inbox(&self, kind: SubjectKind) -> String {
        match kind {
            SubjectKind::Agent | SubjectKind::Import => self.studio(),
            SubjectKind::Skill => self.under("skills/proposed"),
        }
    }

    pub fn draft(&self, id: DraftId) -> String {
        self.under(format_args!("studio/{id}"))
    }

    pub fn skills(&self) -> String {
        self.under("skills")
    }

    pub fn new_skill(&self) -> String {
        self.under("skills/new")
    }

    pub fn skill(&self, id: SkillId) -> String {
        self.under(format_args!("skills/{id}"))
    }

    pub fn skill_file(&self, id: SkillId) -> String {
        self.under(format_args!("skills/{id}/SKILL.md"))
    }

    pub fn roles(&self) -> String {
        self.under("roles")
    }

    pub fn role(&self, id: RoleId) -> String {
        self.under(format_args!("roles/{id}"))
    }

    pub fn scopes(&self) -> String {
        self.under("scopes")
    }

    pub fn explainer(&self) -> String {
        self.under("explain")
    }

    pub fn explain(&self, person: Option<UserId>, agent: Option<AgentId>, endpoint: Option<Endpoint>) -> String {
        let pairs = [
            person.map(|id| ("person", id.to_string())),
            agent.map(|id| ("agent", id.to_string())),
            endpoint.map(|endpoint| ("endpoint", endpoint.key().to_owned())),
        ];
        with_query(&self.explainer(), pairs.into_iter().flatten())
    }

    /// The explainer's reverse: who reaches an area, and through which agents.
    pub fn who_can(&self) -> String {
        self.under("explain/who")
    }

    pub fn settings(&self) -> String {
        self.under("settings")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_path_is_followed_after_sign_in() {
        assert_eq!(local_or_start("/t/contoso/agents?q=a"), "/t/contoso/agents?q=a");
        for elsewhere in ["", "//example.com", "/\\example.com", "https://example.com", "/\t/example.com", "/é"] {
            assert_eq!(local_or_start(elsewhere), START, "{elsewhere:?}");
        }
    }
}
