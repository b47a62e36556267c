//! The service's tests, as one binary. They run on SQLite, or on the PostgreSQL in `PLURE_TEST_POSTGRES_URL`.

mod checks;
mod client;
mod oauth_client;
mod support;

mod accounts;
mod agent_editing;
mod agent_tree;
mod audit;
mod connections;
mod email;
mod grants;
mod home;
mod invitations;
mod isolation;
mod jobs;
mod knowledge;
mod memory;
mod memory_files;
mod memory_models;
mod oauth_consent;
mod oauth_tokens;
mod people;
mod people_import;
mod platform_clones;
mod platform_system_agents;
mod platform_tenants;
mod profile;
mod proposals;
mod review;
mod roles;
mod rollback_and_copy;
mod settings;
mod skills;
mod trash;
mod writes;
