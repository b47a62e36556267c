//! AI clients, what people have granted them, and the codes and tokens that stand for a grant.
//!
//! Of a secret, only its [`crate::secrets::digest`] is stored.

use plure_domain::{
    AgentId, GrantId, TenantId, UserId,
    grant::{Registration, Resource, Selection},
};

use super::{Json, Key, entity};

entity!(client in "clients" {
    /// OAuth's `client_id`: random, or the address of its metadata document.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub registration: Key<Registration>,
    pub name: String,
    pub redirect_uris: Json<Vec<String>>,
    pub secret_hash: Option<String>,
    /// One that an administrator registered works for that tenant alone.
    pub tenant_id: Option<TenantId>,
    pub created_at: i64,
    /// When its metadata document must be read again.
    pub fresh_until: Option<i64>,
    /// Set until someone authorizes it, since anyone can register one.
    pub expires_at: Option<i64>,
});

entity!(grant in "grants" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: GrantId,
    pub user_id: UserId,
    /// A personal token has none.
    pub client_id: Option<String>,
    /// The client's name at consent, or the name given to the token.
    pub client_name: String,
    pub resource: Key<Resource>,
    /// Where a session starts; [`TenantId::PLATFORM`] for `/super`.
    pub tenant_id: TenantId,
    /// The choice at consent: an agent of that tenant, or a platform agent.
    pub agent_id: Option<AgentId>,
    /// Never without an agent, and never with a second tenant.
    pub pinned: bool,
    /// What a client without sessions has selected since.
    pub selection: Option<Json<Selection>>,
    pub created_at: i64,
    /// None of its codes or tokens lasts longer. Each refresh puts it off.
    pub expires_at: i64,
    pub first_used_at: Option<i64>,
    pub last_used_at: Option<i64>,
    /// Its codes and tokens are deleted at the same time.
    pub revoked_at: Option<i64>,
});

entity!(
    /// The tenants that were consented to, the one where a session starts included.
    grant_tenant in "grant_tenants" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub grant_id: GrantId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub tenant_id: TenantId,
    }
);

entity!(
    /// All that an endpoint accepts: OAuth's access tokens, and personal tokens.
    access_token in "access_tokens" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub hash: String,
        pub grant_id: GrantId,
        pub expires_at: i64,
    }
);

entity!(refresh_token in "refresh_tokens" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub hash: String,
    pub grant_id: GrantId,
    pub expires_at: i64,
    /// A spent one is kept, so that its return is noticed.
    pub spent_at: Option<i64>,
});

entity!(authorization_code in "authorization_codes" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub hash: String,
    pub grant_id: GrantId,
    pub redirect_uri: String,
    /// PKCE's, by S256.
    pub challenge: String,
    pub expires_at: i64,
    pub spent: bool,
});
