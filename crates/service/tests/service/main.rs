//! The service's tests, as one binary. They run on SQLite, or on the PostgreSQL in `PLURE_TEST_POSTGRES_URL`.

mod support;

mod accounts;
mod audit;
mod home;
mod memory;
mod memory_files;
