//! What the audit log can say. An action's label is its sentence, with `{actor}` and `{object}` to be filled in.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::{keyed, msg, text::fold};

pub const DEFAULT_RETENTION_DAYS: i32 = 400;
/// The least is long enough that nobody can hide this month's changes by shortening it.
pub const RETENTION_DAYS: RangeInclusive<i32> = 30..=3_650;
pub const MASK: &str = "[masked]";
/// How many bytes of a call's arguments, and of its result, are kept.
pub const ARGUMENTS_LIMIT: usize = 64 * 1024;
pub const RESULT_LIMIT: usize = 8 * 1024;

/// Hides every value, at any depth, whose name suggests a credential.
pub fn mask_secrets(value: &mut Value) {
    const HINTS: [&str; 10] = [
        "password",
        "passwd",
        "passphrase",
        "contrasena",
        "secret",
        "token",
        "apikey",
        "privatekey",
        "credential",
        "authorization",
    ];
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask_secrets),
        Value::Object(fields) => {
            for (name, value) in fields {
                let mut name = if name.is_ascii() { name.to_ascii_lowercase() } else { fold(name) };
                name.retain(|letter| !matches!(letter, '_' | '-' | ' '));
                if !value.is_null() && HINTS.iter().any(|hint| name.contains(hint)) {
                    *value = MASK.into();
                } else {
                    mask_secrets(value);
                }
            }
        }
        _ => {}
    }
}

keyed! {
    pub enum ObjectKind {
        Tenant = "tenant" => msg!("Tenant"),
        Agent = "agent" => msg!("Agent"),
        Skill = "skill" => msg!("Skill"),
        Role = "role" => msg!("Role"),
        Import = "import" => msg!("Imported files"),
        ApiKey = "api_key" => msg!("API key"),
        Person = "person" => msg!("Person"),
        Invitation = "invitation" => msg!("Invitation"),
        Memory = "memory" => msg!("Memory"),
        Connection = "connection" => msg!("Connection"),
        Write = "write" => msg!("Write"),
        Client = "client" => msg!("Client"),
        Platform = "platform" => msg!("Platform"),
        Tool = "tool" => msg!("Tool"),
        Email = "email" => msg!("Email"),
        Trigger = "trigger" => msg!("Trigger"),
        Run = "run" => msg!("Run"),
    }
}

keyed! {
    pub enum Outcome {
        Done = "done" => msg!("Done"),
        Refused = "refused" => msg!("Refused"),
        Failed = "failed" => msg!("Failed"),
        Waiting = "waiting" => msg!("Waiting"),
        Unknown = "unknown" => msg!("Outcome unknown"),
    }
}

keyed! {
    pub enum Action {
        TenantCreated = "tenant.created" => msg!("{actor} created the tenant {object}"),
        SampleAdded = "tenant.sample_added" => msg!("{actor} added sample data to {object}"),
        DomainsChanged = "settings.domains_changed" => msg!("{actor} changed the allowed recipient domains"),
        TwoPersonOn = "settings.two_person_on" => msg!("{actor} turned the two-person rule on"),
        TwoPersonOffAsked = "settings.two_person_off_asked" => msg!("{actor} asked to turn the two-person rule off"),
        TwoPersonKept = "settings.two_person_kept" => msg!("{actor} kept the two-person rule on"),
        TwoPersonOff = "settings.two_person_off" => msg!("{actor} agreed to turn the two-person rule off"),

        DraftSaved = "draft.saved" => msg!("{actor} saved a draft of {object}"),
        DraftUpdated = "draft.brought_up_to_date" => msg!("{actor} brought a draft of {object} up to date"),
        DraftSubmitted = "draft.submitted" => msg!("{actor} submitted {object} for review"),
        DraftWithdrawn = "draft.withdrawn" => msg!("{actor} withdrew a draft of {object}"),
        DraftCommented = "draft.commented" => msg!("{actor} commented on a draft of {object}"),
        DraftSentBack = "draft.sent_back" => msg!("{actor} sent back a draft of {object}"),
        DraftRejected = "draft.rejected" => msg!("{actor} rejected a draft of {object}"),
        Published = "draft.published" => msg!("{actor} published {object}"),

        AgentDisabled = "agent.disabled" => msg!("{actor} disabled {object}"),
        AgentEnabled = "agent.enabled" => msg!("{actor} enabled {object}"),
        AgentDeleted = "agent.deleted" => msg!("{actor} moved {object} to the trash"),
        AgentRestored = "agent.restored" => msg!("{actor} restored {object} from the trash"),
        AgentPurged = "agent.purged" => msg!("{actor} removed {object} from the trash for good"),
        SkillDeleted = "skill.deleted" => msg!("{actor} deleted the skill {object}"),
        KnowledgeStored = "knowledge.stored" => msg!("{actor} stored a knowledge entry"),
        KnowledgePurged = "knowledge.purged" => msg!("{actor} removed a knowledge entry that nothing listed"),

        RoleCreated = "role.created" => msg!("{actor} created the role {object}"),
        RoleChanged = "role.changed" => msg!("{actor} changed the role {object}"),
        RoleDeleted = "role.deleted" => msg!("{actor} deleted the role {object}"),

        // The management API.
        KeyCreated = "api_key.created" => msg!("{actor} made the API key {object}"),
        KeyPermissionsChanged = "api_key.permissions_changed" => msg!("{actor} changed the permissions of the API key {object}"),
        KeyRevoked = "api_key.revoked" => msg!("{actor} revoked the API key {object}"),

        // People and accounts.
        Invited = "invitation.created" => msg!("{actor} invited {object}"),
        InvitationRevoked = "invitation.revoked" => msg!("{actor} revoked the invitation of {object}"),
        Joined = "person.joined" => msg!("{actor} accepted an invitation and joined"),
        StandingChanged = "person.standing_changed" => msg!("{actor} changed the standing of {object}"),
        RolesAssigned = "person.roles_changed" => msg!("{actor} changed the roles of {object}"),
        Deactivated = "person.deactivated" => msg!("{actor} deactivated {object}"),
        Reactivated = "person.reactivated" => msg!("{actor} reactivated {object}"),
        PersonRenamed = "person.renamed" => msg!("{actor} changed their name"),
        PeopleImported = "person.imported" => msg!("{actor} imported people from a file"),
        PasswordChanged = "account.password_changed" => msg!("{actor} changed their password"),
        PasswordReset = "account.password_reset" => msg!("{actor} set a new password through a reset link"),
        ResetLinkMade = "account.reset_link_made" => msg!("{actor} made a password reset link for {object}"),
        SecondFactorOn = "account.second_factor_on" => msg!("{actor} set up a second factor"),
        SecondFactorOff = "account.second_factor_off" => msg!("{actor} removed the second factor of {object}"),
        RecoveryCodesRenewed = "account.recovery_codes_renewed" => msg!("{actor} made new recovery codes"),
        RecoveryCodeUsed = "account.recovery_code_used" => msg!("{actor} signed in with a recovery code"),

        // Single sign-on and provisioning.
        ProviderSaved = "sign_on.provider_saved" => msg!("{actor} set the identity provider"),
        ProviderRemoved = "sign_on.provider_removed" => msg!("{actor} removed the identity provider"),
        SignOnRulesChanged = "sign_on.rules_changed" => msg!("{actor} changed the rules for signing in"),
        GroupMapped = "sign_on.group_mapped" => msg!("{actor} made a group give a role"),
        GroupUnmapped = "sign_on.group_unmapped" => msg!("{actor} stopped a group from giving a role"),
        IdentityLinked = "sign_on.linked" => msg!("{actor} linked {object} to the identity provider"),
        IdentityUnlinked = "sign_on.unlinked" => msg!("{actor} unlinked {object} from the identity provider"),
        SignedOn = "sign_on.signed_in" => msg!("{actor} let {object} in"),
        ProvisioningTokenMade = "sign_on.token_made" => msg!("{actor} made a provisioning token"),
        ProvisioningTokenRevoked = "sign_on.token_revoked" => msg!("{actor} revoked the provisioning token"),
        GroupSynced = "sign_on.group_synced" => msg!("{actor} brought a group up to date"),
        GroupDeleted = "sign_on.group_deleted" => msg!("{actor} deleted a group"),
        PersonProvisioned = "person.provisioned" => msg!("{actor} added {object} to the tenant"),
        PersonSynced = "person.synced" => msg!("{actor} brought {object} up to date"),
        PersonDeprovisioned = "person.deprovisioned" => msg!("{actor} deprovisioned {object}"),

        // Connections, and writes to them.
        ConnectionCreated = "connection.created" => msg!("{actor} added the connection {object}"),
        ConnectionChanged = "connection.changed" => msg!("{actor} changed the connection {object}"),
        ConnectionDisabled = "connection.disabled" => msg!("{actor} disabled the connection {object}"),
        ConnectionEnabled = "connection.enabled" => msg!("{actor} enabled the connection {object}"),
        ConnectionDeleted = "connection.deleted" => msg!("{actor} deleted the connection {object}"),
        ToolsChanged = "connection.tools_changed" => msg!("{actor} found changes in the tools of {object}"),
        ToolsAcceptedAsReads = "connection.reads_accepted" => msg!("{actor} accepted tools of {object} as reads"),
        ToolsAcceptedAsWrites = "connection.writes_accepted" => msg!("{actor} accepted tools of {object} as writes"),
        ToolsForgotten = "connection.tools_forgotten" => msg!("{actor} forgot the removed tools of {object}"),
        ServerSignedIn = "connection.signed_in" => msg!("{actor} signed in to {object}"),
        ServerSignedOut = "connection.signed_out" => msg!("{actor} signed out of {object}"),
        WriteSending = "write.sending" => msg!("{actor} began to send a write with {object}"),
        WriteHeld = "write.held" => msg!("{actor} asked for approval of {object}"),
        WriteApproved = "write.approved" => msg!("{actor} approved {object}"),
        WriteRejected = "write.rejected" => msg!("{actor} rejected {object}"),
        WriteCancelled = "write.cancelled" => msg!("{actor} cancelled {object}"),
        WriteExpired = "write.expired" => msg!("{actor} closed {object}, on which nobody had decided in time"),
        WriteSent = "write.sent" => msg!("{actor} sent the approved write {object}"),

        // Memory.
        MemoryAdded = "memory.added" => msg!("{actor} added the memory entry {object}"),
        MemoryChanged = "memory.changed" => msg!("{actor} changed the memory entry {object}"),
        MemoryDisabled = "memory.disabled" => msg!("{actor} disabled the memory entry {object}"),
        MemoryEnabled = "memory.enabled" => msg!("{actor} enabled the memory entry {object}"),
        MemoryShared = "memory.shared" => msg!("{actor} shared the memory entry {object} with everyone"),
        MemoryDeleted = "memory.deleted" => msg!("{actor} deleted the memory entry {object}"),
        MemoryRestored = "memory.restored" => msg!("{actor} restored the memory entry {object}"),
        MemoryReverted = "memory.reverted" => msg!("{actor} brought back an earlier content of {object}"),
        MemoryImported = "memory.imported" => msg!("{actor} imported the memory entry {object}"),

        // Runs.
        AgentPaused = "agent.paused" => msg!("{actor} paused the runs of {object}"),
        AgentResumed = "agent.resumed" => msg!("{actor} resumed the runs of {object}"),
        TriggerCreated = "trigger.created" => msg!("{actor} created the trigger {object}"),
        TriggerChanged = "trigger.changed" => msg!("{actor} changed the trigger {object}"),
        TriggerEnabled = "trigger.enabled" => msg!("{actor} enabled the trigger {object}"),
        TriggerDisabled = "trigger.disabled" => msg!("{actor} disabled the trigger {object}"),
        TriggerSecretMade = "trigger.secret_made" => msg!("{actor} made a new secret for the trigger {object}"),
        TriggerEnded = "trigger.ended" => msg!("{actor} ended the trigger {object} by deactivating someone"),
        TriggerDeleted = "trigger.deleted" => msg!("{actor} deleted the trigger {object}"),
        RunStarted = "run.started" => msg!("{actor} started a run of {object}"),
        RunCancelled = "run.cancelled" => msg!("{actor} cancelled a run of {object}"),
        ModelAdded = "platform.model_added" => msg!("{actor} added the model {object}"),
        ModelChanged = "platform.model_changed" => msg!("{actor} changed the model {object}"),
        ModelDeleted = "platform.model_deleted" => msg!("{actor} deleted the model {object}"),

        // The audit log.
        RetentionChanged = "audit.retention_changed" => msg!("{actor} changed how long the audit log is kept"),
        AuditPruned = "audit.pruned" => msg!("{actor} removed audit rows that were past their retention"),

        // The platform.
        TenantSuspended = "tenant.suspended" => msg!("{actor} suspended {object}"),
        SuspensionLifted = "tenant.suspension_lifted" => msg!("{actor} lifted the suspension of {object}"),
        AgentBlocked = "agent.staff_disabled" => msg!("{actor} disabled {object} for the whole tenant"),
        AgentUnblocked = "agent.staff_disable_lifted" => msg!("{actor} lifted Plur-e's disable of {object}"),
        AgentCloned = "agent.cloned" => msg!("{actor} added {object} as a clone"),
        AgentClonedOut = "agent.cloned_out" => msg!("{actor} cloned {object} into another tenant"),
        SystemAgentPublished = "platform.system_agent_published" => msg!("{actor} published the system agent {object}"),
        PlatformAgentCreated = "platform.agent_created" => msg!("{actor} created the platform agent {object}"),
        PlatformAgentChanged = "platform.agent_changed" => msg!("{actor} changed the platform agent {object}"),
        PlatformAgentDisabled = "platform.agent_disabled" => msg!("{actor} disabled the platform agent {object}"),
        PlatformAgentEnabled = "platform.agent_enabled" => msg!("{actor} enabled the platform agent {object}"),
        PlatformAgentDeleted = "platform.agent_deleted" => msg!("{actor} deleted the platform agent {object}"),
        EmailSwitchedOn = "platform.email_on" => msg!("{actor} switched the server's email on"),
        EmailSwitchedOff = "platform.email_off" => msg!("{actor} switched the server's email off"),
        RunnerSwitchedOn = "platform.runner_on" => msg!("{actor} switched the runner on"),
        RunnerSwitchedOff = "platform.runner_off" => msg!("{actor} switched the runner off"),
        KeyRotated = "platform.key_rotated" => msg!("{actor} changed the key that encrypts secrets"),

        // Grants.
        ClientAuthorized = "client.authorized" => msg!("{actor} authorized the client {object}"),
        TokenCreated = "client.token_created" => msg!("{actor} made the personal token {object}"),
        GrantRevoked = "client.revoked" => msg!("{actor} revoked the access of {object}"),
        GrantRevokedForReuse = "client.revoked_for_reuse"
            => msg!("{actor} revoked the access of {object}, because a spent code or token was used again"),
        GrantGivenUp = "client.given_up" => msg!("{actor} revoked the access of {object}, at that client's request"),
        ClientRegistered = "client.registered" => msg!("{actor} registered the client {object}"),
        ClientRemoved = "client.removed" => msg!("{actor} removed the registered client {object}"),
        CopilotSetUp = "client.copilot_set_up" => msg!("{actor} made a Copilot client for {object}"),
        CopilotSecretReplaced = "client.copilot_secret_replaced"
            => msg!("{actor} replaced the secret of the Copilot client for {object}"),
        CopilotDownloaded = "client.copilot_downloaded" => msg!("{actor} downloaded a Copilot package of {object}"),
        CopilotRemoved = "client.copilot_removed" => msg!("{actor} removed the Copilot client for {object}"),

        // AI clients.
        ToolCalled = "call.tool" => msg!("{actor} called {object}"),
        EmailHandedOver = "email.sending" => msg!("{actor} began to send the email {object}"),
        ResourceRead = "call.resource" => msg!("{actor} read {object}"),
    }
}

impl Action {
    /// What comes before the dot in its key, such as `memory`.
    pub fn group(self) -> &'static str {
        crate::Keyed::key(self).split('.').next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn credentials_are_masked_at_any_depth() {
        let mut value =
            json!({"key": "a", "after": [{"Client-Secret": {"v": 1}, "x": {"API key": "b", "token": null}}]});
        super::mask_secrets(&mut value);
        let masked = json!([{"Client-Secret": "[masked]", "x": {"API key": "[masked]", "token": null}}]);
        assert_eq!(value, json!({"key": "a", "after": masked}));
    }
}
