//! The real binary, as an operator runs it. With `PLURE_TEST_POSTGRES_URL` it runs on PostgreSQL.

mod backups;
mod commands;
mod installed;
mod monitoring;
mod replicas;
mod runs;
mod stopping;
mod web;
