//! The pages that the sidebar and the command palette offer. Leaving one out is a courtesy: each checks its caller.

use icondata_core::Icon;
use plure_service::{Account, sidebar::Waiting};

use crate::{paths::Paths, prelude::*};

pub struct Group {
    pub title: Option<Message>,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub label: Message,
    pub icon: Icon,
    pub path: String,
    /// How many things there wait for the viewer.
    pub waiting: u64,
}

impl Entry {
    pub fn new(label: Message, icon: Icon, path: impl Into<String>) -> Self {
        Self { label, icon, path: path.into(), waiting: 0 }
    }
}

pub fn of_tenant(cx: &OpContext, waiting: Waiting) -> Vec<Group> {
    use Standing::*;
    let at = Paths::of(&cx.tenant().slug);
    let group = |title, entries: Vec<(Standing, Entry)>| Group {
        title,
        entries: entries.into_iter().filter(|(needs, _)| cx.is(*needs)).map(|(_, entry)| entry).collect(),
    };
    let general = vec![
        (Member, Entry::new(msg!("Home"), lu::LuHouse, at.home())),
        (Administrator, Entry::new(msg!("People"), lu::LuUsers, at.people())),
        (Administrator, Entry::new(msg!("Sign-on"), lu::LuKeyRound, at.sign_on())),
    ];
    let ai = vec![
        (Reviewer, Entry::new(msg!("AI agents"), lu::LuBot, at.agents())),
        (Member, Entry { waiting: waiting.agents, ..Entry::new(msg!("Agent Studio"), lu::LuInbox, at.studio()) }),
        (Member, Entry { waiting: waiting.writes, ..Entry::new(msg!("Approvals"), lu::LuStamp, at.approvals()) }),
        (Reviewer, Entry { waiting: waiting.skills, ..Entry::new(msg!("Skills"), lu::LuBookOpen, at.skills()) }),
        (Reviewer, Entry::new(msg!("Roles"), lu::LuShield, at.roles())),
        (Reviewer, Entry::new(msg!("Scopes"), lu::LuGrid3x3, at.scopes())),
        (Reviewer, Entry::new(msg!("Access explainer"), lu::LuScanSearch, at.explainer())),
        (Member, Entry::new(msg!("Memory"), lu::LuBrain, at.memory())),
        (
            Administrator,
            Entry { waiting: waiting.tools, ..Entry::new(msg!("Connections"), lu::LuDatabaseZap, at.connections()) },
        ),
        (Member, Entry::new(msg!("Connect"), lu::LuPlug, at.connect())),
        (Member, Entry::new(msg!("Connected clients"), lu::LuCable, at.clients())),
        (Administrator, Entry::new(msg!("Audit log"), lu::LuScrollText, at.audit())),
        (Reviewer, Entry::new(msg!("Settings"), lu::LuSettings, at.settings())),
    ];
    vec![group(None, general), group(Some(msg!("Developers › AI & MCP")), ai)]
}

/// The tenants that someone belongs to, then the platform area for staff.
pub fn places(account: &Account) -> Vec<Entry> {
    let tenants = account.memberships().iter().map(|membership| &membership.tenant);
    let tenants = tenants
        .map(|tenant| Entry::new(Message::verbatim(&tenant.name), lu::LuBuilding2, Paths::of(&tenant.slug).home()));
    tenants.chain(account.is_staff().then(|| Entry::new(msg!("Platform"), lu::LuServer, paths::PLATFORM))).collect()
}

pub fn of_account(account: &Account) -> Vec<Group> {
    let own = Group { title: None, entries: vec![Entry::new(msg!("Your account"), lu::LuUser, paths::ACCOUNT)] };
    let places = Some(places(account)).filter(|places| !places.is_empty());
    [own].into_iter().chain(places.map(|entries| Group { title: Some(msg!("Go to")), entries })).collect()
}
