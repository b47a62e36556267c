//! The server through HTTP, as one test binary.

mod cases;
mod connections;
mod defences;
mod forms;
mod matrix;
mod oauth;
mod objects;
mod pages;
mod pdf;
#[cfg(unix)]
mod processes;
mod sign_on;
mod site;
mod upstream;
